"""A slot: one thing that a project watches, its poller, and the state file that outlives the poller."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from _supertool import one_line, remove_quietly
from presets._shared.daemon import Daemon
from presets._shared.render import Unknown
from presets._shared.watch_place import PREFIX, Place
from presets.watch import files, log

# A slot that is ARMED and has no poller has lost it.
ARMED, UNWATCHED, GAVE_UP, CAPPED = "armed", "unwatched", "gave up", "capped"
RESPAWN_CAP = 3
# The key of `source_state` under which a source says what it could not see.
BLIND_SPOT = "blind_spot"
# What the watchers that radar and the feed start announce: all but that something is under way.
_USUAL = ["comment_added", "merged", "closed", "conflicts_appeared"]
USUAL_ONLY = {
    "gitlab-mr": ["pipeline_failed", "pipeline_succeeded", *_USUAL, "mr_unreachable"],
    "github-pr": [
        "checks_failed",
        "checks_succeeded",
        "review_approved",
        "review_changes_requested",
        *_USUAL,
        "pr_unreachable",
    ],
}
_STATE, _STAGED = "state.json", "staged.json"


class Repository(NamedTuple):
    """Empty for a source that has none. `prefix` is what a call in the project needs in order to reach it."""

    slug: str = ""
    host: str = ""
    prefix: str = ""


@dataclass
class Record:
    """The state file. An empty `only` lets every event through."""

    source: str
    id: str
    repository: Repository
    phase: str = ARMED
    only: list[str] = field(default_factory=list)
    sock_path: str = ""
    deaths: int = 0
    source_state: dict[str, Any] = field(default_factory=dict)
    last_event: dict[str, Any] = field(default_factory=dict)
    last_error: str = ""
    last_emit: str = "no emit"

    def __str__(self) -> str:
        return one_line(f"{self.source} {self.id} {self.repository.slug}".rstrip())

    @classmethod
    def usual(cls, source: str, number: str, repository: Repository) -> Record:
        return cls(source, number, repository, only=list(USUAL_ONLY[source]))

    @property
    def filter_text(self) -> str:
        if self.only == USUAL_ONLY.get(self.source):
            return "the usual events"
        return f"only {','.join(self.only)}" if self.only else "every event"

    def announces(self, event: str) -> bool:
        return not self.only or event in self.only

    def op(self, name: str) -> str:
        """The words of the call that applies `watch` or `unwatch` to this slot."""
        separator = ":::" if ":" in self.id else ":"
        return self.repository.prefix + separator.join([name, self.source, one_line(self.id)])


class Slot:
    """Whoever changes one holds the project's Turn."""

    def __init__(self, place: Place, name: str) -> None:
        self._place, self.poller = place, Daemon(place.folder, name)

    @classmethod
    def of(cls, place: Place, record: Record) -> Slot:
        return cls(place, place.poller(record.source, record.id, record.repository.slug).name)

    @property
    def is_alive(self) -> bool:
        return self.poller.holder() is not None

    def read(self) -> Record | Unknown | None:
        staged = self._read(_STAGED)
        if isinstance(staged, Record) and staged.last_event in log.read(self._place)[0]:
            return staged
        return self._read(_STATE)

    def _read(self, suffix: str) -> Record | Unknown | None:
        table = files.load(self.poller.file(suffix))
        if not isinstance(table, dict):
            return table
        try:
            record = Record(**{**table, "repository": Repository(*table["repository"])})
        except (KeyError, TypeError):
            record = None
        shapes = vars(Record("", "", Repository()))
        if record is None or any(type(value) is not type(shapes[key]) for key, value in vars(record).items()):
            return Unknown(f"{self.poller.file(suffix)}: it is not a slot's state")
        return record

    def write(self, record: Record) -> None:
        files.save(self.poller.file(_STATE), vars(record))
        remove_quietly(self.poller.file(_STAGED))

    def write_with_events(self, record: Record, events: list[dict[str, Any]]) -> None:
        """Both or neither, wherever the process is killed: the staged state counts once the log has its last event."""
        entries = log.numbered(self._place, events)
        record.last_event = entries[-1]
        files.save(self.poller.file(_STAGED), vars(record))
        log.append(self._place, entries)
        os.replace(self.poller.file(_STAGED), self.poller.file(_STATE))

    def remove(self) -> None:
        self.poller.forget()
        for suffix in (_STAGED, _STATE, "log"):
            remove_quietly(self.poller.file(suffix))


def slots_in(place: Place) -> tuple[list[Slot], list[Slot]]:
    """The project's slots, and those of other projects."""
    if not os.path.lexists(place.folder):
        return [], []
    listed = (name for name in os.listdir(files.checked_folder(place)) if name.startswith(PREFIX))
    names = {name.removesuffix(end) for name in listed for end in (f".{_STATE}", ".pid") if name.endswith(end)}
    own = {name for name in names if name.endswith(place.mark)}
    return [Slot(place, name) for name in sorted(own)], [Slot(place, name) for name in sorted(names - own)]


def records_in(place: Place) -> list[tuple[Slot, Record]]:
    """The project's slots whose state can be read."""
    return [(slot, record) for slot in slots_in(place)[0] if isinstance(record := slot.read(), Record)]
