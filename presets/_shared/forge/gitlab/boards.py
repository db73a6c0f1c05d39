"""A board of merge requests: which ones its filters select, and the facts that their list leaves out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from _supertool import OpError
from presets._shared.forge.client import WORKERS
from presets._shared.forge.filters import Filters, parse_filters
from presets._shared.forge.gitlab.api import Api
from presets._shared.forge.gitlab.lookup import Found, look_up
from presets._shared.forge.gitlab.merges import (
    Approvals,
    Merge,
    fetch_approvals,
    fetch_head_jobs,
    fetch_merge,
    parse_merge,
    username,
)
from presets._shared.forge.gitlab.pipelines import Jobs, Pipeline
from presets._shared.forge.replies import Page
from presets._shared.render import Unknown

ME = "@me"
ROLES = ("author", "reviewer", "assignee")
FLAGS = ("failed", "nopipe", "iids", "anyauthor")
KEYS: Mapping[str, Sequence[str]] = {
    **dict.fromkeys((*ROLES, "label", "milestone", "source-branch", "target-branch"), ()),
    "state": ("opened", "merged", "closed", "all"),
    "per": (),
    "search": (),
}
_PARAMETERS = {
    "author": "author_username",
    "reviewer": "reviewer_username",
    "assignee": "assignee_username[]",
    "source-branch": "source_branch",
    "target-branch": "target_branch",
}


class Row(NamedTuple):
    """`unchecked` is why `merge` is only the list's row. `jobs` are read for a red pipeline alone."""

    merge: Merge
    approvals: Approvals | Unknown
    jobs: Jobs | Unknown | None = None
    unchecked: Unknown | None = None

    @property
    def pipeline(self) -> Pipeline | Unknown:
        return self.unchecked or self.merge.pipeline

    @property
    def is_red(self) -> bool:
        return isinstance(self.pipeline, Pipeline) and self.pipeline.is_red


def board_filters(text: str, separator: str = ":") -> Filters:
    """With the defaults spelled out: the user's own requests, and open ones."""
    filters = parse_filters("gl-mrs", text, KEYS, FLAGS, separator)
    has_role = any(map(filters.get, ROLES))
    if "anyauthor" in filters.flags and filters.get("author"):
        raise OpError("anyauthor and author= contradict each other")
    if {"failed", "nopipe"} <= filters.flags:
        raise OpError("failed needs the pipelines that nopipe leaves unread")
    author = [] if has_role or "anyauthor" in filters.flags else [("author", ME)]
    state = [] if filters.get("state") else [("state", "opened")]
    return Filters([*author, *filters.pairs, *state], filters.flags)


def fetch_merges(api: Api, filters: Filters, limit: int, *, recheck: bool = False) -> Page[Merge] | Unknown:
    """The most recently updated first. GitLab looks for conflicts only once it is asked to `recheck`."""
    query = {_PARAMETERS.get(key, key): value for key, value in filters.pairs if key not in ("per", "label")}
    if labels := filters.every("label"):
        query["labels"] = ",".join(labels)
    if recheck:
        query["with_merge_status_recheck"] = "true"
    if query.get("author_username") == ME:
        del query["author_username"]
        query["scope"] = "created_by_me"
    if mine := [_PARAMETERS[role] for role in ROLES[1:] if filters.get(role) == ME]:
        me = api.get("user", username)
        if isinstance(me, Unknown):
            return me
        query.update(dict.fromkeys(mine, me))
    return api.get_list(api.path("merge_requests"), parse_merge, {**query, "order_by": "updated_at"}, limit)


def unchecked_row(merge: Merge, why: Unknown) -> Row:
    return Row(merge, why, unchecked=why)


def fetch_row(api: Api, listed: Merge, found: Found | None) -> Row:
    merge = found[0] if found else fetch_merge(api, listed.iid)
    if isinstance(merge, Unknown):
        return unchecked_row(listed, merge)
    row = Row(merge, found[1] if found else fetch_approvals(api, merge.iid))
    return row._replace(jobs=fetch_head_jobs(api, merge)) if row.is_red else row


def fetch_rows(api: Api, merges: Sequence[Merge], cap: int, workers: int = WORKERS) -> list[Row]:
    """Each request with its pipeline and approvals, at up to two requests a row: those past `cap` go unchecked."""
    past_cap, found = Unknown(f"past enrich_cap={cap}"), look_up(api, merges[:cap])
    rows = api.gather([partial(fetch_row, api, merge, found.get(merge.iid)) for merge in merges[:cap]], workers)
    return rows + [unchecked_row(merge, past_cap) for merge in merges[cap:]]
