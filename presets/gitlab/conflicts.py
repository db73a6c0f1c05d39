"""The hunks at which a merge request conflicts. GitLab's API does not give them, so git tries the merge here."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from _supertool import ELLIPSIS, Context, joined, plural
from presets._shared.fence import fenced, flat, is_plain_name
from presets._shared.forge.gitlab.api import Api
from presets._shared.forge.gitlab.merges import Merge
from presets._shared.forge.remotes import read_remotes
from presets._shared.forge.replies import as_str
from presets._shared.git.repo import Git, as_text, failure, find_repository, resolve
from presets._shared.render import Unknown, clipped, numbered_rows

LINES_SHOWN, FILES_SHOWN, LINE_CHARS = 40, 10, 300
_COMMIT = re.compile(r"[0-9a-f]{40,64}")
_CONFLICTED, _USAGE_ERROR = 1, 129


class Conflict(NamedTuple):
    """`lines` are those of its blocks, numbered as in the merged file."""

    path: str
    lines: Sequence[tuple[int, str]] | Unknown


def find_conflicts(ctx: Context, api: Api, merge: Merge) -> list[Conflict] | Unknown:
    git = find_repository(ctx.cwd)
    if isinstance(git, Unknown):
        return Unknown("they are worked out in a clone, and this folder is none")
    tip = api.get(
        api.path(f"repository/branches/{quote(merge.target, safe='')}"), lambda row: as_str(row["commit"]["id"])
    )
    if isinstance(tip, Unknown):
        return tip
    if not all(_COMMIT.fullmatch(sha) and resolve(git, sha) == sha for sha in (tip, merge.sha)):
        target = merge.target if is_plain_name(merge.target) else "TARGET"
        fetch = f"git fetch {_remote_of(api, git)} {target} refs/merge-requests/{merge.iid}/head"
        return Unknown(f"this clone lacks one of the two commits; in a clone of {api.slug} run: {fetch}")
    objects = git.ask("rev-parse", "--git-path", "objects")
    if isinstance(objects, Unknown):
        return objects
    # The merged files go to a scratch store, so that the repository is only read.
    with tempfile.TemporaryDirectory(prefix="supertool-merge-") as scratch:
        os.mkdir(info := os.path.join(scratch, "info"))
        with open(os.path.join(info, "alternates"), "wb") as alternates:
            alternates.write(os.fsencode(git.absolute(objects.removesuffix("\n"))) + b"\n")
        return _try_merge(ctx, git, tip, merge.sha, {"GIT_OBJECT_DIRECTORY": scratch})


def _remote_of(api: Api, git: Git) -> str:
    """In a fork's clone `origin` is the fork, whose requests have numbers of their own."""
    remotes = read_remotes(git.top)
    own = [] if isinstance(remotes, Unknown) else [each for each in remotes if each.path.lower() == api.slug.lower()]
    return next((each.name for each in own if is_plain_name(each.name)), "origin")


def _try_merge(ctx: Context, git: Git, ours: str, theirs: str, env: dict[str, str]) -> list[Conflict] | Unknown:
    ran = git.act("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs, env=env)
    if ran.code == 0:
        return Unknown("git merges the two commits cleanly here, so GitLab's answer may be stale")
    if ran.code != _CONFLICTED or not ran.stdout:
        return Unknown("they need git 2.38 or newer") if ran.code == _USAGE_ERROR else failure("merge-tree", ran)
    tree, *paths = filter(None, as_text(ran.stdout).split("\0"))

    def lines_of(path: str) -> Sequence[tuple[int, str]] | Unknown:
        if ctx.barrier and (why := ctx.barrier(git.absolute(path), False)):
            return Unknown(f"withheld: {why}")
        blob = git.act("cat-file", "blob", f"{tree}:{path}", env=env)
        labelled = blob.out.replace(f"< {ours}", "< target").replace(f"> {theirs}", "> source")
        return marked_lines(labelled) if blob.code == 0 else failure("cat-file", blob)

    return [Conflict(path, lines_of(path)) for path in paths]


def marked_lines(text: str) -> list[tuple[int, str]]:
    lines, inside = [], False
    for number, line in enumerate(text.split("\n"), 1):
        inside = inside or line.startswith("<<<<<<<")
        if inside:
            lines.append((number, line))
        inside = inside and not line.startswith(">>>>>>>")
    return lines


def conflicts_block(conflicts: Sequence[Conflict] | Unknown, iid: int, *, full: bool) -> str:
    if isinstance(conflicts, Unknown):
        return f"Conflict hunks: {conflicts}"
    rest, shown = f"gl-mr:{iid}:full", conflicts[: None if full else FILES_SHOWN]
    hidden = ", ".join(flat(conflict.path, 400) for conflict in conflicts[len(shown) :])
    return joined(
        f"Conflicts in {plural(len(conflicts), 'file')}:",
        *(_file_text(conflict, None if full else LINES_SHOWN, rest) for conflict in shown),
        f"{ELLIPSIS} also {hidden}: {rest}" if hidden else "",
    )


def _file_text(conflict: Conflict, most: int | None, rest: str) -> str:
    name, lines = flat(conflict.path, 400), conflict.lines
    if isinstance(lines, Unknown) or not lines:
        return f"  {name}: {lines or 'no hunks: it is binary, or was moved or deleted on one side'}"
    rows = numbered_rows((number, clipped(line, LINE_CHARS)) for number, line in lines[:most])
    more = f"+{plural(len(lines) - len(rows), 'more line')}: {rest}" if len(lines) > len(rows) else ""
    return joined(f"  {name}:", fenced("\n".join(rows)), more)
