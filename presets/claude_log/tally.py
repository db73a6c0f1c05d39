"""One pass over transcripts that counts each reply, call and result once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Union

from presets._shared.claude.transcript.events import PERSON, CostState, ModelReply, Prompt, Signal, ToolCall, ToolResult
from presets._shared.claude.transcript.reader import Record
from presets._shared.claude.transcript.usage import NO_USAGE, SeenIds, Usage, UsageLedger

NO_CALL = ToolCall("", "(call not found)", {})
_MOST_AWAITED = 1000


class NewTurn(NamedTuple):
    model: str
    usage: Usage
    timestamp: str


class Exchange(NamedTuple):
    call: ToolCall
    result: ToolResult


Step = Union[NewTurn, Exchange, Prompt, Signal]


class Tally:
    """`stated` is the client's total for the latest file, unless turns follow it or another file began the same way."""

    def __init__(self) -> None:
        self.turns: Counter[str] = Counter()
        self.usage: dict[str, Usage] = {}
        self.calls: Counter[str] = Counter()
        self.errors: Counter[str] = Counter()
        self.prompts = self.refused = self.without_usage = 0
        self.first = self.last = ""
        self.stated: CostState | None = None
        self._ledger, self._seen = UsageLedger(), SeenIds()
        self._awaited: dict[str, ToolCall] = {}

    @property
    def total(self) -> Usage:
        return Usage._make(map(sum, zip(Usage(), *self.usage.values())))

    def count(self, records: Iterable[Record]) -> None:
        for _ in self.steps(records):
            pass

    def steps(self, records: Iterable[Record]) -> Iterator[Step]:
        """Count one file, and pass on what was new in it."""
        self.stated, opening_reply, forked = None, "", False
        self._awaited.clear()
        for record in records:
            if record.events and (stamp := record.timestamp):
                self.first, self.last = min(self.first or stamp, stamp), max(self.last, stamp)
            for event in record.events:
                if isinstance(event, ModelReply):
                    if not opening_reply:
                        opening_reply, forked = event.id, not self._seen.add(f"opened by {event.id}")
                    self.stated = None
                    yield from self._reply(event, record.timestamp)
                elif isinstance(event, ToolCall):
                    self._call(event)
                elif isinstance(event, ToolResult):
                    yield from self._result(event)
                elif isinstance(event, CostState):
                    self.stated = None if forked else event
                elif isinstance(event, (Prompt, Signal)) and self._seen.add(record.uuid):
                    self.prompts += isinstance(event, Prompt) and event.origin == PERSON
                    yield event

    def _reply(self, reply: ModelReply, timestamp: str) -> Iterator[NewTurn]:
        new, added = self._ledger.add(reply.id, reply.usage or NO_USAGE)
        if new or any(added):
            self.usage[reply.model] = self.usage.get(reply.model, NO_USAGE).plus(added)
        if new:
            self.turns[reply.model] += 1
            self.without_usage += reply.usage is None
            yield NewTurn(reply.model, added, timestamp)

    def _call(self, call: ToolCall) -> None:
        if self._seen.add(call.id):
            self.calls[call.name] += 1
            self._awaited[call.id] = call
            if len(self._awaited) > _MOST_AWAITED:
                del self._awaited[next(iter(self._awaited))]

    def _result(self, result: ToolResult) -> Iterator[Exchange]:
        if self._seen.add(result.id and f"result of {result.id}"):
            call = self._awaited.pop(result.id, NO_CALL)
            if result.failed:
                self.errors[call.name] += 1
                self.refused += bool(result.denial)
            yield Exchange(call, result)
