"""gl-mrs: the board of merge requests, failing first."""

from __future__ import annotations

from collections.abc import Sequence

from _supertool import WARN, Context, Reply, one_line
from presets._shared.forge.board import laid_out, reasons, unread_line
from presets._shared.forge.filters import MAX_ROWS, Filters
from presets._shared.forge.gitlab.api import connect, count_of
from presets._shared.forge.gitlab.board_text import rank, row_text
from presets._shared.forge.gitlab.boards import ME, Row, board_filters, fetch_merges, fetch_rows, unchecked_row
from presets._shared.forge.gitlab.merges import Merge
from presets._shared.forge.replies import Page, required
from presets._shared.render import Unknown
from presets._shared.watch_place import is_watched


def gl_mrs(ctx: Context, *, filters: str) -> Reply:
    chosen, options = board_filters(filters, ctx.separator), ctx.options
    api, bare = connect(ctx), "iids" in chosen.flags
    wanted = min(chosen.rows(options["per_page"]), MAX_ROWS)
    enriched = "failed" in chosen.flags or not (bare or "nopipe" in chosen.flags)
    page = required(fetch_merges(api, chosen, wanted, recheck=enriched), f"the MRs of {api.slug}")
    if enriched:
        rows = fetch_rows(api, page.rows, options["enrich_cap"], options["enrich_workers"])
    else:
        rows = [unchecked_row(merge, Unknown("not read")) for merge in page.rows]
    above = [
        _heading(api.slug, page, chosen),
        "search= covers titles and descriptions, not comments" if chosen.get("search") else "",
    ]
    if "failed" in chosen.flags:
        rows = [row for row in rows if rank(row) < 2]
        above.append(f"failed: {sum(row.is_red for row in rows)} of those read; unchecked ones are listed too")
    rows.sort(key=lambda row: (rank(row), row.merge.updated or 0))
    below = [
        unread_line(page),
        *(_footer(rows) if enriched else (["Pipelines and approvals were not read"] if rows else [])),
    ]
    watched = [is_watched(ctx, "gitlab-mr", row.merge.iid, api.slug) for row in rows]
    cells = ["watched?" if isinstance(each, Unknown) else ("watched" if each else "") for each in watched]
    lines = [(row.merge.iid, row_text(row, enriched=enriched, extra=cell)) for row, cell in zip(rows, cells)]
    return Reply(laid_out(above, lines, [*below, *reasons(watched)], bare=bare))


def _heading(project: str, page: Page[Merge], filters: Filters) -> str:
    count = f"the {len(page.rows)} last updated of {count_of(page)}" if page.more else str(page.total or "no")
    wider = "; anyauthor shows everyone's" if filters.get("author") == ME else ""
    return f"{project}: {count} MR{'s' if count != '1' else ''} with {one_line(filters.spelled('per'))}{wider}"


def _footer(rows: Sequence[Row]) -> list[str]:
    unchecked = sum(rank(row) == 1 for row in rows)
    return [
        f"{WARN} {unchecked} unchecked; gl-mr:N:status reads one" if unchecked else "",
        *reasons([cell for row in rows for cell in (row.pipeline, row.approvals, row.jobs)]),
        f"Why: gl-mr:{rows[0].merge.iid}:why" if rows and rows[0].is_red else "",
    ]
