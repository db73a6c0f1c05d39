"""Search against ripgrep on ten copies of the standard library, and its memory on huge files."""

from __future__ import annotations

import shutil
import subprocess
import sys

from tests.bench.harness import Command, Row

# Rare enough that no search stops at the count ceiling: (case, pattern, limit for the pure Python engine).
PATTERNS = [
    ("literal", "def py_scanstring", 2),
    ("ignoring case", "(?i)DEF PY_SCANSTRING", 2.5),
    ("alternation", "py_scanstring|_siftdown_max|make_msgid", 3.5),
    ("alternation of regexes", r"py_scanstring\(\w+|_siftdown_m[ai][xn]|make_msgid\(.*\)", 3.5),
    ("no literal", r"[A-Z]{6}\d{4}[a-z]", 6),
]
# The limit is wall time, which on a busy machine a whole-tree regex can reach.
PATIENT = {"SUPERTOOL_GREP_TIMEOUT": "300"}
LINE = b"an ordinary line of an enormous log, long enough to be typical\n"


def measure(bench):
    yield from _against_ripgrep(bench)
    yield from _memory(bench)


def _against_ripgrep(bench):
    ripgrep = shutil.which("rg") or sys.exit("rg is not installed; .ci/install provides it")
    tree = bench.stdlib(copies=10)
    for case, pattern, limit in PATTERNS:
        op = f"grep:{pattern}:."
        with_rg = bench.supertool(op, cwd=tree, env=PATIENT)
        without = bench.supertool(op, cwd=tree, env=PATIENT | {"PATH": str(bench.folder("no-programs"))})
        alone = Command([ripgrep, "-n", "-e", pattern, "."], tree, exits=(0, 1))
        _require_whole_search(bench, with_rg)
        floor, delegated, pure = bench.race(alone, with_rg, without, rounds=25)
        yield Row(f"search, rg on PATH, {case}", delegated.cpu / floor.cpu, 1.3, "x rg CPU")
        yield Row(f"search, pure Python, {case}", pure.cpu / floor.cpu, limit, "x rg CPU")


def _require_whole_search(bench, command):
    answer = subprocess.run(
        command.argv, cwd=command.cwd, env=bench.env | command.env, capture_output=True, text=True
    ).stdout
    if "+ matches total" in answer or " results in " not in answer:
        sys.exit(f"the search did not cover the whole tree:\n{answer[:500]}")


def _memory(bench):
    folder = bench.folder("huge-search")
    for case, unit, size in (("a 1 GB file", LINE, 2**30), ("a 100 MB line", LINE.strip(), 100 * 2**20)):
        with (folder / "huge.log").open("wb") as file:
            chunk = unit * (2**20 // len(unit))
            for _ in range(size // len(chunk) + 1):
                file.write(chunk)
            file.write(b"kingfisher\n")
        command = bench.supertool("grep:kingfisher:huge.log:10:2", cwd=folder)
        yield Row(f"literal search in {case}", bench.peak_megabytes(command), 32, "MB")
    shutil.rmtree(folder)
