"""Which of the problems found were there before the change: from a recorded run, or else from a copy."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Sequence
from functools import partial
from typing import Union

from _supertool import Context
from presets._shared.render import Unknown
from presets.builtin.testing.memory import recall, remember
from presets.builtin.verify.changes import Changes
from presets.builtin.verify.checks import Check, run_before
from presets.builtin.verify.problems import Earlier, Result, counted, earlier, split_by_age
from presets.builtin.verify.snapshot import Snapshot

Baseline = Union[Earlier, Unknown]
NO_BASELINE = Unknown("no git commit, no edit in this call and no earlier verify; this run is recorded for the next")


def baselines(ctx: Context, changes: Changes, outcomes: Sequence[tuple[Check, Result]]) -> list[Baseline]:
    record = _recorded(ctx, changes)
    found: dict[str, Baseline] = {}
    pending = []
    for check, result in outcomes:
        now, known = counted(result.problems), record.get(check.key)
        if not now or (changes.revision and not changes.paths):
            found[check.key] = earlier(result.problems)
        elif known is not None and (not changes.revision or now.keys() <= known.counts.keys()):
            found[check.key] = known
        elif changes.paths:
            pending.append((check, result))
        else:
            found[check.key] = NO_BASELINE
    found.update(zip((check.key for check, _ in pending), _from_copy(ctx, changes, pending)))
    for check, result in outcomes:
        if result.conclusive and not (changes.edited if changes.revision else check.narrowed):
            _note(record, check.key, result, found[check.key], in_git=bool(changes.revision))
    stored = {
        "revision": changes.revision,
        "checks": {key: before.counts for key, before in record.items()},
        "obstacles": {key: before.obstacles for key, before in record.items()},
    }
    remember(ctx, stored, "baseline", ctx.cwd)
    return [found[check.key] for check, _ in outcomes]


def _note(record: dict[str, Earlier], key: str, result: Result, before: Baseline, *, in_git: bool) -> None:
    now = counted(result.problems)
    if before is NO_BASELINE:
        record[key] = earlier(result.problems)
    elif isinstance(before, Unknown):
        return
    elif in_git:
        known = record.get(key, earlier([]))
        counts = {**known.counts, **{problem: before.counts.get(problem, 0) for problem in now}}
        record[key] = Earlier(counts, {**known.obstacles, **before.obstacles})
    else:  # with no commit to go back to, a problem that was fixed is new if it returns
        counts = {problem: min(times, before.counts.get(problem, 0)) for problem, times in now.items()}
        _, unseen = split_by_age(before, result.problems)
        record[key] = Earlier(counts, {p: hid for p, hid in before.obstacles.items() if unseen or p in now})


def _recorded(ctx: Context, changes: Changes) -> dict[str, Earlier]:
    record = recall(ctx, "baseline", ctx.cwd)
    try:
        if record["revision"] == changes.revision:
            return {
                key: Earlier(
                    {problem: int(times) for problem, times in counts.items()},
                    {problem: str(hid) for problem, hid in record.get("obstacles", {}).get(key, {}).items()},
                )
                for key, counts in record["checks"].items()
            }
    except (TypeError, ValueError, LookupError, AttributeError):
        pass
    return {}


def _from_copy(ctx: Context, changes: Changes, outcomes: Sequence[tuple[Check, Result]]) -> list[Baseline]:
    if not outcomes:
        return []
    old_bytes = changes.old_bytes(ctx)
    if isinstance(old_bytes, Unknown):
        return [old_bytes] * len(outcomes)
    parent = tempfile.mkdtemp(prefix="supertool-verify-")
    try:
        snapshot = Snapshot(changes, parent)
        if failed := snapshot.build(old_bytes):
            return [failed] * len(outcomes)
        results = ctx.gather([partial(run_before, ctx, check, result, snapshot) for check, result in outcomes])
    finally:
        shutil.rmtree(parent, ignore_errors=True)
    return [result if isinstance(result, Unknown) else earlier(result.problems) for result in results]
