"""Facts about a regex, taken from the tree that Python's own parser makes of it.

The parser is not a public interface, so every function here treats a node that it does not know as "could be anything".
"""

from __future__ import annotations

import re
import sys
import warnings

if sys.version_info >= (3, 11):
    from re import _parser as parser  # type: ignore[attr-defined]
else:
    import sre_parse as parser

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    Node = tuple[str, Any]

UNBOUNDED = int(parser.MAXREPEAT)
REPEATS = ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT")
STARTS = ("AT_BEGINNING", "AT_BEGINNING_STRING")
ENDS = ("AT_END", "AT_END_STRING")
_MOST_NEEDLES = 24


def compile_regex(source: str) -> re.Pattern[str]:
    warnings.simplefilter("ignore", FutureWarning)  # "possible nested set" is for programmers, and lands on stderr
    return re.compile(source)


def compile_error(source: str) -> str | None:
    try:
        compile_regex(source)
    except (re.error, OverflowError, ValueError) as error:
        return str(error)
    except RecursionError:
        return "nested too deeply"
    return None


def parse(source: str) -> tuple[list[Node], int]:
    """The top-level nodes and the flags of a regex that compiles."""
    flags = compile_regex(source).flags
    return nodes_of(parser.parse(source)), flags


def nodes_of(sequence: Any) -> list[Node]:
    return [(str(kind), value) for kind, value in sequence]


def matches_every_line(branch: str) -> bool:
    """True for a branch made only of optional parts, unless both of its ends are anchored around less than `.*`."""
    if compile_error(branch):
        return False
    nodes, _ = parse(branch)
    anchors = {str(value) for kind, value in nodes if kind == "AT"}
    others = [(kind, value) for kind, value in nodes if kind != "AT"]
    if not anchors.issubset(STARTS + ENDS) or not all(kind in REPEATS and value[0] == 0 for kind, value in others):
        return False
    if anchors.isdisjoint(STARTS) or anchors.isdisjoint(ENDS):
        return True
    return branch in ("^.*$", "^.*?$")


class Needles:
    """ASCII texts of which every matching line holds at least one; in lower case, if `folded`."""

    __slots__ = ("texts", "folded")

    def __init__(self, texts: list[str], folded: bool) -> None:
        self.texts = sorted({text.lower() if folded else text for text in texts})
        self.folded = folded

    def worth(self) -> float:
        """Longer texts rule out more lines, up to a point; each further text, and folding, costs a pass."""
        return min(8, *map(len, self.texts)) - len(self.texts) / _MOST_NEEDLES - self.folded / 2


def required_needles(nodes: list[Node], flags: int) -> Needles | None:
    try:
        return max(_needle_choices(nodes, flags), key=Needles.worth, default=None)
    except RecursionError:
        return None


def _needle_choices(nodes: list[Node], flags: int) -> Iterator[Needles]:
    run = ""
    end: Node = ("END", None)
    for kind, value in [*nodes, end]:
        if kind == "LITERAL" and value < 128 and chr(value) not in "\r\n":
            run += chr(value)
            continue
        if run:
            yield Needles([run], bool(flags & re.IGNORECASE) and run.lower() != run.upper())
        run = ""
        if kind == "SUBPATTERN":
            _, added, removed, inner = value
            yield from _needle_choices(nodes_of(inner), (flags | added) & ~removed)
        elif kind in REPEATS and value[0] > 0:
            yield from _needle_choices(nodes_of(value[2]), flags)
        elif kind == "BRANCH":
            found = [needles for branch in value[1] if (needles := required_needles(nodes_of(branch), flags))]
            texts = [text for needles in found for text in needles.texts]
            if len(found) == len(value[1]) and len(texts) <= _MOST_NEEDLES:
                yield Needles(texts, any(needles.folded for needles in found))
