"""What the preprocessor makes of C files: which see which, and what stands in a directive or a branch."""

from __future__ import annotations

import os
import re

from presets._shared.code.codebase import Codebase
from presets._shared.code.imports import loads_of
from presets._shared.code.languages import COMPILED_C
from presets._shared.code.names.scopes import Extent
from presets._shared.code.source import Source

_CONDITION = re.compile(r"(?m)^[ \t]*#[ \t]*(if|endif)")
_GUARD = re.compile(r"\s*#\s*if(?:ndef\s+|\s*!\s*defined[\s(]*)(\w+)[\s)]*#\s*define\s+\1\b")


class Includes:
    """Only the build knows its search path, so a name that is not beside its includer may be any file that ends so."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._by_name: dict[str, list[str]] = {}
        for path in codebase.paths:
            self._by_name.setdefault(os.path.basename(path), []).append(path)
        self._direct: dict[Source, list[Source]] = {}
        self._seen: dict[Source, set[Source]] = {}

    def seen_from(self, source: Source) -> set[Source]:
        """A file, and all that it includes at any remove."""
        if source not in self._seen:
            found, waiting = {source}, [source]
            while waiting:
                fresh = {*self._included(waiting.pop())} - found
                found |= fresh
                waiting += fresh
            self._seen[source] = found
        return self._seen[source]

    def _included(self, source: Source) -> list[Source]:
        if source not in self._direct:
            found = self._direct[source] = []
            for typed in (os.path.normpath(each.module) for each in loads_of(source)):
                named = self._by_name.get(os.path.basename(typed), [])
                beside = os.path.normpath(os.path.join(source.folder, typed))
                ending = os.sep + typed.rpartition(".." + os.sep)[2]
                paths = [beside] if beside in named else [path for path in named if path.endswith(ending)]
                found += map(self._codebase.source, paths)
        return self._direct[source]


def is_header(source: Source) -> bool:
    return not source.path.endswith(COMPILED_C)


def directive_at(source: Source, at: int) -> str:
    """The directive that an offset stands in, from its `#` up to there; empty for other code."""
    code = source.code
    start = code.rfind("\n", 0, at) + 1
    while start > 1 and code[max(start - 4, 0) : start].rstrip().endswith("\\"):
        start = code.rfind("\n", 0, start - 1) + 1
    lead = code[start : start + 200].lstrip()
    return code[start:at].lstrip() if lead.startswith("#") else ""


def conditional_at(source: Source, at: int) -> Extent | None:
    """The innermost `#if` around an offset, with all its branches, unless that is the include guard."""
    opened: list[int] = []
    for mark in _CONDITION.finditer(source.code):
        if mark[1] == "if":
            opened.append(mark.start())
        elif opened and (start := opened.pop()) < at < mark.start():
            is_guard = not opened and is_header(source) and _GUARD.match(source.code, start)
            return None if is_guard and not source.code[mark.end() :].strip() else (start, mark.end())
    return None
