"""C and C++ sources, and the signs that a build has used one."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from _supertool import bytes_or_none
from presets._shared.code.languages import COMPILED_C, family_of_path
from presets._shared.code.testfiles import is_test_path
from presets.builtin.testing.job import Job

_INCLUDE = re.compile(rb'(?m)^[ \t]*#[ \t]*include[ \t]*["<](?:[^">\n]*/)?([^">\n]+)')


def unbuilt_test(job: Job, build: str, rules: bytes) -> str:
    """A changed test that nobody has told the build about. Where none beside it is built, they are the tests' data."""
    own = set(job.files())
    sources = (path for path in job.changed if path.endswith(COMPILED_C) and path in own)
    if not (tests := [path for path in sources if is_test_path(os.path.relpath(path, job.tool.folder))]):
        return ""
    used = set(map(os.fsdecode, re.findall(rb"[\w-]+", rules)))
    used |= {stem_of(path) for path in files_below(build, "") if path not in own}
    included = (name for path in own if family_of_path(path) == "c" for name in included_names(path))
    used |= {stem_of(name) for name in included if name.endswith(COMPILED_C)}
    built_in = {os.path.dirname(path) for path in own if path.endswith(COMPILED_C) and stem_of(path) in used}
    unused = (path for path in tests if stem_of(path) not in used and os.path.dirname(path) in built_in)
    return next((f"the build does not name {os.path.relpath(path, job.tool.folder)}" for path in unused), "")


def included_names(path: str) -> list[str]:
    return list(map(os.fsdecode, _INCLUDE.findall(bytes_or_none(path) or b"")))


def files_below(top: str, suffix: str) -> Iterator[str]:
    """Also those that git ignores."""
    for folder, children, names in os.walk(top):
        children[:] = [name for name in children if not name.startswith(".") and name != "node_modules"]
        yield from (os.path.join(folder, name) for name in names if name.endswith(suffix))


def stem_of(path: str) -> str:
    return os.path.basename(path).partition(".")[0]
