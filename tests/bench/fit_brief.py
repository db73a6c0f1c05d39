"""python3 -m tests.bench.fit_brief GIT_DIR...: fit the weights of the brief's signals to real changes, and print them.

The message of a commit is the task, its parent is the project, and the lines that it changed are the answer.
Nothing of the repositories is run. Set XDG_CACHE_HOME to scratch. The second round's signals depend on the first
round's weights, so a new signal starts with a weight of 0 in `ranking`.
"""

from __future__ import annotations

import random
import re
import statistics
import subprocess
import sys
import tempfile
from array import array
from itertools import islice
from math import exp
from operator import mul
from types import SimpleNamespace

from presets._shared.code.roles import SOURCE, TEST, is_aside, role_of
from presets.builtin.brief.finding import ask_git, update, with_index
from presets.builtin.brief.nearest_test import test_signals
from presets.builtin.brief.ranking import leads_of, ranked
from presets.builtin.brief.search import FileSearch
from presets.builtin.brief.task import Task

CHANGES_EACH, STEPS, BATCH, RATE, DECAY = 160, 700, 32, 0.01, 0.05


def git(folder, *words):
    return subprocess.run(["git", "-C", folder, *words], capture_output=True, check=True).stdout.decode(
        errors="replace"
    )


def small_changes(folder):
    """Newest first: those that come with a test, touch a little source, and say at least ten words."""
    log = git(folder, "log", "-n2700", "--no-merges", "--format=%x01%H%x00%B%x00", "--numstat", "--diff-filter=M")
    for record in log.split("\x01")[1:]:
        commit, message, counts = record.split("\0")
        rows = [row.split("\t") for row in counts.split("\n") if row[:1].isdigit()]
        sizes = {path: int(new) + int(old) for new, old, path in rows if role_of(path) == SOURCE and not is_aside(path)}
        tests = [path for _, _, path in rows if role_of(path) == TEST]
        message = re.sub(r"(?im)^\S+-by:.*", "", message).strip()[:1500]
        is_chore = re.match(r"(?i)\W*(revert|bump|release|chore|docs?|ci|style)\b", message)
        if tests and len(sizes) <= 4 and 5 <= sum(sizes.values()) <= 150 and len(message.split()) > 9 and not is_chore:
            yield commit, message, list(sizes), tests


def hunks(folder, commit, paths):
    """The old lines of each, or for an insertion its two neighbours."""
    for path in paths:
        patch = git(folder, "diff", "-U0", f"{commit}^", commit, "--", path)
        for first, count in re.findall(r"(?m)^@@ -(\d+),?(\d*)", patch):
            yield path, range(int(first), int(first) + (int(count or 1) or 2))


def examples(repository):
    """For each change: the case for the ranking, and the case for the test file."""
    with tempfile.TemporaryDirectory() as folder:
        git(".", "clone", "-q", "--shared", "--no-checkout", repository, folder)
        for commit, message, sources, tests in list(islice(small_changes(folder), CHANGES_EACH)):
            try:
                git(folder, "checkout", "-qf", f"{commit}^")
            except subprocess.CalledProcessError:
                print(f"left out {commit}: its parent cannot be checked out", file=sys.stderr)
                continue
            tree = SimpleNamespace(top=f"{folder}/", unsorted=git(folder, "ls-files", "-z").split("\0"), links=())
            change = Task(message), list(hunks(folder, commit, sources)), tests
            yield with_index(tree, lambda index, change=change: cases_of(index, *change))


def cases_of(index, task, places, tests):
    update(index)
    found = ranked(index, FileSearch(index, SOURCE, task), ask_git(index.top, hurried=False).result().commits)

    def share(each):
        inside = range(each.piece.first, each.piece.last + 1)
        ours = [lines for path, lines in places if path == each.file.name and not each.piece.imports]
        return sum(sum(line in inside for line in lines) / len(lines) for lines in ours) / len(places)

    ranking = case([each.signals for each in found], list(map(share, found)))
    signals = test_signals(index, FileSearch(index, TEST, task), leads_of(found)) if found else {}
    right = [file.name in tests for file in signals]
    return ranking, case(list(signals.values()), [each / max(sum(right), 1) for each in right])


def case(signals, shares):
    """A column for each signal, and each candidate's share of the answer."""
    return {name: array("f", [row[name] for row in signals]) for name in (signals or [{}])[0]}, shares


def fitted(cases):
    """A softmax over each case's candidates, by Adam on signals scaled to one standard deviation."""
    cases, chance = [(columns, shares) for columns, shares in cases if any(shares)], random.Random(1)
    names = list(cases[0][0])
    scales = [0.05 + statistics.pstdev([x for columns, _ in cases for x in columns[name][::7]]) for name in names]
    weights, mean, square = ([0.0] * len(names) for _ in range(3))
    for step in range(1, STEPS + 1):
        slopes, plain = [DECAY * weight for weight in weights], [w / scale for w, scale in zip(weights, scales)]
        for columns, shares in chance.sample(cases, min(BATCH, len(cases))):
            odds = [exp(sum(map(mul, plain, row))) for row in zip(*columns.values())]
            factor = sum(shares) / sum(odds)
            errors = [each * factor - share for each, share in zip(odds, shares)]
            for at, column in enumerate(columns.values()):
                slopes[at] += sum(map(mul, errors, column)) / scales[at] / BATCH
        for at, slope in enumerate(slopes):
            mean[at], square[at] = 0.9 * mean[at] + 0.1 * slope, 0.99 * square[at] + 0.01 * slope**2
            spread = (square[at] / (1 - 0.99**step)) ** 0.5 + 1e-8
            weights[at] -= RATE * (1 - step / STEPS) * mean[at] / (1 - 0.9**step) / spread
    return {name: weight / scale for name, weight, scale in zip(names, weights, scales)}


def main():
    found = [example for repository in sys.argv[1:] for example in examples(repository)]
    print(f"{len(found)} changes")
    tables = {"ranking": [each for each, _ in found], "nearest_test": [each for _, each in found]}
    for module, cases in tables.items():
        rows = [f'    "{name}": {weight:.2f},' for name, weight in fitted(cases).items()]
        print(f"# {module}.py", "WEIGHTS = {", *rows, "}", sep="\n")


if __name__ == "__main__":
    main()
