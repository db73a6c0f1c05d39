"""The files under one folder, each read at most once: which of them hold a word, and where an import leads."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import cached_property

from _supertool import Context, SafePath, capped, is_within, repository_top, sniff, which
from presets._shared.code.derived import Deriving
from presets._shared.code.imports import Import, Imports
from presets._shared.code.languages import family_of_path, language_of, suffixes_of
from presets._shared.code.module_files import ModuleFiles, scheme_of
from presets._shared.code.source import Source
from presets._shared.code.stored import Store
from presets._shared.files.walk import EXCLUDED, walk
from presets._shared.git.tracked import absent_files_with, files_under
from presets._shared.search.engine import FEWEST_FILES_FOR_RIPGREP
from presets._shared.search.matcher import Matcher, raw_bytes
from presets._shared.search.pattern import spellings

Asked = set[tuple[Source, str]]

_CHUNK_BYTES, _OVERLAP_BYTES = 1 << 18, 1024
_MOST_QUESTIONS = 200  # Each may take the stack three frames deeper.
_IN_ANY_CASE = suffixes_of("php")  # Its functions and classes may be spelled so.
_BUILT_BY = ("pyproject.toml", "setup.py", "package.json", "CMakeLists.txt", "build.gradle")


class Codebase(Deriving):
    def __init__(self, ctx: Context, top: SafePath, *, no_exclude: bool = False) -> None:
        super().__init__()
        hidden = [entry for entry in ctx.options_of("grep")["exclude-paths"] if isinstance(entry, str)]
        self.ctx, self.top = ctx, top
        self.tree = walk(ctx, top, no_exclude=no_exclude, also=hidden, enter=_is_not_git)
        self.modules = ModuleFiles(lambda: list(self.paths), lambda path: path in self.paths)
        self.failed: dict[str, None] = {}  # `path: reason` for each file that could not be searched
        self._store = Store(ctx.cache_dir("symbols"))
        self._sources: dict[str, Source] = {}
        self._beside_the_walk: list[str] = []
        self._found: dict[tuple[Source, str], list[Source]] = {}
        self._holding: dict[str, list[Source]] = {}

    @classmethod
    def to_change(cls, ctx: Context, folder: str, *, no_exclude: bool = False) -> Codebase:
        """All that a change in a folder may reach, with the source folders that only happen to be called `build`."""
        top = ctx.cwd if is_within(folder, ctx.cwd) else folder
        codebase = cls(ctx, SafePath(top), no_exclude=no_exclude)
        tree = codebase.tree
        for hidden in [each for each in tree.left_out.get(EXCLUDED, ()) if f"/{each}".endswith("/build/")]:
            is_output = any(os.path.exists(f"{tree.top}{hidden}../{name}") for name in _BUILT_BY)
            names = [] if is_output else [hidden + name for name in files_under(tree.top + hidden)]
            names = [name for name in names if family_of_path(name) and not os.path.islink(tree.path(name))]
            if names and not (ctx.barrier and any(ctx.barrier(tree.path(name)) for name in names)):
                tree.left_out[EXCLUDED].remove(hidden)
                codebase._beside_the_walk += names
        return codebase

    @cached_property
    def paths(self) -> dict[str, None]:
        return dict.fromkeys(self.tree.top + name for name in (*self.tree.unsorted, *self._beside_the_walk))

    @cached_property
    def _has_any_case(self) -> bool:
        names = "\0".join(self.tree.unsorted) + "\0"
        return any(f"{suffix}\0" in names for suffix in _IN_ANY_CASE)

    def source(self, path: str) -> Source:
        """`path` is one of the tree's."""
        if path not in self._sources:
            name = path.replace(os.sep, "/").removeprefix(self.tree.top)
            self._sources[path] = Source(self.tree.path(name), self.tree.shown(name), self._store)
        return self._sources[path]

    def holding(self, word: str) -> list[Source]:
        """The text files that may hold a word, in the order of their paths. None that holds it is missing."""
        self.look_for([word])
        return self._holding[word]

    def look_for(self, words: Iterable[str]) -> None:
        """Goes through the tree once for all the words that `holding` is about to be asked for."""
        if not (words := [word for word in dict.fromkeys(words) if word not in self._holding]):
            return
        tree = self.tree
        files, sifted = tree.unsorted, False
        if len(files) >= FEWEST_FILES_FOR_RIPGREP and all(map(str.isascii, words)) and which("rg"):
            from presets._shared.search.ripgrep import in_doubt

            files = in_doubt(self.ctx, _Words(words, any_case=self._has_any_case), tree)
            sifted = len(files) < len(tree.unsorted)
        files = [*files, *self._beside_the_walk]
        # A link and its target are one file.
        targets = {os.path.realpath(tree.top) + os.sep + file for file in files} if tree.links else set()
        files = [file for file in sorted(files) if tree.links.get(file) not in targets]
        for word in words:
            probes, found = spellings(word), []
            for file in files:
                if sifted and language_of(file):
                    is_held = len(words) == 1 or _may_hold(self.source(tree.top + file), word)
                else:
                    is_held = self._holds(file, probes)
                found += [self.source(tree.top + file)] if is_held else []
            self._holding[word] = found

    def found(self, source: Source, module: str) -> list[Source]:
        """The files of a module as a file spells it."""
        key = source, module
        if key not in self._found:
            self._found[key] = [
                self.source(path) for path in self.modules.find(source.path, module, _imports_as(source))
            ]
        return self._found[key]

    def module_at(self, source: Source, path: str, asked: Asked | None = None) -> list[Source]:
        """The module that a dotted name in a file's code stands for, if it is one."""
        first, _, rest = path.partition(".")
        found, asked = [], asked or set()
        for statement in source.once(Imports).binding(first) if _is_new(asked, source, path) else ():
            scheme = scheme_of(source.family)
            module, steps = scheme.reach(statement, first, rest)
            found += self.below(source, module, steps, asked)
        return found

    def below(self, source: Source, module: str, steps: list[str], asked: Asked | None = None) -> list[Source]:
        """The module that is reached from another by these attributes."""
        scheme = scheme_of(_imports_as(source))
        for taken in range(len(steps), -1, -1):
            if (inner := scheme.submodule(module, steps[:taken])) and (found := self.found(source, inner)):
                rest = ".".join(steps[taken:])
                passers = (each for file in found for each in self.passers(file)) if rest else ()
                return [each for file in passers for each in self.module_at(file, rest, asked)] if rest else found
        return []

    def passers(self, source: Source) -> list[Source]:
        """A file, and after it those of which it passes on every name."""
        found = [source]
        for each in found:
            starred = (file for module in each.dialect.starred(each) for file in self.found(each, module))
            found += [file for file in dict.fromkeys(starred) if file not in found]
        return found

    def origins(
        self, source: Source, name: str, asked: Asked | None = None, *, is_imported: bool = False
    ) -> Iterator[tuple[Source, str] | Import]:
        """Where a name that a file has was defined, and what it is called there; or the import that leaves the tree."""
        asked = asked or set()
        for file in self.passers(source) if _is_new(asked, source, f"{name} {is_imported}") else ():
            if name not in file.text:
                continue
            if (is_imported or file is not source) and (own := file.dialect.exported_under(file, name)):
                yield from self.origins(file, own, asked)
                return
            if file.defines(name):
                yield file, name
                return
            for statement in (statements := file.once(Imports).binding(name)):
                if not (homes := self.found(file, statement.module)):
                    yield statement
                for home in homes:
                    was = statement.names[name]
                    is_whole = not was or statement.default == name
                    yield from self.origins(
                        home, home.dialect.whole_export(home) if is_whole else was, asked, is_imported=True
                    )
            if statements:
                return

    def beyond_reach(self) -> str:
        """A note if the project goes on above the folder that was searched."""
        top = repository_top(self.top) or self.ctx.root
        is_inside = top != self.top and is_within(self.top, top) and self.top == self.ctx.cwd
        return f"note: the rest of {top} was not searched (start the call with cwd:{top})" if is_inside else ""

    def not_checked_out(self, word: str) -> str:
        """What a sparse checkout hides of a word: the tracked files that hold it and are not on disk, or UNKNOWN."""
        absent = absent_files_with(self.top, word)
        return capped([self.tree.shown(name) for name in absent], 4) if isinstance(absent, list) else str(absent)

    def _holds(self, file: str, probes: list[bytes]) -> bool:
        any_case = file.endswith(_IN_ANY_CASE)
        probes = [probe.lower() for probe in probes] if any_case else probes
        try:
            with open(self.tree.path(file), "rb", buffering=0) as stream:
                data = stream.read(_CHUNK_BYTES)
                declared = sniff(data)
                if declared is None or declared[0] not in ("", "utf-8"):
                    return declared is not None
                while not any(probe in (data.lower() if any_case else data) for probe in probes):
                    if not (more := stream.read(_CHUNK_BYTES)):
                        return False
                    data = data[-_OVERLAP_BYTES:] + more
        except OSError as fault:
            self.failed[f"{self.tree.shown(file)}: {fault.strerror}"] = None
            return False
        return True


class _Words(Matcher):
    """Lets ripgrep also rule out the files that hold a name only inside longer ones."""

    __slots__ = ("_regex",)

    def __init__(self, names: list[str], *, any_case: bool) -> None:
        super().__init__(names)
        edge = r"(?-u:\b)" if all(map(str.isidentifier, names)) else ""
        self._regex = ("(?i)" if any_case else "") + edge + raw_bytes(self.probes) + edge

    def for_ripgrep(self) -> str:
        return self._regex


def _may_hold(source: Source, word: str) -> bool:
    text = source.text
    return word in text or bool(source.problem) or (source.dialect.ignores_case and word.lower() in text.lower())


def _is_new(asked: Asked, source: Source, question: str) -> bool:
    """Files that pass one another's names on lead back to the same question, by very many ways."""
    is_new = (source, question) not in asked and len(asked) < _MOST_QUESTIONS
    asked.add((source, question))
    return is_new


def _imports_as(source: Source) -> str:
    """A dotted name in a file of settings is a Python module."""
    return source.family or "python"


def _is_not_git(folder: str) -> bool:
    return folder.rpartition("/")[2] != ".git"
