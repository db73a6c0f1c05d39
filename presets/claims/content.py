"""Line numbers, quotes and headings, checked against what a cited file holds."""

from __future__ import annotations

import html
import re
import unicodedata
from bisect import bisect
from collections import Counter
from functools import cached_property
from itertools import accumulate

from _supertool import one_line, plural, quoted
from presets._shared.render import Unknown
from presets.claims.references import PathUse, headings_of
from presets.claims.verdicts import Contradicted, Verdict

MAX_HEADING_CHARS = 2000
# An invisible mark that some anchors keep after an emoji, and some do not.
_EMOJI_STYLE = "\ufe0f"
_CODE_OR_MARKUP = re.compile(r"(`[^`]*`)|\]\([^()]*\)|</?[A-Za-z][^<>]*>")
_EXPLICIT_ANCHOR = re.compile(r"""(?:\b(?:id|name)=["']|\{#)([^"'}\n]{1,200})["'}]""")


class Content:
    """A file that is cited. A document may cite it many times, so what is derived from it is kept."""

    def __init__(self, lines: list[str], *, markdown: bool) -> None:
        self.lines, self.markdown = [*map(_composed, lines)], markdown

    @cached_property
    def anchors(self) -> set[str]:
        """As the forges make them: a repeated heading gets a number."""
        text = "\n".join(self.lines)
        # From its line, as the outline shortens a long heading.
        slugs = Counter(_slug(self.lines[first - 1]) for _, first, _ in headings_of(text))
        numbered = {f"{slug}-{number}" for slug, count in slugs.items() for number in range(1, count)}
        return {*slugs, *numbered, *_EXPLICIT_ANCHOR.findall(text.lower())}

    @cached_property
    def flowed(self) -> tuple[str, list[int]]:
        """The words with one space after each, and where in that each line starts and the last one ends."""
        rows = ["".join(f"{word} " for word in line.split()) for line in self.lines]
        return "".join(rows), list(accumulate(map(len, rows), initial=0))


def _composed(text: str) -> str:
    """An accent may be saved with its letter or after it, and looks the same."""
    return unicodedata.normalize("NFC", text)


def judge_content(use: PathUse, content: Content) -> Verdict:
    use = use._replace(anchor=_composed(use.anchor), heading=_composed(use.heading), quote=_composed(use.quote))
    if use.first is not None and not 0 < use.first <= use.last <= len(content.lines):
        return Contradicted(f"the file has {plural(len(content.lines), 'line')}")
    if (use.anchor or use.heading) and not content.markdown:
        return Unknown("only a Markdown file has headings to check")
    if use.anchor and use.anchor.lower().replace(_EMOJI_STYLE, "") not in content.anchors:
        return Contradicted(f"no heading gives #{one_line(use.anchor)}")
    if use.heading and _slug(use.heading) not in content.anchors:
        return Contradicted(f"no heading {quoted(use.heading)}")
    return _judge_quote(use, content) if use.quote else "holds"


def _judge_quote(use: PathUse, content: Content) -> Verdict:
    """The parts on either side of an ellipsis are looked for on their own."""
    parts = [" ".join(part.split()) for part in re.split(r"\.\.\.|\u2026", use.quote)]
    text, starts = content.flowed
    if use.first is not None and all(text.find(part, starts[use.first - 1], starts[use.last]) >= 0 for part in parts):
        return "holds"
    places = {part: text.find(part) for part in parts if part}
    if -1 in places.values():
        return Contradicted(f"{quoted(use.quote)} is not in the file")
    if use.first is None:
        return "holds"
    lines = {bisect(starts, at) for part, first in places.items() for at in (first, first + len(part) - 1)}
    return Contradicted(
        f"{quoted(use.quote)} is {f'on line {min(lines)}' if len(lines) == 1 else 'elsewhere'}, not there"
    )


def _slug(heading: str) -> str:
    shown = (
        html.unescape(_CODE_OR_MARKUP.sub(r"\1", heading[:MAX_HEADING_CHARS]))
        .strip("# \t")
        .lower()
        .replace(_EMOJI_STYLE, "")
    )
    kept = (each for each in shown if each.isalnum() or each in "_ -" or unicodedata.category(each)[0] == "M")
    return "".join(kept).replace(" ", "-")
