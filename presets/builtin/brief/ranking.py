"""How likely each piece of source is to matter, and which of them are worth their bytes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import exp
from typing import NamedTuple

from presets._shared.code.symbols.model import CALLABLE_KINDS
from presets.builtin.brief.candidates import Candidate, best_files, shortlist, type_of
from presets.builtin.brief.index import File, Index
from presets.builtin.brief.kinship import add_kinship
from presets.builtin.brief.outline import Unit
from presets.builtin.brief.scoring import read_weights, scores_of
from presets.builtin.brief.search import FileSearch
from presets.builtin.brief.signals import add_signals

FINALISTS = 160
# For a line that a traceback names. Commit messages hold too few to fit it.
POINTED_AT = 5.0
# A piece is shown if its chance is at least this for each byte that it takes, and is not dwarfed by the best.
LEAST_CHANCE_PER_BYTE, LEAST_SHARE_OF_BEST = 2.5e-5, 0.01
SMALLEST_PIECE, PIECE_OVERHEAD, FILE_OVERHEAD = 25, 30, 80
# The largest function that is shown whole, and the largest likely one. Of a longer one, only likely slices are.
WHOLE_BYTES, LIKELY_WHOLE_BYTES, LIKELY_CHANCE, SLICE_CHANCE = 2000, 4500, 0.15, 0.01
# For a function or a class that is one of the few that the task names.
NAMED_CHANCE, MOST_NAMED, MOST_TYPES, PLAINLY_MEANT = 0.1, 4, 2, 0.6


class Lead(NamedTuple):
    """A definition, with the chance of all its pieces."""

    file: File
    unit: Unit
    chance: float


def ranked(index: Index, search: FileSearch) -> list[Candidate]:
    """Best first."""
    weights = read_weights()
    return weighed(finalists(described(index, search), search, weights["first"]), search, weights["second"])


def described(index: Index, search: FileSearch) -> list[Candidate]:
    matches = best_files(index, search)
    add_signals(found := shortlist(matches, search), matches, search)
    return found


def finalists(found: Sequence[Candidate], search: FileSearch, table: Mapping[str, Sequence[float]]) -> list[Candidate]:
    add_kinship(best := weighed(found, search, table)[:FINALISTS])
    return best


def weighed(found: Sequence[Candidate], search: FileSearch, table: Mapping[str, Sequence[float]]) -> list[Candidate]:
    scores = scores_of([each.signals for each in found], table)
    for at, each in enumerate(found):
        if any(each.piece.first <= line <= each.piece.last for line in search.named.get(each.file.name, ())):
            scores[at] += POINTED_AT
    best = max(scores, default=0)
    odds = [exp(score - best) for score in scores]
    total = sum(odds)
    for each, weight in zip(found, odds):
        each.chance = weight / total
    return sorted(found, key=lambda each: -each.chance)


def leads_of(found: Sequence[Candidate]) -> list[Lead]:
    chances: defaultdict[tuple[File, Unit], float] = defaultdict(float)
    for each in found:
        chances[each.file, each.unit] += each.chance
    return sorted((Lead(*key, chance) for key, chance in chances.items()), key=lambda lead: -lead.chance)


def chosen_pieces(found: Sequence[Candidate], room: int, *, wide: bool) -> dict[File, set[int]]:
    """The numbers of the pieces to show, the likeliest file first. With `wide`, as many as fit."""
    chosen: dict[File, set[int]] = {each.file: set() for each in found}
    for worth, file, numbers in sorted(_wishes(found, wide=wide), key=lambda wish: -wish[0]):
        size = _size(file, numbers - chosen[file]) + (0 if chosen[file] else FILE_OVERHEAD)
        if size <= room and (worth >= LEAST_CHANCE_PER_BYTE or wide or not any(chosen.values())):
            chosen[file] |= numbers
            room -= size
    return {file: numbers for file, numbers in chosen.items() if numbers}


def _wishes(found: Sequence[Candidate], *, wide: bool) -> Iterator[tuple[float, File, set[int]]]:
    """Sets of pieces, each with its chance for a byte. A function comes whole, since a slice has to be read again."""
    named = {each.unit for each in found if each.signals["name_written"] == 1 or each.signals["name_qualified"]}
    least = 0 if wide else LEAST_SHARE_OF_BEST * found[0].chance
    unsliced: set[tuple[File, int]] = set()
    for lead in leads_of(found):
        if lead.unit.kind not in CALLABLE_KINDS or not (numbers := _whole(lead)):
            continue
        size = _size(lead.file, numbers)
        chance = lead.chance + (NAMED_CHANCE if lead.unit in named and len(named) <= MOST_NAMED else 0)
        if size <= (LIKELY_WHOLE_BYTES if chance >= LIKELY_CHANCE else WHOLE_BYTES) and chance >= least:
            yield chance / size, lead.file, numbers
            unsliced.update((lead.file, number) for number in numbers if size <= WHOLE_BYTES)
    yield from _wishes_for_types(found)
    for each in found:
        is_slice = each.unit.kind in CALLABLE_KINDS and each.piece.comments < each.piece.filled
        is_faint = each.chance < least or each.piece.size < SMALLEST_PIECE
        is_needless = is_slice and not wide and ((each.file, each.number) in unsliced or each.chance < SLICE_CHANCE)
        if each is found[0] or not (is_faint or is_needless):
            yield each.chance / _size(each.file, {each.number}), each.file, {each.number}


def _wishes_for_types(found: Sequence[Candidate]) -> Iterator[tuple[float, File, set[int]]]:
    """A short class that the task speaks of comes whole. What is to be added to it has no words there yet."""
    meant = sorted((each for each in found if each.type_meant >= PLAINLY_MEANT), key=lambda each: -each.type_meant)
    for file, name in list(dict.fromkeys((each.file, type_of(each.unit)) for each in meant))[:MOST_TYPES]:
        inside = [(at, piece) for at, piece in enumerate(file.pieces) if type_of(file.units[piece.unit]) == name]
        numbers = {at for at, piece in inside if piece.comments < piece.filled}
        if 0 < (size := _size(file, numbers)) <= LIKELY_WHOLE_BYTES:
            yield NAMED_CHANCE / size, file, numbers


def _size(file: File, numbers: set[int]) -> int:
    return sum(file.pieces[number].size + PIECE_OVERHEAD for number in numbers)


def _whole(lead: Lead) -> set[int]:
    """Without its long comments, which have to earn their own place."""
    return {
        number
        for number, piece in enumerate(lead.file.pieces)
        if lead.unit.start <= piece.last and piece.first <= lead.unit.end and piece.comments < piece.filled
    }
