"""An article's tree of HTML comments as a flat list of text."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from presets._shared.publish.listing import entry
from presets._shared.publish.service import Data
from presets.devto.client import Client

_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9]{0,20})((?:\s[^<>]{0,4000})?)/?>|<!DOCTYPE[^<>]{0,200}>")
_ADDRESS = re.compile(r"\s(?:href|src)=\"([^\"]*)\"")
# html.unescape raises on a number of thousands of digits.
_ENTITY = re.compile(r"&#?\w{1,32};")
_BLOCKS = frozenset("p br div li pre blockquote tr hr h1 h2 h3 h4 h5 h6".split())


class Comment(NamedTuple):
    """`author` is empty for a comment that was deleted or hidden."""

    code: str
    parent: str
    author: str
    created: str
    html: str

    def row(self, prefix: str = "") -> str:
        author = f"@{self.author}" if self.author else "(deleted or hidden)"
        parent = f" reply to {self.parent}" if self.parent else ""
        return entry(f"{prefix}{self.code} {author} {self.created}{parent}", text_of(self.html))


def comments_on(client: Client, article: int | str) -> Iterator[Comment]:
    """In reading order. Without a page number the API gives them all."""
    waiting: list[tuple[Data, str]] = [(node, "") for node in reversed(client.get("comments", a_id=article).items)]
    while waiting:
        node, parent = waiting.pop()
        code, author = node["id_code"].identifier, node["user"]["username"]
        yield Comment(code, parent, author.line if author else "", node["created_at"].line, node["body_html"].text)
        waiting += [(child, code) for child in reversed(node["children"].items)]


def text_of(markup: str) -> str:
    """The words, with the address of each link and image kept."""
    pieces, position, link = [], 0, ""
    for tag in _TAG.finditer(markup):
        pieces.append(words := markup[position : tag.start()])
        position, name = tag.end(), (tag[2] or "").lower()
        address = found[1] if (found := _ADDRESS.search(tag[3] or "")) else ""
        if name in _BLOCKS:
            pieces.append("\n")
        elif name == "img":
            pieces.append(f"[image {address}]")
        elif name == "a":
            pieces.append(f" ({link})" if tag[1] and link not in ("", words) else "")
            link = address
    return _ENTITY.sub(lambda found: html.unescape(found[0]), "".join([*pieces, markup[position:]])).strip()
