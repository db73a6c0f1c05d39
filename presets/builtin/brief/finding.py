"""From a folder and a task to a ranking: the walk, the index's update, git's knowledge and the search."""

from __future__ import annotations

import os
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from itertools import filterfalse
from math import log
from typing import Generic, TypeVar

from _supertool import Context, OpError, SafePath, read_bytes, remove_quietly
from presets._shared.code.roles import DOC, ROLES, SOURCE, TEST, is_aside
from presets._shared.files.ignored import as_folder
from presets._shared.files.walk import Listing, Walk, list_folder, only, walk
from presets.builtin.brief.history import History, read_history
from presets.builtin.brief.index import Index
from presets.builtin.brief.listings import READ_BY_THE_WALK, Listings
from presets.builtin.brief.precedents import Precedents
from presets.builtin.brief.ranking import leads_of, ranked
from presets.builtin.brief.scoring import rarity
from presets.builtin.brief.search import FileSearch
from presets.builtin.brief.segment import DamagedError
from presets.builtin.brief.task import Task

T = TypeVar("T")
MOST_FOLDERS, MOST_FILES = 50_000, 200_000
GIT_GRACE_SECONDS = 0.1
# With less than this to index, sorting it by likeness to the task would take longer than it saves.
FEW_BYTES = 300_000
ATTEMPTS = 3
RAW_WORDS, NEEDED_SOURCES, FIRST_OTHERS = 12, 8, 3
_NO_HISTORY = History("git: UNKNOWN (no answer in time)", [], unread=1)


class Job(Generic[T]):
    """Work in a thread that does not keep the process alive."""

    def __init__(self, work: Callable[[], T]) -> None:
        self._results: list[T] = []
        self._faults: list[Exception] = []
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    def _run(self, work: Callable[[], T]) -> None:
        try:
            self._results.append(work())
        except Exception as fault:
            self._faults.append(fault)

    def result(self, seconds: float | None = None) -> T | None:
        """None if the time runs out."""
        self._thread.join(seconds)
        if self._faults:
            raise self._faults[0]
        return self._results[0] if self._results else None


class Finding:
    """`deadline` is when indexing has to stop, on the monotonic clock; the files likest the task go first.

    `is_sound` is false if even those were not reached, so that the ranking would mislead.
    """

    def __init__(self, index: Index, task: Task, git: Job[History], deadline: float | None) -> None:
        self.index, self.task, self.is_sound = index, task, True
        if deadline is None:
            update(index)
        else:
            self.is_sound = _index_likeliest(index, task, deadline)
        has_source = SOURCE in index.roles.values()
        patience = None if deadline is None else max(deadline - time.monotonic(), GIT_GRACE_SECONDS)
        self.history = git.result(patience) or _NO_HISTORY
        self._precedents = Precedents(task, self.history.commits)
        self.candidates = ranked(index, self.search(SOURCE if has_source else DOC))
        self.leads = leads_of(self.candidates)

    def search(self, role: str) -> FileSearch:
        return FileSearch(self.index, role, self.task, self._precedents)


def ask_git(top: str, *, hurried: bool) -> Job[History]:
    """It works while the files are looked at."""
    return Job(lambda: read_history(top, hurried=hurried))


def update(index: Index) -> None:
    """Bring everything up to date, however long it takes."""
    index.add(sorted(index.pending, key=lambda name: ROLES.index(index.roles[name])), float("inf"))
    index.tidy()
    index.save_state()


def project_files(ctx: Context) -> Walk:
    listings = Listings(ctx.cwd)
    tree = _walk(ctx, listings.of)
    if len(tree.unsorted) > MOST_FILES:
        raise OpError(f"brief takes at most {MOST_FILES} files", fix="start the call with cwd:DIR")
    listings.save()
    return tree


def _walk(ctx: Context, lister: Callable[[str], Listing]) -> Walk:
    folders = iter(range(MOST_FOLDERS))

    def enter(_: str) -> bool:
        if next(folders, None) is None:
            raise OpError(f"brief takes at most {MOST_FOLDERS} folders", fix="start the call with cwd:DIR")
        return True

    # What a project hides from its searches must not arrive unasked.
    hidden = [
        entry for op in ("brief", "grep") for entry in ctx.options_of(op)["exclude-paths"] if isinstance(entry, str)
    ]
    return walk(ctx, SafePath(ctx.cwd), also=hidden, enter=enter, lister=lister, by_name=True)


def with_index(tree: Walk, use: Callable[[Index], T]) -> T:
    """A damaged segment is deleted and the work begun again, which indexes its files anew."""
    names = list(filterfalse(tree.links.__contains__, tree.unsorted))
    damaged: set[str] = set()
    while True:
        try:
            with closing(Index(tree.top)) as index:
                index.check(names)
                return use(index)
        except DamagedError as fault:
            if (path := fault.args[0]) in damaged:
                raise OpError(f"the index file {path} is damaged and cannot be deleted", fix="delete it") from None
            damaged.add(path)
            remove_quietly(path)


def with_last_index(ctx: Context, use: Callable[[Index], T]) -> T | None:
    """With no walk of the whole project; None unless it is large and has been indexed.

    The result stands only if a walk would still find every file that was opened for it.
    """
    refused: set[str] = set()
    for _ in range(ATTEMPTS):
        with closing(Index(as_folder(ctx.cwd))) as index:
            if not index.restore(refused):
                break
            try:
                result = use(index)
            except DamagedError as fault:
                remove_quietly(fault.args[0])
                break
            if not (gone := index.opened.keys() - _still_found(ctx, index.top, index.opened)):
                return result
            refused |= gone
    return None


def _still_found(ctx: Context, top: str, names: Iterable[str]) -> set[str]:
    steps: defaultdict[str, set[str]] = defaultdict(lambda: {*READ_BY_THE_WALK})
    for name in names:
        folder = top
        for step in name.split("/"):
            steps[folder].add(step)
            folder += f"{step}/"
    tree = _walk(ctx, lambda folder: only(list_folder(folder), steps[folder]))
    return {*tree.unsorted} - tree.links.keys()


def _index_likeliest(index: Index, task: Task, deadline: float) -> bool:
    """Whether the time sufficed for the source files that matter most."""
    by_role = {role: [name for name in index.pending if index.roles[name] == role] for role in ROLES}
    if sum(map(index.sizes.__getitem__, index.pending)) < FEW_BYTES:
        index.add([name for names in by_role.values() for name in names], deadline)
        return not any(name in index.pending for name in by_role[SOURCE])
    sources = _by_likeness(index, by_role[SOURCE], task, deadline)
    if sources is None:
        return False
    index.add(sources[:NEEDED_SOURCES], deadline)
    for role in (TEST, DOC):
        halfway = (time.monotonic() + deadline) / 2
        index.add((_by_likeness(index, by_role[role], task, halfway) or [])[:FIRST_OTHERS], deadline)
    index.add([name for name in (*sources, *by_role[TEST], *by_role[DOC]) if name in index.pending], deadline)
    return not any(name in index.pending for name in sources[:NEEDED_SOURCES])


def _by_likeness(index: Index, names: list[str], task: Task, deadline: float) -> list[str] | None:
    """By the task's words in each file's path and raw bytes, which is far quicker than indexing it."""
    words = [term.encode() for term in task.weights if "_" not in term and len(term) > 2][:RAW_WORDS]
    words += [name.lower().encode() for name in sorted(task.identifiers)[: RAW_WORDS // 2]]
    found: dict[str, list[bytes]] = {name: [] for name in names}
    for name in names:
        if time.monotonic() > deadline:
            return None
        with suppress(OSError):
            data = read_bytes(index.path(name)).lower()
            found[name] = [word for word in words if word in data]
    counts = Counter(word for held in found.values() for word in held)

    def likeness(name: str) -> float:
        path, size = os.fsencode(name.lower()), index.sizes[name]
        score = sum(rarity(counts[word], len(names)) * (1 + (word in path)) for word in found[name])
        return score / log(50_000 + size) / (1 + is_aside(name))

    return sorted(names, key=likeness, reverse=True)
