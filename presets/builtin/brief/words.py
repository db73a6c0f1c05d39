"""Text as search terms, so that "cookie stores", `cookie_store` and `CookieStore` meet."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

IDENTIFIER = re.compile(r"[^\W\d]\w+")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[^\W\dA-Z_]+\d*")
# Chinese, Japanese and Korean put no space around a name. Compiled only for text that is not ASCII.
_EASTERN = r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]"
_ENDING = re.compile(
    r"(?<=\w{3})(?:i[sz]ations?|i[sz](?:e[sdr]?|ing)|ations?|at(?:e[sd]?|ors?|ing)|ions?|ings?|ments?|ers?|ors?"
    r"|i?ed|i?es|ly|(?<![su])s|e|y)$"
)
_SEPARATORS = {code: code if chr(code).isalnum() or chr(code) == "_" else 32 for code in range(128)}
LONGEST_NAME = 80
COMMON = frozenset(
    """
    a about after again all already also always am an and another any anything are as at be because been before
    being both but by can could did didn do does doesn doing don done each either else even every for from had has
    have he her here him his how however i if in instead into is isn it its just like ll may me might more most much
    must my need needs no nor not now of on once one only or other our out over please re same self she should since
    so some something still such than that the their them then there these they this those though through to too up
    us ve very via want was we were what when where whether which while who why will with without won would yet you
    your
    """.split()
)


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    root = _ENDING.sub("", word, 1)
    return root[:-1] if len(root) > 3 and root[-1] == root[-2] else root


def parts_of(name: str) -> list[str]:
    """Each Chinese character is a part, so that the pairs of them stand for words."""
    name = name[:LONGEST_NAME]
    if not name.isascii():
        name = re.sub(_EASTERN, r" \g<0> ", name)
    return [stem(part.lower()) for part in _PART.findall(name)]


def with_names_apart(text: str) -> str:
    if text.isascii():
        return text
    return re.sub(rf"(?<={_EASTERN})(?=[A-Za-z_])|(?<=[A-Za-z0-9_])(?={_EASTERN})", " ", text)


@lru_cache(maxsize=4096)
def key_of(name: str) -> str:
    """The one term that stands for a whole name."""
    return "_".join(parts_of(name))


@lru_cache(maxsize=1 << 17)
def terms_of(name: str) -> tuple[str, ...]:
    """A name's words, each two that stand together, and the whole."""
    if name.lower() in COMMON or name[:1].isdigit():
        return ()
    parts = parts_of(name)
    pairs = map("_".join, zip(parts, parts[1:]))
    whole = ["_".join(parts)] if len(parts) > 2 else []
    return (*(part for part in parts if len(part) > 1), *pairs, *whole)


def words_in(text: str) -> list[str]:
    """Several times quicker than `IDENTIFIER`, and rougher: `terms_of` drops what is no word."""
    return text.translate(_SEPARATORS).split()


def terms_in(text: str) -> Iterator[str]:
    return chain.from_iterable(map(terms_of, words_in(text)))
