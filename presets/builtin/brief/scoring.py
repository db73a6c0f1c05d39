"""The arithmetic of scores. tests/bench/fit_brief.py fits the weights to real changes, and writes their file."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import log
from operator import itemgetter, mul
from typing import TypeVar

from _supertool import parse_json, read_bytes

Key = TypeVar("Key")
WEIGHTS_PATH = os.path.join(os.path.dirname(__file__), "weights.json")
# The rows of a table that are no signal's: each sum's constant, and what each sum counts for in the score.
CONSTANT, WORTH = "+", "*"


def rarity(count: int, total: int) -> float:
    return log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))


def relative(scores: Mapping[Key, float], least: float = 1e-9) -> defaultdict[Key, float]:
    """As shares of the highest."""
    most = max(least, max(scores.values(), default=0))
    return defaultdict(float, {key: score / most for key, score in scores.items()})


def read_weights() -> dict[str, dict[str, list[float]]]:
    """A table for each round. A signal's row has its weight in each sum, the plain one first."""
    tables: dict[str, dict[str, list[float]]] = parse_json(read_bytes(WEIGHTS_PATH).decode())
    return tables


def scores_of(signals: Sequence[Mapping[str, float]], table: Mapping[str, Sequence[float]]) -> list[float]:
    """A weighted sum, plus a few that count only while they are above 0, so that one signal can depend on another."""
    names = [name for name in table if name not in (CONSTANT, WORTH)]
    plain, *others = zip(*(table[name] for name in names))
    gated = list(zip(others, table[CONSTANT][1:], table[WORTH][1:]))
    scores = []
    for values in map(itemgetter(*names), signals):
        score = sum(map(mul, plain, values))
        for weights, constant, worth in gated:
            if (total := sum(map(mul, weights, values), constant)) > 0:
                score += worth * total
        scores.append(score)
    return scores
