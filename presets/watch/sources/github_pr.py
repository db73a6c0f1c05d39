"""One pull request: its checks, reviews, comments and conflicts, until it is merged or closed."""

from __future__ import annotations

from _supertool import capped
from presets._shared.forge.checks import Checks, tally
from presets._shared.forge.github.api import Api
from presets._shared.forge.github.graph import page_of
from presets._shared.forge.github.pulls import CHECKS, Pull, fetch_pull, head_commit
from presets._shared.forge.github.rollup import read_rollup, verified_checks
from presets.watch.polling import Event, Poll, State, event, known, new_comments, numbered_subject

FORGE = "github"
INTERVAL = 60
EVENTS = (
    "checks_failed", "checks_succeeded", "checks_pending", "review_approved", "review_changes_requested",
    "comment_added", "merged", "closed", "conflicts_appeared", "pr_unreachable",
)  # fmt: skip
MAX_WORKFLOWS = 40
SELECTION = f"{CHECKS} totalCommentsCount latestOpinionatedReviews(first:100){{totalCount nodes{{state}}}}"
_ENDINGS = {"MERGED": "merged", "CLOSED": "closed"}
_REVIEWS = {"CHANGES_REQUESTED": "review_changes_requested", "APPROVED": "review_approved"}
# An unverified tally, or one in which nothing ran, is never announced as a success.
_CHECKS = {"failed": "checks_failed", "passed": "checks_succeeded", "pending": "checks_pending"}
_CHECKS["unverified"] = "checks_pending"


def subject(typed: str) -> str:
    return numbered_subject(typed, "a PR number", 2**31)


def is_terminal(state: State) -> bool:
    return state.get("state") in _ENDINGS


def poll(state: State, ctx: Poll) -> tuple[list[Event], State]:
    api = ctx.github()
    pull = known(fetch_pull(api, int(ctx.id), SELECTION))
    about, op = {"title": pull.title, "url": pull.url}, ctx.op(f"gh-pr:{pull.number}")
    now: State = state | {"state": pull.state, "review": _review_of(pull), "comments": pull.node["totalCommentsCount"]}
    if pull.mergeable != "UNKNOWN":
        now["conflicts"] = pull.mergeable == "CONFLICTING"
    events = [] if pull.state in _ENDINGS else _check_events(api, pull, state, now, op)
    if now["review"] in _REVIEWS and now["review"] != state.get("review"):
        events.append(event(_REVIEWS[now["review"]], explain=None if now["review"] == "APPROVED" else f"{op}:threads"))
    if added := new_comments(state.get("comments"), now["comments"]):
        events.append(event("comment_added", new_count=added, explain=op))
    if pull.state in _ENDINGS:
        events.append(event(_ENDINGS[pull.state]))
    elif now.get("conflicts") and not state.get("conflicts"):
        events.append(event("conflicts_appeared", explain=f"{op}:status"))
    return [event(each["event"], about, each["payload"]) for each in events], now


def _review_of(pull: Pull) -> str:
    """GitHub makes no decision for a branch that requires no review, so there the reviews speak for themselves."""
    if decision := known(pull.review):
        return decision
    given = {review["state"] for review in page_of(pull.node["latestOpinionatedReviews"]).rows}
    return next((verdict for verdict in _REVIEWS if verdict in given), "")


def _verdict(checks: Checks) -> str:
    if checks.red:
        return "failed"
    if checks.pending:
        return "pending"
    if not checks.legs and not checks.doubt:
        return "none"
    has_passed = any(leg.verdict == "passed" for leg in checks.legs)
    return "passed" if has_passed and not checks.doubt else "unverified"


def _check_events(api: Api, pull: Pull, before: State, now: State, op: str) -> list[Event]:
    """It records the checks in `now`. They are compared with the runs, at more requests, only to confirm a pass."""
    rollup = known(read_rollup(api, known(head_commit(pull))))
    checks, same_head = rollup.as_listed, before.get("sha") == pull.sha
    legs = sorted(map(str, checks.legs))
    confirmed = same_head and before.get("checks") == "passed" and before.get("legs") == legs
    if _verdict(checks) == "passed" and not confirmed:
        checks = known(verified_checks(api, rollup, pull.sha, MAX_WORKFLOWS))
    verdict, red = _verdict(checks), {str(leg): None if leg.kind == "job" else leg.since for leg in checks.red}
    now.update(sha=pull.sha, checks=verdict, legs=legs, red=list(red), red_since=red)
    # A re-run job has a new id. A commit status has none and an app may keep its check's, so there the time tells.
    earlier = {**{name: red.get(name) for name in before.get("red", [])}, **before.get("red_since", {})}
    fresh = [name for name, since in red.items() if not same_head or earlier.get(name, -1) != since]
    if verdict not in _CHECKS or (same_head and verdict == before.get("checks") and not fresh):
        return []
    explain = {"failed": f"{op}:why", "unverified": f"{op}:status"}.get(verdict)
    failed = capped(sorted(red, key=lambda name: name not in fresh), 5)
    newly = capped(fresh, 5) if len(fresh) < len(red) else ""
    return [
        event(
            _CHECKS[verdict], checks=tally(checks), newly_failed=newly or None, failed=failed or None, explain=explain
        )
    ]
