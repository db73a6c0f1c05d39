"""One step of a CI job, and what its log says became of it."""

from __future__ import annotations

import re
from enum import Enum, auto
from typing import NamedTuple

REASON_CHARS = 200
EXIT = re.compile(r"(?:Process completed with exit|Job failed: .*exit) (?:code|status) (-?\d{1,10})")


class Fate(Enum):
    PASSED = auto()
    FAILED = auto()
    CUT_SHORT = auto()  # by a timeout or a cancellation, so the errors that it logged are not the cause
    MARKED = auto()  # it printed an error mark, which a step can do and still pass
    UNFINISHED = auto()  # the log stops here
    UNMARKED = auto()  # it stands for a whole log, whose jobs ran to their end with no failed step
    RUNNER_FAILED = auto()  # during it or after it


class Step(NamedTuple):
    """`first` and `last` are the lines of its output. `began` and `ended` are the log's own times, if it has any.

    `is_guessed` is whether only the look of a line says that the step starts there.
    """

    name: str
    first: int
    last: int = 0
    fate: Fate = Fate.PASSED
    ending: str = ""
    began: str = ""
    ended: str = ""
    is_guessed: bool = False

    @property
    def title(self) -> str:
        return f"'{self.name}'" if self.name else "(unnamed)"

    @property
    def is_certain(self) -> bool:
        return self.fate in (Fate.FAILED, Fate.CUT_SHORT)

    def failed(self, verdict: str, reason: str = "") -> Step:
        code = EXIT.search(verdict)
        ending = f"exited with code {code[1]}" if code else f"failed ({reason[:REASON_CHARS]})" if reason else "failed"
        return self._replace(fate=Fate.FAILED, ending=ending)

    def cut_short(self, reason: str) -> Step:
        return self._replace(fate=Fate.CUT_SHORT, ending=f"was cut short ({reason[:REASON_CHARS]})")

    def unfinished(self) -> Step:
        return self._replace(fate=Fate.UNFINISHED, ending="is the last of a job that marks no step as failed")
