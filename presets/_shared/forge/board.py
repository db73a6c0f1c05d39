"""What a board of either forge says around its rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from _supertool import joined
from presets._shared.forge.filters import MAX_ROWS
from presets._shared.forge.replies import Page
from presets._shared.render import Unknown


def cell(value: object) -> str:
    return "?" if isinstance(value, Unknown) else str(value)


def unread_line(page: Page[Any]) -> str:
    """The rows past the end of a board, and how to get them. Not every list comes with a count."""
    if not page.more:
        return ""
    hidden = page.total - len(page.rows)
    wanted = min(page.total, MAX_ROWS) if hidden else MAX_ROWS
    rest = f"per={wanted}" if len(page.rows) < MAX_ROWS else "narrow the filters"
    return f"{f'+{hidden} ' if hidden else ''}more not read: {rest}"


def reasons(cells: Sequence[object]) -> list[str]:
    """A line for each distinct cause of a `?`."""
    return list(dict.fromkeys(f"? = {each}" for each in cells if isinstance(each, Unknown)))


def laid_out(above: Sequence[str], rows: Sequence[tuple[int, str]], below: Sequence[str], *, bare: bool) -> str:
    """With `bare`, only the numbers, and all else as comment lines."""
    if not bare:
        return joined(*above, *(text for _, text in rows), *below)
    before, after = ([f"# {line}" for line in joined(*notes).split("\n") if line] for notes in (above, below))
    return joined(*before, *(str(number) for number, _ in rows), *after)
