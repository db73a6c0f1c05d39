"""The steps of a GitHub Actions log: as the API serves it, as `gh run view` prints it, or copied from the web page."""

from __future__ import annotations

import re
from collections.abc import Iterator
from heapq import merge
from itertools import groupby
from typing import Callable, NamedTuple

from presets._shared.digest.ci.marks import Mark, marks
from presets._shared.digest.ci.model import EXIT, Fate, Step
from presets._shared.digest.log import GH_LABEL, Log, cleaned

HEADER_CHARS = 8000
_JOB_ENDS = "Cleaning up orphan processes"
_TIDYING = rf"Post job cleanup\.|{_JOB_ENDS}|(?:Print service container logs|Stop and remove container).*"
_CUT_SHORT = (
    r"The operation was canceled|The action (?:'.*' )?has timed out|The job .*has exceeded the maximum"
    r"|The runner has received a shutdown signal|The .*runner.* lost communication with the server"
)
_SIGNALLED = ("code 130", "code 137", "code 143")
_ACTION = r"Run (?:[\w.-]+/[\w./-]+@[\w./-]+|\./\.github/\S+|docker://\S+)$"
_SETTINGS = re.compile(r"^(?:shell: |with:$|env:$)", re.MULTILINE)

# The page shows no marks: an error is a line that starts with "Error: ", and a step one that starts with "Run ".
_COPIED_VERDICT = rf"Error: (?:Process completed with exit code|{_CUT_SHORT})"
COPIED_SIGNATURE = rf"{_COPIED_VERDICT}|Current runner version: |{_ACTION}"
_DURATION = re.compile(r"(?:\d+[hm] )*\d+[hms]")
_COPIED_HEADER = re.compile(r"(?:(?:(?!Run ).*\n)*? *shell: .*\n)?(?: *(?:with|env):\n(?: +[\w.-]+:.*\n)*)*")
_COMMAND = re.compile(r"Run (?:[a-z./~$#(\[{&]|\w+=|[A-Z]\w+-[A-Z])")
_ADVICE = re.compile(
    r"Run (?:\S+:(?: |$)|(?:with|again|the|this|it|a|an|all|in|on|as|of|tests?|failed|completed?|finished|started)\b)"
    r"|.*(?:[\w`'\")]\.$| to (?:fix|see|update|install|apply|get)\b| for (?:more|details|usage|help)\b)"
)


class _Opening(NamedTuple):
    """`header` counts the lines in which the runner echoes the step's script and settings."""

    header: int = 0
    is_script: bool = False
    is_guessed: bool = False


class _Label(NamedTuple):
    """What `gh run view` puts before each line, from line `number` on."""

    number: int
    job: str
    step: str


class _Walk:
    """Follows a log's marks in order. `step` is the open one, and `job` holds those before it in its job."""

    def __init__(self) -> None:
        self.done: list[Step] = []
        self.job: list[Step] = []
        self.step, self.label, self.is_script = Step("", 1), _Label(1, "", ""), False

    def relabel(self, label: _Label) -> None:
        self._close(label.number)
        if label.job != self.label.job:
            self.done += _settled(self.job)
            self.job = []
        self.step, self.label, self.is_script = Step(_name(label, ""), label.number), label, False

    def open(self, mark: Mark, opening: _Opening) -> None:
        self._close(mark.number)
        name, first = _name(self.label, mark.text.removeprefix("##[group]")), mark.number + opening.header + 1
        self.step = Step(name, first, began=mark.stamp, is_guessed=opening.is_guessed)
        self.is_script = opening.is_script

    def error(self, mark: Mark, message: str, *, is_marked: bool) -> None:
        """A script that fails is told by its exit code. An action has none, and fails by the runner's mark alone."""
        step = self.step
        if not re.match(_CUT_SHORT, message):
            has_failed = EXIT.match(message) or (is_marked and not self.is_script)
            doubtful = step._replace(fate=Fate.MARKED, ending="logged an error, but no exit code")
            step = step.failed(message) if has_failed else doubtful
        elif self.job and not step.name and step.first == mark.number:
            # The exit code of a process that the runner has killed can come before the reason.
            if self.job[-1].ending.endswith(_SIGNALLED):
                self.job[-1] = self.job[-1].cut_short(_first_sentence(message))
            self.step = Step("", mark.number + 1)
            return
        else:
            step = step.cut_short(_first_sentence(message))
        self.step = (self.step if self.step.fate is Fate.CUT_SHORT else step)._replace(ended=mark.stamp)
        if EXIT.match(message):
            self._close(mark.number)
            self.step, self.is_script = Step("", mark.number + 1), False

    def finish(self, end: Mark) -> None:
        self._close(end.number)
        self.done += _settled(self.job)

    def _close(self, number: int) -> None:
        step = self.step
        if step.first < number or step.ending or step.name not in ("", _name(self.label, "")):
            self.job.append(step._replace(last=number - 1))


def served_steps(log: Log) -> list[Step]:
    walk, pattern = _Walk(), re.compile(rf"##\[(?:group\]Run |error\])|{_TIDYING}")
    for mark in merge(_labels(log), marks(log, pattern), key=lambda each: each.number):
        if isinstance(mark, _Label):
            walk.relabel(mark)
        elif mark.text.startswith("##[error]"):
            walk.error(mark, mark.text.removeprefix("##[error]"), is_marked=True)
        else:
            _pass(walk, mark, _served_opening)
    return walk.done


def copied_steps(log: Log) -> list[Step]:
    """Empty if all that speaks for a job is a cancellation, in words that other programs use too."""
    walk = _Walk()
    for mark in marks(log, re.compile(rf"Run |Error: |{_TIDYING}")):
        if re.match(_COPIED_VERDICT, mark.text) or (
            mark.text.startswith("Error: ") and re.match(_ACTION, walk.step.name)
        ):
            walk.error(mark, mark.text.removeprefix("Error: "), is_marked=False)
        else:
            _pass(walk, mark, _copied_opening)
    return walk.done if any(step.name or step.fate is Fate.FAILED for step in walk.done) else []


def _pass(walk: _Walk, mark: Mark, opening_at: Callable[[Mark], _Opening | None]) -> None:
    if not mark.chunk:
        walk.finish(mark)
    elif (opening := _Opening() if re.fullmatch(_TIDYING, mark.text) else opening_at(mark)) is not None:
        walk.open(mark, opening)


def _labels(log: Log) -> Iterator[_Label | Mark]:
    if not GH_LABEL.search(next(log.raw_chunks(), "")):
        return
    number, last = 1, ["", ""]
    for chunk in log.raw_chunks():
        for label, lines in groupby(chunk.split("\n")[:-1], lambda line: line.split("\t", 2)[:-1]):
            if len(label) == len(last) and label != last:
                yield _Label(number, *label)
                last = label
            number += sum(1 for _ in lines)


def _name(label: _Label, own: str) -> str:
    return " / ".join(dict.fromkeys(part for part in (label.job, label.step, own) if part not in ("", "UNKNOWN STEP")))


def _first_sentence(message: str) -> str:
    return message.partition(". ")[0].removesuffix(".")


def _settled(job: list[Step]) -> list[Step]:
    """A job that stops before its end with no failed step has lost its runner, is still running, or was cut off."""
    if not job or job[-1].ending or job[-1].name.endswith(_JOB_ENDS) or any(step.is_certain for step in job):
        return job
    return [*job[:-1], job[-1].unfinished()]


def _served_opening(mark: Mark) -> _Opening | None:
    """None if no step starts here, as at a script's own group."""
    if not mark.text.startswith("##[group]Run "):
        return None
    closing = mark.chunk.find("##[endgroup]", mark.end)
    if closing < 0:
        return None if "##[group]" in mark.chunk[mark.end :] else _Opening()
    header = cleaned(mark.chunk[mark.end : mark.chunk.index("\n", closing) + 1])
    if header.startswith(("##[endgroup]", mark.text.removeprefix("##[group]Run "))) or _SETTINGS.search(header):
        return _Opening(header.count("\n"), "\nshell: " in f"\n{header}")
    return None


def _copied_opening(mark: Mark) -> _Opening | None:
    """Programs print "Run ..." too. A step is sure if its duration or its unfolded header was copied with it."""
    if not mark.text.startswith("Run "):
        return None
    following = cleaned(mark.chunk[mark.end : mark.chunk.find("\n", mark.end) + 1]).strip()
    if following in (mark.text.removeprefix("Run "), "with:", "env:") or following.startswith("shell: "):
        header = _COPIED_HEADER.match(cleaned(mark.chunk[mark.end : mark.end + HEADER_CHARS]))
        return _Opening(header[0].count("\n") if header else 0)
    if mark.number == 1 or _DURATION.fullmatch(mark.line_before) or re.match(_ACTION, mark.text):
        return _Opening()
    return _Opening(is_guessed=True) if _COMMAND.match(mark.text) and not _ADVICE.match(mark.text) else None
