"""One file's lines while hunks are being applied to them."""

from __future__ import annotations

from bisect import bisect_left

from _supertool import Document
from presets.builtin.patch.model import ADDED, CONTEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from presets.builtin.patch.finder import Finder


def without_ending(line: str) -> str:
    return line.removesuffix("\n").removesuffix("\r")


def _lines_with_endings(text: str, separator: str) -> list[str]:
    lines = text.splitlines(keepends=True)
    if len(lines) == text.count(separator) + (not text.endswith(separator)):
        return lines
    # splitlines is much quicker, but it also breaks at a form feed, a stray CR and their like.
    *whole, last = text.split(separator)
    return [line + separator for line in whole] + ([last] if last else [])


class Draft:
    """`origins` has each line's index before any hunk, a half for an added one, so headers' numbers stay usable.

    With `verbatim` the text is known to be the very one that git made the diff from, and nothing is converted.
    """

    __slots__ = ("doc", "verbatim", "newline", "separator", "lines", "origins", "_finder")

    def __init__(self, doc: Document, *, verbatim: bool) -> None:
        self.doc, self.verbatim, self.newline = doc, verbatim, doc.newline
        self.separator = "\r" if self.newline == "\r" and not verbatim else "\n"
        self.lines = _lines_with_endings(doc.text, self.separator)
        self._finder: Finder | None = None
        self.origins: list[float] = list(range(len(self.lines)))

    @property
    def text(self) -> str:
        return "".join(self.lines)

    @property
    def finder(self) -> Finder:
        """A diff whose numbers are right never asks for it."""
        if self._finder is None:
            from presets.builtin.patch.finder import Finder

            self._finder = Finder(self.lines, self.origins)
        return self._finder

    def index_of(self, origin: int) -> int:
        return bisect_left(self.origins, origin)

    def line_number(self, index: int) -> int:
        return int(self.origins[index] + 1)

    def holds(self, wanted: list[str], start: int) -> bool:
        """Whether these lines stand at `start`, endings aside."""
        found = self.lines[start : start + len(wanted)] if start >= 0 else []
        return found == wanted or list(map(without_ending, found)) == list(map(without_ending, wanted))

    def loose_matches(self, wanted: list[str], within: range | None = None) -> Iterator[int]:
        """Where these lines start if the blanks around each are ignored."""
        return self.finder.matches(wanted, range(len(self.lines)) if within is None else within)

    def matches(self, wanted: list[str], within: range | None = None) -> Iterator[int]:
        return (start for start in self.loose_matches(wanted, within) if self.holds(wanted, start))

    def splice(self, start: int, rows: list[str]) -> None:
        """Apply rows whose old lines stand at `start`. Context keeps the file's own bytes."""
        old = [row[1:] for row in rows if row[0] != ADDED]
        end = start + len(old)
        same = self.lines[start:end] == old
        as_typed = same and (self.verbatim or any(line.endswith("\n") for line in old))
        lines: list[str] = []
        origins: list[float] = []
        at = start
        for row in rows:
            if row[0] == ADDED:
                ending = self._ending_near(max(at - 1, start))
                lines.append(row[1:] if as_typed or not row.endswith("\n") else without_ending(row[1:]) + ending)
                origins.append(int(self.origins[at - 1] + 1) - 0.5 if at else -0.5)
                continue
            if row[0] == CONTEXT:
                lines.append(self.lines[at])
                origins.append(self.origins[at])
            at += 1
        # A hunk that says nothing of a missing final newline leaves it missing.
        stays_open = end == len(self.lines) > 0 and not self.lines[-1].endswith(self.separator) and not same
        self.lines[start:end], self.origins[start:end] = lines, origins
        if self._finder is not None:
            self._finder.spliced(start, end, lines)
        for index in range(max(start - 1, 0), min(start + len(lines), len(self.lines) - 1)):
            if not self.lines[index].endswith(self.separator):
                self.lines[index] += self._ending_near(index)
        if stays_open and self.lines and all(row.endswith("\n") for row in rows):
            self.lines[-1] = without_ending(self.lines[-1])

    def _ending_near(self, start: int) -> str:
        """The file's one ending or, if it mixes them, that of the line being changed."""
        neighbour = next((line for line in self.lines[max(start - 1, 0) : start + 1][::-1] if line.endswith("\n")), "")
        return self.newline or ("\r\n" if neighbour.endswith("\r\n") else "\n")
