"""Why checks are red: each failing leg with the digest of its log, and the local source at the failing line."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import Callable

from _supertool import WARN, Context, joined
from presets._shared.digest.causes import CodeLookup
from presets._shared.digest.ci.model import Step
from presets._shared.digest.excerpts import ProjectSource, project_files
from presets._shared.digest.log import Log
from presets._shared.digest.model import Failure, Frame
from presets._shared.digest.report import Report
from presets._shared.fence import OPEN, fenced
from presets._shared.forge.checks import Leg
from presets._shared.git.repo import find_repository, resolve
from presets._shared.render import Unknown

MOST_LEGS = 6
LEAST_BYTES = 1000


class RunnerSource(ProjectSource):
    """This checkout as the source of a log from another machine. `checkout` matches where the code lay there."""

    def __init__(self, ctx: Context, top: str, checkout: str) -> None:
        super().__init__(ctx, top, project_files(ctx, ctx.cwd))
        self._checkout = re.compile(checkout)

    def frames(self, failure: Failure) -> tuple[Frame, ...]:
        here = tuple(Frame(self.show(frame.path).replace("\\", "/"), frame.line) for frame in failure.frames)
        return super().frames(failure._replace(frames=here)) or here

    def show(self, text: str) -> str:
        return self._checkout.sub("", text)


def local_source(ctx: Context, head: str, checkout: str, *, targeted: bool) -> tuple[CodeLookup, str]:
    """The source for the logs of commit `head`, and a line if it may not be the code that ran.

    Under `repo:` (`targeted`) this checkout counts only if it has that commit.
    """
    git = find_repository(ctx.cwd)
    if isinstance(git, Unknown) or (targeted and resolve(git, head) != head):
        return CodeLookup(), "Source: not shown, since this folder is no checkout of that commit"
    here, source = resolve(git, "HEAD"), RunnerSource(ctx, git.top, checkout)
    if here != head:
        at = here if isinstance(here, Unknown) else here[:7] or "no commit"
        return source, f"{WARN} Source lines are from this checkout, at {at}; the checks ran on {head[:7]}"
    edited = git.read("diff", "--quiet", "--no-ext-diff", "HEAD", "--").code != 0
    return source, f"{WARN} Source lines are from this checkout, which has uncommitted changes" if edited else ""


def digest_of(log: Log, steps: Sequence[Step], op: str, source: CodeLookup, room: int) -> str:
    """`op` is the job's own op, such as `gh-job:7`."""
    return fenced(Report(f"{op}:raw", source, max(room, LEAST_BYTES)).digest(log, steps))


def explain_legs(ctx: Context, legs: Sequence[Leg], explain: Callable[[Leg, int], str], op: str) -> str:
    """The red legs, each over what `explain(leg, room)` says of it. `op` is the forge's job op, such as `gh-job`.

    The legs of a matrix often fail alike, so a repeated account is replaced by a pointer to the first.
    """
    ordered = sorted(legs, key=lambda leg: leg.verdict != "failed")
    chosen, rest = ordered[:MOST_LEGS], ordered[MOST_LEGS:]
    room = ctx.budget * 2 // 3 // max(len(chosen), 1)
    accounts = ctx.gather([partial(explain, leg, room) for leg in chosen])
    first_with: dict[str, Leg] = {}
    blocks = []
    for leg, account in zip(chosen, accounts):
        earlier = first_with.setdefault(_essence(account, op), leg)
        repeated = earlier is not leg and str(OPEN) in account
        blocks += [f"## {leg.term}: {leg}", f"the same as {earlier}" if repeated else account]
    others = ", ".join(f"{leg} {op}:{leg.id}:why" if leg.kind else str(leg) for leg in rest)
    return joined(*blocks, f"+{len(rest)} more not read: {others}" if rest else "")


def _essence(account: str, op: str) -> str:
    """An account without what differs between two runs of one failure: its own id, and places in its log."""
    return re.sub(rf"{op}:\d+(?::raw[:\d-]*)?|^\d+ lines?;|\bline \d+:", "", account, flags=re.MULTILINE)
