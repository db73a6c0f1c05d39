"""What tokens cost at list price. The prices are data, in prices.json."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from _supertool import HOME, parse_json, read_bytes
from presets._shared.claude.transcript.usage import Usage

# A provider's prefix, then the name, then a date, a provider's version or a context size.
_MODEL_NAME = re.compile(r"(?:[\w.-]*[./])?(claude-.+?)(?:[-@]\d{8})?(?:-v\d+(?::\d+)?)?(?:\[\w+\])?")


class Price(NamedTuple):
    """US dollars per million tokens. A request with a context over `long_above` pays `long_factor` times as much."""

    input: float
    output: float
    cache_write: float
    hour_write: float
    cache_read: float
    long_above: float = 0
    long_factor: float = 1

    def at(self, context: int) -> Price:
        """The rates for a request of this size."""
        if context <= self.long_above or self.long_factor == 1:
            return self
        return Price(*(rate * self.long_factor for rate in self[: len(_RATES)]))

    def of(self, usage: Usage) -> float:
        """The cost of one request."""
        rate = self.at(usage.context)
        written = (usage.cache_write - usage.hour_write) * rate.cache_write + usage.hour_write * rate.hour_write
        return (
            usage.input * rate.input + written + usage.cache_read * rate.cache_read + usage.output * rate.output
        ) / 1e6


_RATES = [name for name in Price._fields if name not in Price._field_defaults]


def load_prices(overrides: Mapping[str, Any] | None = None) -> dict[str, Price]:
    """The shipped prices, and the user's over them. A faulty entry is a ValueError that names it."""
    shipped = parse_json(
        read_bytes(os.path.join(HOME, "presets", "_shared", "claude", "transcript", "prices.json")).decode()
    )
    return {model: _price(model, entry) for model, entry in {**shipped, **(overrides or {})}.items()}


def _price(model: str, entry: Any) -> Price:
    sound = isinstance(entry, dict) and entry.keys() in (set(_RATES), set(Price._fields))
    if not sound or not all(type(rate) in (int, float) and 0 <= rate < 1e9 for rate in entry.values()):
        raise ValueError(f"the price of {model} needs exactly these numbers: {', '.join(_RATES)}")
    return Price(**entry)


def price_of(prices: Mapping[str, Price], model: str) -> Price | None:
    """None for a model with no known price, which is never the same as free."""
    if model in prices:
        return prices[model]
    plain = _MODEL_NAME.fullmatch(model[:200])
    return prices.get(plain[1]) if plain else None
