"""Token counts, each reply's taken once however many records and files repeat it."""

from __future__ import annotations

import hashlib
import operator
from typing import NamedTuple

_RECENT_REPLIES = 256


class Usage(NamedTuple):
    """`input` leaves out the cached tokens. `hour_write` is the part of `cache_write` that was kept for an hour."""

    input: int = 0
    cache_write: int = 0
    cache_read: int = 0
    output: int = 0
    hour_write: int = 0

    def plus(self, other: Usage) -> Usage:
        return Usage._make(map(operator.add, self, other))

    @property
    def context(self) -> int:
        """All that the model read."""
        return self.input + self.cache_write + self.cache_read


NO_USAGE = Usage()


def count_in(table: object, key: str) -> int:
    value = table.get(key) if isinstance(table, dict) else None
    return value if type(value) is int and 0 <= value < 2**53 else 0


def usage_from(fields: object) -> Usage | None:
    """The `usage` object of a Messages API reply; None if it is not one."""
    if not isinstance(fields, dict) or not type(fields.get("input_tokens")) is type(fields.get("output_tokens")) is int:
        return None
    written = count_in(fields, "cache_creation_input_tokens")
    return Usage(
        count_in(fields, "input_tokens"),
        written,
        count_in(fields, "cache_read_input_tokens"),
        count_in(fields, "output_tokens"),
        min(written, count_in(fields.get("cache_creation"), "ephemeral_1h_input_tokens")),
    )


class SeenIds:
    """A set of ids at 8 bytes each, where a set of strings would take about 150."""

    def __init__(self) -> None:
        self._buckets: dict[int, bytearray] = {}

    def add(self, identity: str) -> bool:
        """Whether the id is new. An empty one always is."""
        digest = hashlib.blake2b(identity.encode("utf-8", "surrogatepass"), digest_size=10).digest()
        bucket = self._buckets.setdefault(int.from_bytes(digest[:2], "big") >> 4, bytearray())
        if identity and digest[2:] in bucket:
            return False
        bucket += digest[2:]
        return True


class UsageLedger:
    """Share one between files: a forked session copies its history with the same ids."""

    def __init__(self) -> None:
        self._seen = SeenIds()
        self._recent: dict[str, Usage] = {}

    def add(self, reply_id: str, usage: Usage) -> tuple[bool, Usage]:
        """Whether the reply is new, and the tokens not yet counted: a later record of it may report more."""
        earlier = self._recent.get(reply_id) if reply_id else None
        if earlier == usage:
            return False, NO_USAGE
        if earlier is not None:
            self._recent[reply_id] = most = Usage._make(map(max, earlier, usage))
            return False, Usage._make(map(operator.sub, most, earlier))
        if not self._seen.add(reply_id):
            return False, NO_USAGE
        self._recent[reply_id] = usage
        if len(self._recent) > _RECENT_REPLIES:
            del self._recent[next(iter(self._recent))]
        return True, usage
