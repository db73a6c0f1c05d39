"""A board's one segment of filters: `key=value` pairs and bare flags, joined by commas."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from _supertool import OpError, is_number, quoted
from presets._shared.forge.arguments import MAX_NUMBER

MAX_VALUE_CHARS = 200
MAX_ROWS = 1000
MAX_NUMBERS = 100


class Filters(NamedTuple):
    """`pairs` keeps the order typed; only `label` may be there twice."""

    pairs: Sequence[tuple[str, str]]
    flags: frozenset[str]

    def get(self, key: str, default: str = "") -> str:
        return next((value for name, value in self.pairs if name == key), default)

    def every(self, key: str) -> list[str]:
        return [value for name, value in self.pairs if name == key]

    def rows(self, default: int) -> int:
        return int(self.get("per", str(default)))

    def spelled(self, *left_out: str) -> str:
        return ",".join(f"{key}={value}" for key, value in self.pairs if key not in left_out)


def parse_filters(
    op: str, text: str, keys: Mapping[str, Sequence[str]], flags: Sequence[str], separator: str = ":"
) -> Filters:
    """`keys` maps each key to its allowed values, or to () for any. `iids=1,2,3` gives a pair for each number.

    `separator` is how the op was typed: in the triple form or a payload, a value may hold a colon.
    """
    usage = f"filters: {', '.join([*(f'{key}=' for key in keys), *flags])}"
    if separator and separator in text:
        fix = f"for a value that holds a colon: {op}:::FILTERS\n{usage}"
        raise OpError(f"{op} takes one segment of filters, joined by commas", fix=fix)
    pairs: list[tuple[str, str]] = []
    found = set()
    for item in filter(None, map(str.strip, text.split(","))):
        key, equals, value = item.partition("=")
        if not equals and item in flags:
            found.add(item)
        elif not equals and pairs and pairs[-1][0] == "iids":
            pairs.append(_checked("iids", item, ()))
        elif not equals or key not in keys:
            raise OpError(f"{op} has no filter {quoted(key)}", fix=usage)
        elif key != "label" and any(key == name for name, _ in pairs):
            raise OpError(f"the filter {key}= is given twice")
        else:
            pairs.append(_checked(key, value, keys[key]))
    if len(pairs) > MAX_NUMBERS:
        raise OpError(f"{op} takes at most {MAX_NUMBERS} filters or numbers")
    return Filters(pairs, frozenset(found))


def _checked(key: str, value: str, allowed: Sequence[str]) -> tuple[str, str]:
    if not value or len(value) > MAX_VALUE_CHARS or not value.isprintable():
        raise OpError(f"{key}= needs a value of 1 to {MAX_VALUE_CHARS} printable characters, not {quoted(value)}")
    if allowed and value not in allowed:
        raise OpError(f"{key}= must be one of {', '.join(allowed)}, not {quoted(value)}")
    most = {"per": MAX_ROWS, "iids": MAX_NUMBER}.get(key)
    if most and not (is_number(value) and 0 < int(value) <= most):
        raise OpError(f"{key}= needs a whole number from 1 to {most}, not {quoted(value)}")
    return key, value
