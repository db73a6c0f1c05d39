"""Fetching the comments of an issue or a pull request."""

from __future__ import annotations

from presets._shared.forge.discussion import FIRST_COMMENTS, LAST_COMMENTS, Comment, Comments
from presets._shared.forge.github.api import Api
from presets._shared.forge.github.graph import Connection, Node, login_of, page_of
from presets._shared.forge.replies import as_str, reading
from presets._shared.forge.times import instant
from presets._shared.render import Unknown

FIELDS = "author{login} createdAt body"
MAX_COMMENTS = 3000


def parse_comment(node: Node) -> Comment:
    return Comment(login_of(node["author"]), instant(node["createdAt"]), as_str(node["body"]))


def selection(owner: str, *, full: bool) -> str:
    """The first page of all comments, or only both ends."""
    if full:
        return Connection(owner, "comments", FIELDS).first()
    rows = f"{{totalCount nodes{{{FIELDS}}}}}"
    return f"comments(first:{FIRST_COMMENTS}){rows} lastComments:comments(last:{LAST_COMMENTS}){rows}"


def read(api: Api, node: Node, owner: str, *, full: bool) -> Comments | Unknown:
    if not full:
        return reading(node, _ends)
    page = api.whole(node, Connection(owner, "comments", FIELDS), MAX_COMMENTS)
    return reading(page, lambda page: Comments(page.each(parse_comment).rows, [], page.total))


def _ends(node: Node) -> Comments:
    first, last = (page_of(node[key]).each(parse_comment) for key in ("comments", "lastComments"))
    overlap = max(len(first.rows) + len(last.rows) - first.total, 0)
    return Comments(first.rows, last.rows[overlap:], first.total)
