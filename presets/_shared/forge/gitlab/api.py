"""Requests to GitLab through the user's own `glab api`. Text is percent-encoded into a query, or sent on stdin."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, Callable, TypeVar
from urllib.parse import quote, urlencode

from _supertool import Context, is_number
from presets._shared.forge.client import MAX_ROWS, PAGE_SIZE, TIMEOUT_SECONDS, Client
from presets._shared.forge.gitlab.target import QUIET, current_project
from presets._shared.forge.replies import Page, Response, Trouble, as_list, not_logged_in, reading
from presets._shared.forge.target import Target
from presets._shared.render import Unknown

T = TypeVar("T")
Query = Mapping[str, "str | Sequence[str]"]

_PAGE = re.compile(r"https?://[^/]+/(\w[\w./-]{0,400}?)(?:/-)?/[a-z_]+/\d+", re.ASCII)


class Api(Client):
    program, timeout_setting = "glab", "SUPERTOOL_GL_TIMEOUT"
    environment = QUIET

    def path(self, below: str, project: int | str = 0) -> str:
        """A path within this project, or within another, given by its id or its path."""
        return f"projects/{quote(str(project or self.slug), safe='')}/{below}"

    def other_project(self, page: str) -> str:
        """The project in the address of an issue, request or pipeline; empty if it is this one."""
        found = _PAGE.fullmatch(page)
        return found[1] if found and not f"/{found[1]}".lower().endswith(f"/{self.slug}".lower()) else ""

    def send(
        self,
        method: str,
        path: str,
        body: Mapping[str, Any] | None = None,
        sink: Callable[[bytes], bool] | None = None,
    ) -> Response | Trouble:
        flags = [] if body is None else ["--header=Content-Type: application/json"]
        reply = self._request(method, path, *flags, body=body, sink=sink)
        # With no token glab sends nothing, and has no exit code of its own for that.
        if isinstance(reply, Trouble) and reply.kind == "network" and "unauthenticated" in reply.why.lower():
            return not_logged_in(self.program)
        return reply

    def graphql(self, query: str) -> Any:
        """The parsed reply, or a Trouble. As a GET, it can change nothing."""
        return reading(self._request("GET", "graphql", f"--raw-field=query={query}"), Response.json)

    def get_list(
        self, path: str, parse: Callable[[Any], T], query: Query | None = None, limit: int = MAX_ROWS
    ) -> Page[T] | Unknown:
        """A list, page after page up to `limit` rows."""
        rows: list[T] = []
        size, total, more = min(limit, PAGE_SIZE), 0, False
        for number in range(1, -(-limit // size) + 1):
            reply = self.send("GET", f"{path}?{encoded({**(query or {}), 'per_page': str(size), 'page': str(number)})}")
            if isinstance(reply, Unknown):
                return reply
            listed = reading(reply.json(), lambda body: [parse(row) for row in as_list(body)])
            if isinstance(listed, Unknown):
                return listed
            rows += listed
            total, more = total_of(reply), has_next_page(reply)
            if not more:
                break
        return Page(rows[:limit], max(total, len(rows)), more)


def encoded(query: Query) -> str:
    """No colon is left, so glab finds none of its placeholders in a user's text."""
    return urlencode(query, doseq=True, quote_via=quote)


def has_next_page(reply: Response) -> bool:
    return bool(reply.headers.get("x-next-page")) or 'rel="next"' in reply.headers.get("link", "")


def total_of(reply: Response) -> int:
    """0 if the rows were not counted, as happens above 10,000."""
    total = reply.headers.get("x-total", "")
    return int(total) if is_number(total) else 0


def count_of(page: Page[Any]) -> str:
    """How many rows there are in all, or at least."""
    return f"more than {page.total}" if page.more and page.total == len(page.rows) else str(page.total)


def if_absent(api: Api) -> str:
    return f"check it against {api.slug}; for another project start the call with repo:GROUP/PROJECT"


def connect(ctx: Context, project: Target | None = None, timeout: float = TIMEOUT_SECONDS) -> Api:
    """The API for the project that the call is about, or for the one given."""
    project = project or ctx.once("gitlab project", lambda: current_project(ctx.cwd))
    return Api(project, ctx.setting("gl_timeout", "GL_TIMEOUT", timeout))
