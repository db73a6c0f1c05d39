"""The one table of languages, and the way into their scanners. Nothing heavy is imported until a text is scanned."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from presets._shared.code.symbols.grammar import Grammar
    from presets._shared.code.symbols.lexer import Span
    from presets._shared.code.symbols.model import Row, Symbol


class Language:
    """Languages of one `family` can use one another's definitions; it is empty for what is not source code."""

    __slots__ = ("grammar", "family", "suffixes", "interpreters")

    def __init__(self, grammar: str, family: str, suffixes: str, interpreters: str = "") -> None:
        self.grammar, self.family = grammar, family
        self.suffixes, self.interpreters = tuple(suffixes.split()), interpreters.split()


JS = "javascript"
LANGUAGES = {
    "python": Language("python", "python", ".py .pyi .pyw", "python"),
    "javascript": Language("javascript", JS, ".js .jsx .mjs .cjs", "node"),
    "typescript": Language("javascript", JS, ".ts .mts .cts"),
    "tsx": Language("javascript", JS, ".tsx"),
    "php": Language("php", "php", ".php .phtml", "php"),
    "go": Language("go", "go", ".go"),
    "rust": Language("rust", "rust", ".rs"),
    "java": Language("java", "java", ".java"),
    "csharp": Language("java", "csharp", ".cs"),
    "c": Language("c", "c", ".c .h"),
    "cpp": Language("c", "c", ".cpp .cc .cxx .c++ .hpp .hh .hxx .ipp .tcc"),
    "swift": Language("swift", "swift", ".swift"),
    "kotlin": Language("kotlin", "java", ".kt .kts"),
    "scala": Language("scala", "java", ".scala .sc"),
    "ruby": Language("ruby", "ruby", ".rb .rake .gemspec", "ruby"),
    "lua": Language("lua", "lua", ".lua", "lua"),
    "shell": Language("shell", "shell", ".sh .bash", "sh bash dash"),
    "markdown": Language("markdown", "", ".md .markdown"),
}
COMPILED_C = (".c", ".cc", ".cpp", ".cxx", ".c++")  # C and C++ files that are no headers
# Markup with JavaScript inside: they import and are imported, but no scanner reads their definitions.
COMPONENTS = (".vue", ".svelte", ".astro")
EXTENSIONS = {suffix: name for name, language in LANGUAGES.items() for suffix in language.suffixes}
_INTERPRETERS = {program: name for name, language in LANGUAGES.items() for program in language.interpreters}


def family_of(language: str | None) -> str:
    """Empty for a file that is not source code. A language that only ctags knows is a family of its own."""
    return LANGUAGES[language].family if language in LANGUAGES else language or ""


def family_of_path(path: str) -> str:
    """The family whose files can import this one; empty if it is not source code."""
    return JS if extension_of(path) in COMPONENTS else family_of(language_of(path))


def suffixes_of(family: str) -> tuple[str, ...]:
    return tuple(suffix for each in LANGUAGES.values() if each.family == family for suffix in each.suffixes)


def extension_of(path: str) -> str:
    name = path.rpartition(os.sep)[2]
    dot = name.rfind(".")
    return name[dot:].lower() if dot > 0 else ""


def language_of(path: str) -> str | None:
    return EXTENSIONS.get(extension_of(path))


def language_of_script(text: str) -> str | None:
    """The language that a `#!` line names."""
    if not text.startswith("#!"):
        return None
    programs = (word.rpartition("/")[2].rstrip("0123456789.") for word in text[2:200].partition("\n")[0].split())
    return next((_INTERPRETERS[program] for program in programs if program in _INTERPRETERS), None)


def scan(text: str, language: str) -> list[Symbol]:
    """The definitions in a text, in source order, each after the one that holds it."""
    from presets._shared.code.symbols.model import from_rows

    return from_rows(scan_rows(text, language))


def scan_rows(text: str, language: str) -> list[Row]:
    return grammar_of(language).rows(text)


def spans(text: str, language: str) -> list[Span]:
    """(start, end, "string" or "comment") as sorted, disjoint slices of the text.

    Regex literals, heredocs and JSX text count as strings. Code inside `f"{...}"` or `${...}` lies between two spans.
    """
    return grammar_of(language).spans(text)


def grammar_of(language: str) -> Grammar:
    module = __import__(f"presets._shared.code.symbols.{LANGUAGES[language].grammar}", fromlist=["GRAMMARS"])
    grammar: Grammar = module.GRAMMARS[language]
    return grammar
