"""python3 -m tests.bench.fit_brief GIT_DIR...: fit the weights of the brief's signals to real changes. It needs numpy.

The message of a commit is the task, its parent is the project, and the lines that it changed are the answer.
Nothing of the repositories is run. Set XDG_CACHE_HOME to scratch. It rewrites the ranking's weights.json, and prints
the weights for nearest_test.py. Each step depends on the one before, so it goes through the changes three times.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import numpy

from presets._shared.code.roles import SOURCE, TEST, is_aside, role_of
from presets.builtin.brief.finding import ask_git, update, with_index
from presets.builtin.brief.nearest_test import test_signals
from presets.builtin.brief.precedents import Precedents
from presets.builtin.brief.ranking import described, finalists, leads_of, ranked
from presets.builtin.brief.scoring import CONSTANT, WEIGHTS_PATH, WORTH, read_weights
from presets.builtin.brief.search import FileSearch
from presets.builtin.brief.task import Task

CHANGES_EACH, GATED_SUMS = 130, 16
STEPS, BATCH, RATE, DECAY = 2000, 32, 0.01, 0.008
# A young project has few commits to learn from, so every fourth change is told only so many.
SHORT_HISTORIES = (0, 0, 5, 30)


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


def cases(repositories, case_of):
    for repository in repositories:
        with tempfile.TemporaryDirectory() as folder:
            git(".", "clone", "-q", "--shared", "--no-checkout", repository, folder)
            for number, (commit, message, sources, tests) in enumerate(islice(small_changes(folder), CHANGES_EACH)):
                try:
                    git(folder, "checkout", "-qf", f"{commit}^")
                except subprocess.CalledProcessError:
                    print(f"left out {commit}: its parent cannot be checked out", file=sys.stderr)
                    continue
                tree = SimpleNamespace(top=f"{folder}/", unsorted=git(folder, "ls-files", "-z").split("\0"), links=())
                change = SimpleNamespace(task=Task(message), places=list(hunks(folder, commit, sources)), tests=tests)
                change.remembered = None if number % 4 else SHORT_HISTORIES[number // 4 % len(SHORT_HISTORIES)]

                def use(index, change=change):
                    update(index)
                    commits = ask_git(index.top, hurried=False).result().commits
                    precedents = Precedents(change.task, commits[: change.remembered])
                    return case_of(index, FileSearch(index, SOURCE, change.task, precedents), change)

                yield with_index(tree, use)


def first_round(index, search, change):
    return ranking_case(described(index, search), change.places)


def second_round(index, search, change):
    return ranking_case(finalists(described(index, search), search, read_weights()["first"]), change.places)


def ranking_case(found, places):
    def share(each):
        inside = range(each.piece.first, each.piece.last + 1)
        ours = [lines for path, lines in places if path == each.file.name and not each.piece.imports]
        return sum(sum(line in inside for line in lines) / len(lines) for lines in ours) / len(places)

    return case([each.signals for each in found], list(map(share, found)))


def choice_of_test(index, search, change):
    leads = leads_of(ranked(index, search))
    signals = test_signals(index, FileSearch(index, TEST, change.task, search.precedents), leads) if leads else {}
    right = [file.name in change.tests for file in signals]
    return case(list(signals.values()), [each / max(sum(right), 1) for each in right])


def case(signals, shares):
    """The signals' names, a row of them for each candidate, and each candidate's share of the answer."""
    names = sorted(signals[0]) if signals else []
    return names, numpy.array([[row[name] for name in names] for row in signals], "f4"), numpy.array(shares, "f4")


def fitted(examples, gated):
    """A table for `scores_of`: a softmax over each case's candidates, by Adam on standardised signals."""
    examples, chance = [each for each in examples if each[2].any()], numpy.random.default_rng(1)
    names, sample = examples[0][0], numpy.concatenate([rows[::7] for _, rows, _ in examples])
    middle, scale = sample.mean(0), sample.std(0) + 0.05
    sizes = (len(names), 1 + gated), 1 + gated, 1 + gated
    weights, constants, worths = parts = [chance.normal(0, 0.05, size).astype("f4") for size in sizes]
    means, squares = ([numpy.zeros_like(part) for part in parts] for _ in range(2))
    for step in range(1, STEPS + 1):
        worths[0] = 1
        slopes = [DECAY * part for part in parts]
        for at in chance.choice(len(examples), BATCH):
            rows, shares = (examples[at][1] - middle) / scale, examples[at][2]
            sums = rows @ weights + constants
            counts = (sums > 0) | (numpy.arange(1 + gated) == 0)
            scores = (sums * counts) @ worths
            odds = numpy.exp(scores - scores.max())
            errors = (odds * shares.sum() / odds.sum() - shares) / BATCH
            inner = errors[:, None] * counts * worths
            for slope, more in zip(slopes, (rows.T @ inner, inner.sum(0), errors @ (sums * counts))):
                slope += more
        for part, slope, mean, square in zip(parts, slopes, means, squares):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            part -= RATE * (1 - step / STEPS) * mean / (1 - 0.9**step) / (numpy.sqrt(square / (1 - 0.99**step)) + 1e-8)
    rows = {CONSTANT: constants - (middle / scale) @ weights, WORTH: worths, **dict(zip(names, (weights.T / scale).T))}
    alive = numpy.abs(worths) > 0.02
    return {name: [round(float(value), 3) for value in row[alive]] for name, row in rows.items()}


def write_weights(tables):
    def rows(table):
        return ",\n".join(f"    {json.dumps(name)}: {json.dumps(row)}" for name, row in table.items())

    blocks = ",\n".join(f'  "{name}": {{\n{rows(table)}\n  }}' for name, table in tables.items())
    Path(WEIGHTS_PATH).write_text(f"{{\n{blocks}\n}}\n")


def main(repositories):
    for name, case_of in {"first": first_round, "second": second_round}.items():
        write_weights(read_weights() | {name: fitted(cases(repositories, case_of), GATED_SUMS)})
    table = fitted(cases(repositories, choice_of_test), 0)
    rows = [f'    "{name}": {row[0]:.2f},' for name, row in table.items() if name not in (CONSTANT, WORTH)]
    print("WEIGHTS = {", *rows, "}", sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
