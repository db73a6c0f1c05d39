"""The files that import a source file, judged from their text."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence

from _supertool import bytes_or_none
from presets._shared.toolchain import SUFFIXES
from presets.builtin.testing.declared import source_text

_IMPORTS = {
    "python": r"(?m)^[ \t]*(?:from|import) .*\b(?:{names})\b",
    "js": r"""(?:from|import|require)\s*\(?['"][^'"\n]*/(?:{names})(?:\.\w+)?['"]""",
    "php": r"\b(?:{names})\b",  # an autoloader needs no more than the class's name
}
_PACKAGE_FILES = ("__init__", "index")


def module_name(path: str) -> str:
    folder, stem = os.path.split(os.path.splitext(path)[0])
    return os.path.basename(folder) if stem in _PACKAGE_FILES else stem


def importers(names: Iterable[str], files: Sequence[str], language: str) -> list[str]:
    if not (wanted := "|".join(map(re.escape, names))):
        return []
    imports = re.compile(_IMPORTS[language].format(names=wanted))
    sources = (path for path in files if path.endswith(SUFFIXES[language]))
    return [path for path in sources if imports.search(source_text(bytes_or_none(path)))]
