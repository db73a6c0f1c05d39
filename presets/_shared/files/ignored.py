"""Which paths git ignores: git's own answer inside a repository, and our reading of the rule files elsewhere."""

from __future__ import annotations

import os
from bisect import bisect_left

from _supertool import OpError, is_within, one_line, repository_top
from presets._shared.files.gitignore import RuleFiles, rules_above
from presets._shared.git.start import NO_PROGRAMS, read_git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Sequence
    from typing import Union

    from _supertool import Context

    Ignored = Union["GitListing", RuleFiles]

# It lists no tracked file, so one that matches a rule stays.
_LIST_IGNORED = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
_CHECK_IGNORED = ("check-ignore", "-z", "--stdin", "--no-index")


class GitListing:
    """The ignored names in each folder. Every `folder` is an absolute path that ends in a slash."""

    __slots__ = ("_by_folder",)

    def __init__(self, top: str = "", paths: Sequence[str] = ()) -> None:
        self._by_folder: dict[str, set[str]] = {}
        self._add(top, paths)

    def _add(self, top: str, paths: Sequence[str]) -> None:
        for path in paths:
            folder, slash, name = path.removesuffix("/").rpartition("/")
            self._by_folder.setdefault(top + folder + slash, set()).add(name)

    def inside(self, folder: str, names: Sequence[str]) -> GitListing:
        return self

    def among(self, folder: str, names: Sequence[str], subfolders: Container[str]) -> set[str]:
        return self._by_folder[folder].intersection(names) if folder in self._by_folder else set()


class AskedByName(GitListing):
    """Spares git a walk of its own: what it tracks is not ignored, and `ask` puts the other names to it."""

    __slots__ = ("_top", "_tracked", "_ordered", "_unasked", "_timeout")

    def __init__(self, top: str, files: Sequence[str], timeout: float) -> None:
        super().__init__()
        self._top, self._tracked, self._timeout = top, set(files), timeout
        self._ordered = sorted(files)
        self._unasked: list[str] = []

    def untracked(self, folder: str, names: Sequence[str]) -> set[str]:
        """`among` knows these after the next `ask`."""
        way, tracked = folder[len(self._top) :], self._tracked
        if found := {name for name in names if way + name not in tracked and not self._holds_tracked(f"{way}{name}/")}:
            self._unasked += [f"./{way}{name}" for name in found]  # A leading colon would be read as an option.
        return found

    def _holds_tracked(self, folder: str) -> bool:
        at = bisect_left(self._ordered, folder)
        return at < len(self._ordered) and self._ordered[at].startswith(folder)

    def ask(self) -> None:
        if self._unasked:
            question, self._unasked = os.fsencode("\0".join(self._unasked)), []
            ran = read_git(self._top, *NO_PROGRAMS, *_CHECK_IGNORED, stdin=question, timeout=self._timeout)
            if ran.code not in (0, 1):
                why = one_line(ran.problem or os.fsdecode(ran.stderr).strip(), 200)
                raise OpError(f"git did not say which files are ignored: {why}", fix="git status")
            self._add(self._top, [path[2:] for path in os.fsdecode(ran.stdout).split("\0")[:-1]])


NOTHING = GitListing()


def as_folder(path: str) -> str:
    return path.replace(os.sep, "/").rstrip("/") + "/"


def ignored_below(ctx: Context, top: str, *, by_name: bool = False) -> Ignored:
    """What is ignored under a real path. Nothing is, if `top` is itself ignored: whoever names it wants it."""
    folder = os.path.normpath(top)
    repository = repository_top(folder)
    project = as_folder(ctx.root) if is_within(folder, ctx.root) else top
    if repository and is_within(project, repository) and rules_above(project, as_folder(repository)) is None:
        repository = None  # an outer repository ignores the whole project, whose own rules still count
    rules = rules_above(top, as_folder(repository) if repository else project)
    if rules is None:
        return NOTHING
    if repository is None:
        return rules
    timeout = ctx.setting("", "GIT_TIMEOUT", 5.0)
    if by_name and (ran := read_git(folder, *NO_PROGRAMS, "ls-files", "-z", timeout=timeout)).code == 0 and ran.stdout:
        return AskedByName(top, os.fsdecode(ran.stdout).split("\0"), timeout)
    ran = read_git(folder, *NO_PROGRAMS, *_LIST_IGNORED, timeout=timeout)
    if ran.code != 0:
        return rules
    paths = os.fsdecode(ran.stdout).split("\0")[:-1]
    return NOTHING if "./" in paths else GitListing(top, paths)
