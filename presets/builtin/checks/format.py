"""The `format` and `format_staged` ops. They only order the work: the transaction does it, so `undo` covers it."""

from __future__ import annotations

import os

from _supertool import HINT, Change, Context, OpError, Reply, SafePath, joined, plural, read_bytes
from presets.builtin.checks.opt_in import missing_evidence
from presets.builtin.checks.receipt import Row, flat, folded
from presets.builtin.checks.review import Review
from presets.builtin.checks.rules import Rule
from presets.builtin.checks.selection import chosen_rules, named_files
from presets.builtin.checks.unconfigured import Candidates

_UNMATCHED = "not formatted: no formatter matches"


def format_files(
    ctx: Context, *, paths: list[SafePath] | None, tools: list[str] | None, verbose: bool, path: SafePath | None
) -> Reply:
    files, rules = named_files(ctx, paths, path), chosen_rules(ctx, "formatters", tools)
    orders = {each: [rule for rule in rules if rule.matches(ctx, os.path.realpath(each))] for each in files}
    if not tools and (unmatched := [each for each in files if not orders[each]]):
        candidates = Candidates(ctx)
        orders.update((each, candidates.choice(os.path.realpath(each))) for each in unmatched)
    left = [Row("", ctx.show(each), _UNMATCHED) for each in files if not orders[each]]
    if len(left) == len(files):
        raise OpError(f"no formatter matches {ctx.show(files[0])}", fix=Candidates(ctx).suggestion(files[0]))
    return _ordered(ctx, orders, left, verbose=verbose)


def format_staged(ctx: Context, *, tools: list[str] | None, verbose: bool) -> Reply:
    from presets.builtin.checks.staged import staged_files

    rules, orders, left, status = chosen_rules(ctx, "formatters", tools), {}, [], True
    for staged in staged_files(ctx):
        shown = ctx.show(staged.location)
        matching = [rule for rule in rules if staged.regular and rule.matches(ctx, staged.location)]
        if not matching or not os.path.isfile(staged.location):
            left.append(Row("", shown, "not formatted: gone from the working tree" if matching else _UNMATCHED))
            continue
        try:
            path = staged.path(ctx, write=True)
        except OpError as refusal:
            left.append(Row("", shown, f"not formatted: {flat(refusal.problem)}"))
            status = False
            continue
        lacking = {rule: missing_evidence(ctx, rule, path) for rule in matching}
        left += [Row(rule.name, shown, f"skipped ({why})") for rule, why in lacking.items() if why]
        orders[path] = [rule for rule, why in lacking.items() if not why]
    reply = _ordered(ctx, orders, left, verbose=verbose)
    if reply.changes:
        reply.text = joined(reply.text, f"  {HINT} in the working tree only: git add stages the result")
    reply.status = "ok" if status else "failed"
    return reply


def _ordered(ctx: Context, orders: dict[SafePath, list[Rule]], left: list[Row], *, verbose: bool) -> Reply:
    review = ctx.reviewer
    assert isinstance(review, Review)
    real = {SafePath(os.path.realpath(path)): rules for path, rules in orders.items() if rules}
    changes = [Change(path, data := read_bytes(path), data) for path in real]
    review.format_orders.update(real.items())
    review.verbose = verbose
    return Reply(
        joined(f"{plural(len(changes), 'file')} to format", *folded(left, several=True)), changes=changes, echo=verbose
    )
