"""What git knows of a file that is not there: whether it once was, and whether it is ignored."""

from __future__ import annotations

import glob
import os
from functools import cache, cached_property

from presets._shared.files.gitignore import rules_above
from presets._shared.git.repo import Git
from presets._shared.render import Unknown

MOST_COMMITS = 5000
UNCOMMITTED = "the working tree"
_LONG_COMMITS = 100


class History:
    """Paths are relative to the top of the checkout. Outside a repository nothing is known."""

    def __init__(self, top: str) -> None:
        self._git = Git(top, "")
        # A document may name one file many times.
        self._ask = cache(self._git.ask)

    @cached_property
    def _commits(self) -> str:
        listed = self._git.ask("rev-list", "--no-merges", f"--max-count={MOST_COMMITS}", "HEAD", "--")
        return "" if isinstance(listed, Unknown) else listed

    @property
    def is_long(self) -> bool:
        return self._commits.count("\n") >= _LONG_COMMITS

    @cached_property
    def _removals(self) -> dict[str, dict[str, str]]:
        """By base name, each path that a recent commit removed, with that commit. A folder ends in a slash."""
        options = ("--stdin", "-r", "-z", "--no-renames", "--diff-filter=D", "--name-status")
        records = self._git.ask_list("diff-tree", *options, stdin=self._commits.encode())
        # Before the first commit, only the index knows a file.
        against = ("diff-index", "HEAD") if self._commits else ("diff-files",)
        pending = self._git.ask_list(*against, *options[2:], "--")
        removals: dict[str, dict[str, str]] = {}
        commit = UNCOMMITTED
        fields = iter([field for each in (pending, records) if not isinstance(each, Unknown) for field in each])
        for field in fields:
            if field != "D":
                commit = field[:7]
                continue
            parts = next(fields).split("/")
            for depth in range(1, len(parts) + 1):
                path = "/".join(parts[:depth]) + ("/" if depth < len(parts) else "")
                removals.setdefault(parts[depth - 1], {}).setdefault(path, commit)
        return removals

    def removed(self, path: str) -> str:
        """The commit that removed this file or folder, or nothing."""
        removals = self._removals.get(path.rpartition("/")[2], {})
        return removals.get(path) or removals.get(f"{path}/", "")

    def removed_ending_in(self, end: str) -> dict[str, str]:
        removals = self._removals.get(end.rstrip("/").rpartition("/")[2], {})
        return {path: commit for path, commit in removals.items() if f"/{path}".endswith(f"/{end}")}

    def went_long_ago(self, path: str) -> bool:
        commit = self.removed(path)
        return commit != UNCOMMITTED and self._commits.find(f"\n{commit}") > _LONG_COMMITS * self._commits.find("\n")

    def was_cited(self, path: str, words: str, document: str) -> bool:
        """Whether a document of this base name had these words while the removed file was still there."""
        pattern = f":(glob)**/{glob.escape(document)}"
        asked = self._ask("grep", "-qF", "-e", words, self._before(path), "--", pattern)
        return not isinstance(asked, Unknown)

    def stood_with(self, path: str, others: list[str]) -> bool:
        """Whether all the others were there before the file was removed, so that it was not moved to one of them."""
        asked = "".join(f"{self._before(path)}:{other}\n" for other in others)
        found = self._ask("cat-file", "--batch-check", stdin=os.fsencode(asked))
        return isinstance(found, str) and " missing\n" not in found

    def _before(self, path: str) -> str:
        return "HEAD" if (commit := self.removed(path)) == UNCOMMITTED else f"{commit}^"

    def is_ignored(self, path: str) -> bool:
        top = os.path.join(self._git.top, "")
        return not path.startswith("..") and rules_above(f"{top}{path}/", top) is None
