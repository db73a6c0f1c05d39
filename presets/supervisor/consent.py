"""Whether the user's own prompts asked for what a rule is about to flag."""

from __future__ import annotations

import re
from collections.abc import Sequence

_NEGATION = re.compile(r"\b(?:not|never|no|avoid|without|except|why|stop|alone|dont)\b|n['\u2019]t", re.IGNORECASE)


def was_asked_for(text: str, prompts: Sequence[str]) -> bool:
    """The user's latest word on it spells it out in full, in a sentence that forbids nothing."""
    if not any(text in prompt for prompt in prompts):
        return False
    whole = re.compile(rf"(?<![\w/.-]){re.escape(text)}(?![\w/-]|\.\w)")
    sentences = [part for prompt in prompts for part in re.split(r"\n|(?<=[.!?]) ", prompt) if whole.search(part)]
    return bool(sentences) and not _NEGATION.search(whole.sub("", sentences[-1]))
