"""XPath's four kinds of value, and how one turns into another."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from presets.xml.document import Document

NODES, STRING, NUMBER, BOOLEAN = "node set", "string", "number", "boolean"
# Takes the context node, its position and the number of nodes that it is among.
Run = Callable[[int, int, int], Any]

# XPath 1.0 has no exponents, but reports hold them and libxml2 reads them.
_NUMBER = re.compile(r"[ \t\r\n]*-?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?[ \t\r\n]*")
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Compiled(NamedTuple):
    """An expression that is ready to run.

    positional  it reads its position, or the number of nodes
    constant    it has one value in every context, which is worked out once
    exists      for a node set: a quick way to tell that it is not empty
    attribute   for a bare `@name`: a quick way from a node to that value, or to None
    """

    kind: str
    run: Run
    positional: bool = False
    constant: bool = False
    exists: Run | None = None
    attribute: Callable[[int], str | None] | None = None


def once(run: Run) -> Run:
    """For a constant: in a predicate it would be worked out again for every node."""
    kept: list[Any] = []

    def recalled(node: int, position: int, size: int) -> Any:
        if not kept:
            kept.append(run(node, position, size))
        return kept[0]

    return recalled


@lru_cache(maxsize=4096)
def to_number(text: str) -> float:
    return float(text) if _NUMBER.fullmatch(text) else math.nan


def to_string(value: str | float | bool) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if value.is_integer() or abs(value) >= 1e14:
        return str(round(value))
    digits, _, exponent = f"{value:.15g}".partition("e-")
    return f"{value:.{int(exponent) + 14}f}".rstrip("0") if exponent else digits


def converted(document: Document, source: Compiled, kind: str) -> Run:
    """`source`, made to give a value of this kind."""
    run, attribute = source.run, source.attribute
    if source.kind == kind:
        return run
    if source.constant:
        return once(converted(document, Compiled(source.kind, run), kind))
    if kind == BOOLEAN:
        return source.exists or (lambda *context: bool(value := run(*context)) and value == value)
    if kind == NUMBER:
        if source.kind == BOOLEAN:
            return lambda *context: float(run(*context))
        text = converted(document, source, STRING)
        return lambda node, position, size: to_number(text(node, position, size))
    if attribute:
        return lambda node, position, size: attribute(node) or ""
    if source.kind == NODES:
        return lambda *context: document.text(nodes[0]) if (nodes := run(*context)) else ""
    return lambda *context: to_string(run(*context))


def comparison(document: Document, sign: str, left: Compiled, right: Compiled) -> Run:
    """A node set compares true if any one of its nodes does."""
    holds, kinds = COMPARISONS[sign], (left.kind, right.kind)
    common = NUMBER if NUMBER in kinds or sign not in ("=", "!=") else STRING
    if BOOLEAN in kinds:
        common = BOOLEAN if sign in ("=", "!=") or NODES in kinds else NUMBER
    if common == BOOLEAN or NODES not in kinds:
        first, second = converted(document, left, common), converted(document, right, common)
        return lambda node, position, size: holds(first(node, position, size), second(node, position, size))
    read = to_number if common == NUMBER else str
    if (attribute := left.attribute) and right.kind != NODES:
        other = converted(document, right, common)
        return lambda node, position, size: (
            (value := attribute(node)) is not None and holds(read(value), other(node, position, size))
        )
    lefts, rights = _values_of(document, left, common, sign), _values_of(document, right, common, _MIRRORED[sign])
    if sign == "=":
        return lambda *context: not lefts(*context).isdisjoint(rights(*context))

    def any_pair(node: int, position: int, size: int) -> bool:
        others = rights(node, position, size)
        return any(holds(one, other) for one in lefts(node, position, size) for other in others)

    return any_pair


def _values_of(document: Document, source: Compiled, kind: str, sign: str) -> Run:
    """The set of values that could make a comparison hold, with this side to the left of `sign`."""
    read = to_number if kind == NUMBER else str
    single = None if source.kind == NODES else converted(document, source, kind)

    def values(*context: int) -> set[Any]:
        found: set[Any] = {single(*context)} if single else {read(document.text(node)) for node in source.run(*context)}
        if kind == STRING or sign == "!=":
            return found
        numbers = {value for value in found if not math.isnan(value)}
        return numbers if sign == "=" or not numbers else {min(numbers) if "<" in sign else max(numbers)}

    return once(values) if source.constant else values


def _divide(dividend: float, divisor: float) -> float:
    return dividend / divisor if divisor else dividend * math.copysign(math.inf, divisor)


def _remainder(dividend: float, divisor: float) -> float:
    return math.fmod(dividend, divisor) if divisor and math.isfinite(dividend) else math.nan


ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "div": _divide,
    "mod": _remainder,
}
