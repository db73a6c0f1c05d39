"""The signals of the first round: what a candidate, its definition, its file and the task are like."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from math import log, log1p, sqrt

from presets._shared.code.roles import is_aside
from presets._shared.code.symbols.model import CALLABLE_KINDS
from presets.builtin.brief.candidates import Candidate, highest, name_weight, owner_of
from presets.builtin.brief.index import File
from presets.builtin.brief.search import FileSearch, PieceSearch, own_name, path_terms
from presets.builtin.brief.task import Task
from presets.builtin.brief.words import COMMON, key_of, parts_of, words_in

# New code goes to other places than a repair does.
_KINDS = {
    "task_adds": r"\b(?:feat|add|support|allow|implement|introduce|expose|new)",
    "task_mends": r"\b(?:fix|bug|crash|prevent|avoid|handle|don.t|correct)",
    "task_tidies": r"\b(?:refactor|remove|rename|deprecate|drop|replace|move|clean)",
}
_DECLARATIONS = (".h", ".hpp", ".d.ts", ".pyi")
_RAISES = frozenset("raise throw panic Err Errorf warn".split())


def add_signals(found: Sequence[Candidate], matches: dict[File, PieceSearch], search: FileSearch) -> None:
    best_piece = highest(match.piece for match in matches.values())
    best_unit = highest(match.unit for match in matches.values())
    best_local = highest(match.local for match in matches.values())
    homes = Counter(unit.name for file in matches for unit in file.units)
    of_task = _task_signals(search.task, found)
    of_files = {file: of_task | _file_signals(match, search, best_piece) for file, match in matches.items()}
    of_units: dict[tuple[File, int], dict[str, float]] = {}
    all_words = sum(search.weights.values()) or 1
    for each in found:
        file, number, unit, match = each.file, each.number, each.piece.unit, matches[each.file]
        if (file, unit) not in of_units:
            of_units[file, unit] = of_files[file] | _name_signals(each, search, homes)
        each.signals = {
            **of_units[file, unit],
            "piece": match.piece.get(number, 0) / best_piece,
            "piece_covers": sqrt(match.piece.get(number, 0) / all_words),
            "unit": match.unit.get(unit, 0) / best_unit,
            "unit_covers": sqrt(match.unit.get(unit, 0) / all_words),
            "local": match.local.get(number, 0) / best_local,
            "local_root": sqrt(match.local.get(number, 0) / best_local),
            "beside": max(match.piece.get(number - 1, 0), match.piece.get(number + 1, 0)) / best_piece,
            "of_path": match.of_path.get(number, 0) / all_words,
            **_shape_signals(each),
            **search.precedents.of_lines(file.name, each.lines),
        }
    _add_quotations(found, search.task)
    _add_exact_words(found, search.task)


def _task_signals(task: Task, found: Sequence[Candidate]) -> dict[str, float]:
    unknown = [name for name in task.identifiers if not any(name in each.words for each in found)]
    return {
        **{kind: bool(re.search(pattern, task.opening.lower())) for kind, pattern in _KINDS.items()},
        "task_terms": log(len(task.weights) or 1),
        "task_names": log1p(len(task.identifiers)),
        "task_new_names": log1p(len(unknown)),
    }


def _file_signals(match: PieceSearch, search: FileSearch, best_piece: float) -> dict[str, float]:
    name, task = match.file.name, search.task
    own, bare = path_terms(name)[0], re.sub("[-_]", "", own_name(name)[0].lower())
    return {
        "file_text": search.text[name],
        "file_best_piece": max(match.piece.values(), default=0) / best_piece,
        "file_overall": search.overall[name],
        "file_name": search.name[name],
        "file_name_covered": (len(own & task.lead) + len(own & task.weights.keys())) / 2 / max(len(own), 1),
        "file_name_written": (bare in task.bare_words) * log1p(len(bare)),
        "file_name_opens": (bare in task.bare_opening) * log1p(len(bare)),
        "file_folder": search.folder[name],
        "file_named": name in search.named,
        "file_size": log1p(len(match.file.pieces)),
        "file_depth": min(name.count("/"), 8),
        "file_aside": is_aside(name),
        "file_declares": name.endswith(_DECLARATIONS),
        **search.precedents.of_file(name),
    }


def _name_signals(each: Candidate, search: FileSearch, homes: Counter[str]) -> dict[str, float]:
    unit, task, owner = each.unit, search.task, owner_of(each.unit)
    parts, dotted = parts_of(unit.name), f"{owner}.{unit.name}".lower()
    return {
        "name_covered": sum(part in task.weights for part in parts) / max(len(parts), 1),
        "name_weight": log1p(name_weight(unit, search)),
        "name_written": (unit.name in task.identifiers) / homes[unit.name] ** 0.5,
        "name_qualified": bool(owner) and any(name.lower().endswith(dotted) for name in task.names),
        "owner_weight": search.weights.get(key_of(owner), 0) / search.heaviest,
        "nameless": not unit.name,
        "callable": unit.kind in CALLABLE_KINDS,
    }


def _shape_signals(each: Candidate) -> dict[str, float]:
    piece, text = each.piece, each.text
    indents = len(text) - sum(map(len, map(str.lstrip, each.lines))) - len(each.lines) + 1
    return {
        "lines": log(piece.filled),
        "size": log(piece.size),
        "terms": log1p(piece.terms),
        "indent": log1p(indents / piece.filled),
        "comments": piece.comments / piece.filled,
        "imports": piece.imports / piece.filled,
        "assigns": min((text.count(" = ") + text.count(":=")) / piece.filled, 1),
        "commas": text.count(",\n") / piece.filled,
        "branches": log1p(piece.branches),
        "calls": log1p(len(piece.calls)),
        "raises": not _RAISES.isdisjoint(each.words),
    }


def _add_quotations(found: Sequence[Candidate], task: Task) -> None:
    texts = [each.text for each in found]
    everything = "\0".join(texts)
    for signal, needles in (("quoted", task.literals), ("spelled", sorted({*task.identifiers, *task.names}))):
        scores = [0.0] * len(found)
        for needle in needles:
            holders = [at for at, text in enumerate(texts) if needle in text] if needle in everything else []
            for at in holders:
                scores[at] += len(holders) ** -0.7
        for each, score in zip(found, scores):
            each.signals[signal] = log1p(score)


def _add_exact_words(found: Sequence[Candidate], task: Task) -> None:
    """The same word, with its ending and its case, says more than the same stem."""
    asked = {word for word in words_in(task.text) if len(word) > 2 and word.lower() not in COMMON}
    shared = [sorted(asked & each.words) for each in found]
    counts = Counter(word for words in shared for word in words)
    for each, words in zip(found, shared):
        each.signals["exact"] = log1p(sum([counts[word] ** -0.5 for word in words]))
