"""What a source is given on each poll, and what the shipped sources share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable, TypeVar

from _supertool import Context, OpError, is_number, quoted
from presets._shared.forge.filters import Filters
from presets._shared.forge.github import api as github
from presets._shared.forge.github.graph import Node
from presets._shared.forge.gitlab import api as gitlab
from presets._shared.forge.replies import Response, Trouble, Withheld
from presets._shared.forge.target import Target
from presets._shared.render import Unknown
from presets._shared.watch_place import Place
from presets.watch.slot import Record

T = TypeVar("T")
State = dict[str, Any]
Event = dict[str, Any]


class Poll(dict[str, Any]):
    """`source`, `id` and `only`, as keys and as attributes. `waits` gathers what rate limits have asked for."""

    def __init__(self, call: Context, place: Place, record: Record) -> None:
        super().__init__(source=record.source, id=record.id, only=list(record.only))
        self.source, self.id, self.only = record.source, record.id, list(record.only)
        self.call, self.place, self.repository = call, place, record.repository
        self.waits: list[int] = []

    def github(self) -> github.Api:
        repository = Target(self.repository.slug, self.repository.host)
        api = _GitHub(repository, github.connect(self.call, repository).timeout)
        api.waits = self.waits
        return api

    def gitlab(self) -> gitlab.Api:
        project = Target(self.repository.slug, self.repository.host)
        api = _GitLab(project, gitlab.connect(self.call, project).timeout)
        api.waits = self.waits
        return api

    def op(self, word: str) -> str:
        """The call that runs an op against the watched repository."""
        return self.repository.prefix + word


class _Heedful:
    """A rate limit must slow the poller down even where it hits a request that the source can do without."""

    waits: list[int]

    def heeded(self, reply: T) -> T:
        if isinstance(reply, Trouble) and reply.kind == "rate":
            self.waits.append(reply.wait)
        return reply


class _GitHub(_Heedful, github.Api):
    def send(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> Response | Trouble:
        return self.heeded(super().send(method, path, body))

    def graphql(self, document: str, variables: Mapping[str, Any]) -> Node | Unknown:
        # GraphQL reports its own limit inside a reply of status 200.
        return self.heeded(super().graphql(document, variables))


class _GitLab(_Heedful, gitlab.Api):
    def send(
        self,
        method: str,
        path: str,
        body: Mapping[str, Any] | None = None,
        sink: Callable[[bytes], bool] | None = None,
    ) -> Response | Trouble:
        return self.heeded(super().send(method, path, body, sink))


def known(value: T | Unknown) -> T:
    """The value; without it the poll has failed, and the state stays as it was."""
    if isinstance(value, Unknown):
        raise Withheld(value)
    return value


def event(name: str, *payloads: Mapping[str, Any], **more: Any) -> Event:
    return {"event": name, "payload": {key: value for part in (*payloads, more) for key, value in part.items()}}


def new_comments(before: int | None, now: int | None) -> int:
    """The first count is only recorded."""
    return 0 if before is None or now is None else max(now - before, 0)


def numbered_subject(typed: str, noun: str, most: int = 10**18) -> str:
    if not is_number(typed) or not 0 < int(typed) < most:
        raise OpError(f"the ID must be {noun}, not {quoted(typed)}")
    return str(int(typed))


def feed_subject(filters: Filters, aliases: Mapping[str, str]) -> str:
    """One spelling for each selection, so that it names one slot."""
    spelled = ",".join(sorted({*(f"{key}={value}" for key, value in filters.pairs), *filters.flags}))
    return next((alias for alias, meaning in aliases.items() if meaning == spelled), spelled)


def without_repeats(filters: str) -> str:
    return ",".join(dict.fromkeys(map(str.strip, filters.split(","))))
