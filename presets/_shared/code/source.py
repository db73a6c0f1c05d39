"""One file as the navigation ops see it: its text, the same text with only code left, and where a name stands."""

from __future__ import annotations

import os
import re
import zlib
from bisect import bisect_right
from functools import cache, cached_property
from importlib import import_module
from itertools import accumulate
from typing import TYPE_CHECKING

from _supertool import Document, SafePath, decode, read_bytes, split_lines
from presets._shared.code.brackets import Brackets
from presets._shared.code.derived import Deriving
from presets._shared.code.languages import (
    COMPONENTS,
    JS,
    extension_of,
    family_of,
    language_of,
    language_of_script,
    scan,
    spans,
)
from presets._shared.code.symbols.index import MAX_SOURCE_BYTES
from presets._shared.code.symbols.model import enclosing
from presets._shared.code.testfiles import is_test_path

if TYPE_CHECKING:
    from presets._shared.code.dialects.dialect import Dialect
    from presets._shared.code.stored import Store
    from presets._shared.code.symbols.index import FileSymbols
    from presets._shared.code.symbols.lexer import Span
    from presets._shared.code.symbols.model import Row, Symbol


CODE, STRING, COMMENT, PROSE = "code", "string", "comment", "prose"
# Past this offset, looking a line up beats counting to it again and again.
_FAR_CHARS = 20_000
BINARY = "binary file"
FIELD, VARIANT = "field", "variant"
_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}
_OWN_DIALECTS = ("python", "javascript", "go", "rust", "php", "java", "c")


@cache
def dialect_of(language: str | None) -> Dialect:
    """Kotlin and Scala share names with Java, and none of its rules."""
    family = "" if language in ("kotlin", "scala") else family_of(language)
    module = import_module(f"presets._shared.code.dialects.{family if family in _OWN_DIALECTS else 'others'}")
    found: Dialect = module.DIALECTS.get(family) or module.DIALECTS[""]
    return found


def word_offsets(text: str, name: str, also: str = "") -> list[int]:
    """Where `name` stands as a whole identifier. `also` holds further characters that identifiers may have."""
    found = []
    at = text.find(name) if name else -1
    while at >= 0:
        end = at + len(name)
        before, after = text[at - 1] if at else " ", text[end : end + 1] or " "
        if not (before in also or after in also or f"_{before}".isidentifier() or f"_{after}".isidentifier()):
            found.append(at)
        at = text.find(name, end)
    return found


class Mention:
    """One occurrence of a name. `kind` is CODE, STRING, COMMENT or PROSE."""

    __slots__ = ("source", "start", "end", "line", "kind")

    def __init__(self, source: Source, start: int, end: int, line: int, kind: str) -> None:
        self.source, self.start, self.end, self.line, self.kind = source, start, end, line, kind

    @property
    def place(self) -> str:
        return f"{self.source.shown}:{self.line}"

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def is_private(self) -> bool:
        """JavaScript's `#name`."""
        return self._follows(self.dialect.private_mark)

    @property
    def has_sigil(self) -> bool:
        """PHP's `$name`."""
        return self._follows(self.dialect.sigil)

    def _follows(self, mark: str) -> bool:
        return bool(mark) and self.source.text.endswith(mark, 0, self.start)

    @property
    def dialect(self) -> Dialect:
        return self.source.dialect

    @property
    def line_before(self) -> str:
        return self.source.code[max(self.start - 200, 0) : self.start].rpartition("\n")[2]

    @property
    def before(self) -> str:
        """The code that leads up to it, without the space between."""
        code, start = self.source.code, self.start
        # A long comment may stand between.
        return code[max(start - 200, 0) : start].rstrip() or code[max(start - 8000, 0) : start].rstrip()[-200:]

    @property
    def after(self) -> str:
        return self.source.code[self.end : self.end + 200].lstrip()

    @property
    def owner(self) -> Symbol | None:
        return enclosing(self.source.symbols, self.line)


class Source(Deriving):
    """A file that is read, lexed and scanned only as far as it is asked about.

    One that cannot be read has no text, and `problem` says why.
    """

    host: Source | None = None  # the file in whose comments this code stands, as an example

    def __init__(self, path: SafePath, shown: str, store: Store | None = None) -> None:
        super().__init__()
        self.path, self.shown, self._store = path, shown, store
        self.is_component = extension_of(path) in COMPONENTS
        self.language = "typescript" if self.is_component else language_of(path)
        self.family = family_of(self.language)
        self.is_test = is_test_path(shown)
        self.problem = ""
        self.indexed: FileSymbols | None = None
        self._document: Document | None = None
        self._spans: list[Span] | None = None
        self._code: str | None = None
        self._brackets: Brackets | None = None
        self._lines: list[str] | None = None
        self._symbols: list[Symbol] | None = None
        self._titled: list[Row] | None = None
        self._mentions: dict[str, list[Mention]] = {}
        self._lengths: list[int] = []  # of the first N lines, less one character each for its ending

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path)

    @property
    def dialect(self) -> Dialect:
        return dialect_of(self.language)

    @property
    def document(self) -> Document:
        if self._document is None:
            data, decoded = b"", None
            try:
                decoded = decode(data := read_bytes(self.path, MAX_SOURCE_BYTES))
                self.problem = "" if decoded else BINARY
            except OSError as fault:
                self.problem = fault.strerror or "unreadable"
            self._document = Document(self.path, data, *(decoded or ("", "utf-8", b"")))
            if not extension_of(self.path):
                self.language = language_of_script(self._document.text)
                self.family = family_of(self.language)
        return self._document

    def use(self, document: Document) -> None:
        """Takes its text from a document that was read already, or that does not exist yet."""
        self._document = document

    @property
    def text(self) -> str:
        return self.document.text

    @cached_property
    def script(self) -> str:
        """The text, less a component's markup."""
        if not self.is_component:
            return self.text
        from presets._shared.code.components import script_of

        return script_of(self.text, extension_of(self.path))

    @property
    def lines(self) -> list[str]:
        if self._lines is None:
            self._lines = split_lines(self.text)
        return self._lines

    @property
    def symbols(self) -> list[Symbol]:
        if self._symbols is None:
            if self.indexed:
                self._symbols = self.indexed.symbols
            else:
                self._symbols = scan(self.script, self.language) if self.text and self.language and self.family else []
        return self._symbols

    def named(self, name: str) -> list[Symbol]:
        return self._by_name.get(name, [])

    @cached_property
    def _by_name(self) -> dict[str, list[Symbol]]:
        found: dict[str, list[Symbol]] = {}
        for symbol in self.symbols:
            found.setdefault(symbol.name, []).append(symbol)
        return found

    def defines(self, name: str) -> bool:
        """At its top level."""
        return any(not each.depth for each in self.named(name))

    @property
    def titled_blocks(self) -> list[Row]:
        if self._titled is None:
            from presets._shared.code.symbols.titled import titled_blocks

            self._titled = titled_blocks(self.text, self.language or JS)
        return self._titled

    @property
    def spans(self) -> list[Span]:
        if self._spans is None:
            self._spans = self._lexed(self.language) if self.text and self.language and self.family else []
        return self._spans

    def _lexed(self, language: str) -> list[Span]:
        data = self.document.data or b""
        key = len(data), zlib.crc32(data), zlib.adler32(data)
        found: list[Span] | None = self._store.get(self.path, key) if self._store else None
        if found is None:
            found = spans(self.script, language)
            if self._store:
                self._store.put(self.path, key, found)
        return found

    @property
    def code(self) -> str:
        """The text at the same offsets, with each string as quotes, each comment as spaces and CR as a line feed."""
        if self._code is None:
            text, done = self.script, 0
            pieces: list[str] = []
            for start, end, kind in self.spans:
                pieces += text[done:start], ('"' if kind == STRING else " ") * (end - start)
                done = end
            code = "".join(pieces) + text[done:]
            self._code = code.replace("\r\n", " \n").replace("\r", "\n") if "\r" in code else code
        return self._code

    @property
    def brackets(self) -> Brackets:
        if self._brackets is None:
            self._brackets = Brackets(self.code)
        return self._brackets

    def line_at(self, offset: int, start: int = 0, line: int = 1) -> int:
        """The line of an offset, counted on from `start`, which is on `line`."""
        if not start and offset > _FAR_CHARS:
            return line + bisect_right(self._line_ends, offset)
        return line + self._breaks_between(start, offset)

    def _breaks_between(self, start: int, end: int) -> int:
        text = self.text
        returns = text.count("\r", start, end) if text.find("\r", start, end) >= 0 else 0
        return text.count("\n", start, end) + (returns and returns - text.count("\r\n", start, end))

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.end() for found in re.finditer(r"\r\n?|\n", self.text)]

    def extent(self, symbol: Symbol) -> tuple[int, int]:
        """The offsets of a definition's lines, without its decorators."""
        if not self._lengths:
            lines = (
                self.text.replace("\r\n", " \n").replace("\r", "\n").split("\n") if "\r" in self.text else self.lines
            )
            self._lengths = [0, *accumulate(map(len, lines))]
        first, last = (min(line, len(self._lengths) - 1) for line in (symbol.start - 1, symbol.end))
        return self._lengths[first] + first, min(self._lengths[last] + last, len(self.text))

    def mentions(self, name: str) -> list[Mention]:
        """In PHP, where functions and classes ignore case, every spelling counts."""
        if name not in self._mentions:
            text, word = self.text, name
            if self.dialect.ignores_case:
                text, word = text.translate(_ASCII_LOWER), name.translate(_ASCII_LOWER)
            found = self._mentions[name] = []
            counted, line = 0, 1
            # Svelte reads a store as `$name`.
            for at in word_offsets(text, word, "" if self.path.endswith(".svelte") else self.dialect.name_marks):
                line, counted = line + self._breaks_between(counted, at), at
                mention = Mention(self, at, at + len(name), line, self._kind_at(at, at + len(name)))
                is_plain_word = mention.kind == CODE and text[at - 1] != "$"
                if is_plain_word or self.text.startswith(name, at):
                    found.append(mention)
        return self._mentions[name]

    def _kind_at(self, at: int, end: int) -> str:
        if not self.family or self.script[at] != self.text[at]:
            return PROSE
        index = bisect_right(self.spans, (at, len(self.text) + 1, "")) - 1
        if index < 0 or self.spans[index][1] <= at:
            return CODE
        opening, _, kind = self.spans[index]
        if kind != STRING or self.dialect.is_docstring(self, opening):
            return COMMENT
        return CODE if self.dialect.is_interpolated(self, opening, at, end) else STRING
