"""The board of merge requests, with a watcher on each and a feed that finds new ones."""

from __future__ import annotations

from typing import Any

from _supertool import ELLIPSIS, as_setting
from presets._shared.forge.board import reasons
from presets._shared.forge.gitlab import boards
from presets._shared.forge.gitlab.api import connect
from presets._shared.forge.gitlab.board_text import rank, row_text
from presets._shared.forge.gitlab.merges import fetch_merge
from presets._shared.forge.gitlab.pipelines import Pipeline
from presets._shared.forge.replies import reading
from presets.watch.board import RED, Board, Row, report, scopes_of
from presets.watch.catalogue import repository_on
from presets.watch.polling import known
from presets.watch.sweep import Sweep

RADAR_OPTIONS = ("enrich_cap",)
RADAR_QUIET_DEFAULT = False
USUAL_ROWS = 50


def radar_report(options: dict[str, Any]) -> tuple[list[str], bool]:
    sweep: Sweep = options["_sweep"]
    scopes, api = scopes_of(options["_arg"], lambda text: boards.board_filters(text, "")), connect(sweep.ctx)
    pages = [known(boards.fetch_merges(api, scope, scope.rows(USUAL_ROWS), recheck=True)) for scope in scopes]
    merges = list({merge.iid: merge for page in pages for merge in page.rows}.values())
    rows = boards.fetch_rows(api, merges, as_setting(options.get("enrich_cap"), 1) or USUAL_ROWS)
    rows.sort(key=lambda row: (rank(row), row.merge.updated or 0))
    board = Board(
        tier="gl-mrs",
        sign="!",
        scopes=scopes,
        rows=[_row(row) for row in rows],
        is_whole=not any(page.more for page in pages),
        repository=repository_on(sweep.ctx, "gitlab"),
        source="gitlab-mr",
        fate=lambda iid: reading(fetch_merge(api, iid), lambda merge: str(merge.state)),
        exclusions=sweep.ctx.options["radar_exclusions"],
    )
    lines, healthy = report(sweep, board)
    sweep.watch("gitlab-mr-feed", "@me")
    footer = [
        f"{ELLIPSIS} more are not listed; per=N raises the limit" if not board.is_whole else "",
        *reasons([cell for row in rows for cell in (row.pipeline, row.approvals, row.jobs)]),
        "Why: gl-mr:N:why" if any(row.rank == RED for row in board.rows) else "",
    ]
    return [*lines, *footer], healthy


def _row(row: boards.Row) -> Row:
    merge = row.merge
    facts = (row.pipeline, row.approvals, merge.state, merge.sha, merge.conflicts, merge.draft, merge.notes)
    return Row(
        number=str(merge.iid),
        text=row_text(row),
        signature=" ".join(map(str, facts)),
        rank=rank(row),
        is_open=merge.state == "opened",
        has_conflict=merge.state == "opened" and merge.conflicts == "conflict",
        pipeline=str(row.pipeline.id) if isinstance(row.pipeline, Pipeline) else "",
    )
