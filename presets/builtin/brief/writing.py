"""Where a change is written up: the passage of the docs, and the changelog."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from _supertool import one_line
from presets._shared.code.roles import CHANGELOG, DOC
from presets.builtin.brief.excerpts import Part, excerpt, signatures, within
from presets.builtin.brief.index import File, Index
from presets.builtin.brief.search import FileSearch, PieceSearch

ASKS_FOR_DOCS = re.compile(
    r"(?i)\b(?:docs|(?<!the )(?<!\ba )document(?:ed|ation)?|the documentation|readme|manual|guide|man page)\b"
)
ASKS_FOR_CHANGELOG = re.compile(
    r"(?i)\b(?:change ?log|changeset|release[- ]notes?|news|fragment)\b|(?-i:CHANGES|HISTORY)"
)
PASSAGE_BYTES, ENTRY_BYTES, FINALISTS, TOP_LINES = 1100, 550, 6, 400
TITLE_BYTES, UNASKED_ENTRY_BYTES, HEADING_LINES = 120, 300, 6
_BULLET = re.compile(r" *[-*+] ")
_FRAGMENT = re.compile(
    r"(?i)(?:^|/)(?:change-?(?:s|logs?)(?:\.d)?|\.changeset|news(?:fragments|\.d)?|release-?notes/notes)/[^/]+$"
)
_PAST = re.compile(r"(?i)(?:^|/)(?:releases?|announce|blog|whatsnew)/")
_RELEASE = re.compile(r"(?i)^[#=\[* ]*(?:(?:version|release|v) ?)?(?:\d+\.\d+|unreleased|upcoming|next\b|dev\b|main\b)")


def docs_part(index: Index, search: FileSearch) -> Part:
    names = [name for name in search.best(10 * FINALISTS) if not _is_record(name)][:FINALISTS]
    passages: list[tuple[float, File, int]] = []
    for match in (PieceSearch(index.file(name), search) for name in names):
        boost = 1 + search.overall[match.file.name]
        for number, score in match.piece.items():
            passages.append((boost * (score + match.unit[match.file.pieces[number].unit] / 2), match.file, number))
    if not passages:
        return ["docs: no passage matches"]
    passages.sort(key=lambda passage: -passage[0])
    _, file, number = passages[0]
    piece = file.pieces[number]
    unit = file.units[piece.unit]
    shown = within(file, range(piece.first, unit.end + 1), PASSAGE_BYTES)
    sections = dict.fromkeys((other, other.units[other.pieces[at].unit]) for _, other, at in passages)
    others = [f"{other.name}:{section.head}-{section.end}" for other, section in list(sections)[1:4]]
    part: Part = [excerpt(file, [*signatures(file, unit)[:1], *shown], f"docs, from lines {unit.head}-{unit.end}")]
    return [*part, one_line(f"other docs: {' '.join(others)}")] if others else part


def changelog_part(index: Index, near: str, *, asked: bool) -> Part:
    """The one that is nearest to the source file `near`; less of it unless the task asks for an entry."""
    names = sorted(name for name, role in index.roles.items() if role == DOC)
    fragments = [
        name for name in names if _FRAGMENT.search(name) and not re.search(r"(?i)/(readme|_|index)[^/]*$", name)
    ]
    logs = sorted(filter(CHANGELOG.search, names), key=lambda name: _distance(name, near))
    if fragments:
        return _fragments(index, fragments, asked=asked)
    if not logs:
        return ["changelog: none found"]
    # A page of the docs may do no more than include the real one.
    file = next((file for file in map(index.file, logs[:3]) if len(file.lines) > 8), index.file(logs[0]))
    first = next((number for number, line in file.rows(1, TOP_LINES) if _RELEASE.match(line)), 1)
    # Whoever sees no title wonders what stands above the entry, and reads again.
    title = within(file, range(1, first), TITLE_BYTES)
    entry = within(file, range(first, len(file.lines) + 1), ENTRY_BYTES if asked else UNASKED_ENTRY_BYTES)
    bullet = next((number for number, line in file.rows(first, first + HEADING_LINES) if _BULLET.match(line)), 0)
    shown = [*title, *entry, *range(first, bullet + 1)]  # However long it is, the first item shows the form.
    return [excerpt(file, shown, "changelog, with its first entry")] if shown else [one_line(f"changelog: {file.name}")]


def _fragments(index: Index, names: Sequence[str], *, asked: bool) -> Part:
    folder = Counter(name.rpartition("/")[0] for name in names).most_common(1)[0][0]
    latest = list(map(index.file, sorted(name for name in names if name.rpartition("/")[0] == folder)[-3:]))
    examples = " ".join(file.name.removeprefix(f"{folder}/") for file in latest)
    line = one_line(f"changelog: a file for each change in {folder}/, as {examples}")
    if not asked:
        return [line]
    file = latest[-1]
    return [line, excerpt(file, within(file, range(1, len(file.lines) + 1), ENTRY_BYTES))]


def _is_record(name: str) -> bool:
    return bool(CHANGELOG.search(name) or _FRAGMENT.search(name) or _PAST.search(name))


def _distance(log: str, source: str) -> tuple[bool, int]:
    """Least for the log of the innermost package that holds the source."""
    folder = log[: log.rfind("/") + 1]
    return (False, -len(folder)) if source.startswith(folder) else (True, len(folder))
