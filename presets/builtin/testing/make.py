"""What make would leave stale: many a Makefile does not say that an object depends on its headers."""

from __future__ import annotations

import math
import os
import re
import shlex
from collections.abc import Iterator

from _supertool import ancestors, bytes_or_none, is_within
from presets._shared.code.languages import COMPILED_C, family_of_path
from presets._shared.digest.log import Log
from presets._shared.toolchain import MAKEFILES, Tool
from presets.builtin.testing.c_sources import files_below, included_names, stem_of, unbuilt_test
from presets.builtin.testing.gone import changed_at
from presets.builtin.testing.job import Job, Makefiles, unique

SOURCES = (*COMPILED_C, ".s", ".S", ".asm", ".m", ".y", ".l", ".in")
_READS_DEPENDENCIES = re.compile(rb"(?mi)^[ \t]*[-s]?include .*(?:\.d\b|dep)")
_TARGETS = re.compile(rb"(?m)^([^\t#:=\n][^:=\n]*):(?!:?=)")
_GENERATED = re.compile(rb"(?i)generated (?:by|from|file)|do not edit")
_BUILD_STEP = re.compile(r"(?:\S*/)?(?:g?cc|clang|[gc]\+\+|clang\+\+|ar|ranlib|mkdir) [^;&|`]*")
_MAY_BE_SILENT = re.compile(
    rb"(?m)^\t[\t +-]*(?:@(?!echo [^;&|`\n]*$|mkdir |rm )|\$(?![({](?:CC|CXX|AR|RM)[)}]))|; *@|SILENT"
)
_FINDS_FILES = re.compile(rb"\$[({](?:wildcard|shell) |\*\.[co]")


def read_makefiles(job: Job) -> Makefiles:
    own = [path for name in MAKEFILES if os.path.isfile(path := os.path.join(job.tool.folder, name))]
    paths = unique([*own, *(path for path in job.files() if path.endswith((".mk", ".mak", *MAKEFILES)))])
    return Makefiles(b"\n".join(bytes_or_none(path) or b"" for path in paths), max(map(changed_at, paths), default=0))


def is_make(tool: Tool) -> bool:
    return tool.name.startswith("make ") and tool.language == "c"


def make_command(job: Job) -> list[str]:
    """make is told to take the sources of stale objects for new. No file is touched."""
    (program, *words), top = job.tool.argv, job.tool.folder
    own, below = [], []
    for path in _stale_sources(job):
        own.append(f"-W{os.path.relpath(path, top)}")
        homes = (home for home in ancestors(os.path.dirname(path)) if home != top and is_within(home, top))
        below += [f"-W{os.path.relpath(path, home)}" for home in homes if _has_makefile(home)]
    # make hands this option to no make that it starts.
    handed_down = ["MAKE=" + shlex.join([program, *below]).replace("$", "$$")] if below else []
    # A file or folder named like the rule counts as its result, unless the Makefile says otherwise.
    is_shadowed = os.path.exists(os.path.join(top, words[0]))
    phony = [f"--eval=.PHONY: {words[0]}"] if is_shadowed and not _is_phony(job, words[0]) else []
    return [program, *words, *own, *handed_down, *phony]


def make_doubt(job: Job, log: Log) -> str:
    """Why a success would prove nothing; empty if it would."""
    rules = job.makefiles.rules
    lines = (line for chunk in log.chunks() for line in chunk.splitlines())
    if all(map(_BUILD_STEP.fullmatch, lines)) and any(log.chunks()) and not _MAY_BE_SILENT.search(rules):
        return "it only compiles, and starts no test"
    return _stale_archive(job) or ("" if _FINDS_FILES.search(rules) else unbuilt_test(job, job.tool.folder, rules))


def _stale_archive(job: Job) -> str:
    """`ar` keeps a member for ever, and nothing that make can be told takes it out."""
    names = set(map(stem_of, _lost_sources(job))) - {stem_of(path) for path in job.files() if path.endswith(SOURCES)}
    for path in files_below(job.tool.folder, ".a") if names else ():
        members = map(os.fsdecode, re.findall(rb"([\w.+-]+\.o)/[ \n]", bytes_or_none(path) or b""))
        if member := next((name for name in members if stem_of(name) in names), ""):
            return f"{os.path.relpath(path, job.tool.folder)} still holds {member}, whose source is gone: delete it"
    return ""


def _has_makefile(folder: str) -> bool:
    return any(os.path.isfile(os.path.join(folder, name)) for name in MAKEFILES)


def _is_phony(job: Job, target: str) -> bool:
    declared = rf"(?m)^\.PHONY *:(?:.*\\\r?\n)*.*(?<![\w-]){target}(?![\w-])"
    return bool(re.search(declared.encode(), job.makefiles.rules))


def _stale_sources(job: Job) -> list[str]:
    sources = [path for path in job.files() if path.endswith(COMPILED_C)]
    if job.in_copy or not (sources or any(path.endswith(COMPILED_C) for path in job.gone)):
        return []
    (rules, rules_changed), built = job.makefiles, _objects_built(job.tool.folder)
    is_tracked = bool(_READS_DEPENDENCIES.search(rules))
    headers_changed = {} if is_tracked else _headers_changed(job)
    orphans = [path for path in _lost_sources(job) if stem_of(path) in built]
    # What is found by a pattern has to be linked again.
    thinned = set(map(os.path.dirname, orphans)) if _FINDS_FILES.search(rules) else set()
    is_emptied = not thinned <= set(map(os.path.dirname, sources))

    def is_stale(path: str) -> bool:
        if is_emptied or os.path.dirname(path) in thinned:
            return True
        if stem_of(path) not in built:  # it may be compiled straight into a program
            return not (is_tracked and built)
        return built[stem_of(path)] < max(changed_at(path), headers_changed.get(path, 0), rules_changed)

    return [*orphans, *_hand_written(job, rules, list(filter(is_stale, sources)))]


def _hand_written(job: Job, rules: bytes, sources: list[str]) -> Iterator[str]:
    """make would not generate a source again that it is told is new."""
    targets = set(map(os.fsdecode, re.findall(rb"[^\s/]+", b" ".join(_TARGETS.findall(rules)))))
    inputs = {stem_of(path) for path in job.files() if family_of_path(path) != "c"}
    for path in sources:
        name, suffix = os.path.basename(path), os.path.splitext(path)[1]
        by_pattern = stem_of(path) in inputs and f"%{suffix}" in targets
        by_default = any(os.path.exists(path.removesuffix(suffix) + other) for other in (".y", ".l"))
        if not (name in targets or by_pattern or by_default or _GENERATED.search(bytes_or_none(path) or b"", 0, 500)):
            yield path


def _lost_sources(job: Job) -> list[str]:
    """Not one that has moved or changed its language, unless its old object still lies where it was."""
    gone = [path for path in job.gone if path.endswith(COMPILED_C)]
    present = [os.path.splitext(path)[0] for path in job.files() if path.endswith(SOURCES)] if gone else []
    places, stems = set(present), set(map(stem_of, present))
    return [
        path
        for path in gone
        if (place := os.path.splitext(path)[0]) not in places
        and (stem_of(path) not in stems or os.path.exists(f"{place}.o"))
    ]


def _headers_changed(job: Job) -> dict[str, float]:
    """When each file's headers last changed, however deep. Namesakes all count, as the search path is unknown."""
    includers: dict[str, list[str]] = {}
    for path in (path for path in job.files() if family_of_path(path) == "c"):
        for name in included_names(path):
            includers.setdefault(name, []).append(path)
    present = set(map(os.path.basename, job.files()))
    missing = (path for path in job.gone if os.path.basename(path) not in present or path in job.changed)
    headers = (path for path in (*job.files(), *missing) if os.path.basename(path) in includers)
    changed: dict[str, float] = {}
    for time, header in sorted(((changed_at(path), path) for path in headers), reverse=True):
        waiting = [header]
        while waiting:
            reached = includers.pop(os.path.basename(waiting.pop()), [])
            changed.update({path: time for path in reached if path not in changed})
            waiting += reached
    return changed


def _objects_built(top: str) -> dict[str, float]:
    """By name, when the oldest object file of that name was built."""
    built: dict[str, float] = {}
    for path in filter(os.path.exists, files_below(top, ".o")):
        built[stem_of(path)] = min(built.get(stem_of(path), math.inf), os.path.getmtime(path))
    return built
