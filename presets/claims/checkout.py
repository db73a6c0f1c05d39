"""The repository as one document sees it: what is there, and what was."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import TypeVar, Union

from _supertool import Context, SafePath, is_within, one_line
from presets._shared.files.walk import walk
from presets._shared.render import Unknown
from presets.claims.history import History
from presets.claims.site import PAGE_SUFFIXES, Site, labels_in
from presets.claims.verdicts import Contradicted

PLACEHOLDER = re.compile(
    r"(?:^|[/._-])(?:PATH|FILE|DIR|NAME|OWNER|REPO|ID|OP|AREA|N+|X+|\w*XYZ|[Ff]oo|[Bb]ar|[Bb]az|xxx)(?:$|[/._-])"
    r"|\bpath/to\b|\.\.\.|(?:^|/)(?:my|your|some)[_-]"
)

_NUMBERED = re.compile(r"\d+[-_.]([^.]+)")
_MANY_NAMES = 100
T = TypeVar("T")
# A file's path, why there is none, or None for what only looked like a reference.
Found = Union[str, Contradicted, Unknown, None]


class Checkout:
    def __init__(self, ctx: Context, top: str, document: SafePath) -> None:
        self._ctx, self.top, self.document = ctx, top, document
        self.site = Site(top, document)
        self.history = self._shared("history", lambda: History(top))

    def _shared(self, what: str, compute: Callable[[], T]) -> T:
        """The documents of one call share it, until an op changes a file."""
        return self._ctx.once(f"claims {what} of {self.top} after {self._ctx.edits.writes}", compute)

    def is_inside(self, path: str) -> bool:
        return is_within(os.path.realpath(path), self.top)

    def relative(self, path: str) -> str:
        return os.path.relpath(path, self.top).replace(os.sep, "/")

    def missing(self, path: str) -> Contradicted | Unknown:
        name = self.relative(path)
        if self.history.is_ignored(name):
            return Unknown("it is missing, but git ignores it, so it may be generated")
        if commit := self.history.removed(name):
            return Contradicted(f"{one_line(name)} was deleted or moved in {commit}")
        has_folder = os.path.isdir(os.path.dirname(path.rstrip("/")))
        return Contradicted("no such file, though its folder exists" if has_folder else "no such file or folder")

    @property
    def _names(self) -> dict[str, list[str]]:
        return self._shared("names", self._list_names)

    def _list_names(self) -> dict[str, list[str]]:
        """Every file and folder, by its base name. A folder ends in a slash."""
        tree = walk(self._ctx, self._ctx.path(self.top, boundary=self.top))
        names: dict[str, list[str]] = {}
        for name in (*tree.names, *(f"{folder.rstrip('/')}/" for folder in tree.folders)):
            names.setdefault(name.rstrip("/").rpartition("/")[2], []).append(name)
        return names

    @property
    def is_small(self) -> bool:
        """Too small to have a manual for users, whose own files it would name."""
        return len(self._names) < _MANY_NAMES and not self.history.is_long

    @property
    def labels(self) -> dict[str, set[str]]:
        return self._shared("labels", self._read_labels)

    def _read_labels(self) -> dict[str, set[str]]:
        pages = (name for base, names in self._names.items() if base.endswith(PAGE_SUFFIXES[:4]) for name in names)
        return labels_in(os.path.join(self.top, page) for page in pages)

    def has_numbered(self, name: str) -> bool:
        """Sites drop the number that puts `20-faq.md` in its place."""
        numbered = self._shared("numbered", lambda: {found[1] for found in map(_NUMBERED.match, self._names) if found})
        return name in numbered

    def ending_in(self, end: str) -> list[str]:
        end = end.removeprefix("./")
        names = self._names.get(end.rstrip("/").rpartition("/")[2], [])
        return [name for name in names if f"/{name}".endswith((f"/{end}", f"/{end}/"))]


def starts_here(path: str, typed: str) -> bool:
    """Whether the first folder of `typed`, with which `path` ends, exists."""
    first = typed.partition("/")[0]
    return first.strip(".") != "" and os.path.isdir(os.path.join(path.removesuffix(typed), first))
