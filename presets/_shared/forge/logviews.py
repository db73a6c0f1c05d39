"""A job's log as error blocks, a range or the lines that match, in bounded memory and with every gap counted."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from _supertool import ELLIPSIS, UNLIMITED, WARN, byte_size, capped, joined, plural, quoted
from presets._shared.bounded import run_bounded
from presets._shared.digest.analysis import analyse
from presets._shared.digest.ci.model import Step
from presets._shared.digest.errors import Errors, find_errors
from presets._shared.digest.log import Log, Part
from presets._shared.fence import clean, fenced, flat
from presets._shared.forge.logfile import LogFile
from presets._shared.forge.logmodes import Mode, Patterns, as_regex
from presets._shared.render import clipped, numbered

Span = tuple[int, int]

LINE_CHARS = 2000
BLOCK_LINES = 500
STEP_END_LINES, UNCLASSIFIED_END_LINES = 5, 40
STEPS_NAMED = 5
MAX_MATCHES = 5000
PATTERN_SECONDS = 30
FRAME_BYTES = 1200  # for the lines of an answer around its log


class Blocks(NamedTuple):
    """How error blocks are made.

    causes    whether the built-in error lines count, besides failed tests and the project's patterns
    before    the lines kept before such a line, if not the view's `context`
    each      the most lines of one block
    in_all    the most lines of all the failed tests
    """

    causes: bool = True
    before: int | None = None
    each: int = BLOCK_LINES
    in_all: int = UNLIMITED


class View(NamedTuple):
    """`op` is the job's own op, such as `gh-job:7`; `failed` is whether the job did, and `steps` where."""

    op: str
    failed: bool
    patterns: Patterns
    tail: int
    context: int
    room: int
    blocks: Blocks = Blocks()
    steps: Sequence[Step] = ()


class Shown(NamedTuple):
    text: str
    last: int
    whole: bool


def show_log(file: LogFile, mode: Mode, view: View) -> str:
    """Any mode but `why`, for a log that is not empty."""
    if mode.name == "raw":
        return _range(file.log, mode, view)
    return _matches(file, mode.pattern, view) if mode.name == "grep" else _errors(file, mode, view)


def _range(log: Log, mode: Mode, view: View) -> str:
    total = log.count_lines()
    start, end, note = mode.start, min(mode.end or total, total), ""
    if start > total:
        start, note = -view.tail, f" (line {start} is past the end, so this is the tail)"
    start = max(total + start + 1, 1) if start < 0 else start
    shown = _lines(log, [(start, end)], view)
    rest = "" if shown.whole else f"+{end - shown.last} more: {view.op}:raw:{shown.last + 1}:{end}"
    return joined(f"Log: lines {start}-{shown.last} of {total}{note}", shown.text, rest)


def _matches(file: LogFile, pattern: str, view: View) -> str:
    regex = as_regex(pattern)
    numbers, count, total = run_bounded(matching_lines, file.path, [regex], seconds=PATTERN_SECONDS)
    reading = "" if regex == pattern else " (not a valid regex, so taken literally)"
    head = f"Log: {count} of {plural(total, 'line')} match {quoted(pattern)}{reading}"
    if not count:
        return head
    shown = _lines(file.log, [(number, number) for number in numbers], view, gaps=False)
    hidden = count - sum(number <= shown.last for number in numbers)
    if not hidden:
        return joined(head, shown.text)
    rest = f"+{hidden} more: narrow the pattern, or {view.op}:raw:{shown.last + 1}"
    return joined(f"{head}; the first {count - hidden} follow", shown.text, rest)


def _errors(file: LogFile, mode: Mode, view: View) -> str:
    is_known = any(step.is_certain for step in view.steps)
    read = Part(file.log, [(step.first, step.last) for step in view.steps]) if is_known else file.log
    analysis, errors = analyse(read), find_errors(read) if view.blocks.causes else Errors()
    total = file.log.count_lines() if is_known else analysis.line_count
    own: list[int] = []
    if view.patterns.regexes:
        own = run_bounded(matching_lines, file.path, view.patterns.regexes, seconds=PATTERN_SECONDS)[0]
    tests = [failure.span for failure in analysis.findings.failures]
    blocks = _blocks(tests, [error.span for error, _ in errors.counted.values()], own, total, view)
    repeats = sum(times - 1 for _, times in errors.counted.values()) + errors.unlisted
    if blocks:
        verdict = plural(len(blocks), "error block") + (f" ({repeats} repeats left out)" if repeats else "")
    else:
        verdict = (
            f"{WARN} unclassified: it failed, but no error line matched" if view.failed else "no error line matched"
        )
    tail = [(max(total - view.tail + 1, 1), total)] if not (blocks or is_known) or mode.name != "fail" else []
    # The line after a step's output is the runner's verdict.
    count = STEP_END_LINES if blocks else min(view.tail, UNCLASSIFIED_END_LINES)
    endings = [(max(step.last - count + 1, step.first), min(step.last + 1, total)) for step in view.steps]
    shown = _lines(file.log, merged([*blocks, *endings, *tail]), view, first=1)
    named = [f"Step {flat(step.title, 200)} {flat(step.ending)}: lines {step.first}-{step.last}" for step in view.steps]
    verdict += f" in the failed {'step' if len(named) == 1 else 'steps'}" if is_known else ""
    doubt = "Failing step UNKNOWN, so these lines may be of steps that passed" if named and not is_known else ""
    rest = (
        f"{ELLIPSIS} {plural(total - shown.last, 'line')}: {view.op}:raw:{shown.last + 1}" if shown.last < total else ""
    )
    cut = "" if shown.whole else f"; cut at line {shown.last} ({view.op}:why is shorter)"
    advice = f"Resolution: {view.patterns.resolution}" if own and view.patterns.resolution else ""
    return joined(
        f"Log: {plural(total, 'line')}, {verdict}{', then the tail' if tail else ''}{cut}",
        doubt,
        capped(named, STEPS_NAMED, "\n"),
        shown.text,
        rest,
        advice,
    )


def _blocks(tests: Sequence[Span], causes: Sequence[Span], own: Sequence[int], total: int, view: View) -> list[Span]:
    """What a limit leaves out shows as a counted gap."""
    limits = view.blocks
    used = accumulate((min(last - first + 1, limits.each) for first, last in tests), initial=0)
    whole = [span for span, lines in zip(tests, used) if lines < limits.in_all]
    found = [(span, view.context) for span in (*whole, *((number, number) for number in own))]
    found += [(span, view.context if limits.before is None else limits.before) for span in causes]
    return merged(
        [(max(a - before, 1), min(b + view.context, a + limits.each, total)) for (a, b), before in found if a > 0]
    )


def merged(spans: Sequence[Span]) -> list[Span]:
    """In order, with those that touch or overlap made one."""
    whole: list[Span] = []
    for first, last in sorted(spans):
        if whole and first <= whole[-1][1] + 1:
            whole[-1] = (whole[-1][0], max(last, whole[-1][1]))
        else:
            whole.append((first, last))
    return whole


def matching_lines(path: str, regexes: Sequence[str]) -> tuple[list[int], int, int]:
    """The first line numbers that match, how many match, and how many lines there are."""
    searches = [re.compile(regex).search for regex in regexes]
    numbers: list[int] = []
    count = total = 0
    for chunk in Log.of_file(path).chunks():
        lines = chunk.split("\n")[:-1]
        hits = sorted({at for search in searches for at, line in enumerate(lines, total + 1) if search(line)})
        numbers += hits[: MAX_MATCHES - len(numbers)]
        count, total = count + len(hits), total + len(lines)
    return numbers, count, total


def _within(log: Log, spans: Sequence[Span]) -> Iterator[tuple[int, str]]:
    waiting, before = list(reversed(spans)), 0
    for chunk in log.chunks():
        after = before + chunk.count("\n")
        lines = chunk.split("\n") if waiting[-1][0] <= after else []
        while waiting and waiting[-1][0] <= after:
            first, last = waiting.pop()
            yield from ((number, lines[number - before - 1]) for number in range(first, min(last, after) + 1))
            if last > after:
                waiting.append((after + 1, last))
        if not waiting:
            return
        before = after


def _lines(log: Log, spans: Sequence[Span], view: View, *, gaps: bool = True, first: int = 0) -> Shown:
    """The spans, fenced, as far as they fit. Gaps are counted from line `first`, by default the first shown."""
    rows: list[str] = []
    room, last, whole = view.room - FRAME_BYTES, (first or spans[0][0]) - 1, True
    for number, line in _within(log, spans):
        gap = f"{ELLIPSIS} {plural(number - last - 1, 'line')}: {view.op}:raw:{last + 1}:{number - 1}"
        row = joined(gap if gaps and number > last + 1 else "", numbered([clipped(clean(line), LINE_CHARS)], number))
        if (room := room - byte_size(row) - 1) < 0 and rows:
            whole = False
            break
        rows.append(row)
        last = number
    return Shown(fenced("\n".join(rows)), last, whole)
