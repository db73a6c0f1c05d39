"""Lists of posts, one post, its comments, search, and what is new."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from _supertool import Context, OpError, Reply, one_line, quoted
from presets._shared.publish.activity import Article, activity
from presets._shared.publish.article import whole_article
from presets._shared.publish.fields import counted, piped
from presets._shared.publish.listing import PAGE_SIZE, entry, listing, page_size
from presets._shared.publish.service import Data, variable
from presets._shared.publish.since import Window
from presets.hashnode import queries
from presets.hashnode.client import Client, nodes, publication_id

split_list = counted("user", ":|", optional=True)
split_comments = counted("post", ":|")
split_search = counted("query", ":|")
split_browse = piped("tag", "n", "sort")

CACHE_SECONDS = 30
_ID = re.compile(r"[0-9a-f]{24}")
_SLUG_OR_URL = re.compile(r"(?:https?://(?P<host>[\w.-]+)/(?:[^\s/?#]+/)*)?(?P<slug>[\w%.~-]+)/?(?:[?#]\S*)?")


def hashnode_list(ctx: Context, *, user: str, n: int) -> Reply:
    if not user and not variable("HASHNODE_PUBLICATION_ID"):
        user = variable("HASHNODE_USERNAME")
    if user := user.removeprefix("@"):
        posts = Client(ctx, public=True).pages(queries.USER_POSTS, ["user", "posts"], name=user, first=page_size(n))
    else:
        posts = _own_posts(Client(ctx), page_size(n))
    whose = f"{one_line(user)}:" if user else ""
    return listing("post", map(_row, posts), n, lambda more: f"hashnode_list:{whose}{more}")


def hashnode_browse(ctx: Context, *, tag: str, n: int, sort: str) -> Reply:
    tag = tag.removeprefix("#").lower()
    posts = Client(ctx, public=True).pages(queries.TAG_POSTS, ["tag", "posts"], slug=tag, first=page_size(n))
    rows, about = map(_row, posts), ""
    if sort == "top":
        first = list(islice(posts, n + 1))
        ranked = sorted(first[:n], key=lambda post: -(post["reactionCount"].number or 0))
        rows, about = map(_row, ranked + first[n:]), "(Hashnode cannot sort: its first ones, ordered here by reactions)"
    return listing("post", rows, n, lambda more: f"hashnode_browse:{one_line(tag)}|{more}|{sort}".rstrip("|"), about)


def hashnode_search(ctx: Context, *, query: str, n: int) -> Reply:
    wanted = {"publicationId": publication_id(), "query": query}
    posts = Client(ctx).pages(queries.SEARCH, ["searchPostsOfPublication"], filter=wanted, first=page_size(n))
    return listing("post", map(_row, posts), n, lambda more: f"hashnode_search:{one_line(query)}:{more}")


def hashnode_read(ctx: Context, *, post: str) -> Reply:
    found = _post(ctx, post)
    tags = [tag["slug"].line for tag in found["tags"].items] if found["tags"] else []
    return whole_article(_row(found), found["url"], tags, found["content"]["markdown"])


def hashnode_comments(ctx: Context, *, post: str, n: int) -> Reply:
    key = post if _ID.fullmatch(post) else _post(ctx, post)["id"].identifier
    rows = (row for _, row in _comments(Client(ctx, public=True), key, page_size(n)))
    return listing("comment", rows, n, lambda more: f"hashnode_comments:{key}:{more}")


def hashnode_status_since(ctx: Context, *, since: str) -> Reply:
    client, window, me = Client(ctx), Window("hashnode", since, CACHE_SECONDS), variable("HASHNODE_USERNAME")
    followers = client.query(queries.FOLLOWERS, ["publication"], id=publication_id()).counts(followers="followersCount")
    posts = [
        Article(post["id"].identifier, _row(post), post["reactionCount"].number, post["responseCount"].number)
        for post in _own_posts(client, PAGE_SIZE)
    ]

    def new_comments(key: str) -> Iterator[str]:
        for comment, row in _comments(client, key, PAGE_SIZE):
            if window.holds(comment["dateAdded"].optional) and comment["author"]["username"].line != me:
                yield f"post {key}: {row}"

    facts = f"{followers} (in all: Hashnode does not say which are new)"
    return activity(ctx, window, posts, new_comments, "hashnode_comments", facts)


def _own_posts(client: Client, size: int) -> Iterator[Data]:
    return client.pages(queries.OWN_POSTS, ["publication", "posts"], id=publication_id(), first=size)


def _post(ctx: Context, given: str) -> Data:
    if _ID.fullmatch(given):
        return Client(ctx, public=True).query(queries.POST_BY_ID, ["post"], id=given)
    if not (found := _SLUG_OR_URL.fullmatch(given)):
        raise OpError(f"{quoted(given)} does not name a post", fix="use its id, slug or URL")
    where = {"host": found["host"]} if found["host"] else {"id": publication_id()}
    return Client(ctx).query(queries.POST_BY_SLUG, ["publication", "post"], slug=found["slug"], **where)


def _comments(client: Client, post: str, size: int) -> Iterator[tuple[Data, str]]:
    """Each comment and reply with its row."""
    cut_short = []
    for comment in client.pages(queries.COMMENTS, ["post", "comments"], id=post, first=size):
        yield comment, _comment_row(comment)
        for reply in nodes(comment["replies"]):
            yield reply, _comment_row(reply, f" reply to {comment['id'].identifier}")
        if comment["replies"]["pageInfo"]["hasNextPage"]:
            cut_short.append(comment["id"].identifier)
    if cut_short:
        raise OpError(
            f"only the first {PAGE_SIZE} replies were read of {', '.join(cut_short)}", fix="see the post's page"
        )


def _comment_row(comment: Data, parent: str = "") -> str:
    head = f"{comment['id'].identifier} @{comment['author']['username'].line} {comment['dateAdded'].line}{parent}"
    return entry(head, comment["content"]["markdown"].text)


def _row(post: Data) -> str:
    counts = post.counts(reactions="reactionCount", comments="responseCount")
    who = f"{post['publishedAt'].line[:10]} @{post['author']['username'].line}"
    return f"{post['id'].identifier} {who} {post['slug'].line} {counts} {post['title'].line}"
