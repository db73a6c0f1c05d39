"""A log of any size as clean, numbered lines, in bounded memory."""

from __future__ import annotations

import io
import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import BinaryIO, Callable, NamedTuple

from _supertool import sniff

CHUNK_CHARS = 1 << 16
LINE_CHARS = 1000
BLOCK_END_LINES = 150  # a longer block keeps this many lines from each end

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]{0,40}[ -/]?[@-~]|\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\)|\(B)?|[\x00\x07\x08]")
_SPELLED_COLOUR = re.compile(r"\^\[\[[\d;]{0,40}[mK]")  # as `gh run view --log` prints one
_LABEL, _STAMP = r"[^\t\n]{1,200}\t[^\t\n]{1,200}\t", r"\ufeff?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6,7}Z "
GH_LABEL = re.compile(f"^{_LABEL}{_STAMP}", re.MULTILINE)  # `gh run view --log` puts the job and the step in front
_CI_TIMESTAMP = re.compile(rf"^(?:{_LABEL})??{_STAMP}(?:\d\d[OE][ +])?", re.MULTILINE)
_PACKAGE_LABEL = re.compile(r"^(?:[\w@.-]+/[\w./-]+ |[\w@/.-]+:)test: ", re.MULTILINE)  # of pnpm -r and turbo


class Block(NamedTuple):
    head: re.Match[str]
    body: list[str]
    first: int  # log lines, counted from 1
    last: int


class Log:
    """Can be read any number of times. Lines end at LF, CRLF or CR, so line N here is line N for `read` and `out`."""

    def __init__(self, opener: Callable[[], BinaryIO]) -> None:
        self._opener = opener

    @classmethod
    def of_file(cls, path: str) -> Log:
        return cls(lambda: open(path, "rb"))

    def chunks(self) -> Iterator[str]:
        """Runs of whole lines without colours and CI timestamps; each ends with a newline."""
        return map(cleaned, self.raw_chunks())

    def count_lines(self) -> int:
        return sum(chunk.count("\n") for chunk in self.raw_chunks())

    def raw_chunks(self) -> Iterator[str]:
        with self._opener() as raw:
            encoding, mark = sniff(raw.read(4)) or ("", b"")
            raw.seek(len(mark))
            stream = io.TextIOWrapper(raw, encoding or "utf-8", "replace")
            while text := stream.read(CHUNK_CHARS):
                text += stream.readline(4 * LINE_CHARS)
                if not text.endswith("\n"):
                    _skip_line(stream)
                    text += "\n"
                yield text

    def lines(self) -> Iterator[str]:
        for chunk in self.chunks():
            yield from split(chunk)

    def blocks(self, boundary: re.Pattern[str]) -> Iterator[Block]:
        """Each line that matches `boundary`, with the lines up to the next one."""
        head, first, number = None, 0, 0
        start: list[str] = []
        end: deque[str] = deque(maxlen=BLOCK_END_LINES)
        for number, line in enumerate(self.lines(), 1):
            if found := boundary.match(line):
                if head:
                    yield Block(head, [*start, *end], first, number - 1)
                head, first, start = found, number, []
                end.clear()
            elif len(start) < BLOCK_END_LINES:
                start.append(line)
            else:
                end.append(line)
        if head:
            yield Block(head, [*start, *end], first, number)


class Part(Log):
    """Some ranges of a log's lines, in order. The lines before and between them are blank, so the numbers stay."""

    def __init__(self, whole: Log, spans: Sequence[tuple[int, int]]) -> None:
        self._whole, self._spans = whole, spans

    def raw_chunks(self) -> Iterator[str]:
        done, end = 0, self._spans[-1][1]
        for chunk in self._whole.raw_chunks():
            start, done = done + 1, done + chunk.count("\n")
            kept = [""] * (min(done, end) - start + 1)
            for first, last in self._spans:
                if first <= done and last >= start:
                    inside = slice(max(first - start, 0), min(last, done) - start + 1)
                    kept[inside] = chunk.split("\n")[inside]
            yield "".join(f"{line}\n" for line in kept)
            if done >= end:
                return


def split(chunk: str) -> list[str]:
    return [line[:LINE_CHARS].rstrip() for line in chunk.split("\n")[:-1]]


def _skip_line(stream: io.TextIOWrapper) -> None:
    while (rest := stream.readline(CHUNK_CHARS)) and not rest.endswith("\n"):
        pass


def cleaned(text: str) -> str:
    if any(control in text for control in "\x1b\x00\x07\x08"):
        text = _ESCAPES.sub("", text)
    if "^[[" in text:
        text = _SPELLED_COLOUR.sub("", text)
    if "test: " in text:
        text = _PACKAGE_LABEL.sub("", text)
    return _CI_TIMESTAMP.sub("", text) if "Z " in text else text
