"""BM25 twice over: which files of one role match a task, from the index, and then which of their pieces."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import islice
from math import log1p
from typing import NamedTuple

from presets._shared.code.roles import is_aside
from presets.builtin.brief.index import File, Index
from presets.builtin.brief.outline import DEFINES
from presets.builtin.brief.precedents import Precedents
from presets.builtin.brief.scoring import rarity, relative
from presets.builtin.brief.segment import Segment
from presets.builtin.brief.task import Task
from presets.builtin.brief.words import terms_in

USUAL_PIECE_TERMS = 60
# Only so many of the best files by text have their paths looked at.
SHORTLIST = 400
# These bound the time of a long task in a huge project. Its lightest and its commonest terms go first.
MOST_LOOKUPS, FEWEST_TERMS, MOST_POSTINGS = 1000, 30, 40_000
_FOLDER_STANDS_FOR = ("index", "__init__", "mod")


@lru_cache(maxsize=4096)
def _terms_of_part(part: str) -> frozenset[str]:
    return frozenset(terms_in(part.replace("-", "_")))


def own_name(path: str) -> tuple[str, str]:
    """What a file is called, without its extension, and the folder above that."""
    folder, _, name = path.rpartition("/")
    if (stem := name.partition(".")[0]) in _FOLDER_STANDS_FOR:
        folder, _, stem = folder.rpartition("/")
    return stem, folder


def path_terms(path: str) -> tuple[frozenset[str], frozenset[str]]:
    """Those of a file's own name, and those of its folders."""
    stem, folder = own_name(path)
    return _terms_of_part(stem), _terms_of_part(folder)


class _Match(NamedTuple):
    worth: float
    files: int
    postings: dict[Segment, str]


def _text_scores(matches: list[_Match], damping: float) -> dict[str, float]:
    scores: dict[Segment, list[float]] = {}
    room = MOST_POSTINGS
    for worth, files, postings in sorted(matches, key=lambda match: match.files / match.worth):
        for segment, held in postings.items():
            if segment not in scores:
                scores[segment] = [0.0] * len(segment.names)
            sums, lengths = scores[segment], segment.terms
            for at, count in zip(map(ord, held[::3]), map(ord, held[1::3])):
                sums[at] += worth * count / (count + 0.6 + damping * lengths[at])
        if (room := room - files) < 0:
            break
    return {name: score for segment, sums in scores.items() for name, score in zip(segment.names, sums) if score}


class FileSearch:
    """`weights` says what each term of the task is worth in this role, and `plain_weights` the same before its rarity.

    The other tables score files, from 0 to 1.
    """

    def __init__(self, index: Index, role: str, task: Task, precedents: Precedents) -> None:
        self.task, self.precedents = task, precedents
        self.weights, self.plain_weights = dict[str, float](), dict[str, float]()
        entries = index.entries[role]
        pieces, damping = index.pieces(role), 0.9 * len(entries) / max(sum(entries.values()), 1)
        matches = []
        defines: defaultdict[str, float] = defaultdict(float)
        for term, weight in islice(
            task.weights.items(), max(MOST_LOOKUPS // (index.segments(role) or 1), FEWEST_TERMS)
        ):
            if not (postings := index.postings(role, term)):
                continue
            held = "".join(postings.values())
            files, times, spread = len(held) // 3, sum(map(ord, held[1::3])), sum(map(ord, held[2::3]))
            # A term says more if it comes in bursts, and less if the project's commits use it all the time.
            plain = weight**0.7 * (times / spread) ** 0.27 * precedents.usualness(term) ** -0.23
            self.plain_weights[term], self.weights[term] = plain, plain * rarity(spread, pieces)
            worth = 0.7 * plain * rarity(files, len(entries)) + 0.3 * self.weights[term]
            matches.append(_Match(worth, files, postings))
            for name, _ in (homes := index.holders(role, DEFINES + term)):
                defines[name] += self.weights[term] / len(homes) ** 0.5 * (1 if term in task.coded else 0.4)
        self.heaviest = max(self.weights.values(), default=1)
        text = _text_scores(matches, damping)
        self.text, self.defines = relative(text), relative(defines)
        self.named = task.files_among(entries)
        names = [*(name for _, name in heapq.nlargest(SHORTLIST, zip(text.values(), text))), *self.named]
        self._score_paths(names, len(entries))
        self.overall = {name: self._overall(name) + 0.03 * log1p(entries[name]) for name in names}

    def best(self, count: int) -> list[str]:
        return heapq.nlargest(count, self.overall, key=lambda name: (self.overall[name], name))

    def _score_paths(self, names: list[str], total: int) -> None:
        asked = self.task.weights
        paths = {name: path_terms(name) for name in names if self.task.may_share_a_term(name)}
        counts = Counter(term for own, above in paths.values() for term in own | above if term in asked)
        worth = {term: asked[term] * rarity(count, total) for term, count in counts.items()}
        own = {name: sum(worth.get(term, 0) for term in terms) for name, (terms, _) in paths.items()}
        above = {name: sum(worth.get(term, 0) for term in folder - terms) for name, (terms, folder) in paths.items()}
        most = max(4, *own.values(), *above.values(), 0)
        self.name, self.folder = relative(own, most), relative(above, most)
        self._on_topic = {name for name, (own, above) in paths.items() if self.task.topic & (own | above)}

    def _overall(self, name: str) -> float:
        by_path = 0.4 * self.name[name] + 0.25 * self.folder[name] + (name in self.named) - 0.3 * is_aside(name)
        by_path += 0.2 * (name in self._on_topic)
        return self.text[name] + 0.35 * self.defines[name] + by_path


class PieceSearch:
    """Scores by the number of a piece, or for `unit` of a definition.

    `local` weighs a term by its rarity in this file.
    `of_path` counts the terms that the file's path holds too, and that so say little about where in it to look.
    """

    def __init__(self, file: File, search: FileSearch) -> None:
        self.file = file
        self.piece, self.unit, self.local, self.of_path = (defaultdict[int, float](float) for _ in range(4))
        pieces, in_path = file.pieces, frozenset[str]().union(*path_terms(file.name))
        unit_terms: Counter[int] = Counter()
        for piece in pieces:
            unit_terms[piece.unit] += piece.terms
        for term, weight in search.weights.items():
            if term not in file.places:
                continue
            counts, in_units = Counter(file.places[term]), Counter[int]()
            here = search.plain_weights[term] * rarity(len(counts), len(pieces) + 5)
            for mark, count in counts.items():
                number = ord(mark)
                piece = pieces[number]
                share = count / (count + 0.6 + 0.4 * piece.terms / USUAL_PIECE_TERMS)
                in_units[piece.unit] += count
                self.piece[number] += weight * share
                self.local[number] += here * share
                if term in in_path:
                    self.of_path[number] += weight
            for unit, count in in_units.items():
                self.unit[unit] += weight * count / (count + 0.6 + 0.3 * unit_terms[unit] / USUAL_PIECE_TERMS)
