"""Lists of articles, one article, its comments, and what is new."""

from __future__ import annotations

import re
from collections.abc import Iterator

from _supertool import Context, OpError, Reply, one_line, quoted
from presets._shared.publish.activity import Article, activity
from presets._shared.publish.article import whole_article
from presets._shared.publish.fields import counted, piped
from presets._shared.publish.listing import listing, page_size
from presets._shared.publish.service import Data
from presets._shared.publish.since import Window
from presets.devto.client import Client
from presets.devto.comments import comments_on

split_list = counted("user", ":|", optional=True)
split_comments = counted("article", ":|")
split_browse = piped("tag", "n", "sort")

_SORT = re.compile(r"hot|fresh|rising|top(?:=([1-9][0-9]{0,4}))?")
TOP_DAYS = 7


def devto_list(ctx: Context, *, user: str, n: int) -> Reply:
    user = user.removeprefix("@")
    rows = map(_row, Client(ctx).pages("articles" if user else "articles/me", page_size(n), username=user))
    whose = f"{one_line(user)}:" if user else ""
    return listing("published article", rows, n, lambda more: f"devto_list:{whose}{more}")


def devto_browse(ctx: Context, *, tag: str, n: int, sort: str) -> Reply:
    if not (order := _SORT.fullmatch(sort)):
        raise OpError(f"sort must be hot, top, top=DAYS, fresh or rising, not {quoted(sort)}")
    client, tag = Client(ctx), tag.removeprefix("#").lower()
    if sort in ("fresh", "rising"):
        # Given a tag, the API ignores `state`.
        articles = (each for each in client.pages("articles", state=sort) if tag in _tags(each))
        rows = map(_row, articles)
    else:
        days = order[1] or TOP_DAYS if sort.startswith("top") else None
        rows = map(_row, client.pages("articles", page_size(n), tag=tag, top=days))
    return listing("article", rows, n, lambda more: f"devto_browse:{one_line(tag)}|{more}|{sort}")


def devto_read(ctx: Context, *, article: str) -> Reply:
    found = Client(ctx).article(article)
    return whole_article(_row(found), found["url"], _tags(found), found["body_markdown"])


def devto_comments(ctx: Context, *, article: str, n: int) -> Reply:
    client = Client(ctx)
    number = client.article_id(article)
    rows = (comment.row() for comment in comments_on(client, number))
    return listing("comment", rows, n, lambda more: f"devto_comments:{number}:{more}")


def devto_status_since(ctx: Context, *, since: str) -> Reply:
    client, window = Client(ctx), Window("devto", since)
    own = list(client.pages("articles/me"))
    me = own[0]["user"]["username"].optional if own else ""

    def new_comments(number: str) -> Iterator[str]:
        for comment in comments_on(client, number):
            if window.holds(comment.created) and not (me and comment.author == me):
                yield comment.row(f"article {number}: ")

    articles = [
        Article(each["id"].identifier, _row(each), each["public_reactions_count"].number, each["comments_count"].number)
        for each in own
    ]
    return activity(ctx, window, articles, new_comments, "devto_comments")


def _tags(article: Data) -> list[str]:
    """`tags` and `tag_list` swap their types between a list of articles and a single one."""
    field = article["tags"] if isinstance(article["tags"].value, list) else article["tag_list"]
    return [tag.text for tag in field.items]


def _row(article: Data) -> str:
    counts = article.counts(reactions="public_reactions_count", comments="comments_count")
    views = f" {article.counts(views='page_views_count')}" if article["page_views_count"] else ""
    date = "draft" if article["published"].value is False else article["published_at"].line[:10]
    return (
        f"{article['id'].identifier} {date} @{article['user']['username'].line} {counts}{views} {article['title'].line}"
    )
