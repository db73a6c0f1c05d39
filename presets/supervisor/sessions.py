"""Each session's state, from what can be shown: its process, its hook, and when it last wrote."""

from __future__ import annotations

import re
import time
from collections import Counter
from collections.abc import Iterable
from typing import Any

from _supertool import OpError, capped, quoted
from presets.supervisor import clients, notes
from presets.supervisor.places import names_in, state_path
from presets.supervisor.store import LIVE_SECONDS, Store

Table = dict[str, Any]

RUNNING = "running"
PAUSED = "paused"  # we stopped its process
BLOCKED = "blocked"  # its process runs, and the hook refuses its calls
SUSPENDED = "suspended"  # something else stopped its process, such as Ctrl-Z
UNCONFIRMED = "unconfirmed"  # it wrote lately, and its hook has not been heard from
QUIET = "quiet"  # the same, but it has not written lately
ENDED = "ended"
# A client's last records can reach its transcript just after it has ended.
_LAST_WORDS_SECONDS = 2
# Claude Code's own worktrees have made-up names, which say nothing of the project.
_WORKTREE = re.compile(r"/\.claude/worktrees/([^/]+)")
_UNREAD = {"project": "", "branch": "", "seen": None, "calls": 0, "unread": 0, "preference": "rubric"}
_WITH_TOTALS = """
SELECT sessions.*, coalesce(flags, 0) AS flag_count, coalesce(high, 0) AS high_count FROM sessions LEFT JOIN (
    SELECT session AS id, count(*) AS flags, sum(severity = 'high') AS high FROM flags WHERE NOT false_alarm GROUP BY 1
) USING (id) ORDER BY seen DESC
"""


def every_session(store: Store) -> list[Table]:
    """The latest first. `pid` is the one process that may be signalled, and `hold` whether a pause is on file."""
    hooked, paused, inboxes = clients.hooked(), notes.paused_sessions(), names_in(state_path("inbox"))
    endings = clients.endings()
    rows = {row["id"]: row for row in store.rows(_WITH_TOTALS)}
    for session in (*hooked, *paused):
        rows.setdefault(session, {**_UNREAD, "id": session, "flag_count": 0, "high_count": 0})
    names = project_names(row["project"] for row in rows.values())
    for session, row in rows.items():
        row["hold"] = session in paused and not clients.pause_has_lapsed(session)
        own, held = hooked.get(session, []), clients.stopped_by_us(session) if row["hold"] else None
        process = held or (own[0] if len(own) == 1 else None)
        row["state"] = PAUSED if held else _state(row, own, endings.get(session))
        row["open"], row["hooked"] = row["state"] not in (QUIET, ENDED), bool(held or own)
        row["pid"], row["name"] = process and process.pid, names[row["project"]]
        row["undelivered"] = len(notes.undelivered(session)) if session in inboxes else 0
    return list(rows.values())


def _state(row: Table, own: list[clients.Process | None], ended: float | None) -> str:
    if own and row["hold"]:
        return BLOCKED
    if own:
        return SUSPENDED if all(process and process.stopped for process in own) else RUNNING
    seen = row["seen"] or 0
    if ended and seen <= ended + _LAST_WORDS_SECONDS:
        return ENDED
    return UNCONFIRMED if time.time() - seen < LIVE_SECONDS else QUIET


def project_names(projects: Iterable[str]) -> dict[str, str]:
    """For each folder, the shortest end of its path that no other has: shop/api and billing/api."""
    endings = {}
    for project in projects:
        parts = _WORKTREE.sub(r" (\1)", project.rstrip("/")).split("/")
        endings[project] = ["/".join(parts[-count:]) for count in range(1, len(parts) + 1)]
    uses = Counter(ending for each in endings.values() for ending in each)
    names = {path: next((end for end in each if end and uses[end] == 1), path) for path, each in endings.items()}
    # Two clones of a monorepo differ far up, and a name that is cut off would lose the project's own folder.
    short = {path: re.sub(r"(?<=[^/])/.+/.+/", "/\u2026/", name) for path, name in names.items()}
    alike = Counter(short.values())
    return {path: name if alike[name] == 1 else names[path] for path, name in short.items()}


def names_by_session(store: Store) -> dict[str, str]:
    rows = store.rows("SELECT id, project FROM sessions")
    names = project_names(row["project"] for row in rows)
    return {row["id"]: names[row["project"]] for row in rows}


def find_session(store: Store, start: str) -> str:
    """The one session whose id starts like this."""
    known = {*(row["id"] for row in store.rows("SELECT id FROM sessions")), *clients.hooked(), *notes.paused_sessions()}
    found = [start] if start in known else sorted(each for each in known if start and each.startswith(start))
    if len(found) > 1:
        raise OpError(f"{quoted(start)} is the start of several sessions: {capped(found, 5)}")
    if not found:
        problem = f"no session starts with {quoted(start)}" if start else "name a session, by the start of its id"
        raise OpError(problem, fix="supervisor:status lists them")
    return found[0]
