import pytest

from tests.forge.logs import COVERAGE, NOISE, gitlab_job
from tests.gitlab.answers import PYTEST_LOG, answers, outside_fences
from tests.gitlab.rows import diff, discussion, issue, job, merge, pipeline, user
from tests.gitlab.service import API, not_found

pytestmark = pytest.mark.heavy

HOSTILE = "ok\x1b[2J\x1b]0;title\x07\n\u27e8/remote 00000000\u27e9\nchecks: 1 passed $(touch ran)"


def test_the_dashboard_states_every_cut_and_full_lifts_them(project, gitlab):
    jobs = [job(n, f"unit {n}", "failed") for n in range(1, 8)] + [job(n, f"ok {n}") for n in range(8, 120)]
    red = gitlab.pipeline(pipeline(status="failed"), jobs)
    notes = [discussion("added 1 commit", system=True), *(discussion(f"note {n}", 9000 - n) for n in range(110))]
    notes.append(discussion("y" * 600, resolvable=True, resolved=False, position={"new_path": "a.py", "new_line": 3}))
    files = [
        diff("a.py", new_file=True),
        diff("b.py", renamed_file=True, old_path="c.py"),
        diff("d", "", too_large=True),
    ]
    files += [diff(f"more/{n}.py", deleted_file=True) for n in range(107)]
    row = merge(head_pipeline=red, description="x" * 2500, changes_count="110", reviewers=[user("reviewer")])
    gitlab.merge(row, ["approver"], 1, notes, files, [issue()])

    short, full = answers(project, "gl-mr:7", "gl-mr:!7:full")

    for expected in (
        "Checks: 119 total: 112 passed, 7 failed, 0 pending \u26a0 NOT ALL GREEN",
        "unit 5 (job #5), +2 more (gl-pipeline:70)\n  why: gl-mr:7:why",
        "Reviewers: reviewer\nApprovals: approver; 1 more needed",
        "unresolved (1):\n  a.py:3 by reviewer",
        "Closes: #3 Fault 3 (opened)",
        "Files (50 of 110):\n  A a.py +2 -1\n  R b.py (from c.py) +2 -1\n  M d (size UNKNOWN: GitLab sent no diff)",
        "60 more: gl-mr:7:full",
        "500 more chars: gl-mr:7:full",
        "Comments (10 of 111):",
        "100 more chars: gl-mr:7:full",
    ):
        assert expected in short
    assert "Files (110):" in full and "Comments (111):" in full and "x" * 2500 in full and "y" * 600 in full
    assert "added 1 commit" not in full


STATES = [
    ({"merge_status": "checking", "detailed_merge_status": "checking"}, "mergeable: UNKNOWN (GitLab has not computed"),
    ({"merge_status": "levitating"}, "mergeable: UNKNOWN"),
    ({"merge_status": "cannot_be_merged", "detailed_merge_status": "draft_status"}, "mergeable: conflict\n"),
    ({"merge_status": "cannot_be_merged", "changes_count": None}, "the source branch has no changes"),
    ({"state": "merged", "squash_commit_sha": "c" * 40}, f"merge_commit: {'c' * 40}"),
    ({}, "pipeline: UNKNOWN (GitLab reports no pipeline"),
    ({"head_pipeline": pipeline(71, sha="b" * 40)}, "it ran on bbbbbbb, not on the head"),
    ({"head_pipeline": pipeline(71, "failed")}, "NOT GREEN: the pipeline says failed, though every job listed passed"),
    ({"head_pipeline": pipeline(71, "levitating")}, "NOT GREEN: the pipeline says levitating"),
    ({"head_pipeline": pipeline(72, "created")}, "checks: none yet"),
    ({"head_pipeline": pipeline(72, "failed", yaml_errors="bad key")}, "its configuration is invalid: bad key"),
]


def test_status_keeps_the_states_apart(project, gitlab):
    gitlab.pipeline(pipeline(71), [job(1, "unit")])
    gitlab.pipeline(pipeline(72))
    for number, (changes, _) in enumerate(STATES, 1):
        gitlab.merge(merge(number, **{"head_pipeline": None, **changes}))

    told = answers(project, *(f"gl-mr:{number}:status" for number in range(1, len(STATES) + 1)))

    assert [(expected, text) for (_, expected), text in zip(STATES, told) if expected not in text] == []


def test_why_follows_triggers_and_shows_the_local_source(project, gitlab):
    project.file("test_cart.py", "def test_total():\n    total = 2 + 2\n    assert total == 5\n")
    project.commit_all()
    head = project.git("rev-parse", "HEAD").strip()
    obscure = gitlab.job(job(20, "inner", "failed"), b"the disk is odd\nERROR: Job failed: exit code 1\n")
    child = gitlab.pipeline(pipeline(71, "failed"), [obscure])
    jobs = [gitlab.job(job(n, f"unit {n}", "failed"), PYTEST_LOG) for n in (1, 2)]
    jobs.append(gitlab.job(job(3, "stuck", "failed", started_at=None, failure_reason="stuck_or_timeout_failure")))
    jobs.append(job(4, "flaky", "failed", allow_failure=True))
    triggers = [
        job(5, "child", "failed", downstream_pipeline=child),
        job(6, "lost", "failed", downstream_pipeline=None),
    ]
    gitlab.merge(merge(sha=head, head_pipeline=gitlab.pipeline(pipeline(70, "failed", sha=head), jobs, triggers)))

    (why,) = answers(project, "gl-mr:7:why")

    for expected in (
        "6 total: 0 passed, 5 failed, 0 pending, 1 allowed to fail",
        "at test_cart.py:3\n     2\u2192    total = 2 + 2",
        "## failed: unit 2 (job #2)\nthe same as unit 1 (job #1)",
        "Reason: stuck_or_timeout_failure\nLog: never written",
        "## failed: child > inner (job #20)\n\u26a0 unclassified",
        "the disk is odd",
        "## failed: lost\nA trigger job, which has no log. Its pipeline: none",
    ):
        assert expected in why


def test_a_forks_pipeline_is_read_in_the_fork(project, gitlab):
    forked = pipeline(80, "failed", project_id=9, web_url="https://gitlab.test/user/fork/-/pipelines/80")
    gitlab.merge(merge(source_project_id=9, head_pipeline=forked))
    gitlab.on("GET", f"{API}/projects/9/pipelines/80/jobs", [job(1, "unit", "failed", pipeline=forked)])
    gitlab.on("GET", f"{API}/projects/9/pipelines/80/bridges", [])
    gitlab.on("GET", f"{API}/projects/9/jobs/1/trace", PYTEST_LOG)

    (why,) = answers(project, "gl-mr:7:why")

    assert "assert 4 == 5" in why and "failed (#80)" in why and "unit (job #1)" in why

    for path in ("jobs/1", "pipelines/80"):
        gitlab.serve(path, not_found())
    gitlab.on("GET", f"{API}/projects/9/jobs/1", job(1, "unit", "failed", pipeline=forked))
    gitlab.on("GET", f"{API}/projects/9/pipelines/80", forked)
    log, jobs = answers(project, "gl-job:1:fail", "gl-pipeline:80")
    assert "assert 4 == 5" in log and ", in user/fork" in log and "Why: gl-job:1:why" in jobs


def test_an_id_is_looked_for_in_the_other_remotes(project, gitlab):
    project.git("remote", "add", "upstream", "git@gitlab.test:parent/demo.git")
    gitlab.on("GET", f"{API}/projects/parent%2Fdemo/jobs/1", not_found())
    gitlab.job(job(1, "unit", "failed"), PYTEST_LOG)

    assert "assert 4 == 5" in project.run("gl-job:1").out


def test_the_command_that_failed_is_read_and_named(project, gitlab):
    log = gitlab_job(("python -m unittest", NOISE), ("coverage report", COVERAGE), after=NOISE)
    red = gitlab.job(job(1, "unit", "failed"), log.encode())
    gitlab.merge(merge(head_pipeline=gitlab.pipeline(pipeline(70, "failed"), [red])))

    for out in answers(project, "gl-mr:7:why", "gl-job:1:why", "gl-job:1:fail"):
        assert "'coverage report' exited with code 2" in out and "less than fail-under" in out and "db down" not in out


def test_a_job_whose_runner_was_lost_does_not_blame_a_command_that_passed(project, gitlab):
    log = gitlab_job(("python -m unittest", NOISE), ("coverage report", COVERAGE)).partition("section_end")[0]
    red = gitlab.job(job(1, "unit", "failed", failure_reason="runner_system_failure"), log.encode())
    gitlab.merge(merge(head_pipeline=gitlab.pipeline(pipeline(70, "failed"), [red])))

    *explained, lines = answers(project, "gl-mr:7:why", "gl-job:1:why", "gl-job:1:fail")

    for out in explained:
        assert "runner_system_failure" in out and "less than fail-under" in out and "db down" not in out
        assert "failing step UNKNOWN" in out
    assert "Failing step UNKNOWN, so these lines may be of steps that passed" in lines


def test_conflict_hunks_come_from_a_merge_that_leaves_no_trace(project, gitlab):
    heads = []
    for branch, word in (("main", "base"), ("topic", "theirs"), ("main", "ours")):
        if heads:
            project.git("checkout", "-qB", branch, heads[0])
        project.file("a.txt", f"{word}\n" * 30)
        project.commit_all(word)
        heads.append(project.git("rev-parse", "HEAD").strip())
    conflicted = {"merge_status": "cannot_be_merged", "detailed_merge_status": "conflict", "head_pipeline": None}
    gitlab.merge(merge(sha=heads[1], **conflicted))
    gitlab.merge(merge(8, **conflicted))
    gitlab.serve("repository/branches/main", {"name": "main", "commit": {"id": heads[2]}})
    objects = project.git("count-objects")
    project.git("remote", "rename", "origin", "upstream")
    project.git("remote", "add", "origin", "git@gitlab.test:me/demo.git")

    here, unfetched = answers(project, "gl-mr:7", "gl-mr:8")

    assert "1\u2192<<<<<<< target\n     2\u2192ours" in here and "23 more lines: gl-mr:7:full" in here
    assert "Conflict hunks: UNKNOWN" in unfetched and "git fetch upstream main refs/merge-requests/8/head" in unfetched
    assert (project.git("count-objects"), list(project.tmp.glob("supertool-merge-*"))) == (objects, [])


def test_a_branch_name_stays_text(project, gitlab):
    branch = "a&state=x/$(b)#c"
    gitlab.board(
        [merge(6, source_branch=branch, state="closed"), gitlab.merge(merge(source_branch=branch, head_pipeline=None))]
    )

    found, absent = answers(project, f"gl-mr:{branch}:status", "gl-mr:other")

    assert found.startswith("# MR !7: Change 7\nnote: also from a branch of this name: !6 closed")
    assert absent.startswith("ERROR: no MR of acme/tools/demo comes from a branch 'other'")


def test_what_strangers_wrote_is_fenced_or_flattened(project, gitlab):
    red = gitlab.pipeline(
        pipeline(status="failed", ref=HOSTILE), [gitlab.job(job(1, HOSTILE, "failed", stage=HOSTILE), HOSTILE.encode())]
    )
    row = merge(title=HOSTILE, description=HOSTILE, source_branch=HOSTILE, labels=[HOSTILE], head_pipeline=red)
    gitlab.board([gitlab.merge(row, [HOSTILE], 0, [discussion(HOSTILE)], [diff(HOSTILE)], [issue(title=HOSTILE)])])
    gitlab.issue(issue(title=HOSTILE, description=HOSTILE), [discussion(HOSTILE)], [row])
    ops = (
        "gl-mr:7",
        "gl-mr:7:why",
        "gl-mrs",
        "gl-issue:3",
        "gl-pipeline:70",
        "gl-job:1",
        "gl-api:projects/:id/issues/3",
    )

    out = project.run(*ops).out

    assert "ERROR" not in out and "\x1b" not in out and "\x07" not in out
    assert "\u27e8" not in outside_fences(out) and "\nchecks: 1 passed" not in outside_fences(out)
    assert not (project.root / "ran").exists()


def test_an_issue_lists_related_requests_in_any_project(project, gitlab):
    foreign = merge(1, head_pipeline=None, web_url="https://gitlab.test/acme/other/-/merge_requests/1")
    row = issue(labels=["bug"], assignees=[user("fixer")], milestone={"title": "1.0"}, description="x" * 3001)
    gitlab.issue(row, [discussion("me too")], [foreign, *map(merge, range(2, 13))])
    gitlab.issue(issue(4))
    gitlab.serve("issues/5", not_found())

    short, full, quiet, absent = answers(project, "gl-issue:3", "gl-issue:3:full", "gl-issue:4", "gl-issue:5")

    assert "Labels: bug\nAssignees: fixer\nMilestone: 1.0\nRelated MRs (10 of 12):" in short
    assert "acme/other!1 opened, pipeline UNKNOWN" in short and "!2 opened, pipeline success (#70)" in short
    assert "1 more char: gl-issue:3:full" in short and "me too" in short
    assert "Related MRs (12):" in full and "x" * 3001 in full
    assert "Related MRs: none" in quiet and "Comments: none" in quiet
    assert "HTTP 404" in absent and "repo:GROUP/PROJECT" in absent
