"""Pipelines and their jobs, and what GitLab's words for their states mean."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from _supertool import WARN, joined
from presets._shared.fence import flat
from presets._shared.forge.checks import Checks, Leg, Verdict, tally_block, unverified
from presets._shared.forge.gitlab.api import Api, count_of
from presets._shared.forge.gitlab.forks import remember
from presets._shared.forge.replies import Page, as_str, is_kind
from presets._shared.forge.times import instant
from presets._shared.render import Unknown

ALLOWED_FAILURE = "allowed to fail"
FINAL = ("success", "failed", "canceled", "skipped")
_WAITING = ("created", "waiting_for_resource", "waiting_for_callback", "preparing", "pending", "running", "scheduled")
_VERDICTS: dict[str, Verdict] = {
    "success": "passed",
    "failed": "failed",
    "manual": "neutral",
    "skipped": "neutral",
    **dict.fromkeys(_WAITING, "pending"),
}


class Pipeline(NamedTuple):
    """`project_id` is 0 where a reply leaves it out, which means the project that was asked."""

    id: int
    project_id: int
    status: str
    ref: str
    sha: str
    url: str
    created: float | None
    yaml_errors: str

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.status)

    @property
    def is_red(self) -> bool:
        return self.verdict in ("failed", "red")

    def __str__(self) -> str:
        return f"{self.status} (#{self.id})"


class Job(NamedTuple):
    """A trigger job has no log. Its leg names the `downstream` pipeline, if it started one."""

    leg: Leg
    status: str
    stage: str
    reason: str
    pipeline: Pipeline
    is_trigger: bool = False
    downstream: Pipeline | None = None
    url: str = ""
    started: bool = False
    erased: bool = False
    seconds: float | None = None

    @property
    def has_failed(self) -> bool:
        """Also if its failure is allowed, and so not red."""
        return self.leg.is_red or self.status == "failed"


class Jobs(NamedTuple):
    """`doubt` says why these may not be all the jobs of the pipeline."""

    rows: Sequence[Job]
    doubt: str = ""

    @property
    def checks(self) -> Checks:
        return Checks([job.leg for job in self.rows], self.doubt)


def verdict_of(status: str) -> Verdict:
    """A word that we do not know is red."""
    return _VERDICTS.get(status, "red")


def parse_pipeline(row: Any) -> Pipeline:
    return Pipeline(
        id=int(row["id"]),
        project_id=int(row.get("project_id") or 0),
        status=flat(row["status"], 40),
        ref=as_str(row.get("ref") or ""),
        sha=flat(row.get("sha") or "", 64),
        url=flat(row.get("web_url") or "", 400),
        created=instant(row.get("created_at")),
        yaml_errors=flat(row.get("yaml_errors") or "", 400),
    )


def parse_job(row: Any) -> Job:
    status = flat(row["status"], 40)
    allowed = status == "failed" and row.get("allow_failure") is True
    state, verdict = (ALLOWED_FAILURE, _VERDICTS["skipped"]) if allowed else (status, verdict_of(status))
    since = instant(row.get("started_at") or row.get("created_at"))
    return Job(
        leg=Leg(as_str(row["name"]), state, verdict, "job", int(row["id"]), since),
        status=status,
        stage=flat(row["stage"], 60),
        reason=flat(row.get("failure_reason") or "", 60),
        pipeline=parse_pipeline(row["pipeline"]),
        url=flat(row.get("web_url") or "", 400),
        started=bool(row.get("started_at")),
        erased=bool(row.get("erased_at")),
        seconds=None if row.get("duration") is None else float(row["duration"]),
    )


def parse_trigger(row: Any) -> Job:
    job = parse_job(row)
    downstream = parse_pipeline(row["downstream_pipeline"]) if row.get("downstream_pipeline") else None
    leg = job.leg._replace(kind="pipeline" if downstream else "", id=downstream.id if downstream else 0)
    return job._replace(leg=leg, is_trigger=True, downstream=downstream)


def remember_pipeline(api: Api, pipeline: Pipeline | Unknown | None) -> None:
    if isinstance(pipeline, Pipeline) and api.other_project(pipeline.url):
        remember(api, f"pipelines/{pipeline.id}", pipeline.project_id)


def fetch_jobs(api: Api, pipeline: int, project_id: int = 0) -> Jobs | Unknown:
    """The latest try of each job, oldest first, and the trigger jobs, which GitLab lists apart."""
    path = api.path(f"pipelines/{pipeline}", project_id)
    jobs, triggers = api.gather([partial(api.get_list, f"{path}/jobs", parse_job), partial(_triggers, api, path)])
    if isinstance(jobs, Unknown):
        return jobs
    rows = sorted(jobs.rows, key=lambda job: job.leg.id)
    for job in rows:
        if api.other_project(job.pipeline.url or job.url):
            remember(api, f"jobs/{job.leg.id}", project_id or job.pipeline.project_id)
    if isinstance(triggers, Unknown):
        return Jobs(rows, unverified(f"trigger jobs: {triggers.why}"))
    for trigger in triggers.rows:
        remember_pipeline(api, trigger.downstream)
    cuts = [f"only {len(page.rows)} of {count_of(page)} jobs were read" for page in (jobs, triggers) if page.more]
    return Jobs([*rows, *triggers.rows], unverified("; ".join(cuts)) if cuts else "")


def _triggers(api: Api, pipeline_path: str) -> Page[Job] | Unknown:
    """GitLab 19.2 deprecated `bridges` for `trigger_jobs`, which no earlier server has."""
    page = api.get_list(f"{pipeline_path}/bridges", parse_trigger)
    return api.get_list(f"{pipeline_path}/trigger_jobs", parse_trigger) if is_kind(page, "absent", "gone") else page


def elsewhere(api: Api, pipeline: Pipeline) -> str:
    """What a call has to start with to reach a pipeline of another project, or nothing."""
    project = api.other_project(pipeline.url)
    return f"repo:{project} " if project else ""


def in_project(api: Api, page: str) -> str:
    """For a heading: the project of a job or pipeline, if that is not the one that was asked."""
    return f", in {project}" if (project := api.other_project(page)) else ""


def disagreement(pipeline: Pipeline, checks: Checks) -> str:
    if pipeline.yaml_errors:
        return f"{WARN} its configuration is invalid: {pipeline.yaml_errors}"
    if pipeline.verdict == "passed" and (checks.red or checks.pending):
        return f"{WARN} the pipeline says success, but not every job does"
    if pipeline.verdict != "passed" and checks.all_passed:
        return f"{WARN} NOT GREEN: the pipeline says {pipeline.status}, though every job listed passed"
    if pipeline.verdict == "failed" and checks.legs and not checks.red:
        return f"{WARN} the pipeline failed, but no job listed did; an external status can do that"
    return ""


def jobs_text(api: Api, pipeline: Pipeline, jobs: Jobs | Unknown) -> str:
    """The tally, the jobs that did not pass, and any way in which they contradict their pipeline."""
    if isinstance(jobs, Unknown):
        return str(jobs)
    if jobs.rows:
        told = tally_block(jobs.checks, f"{elsewhere(api, pipeline)}gl-pipeline:{pipeline.id}")
    elif jobs.doubt:
        told = str(Unknown(f"no job was read {WARN} {jobs.doubt}"))
    else:
        told = "none yet" if pipeline.verdict == "pending" else f"none {WARN} nothing was tested"
    return joined(told, disagreement(pipeline, jobs.checks), *(_left_behind(api, job) for job in jobs.rows))


def _left_behind(api: Api, job: Job) -> str:
    """Unless it is told to wait, a trigger job passes as soon as its pipeline has started."""
    started = job.downstream
    if not started or job.leg.verdict != "passed" or started.verdict == "passed":
        return ""
    look = f"{elsewhere(api, started)}gl-pipeline:{started.id}"
    return f"{WARN} {flat(job.leg.name, 100)} passed, but the pipeline that it started is {started.status}: {look}"
