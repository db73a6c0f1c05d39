"""gh-prs, gh-issues, gh-issue, gh-labels, and the ops about people and stars."""

import re
from pathlib import Path

import pytest

from tests.forge.fake import Answer, paged
from tests.github.hub import HOME, sections
from tests.github.world import ago, by, comment, issue, job, leg, merged, pull, thread

pytestmark = pytest.mark.heavy


def order(text):
    return [int(number) for number in re.findall(r"(?m)^#(\d+) ", text)]


def searches(hub):
    return [terms for each in hub.seen(path="graphql") if (terms := each.json["variables"].get("terms"))]


def test_the_pr_board_puts_failing_first_and_asks_nothing_per_row(project, hub):
    pulls = [pull(n, [leg(job("test"))], updatedAt=ago(hours=n)) for n in range(1, 61)]
    marks = {"isDraft": True, "mergeable": "CONFLICTING", "reviewThreads": [thread(1)]}
    pulls[29] = pull(30, [leg(job("test", "failure", 9))], **marks)
    hub.has(*pulls)

    board = project.run("gh-prs").out
    requests = len(hub.requests)
    bare, failed, light = sections(
        project.run("gh-prs:iids,per=2", "gh-prs:failed,per=60", "gh-prs:nopipe").out
    ).values()

    assert requests == 2 and order(board)[:3] == [30, 50, 49]
    assert "acme/demo: the newest 50 of 60 open PRs, by any author" in board and "+10 more not read: per=60" in board
    assert "#30 RED test (job #9) | approved | 1h +3 -1 | draft conflict threads | user-a: Change 30" in board
    assert "TALLY UNVERIFIED" in board and order(failed) == [30] and "passed" not in light
    assert [line for line in bare.splitlines() if not line.startswith("# ")] == ["2", "1"]


def test_the_pr_board_marks_what_is_watched(project, hub):
    project.config({"presets": ["github", "watch"], "ops": {"watch": {"desktop": False}}})
    project.env["SUPERTOOL_WATCH_SOCK"] = str(Path(hub.env["GH_CONFIG_DIR"], "events"))
    hub.has(pull(7), pull(8))
    project.run("watch:github-pr:7")
    try:
        board = project.run("gh-prs").out
    finally:
        project.run("unwatch:github-pr:7")

    assert order(board) == [7, 8] and re.findall(r"#(\d) .*\| watched \|", board) == ["7"]


def test_an_empty_board_says_which_kind_of_empty(project, hub):
    hub.has(pull(1, **merged()), pull(2, **merged()))
    hub.root["search"] = []
    filtered = "gh-prs:::state=merged,author=@me,reviewer=user-b,label=a:b c"

    nothing, excluded, _ = sections(
        project.run("gh-prs", filtered, "gh-issues:search=crash OR -x,state=all").out
    ).values()

    assert nothing == "acme/demo: no open PRs" and "the filter excluded 2" in excluded
    assert sorted(searches(hub)) == [
        'repo:acme/demo is:issue "crash" "OR" "-x" in:title,body,comments sort:created-desc',
        'repo:acme/demo is:pr is:merged author:@me review-requested:"user-b" label:"a:b c" sort:created-desc',
    ]


def test_merged_since_a_tag(project, hub):
    def commit(subject, date):
        project.env["GIT_COMMITTER_DATE"] = date
        project.commit_all(subject)
        return project.git("rev-parse", "HEAD").strip()

    def since(*pulls, value="latest"):
        hub.root["search"] = list(pulls)
        return project.run(f"gh-prs:merged-since={value},state=merged").out

    assert "Boundary: UNRESOLVED (no version-shaped tag is on main)\nMerged: ?" in since()
    release = pull(1, **merged(mergeCommit={"oid": commit("Release (#1)", "2026-01-05T17:00:00+02:00")}))
    project.git("tag", "-a", "v1.0.0", "-m", "v1.0.0")
    project.file("changelog.d/a.added.md", "A change.")
    commit("Change (#2)", "2026-01-05T15:30:00Z")
    second, side = pull(2, **merged()), pull(3, **merged(baseRefName="side"))

    exact = since(release, second, side)
    assert "Boundary: RESOLVED v1.0.0" in exact and "merged:>=2026-01-05T15:00:00Z" in searches(hub)[0]
    assert "Merged into main: 1 EXACT" in exact and "not counted: #1" in exact and "Fragments: 1" in exact
    lagging = since()
    assert "0 LOWER BOUND" in lagging and "names #2" in lagging and "CONTRADICTION" in lagging
    assert "150 UNVERIFIED" in since(*(pull(n, **merged()) for n in range(2, 152)), value="v1.0.0")
    project.git("checkout", "-q", "-b", "side")
    commit("Elsewhere", "2026-02-01T00:00:00Z")
    project.git("tag", "v2.0.0")
    assert "Boundary: AMBIGUOUS (v2.0.0 is newer but not on main" in since(second)


def test_the_issue_board_is_ranked(project, hub):
    linked = {"closedByPullRequestsReferences": [pull()]}
    hub.has(
        issue(1, **linked, milestone={"title": "Next"}),
        issue(2, **linked, createdAt=ago(days=9), comments=[comment("x")], lastEditedAt=ago(hours=1)),
        issue(3),
        issue(4, **linked, comments=[comment("x")]),
        issue(5, **linked, authorAssociation="NONE"),
        *(issue(n, state="CLOSED") for n in range(10, 80)),
        pull(7),
    )
    ops = ("", ":external", ":stale", ":nomilestone", ":state=closed,per=60", ":iids=3,7,8")

    board, external, stale, unplanned, closed, chosen = sections(
        project.run(*(f"gh-issues{op}" for op in ops)).out
    ).values()

    assert [order(text) for text in (board, external, stale, unplanned)] == [[5, 4, 3, 2, 1], [5], [4], [5, 4, 3, 2]]
    assert len(order(closed)) == 60 and "the newest 60 of 70 closed issues" in closed
    assert chosen == "#3 3d, no PR | user-a: Report 3\n#7 is a PR: gh-pr:7\n#8 is not an issue here"


def test_one_issue(project, hub):
    pulls = [pull(n, [leg(job("test", "failure"))]) for n in range(10, 35)]
    talk = [comment(f"said {n}.") for n in range(105)]
    short = issue(4, comments=talk[:5], author=None, state="CLOSED", stateReason="NOT_PLANNED")
    hub.has(issue(comments=talk, closedByPullRequestsReferences=pulls, labels=[{"name": "bug"}]), short, pull())

    brief, full, plain, other = sections(
        project.run("gh-issue:3", "gh-issue:3:full", "gh-issue:4", "gh-issue:7").out
    ).values()

    assert "Linked PRs (20 of 25):\n  #10 OPEN | 1 total: 0 passed, 1 failed" in brief and "Labels: bug" in brief
    assert (brief.count("said "), full.count("said "), plain.count("said ")) == (10, 105, 5) and "#34 OPEN" in full
    assert "CLOSED (NOT_PLANNED), by ghost" in plain and "Linked PRs: none" in plain
    assert "is a pull request\n  ↳ gh-pr:7" in other


def test_labels(project, hub):
    names = [*(f"area/{n}" for n in range(100)), "bug", "priority: high", "priority: low"]
    issues = [{"state": "OPEN"}, {"state": "CLOSED"}, {"state": "CLOSED"}]
    hub.repository["labels"] = [{"name": name, "issues": issues} for name in names]
    without = 'repo:acme/demo is:issue -label:"priority: high" -label:"priority: low" is:'
    hub.root["search"] = by("query", {f"{without}open": [{}] * 4, f"{without}closed": []})

    listed, tally = sections(project.run("gh-labels", "gh-labels:tally=priority").out).values()

    assert "103 labels" in listed and listed.endswith(
        "priority: priority: high (1), priority: low (1)\n(other): bug (1)"
    )
    assert tally.endswith("priority: low: 1 + 2 = 3\n(without any of these): 4 + 0 = 4")


def test_what_find_prints_is_a_batch_file(project, hub):
    people = [{"login": "user-a", "type": "User"}, {"login": "org-a", "type": "Organization"}]
    hub.has_list(f"{HOME}/contributors", people)
    hub.has_list(f"{HOME}/stargazers", [*people, {"login": "user-b", "type": "User"}])
    found = [{"full_name": "acme/demo", "stargazers_count": 9, "description": "one\nevil/repo"}]
    search = {"total_count": 40, "incomplete_results": False, "items": found}
    hub.on("GET", "search/repositories", search)
    writes = ["user/following/user-a", "user/following/user-b", "user/starred/acme/demo"]
    for path in writes:
        hub.on("PUT", path, Answer(status=204))

    followable, starable = (project.run(op).out for op in ("gh-find-followable:acme/demo", "gh-find-starable:cli|1"))
    project.file("people.txt", followable)
    project.file("repos.txt", starable)
    result = project.run("gh-batch-follow:people.txt", "gh-batch-star:repos.txt")
    search["incomplete_results"] = True

    assert result.code == 0 and [each.path for each in hub.seen("PUT")] == writes and "39 more" in starable
    assert "UNKNOWN (GitHub's search timed out)" in project.run("gh-find-starable:cli").out


def test_a_batch_counts_what_it_did_not_do(project, hub):
    project.file("people.txt", "\ufeff# a note\r\nuser-a # why\r\nuser#b\r\n../admin\r\nabsent\r\nuser-a\r\nlast\r\n")
    for name, code in {"user-a": 204, "absent": 404, "last": 204}.items():
        hub.on("PUT", f"user/following/{name}", Answer(status=code))

    result = project.run("gh-batch-follow:people.txt", "gh-follow:last")

    assert result.code == 2 and "[result] 2 done, 1 failed, 2 skipped" in result.out and "following last" in result.out
    assert "line 3: skipped" in result.out and len(hub.requests) == 4


def test_own_lists(project, hub):
    hub.on("GET", "user/following", lambda request: paged(request, [{"login": f"user-{n}"} for n in range(120)]))
    hub.has_list("user/starred", [])

    usual, whole, starred = sections(project.run("gh-following", "gh-following:200", "gh-starred").out).values()

    assert usual.count("user-") == 30 and "there are more" in usual
    assert whole.startswith("# Following: 120\n") and whole.endswith("user-119") and starred == "# Starred: none"
