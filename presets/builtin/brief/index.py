"""The index of a project: its segments in the user's cache, brought up to date with the files that a walk finds."""

from __future__ import annotations

import os
import time
import zlib
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from itertools import compress, count
from operator import eq

from _supertool import MEGABYTE, VERSION, SafePath, decode, read_bytes, remove_quietly, split_lines
from presets._shared.cachefile import keep, keep_bytes, recall
from presets._shared.code.roles import LARGEST_BYTES, ROLES, SETTINGS, SOURCE, roles_of
from presets._shared.code.symbols.cache import SETTLED_NS, scanner_version, stamp_of
from presets.builtin.brief.outline import Outline, outline_of
from presets.builtin.brief.project import base_path
from presets.builtin.brief.segment import DamagedError, Entry, Segment, packed_segment

FORMAT = 7
SEGMENT_BYTES, SEGMENT_FILES, MOST_SMALL_SEGMENTS = 4 * MEGABYTE, 4000, 4
MOST_INDEXED_BYTES = 512 * MEGABYTE
# A file whose lines are longer than this on average was written by a program.
LONGEST_MEAN_LINE = 1000
# From here on, a look at every file takes more time than a prompt can wait.
MANY_FILES = 10_000
# A file this small with nothing to index is merely blank.
BLANK_BYTES = 16
DAY_SECONDS = 86_400
STATE = ".state"
_EMPTY = Outline([], [], {})


class File:
    """A file as it is now. Its outline is made again if the index holds one of other bytes."""

    def __init__(self, name: str, path: SafePath, outline: Outline, lines: list[str]) -> None:
        self.name, self.path, self.lines = name, path, lines
        self.units, self.pieces, self.places = outline

    def rows(self, first: int, last: int) -> list[tuple[int, str]]:
        return list(enumerate(self.lines[first - 1 : last], first))


class Index:
    """`entries` has each file that is up to date, by role, with its count of terms.

    `pending` has the stamp of each that is not, and `skipped` those that cannot be. `opened` holds what was read.
    """

    def __init__(self, top: str) -> None:
        self.top, self.is_checked = top, False
        self.roles: dict[str, str] = {}
        self.entries: dict[str, dict[str, int]] = {role: {} for role in ROLES}
        self.pending: dict[str, int] = {}
        self.sizes: dict[str, int] = {}
        self.skipped: set[str] = set()
        self.opened: dict[str, File] = {}
        self._live: dict[Segment, dict[str, str]] = {}  # the names that each answers for, by their character
        self._base = base_path(top)
        # Another release may give a file another role.
        self._prefix = f"{self._base}.{FORMAT}-{zlib.crc32(VERSION.encode(), scanner_version()):08x}.segment-"

    def check(self, names: Sequence[str]) -> None:
        """Take up these files, and what the segments hold of them as they are now."""
        self.is_checked, self.pending = True, dict(zip(names, _stamps(self.top, names)))
        self._open_segments()
        self._admit_pending()

    def restore(self, without: Container[str]) -> bool:
        """Take up the files of the last `save_state`, unchecked. False if that state is not to be had."""
        state = (self._base and recall(self._base + STATE, self._prefix)) or {}
        for path, marks in state.items():
            try:
                segment = self._open(path)
            except (OSError, DamagedError):
                return False
            live = {mark: name for mark in marks if (name := segment.names[ord(mark)]) not in without}
            self._enter(segment, live)
        return bool(state)

    def pieces(self, role: str) -> int:
        ours = [(segment.pieces, live) for segment, live in self._live.items() if segment.role == role]
        return sum(sum(map(counts.__getitem__, map(ord, live))) for counts, live in ours)

    def segments(self, role: str) -> int:
        return sum(segment.role == role for segment in self._live)

    def close(self) -> None:
        for segment in self._live:
            segment.close()

    def path(self, name: str) -> SafePath:
        return SafePath((self.top + name).replace("/", os.sep))

    def postings(self, role: str, term: str) -> dict[Segment, str]:
        """What `Segment.holders` gives, without the entries that are out of date."""
        found = {}
        for segment, live in self._live.items():
            if segment.role == role and (text := segment.holders(term)):
                if len(live) < len(segment.names):
                    text = "".join([text[at : at + 3] for at in range(0, len(text), 3) if text[at] in live])
                if text:
                    found[segment] = text
        return found

    def holders(self, role: str, term: str) -> list[tuple[str, int]]:
        """Each file with the term, and how often it is there."""
        return [
            (segment.names[ord(mark)], ord(times))
            for segment, text in self.postings(role, term).items()
            for mark, times in zip(text[::3], text[1::3])
        ]

    def file(self, name: str) -> File:
        if name not in self.opened:
            data, text = self._read(name)
            segment, number = self._home(name)
            if segment and segment.checksums[number] == zlib.crc32(data):
                outline = segment.outline(number)
            else:
                outline = self._outline(name, text)
            self.opened[name] = File(name, self.path(name), outline, split_lines(text))
        return self.opened[name]

    def add(self, names: Sequence[str], deadline: float) -> None:
        """Index these pending files in order, until the time on the monotonic clock is past the deadline."""
        batches: dict[str, list[tuple[Entry, Outline]]] = {role: [] for role in ROLES}
        sizes = dict.fromkeys(ROLES, 0)
        for name in names:
            if time.monotonic() > deadline:
                break
            role, stamp, (data, text) = self.roles[name], self.pending[name], self._read(name)
            if name in self.skipped:
                del self.pending[name]
                continue
            outline = self._outline(name, text)
            terms = sum(piece.terms for piece in outline.pieces)
            batches[role].append((Entry(name, stamp, len(data), zlib.crc32(data), len(outline.pieces), terms), outline))
            sizes[role] += len(data)
            if sizes[role] > SEGMENT_BYTES or len(batches[role]) == SEGMENT_FILES:
                self._write(role, batches[role])
                batches[role], sizes[role] = [], 0
        for role, batch in batches.items():
            self._write(role, batch)

    def is_untidy(self) -> bool:
        return any(any(self._worth_merging(role)) for role in ROLES)

    def tidy(self) -> None:
        """Merge the segments that are small or mostly out of date, so that their number and size stay bounded."""
        for role in ROLES:
            for old in self._worth_merging(role):
                homes = [(segment, ord(mark)) for segment in old for mark in self._live[segment]]
                batch = [(segment.entry(number), segment.outline(number)) for segment, number in homes]
                self.pending.update((entry.name, entry.stamp) for entry, _ in batch)
                self._write(role, batch)
                for segment in old:
                    self._drop(segment)

    def save_state(self) -> None:
        """For a later index that is to look at no file."""
        if self._base and len(self.roles) >= MANY_FILES:
            keep(self._base + STATE, self._prefix, {each.path: "".join(live) for each, live in self._live.items()})
        elif self._base:
            remove_quietly(self._base + STATE)

    def unsearched(self) -> list[str]:
        """The source files that have text, none of which is in the index."""
        uncut = [
            name
            for segment, live in self._live.items()
            if segment.role == SOURCE
            for mark, name in live.items()
            if not segment.pieces[ord(mark)] and segment.sizes[ord(mark)] > BLANK_BYTES
        ]
        return sorted(name for name in {*self.skipped, *uncut} if self.roles[name] == SOURCE)

    def _worth_merging(self, role: str) -> Iterator[list[Segment]]:
        small = []
        for segment, live in list(self._live.items()):
            if segment.role != role:
                continue
            if len(segment.names) == len(live) >= SEGMENT_FILES // 8:
                continue
            size = sum(segment.sizes[ord(mark)] for mark in live)
            if 2 * size < sum(segment.sizes):
                yield [segment]
            elif size < SEGMENT_BYTES // 8 and len(live) < SEGMENT_FILES // 8:
                small.append(segment)
        if len(small) > MOST_SMALL_SEGMENTS:
            yield small

    def _admit_pending(self) -> None:
        """Of the files that no segment holds, keep those that can be indexed."""
        room = MOST_INDEXED_BYTES - sum(sum(segment.sizes) for segment in self._live)
        names, self.pending, settled = sorted(self.pending), {}, time.time_ns() - SETTLED_NS
        for name, role in roles_of(names).items():
            self.roles[name] = role
            try:
                size, _, _, changed = stamp = stamp_of(self.top + name)
            except OSError:
                self.skipped.add(name)
                continue
            if size <= min(LARGEST_BYTES[role], room):
                # A clock that counts whole seconds would hide a second edit.
                is_unsettled = changed > settled and changed % 10**9 == 0
                self.pending[name], self.sizes[name] = hash(stamp) + is_unsettled, size
                room -= size
            elif role != SETTINGS:
                self.skipped.add(name)

    def _home(self, name: str) -> tuple[Segment | None, int]:
        for segment, live in self._live.items():
            if segment.role == self.roles[name] and name in live.values():
                return segment, segment.names.index(name)
        return None, 0

    def _open_segments(self) -> None:
        folder, start = os.path.split(self._base)
        # Every session takes them in one order, so that all find the same one of two copies needless.
        for name in sorted(os.listdir(folder)) if folder else ():
            path = os.path.join(folder, name)
            if path.startswith(self._prefix) and name.count(".") == 2:
                with suppress(OSError, DamagedError):
                    self._adopt(self._open(path))
            elif name.startswith(start) and ".segment-" in name:
                with suppress(OSError):  # Another version's, which may still be in use, or a write that was cut short.
                    if time.time() - os.path.getmtime(path) > 2 * DAY_SECONDS:
                        os.unlink(path)

    def _open(self, path: str) -> Segment:
        if time.time() - os.path.getmtime(path) > DAY_SECONDS:
            with suppress(OSError):
                os.utime(path)  # gc goes by this time.
        stream = open(path, "rb", buffering=0)  # noqa: SIM115 - it stays open, so another session may delete it
        try:
            return Segment(path, stream)
        except DamagedError:
            stream.close()
            remove_quietly(path)
            raise

    def _adopt(self, segment: Segment) -> None:
        pending, names = self.pending, segment.names
        is_current = map(eq, map(pending.get, names), segment.stamps)
        self._enter(segment, live := dict(compress(zip(map(chr, count()), names), is_current)))
        for name in live.values():
            del pending[name]
        if not live:
            self._drop(segment)

    def _enter(self, segment: Segment, live: dict[str, str]) -> None:
        self._live[segment] = live
        self.roles.update(dict.fromkeys(live.values(), segment.role))
        self.entries[segment.role].update(zip(live.values(), map(segment.terms.__getitem__, map(ord, live))))

    def _drop(self, segment: Segment) -> None:
        del self._live[segment]
        segment.close()
        remove_quietly(segment.path)

    def _write(self, role: str, batch: Sequence[tuple[Entry, Outline]]) -> None:
        if batch:
            stream, path = packed_segment(role, batch), self._prefix + os.urandom(6).hex() if self._base else ""
            if path:
                keep_bytes(path, stream.getvalue())
            self._adopt(Segment(path, stream))

    def _read(self, name: str) -> tuple[bytes, str]:
        try:
            data = read_bytes(self.path(name), LARGEST_BYTES[self.roles[name]])
        except OSError:
            self.skipped.add(name)
            return b"", ""
        decoded = decode(data)
        return data, decoded[0] if decoded else ""

    def _outline(self, name: str, text: str) -> Outline:
        if not text or len(text) > LONGEST_MEAN_LINE * (text.count("\n") + text.count("\r") + 10):
            return _EMPTY
        return outline_of(name, self.roles[name], text)


def _stamps(top: str, names: Sequence[str]) -> list[int]:
    """A file that cannot be looked at gets 0."""
    stamps: list[int] = []
    rest = map(hash, map(stamp_of, map(top.__add__, names)))
    while len(stamps) < len(names):
        try:
            stamps.extend(rest)
        except OSError:
            stamps.append(0)
    return stamps
