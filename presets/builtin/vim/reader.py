"""A position in a script, and the pieces that keys and ex commands share: counts, escapes and text."""

from __future__ import annotations

from presets.builtin.edit.matching import unescaped
from presets.builtin.vim.errors import ScriptError

MAX_COUNT = 10_000_000
ESC = "\x1b"
DIGITS = "0123456789"


class Reader:
    """Reads `script[at:end]`; offsets stay those of the whole script."""

    def __init__(self, script: str, at: int, end: int) -> None:
        self.script, self.at, self.end = script, at, end

    def peek(self) -> str:
        return self.script[self.at] if self.at < self.end else ""

    def next(self) -> str:
        char = self.peek()
        self.at += len(char)
        return char

    def take(self, word: str) -> bool:
        found = self.script.startswith(word, self.at, self.end)
        if found:
            self.at += len(word)
        return found

    def take_run(self, chars: str) -> str:
        start = self.at
        while self.at < self.end and self.script[self.at] in chars:
            self.at += 1
        return self.script[start : self.at]

    def take_escape(self) -> bool:
        return self.take("\\e") or self.take(ESC)

    def rest(self) -> str:
        start, self.at = self.at, self.end
        return self.script[start : self.end]

    def number(self) -> int | None:
        start = self.at
        digits = self.take_run(DIGITS)
        return self.within_limit(int(digits[:20]), start) if digits else None

    def within_limit(self, count: int, at: int) -> int:
        if count > MAX_COUNT:
            raise ScriptError(f"a count or line number is above the limit of {MAX_COUNT:,}", "dG goes to the end", at)
        return count

    def until(self, *stops: str) -> Reader:
        """What lies before the first stop that no backslash hides, or the end. The stop is left unread."""
        start = self.at
        while self.at < self.end and not self.script.startswith(stops, self.at, self.end):
            hides_next = self.script[self.at] == "\\" and not self.script.startswith(ESC, self.at + 1)
            self.at = min(self.at + 1 + hides_next, self.end)
        return Reader(self.script, start, self.at)

    def until_escape(self) -> Reader:
        part = self.until("\\e", ESC)
        self.take_escape()
        return part

    def text(self) -> str:
        r"""Text to insert, with \n, \t and \\ decoded."""
        return unescaped(self.until_escape().rest().replace("\r\n", "\n"))
