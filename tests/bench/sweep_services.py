"""The sweep's ops that talk to a service or read the client's logs, each against a stand-in that answers at once."""

from __future__ import annotations

import contextlib
import json
import os
import subprocess

from tests.bench.bench_forge import ENDING, NOISE
from tests.bench.sweep_cases import Case
from tests.claude_log.script import Script, bash, read
from tests.github import world
from tests.github.hub import HOME, Hub, Schema
from tests.gitlab import rows
from tests.gitlab.service import HOST, PROJECT, GitLab, glab_environment
from tests.publish.fake_bluesky import ME, POST, Bluesky, uri_of
from tests.publish.fake_devto import Devto
from tests.publish.fake_hashnode import Hashnode
from tests.support import program

PRESETS = ["github", "gitlab", "devto", "bluesky", "hashnode", "claude-log", "mcp", "watch", "supervisor"]
LOG_LINES, TURNS = 1000, 100  # for each unit of size
GH_LOG, GL_LOG = f"gh api {HOME}/actions/jobs/{world.JOB}/logs", f"glab api {PROJECT}/jobs/1/trace"
COUNT_LINES = "wc -l $CLAUDE_CONFIG_DIR/projects/*/{session}.jsonl"

SERVICE_CASES = [
    *map(Case, ("gh-pr:7", "gh-prs", "gh-issue:1000", "gh-issues", "gh-branch:main")),
    Case(f"gh-run:{world.RUN}", f"gh api '{HOME}/actions/runs/{world.RUN}/jobs?filter=latest'"),
    Case(f"gh-job:{world.JOB}", GH_LOG),
    Case("gl-mr:7", f"glab api {PROJECT}/merge_requests/7"),
    Case("gl-mrs:anyauthor", f"glab api {PROJECT}/merge_requests"),
    Case("gl-issue:3", f"glab api {PROJECT}/issues/3"),
    Case("gl-pipeline:70", f"glab api {PROJECT}/pipelines/70/jobs"),
    Case("gl-job:1", GL_LOG),
    Case("gl-api:projects/:id/merge_requests", f"glab api {PROJECT}/merge_requests"),
    *map(Case, ("devto_list", "devto_read:1", "hashnode_list", "hashnode_read:slug-1")),
    *map(Case, ("bluesky_list", f"bluesky_read:{uri_of(ME, 'k0', POST)}")),
    Case("claude-log-list"),
    *(Case(f"claude-log-{op}:{{session}}", COUNT_LINES) for op in ("tail", "summary", "cost")),
    *map(Case, ("mcp_status", "watches", "supervisor:flags")),
]


def _github(stack, size):
    hub = stack.enter_context(contextlib.closing(Hub(stack.enter_context(contextlib.closing(Schema())))))
    jobs = [world.job(f"job {n}", "success" if n else "failure", id=world.JOB + n) for n in range(size)]
    red = hub.has_checked_pull(*jobs, outcome="failure")
    remarks = [world.comment("A remark.")] * size
    issues = [world.issue(1000 + n, comments=remarks) for n in range(size)]
    hub.has(red, *(world.pull(8 + n) for n in range(size - 1)), *issues)
    hub.has_log(world.JOB, NOISE * LOG_LINES * size + ENDING)
    return hub.env


def _gitlab(stack, size, folder):
    gitlab = stack.enter_context(contextlib.closing(GitLab("enterprise")))
    jobs = [gitlab.job(rows.job(1, "unit", "failed"), NOISE * LOG_LINES * size + ENDING)]
    jobs += [gitlab.job(rows.job(n, f"job {n}")) for n in range(2, size + 1)]
    red, green = gitlab.pipeline(rows.pipeline(status="failed"), jobs), rows.pipeline(71)
    gitlab.board([gitlab.merge(rows.merge(7 + n, head_pipeline=green if n else red)) for n in range(size)])
    gitlab.issue(rows.issue(), [rows.discussion("A remark.")] * size)
    for words in (["init", "-q"], ["remote", "add", "origin", f"git@{HOST}:{rows.PATH}.git"]):
        subprocess.run(["git", *words], cwd=folder, check=True)
    return glab_environment(gitlab, folder / "glab")


def _blogs(stack, size):
    devto, hashnode, bluesky = (stack.enter_context(contextlib.closing(kind())) for kind in (Devto, Hashnode, Bluesky))
    for n in range(size):
        devto.add_article(f"Post {n}")
        hashnode.add_post(f"Post {n}")
        bluesky.add_post(ME, f"Post {n}")
    return devto.env | hashnode.env | bluesky.env


class Services:
    """`size` is the number of jobs, rows and comments."""

    def __init__(self, bench, stack, size):
        self.root, self.session = bench.folder(f"services-{size}"), f"session-{size}"
        (self.root / ".supertool.json").write_text(json.dumps({"presets": PRESETS}))
        self.env = _github(stack, size) | _gitlab(stack, size, self.root) | _blogs(stack, size)
        self.env["PATH"] = os.pathsep.join([os.path.dirname(program("glab", "gitlab")), bench.env["PATH"]])
        talk = Script(bench.env["CLAUDE_CONFIG_DIR"], self.root).prompt("Start.")
        for n in range(TURNS * size):
            talk.turn("Next.", read(f"file{n}.py", "line\n" * (n % 300)), bash(f"ls {n}", "a b"))
        talk.save(self.session)

    def fill(self, text):
        return text.format(session=self.session)

    def ops(self, op):
        return ["repo:acme/demo", op] if op.startswith("gh-") else [op]
