"""Puts into words how one line that a caller typed differs from the file's, when the eye may not see it."""

from __future__ import annotations

from _supertool import ARROW, plural, quoted
from presets.builtin.edit.linediff import shared_start
from presets.builtin.edit.matching import indent_of

QUOTED_CHARS = 40


def difference(typed: str, real: str, field: str, *, open_start: bool, open_end: bool) -> tuple[str, int]:
    """The wording, and the column of the file's line where it starts. An open side may stop short of the line's."""
    bare, real_bare = typed.strip(), real.strip()
    starts_alike = real_bare.startswith(bare) if open_end and bare else real_bare == bare
    ends_alike = real_bare.endswith(bare) if open_start and bare else real_bare == bare
    mine, theirs = indent_of(typed), indent_of(real)
    if starts_alike and not (theirs.endswith(mine) if open_start else theirs == mine):
        return f"the indent is {_blanks(theirs)} in the file, {_blanks(mine)} in {field}", 0
    mine, theirs = (line[len(line.rstrip()) :] for line in (typed, real))
    if ends_alike and mine != theirs:
        return f"trailing space: {_blanks(theirs)} in the file, {_blanks(mine)} in {field}", len(real)
    if "\\\\" in typed and (column := real.find(typed.replace("\\\\", "\\").strip())) >= 0:
        return f"{field} doubles the backslashes; the file has single ones", column
    if "\\" in typed and (column := real.find(typed.replace("\\", "\\\\").strip())) >= 0:
        return f"the file doubles the backslashes; {field} has single ones", column
    number, arrow, rest = typed.lstrip().replace(ARROW.plain, ARROW.rich, 1).partition(ARROW.rich)
    if arrow and number.isdigit() and rest.strip() in real:
        return f"{field} includes the line number that read prints", 0
    mine, theirs, column = _mismatch(typed, real, open_start, open_end)
    return f"the file has {_spelled(theirs)} where {field} has {_spelled(mine)}", column


def blanks_named(blank: str) -> str:
    counts = [plural(blank.count(char), noun) for char, noun in (("\t", "tab"), (" ", "space")) if char in blank]
    return " and ".join(counts) or "none"


def _blanks(blank: str) -> str:
    return _spelled(blank) if blank.strip(" \t") else blanks_named(blank)


def _spelled(text: str) -> str:
    if not text.strip(" \t"):
        return blanks_named(text) if text else "nothing"
    odd = [char for char in dict.fromkeys(text[:QUOTED_CHARS]) if not char.isascii()]
    codes = " ".join(f"U+{ord(char):04X}" for char in odd[:3])
    return quoted(text, QUOTED_CHARS) + (f" ({codes})" if odd else "")


def _mismatch(typed: str, real: str, open_start: bool, open_end: bool) -> tuple[str, str, int]:
    """What is left of each once their shared start and end are gone."""
    start = _where_it_starts(typed, real) if open_start else 0
    real = real[start:]
    if open_end:
        real = real[: len(typed) * 2 + QUOTED_CHARS]
        head = shared_start(typed, real)
        tail = _longest_start_in(typed[head:][::-1], real[head:][::-1])
        real = real[: real.find(typed[-tail:], head) + tail] if tail else real[: len(typed)]
    head = shared_start(typed, real)
    tail = shared_start(typed[head:][::-1], real[head:][::-1])
    mine, theirs = typed[head : len(typed) - tail], real[head : len(real) - tail]
    if any(char.isalnum() or char == "_" for char in mine + theirs):
        head -= _word_length(typed[:head][::-1])
        tail -= _word_length(typed[len(typed) - tail :])
    elif not (mine + theirs).strip():
        head = len(typed[:head].rstrip(" \t"))
    return typed[head : len(typed) - tail], real[head : len(real) - tail], start + head


def _where_it_starts(typed: str, real: str) -> int:
    """Where a fragment lies in a line, going by whichever of its two ends matches further."""
    head, tail = _longest_start_in(typed, real), _longest_start_in(typed[::-1], real[::-1])
    if head >= tail:
        return real.find(typed[:head])
    end = real.find(typed[-tail:])
    before = real.rfind(typed[:head], max(0, end - 2 * len(typed)), end) if head else -1
    return before if before >= 0 else max(0, end + tail - len(typed))


def _longest_start_in(typed: str, real: str) -> int:
    low, high = 0, len(typed)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if typed[:middle] in real else (low, middle - 1)
    return low


def _word_length(text: str) -> int:
    text = text[: QUOTED_CHARS // 3]
    return next((index for index, char in enumerate(text) if not (char.isalnum() or char == "_")), len(text))
