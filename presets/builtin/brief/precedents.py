"""What the recent commits say of a task: which were like it, and which files they changed."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import fsum, log1p

from presets.builtin.brief.history import COMMITS, Commit, line_mark
from presets.builtin.brief.scoring import rarity, relative
from presets.builtin.brief.task import Task

# A line that so many commits have added tells none of them apart.
USUAL_LINE = 4


class Precedents:
    """A commit's age is its place in the list. `words` scores files, from 0 to 1, by their commits' messages."""

    def __init__(self, task: Task, commits: Sequence[Commit]) -> None:
        self._commits = commits
        shared = [commit.terms.intersection(task.weights) for commit in commits]
        self._counts = counts = Counter(term for terms in shared for term in terms)
        worth = {term: task.weights[term] * rarity(count, len(commits)) for term, count in counts.items()}
        scores = [fsum(map(worth.__getitem__, s)) / (1 + len(c.terms) / 60) ** 0.5 for s, c in zip(shared, commits)]
        most = max(scores, default=0) or 1
        self._likeness = [(score / most) ** 3 for score in scores]
        self._ages: defaultdict[str, list[int]] = defaultdict(list)
        self._marks: dict[str, dict[int, list[int]]] = {}
        for age, commit in enumerate(commits):
            for name in commit.added:
                self._ages[name].append(age)
        words = {}
        for name, ages in self._ages.items():
            said = Counter([term for age in ages for term in shared[age]])
            words[name] = fsum(worth[term] * count / (count + 0.5 + len(ages) / 15) for term, count in said.items())
        self.words = relative(words)

    def usualness(self, term: str) -> float:
        """About the share of the messages that hold a term of the task; with few commits, about the same for all."""
        return (self._counts[term] + 1) / (len(self._commits) + 20)

    def of_file(self, name: str) -> dict[str, float]:
        shares = {age: 1 / len(self._commits[age].added) for age in self._ages[name]}
        alike = sum(self._likeness[age] * share for age, share in shares.items()) / (sum(self._likeness) or 1)
        return {
            "file_commits": log1p(sum(share**0.5 for share in shares.values())),
            "file_last_commit": log1p(min(shares, default=COMMITS)),
            "file_likest_commit": max(map(self._likeness.__getitem__, shares), default=0) ** 0.5,
            "file_commits_alike": alike**0.5,
            "file_commits_recent": sum(share**0.5 / (age + 2) for age, share in shares.items()) ** 0.5,
        }

    def of_lines(self, name: str, lines: Sequence[str]) -> dict[str, float]:
        """They count for more if they are new, or came with a message like the task."""
        if name not in self._marks:
            self._marks[name] = {}
            for age in self._ages[name]:
                for mark in self._commits[age].added[name]:
                    self._marks[name].setdefault(mark, []).append(age)
        marks = self._marks[name]
        lists = filter(None, map(marks.get, map(line_mark, lines))) if marks else ()
        authors = {age for ages in lists if len(ages) < USUAL_LINE for age in ages}
        alike = sum(self._likeness[age] / len(self._commits[age].added) ** 0.5 for age in authors)
        return {
            "commits": log1p(len(authors)),
            "commits_alike": min(alike, 2) ** 0.5,
            "commits_recent": sum(1 / (age + 2) for age in authors) ** 0.5,
        }
