"""What the two blog services ask of an article, and how one is shown."""

from __future__ import annotations

import re
from collections.abc import Sequence

from _supertool import OpError, Reply, quoted
from presets._shared.fence import fenced, fenced_reply, flat
from presets._shared.publish.service import Data

_LINK = re.compile(r"https?://([^\s/?#@]+)([/?][^\s#]*)?(?:#\S*)?", re.IGNORECASE)


def tag_list(given: list[str] | None, most: int) -> list[str]:
    tags = list(dict.fromkeys(tag.strip() for item in given or () for tag in item.split(",") if tag.strip()))
    if len(tags) > most:
        raise OpError(f"{len(tags)} tags are more than the {most} that the service takes; nothing was published")
    return tags


def checked_link(name: str, link: str) -> str:
    if not _LINK.fullmatch(link):
        raise OpError(f"{name} must be an http or https URL with no login in it; nothing was published")
    return link


def checked_title(title: str) -> str:
    if not title.strip() or title.splitlines() != [title]:
        raise OpError(f"the title must be one line of text, not {quoted(title)}; nothing was published")
    return title


def same_page(one: str, other: str) -> bool:
    """Whether two links differ at most in scheme, case of the host, `www.`, fragment or final slash."""
    return _page(one) == _page(other)


def _page(link: str) -> str:
    found = _LINK.fullmatch(link.strip())
    return found[1].lower().removeprefix("www.") + (found[2] or "").rstrip("/") if found else link


def whole_article(row: str, url: Data, tags: Sequence[str], markdown: Data) -> Reply:
    return fenced_reply(fenced(f"{row}\n{url.line}\ntags: {flat(', '.join(tags), 1000) or 'none'}\n\n{markdown.text}"))
