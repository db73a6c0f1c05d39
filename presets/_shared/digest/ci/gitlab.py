"""The commands of a GitLab job's log. The runner echoes each one, and stops at the first that fails."""

from __future__ import annotations

import re

from presets._shared.digest.ci.marks import Mark, marks
from presets._shared.digest.ci.model import REASON_CHARS, Fate, Step
from presets._shared.digest.log import Log

_VERDICT, _SUCCESS = "ERROR: Job failed", "Job succeeded"
_STOPPED = r"WARNING: (?:step_script could not run to completion|script canceled externally)"
_SECTION = re.compile(
    r"Running after.script|(?:Uploading artifacts|Saving cache) for (?:failed|successful) job"
    r"|Cleaning up (?:project directory and )?file based variables"
)
_MARK = re.compile(rf"\$ |{_SECTION.pattern}|{_VERDICT}|{_SUCCESS}|{_STOPPED}")
_CUT_SHORT = re.compile(r"execution took longer|timeout|deadline exceeded|cancell?ed|aborted")
_GREEN = "\x1b[32;1m$ "


def gitlab_steps(log: Log) -> list[Step]:
    """The step in which each job of the log ended."""
    steps: list[Step] = []
    step, is_coloured, was_stopped, has_after_script = None, False, False, False
    for mark in marks(log, _MARK):
        is_coloured = is_coloured or _GREEN in mark.raw
        is_section, is_verdict = _SECTION.match(mark.text), mark.text.startswith(_VERDICT)
        if _is_echo(mark, is_coloured) and not (step and step.last):
            step = Step(mark.text[2:].removesuffix(" # collapsed multi-line command"), mark.number + 1)
        elif is_section and mark.text.endswith("successful job"):
            step, has_after_script = Step(mark.text, mark.number + 1), False
        elif step and not step.last and (is_section or is_verdict or not mark.text):
            step, has_after_script = step._replace(last=mark.number - 1), mark.text.startswith("Running after")
        was_stopped = was_stopped or re.search(_STOPPED, mark.text) is not None
        has_passed = step and step.last and mark.text == _SUCCESS
        if step and is_verdict:
            steps.append(_ended(step, mark.text, may_have_passed=has_after_script and not was_stopped))
        elif step and not mark.text:
            steps.append(step.unfinished())
        elif step and has_passed:
            steps.append(step)
        if is_verdict or has_passed:
            step, was_stopped = None, False
    return steps


def _is_echo(mark: Mark, is_coloured: bool) -> bool:
    """The runner's own echo is green; yarn's is not."""
    if not mark.text.startswith("$ "):
        return False
    return _GREEN in mark.raw if is_coloured else not mark.line_before.startswith("yarn run v")


def _ended(step: Step, verdict: str, *, may_have_passed: bool) -> Step:
    reason = verdict.removeprefix(_VERDICT).lstrip(": ")
    is_cut_short = _CUT_SHORT.search(reason)
    if reason.startswith("(system failure)") or (is_cut_short and may_have_passed):
        ending = f"was the last to start, and may have passed. The runner says: {verdict[:REASON_CHARS]}"
        return step._replace(fate=Fate.RUNNER_FAILED, ending=ending)
    return step.cut_short(reason) if is_cut_short else step.failed(verdict, reason)
