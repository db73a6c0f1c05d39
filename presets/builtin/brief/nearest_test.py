"""The test file that a change would extend, and the test in it to take as a model."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress, repeat
from math import log1p
from operator import contains

from presets._shared.code.languages import family_of_path
from presets._shared.code.roles import TEST
from presets._shared.code.symbols.model import CALLABLE_KINDS
from presets._shared.code.symbols.titled import TESTS
from presets.builtin.brief.excerpts import Part, excerpt, import_lines, label, signatures, span, within
from presets.builtin.brief.index import File, Index
from presets.builtin.brief.outline import CALLS, Unit
from presets.builtin.brief.ranking import Lead
from presets.builtin.brief.scoring import relative
from presets.builtin.brief.search import FileSearch, PieceSearch
from presets.builtin.brief.words import parts_of

IMPORT_BYTES, MODEL_BYTES, CLOSING_LINES = 1000, 1200, 2
FINALISTS, LEADS = 8, 8
# tests/bench/fit_brief.py prints these.
WEIGHTS = {
    "text": 2.07,
    "name": 1.44,
    "folder": 1.49,
    "nearest_test": 1.79,
    "calls": 1.66,
    "same_subject": 1.06,
    "beside_source": 0.46,
    "size": 0.38,
}


def test_part(index: Index, search: FileSearch, leads: Sequence[Lead]) -> Part:
    files = test_files(index, search, leads)
    if not files:
        return ["tests: none found for this code"]
    file = files[0]
    model = _model(match := PieceSearch(file, search), leads)
    imports = import_lines(file, IMPORT_BYTES) if index.roles[file.name] == TEST else []
    note = f"nearest test {label(model)}; add one after {model.end}"
    others = [f"other tests: {' '.join(other.name for other in files[1:3])}"] if files[1:] else []
    return [excerpt(file, [*imports, *signatures(file, model), *_model_lines(match, model)], note), *others]


def _model_lines(match: PieceSearch, model: Unit) -> list[int]:
    """Of a long one, such as a table of cases: its start, the part likest the task, and its end."""
    file, lines = match.file, span(model)
    if len(whole := within(file, lines, MODEL_BYTES)) == len(lines):
        return whole
    inside = [number for number, piece in enumerate(file.pieces) if piece.last in lines]
    likest = [file.pieces[number] for number in heapq.nlargest(1, inside, key=match.piece.__getitem__)]
    part = within(file, [line for piece in likest for line in range(piece.first, piece.last + 1)], MODEL_BYTES // 2)
    return [*within(file, lines, MODEL_BYTES // 3), *part, *lines[-CLOSING_LINES:]]


def test_files(index: Index, search: FileSearch, leads: Sequence[Lead]) -> list[File]:
    """Best first. A Rust file may hold its own tests."""
    signals = test_signals(index, search, leads)
    scores = {file: sum(WEIGHTS[name] * value for name, value in signals[file].items()) for file in signals}
    files = sorted(scores, key=lambda file: (file.name not in search.named, -scores[file]))
    source = leads[0].file
    return [source, *files] if any(unit.is_test for unit in source.units) and not search.named else files


def test_signals(index: Index, search: FileSearch, leads: Sequence[Lead]) -> dict[File, dict[str, float]]:
    chances: defaultdict[str, float] = defaultdict(float)
    for lead in leads:
        chances[lead.file.name] += lead.chance
    calls, alike, beside = (defaultdict[str, float](float) for _ in range(3))
    for lead in leads[:LEADS]:
        for name, count in (callers := index.holders(TEST, CALLS + lead.unit.name)):
            calls[name] += lead.chance * log1p(count) / len(callers) ** 0.5
    tests = index.entries[TEST]
    lowered = list(map(str.lower, tests))
    for source in heapq.nlargest(4, chances, key=chances.__getitem__):
        subject = _subject(source)
        for name in compress(tests, map(contains, lowered, repeat(subject[0]))) if subject else ():
            if _subject(name) == subject:
                alike[name] += chances[source]
                beside[name] += chances[source] * name.startswith(source[: source.rfind("/") + 1])
    family = family_of_path(leads[0].file.name)
    rough = {
        name: search.overall.get(name, 0) + calls[name] + alike[name] for name in {*search.overall, *calls, *alike}
    }
    leading = heapq.nlargest(5 * FINALISTS, rough, key=lambda name: (rough[name], name))
    fitting = [name for name in leading if family_of_path(name) == family and not name.endswith("conftest.py")]
    names = (fitting or leading)[:FINALISTS]
    matches = [PieceSearch(file, search) for file in map(index.file, names) if file.units]
    nearness = relative({match: max(match.unit.values(), default=0) for match in matches})
    return {
        match.file: {
            "text": search.text[name],
            "name": search.name[name],
            "folder": search.folder[name],
            "nearest_test": nearness[match],
            "calls": calls[name] ** 0.5,
            "same_subject": alike[name],
            "beside_source": beside[name],
            "size": log1p(len(match.file.pieces)),
        }
        for name, match in {match.file.name: match for match in matches}.items()
    }


@lru_cache(maxsize=4096)
def _subject(path: str) -> tuple[str, ...]:
    """The same for `cart.py`, `test_cart.py`, `CartTest.java` and `cart/index.test.ts`."""
    for part in reversed(path.split("/")):
        words = tuple(word for word in parts_of(part.partition(".")[0]) if word not in ("test", "spec"))
        if words not in ((), ("index",), ("init",), ("mod",)):
            return words
    return ()


def _is_test(unit: Unit) -> bool:
    if unit.kind in CALLABLE_KINDS:
        return unit.is_test or "test" in unit.qualified.lower()
    return unit.kind in TESTS


def _model(match: PieceSearch, leads: Sequence[Lead]) -> Unit:
    file, scores = match.file, relative(match.unit)
    for lead in leads[:LEADS]:
        for number in {file.pieces[ord(mark)].unit for mark in file.places.get(CALLS + lead.unit.name, "")}:
            scores[number] += lead.chance

    def merit(number: int) -> tuple[bool, bool, float, int]:
        unit = file.units[number]
        is_inner = unit.parent >= 0 and file.units[unit.parent].kind in (*CALLABLE_KINDS, *TESTS)
        return _is_test(unit) and not is_inner, bool(unit.name), scores[number] - len(span(unit)) / 300, unit.end

    return file.units[max(range(len(file.units)), key=merit)]
