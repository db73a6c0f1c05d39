"""The files that a merge request changes."""

from __future__ import annotations

from typing import Any, NamedTuple

from _supertool import is_number
from presets._shared.forge.discussion import FileChange, listing
from presets._shared.forge.gitlab.api import Api
from presets._shared.forge.replies import Page, as_str
from presets._shared.render import Unknown

_LETTERS = (("new_file", "A"), ("deleted_file", "D"), ("renamed_file", "R"))


class File(NamedTuple):
    """`uncounted` says why there are no lines to count."""

    change: FileChange
    uncounted: str

    def __str__(self) -> str:
        return f"{str(self.change).removesuffix(' +0 -0')} ({self.uncounted})" if self.uncounted else str(self.change)


def parse_file(row: Any) -> File:
    letter = next((letter for key, letter in _LETTERS if row[key]), "M")
    diff = row["diff"] or ""
    hunks = "\n" + diff[diff.find("@@") :] if "@@" in diff else ""
    old_path = as_str(row["old_path"]) if letter == "R" else ""
    change = FileChange(letter, as_str(row["new_path"]), hunks.count("\n+"), hunks.count("\n-"), old_path)
    if hunks:
        return File(change, "")
    # Older servers send an empty diff for a large file and do not say so.
    has_no_lines = row.get("too_large") is False and row.get("collapsed") is False
    return File(change, "binary" if diff else "" if has_no_lines else "size UNKNOWN: GitLab sent no diff")


def fetch_files(api: Api, iid: int, limit: int) -> Page[File] | Unknown:
    return api.get_list(api.path(f"merge_requests/{iid}/diffs"), parse_file, limit=limit)


def files_block(files: Page[File] | Unknown, stated: str, rest: str) -> str:
    """`stated` is GitLab's own count: `1000+` where it gave up, and empty until it has made the diff."""
    if isinstance(files, Unknown):
        return f"Files: {files}"
    if not files.rows and not stated:
        return f"Files: {Unknown('GitLab has no diff: it is still being made, or the branch has no changes')}"
    counted = int(stated.rstrip("+")) if is_number(stated.rstrip("+")) else 0
    is_exact = not stated.endswith("+") and (not files.more or max(counted, files.total) > len(files.rows))
    total = max(files.total, counted, len(files.rows) + files.more)
    return listing("Files" if is_exact else "Files, at least", [str(file) for file in files.rows], total, rest)
