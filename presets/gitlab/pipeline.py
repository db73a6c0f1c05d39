"""gl-pipeline: a pipeline's jobs by stage."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from _supertool import Context, Reply, joined
from presets._shared.fence import flat
from presets._shared.forge.arguments import check_mode
from presets._shared.forge.checks import tally
from presets._shared.forge.gitlab.api import connect, if_absent
from presets._shared.forge.gitlab.forks import get_anywhere
from presets._shared.forge.gitlab.pipelines import Job, disagreement, fetch_jobs, in_project, jobs_text, parse_pipeline
from presets._shared.forge.replies import required
from presets._shared.forge.times import age
from presets._shared.render import Unknown

MODES = ("active", "failed", "all")
FOLDED = ("manual", "created", "skipped")


def gl_pipeline(ctx: Context, *, id: int, mode: str) -> Reply:
    check_mode("gl-pipeline", mode, MODES)
    api = connect(ctx)
    pipeline = required(
        get_anywhere(api, f"pipelines/{id}", parse_pipeline, ctx.cwd), f"pipeline #{id}", if_absent(api)
    )
    jobs = fetch_jobs(api, id, pipeline.project_id)
    heading = (
        f"# Pipeline #{id}: {pipeline.status}, {flat(pipeline.ref)} at {pipeline.sha[:7]}, {age(pipeline.created)} old"
        + in_project(api, pipeline.url)
    )
    if isinstance(jobs, Unknown) or not jobs.rows:
        text = joined(heading, f"Jobs: {jobs_text(api, pipeline, jobs)}")
        return Reply(text, "failed" if isinstance(jobs, Unknown) else "ok")
    chosen = [job for job in jobs.rows if _is_wanted(job, mode)]
    first_red = next((job.leg.id for job in chosen if job.leg.is_red and not job.is_trigger), 0)
    return Reply(
        joined(
            heading,
            f"Jobs: {tally(jobs.checks)}",
            disagreement(pipeline, jobs.checks),
            stages_text(chosen) or (f"No {mode} job among those read" if mode else ""),
            "" if mode else _folded([job for job in jobs.rows if job.status in FOLDED], id),
            f"Why: gl-job:{first_red}:why" if first_red else "",
        )
    )


def _is_wanted(job: Job, mode: str) -> bool:
    if mode == "failed":
        return job.has_failed
    if mode == "active":
        return job.leg.verdict == "pending" and job.status != "created"
    return mode == "all" or job.status not in FOLDED


def stages_text(jobs: Sequence[Job]) -> str:
    """A line for each state within a stage."""
    stages: dict[str, dict[str, list[str]]] = {}
    for job in jobs:
        state = job.leg.state + (f" ({job.reason})" if job.reason not in ("", "script_failure") else "")
        started = f", {job.downstream.status}" if job.downstream and job.downstream.status != job.status else ""
        name = f"{flat(job.leg.name, 100)} #{job.leg.id}"
        if job.is_trigger:
            name = (
                f"{flat(job.leg.name, 100)} (trigger{f' of pipeline #{job.leg.id}{started}' if job.downstream else ''})"
            )
        stages.setdefault(job.stage, {}).setdefault(state, []).append(name)
    return joined(
        *(
            joined(f"{stage}:", *(f"  {state}: {', '.join(names)}" for state, names in states.items()))
            for stage, states in stages.items()
        )
    )


def _folded(jobs: Sequence[Job], pipeline: int) -> str:
    counts = ", ".join(f"{count} {status}" for status, count in Counter(job.status for job in jobs).items())
    return f"Not listed: {counts} (gl-pipeline:{pipeline}:all)" if jobs else ""
