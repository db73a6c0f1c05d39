"""What a task's text gives a search: weighted terms, names written as code, phrases, and places."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile
from math import sqrt

from presets.builtin.brief.words import COMMON, IDENTIFIER, key_of, parts_of, stem, terms_in, terms_of, with_names_apart

HEAD_CHARS, TAIL_CHARS, MOST_TERMS, MOST_NAMES, MOST_NAMESAKES = 6000, 2000, 160, 40, 4
# Words for the work itself, and of plain prose, which say little about where it is.
CHORES = frozenset(
    stem(word)
    for word in """
    able actual add additional allow anymore apply approach attempt avoid back backward bar become behavior
    behaviour better between broken bug case cause change changelog chore clarify code com commit confusing
    consistent correct cover coverage crash current currently different directly doc document due earlier ensure
    entry etc example existing explicit expose failure feat feature fix follow foo github give gives got great
    happen having hold immediately implement improve incorrect inside introduce issue itself keep later lint logic
    look made make mention never new nice old original otherwise people per perf possible pr prevent previous
    problem properly pull rather readme refactor reflect regression remove rename review right say says see seem
    seen simple simplify single small specific suggest support test thing things think today treat two typo under
    unit unnecessary until update use used useful using way well within work wrong
    """.split()
)
_URL = re.compile(r"https?://\S+")
_QUOTED = re.compile(r"`+([^`\n]{2,200})`|\"([^\"\n]{3,200})\"|(?<!\w)'([^'\n]{3,200})'(?!\w)")
_DOTTED = re.compile(r"(?<!\w)[^\W\d]\w*(?:(?:\.|::|#|->)[^\W\d]\w*)*(\()?")
_CODE_LIKE = re.compile(r"_|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|\.|::|#|->")
_FLAG = re.compile(r"(?<![\w-])--[a-z][\w-]+|\b[A-Za-z]+(?:-[A-Za-z]+)+")
_PLACE = re.compile(r"(?<![\w./\\-])([\w./\\-]+\.[A-Za-z]\w{0,5})\b(?:(?:\", line |:|#L|\()(\d{1,7}))?")
_QUESTION = re.compile(r"(?i)(?:where|what|which|how|why|who|does|is|are|explain|describe|show me|find)\b")
_ASKS_FOR_CHANGE = re.compile(
    r"(?i)\b(?:fix|add|can you|could you|change|make|implement|should|remove|rename|update|please|instead)\b"
)
_NO_CHANGE = re.compile(r"(?i)\b(?:(?:don'?t|do not) (?:change|edit) anything|no changes|just explain)\b")
_LABEL = re.compile(r"[^\n:]{0,40}:")
_SENTENCE_END = re.compile(r"\n|(?<=[a-z)`]{2})[.?!] ")


class Task:
    """`lead` holds the terms of `opening`, the first sentence; `names` what is written as code, as in `Cart.total`.

    `topic` holds those of the first few words, or of a label such as "cart:".
    """

    def __init__(self, text: str) -> None:
        written = _URL.sub(" ", abridged(text))
        self.text = text = with_names_apart(written)
        asks = _QUESTION.match(text) or re.search(r"\w\?(?:\s|$)", text)
        self.is_question = bool(asks and (_NO_CHANGE.search(text) or not _ASKS_FOR_CHANGE.search(text)))
        stop = _SENTENCE_END.search(text, 20)
        self.opening = text[: stop.start() if stop else None][:300]
        self.lead = set(_counted_terms(self.opening))
        label = _LABEL.match(text)
        self.topic = set(terms_in(label[0] if label else " ".join(text.split(maxsplit=3)[:3]))) - CHORES
        quoted = ["".join(groups).strip() for groups in _QUOTED.findall(written)]
        names = [found[0].rstrip("(") for found in _DOTTED.finditer(text) if found[1] or _CODE_LIKE.search(found[0])]
        names += [found[0].rstrip("(") for each in quoted if each.count(" ") < 3 for found in _DOTTED.finditer(each)]
        self.names = [re.sub(r"::|#|->", ".", name) for name in dict.fromkeys(names) if len(name) > 2][:MOST_NAMES]
        self.identifiers = {part for name in self.names for part in name.split(".")}
        self.literals = list(dict.fromkeys(each for each in (*quoted, *_FLAG.findall(text)) if len(each) > 3))[
            :MOST_NAMES
        ]
        self.places = [(path.replace("\\", "/"), int(line or 0)) for path, line in _PLACE.findall(text)][-MOST_NAMES:]
        self.coded = {key_of(name) for name in self.identifiers}
        whole = set(map(key_of, IDENTIFIER.findall(text)))
        counts = _counted_terms(text)
        weights = {term: self._weight(term, count) * (1 if term in whole else 0.75) for term, count in counts.items()}
        self.weights = dict(sorted(weights.items(), key=lambda pair: -pair[1])[:MOST_TERMS])
        self._stems = {part for term in self.weights for part in term.split("_") if len(part) > 1 or not part.isascii()}

    @cached_property
    def bare_words(self) -> set[str]:
        return _bare_words(self.text)

    @cached_property
    def bare_opening(self) -> set[str]:
        return _bare_words(self.opening)

    def may_share_a_term(self, name: str) -> bool:
        """Far quicker than cutting the name into terms. A stem is the start of its word."""
        return any(map(name.lower().__contains__, self._stems))

    def files_among(self, names: Iterable[str]) -> dict[str, list[int]]:
        """The files that the text names, each with the lines that it points at."""
        endings = tuple(path.rpartition("/")[2] for path, _ in self.places)
        possible = [name for name in names if name.endswith(endings)] if endings else []
        found: dict[str, list[int]] = {}
        for path, line in self.places:
            # A traceback's path may lead to an installed copy, which shares only its end with ours.
            shared = {name: _shared_end(name, path) for name in possible}
            most = max(shared.values(), default=0)
            meant = [name for name, count in shared.items() if count == most]
            for name in meant if len(meant) <= MOST_NAMESAKES else ():
                if shared[name] >= min(2, name.count("/") + 1, path.lstrip("./").count("/") + 1):
                    found.setdefault(name, []).extend([line] if line else [])
        return found

    def _weight(self, term: str, count: int) -> float:
        weight = sqrt(count) * (1.8 if term in self.lead else 1)
        if term in self.coded:
            return weight * 1.5
        return weight * (0.25 if term in CHORES else 0.6 if "_" in term else 1)


def abridged(text: str) -> str:
    """What is asked stands before or after whatever was pasted."""
    text = text.strip()
    return text if len(text) <= HEAD_CHARS + TAIL_CHARS + 1 else f"{text[:HEAD_CHARS]}\n{text[-TAIL_CHARS:]}"


def _counted_terms(text: str) -> Counter[str]:
    """Two words in a row count as a name too, since prose says "cookie store" for `cookie_store`."""
    words = IDENTIFIER.findall(text)
    terms = Counter(term for word in words for term in terms_of(word))
    plain = [parts for word in words if word.lower() not in COMMON and (parts := parts_of(word))]
    terms.update(f"{left[-1]}_{right[0]}" for left, right in zip(plain, plain[1:]))
    return terms


def _bare_words(text: str) -> set[str]:
    """Each word, and each two in a row, as a file might be named after them: "rate limit" gives `ratelimit`."""
    words = re.findall(r"[^\W_]+", re.sub("[-_]", "", text.lower()))
    return {*words, *map("".join, zip(words, words[1:]))}


def _shared_end(one: str, other: str) -> int:
    pairs = zip(reversed(one.split("/")), reversed(other.split("/")))
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
