"""Which steps of a CI job's log are to blame, for GitHub Actions and GitLab."""

from __future__ import annotations

import re
from typing import Callable, NamedTuple

from presets._shared.digest.ci.actions import COPIED_SIGNATURE, copied_steps, served_steps
from presets._shared.digest.ci.gitlab import gitlab_steps
from presets._shared.digest.ci.model import Fate, Step
from presets._shared.digest.log import Log, cleaned


class _Reader(NamedTuple):
    read: Callable[[Log], list[Step]]
    clues: tuple[str, ...]  # plain text, far cheaper to look for than the signature
    signature: str


_READERS = (
    _Reader(served_steps, ("##[",), r"##\[(?:group|error)\]"),
    _Reader(
        gitlab_steps,
        ("gitlab-runner", "section_", "step_script", "Job failed"),
        r'Running with gitlab-runner|section_(?:start|end):\d|Executing "step_script"|ERROR: Job failed',
    ),
    _Reader(copied_steps, ("Error: The ", "Error: Process ", "runner version", "Run "), COPIED_SIGNATURE),
)


def all_steps(log: Log) -> list[Step]:
    """Empty for a log that is no CI job's. One whose start was cut off may show what it is only in its last line."""
    for chunk in log.raw_chunks():
        for reader in _READERS:
            has_clue = any(clue in chunk for clue in reader.clues)
            if has_clue and re.search(f"(?m)^(?:{reader.signature})", cleaned(chunk)):
                return reader.read(log)
    return []


def failed_steps(log: Log) -> list[Step]:
    return likeliest(all_steps(log))


def likeliest(steps: list[Step]) -> list[Step]:
    """The steps that ended a job or, where the log does not say, those that may have. Empty if it names no step."""
    suspects = [step for step in steps if step.fate is not Fate.PASSED]
    if any(step.is_certain for step in suspects):
        return [step for step in suspects if step.fate is not Fate.MARKED]
    if not any(step.name for step in steps):
        return []
    return suspects or [Step("(all)", 1, steps[-1].last, Fate.UNMARKED, "ran, and none is marked as failed")]
