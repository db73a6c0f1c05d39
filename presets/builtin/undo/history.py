"""The undo store: committed journals, kept per project and call. `history` is the service that fills it.

The store is one flat folder. A record's name, `1_PROJECT_CALL_PART_BYTES_LANDED`, starts with the format's version and
holds all that ordering and pruning need, so a call pays for one listing. What an undo itself wrote is kept in the same
way for `redo`, with UNDONE after PROJECT, and each undo as a call of its own.
"""

from __future__ import annotations

import os
import time

from _supertool import MEGABYTE, Context, Journal, is_number, read_bytes, remove_quietly, sha256, write_private

STORE_VERSION = "1"
UNDONE = "-undone"
CALLS_PER_PROJECT = 100
CALLS_IN_ALL = 1000
BYTES_IN_ALL = 256 * MEGABYTE


class Record:
    """One transaction of one call. `landed` is its time in microseconds, taken while it held its files' locks."""

    __slots__ = ("path", "project", "call", "part", "size", "landed")

    def __init__(self, path: str, project: str, call: str, part: int, size: int, landed: int) -> None:
        self.path, self.project, self.call, self.part, self.size, self.landed = path, project, call, part, size, landed


class _Shelf:
    """The store as one call found it, and the records that the call has added since, newest last."""

    __slots__ = ("others", "own", "size", "room")

    def __init__(self, folder: str, call: str) -> None:
        calls = stored_calls(folder)
        self.own = calls.pop(call, [])[::-1]
        self.others = list(calls.values())
        self.size = sum(record.size for record in self.own)
        self.room = -1  # How large this call may grow before more has to go.

    def add(self, record: Record) -> None:
        self.own.append(record)
        self.size += record.size
        if self.size > self.room:
            self._prune(record.project)

    def _prune(self, project: str) -> None:
        """Whole calls go, oldest first."""
        kept, in_project, size = [], 1, self.size
        self.room = BYTES_IN_ALL
        for in_all, records in enumerate(self.others, 2):
            ours, own_size = records[0].project == project, sum(record.size for record in records)
            in_project += ours
            size += own_size
            if size > BYTES_IN_ALL or in_all > CALLS_IN_ALL or (ours and in_project > CALLS_PER_PROJECT):
                forget(records)
            else:
                kept.append(records)
                self.room -= own_size
        self.others = kept


def history(ctx: Context, journal: Journal) -> None:
    """An undo is filed apart, so that the next one walks further back. A write never fails for want of a record."""
    if (folder := ctx.cache_dir("undo", essential=True)) is None:
        return
    project, call = project_key(ctx), ctx.call_id
    if set(journal.ops) == {"undo"}:
        project, call = project + UNDONE, f"{call}{UNDONE}{ctx.edits.run}"
    shelves: dict[str, _Shelf] = ctx.once("undo store", dict)
    shelf = shelves.get(call)
    if shelf is None or not os.path.exists(shelf.own[-1].path):  # An undo has taken this call's records.
        shelf = shelves[call] = _Shelf(folder, call)
    # A clock that was set back must not put this write before those that it followed.
    newest = [*shelf.own[-1:], *(records[0] for records in shelf.others[:1])]
    landed = max([time.time_ns() // 1000, *(record.landed + 1 for record in newest)])
    part = len(shelf.own)
    path = os.path.join(folder, f"{STORE_VERSION}_{project}_{call}_{part}_{journal.size}_{landed}")
    _move(journal.path, path)
    shelf.add(Record(path, project, call, part, journal.size, landed))


def project_key(ctx: Context) -> str:
    return sha256(os.fsencode(ctx.root))[:12]


def stored_calls(folder: str) -> dict[str, list[Record]]:
    """Each call's records, newest first. Calls that ran side by side need not have written in their starting order."""
    records = []
    for name in os.listdir(folder):
        fields = name.split("_")
        if len(fields) == 6 and fields[0] == STORE_VERSION and all(map(is_number, fields[3:])):
            records.append(Record(folder + os.sep + name, fields[1], fields[2], *map(int, fields[3:])))
    calls: dict[str, list[Record]] = {}
    for record in sorted(records, key=lambda record: -record.landed):
        calls.setdefault(record.call, []).append(record)
    return calls


def forget(records: list[Record]) -> None:
    for record in records:
        remove_quietly(record.path)


def _move(source: str, target: str) -> None:
    try:
        os.replace(source, target)
    except OSError:  # The two folders are on different file systems.
        try:
            write_private(target, read_bytes(source, BYTES_IN_ALL))
        except OSError:
            remove_quietly(target)
