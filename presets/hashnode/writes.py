"""Publishing a post, and the three ops for which Hashnode has no API."""

from __future__ import annotations

from _supertool import Context, OpError, Reply
from presets._shared.publish.article import checked_link, checked_title, same_page, tag_list
from presets._shared.publish.body import read_body
from presets._shared.publish.fields import SWITCHES, piped
from presets._shared.publish.flow import Check, Write, publish
from presets._shared.publish.listing import PAGE_SIZE
from presets._shared.publish.service import encoded
from presets.hashnode import queries
from presets.hashnode.client import Client, publication_id, require_token

split_publish = piped("title", "markdown", "canonical", "tags", "cover", *SWITCHES)

MAX_TAGS = 15
MAX_REQUEST_BYTES = 100 * 1024


def hashnode_publish(
    ctx: Context,
    *,
    title: str,
    markdown: str,
    canonical: str,
    tags: list[str] | None,
    cover: str,
    force: bool,
    allow_duplicate: bool,
) -> Reply:
    body = read_body(ctx, markdown)
    post = {
        "publicationId": publication_id(),
        "title": checked_title(title),
        "contentMarkdown": body.text,
        "originalArticleURL": checked_link("canonical", canonical),
        "tags": [{"slug": tag} for tag in tag_list(tags, MAX_TAGS)],
        **({"coverImage": checked_link("cover", cover)} if cover else {}),
    }
    request = {"query": queries.PUBLISH, "variables": {"input": post}}
    if (size := len(encoded(request))) > MAX_REQUEST_BYTES:
        raise OpError(f"the request is {size} bytes and Hashnode takes {MAX_REQUEST_BYTES}; nothing was published")
    require_token()
    client = Client(ctx)

    def send(payload: bytes) -> str:
        made = client.send(payload)["publishPost"]["post"]
        return f"published post {made['id'].identifier}, live now, slug {made['slug'].line}\n{made['url'].line}"

    scope = "same canonical URL in the publication; a post of the last 25s can be missed"
    check = Check(scope, lambda: _same_canonical(client, canonical))
    action, verify = "publish a post on Hashnode, live at once", "hashnode_list in 30s, as reads lag"
    write = Write(action, client.url, request, send, check, verify, [body.source])
    return publish(ctx, write, force=force, allow_duplicate=allow_duplicate)


def _same_canonical(client: Client, canonical: str) -> str:
    for post in client.pages(queries.CANONICALS, ["publication", "posts"], id=publication_id(), first=PAGE_SIZE):
        if same_page(post["canonicalUrl"].optional or post["url"].text, canonical):
            return f"your post {post['id'].identifier} has that canonical URL"
    return ""


def unavailable(ctx: Context, *, argument: str) -> Reply:
    raise OpError(
        f"{ctx.op.name} is unavailable: Hashnode's API has no way to comment, reply or react; nothing was sent",
        fix="do it on the post's page; hashnode_comments:POST reads the comments",
    )
