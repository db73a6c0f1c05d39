"""A local branch's pull or merge request, as the git ops are told of it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

# The git ops answer without the forge, so they do not wait long for it.
LOOK_UP_SECONDS = 8.0


class BranchRequest(NamedTuple):
    """`summary` is ready to print, checks included; `watch` holds the fields of the `watch` op that follows it."""

    summary: str
    head: str
    merged: bool
    watch: Sequence[str]
