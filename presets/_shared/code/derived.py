"""What is worked out from a file or a tree, kept with it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")
Own = TypeVar("Own", bound="Deriving")


class Deriving:
    def __init__(self) -> None:
        self._derived: dict[Callable[[Any], Any], Any] = {}

    def once(self: Own, derive: Callable[[Own], T]) -> T:
        """What a function makes of this, kept for the next caller."""
        if derive not in self._derived:
            self._derived[derive] = derive(self)
        kept: T = self._derived[derive]
        return kept
