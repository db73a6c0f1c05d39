"""Which project and server a call reaches, for the gl-* ops and the git ops."""

import pytest

from tests.forge.fake import Answer
from tests.gitlab.answers import answers
from tests.gitlab.rows import PATH, issue, job, merge, pipeline
from tests.gitlab.service import API, HOST, glab_environment, not_found

pytestmark = pytest.mark.heavy


def test_repo_names_a_project_in_a_subgroup(project, gitlab):
    gitlab.override = lambda request: not_found()

    told = answers(project, "repo:a/b/c", "gl-mr:1", "gl-issue:2", "gl-pipeline:3", "gl-job:4")

    below = {"merge_requests/1", "issues/2", "pipelines/3", "jobs/4"}
    assert {request.path for request in gitlab.requests} == {f"{API}/projects/a%2Fb%2Fc/{path}" for path in below}
    assert all("check it against a/b/c" in text for text in told)


@pytest.mark.parametrize(("host", "asked"), [("own.test", True), ("gitlab.com-work", True), ("localhost", False)])
def test_only_a_host_that_glab_knows_is_asked(project, gitlab, host, asked):
    project.env |= glab_environment(gitlab, project.home / "glab", hosts=["own.test"])
    project.git("remote", "set-url", "origin", f"https://{host}/{PATH}.git")
    gitlab.issue(issue())

    (told,) = answers(project, "gl-issue:3")

    assert (told.startswith("# Issue #3"), bool(gitlab.requests)) == (asked, asked)
    assert asked or "no remote of this folder is on a GitLab that glab knows" in told


@pytest.fixture
def topic(project, gitlab):
    project.commit_all()
    project.git("checkout", "-qb", "topic")
    project.git("update-ref", "refs/remotes/origin/topic", "HEAD")
    project.git("branch", "-u", "origin/topic")
    return project.git("rev-parse", "HEAD").strip()


def test_the_git_ops_show_the_branchs_own_request(project, gitlab, topic):
    red = gitlab.pipeline(pipeline(status="failed", sha=topic), [job(1, "unit", "failed")])
    gitlab.board([merge(9, source_project_id=9), gitlab.merge(merge(sha=topic, head_pipeline=red), closes=[issue()])])

    status, trees = answers(project, "git-status", "git-worktrees")

    assert "MR !7: Change 7; merge status: mergeable\nPipeline: failed (#70)" in status
    assert "failed: unit (job #1)\n  why: gl-mr:7:why\nCloses: #3" in status
    assert "MR !7 pipeline failed (#70)" in trees


@pytest.mark.parametrize(("fork", "said"), [("me/demo", "MR !9"), ("stranger/demo", "MR: none open")])
def test_a_forks_request_counts_only_if_the_fork_is_a_remote(project, gitlab, topic, fork, said):
    project.git("remote", "add", "mine", f"git@{HOST}:me/demo.git")
    gitlab.board([gitlab.merge(merge(9, source_project_id=9, head_pipeline=None))])
    gitlab.on("GET", f"{API}/projects/9", {"id": 9, "path_with_namespace": fork})

    assert said in project.run("git-status").out


def test_git_status_says_when_gitlab_did_not_answer(project, gitlab, topic):
    gitlab.override = lambda request: Answer(b"<html>", 502)

    status, trees = answers(project, "git-status", "git-worktrees")

    assert "MR: UNKNOWN (HTTP 502)" in status and "MRs: UNKNOWN (HTTP 502)" in trees and "PR" not in status + trees


def test_a_request_in_a_state_that_we_do_not_know_is_not_none(project, gitlab, topic):
    gitlab.board([gitlab.merge(merge(state="levitating", head_pipeline=None))])

    assert "MR !7 levitating: Change 7" in project.run("git-status").out
