"""Creating an article."""

from __future__ import annotations

import re

from _supertool import Context, OpError, Reply, quoted
from presets._shared.publish.article import checked_link, checked_title, same_page, tag_list
from presets._shared.publish.body import read_body
from presets._shared.publish.fields import SWITCHES, piped
from presets._shared.publish.flow import Check, Write, publish
from presets._shared.render import Unknown
from presets.devto.client import Client

split_publish = piped("title", "markdown", "canonical", "tags", "cover", "published", *SWITCHES)

MAX_TAGS = 4
MAX_FRONT_MATTER = 10_000
_RULE = re.compile(r"^[ \t]*---[ \t]*$", re.MULTILINE)
_SETTING = re.compile(
    r"""(?:^|[{,])[ \t]*["']?(title|tags|cover_image|published|canonical_url)["']?[ \t]*:(?=(.*))""", re.MULTILINE
)


def devto_publish(
    ctx: Context,
    *,
    title: str,
    markdown: str,
    canonical: str,
    tags: list[str] | None,
    cover: str,
    published: bool,
    force: bool,
    allow_duplicate: bool,
) -> Reply:
    body = read_body(ctx, markdown)
    article = {
        "title": checked_title(title),
        "body_markdown": body.text,
        "canonical_url": checked_link("canonical", canonical),
        "tags": tag_list(tags, MAX_TAGS),
        **({"main_image": checked_link("cover", cover)} if cover else {}),
        "published": published,
    }
    notes = [body.source, _overrides(body.text, published, canonical)]
    client = Client(ctx)
    url = client.url("articles")

    def send(payload: bytes) -> str:
        made = client.request(url, payload, private=True)
        number = made["id"].identifier
        return f"created article {number}, read back as {_state(client, number)}\n{made['url'].line}"

    write = Write(
        "publish an article on dev.to, live at once" if published else "save a draft on dev.to",
        url,
        {"article": article},
        send,
        Check("same canonical URL in your articles and drafts", lambda: _same_canonical(client, canonical)),
        "devto_list" if published else f"your drafts at {client.site}/dashboard",
        notes,
    )
    return publish(ctx, write, force=force, allow_duplicate=allow_duplicate)


def front_matter(markdown: str) -> list[tuple[str, str]]:
    """The keys that dev.to lets override the request's fields. It reads loosely, to miss no spelling of one."""
    before, *rest = _RULE.split(markdown.lstrip("\ufeff").replace("\r", "\n"), maxsplit=2)
    if before.strip() or len(rest) < 2:
        return []
    if len(rest[0]) > MAX_FRONT_MATTER:
        raise OpError(f"the front matter is over the limit of {MAX_FRONT_MATTER} characters; nothing was published")
    return [(key, value.partition(" #")[0].strip().strip("\"'")) for key, value in _SETTING.findall(rest[0])]


def _overrides(markdown: str, published: bool, canonical: str) -> str:
    """Refuse front matter that would undo the draft switch or the duplicate check, and name the rest."""
    settings = front_matter(markdown)
    for key, value in settings:
        if (key == "published" and value.lower() != str(published).lower()) or (
            key == "canonical_url" and value and not same_page(value, canonical)
        ):
            raise OpError(
                f"the front matter sets {key} to {quoted(value)}, which would override the call; nothing was published",
                fix="make the two agree, or remove that line",
            )
    others = dict.fromkeys(key for key, _ in settings if key not in ("published", "canonical_url"))
    return f"note: the front matter overrides these fields: {', '.join(others)}" if others else ""


def _same_canonical(client: Client, canonical: str) -> str:
    for article in client.pages("articles/me/all"):
        if same_page(article["canonical_url"].text, canonical):
            return f"your article {article['id'].identifier} has that canonical URL"
    return ""


def _state(client: Client, number: str) -> str | Unknown:
    try:
        for article in client.pages("articles/me/all"):
            if article["id"].identifier == number and isinstance(live := article["published"].value, bool):
                return "live" if live else "draft"
    except OpError as fault:
        return Unknown(fault.problem)
    return Unknown("your list of articles does not say yet")
