"""`brief` beside CodeGraph, on the folder that BRIEF_PROJECT names or else on the standard library.

CodeGraph (npm `@colbymchenry/codegraph`) has to be on PATH. It runs without a network, through `unshare`.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys

from tests.bench.harness import Command, Cost, Row

TASK = "bulk_create with update_conflicts should set the primary keys of the rows that it returns"
LONG_TASK = f"""{TASK}. The database can return the rows that were inserted or updated, but the compiler drops the
RETURNING clause, so later calls to save() create duplicates. The admin's import view, the form wizard and the loaddata
command all rely on this. Make sure that related managers, signals, multi-table inheritance and the batch size
calculation still work, raise NotSupportedError on Oracle, and update the documentation and the release notes. Add
tests for each backend, with transactions, deferred constraints, default values and generated columns."""
QUIET = {"CODEGRAPH_TELEMETRY": "0", "DO_NOT_TRACK": "1", "CODEGRAPH_NO_DAEMON": "1"}


def measure(bench):
    program = shutil.which("codegraph") or sys.exit("this benchmark needs codegraph")
    project, tenfold, cache = bench.scratch / "brief", bench.scratch / "brief-tenfold", bench.scratch / "brief-cache"
    shutil.copytree(os.environ.get("BRIEF_PROJECT") or bench.stdlib(), project, ignore=shutil.ignore_patterns(".git"))
    for number in range(10):
        shutil.copytree(project, tenfold / f"copy{number}", copy_function=os.link)
    for folder in (project, tenfold):
        for words in ("init -q", "add -A", "-c user.name=a -c user.email=a@example.com -c gc.auto=0 commit -qm All"):
            subprocess.run(["git", *words.split()], cwd=folder, env=bench.env, check=True)

    def ours(folder, task=TASK):
        return bench.supertool(f"brief:::{task}", cwd=folder, env={"XDG_CACHE_HOME": str(cache)})

    def theirs(*words):
        return Command([shutil.which("unshare"), "-rn", program, *words], project, QUIET)

    first, their_first = (Cost(*bench._time(each)) for each in (ours(project), theirs("init", ".")))
    yield Row(f"first brief, CPU ({first.cpu:.1f} s)", first.cpu / their_first.cpu, 1, "CodeGraph")
    yield Row("first brief, wall time", first.wall / their_first.wall, 1, "CodeGraph")

    warm, their_warm = bench.race(ours(project), theirs("explore", TASK), rounds=4)
    yield Row(f"warm brief, CPU ({warm.cpu:.2f} s)", warm.cpu / their_warm.cpu, 0.5, "CodeGraph")
    yield Row("warm brief, wall time", warm.wall / their_warm.wall, 0.5, "CodeGraph")
    memory, their_memory = bench.peak_megabytes(ours(project)), bench.peak_megabytes(theirs("explore", TASK))
    yield Row(f"warm brief, peak memory ({memory:.0f} MB)", memory / their_memory, 0.25, "CodeGraph")

    # A subagent's task, since a session gets the same code only once. The mark holds off the background indexer.
    event = json.dumps({"hook_event_name": "PreToolUse", "tool_input": {"prompt": TASK}}).encode()
    hook = bench.supertool("brief-hook", cwd=tenfold, env={"XDG_CACHE_HOME": str(cache)}, stdin=event)
    large, long = bench.race(ours(tenfold), ours(tenfold, LONG_TASK), rounds=4)
    yield Row("warm brief on ten times the files in one repository, wall time", large.wall, 1, "s")
    yield Row("the same, CPU with git's", large.cpu, 1, "s")
    yield Row("wall time there for a task of 95 words", long.wall, 1, "s")
    for state in cache.glob("*/brief/*.state"):
        state.with_suffix(".indexing").touch()
    (prompt,) = bench.race(hook, rounds=4)
    if "supertool attached" not in (bench.scratch / "stdout").read_text():
        sys.exit("the hook gave no brief on ten times the files")
    yield Row("the prompt hook there, wall time", prompt.wall, 1, "s")
