"""Finds the one change of indent, if there is one, that turns a hunk's lines into the file's."""

from __future__ import annotations

from presets.builtin.edit.difference import blanks_named
from presets.builtin.edit.matching import indent_of

TAB_WIDTHS = (4, 2, 8, 3)


class Reindent:
    """`typed` becomes `real`: once at the start of the indent, or with `throughout` wherever it occurs in it."""

    __slots__ = ("typed", "real", "throughout")

    def __init__(self, typed: str, real: str, *, throughout: bool = False) -> None:
        self.typed, self.real, self.throughout = typed, real, throughout

    def __str__(self) -> str:
        if self.throughout:
            return f"each {blanks_named(self.typed)} of indent became {blanks_named(self.real)}"
        return f"indented by {blanks_named(self.real)}" if self.real else f"dedented by {blanks_named(self.typed)}"

    def applied(self, line: str) -> str | None:
        """None for a line that has too little indent to lose."""
        indent = indent_of(line)
        if not line.strip():
            return line
        if self.throughout:
            return indent.replace(self.typed, self.real) + line[len(indent) :]
        return self.real + line[len(self.typed) :] if line.startswith(self.typed) else None


def uniform_reindent(typed: list[str], real: list[str]) -> Reindent | None:
    """For lines that differ in nothing but the blanks around them."""
    pairs = [(mine.rstrip(), theirs.rstrip()) for mine, theirs in zip(typed, real) if mine.strip()]
    mine, theirs = (indent_of(line) for line in pairs[0])
    guesses = []
    if theirs.endswith(mine):
        guesses.append(Reindent("", theirs[: len(theirs) - len(mine)]))
    if mine.endswith(theirs):
        guesses.append(Reindent(mine[: len(mine) - len(theirs)], ""))
    for width in TAB_WIDTHS:
        guesses += [Reindent(" " * width, "\t", throughout=True), Reindent("\t", " " * width, throughout=True)]
    return next((guess for guess in guesses if all(guess.applied(one) == other for one, other in pairs)), None)
