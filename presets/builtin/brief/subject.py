"""Whether a prompt that may need code is about this project's."""

from __future__ import annotations

import re

from presets._shared.code.roles import SOURCE, TEST
from presets.builtin.brief.finding import Finding
from presets.builtin.brief.need import FEWEST_TERMS, subject_terms
from presets.builtin.brief.outline import DEFINES
from presets.builtin.brief.search import path_terms
from presets.builtin.brief.task import Task
from presets.builtin.brief.words import key_of, parts_of

LEADS, ENOUGH_TERMS, LEAST_SHARE = 3, 4, 0.4
# A term counts once for being in the definition, and again for being in its name or path.
ENOUGH_POINTS, CODE_WORD_POINTS = 5, 2
_ABOUT_CODE = re.compile(
    r"(?i)\b(?:fix|add|implement|support|allow|make|change|remove|drop|rename|refactor|replace|extract|move|deprecate"
    r"|handle[sd]?|rais(?:e[sd]?|ing)|throws?|return(?:s|ed)?|accepts?|rejects?|ignore[sd]?|should(?:n't)?|instead"
    r"|fail(?:s|ed|ing)?|crash(?:es|ed)?|hangs?|leaks?|br(?:eaks?|oken?)|wrong|incorrect(?:ly)?|bug|error|slow"
    r"|does ?n[o']t|is ?n[o']t|can ?n?[o']t|never|where|which (?:function|class|method|module|file|code)"
    r"|how (?:does|do we|is|are)|why (?:does|do|is|are)|what happens|walk me"
    r"|speed up|optimi[sz]e|simplify|tests? for)\b"
)


def is_about(finding: Finding, task: Task) -> bool:
    """Whether the text names something in the project, or speaks of code in words that one definition holds."""
    index = finding.index
    if not finding.leads:
        return False
    if task.files_among([*index.entries[SOURCE], *index.entries[TEST]]):
        return True
    for name in (name.rpartition(".")[2] for name in task.names):
        homes = sorted(index.holders(SOURCE, DEFINES + key_of(name)))[:5]
        if any(name in line for home, _ in homes for line in index.file(home).lines):
            return True
    terms, speaks_of_code = subject_terms(task), _ABOUT_CODE.search(task.text) is not None
    for file, unit, _ in finding.leads[:LEADS]:
        inside = {chr(at) for at, piece in enumerate(file.pieces) if unit.head <= piece.first <= unit.end}
        names = {*parts_of(unit.qualified)}.union(*path_terms(file.name))
        named = sum(term in names for term in terms)
        held = sum(term in names or not inside.isdisjoint(file.places.get(term, "")) for term in terms)
        is_close = held >= max(FEWEST_TERMS, min(LEAST_SHARE * len(terms), ENOUGH_TERMS - speaks_of_code))
        if is_close and held + named + CODE_WORD_POINTS * speaks_of_code >= ENOUGH_POINTS:
            return True
    return False
