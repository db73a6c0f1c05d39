"""ASCII text in any case, found exactly as `(?i)` finds it, without `re` and so without a child process."""

from __future__ import annotations

from presets._shared.search.matcher import Matcher, lines_holding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from presets._shared.search.blocks import LongLine
    from presets._shared.search.matcher import Span

# Ignoring case, Python also takes a dotted I or a dotless i, the Kelvin sign and a long s for these letters.
ODD_CASES = {"i": "\u0130\u0131", "k": "\u212a", "s": "\u017f"}
_ODD_LETTERS = [(odd, letter) for letter, odds in ODD_CASES.items() for odd in odds]
_ODD_BYTES = [odd.encode() for odd, _ in _ODD_LETTERS]


class AnyCaseMatcher(Matcher):
    __slots__ = ()

    def __init__(self, texts: Sequence[str]) -> None:
        super().__init__([text.lower() for text in texts])

    def may_match(self, data: bytes) -> bool:
        if Matcher.may_match(self, data.lower()):
            return True
        # One byte is found many times faster than two, so the first byte is tried alone.
        return not data.isascii() and any(odd[0] in data and odd in data for odd in _ODD_BYTES)

    def spans(self, block: str) -> Iterable[Span]:
        return lines_holding(self.texts, _folded(block))

    def in_long_line(self, line: LongLine, width: int) -> str | None:
        return line.excerpt(width, self.texts, _folded)

    def for_ripgrep(self) -> str:
        return "|".join("".join(map(_either_case, text)) for text in self.texts)


def _folded(text: str) -> str:
    """In lower case, with every character where it was."""
    for odd, letter in () if text.isascii() else _ODD_LETTERS:
        text = text.replace(odd, letter)
    return text.lower()


def _either_case(char: str) -> str:
    forms = dict.fromkeys(char + char.upper() + ODD_CASES.get(char, ""))
    points = "".join(rf"\x{{{ord(form):x}}}" for form in forms)
    return f"[{points}]" if len(forms) > 1 else points
