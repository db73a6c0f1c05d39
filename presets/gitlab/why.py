"""gl-mr:N:why: what made each red job of a merge request fail, in child pipelines too."""

from __future__ import annotations

from functools import partial

from _supertool import Context, joined
from presets._shared.digest.causes import CodeLookup
from presets._shared.digest.steps import failed_steps
from presets._shared.forge.checks import Leg, named_legs, tally
from presets._shared.forge.gitlab.api import Api
from presets._shared.forge.gitlab.merges import Merge, fetch_head_jobs, pipeline_text
from presets._shared.forge.gitlab.pipelines import Job, disagreement, elsewhere, fetch_jobs, jobs_text
from presets._shared.forge.gitlab.target import is_targeted
from presets._shared.forge.logfile import LogFile
from presets._shared.forge.logmodes import Mode, Patterns
from presets._shared.forge.logviews import View, show_log
from presets._shared.forge.why import MOST_LEGS, digest_of, explain_legs, local_source
from presets._shared.render import Unknown
from presets.gitlab.logs import fetch_log, runner_checkout, unclassified

# GitLab nests child pipelines two deep.
MOST_LEVELS = 2
TAIL_LINES = 25
_SCRIPT_REASONS = ("", "script_failure", "unknown_failure")


def why_view(ctx: Context, api: Api, merge: Merge) -> str:
    pipeline, jobs, heading = merge.pipeline, fetch_head_jobs(api, merge), f"pipeline: {pipeline_text(merge)}"
    if isinstance(pipeline, Unknown):
        return heading
    if isinstance(jobs, Unknown) or not jobs.checks.red:
        return joined(heading, f"checks: {jobs_text(api, pipeline, jobs)}")
    red = _failures(api, [job for job in jobs.rows if job.leg.is_red], MOST_LEVELS)
    checkout = runner_checkout(api.other_project(pipeline.url) or api.slug)
    source, caveat = local_source(ctx, merge.sha, checkout, targeted=is_targeted())

    def explain(leg: Leg, room: int) -> str:
        job = red[leg]
        reason = f"Reason: {job.reason}" if job.reason not in ("", "script_failure") else ""
        if job.is_trigger:
            started = (
                f"{job.downstream}: {elsewhere(api, job.downstream)}gl-pipeline:{job.downstream.id}"
                if job.downstream
                else "none"
            )
            return joined(reason, f"A trigger job, which has no log. Its pipeline: {started}", leg.detail)
        with LogFile() as file:
            absent = fetch_log(api, job, file)
            account = f"Log: {absent}" if absent else account_of(job, file, source, room)
        return joined(reason, account)

    return joined(
        heading,
        f"checks: {tally(jobs.checks)}",
        named_legs([leg for leg in jobs.checks.legs if not leg.is_red], f"gl-pipeline:{pipeline.id}"),
        disagreement(pipeline, jobs.checks),
        caveat,
        explain_legs(ctx, list(red), explain, "gl-job"),
    )


def account_of(job: Job, file: LogFile, source: CodeLookup, room: int) -> str:
    """The digest of a log; or its tail, where the digest would blame what passed or only repeat that the job failed."""
    op, steps = f"gl-job:{job.leg.id}", failed_steps(file.log) if job.has_failed else []
    is_cut_short = job.status == "canceled" or job.reason not in _SCRIPT_REASONS
    cut = f"The job was cut short, so this is the end of its log. Earlier errors: {op}:fail" if is_cut_short else ""
    if not steps and (warning := cut or unclassified(file.log)):
        tail = show_log(file, Mode("raw", -TAIL_LINES), View(op, True, Patterns([]), TAIL_LINES, 0, room))
        return joined(warning, tail)
    return digest_of(file.log, steps, op, source, room)


def _failures(api: Api, red: list[Job], levels: int) -> dict[Leg, Job]:
    """The red jobs, with each trigger replaced by the red jobs of the pipeline that it started."""
    found: dict[Leg, Job] = {}
    looks = [partial(_below, api, job, levels if index < MOST_LEGS else 0) for index, job in enumerate(red)]
    for jobs in api.gather(looks):
        found |= jobs
    return found


def _below(api: Api, job: Job, levels: int) -> dict[Leg, Job]:
    if not job.is_trigger:
        return {job.leg: job}
    alone = job.leg._replace(kind="")
    if not job.downstream or not levels:
        return {alone: job}
    jobs = fetch_jobs(api, job.downstream.id, job.downstream.project_id)
    if isinstance(jobs, Unknown):
        return {alone._replace(detail=f"Its jobs: {jobs}"): job}
    named = [each._replace(leg=each.leg._replace(name=f"{job.leg.name} > {each.leg.name}")) for each in jobs.rows]
    red = _failures(api, [each for each in named if each.leg.is_red], levels - 1)
    return {alone._replace(detail=jobs.doubt): job, **red} if jobs.doubt or not red else red
