"""The few lines of a long log that a runner wrote, found without splitting the rest."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from presets._shared.digest.log import Log, cleaned

_STAMP = re.compile(r"\d{4}-\d\d-\d\dT[\d:]{8}\.\d+Z")


class Mark(NamedTuple):
    """Line `number` of the log, which is `chunk[start:end]`. `text` is that line cleaned."""

    number: int
    text: str = ""
    chunk: str = ""
    start: int = 0
    end: int = 0

    @property
    def raw(self) -> str:
        return self.chunk[self.start : self.end]

    @property
    def stamp(self) -> str:
        return found[0] if (found := _STAMP.search(self.raw)) else ""

    @property
    def line_before(self) -> str:
        return cleaned(self.chunk[self.chunk.rfind("\n", 0, max(self.start - 1, 0)) + 1 : self.start]).strip()


def marks(log: Log, pattern: re.Pattern[str]) -> Iterator[Mark]:
    """The lines that hold the pattern, then an empty mark just past the last line."""
    number = 1
    for chunk in log.raw_chunks():
        done = 0
        while found := pattern.search(chunk, done):
            start, end = chunk.rfind("\n", 0, found.start()) + 1, chunk.index("\n", found.end()) + 1
            number += chunk.count("\n", done, start)
            yield Mark(number, cleaned(chunk[start:end]).rstrip(), chunk, start, end)
            number, done = number + 1, end
        number += chunk.count("\n", done)
    yield Mark(number)
