import hashlib
import re
from pathlib import Path

import pytest

from tests.forge.fake import Answer
from tests.github import world
from tests.github.hub import HOME
from tests.watch.support import eventually

pytestmark = pytest.mark.heavy
QUIET = {"totalCommentsCount": 1, "reviewDecision": None, "latestOpinionatedReviews": []}


def has_pull(hub, conclusion, id=world.JOB, **fields):
    hub.has_checked_pull(world.job("tests", conclusion, id), outcome=conclusion, **QUIET | fields)


def test_each_change_of_a_pull_request_fires_once(project, hub):
    watching = hub.watching
    has_pull(hub, None)
    project.run("watch:github-pr:7")
    watching.awaited("checks_pending")

    has_pull(hub, "failure", mergeable="CONFLICTING")
    failed = watching.awaited("checks_failed")
    has_pull(hub, "failure", mergeable="UNKNOWN")
    watching.polled()
    has_pull(hub, "failure", world.JOB + 1, mergeable="CONFLICTING", reviewDecision="CHANGES_REQUESTED")
    watching.awaited("review_changes_requested")
    approved = {"totalCommentsCount": 3, "latestOpinionatedReviews": [{"state": "APPROVED"}]}
    has_pull(hub, "success", **approved)
    comments = watching.awaited("comment_added")
    watching.polled()
    has_pull(hub, "success", **approved, **world.merged())
    eventually(lambda: not watching.pollers())

    assert watching.names() == [
        *("checks_pending", "checks_failed", "conflicts_appeared", "checks_failed", "review_changes_requested"),
        *("checks_succeeded", "review_approved", "comment_added", "merged"),
    ]
    assert (failed["explain"], failed["failed"], comments["new_count"]) == (
        "gh-pr:7:why",
        f"tests (job #{world.JOB})",
        2,
    )


def test_a_check_that_turns_red_or_red_again_fires_beside_one_that_is_red_already(project, hub):
    def has_tests(conclusion, id, minutes=9, scanned=1):
        outside = world.status("other-ci", "FAILURE") | {"createdAt": f"2027-01-01T00:{minutes:02}:00Z"}
        scan = world.leg(world.job("scan", "failure", 5), None) | {"startedAt": f"2027-01-01T00:{scanned:02}:00Z"}
        jobs = (lint, world.job("tests", conclusion, id))
        hub.has_checked_pull(*jobs, outcome=None, others=[outside, scan], **QUIET)

    watching, lint = hub.watching, world.job("lint", "failure", 1)
    has_tests(None, 2)
    project.run("watch:github-pr:7")
    watching.awaited("checks_failed")
    fired = []
    for count, change in enumerate([("failure", 2), ("failure", 3), ("failure", 3, 10), ("failure", 3, 10, 2)], 2):
        has_tests(*change)
        fired.append(watching.awaited("checks_failed", count)["newly_failed"])
    has_tests("success", 4, 10, 2)
    watching.polled()

    assert fired == ["tests (job #2)", "tests (job #3)", "other-ci", "scan (check #5)"] and len(watching.names()) == 5


def test_the_state_that_0_1_0_wrote_goes_on_where_it_stopped(project, hub):
    watching, written = hub.watching, Path(__file__).with_name("state-0.1.0")
    mark = hashlib.sha256(str(project.root).encode()).hexdigest()[:12]
    watching.folder.mkdir(0o700)
    for file in written.iterdir():
        text = file.read_text().replace("/srv/shop", str(project.root))
        (watching.folder / file.name.replace("MARK", mark)).write_text(text)
    lint = world.job("lint", "failure")
    hub.has_checked_pull(lint, world.job("tests", None, world.JOB + 1), outcome=None, reviewDecision=None)

    out = project.run("watches", "watches:log", "watch:github-pr:7").out
    eventually(lambda: watching.pollers()[0].state().facts)
    hub.has_checked_pull(lint, world.job("tests", "failure", world.JOB + 1), outcome="failure", reviewDecision=None)

    assert "github-pr 7 acme/demo: LOST" in out and "09:46:58Z github-pr 7: checks_failed" in out
    assert watching.awaited("checks_failed", 2)["newly_failed"] == f"tests (job #{world.JOB + 1})"


def test_an_outage_is_one_event_and_loses_no_change(project, hub):
    watching = hub.watching
    has_pull(hub, None)
    project.run("watch:github-pr:7")
    watching.awaited("checks_pending")

    hub.override = lambda request: Answer({"message": "Bad gateway"}, 502)
    outage = watching.awaited("pr_unreachable")
    has_pull(hub, "failure", totalCommentsCount=2)
    watching.polled()
    during = project.run("watches").out
    hub.override = None
    watching.awaited("comment_added")

    assert watching.names() == ["checks_pending", "pr_unreachable", "checks_failed", "comment_added"]
    assert (outage["error"], outage["last_known_checks"]) == ("HTTP 502: Bad gateway", "pending")
    assert "UNREACHABLE: HTTP 502" in during


@pytest.mark.parametrize(
    ("path", "answer", "event"),
    [
        ("graphql", Answer({"errors": [{"type": "RATE_LIMITED", "message": "spent"}]}), "pr_unreachable"),
        (f"{HOME}/actions/runs", Answer({"message": "slow down"}, 403, {"Retry-After": 60}), "checks_pending"),
    ],
)
def test_a_rate_limit_slows_the_polling_down_and_is_never_a_pass(project, hub, path, answer, event):
    has_pull(hub, "success")
    hub.override = lambda request: answer if request.path == path else None

    project.run("watch:github-pr:7")
    eventually(lambda: hub.watching.pollers()[0].state().facts)

    assert "slowed to 60s by a rate limit" in project.run("watches").out
    assert (hub.watching.names(), len(hub.seen(path=path))) == ([event], 1)


def test_checks_that_were_all_skipped_are_no_success(project, hub):
    has_pull(hub, "skipped")

    project.run("watch:github-pr:7")
    eventually(hub.watching.names)

    assert hub.watching.names() == ["checks_pending"]
    assert "0 passed, 0 failed, 0 pending, 1 skipped" in hub.watching.awaited("checks_pending")["checks"].lower()


def test_a_repeated_filter_of_radar_is_a_union(project, hub):
    hub.watching.poll_only_once()
    hub.watching.enable(project, "github", radar={"radar_tiers": {"gh-prs": {}}}, max_watchers=1)
    legs = [world.leg(world.job("tests", "failure"))]
    hub.has(world.pull(1, legs, **QUIET), world.pull(2, legs, **QUIET, **world.merged()))

    one, both = project.run("radar:state=open", "radar:state=open,state=merged").out.split("\n--- ")

    assert "(state=open): 1 listed" in one
    assert "(state=open or state=merged): 2 listed" in both


def test_a_run_is_followed_to_its_conclusion(project, hub):
    conclusions = {1: "success", 2: "timed_out", 3: "cancelled", 4: "action_required", 5: "skipped", 6: "novel"}
    hub.has_runs(world.run(None, id=1))
    project.run("watch:gh-run:1")
    hub.watching.awaited("run_started")
    hub.watching.polled()

    hub.has_runs(*(world.run(conclusion, id=number) for number, conclusion in conclusions.items()))
    project.run(*(f"watch:gh-run:{number}" for number in range(2, 7)))
    eventually(lambda: not hub.watching.pollers())

    told = [(each["id"], each["event"], each["payload"].get("recognised")) for each in hub.watching.events()]
    assert sorted(told) == [
        ("1", "run_started", None),
        ("1", "run_succeeded", None),
        ("2", "run_failed", None),
        ("3", "run_cancelled", None),
        ("4", "run_action_required", None),
        ("5", "run_inconclusive", "yes"),
        ("6", "run_inconclusive", "no"),
    ]
    assert hub.watching.awaited("run_failed").items() >= {"conclusion": "timed_out", "explain": "gh-run:2"}.items()


def test_the_same_number_in_two_repositories_is_two_watches(project, hub):
    hub.has_runs(world.run(None, id=1))
    hub.on("GET", "repos/acme/other/actions/runs/1", world.run("failure", id=1))

    project.run("watch:gh-run:1")
    other = project.run("repo:acme/other", "watch:gh-run:1")
    same = project.run("repo:acme/demo", "watch:gh-run:1")

    assert ("\nwatching gh-run 1 acme/other" in other.out, "already watching" in same.out) == (True, True)
    assert hub.watching.awaited("run_failed")["explain"] == "repo:acme/other gh-run:1"


def test_the_issue_feed_is_silent_at_first_and_then_tells_each_change(project, hub):
    hub.has(world.issue(3), world.issue(4))
    project.run("watch:github-issue-feed:@open")
    eventually(lambda: hub.watching.pollers()[0].state().facts)

    changed = world.issue(3, labels=[{"name": "bug"}], assignees=[world.user()], comments=[world.comment("Yes")])
    hub.has(changed, world.issue(4), world.issue(5))
    hub.watching.awaited("issue_opened")
    hub.repository["issueOrPullRequest"]["values"][4] = world.issue(4, state="CLOSED")
    hub.repository["issues"] = [changed, world.issue(5)]
    closed = hub.watching.awaited("issue_closed")
    hub.watching.polled()

    changes = ["issue_labels_changed", "issue_assignees_changed", "issue_comment_added"]
    assert hub.watching.names() == [*changes, "issue_opened", "issue_closed"]
    assert (closed["explain"], hub.watching.awaited(changes[0])["added"]) == ("gh-issue:4", "bug")


def test_an_issue_past_the_end_of_a_cut_feed_has_not_left(project, hub):
    issues = [world.issue(number) for number in range(202, 0, -1)]
    hub.has(*issues[1:])
    project.run("watch:github-issue-feed:@open")
    eventually(lambda: hub.watching.pollers()[0].state().facts)

    hub.has(*issues)
    opened = hub.watching.awaited("issue_opened")
    hub.watching.polled()

    assert (hub.watching.names(), opened["number"]) == (["issue_opened"], 202)
    assert "only the newest 200 of 202 issues" in project.run("watches").out


def test_radar_shows_what_is_red_or_unchecked_every_time_and_the_rest_once(project, hub):
    hub.watching.poll_only_once()
    hub.watching.enable(project, "github", radar={"radar_tiers": {"gh-prs": {}}}, max_watchers=1)
    red, green = ([world.leg(world.job("tests", conclusion))] for conclusion in ("failure", "success"))
    hub.has(world.pull(1, red, **QUIET), world.pull(2, world.FORBIDDEN, **QUIET), world.pull(3, green, **QUIET))

    first = project.run("radar").out
    hub.watching.enable(project, "github", radar={"radar_tiers": {"gh-prs": {}}})
    project.run("radar")
    hub.watching.kill("github-pr__1")
    again = project.run("radar", "gh-prs").out

    assert "gh-prs acme/demo (state=open): 3 listed, 1 red, 1 UNCHECKED; first look" in first
    assert re.search(r"\n#1 RED tests .*Change 1\n#2 checks \? .*\[unwatched\]\n#3 1 passed .*\[unwatched\]\n", first)
    assert "TALLY UNVERIFIED" in first
    assert "default branch main: NO RUN" in first
    radar, board = again.split("--- gh-prs ---")
    assert re.search(r"; no change\n#1 RED .*\[healed\]\n#2 checks \?.*\n[^#]*could not see everything", radar)
    assert board.count("watched |") == 3


def test_a_push_starts_the_watch_on_its_pull_request_or_says_why_not(project, hub):
    hub.watching.poll_only_once()
    remote = project.root.parent / "remote.git"
    project.git("init", "-q", "--bare", str(remote))
    project.git("config", f"url.{remote}.insteadOf", "git@github.com:acme/demo.git")
    project.git("checkout", "-q", "-b", "topic")
    project.config({"presets": ["git"]})
    project.commit_all()
    has_pull(hub, "failure", sha=project.git("rev-parse", "HEAD").strip())

    without_the_preset = project.run("git-push:set-upstream:watch").out
    hub.watching.enable(project, "git")
    pushed = project.run("git-push:watch").out

    assert re.search(r"ERROR: .*watch.*preset", without_the_preset, re.S)
    assert "watching github-pr 7 acme/demo (PID" in pushed
    assert hub.watching.awaited("checks_failed")["explain"] == "gh-pr:7:why"
