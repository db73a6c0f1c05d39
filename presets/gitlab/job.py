"""gl-job: one job and its log."""

from __future__ import annotations

import re

from _supertool import Context, Reply, joined
from presets._shared.digest.steps import failed_steps
from presets._shared.fence import fenced_reply, flat
from presets._shared.forge.arguments import limit
from presets._shared.forge.gitlab.api import Api, connect, if_absent
from presets._shared.forge.gitlab.forks import get_anywhere
from presets._shared.forge.gitlab.pipelines import Job, in_project, parse_job
from presets._shared.forge.gitlab.target import is_targeted
from presets._shared.forge.logfile import LogFile
from presets._shared.forge.logmodes import Mode, parse_mode, patterns_for
from presets._shared.forge.logviews import Blocks, View, show_log
from presets._shared.forge.replies import required
from presets._shared.render import Unknown
from presets.gitlab.logs import fetch_log, runner_checkout, unclassified

UNMATCHED_TAIL_LINES = 40


def gl_job(ctx: Context, *, id: int, mode: str) -> Reply:
    wanted, api = parse_mode(mode), connect(ctx)
    job = required(get_anywhere(api, f"jobs/{id}", parse_job, ctx.cwd), f"job #{id}", if_absent(api))
    with LogFile() as file:
        absent = fetch_log(api, job, file)
        log = f"Log: {absent}" if absent else _log_text(ctx, api, job, file, wanted)
    state = job.leg.state + (f" ({job.reason})" if job.reason else "")
    context = (
        "" if wanted.name in ("raw", "grep") else f"Stage {job.stage} of pipeline #{job.pipeline.id}, {_origin(job)}"
    )
    return fenced_reply(
        f"# Job #{id}: {flat(job.leg.name)}, {state}{in_project(api, job.pipeline.url or job.url)}",
        context,
        log,
        ok=not isinstance(absent, Unknown),
    )


def _origin(job: Job) -> str:
    pipeline = job.pipeline
    merge = re.fullmatch(r"refs/merge-requests/(\d+)/\w+", pipeline.ref)
    return f"{f'MR !{merge[1]}' if merge else flat(pipeline.ref)} at {pipeline.sha[:7]}"


def _log_text(ctx: Context, api: Api, job: Job, file: LogFile, mode: Mode) -> str:
    op, options = f"gl-job:{job.leg.id}", ctx.options
    if mode.name == "why":
        from presets._shared.forge.why import local_source
        from presets.gitlab.why import account_of

        checkout = runner_checkout(api.other_project(job.pipeline.url or job.url) or api.slug)
        source, caveat = local_source(ctx, job.pipeline.sha, checkout, targeted=is_targeted())
        return joined(caveat, account_of(job, file, source, ctx.budget))
    tail = limit("GL_JOB_UNMATCHED_TAIL_LINES", UNMATCHED_TAIL_LINES) if mode.name == "fail" else options["lines"]
    patterns = patterns_for(options, job.leg.name, job.leg.id)
    failed = job.has_failed
    is_blaming = mode.name in ("", "fail")
    steps = failed_steps(file.log) if is_blaming and failed else []
    view = View(op, failed, patterns, tail, options["error_context"], ctx.budget, _blocks(), steps)
    is_known = any(step.is_certain for step in steps)
    warning = unclassified(file.log) if is_blaming and not is_known and not patterns.regexes else ""
    return joined(warning, show_log(file, Mode() if warning else mode, view))


def _blocks() -> Blocks:
    return Blocks(
        causes=limit("GL_JOB_CAUSE_MARKERS", 1, least=0) > 0,
        before=limit("GL_JOB_CAUSE_CONTEXT_BEFORE", 2, least=0),
        each=limit("GL_JOB_PHPUNIT_BLOCK_MAX_LINES", 500),
        in_all=limit("GL_JOB_PHPUNIT_TOTAL_MAX_LINES", 2000),
    )
