"""`sym` against ripgrep, and `orient` against a bare start-up, on the standard library with warm caches."""

from __future__ import annotations

import shutil
import subprocess
import sys
import time

from tests.bench.harness import Command, Row

NAMES = {
    "make_msgid": "a rare name",
    "urlparse": "a name in some files",
    "OrderedDict": "a name in many files",
    "join": "a name in a third of the files",
}
SETTLE_SECONDS = 2.1


def measure(bench):
    ripgrep = shutil.which("rg") or sys.exit("rg is not installed; .ci/install provides it")
    tree = bench.stdlib()
    time.sleep(SETTLE_SECONDS)  # Younger files are not cached.
    for name, case in NAMES.items():
        ours = bench.supertool(f"sym:{name}", cwd=tree)
        floor, cost = bench.race(Command([ripgrep, "-w", name, "."], tree), ours, rounds=15)
        yield Row(f"sym, {case}", cost.cpu / floor.cpu, 3, "x rg -w CPU")
    bare, cost = bench.race(bench.bare, bench.supertool("orient", cwd=tree), rounds=15)
    yield Row("orient, standard library", cost.wall / bare.wall, 10, "B")
    large = bench.supertool("orient", cwd=bench.stdlib(copies=10))
    answer = subprocess.run(large.argv, cwd=large.cwd, env=bench.env, capture_output=True, check=True).stdout
    yield Row("orient, size for ten standard libraries", len(answer), 4096, "bytes")
