"""Finds lines by their text, less the blanks around them, in a file that hunks keep changing."""

from __future__ import annotations

from bisect import bisect_left, bisect_right

from _supertool import OpError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# An index costs about as much as this many scans, and most files get a hunk or two.
SCANS_BEFORE_INDEXING = 8
MOST_LINES_MATCHED = 1_000_000


class Finder:
    """`origins` is the draft's own list. The index holds origins because no splice moves them."""

    __slots__ = ("bare", "origins", "_scans", "_index", "_sorted_texts", "_added_texts")

    def __init__(self, lines: list[str], origins: list[float]) -> None:
        self.bare, self.origins = list(map(str.strip, lines)), origins
        self._scans = 0
        self._index: dict[str, list[float]] = {}
        self._sorted_texts: list[str] = []
        self._added_texts: list[str] = []

    def spliced(self, start: int, end: int, lines: list[str]) -> None:
        """Follow the draft, in which `lines` have just taken the place of those from `start` up to `end`."""
        self.bare[start:end] = map(str.strip, lines)
        for at in range(start, start + len(lines)) if self._index else ():
            if self.bare[at] not in self._index:
                self._added_texts.append(self.bare[at])
            places, origin = self._index.setdefault(self.bare[at], []), self.origins[at]
            slot = bisect_left(places, origin)
            if places[slot : slot + 1] != [origin]:
                places.insert(slot, origin)

    def matches(self, wanted: list[str], within: range) -> Iterator[int]:
        """Each index in `within` at which these lines start, in order."""
        self._count_scan()
        bare = list(map(str.strip, wanted))
        # A line that the hunk itself repeats is a poor one to look for.
        counts = dict.fromkeys(bare, 0)
        for line in bare:
            counts[line] += 1
        key = min(counts, key=lambda line: (len(self._index.get(line, ())), not line, counts[line], -len(line)))
        offset, matched = bare.index(key), 0
        for at in self._copies(key, within.start + offset, within.stop + offset):
            if self.bare[at - offset : at - offset + len(bare)] == bare:
                yield at - offset
                if (matched := matched + len(bare)) > MOST_LINES_MATCHED:
                    problem = "but for their indent, its old lines match in too many places to compare"
                    raise OpError(problem, fix="add a line that occurs once, or use replace_lines")

    def only_line_starting(self, lead: str) -> int | None:
        self._count_scan()
        if self._index:
            copies = (at for text in self._texts_starting(lead) for at in self._copies(text, 0, len(self.bare)))
        else:
            copies = (at for at, line in enumerate(self.bare) if line.startswith(lead))
        first = next(copies, None)
        return first if next(copies, None) is None else None

    def _texts_starting(self, lead: str) -> Iterator[str]:
        texts = self._sorted_texts
        for at in range(bisect_left(texts, lead), len(texts)):
            if not texts[at].startswith(lead):
                break
            yield texts[at]
        yield from (text for text in self._added_texts if text.startswith(lead))

    def _count_scan(self) -> None:
        self._scans += 1
        if self._scans == SCANS_BEFORE_INDEXING:
            for line, origin in zip(self.bare, self.origins):
                places = self._index.setdefault(line, [])
                if not places or places[-1] != origin:
                    places.append(origin)
            self._sorted_texts = sorted(self._index)

    def _copies(self, line: str, start: int, stop: int) -> Iterator[int]:
        if not self._index or start >= len(self.bare):
            yield from self._scan(line, start, stop)
            return
        places = self._index.get(line, [])
        slot = bisect_left(places, self.origins[start])
        while slot < len(places) and (low := bisect_left(self.origins, places[slot])) < stop:
            high = bisect_right(self.origins, places[slot], low)
            if next(self._scan(line, low, high), None) is None:
                del places[slot]  # A hunk has taken that line away.
                continue
            yield from self._scan(line, max(low, start), min(high, stop))
            slot += 1

    def _scan(self, line: str, start: int, stop: int) -> Iterator[int]:
        while start < stop:
            try:
                start = self.bare.index(line, start, stop) + 1
            except ValueError:
                return
            yield start - 1
