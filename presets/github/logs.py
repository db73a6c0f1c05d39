"""Fetching a job's log, saying why there is none, and finding the steps that failed in it."""

from __future__ import annotations

import math
from collections.abc import Sequence

from presets._shared.digest.ci.model import Fate, Step
from presets._shared.digest.log import Log
from presets._shared.digest.steps import all_steps, likeliest
from presets._shared.forge.checks import Leg
from presets._shared.forge.github.api import Api
from presets._shared.forge.github.runs import BadStep
from presets._shared.forge.logfile import LogFile
from presets._shared.forge.replies import is_kind
from presets._shared.forge.times import instant
from presets._shared.render import Unknown

# Where hosted runners and container jobs put the checkout.
RUNNER_CHECKOUT = (
    r"(?:file://)?(?:/(?:home|Users)/runner/work|/__w|\b[A-Z]:[/\\]a)(?:[/\\][\w.-]+){2}[/\\]|/github/workspace/"
)


def fetch_log(api: Api, job: Leg, file: LogFile) -> str | Unknown:
    """Empty once the log is in `file`; otherwise which kind of nothing there is."""
    reply = api.download(api.path(f"actions/jobs/{job.id}/logs"), file.add)
    if file.problem:
        return Unknown(file.problem)
    if is_kind(reply, "gone"):
        return "expired (HTTP 410)"
    if is_kind(reply, "absent") and job.verdict == "pending":
        return f"not written yet (the job is {job.state})"
    if is_kind(reply, "absent") and job.state in ("CANCELLED", "SKIPPED"):
        return f"never written (the job was {job.state})"
    if is_kind(reply, "absent"):
        return Unknown("HTTP 404 for a job that ran: the log was deleted, has expired, or is not yours to read")
    return reply if isinstance(reply, Unknown) else "" if file.size else "empty"


def steps_to_blame(log: Log, bad: Sequence[BadStep]) -> list[Step]:
    """The failed steps under their own names. In a log, one with `continue-on-error` looks failed too."""
    steps, timed = all_steps(log), {}
    marked = [step for step in steps if step.ended]
    for wanted in reversed(bad):
        during = [step for step in marked if step.first not in timed and _ran_within(step, wanted)]
        if during:
            step = likeliest(during)[-1]
            timed[step.first] = (step if step.is_certain else step.failed(""))._replace(name=wanted.name)
        elif (span := _by_its_times(steps, wanted)) and not any(span.first < each.last <= span.last for each in marked):
            timed[span.first] = span
    if timed and len(timed) == len(bad):
        return [timed[first] for first in sorted(timed)]
    steps = likeliest(steps)
    if len(steps) == len(bad) and all(step.is_certain for step in steps):
        return [step._replace(name=wanted.name) for step, wanted in zip(steps, bad)]
    return steps


def _by_its_times(steps: list[Step], wanted: BadStep) -> Step | None:
    """A step that left no error mark, as when its runner was lost. Its neighbours share its first and last second."""
    began, ended = wanted.started, wanted.completed or math.inf
    opened = [(second, step) for step in steps if (second := instant(step.began)) is not None]
    first = next((step.first for second, step in reversed(opened) if second == began and second < ended), None)
    if first is None:
        return None
    last = max(step.last for second, step in opened if second < ended)
    return Step(wanted.name, first, last, Fate.CUT_SHORT, "stopped with no error mark")


def _ran_within(step: Step, wanted: BadStep) -> bool:
    began, ended = instant(step.began or step.ended), instant(step.ended)
    if began is None or ended is None or wanted.started is None or wanted.completed is None:
        return False
    return wanted.started <= began and ended <= wanted.completed
