"""What a file is for, told from its path, and how large one may be for `brief` and `orient` to rank it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from _supertool import MEGABYTE
from presets._shared.code.languages import EXTENSIONS, extension_of
from presets._shared.code.testfiles import is_test_path

ROLES = SOURCE, TEST, DOC, SETTINGS = "source", "test", "doc", "settings"
LARGEST_BYTES = {SOURCE: 2 * MEGABYTE, TEST: MEGABYTE, DOC: MEGABYTE, SETTINGS: MEGABYTE // 16}
_PROSE = frozenset(".md .markdown .mdx .rst .txt .adoc".split())
# Code whose definitions no scanner here finds. It is cut at its blank lines.
_OTHER_CODE = frozenset(
    ".vue .svelte .astro .dart .ex .exs .erl .hs .ml .clj .zig .nim .jl .r .pl .pm .m .mm .fs .groovy .pyx .sql .ps1"
    " .tf .proto .graphql .sol .elm".split()
)
_SETTINGS = frozenset(".toml .yaml .yml .json .cfg .ini .html .jinja .j2 .css .scss .gradle .cmake .mk".split())
_NAMED_SETTINGS = ("Makefile", "Dockerfile", "CMakeLists.txt", "go.mod")
_NOT_WRITTEN_BY_HAND = re.compile(r"\.min\.\w+$|[.-]lock\.(?:json|ya?ml)$")
_AMONG_TESTS = {SOURCE: TEST, TEST: TEST}
CHANGELOG = re.compile(r"(?i)(?:^|/)(?:change-?(?:s|log)|history|news|release[-_]?notes)(?:\.(?:md|rst|txt|adoc))?$")
_ASIDE = re.compile(
    r"(?i)(?:^|/)(?:_?examples?|samples?|demos?|docs?|bench\w*|playground|scripts|vendor\w*|_vendor|third.?party|deps"
    r"|fixtures?|__fixtures__|testdata|testing|migrations|target|generated|\.\w+)/"
)


def role_of(path: str) -> str:
    """Empty for a file that is not ranked."""
    folder, _, name = path.rpartition("/")
    role = _role_by_name(name)
    is_among_tests = role and _holds_tests(folder, name[name.rfind(".") :])
    return _AMONG_TESTS.get(role, "") if is_among_tests else role


def roles_of(paths: Iterable[str]) -> dict[str, str]:
    """Of those that have one, in the same order."""
    return {path: role for path in paths if (role := role_of(path))}


@lru_cache(maxsize=1 << 14)
def _role_by_name(name: str) -> str:
    extension = extension_of(name)
    if (".min." in name or "lock." in name) and _NOT_WRITTEN_BY_HAND.search(name[-16:]):
        return ""
    if extension in _SETTINGS or name.endswith(_NAMED_SETTINGS):
        role = SETTINGS
    elif extension in _PROSE or (not extension and CHANGELOG.search(name)):
        role = DOC
    elif extension in EXTENSIONS or extension in _OTHER_CODE:
        role = SOURCE
    else:
        return ""
    return _AMONG_TESTS.get(role, "") if is_test_path(name) else role


@lru_cache(maxsize=64)
def _holds_tests(folder: str, extension: str) -> bool:
    return is_test_path(f"{folder}/{extension}")


def is_aside(path: str) -> bool:
    """Examples, scripts and copies of other projects: code that a task seldom means."""
    return _ASIDE.search(path) is not None
