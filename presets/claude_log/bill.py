"""Splits what each request was billed among the things that it carried.

A request's context is a stack: the client's prefix, the conversation up to the request before, that request's answer,
and what has been shown since. It is billed as a stack too: read from the cache, written to it, or neither. Laying one
over the other gives parts that add up to the bill.
"""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from _supertool import byte_size
from presets._shared.claude.transcript.events import PERSON, Event, ModelReply, ModelText, Prompt, Signal, ToolCall
from presets._shared.claude.transcript.prices import Price, price_of
from presets._shared.claude.transcript.reader import Record
from presets._shared.claude.transcript.usage import NO_USAGE, Usage, UsageLedger

BYTES_PER_TOKEN = 3.5
PARTS = PREFIX, SHOWN, TYPED, THINKING, AGAIN = (
    "the client's prefix",
    "bytes shown",
    "bytes typed",
    "thinking",
    "context read again",
)
LAPSED, OLD_TASKS = "lapsed cache", "earlier prompts"


def overlay(layers: Sequence[tuple[str, float]], rates: Sequence[tuple[int, float]]) -> Iterator[tuple[str, float]]:
    """Dollars for each layer (name, where it ends), under stretches of (tokens, dollars per million) from the start."""
    start = 0.0
    for name, end in layers:
        end, low, cost = max(start, end), 0, 0.0
        for tokens, rate in rates:
            if tokens and low < end and start < low + tokens:
                cost += (min(end, low + tokens) - max(start, low)) * rate
            low += tokens
        yield name, cost / 1e6
        start = end


class _Reply:
    """`usage` is the whole reply's, and `unbilled` the part that no other file has counted."""

    def __init__(self, identity: str, model: str) -> None:
        self.id, self.model = identity, model
        self.usage = self.unbilled = NO_USAGE
        self.typed_bytes = self.stated_thinking = 0
        self.thought = False
        self.typed_in_vain: Counter[str] = Counter()
        self.avoidable: Counter[str] = Counter()

    @property
    def thinking_share(self) -> float:
        """Thinking is mostly not on record, so without a count it is what the visible bytes leave over."""
        output = self.usage.output
        left_over = max(0.0, output - self.typed_bytes / BYTES_PER_TOKEN) if self.thought else 0
        return min(1.0, (self.stated_thinking or left_over) / output) if output else 0


class _Conversation:
    """Sizes in tokens. `opening` is what the first request held beside the prefix.

    `prefix_rate` is what one token of the prefix has cost so far, and `avoidable` holds bytes by cause.
    """

    def __init__(self) -> None:
        self.prefix: float | None = None
        self.opening = self.prefix_rate = 0.0
        self.before_prompt = 0
        self.last = _Reply("", "")
        self.tools: dict[str, int] = {}
        self.avoidable: Counter[str] = Counter()


class Bill:
    """All in dollars, for the models that have a price; `unpriced` counts the other replies.

    `avoidable` is what each cause of waste cost, and `by_tool` what each tool's definition did.
    """

    def __init__(self, prices: Mapping[str, Price]) -> None:
        self.parts: dict[str, float] = dict.fromkeys(PARTS, 0.0)
        self.avoidable: defaultdict[str, float] = defaultdict(float)
        self.by_tool: defaultdict[str, float] = defaultdict(float)
        self.unpriced = 0
        self._prices, self._ledger = prices, UsageLedger()
        self._talk = _Conversation()
        self._reply: _Reply | None = None

    @property
    def total(self) -> float:
        return sum(self.parts.values())

    def watch(self, records: Iterable[Record]) -> Iterator[Record]:
        """Pass on the records of one conversation, and bill them on the way."""
        self._talk = talk = _Conversation()
        for record in records:
            if record.overhead:
                talk.tools = record.overhead.tools or talk.tools
                talk.opening += record.overhead.from_hooks / BYTES_PER_TOKEN
            for event in record.events:
                self._note(event)
            yield record
        self._close()
        sizes = {name: size / BYTES_PER_TOKEN for name, size in talk.tools.items()}
        fitting = min(1, (talk.prefix or 0) / (sum(sizes.values()) or 1))
        for name, tokens in sizes.items():
            self.by_tool[name] += tokens * fitting * talk.prefix_rate

    def waste(self, cause: str, size: int, *, typed: bool = False) -> None:
        """Bytes of the current reply or its results that were not needed, and that later requests carry."""
        if (reply := self._reply) and size > 0:
            reply.avoidable[cause] += size
            if typed:
                reply.typed_in_vain[cause] += size

    def _note(self, event: Event) -> None:
        if isinstance(event, ModelReply):
            if self._reply is None or event.id != self._reply.id:
                self._close()
                self._reply = _Reply(event.id, event.model)
            reply, usage = self._reply, event.usage or NO_USAGE
            # Each block of a reply is a record of its own, mostly with the same counts.
            if usage != reply.usage or not event.id:
                reply.unbilled = reply.unbilled.plus(self._ledger.add(event.id, usage)[1])
                reply.usage = Usage._make(map(max, reply.usage, usage))
            reply.stated_thinking = max(reply.stated_thinking, event.thinking_tokens)
            reply.thought |= event.thought
        elif isinstance(event, ModelText) and self._reply:
            self._reply.typed_bytes += byte_size(event.text)
        elif isinstance(event, ToolCall) and not event.early and self._reply and self._reply.thought:
            self._reply.typed_bytes += len(json.dumps(event.input))
        elif isinstance(event, Prompt):
            self._talk.opening += byte_size(event.text) / BYTES_PER_TOKEN
            if event.origin == PERSON:
                self._close()
                self._talk.before_prompt = self._talk.last.usage.context
        elif isinstance(event, Signal) and event.subtype == "compact_boundary":
            self._close()
            self._talk.last, self._talk.before_prompt = _Reply("", ""), 0
            self._talk.avoidable.clear()

    def _close(self) -> None:
        reply, talk, self._reply = self._reply, self._talk, None
        if reply is None:
            return
        if talk.prefix is None and reply.usage.context:
            talk.prefix = max(0.0, reply.usage.context - talk.opening)
        if reply.usage.context and talk.last.avoidable:
            # Bytes only estimate tokens, so no waste counts for more than the context really grew by.
            grown = int(max(0, reply.usage.context - talk.last.usage.context) * BYTES_PER_TOKEN)
            talk.last.avoidable &= Counter(dict.fromkeys(talk.last.avoidable, grown))
        if (price := price_of(self._prices, reply.model)) is None:
            self.unpriced += 1
        else:
            self._charge(reply, price.at(reply.usage.context))
        if reply.usage.context:
            talk.avoidable.update(talk.last.avoidable)
            talk.last = reply

    def _charge(self, reply: _Reply, price: Price) -> None:
        talk, used = self._talk, reply.unbilled
        last, prefix = talk.last, talk.prefix or 0
        rates = [
            (used.cache_read, price.cache_read),
            (used.hour_write, price.hour_write),
            (used.cache_write - used.hour_write, price.cache_write),
            (used.input, price.input),
        ]
        old, answered = max(prefix, last.usage.context), last.usage.output
        thought = answered * last.thinking_share
        layers = [(PREFIX, prefix), (AGAIN, old), (THINKING, old + thought), (TYPED, old + answered)]
        costs = dict(overlay([*layers, (SHOWN, used.context)], rates))
        output = used.output * price.output / 1e6
        costs[THINKING] += output * reply.thinking_share
        costs[TYPED] += output * (1 - reply.thinking_share)
        for part, cost in costs.items():
            self.parts[part] += cost
        for cause, size in reply.typed_in_vain.items():
            self.avoidable[cause] += min(size / BYTES_PER_TOKEN, used.output) * price.output / 1e6
        if not used.context:
            return
        talk.prefix_rate += costs[PREFIX] / prefix if prefix else 0
        self.avoidable[OLD_TASKS] += dict(overlay([(PREFIX, prefix), (AGAIN, talk.before_prompt)], rates))[AGAIN]
        if used.cache_read < min(old, used.context) / 2:
            self.avoidable[LAPSED] += costs[AGAIN] - max(0, min(old, used.context) - prefix) * price.cache_read / 1e6
        for sizes, rate in ((last.avoidable, price.cache_write), (talk.avoidable, price.cache_read)):
            for cause, size in sizes.items():
                self.avoidable[cause] += size / BYTES_PER_TOKEN * rate / 1e6
