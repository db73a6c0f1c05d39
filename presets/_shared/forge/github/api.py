"""Requests to GitHub through the user's own `gh api`. Variables and bodies travel on stdin, never in a command."""

from __future__ import annotations

import itertools
import json
from collections.abc import Mapping
from typing import Any, Callable, TypeVar
from urllib.parse import urlencode

from _supertool import Context
from presets._shared.forge.client import MAX_ROWS, PAGE_SIZE, TIMEOUT_SECONDS, Client
from presets._shared.forge.github.graph import Connection, Node, data_of, sound
from presets._shared.forge.github.target import current_repository
from presets._shared.forge.replies import Page, Response, Trouble, Withheld, as_list, reading
from presets._shared.forge.target import Target
from presets._shared.render import Unknown

T = TypeVar("T")

NO_CONTENT = 204
_QUIET = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "GH_DEBUG": None, "DEBUG": None}
_GRAPHQL_TYPES = {str: "String!", int: "Int!", bool: "Boolean!", type(None): "String"}


class Api(Client):
    program, timeout_setting = "gh", "SUPERTOOL_GH_TIMEOUT"
    environment = _QUIET

    def path(self, below: str) -> str:
        """A REST path within the repository."""
        return f"repos/{self.slug}/{below}"

    def send(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> Response | Trouble:
        return self._request(method, path, body=body)

    def download(self, path: str, sink: Callable[[bytes], bool]) -> Response | Trouble:
        reply = self._request("GET", path, sink=sink)
        # Newer releases of gh hold back a body with colour codes unless given this flag, which older ones reject.
        if isinstance(reply, Trouble) and (flag := "--allow-escape-sequences") in reply.why:
            return self._request("GET", path, flag, sink=sink)
        return reply

    def get_list(
        self, path: str, parse: Callable[[Any], T], *, key: str = "", limit: int = MAX_ROWS, **query: str
    ) -> Page[T] | Unknown:
        """A REST list, page after page up to `limit` rows. `key` holds the rows where a page is an object."""
        rows: list[T] = []
        size = min(limit, PAGE_SIZE)

        def read_page(reply: Response) -> tuple[list[T], int, bool]:
            body: Any = [] if reply.status == NO_CONTENT else json.loads(reply.body)
            if key and body.get("incomplete_results"):
                raise Withheld(Trouble("server", "GitHub's search timed out"))
            listed = as_list(body[key] if key else body)
            more = 'rel="next"' in reply.headers.get("link", "")
            return [parse(row) for row in listed], int(body["total_count"]) if key else 0, more

        for number in itertools.count(1):
            reply = self.send("GET", f"{path}?{urlencode({**query, 'per_page': size, 'page': number})}")
            if isinstance(answer := reading(reply, read_page), Unknown):
                return answer
            listed, total, more = answer
            rows += listed
            if not more or not listed or len(rows) >= limit:
                break
        return Page(rows[:limit], max(total, len(rows)), more)

    def graphql(self, document: str, variables: Mapping[str, Any]) -> Node | Unknown:
        reply = self.send("POST", "graphql", {"query": document, "variables": variables})
        return reply if isinstance(reply, Unknown) else data_of(reply)

    def query(self, selection: str, **variables: str | int | bool | None) -> Node | Unknown:
        """Declares the variables by their Python types. `$owner` and `$name` are the repository's."""
        if "$owner" in selection:
            variables["owner"], variables["name"] = self.slug.split("/")
        declared = " ".join(f"${name}:{_GRAPHQL_TYPES[type(value)]}" for name, value in variables.items())
        return self.graphql(f"query({declared}){{{selection}}}", variables)

    def repository(self, selection: str, **variables: str | int | bool | None) -> Node | Unknown:
        return reading(self.query(in_repository(selection), **variables), lambda data: Node(data["repository"]))

    def whole(self, parent: Node, connection: Connection, limit: int = MAX_ROWS) -> Page[Node] | Unknown:
        """A connection whose first page came with `parent`, and its further pages."""
        following = connection.first(after="after:$after")
        document = f"query($id:ID! $after:String){{node(id:$id){{...on {connection.owner}{{{following}}}}}}}"

        def fetch(after: str | None) -> Node:
            holder = sound(self.graphql(document, {"id": parent["id"], "after": after}))["node"] if after else parent
            return Node(holder[connection.field])

        return reading(fetch, lambda fetch: walk(fetch, limit).each(sound))


def in_repository(selection: str) -> str:
    return f"repository(owner:$owner name:$name){{{selection}}}"


def walk(fetch: Callable[[str | None], Node], limit: int) -> Page[Node | Unknown]:
    """The rows of a connection, given the function from a cursor to its page. For use inside `reading`."""
    rows: list[Node | Unknown] = []
    after = None
    while True:
        page = fetch(after)
        rows += page["nodes"]
        more, after = bool(page["pageInfo"]["hasNextPage"]), page["pageInfo"]["endCursor"]
        if not more or len(rows) >= limit or not page["nodes"] or not after:
            return Page(rows[:limit], int(page["totalCount"]), more)


def if_absent(api: Api) -> str:
    return f"check it against {api.slug}; for another repository start the call with repo:OWNER/NAME"


def connect(ctx: Context, repository: Target | None = None, timeout: float = TIMEOUT_SECONDS) -> Api:
    """The API for the repository that the call is about, or for the one given."""
    repository = repository or ctx.once("github repository", lambda: current_repository(ctx.cwd))
    return Api(repository, ctx.setting("gh_timeout", "GH_TIMEOUT", timeout))
