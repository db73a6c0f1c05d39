"""What each folder of a very large project held last time. A look at its stamp is far quicker than listing it.

Only bare names are kept, of files that may be searched. Ignore and deny rules are applied to them on every call.
"""

from __future__ import annotations

import os
import time
from itertools import chain
from operator import attrgetter

from _supertool import VERSION
from presets._shared.cachefile import keep, recall
from presets._shared.code.roles import role_of
from presets._shared.code.symbols.cache import SETTLED_NS
from presets._shared.files.ignored import as_folder
from presets._shared.files.walk import Listing, list_folder
from presets.builtin.brief.project import base_path

# Another release may give other files a role.
LABEL = (2, VERSION)
READ_BY_THE_WALK = (".git", ".gitignore", ".claude")
# Below the first figure listing is quick enough, and below the second a new copy costs more than it saves.
FEWEST_FOLDERS, FEWEST_CHANGED = 5000, 500
_STAMPED = attrgetter("st_ino", "st_mtime_ns", "st_ctime_ns")
_EMPTY: Listing = (), (), ()
# A stamp, a listing, and the folders that the stamp is of. A tree with nothing to search is one such, listed as empty.
Kept = tuple[int, Listing, tuple[str, ...]]


class Listings:
    def __init__(self, top: str) -> None:
        self._top = as_folder(top)
        self._path = (base := base_path(top)) and f"{base}.folders"
        self._kept: dict[str, Kept] = (self._path and recall(self._path, LABEL)) or {}
        self._now: dict[str, Kept] = {}
        self._listed = 0
        self._settled = time.time_ns() - SETTLED_NS

    def of(self, folder: str) -> Listing:
        if kept := self._kept.get(folder):
            try:
                if sum(map(hash, map(_STAMPED, map(os.stat, kept[2])))) == kept[0]:
                    self._now[folder] = kept
                    return kept[1]
            except OSError:
                pass
        status = os.stat(folder)
        files, subfolders, others = list_folder(folder)
        way = folder[len(self._top) :]
        listing = tuple([name for name in files if role_of(way + name) or name in READ_BY_THE_WALK]), subfolders, others
        if max(status.st_mtime_ns, status.st_ctime_ns) < self._settled:
            self._now[folder] = hash(_STAMPED(status)), listing, (folder,)
            self._listed += 1
        return listing

    def save(self) -> None:
        now = self._now
        if not self._path or self._listed < FEWEST_CHANGED:
            return
        if sum(len(kept[2]) for kept in now.values()) < FEWEST_FOLDERS:
            return
        for folder in list(reversed(now)):  # The innermost first.
            stamp, (files, subfolders, others), _ = now[folder]
            inner = [f"{folder}{name}/" for name in subfolders]
            if inner and not files and not others and all(path in now and now[path][1] == _EMPTY for path in inner):
                stamps, _, folders = zip(*map(now.pop, inner))
                now[folder] = stamp + sum(stamps), _EMPTY, (folder, *chain.from_iterable(folders))
        keep(self._path, LABEL, now)
