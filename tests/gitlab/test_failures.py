"""Whatever goes wrong, and at whichever request, no op answers green, zero or none."""

import re

import pytest

from tests.forge.fake import Answer
from tests.gitlab.answers import answers, outside_fences
from tests.gitlab.rows import issue, job, merge, pipeline, runner, user
from tests.gitlab.service import glab_environment

pytestmark = pytest.mark.heavy

FAILURES = {
    "not logged in": Answer({"message": "401 Unauthorized"}, 401),
    "HTTP 404": Answer({"message": "404 Not found"}, 404),
    "try again in 60 s": Answer(b"Retry later\n", 429),
    "try again in 7 s": Answer({"message": "This endpoint has been requested too many times"}, 429, {"Retry-After": 7}),
    "HTTP 502": Answer(b"<html>", 502),
    "unreadable reply": Answer({"message": "a reply of another shape"}),
    "broke off": Answer([{"id": 1, "name": "x" * 99}], cut=True),
    "timed out": Answer(hang=True),
}
OPS = ("gl-mr:7", "gl-mr:7:status", "gl-mr:7:why", "gl-mrs", "gl-issue:3", "gl-pipeline:70", "gl-job:1", "gl-runners")
FIRST_REQUEST = re.compile(r"demo/(merge_requests(/7)?|issues/3|pipelines/70|jobs/1|runners)$")
REASSURING = re.compile(
    r"(?<!Reviewers): none|\b0 |\d passed|\bempty\b|\bapproved\b|no approval|responsive|quiet|no MRs"
)


def reassures(text):
    return REASSURING.search(outside_fences(text))


@pytest.fixture
def healthy(gitlab):
    row = gitlab.merge(merge(head_pipeline=gitlab.pipeline(pipeline(), [gitlab.job(job(1, "unit"), b"fine\n")])))
    gitlab.board([row])
    gitlab.issue(issue())
    gitlab.fleet([runner(1)])
    return gitlab


@pytest.mark.parametrize("cause", FAILURES)
def test_when_the_first_request_fails(project, gitlab, cause):
    gitlab.override = lambda request: FAILURES[cause]
    ops = [*OPS, "gl-mr:topic", *["gl-api:user"] * (cause != "unreadable reply")]

    told = answers(project, *ops, env={"SUPERTOOL_GL_TIMEOUT": "0.5"} if cause == "timed out" else {})

    assert [text for text in told if not re.match(rf"ERROR: .*UNKNOWN \(.*{cause}", text)] == []


@pytest.mark.parametrize("cause", ["HTTP 404", "try again in 60 s", "HTTP 502", "unreadable reply", "timed out"])
def test_when_a_later_request_fails(project, healthy, cause):
    def later(request):
        return None if FIRST_REQUEST.search(request.path) else FAILURES[cause]

    healthy.override = later
    # A reply of any shape is a log, and a log is given six times as long.
    ops = [op for op in OPS if op != "gl-job:1" or cause not in ("unreadable reply", "timed out")]

    told = answers(project, *ops, env={"SUPERTOOL_GL_TIMEOUT": "4"} if cause == "timed out" else {})

    assert [text for text in told if cause not in text or "UNKNOWN" not in text or reassures(text)] == []
    assert told[0].count(cause) == 6


def test_the_same_ops_are_reassuring_when_nothing_fails(project, healthy):
    told = answers(project, *(op for op in OPS if op != "gl-job:1"))

    assert [text for text in told if "UNKNOWN" in text or not reassures(text)] == []


def test_unread_trigger_jobs_leave_the_tally_unverified(project, healthy):
    healthy.serve("pipelines/70/bridges", FAILURES["HTTP 502"])

    told = answers(project, "gl-mr:7:status", "gl-pipeline:70")

    assert all("TALLY UNVERIFIED (trigger jobs: HTTP 502)" in text for text in told)


def test_a_server_without_bridges_is_asked_for_trigger_jobs(project, healthy):
    healthy.serve("pipelines/70/bridges", FAILURES["HTTP 404"])
    healthy.serve("pipelines/70/trigger_jobs", [job(2, "child", "failed")])

    assert "2 total: 1 passed, 1 failed" in project.run("gl-pipeline:70").out


def test_with_no_token_it_says_to_log_in(project, gitlab):
    gitlab.on("GET", "api/v4/user", user("me"))

    told = answers(project, "gl-mr:7", "gl-api:user", env=glab_environment(gitlab, project.home / "glab", token=""))

    assert all("UNKNOWN (not logged in; run: glab auth login)" in text for text in told)
