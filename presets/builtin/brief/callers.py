"""The lines that call the likeliest definitions, which a change to them may break."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from _supertool import plural
from presets._shared.code.roles import SOURCE, is_aside
from presets._shared.code.symbols.model import CALLABLE_KINDS
from presets.builtin.brief.excerpts import Part, excerpt, within
from presets.builtin.brief.index import File, Index
from presets.builtin.brief.outline import CALLS, DEFINES
from presets.builtin.brief.ranking import Lead
from presets.builtin.brief.words import key_of

LEAST_CHANCE, MOST_LEADS, MOST_NAMESAKES, MOST_FILES, CALL_BYTES = 0.12, 2, 2, 6, 450


def caller_part(index: Index, leads: Sequence[Lead], shown: Mapping[File, set[int]]) -> Part:
    """Calls are found by name, so a name with many definitions is left to `sym`."""
    part: Part = []
    for lead in [lead for lead in leads if lead.chance >= LEAST_CHANCE and lead.unit.kind in CALLABLE_KINDS][
        :MOST_LEADS
    ]:
        name = lead.unit.name
        holders = [holder for holder, _ in index.holders(SOURCE, CALLS + name)]
        if not holders or sum(count for _, count in index.holders(SOURCE, DEFINES + key_of(name))) > MOST_NAMESAKES:
            continue
        holders.sort(key=lambda holder: (holder != lead.file.name, is_aside(holder), holder))
        room, calls = CALL_BYTES, list[tuple[File, list[int]]]()
        is_complete = len(holders) <= MOST_FILES
        for file in map(index.file, holders[:MOST_FILES]):
            new = [number for number in _calls_in(file, name) if number not in shown.get(file, ())]
            fitting = within(file, new, room - len(file.name))
            is_complete = is_complete and fitting == new
            if fitting:
                calls.append((file, fitting))
                room -= len(file.name) + sum(len(file.lines[number - 1]) + 5 for number in fitting)
        if calls or not is_complete:
            more = "" if is_complete else f" (called in {plural(len(holders), 'file')}; sym:{name} has all)"
            part += [f"other calls of {name}{more}:", *(excerpt(file, numbers, sparse=True) for file, numbers in calls)]
    return part


def _calls_in(file: File, name: str) -> list[int]:
    call = re.compile(rf"\b{re.escape(name)}\(")
    pieces = [file.pieces[ord(mark)] for mark in file.places.get(CALLS + name, "")]
    ours = [piece for piece in pieces if not file.units[piece.unit].is_test]
    return [number for piece in ours for number, line in file.rows(piece.first, piece.last) if call.search(line)]
