"""One file of the index: the outlines of some project files, and which of them hold each term.

It is written once and never changed, so sessions need no lock, and one that is lost only has to be made again.
The layout is the table's length, the table, and then blocks that are read one at a time. Each ends in its checksum.
"""

from __future__ import annotations

import io
import marshal
import zlib
from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, BinaryIO, NamedTuple

from presets._shared.cachefile import checksum
from presets.builtin.brief.outline import DEFINES, Outline, Piece, Unit

# A long task looks up a hundred terms in each of dozens of segments, so these blocks are small and not compressed.
TERMS_PER_BLOCK = 12
_LARGEST_COUNT = 0xFFFF


class DamagedError(Exception):
    """`args[0]` is the segment's path."""


class Entry(NamedTuple):
    """`checksum` is of the bytes that were outlined; `terms` counts repeats too."""

    name: str
    stamp: int
    size: int
    checksum: int
    pieces: int
    terms: int


class Segment:
    """Its table is kept by column, since an object for each of many files takes long to make."""

    def __init__(self, path: str, stream: BinaryIO) -> None:
        self.path, self._stream = path, stream
        length = int.from_bytes(stream.read(3), "big")
        role, names, columns, ends = self._unpacked(stream.read(length))
        self.role: str = role
        self.names: list[str] = names.split("\0")
        self._columns = [array("q", column) for column in columns]
        self.stamps, self.sizes, self.checksums, self.pieces, self.terms = self._columns
        self._start, self._ends = 3 + length, array("I", ends)
        self._last: tuple[int, dict[str, str]] = -1, {}

    def close(self) -> None:
        self._stream.close()

    def entry(self, number: int) -> Entry:
        return Entry(self.names[number], *(column[number] for column in self._columns))

    def outline(self, number: int) -> Outline:
        units, pieces, places = marshal.loads(zlib.decompress(self._block(number)))
        return Outline(list(map(Unit._make, units)), list(map(Piece._make, pieces)), places)

    def holders(self, term: str) -> str:
        """Three characters for each entry with the term: its number, the term's count, and in how many pieces."""
        first = len(self.names)
        if (number := first + _hash(term) % (len(self._ends) - 1 - first)) != self._last[0]:
            self._last = number, self._block(number)
        return self._last[1].get(term, "")

    def _block(self, number: int) -> Any:
        self._stream.seek(self._start + self._ends[number])
        return self._unpacked(self._stream.read(self._ends[number + 1] - self._ends[number]))

    def _unpacked(self, data: bytes) -> Any:
        if len(data) <= 4 or data[-4:] != checksum(data[:-4]):
            raise DamagedError(self.path)
        return marshal.loads(data)


def packed_segment(role: str, outlined: Sequence[tuple[Entry, Outline]]) -> io.BytesIO:
    blocks = []
    holders: defaultdict[str, list[str]] = defaultdict(list)
    for number, (_, (units, pieces, places)) in enumerate(outlined):
        plain = list(map(tuple, units)), list(map(tuple, pieces)), places
        blocks.append(_packed(zlib.compress(marshal.dumps(plain, 2), 1)))
        mark = chr(number)
        once = f"{mark}\1\1"
        for term, where in places.items():
            count = len(where)
            holders[term].append(once if count == 1 else mark + chr(min(count, _LARGEST_COUNT)) + chr(len(set(where))))
    buckets: list[dict[str, str]] = [{} for _ in range(len(holders) // TERMS_PER_BLOCK + 1)]
    for term, found in holders.items():
        buckets[_hash(term) % len(buckets)][term] = "".join(found)
    blocks += map(_packed, buckets)
    names, *columns = zip(*(entry for entry, _ in outlined))
    ends = array("I", [0, *accumulate(map(len, blocks))]).tobytes()
    table = _packed((role, "\0".join(names), [array("q", column).tobytes() for column in columns], ends))
    return io.BytesIO(b"".join([len(table).to_bytes(3, "big"), table, *blocks]))


def _hash(term: str) -> int:
    """A term and its definitions are looked up in turn, so they share a block."""
    return zlib.crc32(term.removeprefix(DEFINES).encode(errors="replace"))


def _packed(value: Any) -> bytes:
    data = marshal.dumps(value, 2)
    return data + checksum(data)
