"""What git knows that helps a ranking: the state of the tree, and the lines that recent commits added, and why."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from _supertool import MEGABYTE, capped, one_line, repository_top
from presets._shared.cachefile import keep, recall
from presets._shared.code.roles import SOURCE, role_of
from presets._shared.git.repo import as_text, failure, parse_status
from presets._shared.git.start import NO_PROGRAMS, read_git
from presets._shared.git.tracked import git_folder
from presets.builtin.brief.project import base_path
from presets.builtin.brief.words import terms_in

FORMAT = 1
COMMITS, MOST_FILES, MOST_LINES, SHORTEST_LINE, MESSAGE_CHARS = 500, 15, 60, 16, 600
SECONDS, HURRIED_SECONDS, HURRIED_COMMITS = 10.0, 2.0, 20
_UNASKED = "git: UNKNOWN (too many files to wait for; git-status tells)"
# A partial clone would fetch what it lacks, and a diff driver is a program of the project.
_OFFLINE = (*NO_PROGRAMS, "-c", "protocol.allow=never")
_PATCH = ("-U0", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-prefix", "--relative", "--ignore-submodules")
_STATUS = ("status", "--porcelain=v2", "-z", "--branch", "--ignore-submodules")
# It runs beside a walk that takes longer, and its twenty threads would only hold that up.
_ONE_THREAD = ("-c", "core.preloadIndex=false")
# Some 20,000 files. Git's look for untracked ones would take as long as the rest of the brief.
LARGE_INDEX_BYTES = 2 * MEGABYTE
_ADDED = re.compile(r"\n\+(?!\+\+ )(.*)")


class Commit(NamedTuple):
    """`terms` are its message's; `added` has the checksums of the lines that it added to each source file."""

    terms: frozenset[str]
    added: dict[str, list[int]]


class History(NamedTuple):
    """`commits` are newest first, after the uncommitted work if there is any. `unread` counts those left for later."""

    state: str
    commits: list[Commit]
    unread: int = 0


def line_mark(line: str) -> int:
    return zlib.crc32(line.strip().encode(errors="replace"))


def read_history(top: str, *, hurried: bool) -> History:
    seconds, most_new = (HURRIED_SECONDS, HURRIED_COMMITS) if hurried else (SECONDS, COMMITS)
    if (repository := repository_top(top)) is None:
        return History("git: not a repository", [])
    is_large = _is_large(repository)
    state, work = (_UNASKED, []) if is_large and hurried else _tree_state(top, seconds, is_large=is_large)
    # A commit with no parent adds every file, and a shallow clone ends in one.
    listed = read_git(top, *_OFFLINE, "rev-list", "--parents", "--no-merges", f"-n{COMMITS}", "HEAD", timeout=seconds)
    wanted = [line.partition(" ")[0] for line in as_text(listed.stdout).split("\n") if " " in line]
    path = (base := base_path(top)) and f"{base}.history"
    known = (path and recall(path, FORMAT)) or {}
    missing = [name for name in wanted if name not in known]
    if 0 < len(missing) <= most_new:
        known.update(_read_commits(top, missing, seconds))
        missing = []
        if path:
            recent = [*wanted, *reversed(known)]
            keep(path, FORMAT, {name: known[name] for name in recent[: 3 * COMMITS] if name in known})
    return History(state, [*work, *(Commit(*known[name]) for name in wanted if name in known)], len(missing))


def _is_large(repository: str) -> bool:
    path = os.path.join(git_folder(repository), "index")
    return os.path.exists(path) and os.path.getsize(path) > LARGE_INDEX_BYTES


def _tree_state(top: str, seconds: float, *, is_large: bool) -> tuple[str, list[Commit]]:
    safe = (*_OFFLINE, *_without_filters(top, seconds))
    ran = read_git(top, *safe, *_ONE_THREAD, *_STATUS, *["--untracked-files=no"] * is_large, timeout=seconds)
    if ran.code != 0:
        return f"git: {failure('status', ran)}", []
    status = parse_status(as_text(ran.stdout))
    kinds = {"changed": status.tracked_changes, "untracked": status.untracked}
    dirty = [f"{kind} {capped(paths, 4, ' ')}" for kind, paths in kinds.items() if paths]
    calm = "no tracked file changed" if is_large else "clean"
    state = one_line(f"git: {status.branch or 'detached'}, {'; '.join(dirty) or calm}", 400)
    state += "; untracked UNKNOWN (git-status lists them)" if is_large else ""
    if not 0 < len(status.tracked_changes) <= MOST_FILES:
        return state, []
    patch = read_git(top, *safe, "diff", *_PATCH, "HEAD", "--", timeout=seconds).stdout
    return state, [Commit(frozenset(), _added_lines(f"\n{as_text(patch)}"))]


def _without_filters(top: str, seconds: float) -> Iterator[str]:
    """To compare a file, git would start the filter that this repository's own config names for it."""
    asked = ("config", "-z", "--show-scope", "--name-only", "--get-regexp", r"^filter\..*\.(clean|process|required)$")
    fields = as_text(read_git(top, *NO_PROGRAMS, *asked, timeout=seconds).stdout).split("\0")
    for scope, key in zip(fields[::2], fields[1::2]):
        if scope not in ("system", "global"):
            yield from ("-c", f"{key}=")


def _read_commits(top: str, names: list[str], seconds: float) -> dict[str, tuple[frozenset[str], dict[str, list[int]]]]:
    """One that git cannot show in time counts as empty, so that it is not asked for again."""
    found: dict[str, tuple[frozenset[str], dict[str, list[int]]]] = dict.fromkeys(names, (frozenset(), {}))
    words = ("log", "--no-walk=unsorted", "--stdin", "--format=%x00%H%x00%B%x00", "-p", "--diff-filter=M", *_PATCH)
    ran = read_git(top, *_OFFLINE, *words, stdin="\n".join(names).encode(), timeout=seconds)
    for commit in re.finditer(r"\0([0-9a-f]{40,64})\0([^\0]*)\0([^\0]*)", as_text(ran.stdout)):
        found[commit[1]] = frozenset(terms_in(commit[2][:MESSAGE_CHARS])), _added_lines(commit[3])
    return found


def _added_lines(patch: str) -> dict[str, list[int]]:
    added = {}
    for part in patch.split("\ndiff --git ")[1:]:
        name = part.partition("\n+++ ")[2].partition("\n")[0].rstrip("\t")
        if role_of(name) == SOURCE:
            lines = [line for line in _ADDED.findall(part[:20_000]) if len(line.strip()) >= SHORTEST_LINE]
            added[name] = list(map(line_mark, lines[:MOST_LINES]))
    return added if len(added) <= MOST_FILES else {}
