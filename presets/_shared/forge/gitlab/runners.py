"""A project's runners and its queue: who is alive, and which waiting jobs nobody can take."""

from __future__ import annotations

import time
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from presets._shared.fence import flat
from presets._shared.forge.client import PAGE_SIZE
from presets._shared.forge.gitlab.api import Api, count_of
from presets._shared.forge.replies import Page, as_list
from presets._shared.forge.times import instant
from presets._shared.render import Unknown

WINDOW_SECONDS = 1800
# GitLab records a runner's contact lazily, so a shorter limit would call healthy runners silent.
CONTACT_SECONDS = 1800
MAX_DETAILS = 40
MAX_QUEUE = 300


class Details(NamedTuple):
    tags: frozenset[str]
    takes_untagged: bool
    contacted: float | None


class Runner(NamedTuple):
    id: int
    name: str
    paused: bool
    details: Details | Unknown


class Work(NamedTuple):
    """A job as the runners see it. `runner` is 0 until one takes it."""

    id: int
    name: str
    tags: frozenset[str]
    runner: int
    created: float | None
    finished: float | None


class Fleet(NamedTuple):
    """`finished` holds the project's newest finished jobs, of which those within `window` seconds count."""

    runners: Page[Runner]
    pending: Page[Work] | Unknown
    running: Page[Work] | Unknown
    finished: Page[Work] | Unknown
    window: int


def _tags(row: Any) -> frozenset[str]:
    return frozenset(map(str, as_list(row["tag_list"])))


def parse_runner(row: Any) -> Runner:
    paused = row["paused"] if "paused" in row else not row["active"]
    name = flat(row.get("description") or row.get("name") or "", 60)
    return Runner(int(row["id"]), name, bool(paused), Unknown(f"only {MAX_DETAILS} runners are looked up"))


def parse_details(row: Any) -> Details:
    return Details(_tags(row), bool(row["run_untagged"]), instant(row["contacted_at"]))


def parse_work(row: Any) -> Work:
    runner = int(row["runner"]["id"]) if row.get("runner") else 0
    times = instant(row["created_at"]), instant(row.get("finished_at"))
    return Work(int(row["id"]), flat(row["name"], 100), _tags(row), runner, *times)


def fetch_fleet(api: Api, window: int = WINDOW_SECONDS) -> Fleet | Unknown:
    runners = api.get_list(api.path("runners"), parse_runner)
    if isinstance(runners, Unknown):
        return runners
    scopes = ((["pending"], MAX_QUEUE), (["running"], MAX_QUEUE), (["success", "failed"], PAGE_SIZE))
    pending, running, finished = api.gather(
        [partial(api.get_list, api.path("jobs"), parse_work, {"scope[]": scope}, limit) for scope, limit in scopes]
    )
    chosen = runners.rows[:MAX_DETAILS]
    details = api.gather([partial(api.get, f"runners/{runner.id}", parse_details) for runner in chosen])
    runners.rows[:MAX_DETAILS] = [runner._replace(details=each) for runner, each in zip(chosen, details)]
    return Fleet(runners, pending, running, finished, window)


def finished_by(fleet: Fleet, runner: Runner) -> int | Unknown:
    if isinstance(fleet.finished, Unknown):
        return fleet.finished
    since = time.time() - fleet.window
    return sum(job.runner == runner.id and (job.finished or 0) >= since for job in fleet.finished.rows)


def window_overflows(fleet: Fleet) -> bool:
    """Whether jobs that were not read may have finished within the window too."""
    page, since = fleet.finished, time.time() - fleet.window
    return isinstance(page, Page) and page.more and any((job.finished or 0) >= since for job in page.rows[-1:])


def running_on(fleet: Fleet, runner: Runner) -> int | Unknown:
    page = fleet.running
    if isinstance(page, Unknown):
        return page
    if page.more:
        return Unknown(f"only {len(page.rows)} of {count_of(page)} running jobs were read")
    return sum(job.runner == runner.id for job in page.rows)


def is_responsive(fleet: Fleet, runner: Runner) -> bool | Unknown:
    """Any one sign of life is enough; False needs all three to have been read."""
    details = runner.details
    in_touch = details if isinstance(details, Unknown) else time.time() - (details.contacted or 0) < CONTACT_SECONDS
    signs = (finished_by(fleet, runner), running_on(fleet, runner), in_touch)
    if any(sign for sign in signs if not isinstance(sign, Unknown)):
        return True
    return next((sign for sign in signs if isinstance(sign, Unknown)), False)


def able_runners(fleet: Fleet, job: Work) -> list[Runner]:
    """Those known to hold all the job's tags, paused and silent ones included."""
    return [
        runner
        for runner in fleet.runners.rows
        if isinstance(runner.details, Details)
        and (job.tags <= runner.details.tags if job.tags else runner.details.takes_untagged)
    ]


def is_starved(fleet: Fleet, job: Work) -> bool | Unknown:
    """Whether no responsive runner can take a pending job."""
    answers = [is_responsive(fleet, runner) for runner in able_runners(fleet, job) if not runner.paused]
    if True in answers:
        return False
    doubts = [*answers, *(runner.details for runner in fleet.runners.rows if not runner.paused)]
    unlisted = Unknown("not every runner was read") if fleet.runners.more else True
    return next((doubt for doubt in doubts if isinstance(doubt, Unknown)), unlisted)


def starved_jobs(fleet: Fleet, pending: Sequence[Work]) -> list[Work]:
    return [job for job in pending if is_starved(fleet, job) is True]


def state_of(fleet: Fleet, runner: Runner, starved: Sequence[Work]) -> str | Unknown:
    """`paused`, `responsive`, `silent` if it could take one of the starved jobs, or else `quiet`."""
    if runner.paused:
        return "paused"
    responsive = is_responsive(fleet, runner)
    if responsive is not False:
        return responsive if isinstance(responsive, Unknown) else "responsive"
    if any(runner in able_runners(fleet, job) for job in starved):
        return "silent"
    return fleet.pending if isinstance(fleet.pending, Unknown) else "quiet"
