"""The pieces of source that might matter to a task: a rough choice, small enough to describe one by one."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from math import log

from presets._shared.code.symbols.model import CALLABLE_KINDS
from presets.builtin.brief.index import File, Index
from presets.builtin.brief.outline import Unit
from presets.builtin.brief.search import FileSearch, PieceSearch
from presets.builtin.brief.task import Task
from presets.builtin.brief.words import parts_of, terms_of, words_in

MOST_FILES, MOST_PIECES = 24, 300


class Candidate:
    """`chance` is the share of the task's places that this piece is expected to hold.

    `type_meant` says, from 0 to 1, how plainly the task speaks of the class that it is part of.
    """

    def __init__(self, file: File, number: int, type_meant: float) -> None:
        self.file, self.number, self.type_meant = file, number, type_meant
        self.piece = file.pieces[number]
        self.unit = file.units[self.piece.unit]
        self.signals: dict[str, float] = {}
        self.chance = 0.0
        self.lines = file.lines[self.piece.first - 1 : self.piece.last]
        self.text = "\n".join(self.lines)
        self.words = frozenset(words_in(self.text))


def best_files(index: Index, search: FileSearch) -> dict[File, PieceSearch]:
    merits = {name: score + 0.4 * search.precedents.words.get(name, 0) for name, score in search.overall.items()}
    names = heapq.nlargest(MOST_FILES, merits, key=lambda name: (merits[name], name))
    return {file: PieceSearch(file, search) for file in map(index.file, names)}


def shortlist(matches: dict[File, PieceSearch], search: FileSearch) -> list[Candidate]:
    rough = []
    types = _types_meant(matches, search.task)
    best_piece, best_unit = highest(m.piece for m in matches.values()), highest(m.unit for m in matches.values())
    for file, match in matches.items():
        lines = search.named.get(file.name, ())
        of_units = [
            0.7 * match.unit.get(number, 0) / best_unit
            + 0.4 * min(name_weight(unit, search), 1.5)
            + 0.5 * ((unit.name in search.task.identifiers) + types.get(type_of(unit), 0))
            + 1.3 * search.overall[file.name]
            for number, unit in enumerate(file.units)
        ]
        for number, piece in enumerate(file.pieces):
            shape = 0.12 * log(piece.size) - (0.3 * piece.comments + 0.5 * piece.imports) / piece.filled
            pointed = bool(lines) and any(piece.first <= line <= piece.last for line in lines)
            score = match.piece.get(number, 0) / best_piece + of_units[piece.unit] + shape + pointed
            rough.append((score, number, file))
    leading = heapq.nlargest(MOST_PIECES, rough, key=lambda row: row[0])
    return [Candidate(file, at, types.get(type_of(file.units[file.pieces[at].unit]), 0)) for _, at, file in leading]


def highest(tables: Iterable[dict[int, float]]) -> float:
    """Never 0, so that it can divide."""
    return max([1e-9, *(max(table.values()) for table in tables if table)])


def name_weight(unit: Unit, search: FileSearch) -> float:
    """That of the task's terms in a definition's name; the heaviest term counts 1."""
    terms = terms_of(unit.name) if search.task.may_share_a_term(unit.name) else ()
    return sum([search.weights.get(term, 0) for term in {*terms}]) / search.heaviest


def type_of(unit: Unit) -> str:
    """The class that a definition is, or is a method of."""
    return owner_of(unit) if unit.kind in CALLABLE_KINDS else unit.name


def owner_of(unit: Unit) -> str:
    return unit.qualified.removesuffix(unit.name).rstrip(".").rpartition(".")[2]


def _types_meant(files: Iterable[File], task: Task) -> dict[str, float]:
    """By the words that tell one type from the others, so that "maps" finds `ShopMap` beside `ShopSet`."""
    names = {type_of(unit) for file in files for unit in file.units if unit.kind == "method"}
    parts = {name: set(parts_of(name)) for name in names}
    counts = Counter(chain.from_iterable(parts.values()))
    meant = {}
    for name, words in parts.items():
        telling = {word: 1 / counts[word] ** 0.5 for word in words}
        asked = sum(share * min(task.weights.get(word, 0), 3) / 3 for word, share in telling.items())
        meant[name] = asked / sum(telling.values()) if words else 0
    return meant
