"""A transcript read line by line from a byte offset, in bounded memory, while the client may still be writing it."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import BinaryIO, NamedTuple

from _supertool import MEGABYTE, open_regular
from presets._shared.claude.transcript.events import Event, events_of, text_in
from presets._shared.claude.transcript.overhead import Overhead, overhead_of

# Parsing can take nine times a line's size.
MAX_LINE_BYTES = 4 * MEGABYTE
BROKEN, UNKNOWN, TOO_LONG, UNFINISHED = "broken", "unknown", "too long", "unfinished"
_TEXT_KEYS = ("type", "uuid", "timestamp", "sessionId", "agentId", "cwd", "gitBranch")


class Record(NamedTuple):
    """One line. Reading resumes at `end`. `fault` is empty, or says why there are no events; a field may be empty."""

    start: int
    end: int
    fault: str = ""
    events: Sequence[Event] = ()
    type: str = ""
    uuid: str = ""
    timestamp: str = ""
    session: str = ""
    agent: str = ""
    cwd: str = ""
    branch: str = ""
    overhead: Overhead | None = None


def seconds_of(timestamp: str) -> float | None:
    """A record's timestamp as seconds since 1970."""
    try:
        return datetime.fromisoformat(timestamp.replace("Z", "+00:00")).timestamp()
    except (ValueError, OverflowError, OSError):
        return None


def parse_line(line: bytes, start: int = 0) -> Record:
    end = start + len(line)
    try:
        fields = json.loads(line.decode("utf-8", "replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return Record(start, end, BROKEN if line.strip() else "")
    if not isinstance(fields, dict):
        return Record(start, end, BROKEN)
    events = events_of(fields)
    kind, uuid, timestamp, session, agent, cwd, branch = (text_in(fields, key) for key in _TEXT_KEYS)
    fault, overhead = UNKNOWN if events is None else "", None if events else overhead_of(fields)
    return Record(start, end, fault, events or (), kind, uuid, timestamp, session, agent, cwd, branch, overhead)


def read_records(path: str, offset: int = 0, *, live: bool = False) -> Iterator[Record]:
    """The lines from `offset` on, which must be the start of one.

    A last line with no newline is left for the next read if the file is `live`. Otherwise it is parsed, and is
    UNFINISHED if that fails. An offset past the end gives nothing: compare it with the size to notice truncation.
    """
    with open(open_regular(path)[0], "rb", buffering=1 << 16) as file:
        file.seek(offset)
        while line := file.readline(MAX_LINE_BYTES):
            ended = line.endswith(b"\n")
            if not ended and len(line) == MAX_LINE_BYTES:
                ended = _skip_line(file)
                record = Record(offset, file.tell(), TOO_LONG)
            else:
                record = parse_line(line, offset)
            if not ended:
                if not live:
                    yield record._replace(fault=UNFINISHED) if record.fault == BROKEN else record
                return
            offset = record.end
            yield record


def _skip_line(file: BinaryIO) -> bool:
    """Move past the current line, and say whether it had an end."""
    while piece := file.readline(MEGABYTE):
        if piece.endswith(b"\n"):
            return True
    return False
