"""The signals of the second round: once all pieces have a chance, each gains from its ties to the likely ones."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from math import fsum, log, sqrt

from presets.builtin.brief.candidates import Candidate
from presets.builtin.brief.index import File
from presets.builtin.brief.scoring import relative
from presets.builtin.brief.search import own_name
from presets.builtin.brief.words import COMMON, key_of

SEEDS, LIKELY_FILE, TELLING_LINE = 12, 0.08, 20


def add_kinship(found: Sequence[Candidate]) -> None:
    """`found` is best first."""
    of_units: defaultdict[tuple[File, int], float] = defaultdict(float)
    of_files: defaultdict[File, float] = defaultdict(float)
    for each in found:
        of_units[each.file, each.piece.unit] += each.chance
        of_files[each.file] += each.chance
    _add_standing(found, of_units, of_files)
    _add_shared_words(found)
    _add_shared_lines(found)
    _add_calls(found, of_units)
    _add_neighbours(found)
    _add_file_uses(found, of_files)


def _add_standing(found: Sequence[Candidate], units: dict[tuple[File, int], float], files: dict[File, float]) -> None:
    """A namesake is the same function for another platform, backend or class."""
    ranks: Counter[File] = Counter()
    best: dict[tuple[File, int], float] = {}
    names: defaultdict[str, float] = defaultdict(float)
    for each in found:
        names[key_of(each.unit.name)] += each.chance
    for each in found:
        ranks[each.file] += 1
        unit, name = (each.file, each.piece.unit), key_of(each.unit.name)
        each.signals |= {
            "first_round": log(each.chance + 1e-5),
            "best_chance": sqrt(found[0].chance),
            "file_chance": log(files[each.file] + 1e-4),
            "rank_in_file": log(ranks[each.file]),
            "rest_of_unit": _root(units[unit] - each.chance),
            "best_of_unit": sqrt(best.setdefault(unit, each.chance)),
            "namesakes": _root(names[name] - units[unit]) if name else 0,
        }


def _add_shared_words(found: Sequence[Candidate]) -> None:
    """By each rare name that a likely piece has too, and by the cosine of all the words."""
    counts = Counter(chain.from_iterable(each.words for each in found))
    squares = {word: log((len(found) + 1) / count) ** 2 for word, count in counts.items()}
    lengths = {each: sqrt(fsum(map(squares.__getitem__, each.words))) + 1 for each in found}
    rare, centre = defaultdict[str, float](float), defaultdict[str, float](float)
    own_rare, own_centre = dict.fromkeys(found, 0.0), dict.fromkeys(found, 0.0)
    for seed in found[:SEEDS]:
        for word in sorted(word for word in seed.words if counts[word] > 1):
            is_name = len(word) > 1 and not word[0].isdigit() and word not in COMMON
            rare[word] += (share := is_name * seed.chance / counts[word])
            own_rare[seed] += share
            centre[word] += (share := seed.chance * squares[word] / lengths[seed])
            own_centre[seed] += share
    names, lent = {}, frozenset(centre)
    for each in found:
        shared = each.words & lent
        names[each] = fsum(map(rare.__getitem__, shared)) - own_rare[each]
        each.signals["alike"] = _root((fsum(map(centre.__getitem__, shared)) - own_centre[each]) / lengths[each])
    for each, share in relative(names).items():
        each.signals["shares_names"] = share


def _add_shared_lines(found: Sequence[Candidate]) -> None:
    """Copied code is changed in every place."""
    lines = {each: {line for line in map(str.strip, each.lines) if len(line) > TELLING_LINE} for each in found}
    for each in found:
        others = [seed.chance * len(lines[seed] & lines[each]) for seed in found[:SEEDS] if seed is not each]
        each.signals["shares_lines"] = sqrt(sum(others))


def _add_calls(found: Sequence[Candidate], chances: dict[tuple[File, int], float]) -> None:
    called, leading = defaultdict[str, float](float), defaultdict[str, float](float)
    for file, unit in heapq.nlargest(SEEDS, chances, key=chances.__getitem__):
        leading[file.units[unit].name] += chances[file, unit]
        for name in {name for piece in file.pieces if piece.unit == unit for name in piece.calls}:
            called[name] += chances[file, unit]
    for each in found:
        each.signals["callee"] = sqrt(called.get(each.unit.name, 0))
        each.signals["caller"] = sqrt(fsum(map(leading.__getitem__, leading.keys() & each.piece.calls)))


def _add_neighbours(found: Sequence[Candidate]) -> None:
    """New code mostly goes after its like."""
    chances = {(each.file, each.number): each.chance for each in found}
    for each in found:
        each.signals["follows"] = sqrt(chances.get((each.file, each.number - 1), 0))
        each.signals["precedes"] = sqrt(chances.get((each.file, each.number + 1), 0))
        each.signals["near"] = sqrt(sum([chances.get((each.file, each.number + step), 0) for step in (-3, -2, 2, 3)]))


def _add_file_uses(found: Sequence[Candidate], chances: dict[File, float]) -> None:
    """A file uses another if it holds that one's name."""
    likely = [file for file, chance in chances.items() if chance > LIKELY_FILE]
    keys = {file: key_of(own_name(file.name)[0]) for file in chances}
    used = {
        file: sum(chances[other] for other in likely if other is not file and key in other.places)
        for file, key in keys.items()
    }
    for each in found:
        each.signals["file_used"] = used[each.file]


def _root(difference: float) -> float:
    """Rounding may leave it just below 0."""
    return sqrt(max(difference, 0))
