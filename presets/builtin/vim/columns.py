"""Screen columns, which j, k and the shift commands count in, and the file's own step of indent."""

from __future__ import annotations

from presets.builtin.edit.matching import indent_of

TAB_STOP = 8
_DEFAULT_UNIT = "    "
_STEPS = (4, 2, 8, 3)  # in order of preference


def _after(column: int, char: str) -> int:
    if char == "\t":
        return column + TAB_STOP - column % TAB_STOP
    if char.isascii():
        return column + (1 if char.isprintable() else 2)
    from unicodedata import east_asian_width

    return column + (2 if east_asian_width(char) in "WF" else 1)


def screen_column(line: str, col: int) -> int:
    """Where the cursor is drawn: on a tab, that is its last cell."""
    column = 0
    for char in line[:col]:
        column = _after(column, char)
    return _after(column, "\t") - 1 if line.startswith("\t", col) else column


def index_at(line: str, wanted: int) -> int:
    column = 0
    for index, char in enumerate(line):
        column = _after(column, char)
        if column > wanted:
            return index
    return max(len(line) - 1, 0)


def indent_unit(text: str) -> str:
    """A tab if most indented lines start with one, else the most common step in spaces."""
    indents = [indent_of(line) for line in text.split("\n") if line.strip() and not line.lstrip().startswith("*")]
    starts = [indent[0] for indent in indents if indent]
    if starts.count("\t") > starts.count(" "):
        return "\t"
    steps = [len(below) - len(above) for above, below in zip(indents, indents[1:]) if "\t" not in above + below]
    step = max(_STEPS, key=steps.count)
    return " " * step if step in steps else _DEFAULT_UNIT


def shifted(line: str, unit: str, levels: int) -> str:
    if not line:
        return line
    indent = indent_of(line)
    width = max(0, len(indent.expandtabs(TAB_STOP)) + levels * len(unit.expandtabs(TAB_STOP)))
    tabs, spaces = divmod(width, TAB_STOP) if unit == "\t" else (0, width)
    return "\t" * tabs + " " * spaces + line[len(indent) :]
