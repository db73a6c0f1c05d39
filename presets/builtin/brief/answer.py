"""The brief itself: the likeliest code, then what goes with a change to it, then where to look next."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping

from _supertool import Context, Layout, byte_size, capped, one_line, plural
from presets._shared import toolchain
from presets._shared.code.roles import DOC, SETTINGS, SOURCE, TEST
from presets._shared.code.symbols.model import CALLABLE_KINDS
from presets.builtin.brief.callers import caller_part
from presets.builtin.brief.excerpts import Part, excerpt, import_lines, label, licence_lines, signatures, span, within
from presets.builtin.brief.finding import Finding
from presets.builtin.brief.index import File, Index
from presets.builtin.brief.nearest_test import test_part
from presets.builtin.brief.ranking import Lead, chosen_pieces
from presets.builtin.brief.words import parts_of
from presets.builtin.brief.writing import ASKS_FOR_CHANGELOG, ASKS_FOR_DOCS, changelog_part, docs_part

OPENING = "The likeliest code, by a ranking that may miss some; `--` marks lines left out."
IMPORT_BYTES, SETTINGS_BYTES, NEXT_BYTES, LEAST_CODE_BYTES = 1500, 900, 700, 2000
LICENCE_BYTES, CALLING_PIECES = 300, 4
# The imports of the first file, and of one this likely to change, are shown, since a change often needs one more.
IMPORTS_CHANCE = 0.3


def brief_of(ctx: Context, finding: Finding, room: int, *, lean: bool, wide: bool) -> Part:
    """Within `room` bytes."""
    index, task, leads = finding.index, finding.task, finding.leads
    if not leads:
        searched = plural(len(index.entries[SOURCE]), "source file")
        return [f"no word of this text is in the code ({searched} searched); orient gives an overview", *_gaps(index)]
    beside = _settings(finding)
    if not task.is_question and index.entries[SOURCE]:
        beside += test_part(index, finding.search(TEST), leads)
    if ASKS_FOR_DOCS.search(task.text) and index.entries[SOURCE]:
        beside += docs_part(index, finding.search(DOC))
    facts: Part = [*_gaps(index)]
    if not task.is_question:
        beside += changelog_part(index, leads[0].file.name, asked=bool(ASKS_FOR_CHANGELOG.search(task.text)))
        facts += [finding.history.state, _test_command(ctx, index.top), *_go_version(index), *_unloaded_guide(index)]
        facts += _licence(finding)
    code_room = room - _size([*beside, *facts], lean) - NEXT_BYTES
    while True:
        shown = _lines_to_show(finding, max(code_room, 0), wide=wide)
        code = [excerpt(file, numbers, _cut_short(file, numbers)) for file, numbers in shown.items()]
        part: Part = [OPENING, *code, *caller_part(index, leads, shown), *beside, *facts, *_next(finding, shown)]
        if (excess := _size(part, lean) - room) <= 0 or code_room <= LEAST_CODE_BYTES:
            return part
        code_room -= max(excess, 200)


def _size(part: Part, lean: bool) -> int:
    return byte_size(Layout(lean).text(part))


def _lines_to_show(finding: Finding, room: int, *, wide: bool) -> dict[File, set[int]]:
    shown: dict[File, set[int]] = {}
    for file, numbers in chosen_pieces(finding.candidates, room, wide=wide).items():
        lines = shown[file] = set()
        for piece in (file.pieces[number] for number in numbers):
            lines.update(range(piece.first, piece.last + 1), signatures(file, file.units[piece.unit]))
        is_likely = sum(lead.chance for lead in finding.leads if lead.file is file) >= IMPORTS_CHANCE
        if (is_likely or len(shown) == 1) and not finding.task.is_question:
            lines.update(import_lines(file, IMPORT_BYTES))
    return shown


def _cut_short(file: File, numbers: set[int]) -> str:
    """Names the functions that lack some of their code, since a gap does not say how far they go."""
    lacking = [piece for piece in file.pieces if piece.last not in numbers and piece.comments < piece.filled]
    cut = [unit for unit in file.units if unit.kind in CALLABLE_KINDS and unit.start in numbers]
    labels = [label(unit) for unit in cut if any(unit.start <= piece.last <= unit.end for piece in lacking)]
    return f"in part: {capped(labels, 4)}" if labels else ""


def _settings(finding: Finding) -> Part:
    """Such a file may hold a secret, so it is shown only if the task names it."""
    index, task = finding.index, finding.task
    part: Part = []
    for file in map(index.file, sorted(task.files_among(index.entries[SETTINGS]))[:2]):
        by_terms = "".join(file.places.get(term, "") for term in task.weights)
        if file.pieces:
            piece = file.pieces[max(range(len(file.pieces)), key=lambda number: by_terms.count(chr(number)))]
            numbers = within(file, range(piece.first, piece.last + 1), SETTINGS_BYTES)
            part.append(excerpt(file, numbers, plural(len(file.lines), "line")))
    return part


def _next(finding: Finding, shown: Mapping[File, set[int]]) -> Iterator[str]:
    by_file: dict[str, list[str]] = {}
    room = NEXT_BYTES
    pieces = [each.piece for each in finding.candidates[:CALLING_PIECES] if each.piece.last in shown.get(each.file, ())]
    called = {name for piece in pieces for name in piece.calls}

    def merit(lead: Lead) -> float:
        """What the likeliest code calls moves up with each word of the task in its name."""
        words = finding.task.lead.intersection(parts_of(lead.unit.name)) if lead.unit.name in called else ()
        return lead.chance * (1 + 3 * len(words) ** 2)

    for file, unit, _ in sorted(finding.leads, key=merit, reverse=True):
        if (
            unit.start in shown.get(file, ())
            or not unit.name
            or (unit.kind not in CALLABLE_KINDS and len(span(unit)) > 150)
        ):
            continue
        room -= len(label(unit)) + 2 + (0 if file.name in by_file else len(file.name) + 4)
        if room < 0:
            break
        by_file.setdefault(file.name, []).append(label(unit))
    if by_file:
        yield "next likeliest, for read:PATH:RANGE,RANGE"
        yield from (f" {one_line(name)}: {', '.join(labels)}" for name, labels in by_file.items())


def _gaps(index: Index) -> Iterator[str]:
    if waiting := sum(index.roles[name] != SETTINGS for name in index.pending):
        yield f"UNKNOWN: {plural(waiting, 'file')} not indexed yet; 'brief:::TEXT' searches them too"
    if not index.is_checked:
        yield "UNKNOWN: ranked by the index as it last stood; 'brief:::TEXT' searches newer code too"
    elif unread := index.unsearched():
        yield one_line(f"UNKNOWN: too large, minified, binary or unreadable, so not searched: {capped(unread, 3, ' ')}")


def _test_command(ctx: Context, top: str) -> str:
    root = os.path.normpath(top)
    tools = [tool for tool in toolchain.find_tools(root) if tool.role == toolchain.TEST]
    commands = [toolchain.described(ctx, tool, root) for tool in tools]
    return one_line(f"tests run with: {capped(commands, 2, '; ') or 'UNKNOWN (no runner found)'}", 300)


def _go_version(index: Index) -> Iterator[str]:
    """It decides which of the language's features a change may use."""
    if "go.mod" in index.roles and (found := re.search(r"(?m)^go [\d.]+", "\n".join(index.file("go.mod").lines))):
        yield f"go.mod: {found[0]}"


def _licence(finding: Finding) -> Part:
    """Only if most of the likely files have one: a single copied file sets no rule."""
    files = list(dict.fromkeys(lead.file for lead in finding.leads))[:5]
    headed = [(file, numbers) for file in files if (numbers := licence_lines(file))]
    if 2 * len(headed) <= len(files):
        return []
    file, numbers = headed[0]
    if within(file, numbers, LICENCE_BYTES) == numbers:
        return [excerpt(file, numbers, "licence header, for a new file")]
    return [f"licence header, for a new file: {one_line(file.name)}:{numbers[0]}-{numbers[-1]}"]


def _unloaded_guide(index: Index) -> Iterator[str]:
    """Claude Code loads AGENTS.md only where there is no CLAUDE.md, or that one imports it."""
    if "AGENTS.md" not in index.roles or "CLAUDE.md" not in index.roles:
        return
    if not any(re.search(r"@[./]*AGENTS\.md", line) for line in index.file("CLAUDE.md").lines):
        size = plural(len(index.file("AGENTS.md").lines), "line")
        yield f"AGENTS.md ({size}) has rules for agents, which Claude Code does not load beside CLAUDE.md"
