"""What is kept of a flagged call: always the parts that the rules matched, however far down they stand."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from _supertool import one_line
from presets._shared.redact import redact
from presets.supervisor.findings import Finding

Span = tuple[int, int]

EVIDENCE_CHARACTERS = 2000
_MOST_CLUES, _MOST_PARTS = 40, 12
_END_CHARACTERS = 200
# One simple command, or as many whole words of a longer one as a line of an answer shows.
_PART = re.compile(r"[^\s;&|](?:\\\n|[^\n;&|]){0,119}(?![^\s;&|])|[^\s;&|]{1,120}")
_REST_OF_COMMAND = re.compile(r"(?:\\\n|[^\n;&|])*")
_OPTION = re.compile(r"(?<=\s)--?[A-Za-z][\w-]{0,40}")
_WORD = re.compile(r"[\w.-]+")


def with_evidence(finding: Finding, text: str) -> Finding:
    """`text` is the whole call. It is redacted before anything is cut, since half a secret matches no pattern."""
    clean = redact(text)
    spans = _best_parts(clean, finding.clues[:_MOST_CLUES])
    matched = "\n".join(clean[start:end].strip() for start, end in spans)
    return finding._replace(evidence=_around(clean, spans), matched=matched)


def _best_parts(text: str, clues: Sequence[str]) -> list[Span]:
    """For each clue, the part that has most of its rare words. A rule cites a command unquoted and expanded."""
    uses = Counter(_WORD.findall(text))
    parts = [(part.span(), set(_WORD.findall(part[0]))) for part in _PART.finditer(text)]
    spans: dict[Span, None] = {}
    for clue in clues:
        wanted = set(_WORD.findall(clue))
        scores = ((sum(1 / uses[word] for word in wanted & words), -len(words), span) for span, words in parts)
        score, _, span = max(scores, default=(0, 0, (0, 0)))
        if score:
            spans[span] = None
    options = (option for _, end in spans for option in _options_after(text, end))
    apart = [(start, end) for start, end in options if not any(first <= start < last for first, last in spans)]
    return sorted([*spans, *dict.fromkeys(apart)][:_MOST_PARTS])


def _options_after(text: str, at: int) -> list[Span]:
    """What makes a command destructive, such as --force, can follow any number of arguments."""
    rest = _REST_OF_COMMAND.match(text, at)
    options = {found[0]: found.span() for found in _OPTION.finditer(text, at, rest.end() if rest else at)}
    return list(options.values())[:_MOST_PARTS]


def _around(text: str, spans: list[Span]) -> str:
    """The start, the end, and each span with what surrounds it. Each gap is counted."""
    if len(text) <= EVIDENCE_CHARACTERS:
        return text
    spare = EVIDENCE_CHARACTERS - 2 * _END_CHARACTERS - sum(end - start for start, end in spans)
    margin = spare // max(2 * len(spans), 2)
    ends = _END_CHARACTERS if spans else _END_CHARACTERS + margin
    kept = [(0, ends), *((start - margin, end + margin) for start, end in spans), (len(text) - ends, len(text))]
    pieces, done = [], 0
    for start, end in kept:
        if start > done:
            pieces.append(f"\n... (+{start - done} chars)\n")
        pieces.append(text[max(start, done) : end])
        done = max(done, end)
    return "".join(pieces)


def gist(evidence: str, matched: str, width: int) -> str:
    """One line: all the evidence if it fits, else the parts that matched."""
    evidence = evidence.strip()
    if len(evidence) <= width or not matched:
        return one_line(evidence, width)
    parts = matched.split("\n")
    before, after = ("" if evidence.startswith(parts[0]) else "... "), ("" if evidence.endswith(parts[-1]) else " ...")
    return one_line(f"{before}{' ... '.join(parts)}{after}", len(matched) + width)
