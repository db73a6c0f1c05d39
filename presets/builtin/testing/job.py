"""What one test runner is asked to do."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from typing import Callable, NamedTuple

from presets._shared.toolchain import Tool
from presets.builtin.testing.targets import Target


class Makefiles(NamedTuple):
    """The text of them all, and when one last changed."""

    rules: bytes = b""
    changed: float = 0


class Job(NamedTuple):
    tool: Tool
    targets: Sequence[Target]  # none for the whole suite
    timeout: float
    files: Callable[[], list[str]]  # every file under the tool's folder, for runners that cannot find their own
    stop_at: float = math.inf  # on the monotonic clock; to be stopped there is no failure
    is_sample: bool = False  # a target that the whole suite does not hold is passed over
    done: Sequence[str] = ()  # the tests, or test files, that have passed on this tree and need not run
    may_spread: bool = False  # over the cores, if the project has the means
    in_copy: bool = False
    modules: Sequence[str] = ()  # the Python modules of which to say where they were imported from
    changed: Sequence[str] = ()  # the files that the change has written or removed
    gone: Sequence[str] = ()  # the files that the project once had
    makefiles: Makefiles = Makefiles()  # read only for make

    @property
    def paths(self) -> list[str]:
        """The targets' paths; none if one of them may be anywhere."""
        if not all(target.path for target in self.targets):
            return []
        return unique(target.within(self.tool.folder) for target in self.targets)

    @property
    def names(self) -> list[str]:
        """The targets' names; none if one of them wants every test."""
        return unique(t.name for t in self.targets) if all(t.name for t in self.targets) else []

    @property
    def exact(self) -> bool:
        return len(self.targets) == 1 and self.targets[0].exact

    def name_option(self, option: str, space: str = " ") -> list[str]:
        pattern = "|".join(literal(name).replace(" ", space) for name in self.names)
        return [f"{option}={pattern}{'$' if self.exact else ''}"] if pattern else []


def literal(text: str) -> str:
    """Text as a regular expression that JavaScript, Go, CMake and PHP all accept."""
    return re.sub(r"[\\^$.*+?()\[\]{}|]", r"\\\g<0>", text)


def unique(words: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(words))
