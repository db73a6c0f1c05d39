"""The wording of a digest: every cause in a line, and as many as fit in full."""

from __future__ import annotations

import re
from collections.abc import Sequence

from _supertool import ELLIPSIS, byte_size, capped, joined, one_line, plural
from presets._shared.digest.analysis import Analysis, analyse
from presets._shared.digest.causes import Cause, CodeLookup, caught_exception, group, is_missing_module, merged
from presets._shared.digest.ci.model import Fate, Step
from presets._shared.digest.errors import find_errors
from presets._shared.digest.log import Log, Part
from presets._shared.digest.messages import LEGEND
from presets._shared.digest.model import Failure, Findings
from presets._shared.digest.steps import failed_steps
from presets._shared.render import numbered

COMFORTABLE_BYTES = 2400  # causes are shown in full up to here
MOST_TEST_BYTES = 2700  # and in one line up to here, if they are failed tests, which mostly share a fault
MOST_BYTES = 8000  # or up to here, if they are errors that each need their own fix
IN_FULL = 6
NAMES_SHOWN = 2
PLACES_SHOWN = 12
BRIEF_COLUMNS = 120
END_COLUMNS = 200
_BUILD_GIVES_UP = re.compile(
    r"g?make(?:\[\d+\])?: \*\*\* \[.*\] (?:Error \d+|Aborted)|ninja: build stopped"
    r"|(?:\[ERROR\] +)+(?:There are test failures|Some problems were|The build could not read|The project .* has \d)"
    r"|\[ERROR\] (?:COMPILATION ERROR|Failed to execute goal .*Compilation failure| +[a-z]+ *: )"
    r"|> Task \S+ FAILED|FAILURE: Build |BUILD FAILED|> Compilation failed|Execution failed for task '\S*:compile"
)
STEPS_SHOWN = 4
UNBLAMED_LINES = 5
ENDING_ALONE, ENDING_AFTER_ERRORS = 15, 3  # the last lines of a failed step
_UNWRITTEN = re.compile(r"|##\[endgroup\]|section_(?:start|end):\S+")


class Report:
    """Words what one log holds. `out` is the op that prints that log, such as `out:1f2e`; a range may follow it."""

    def __init__(self, out: str, source: CodeLookup | None = None, budget: int = MOST_BYTES) -> None:
        self.out, self.source = out, source or CodeLookup()
        self.most = min(budget, MOST_BYTES)
        self.comfortable = min(budget, COMFORTABLE_BYTES)

    def digest(self, log: Log, steps: Sequence[Step] | None = None) -> str:
        """Any output. It reports what the log says, and never that the command succeeded.

        Of a CI job's log only the `steps` that failed are read: a step that passes may log any error.
        """
        steps = failed_steps(log) if steps is None else steps
        if not steps:
            analysis, said, causes, details = self._read(log)
            ending = self._last_line(analysis, causes) if causes else self.ends(analysis)
            return joined("; ".join([plural(analysis.line_count, "line"), *said]), details, ending)
        # One leg of a matrix that fails has all the others cancelled.
        ranked = sorted(steps, key=lambda step: step.fate is Fate.FAILED)
        shown, hidden = sorted(ranked[-STEPS_SHOWN:], key=lambda step: step.first), ranked[:-STEPS_SHOWN]
        each = Report(self.out, self.source, self.most // len(shown))
        last_lines = ENDING_AFTER_ERRORS if ranked[-1].fate is Fate.FAILED else ENDING_ALONE
        accounts = [
            each._step(log, step, is_first=step is steps[0])
            if step.fate is Fate.FAILED
            else each._unblamed_step(log, step, last_lines, is_first=step is steps[0])
            for step in shown
        ]
        places = capped([f"{self.out}:{step.first}-{step.last}" for step in hidden], STEPS_SHOWN, ", ")
        known = sum(step.is_certain for step in shown)
        doubt = "; another job's failing step UNKNOWN" if known < len(shown) else ""
        summary = f"read: {plural(known, 'failed step')}{doubt}" if known else "failing step UNKNOWN"
        summary += ", if any" if shown[0].fate is Fate.UNMARKED else ""
        return joined(
            f"{plural(log.count_lines(), 'line')}; {summary}",
            *accounts,
            f"{ELLIPSIS} {plural(len(hidden), 'more step')} that did not pass: {places}" if hidden else "",
            "" if known and not any(step.is_guessed for step in shown) else self._unread(log, steps),
        )

    def _step(self, log: Log, step: Step, *, is_first: bool) -> str:
        heading = f"step {self._line(step.title, END_COLUMNS)} {step.ending}"
        analysis, said, causes, details = self._read(Part(log, [(step.first, step.last)]))
        written = _last_written(analysis)
        where = f" ({self.out}:{step.first}-{step.last}); {'; '.join(said)}" if written else ", and printed nothing"
        if analysis.findings.failures:
            return joined(heading + where, details)
        spans = [failure.span for cause in causes for failure in cause.failures]
        # An error among tests that all passed is seldom why the step failed.
        is_explained = causes and not analysis.findings.passed
        ending = [
            self._line(line, END_COLUMNS)
            for number, line in written[-(ENDING_AFTER_ERRORS if is_explained else ENDING_ALONE) :]
            if not any(first <= number <= last for first, last in spans)
        ]
        earlier = self._earlier_tests(log, step) if is_first else ""
        return joined(heading + where, details, "it ends:" if ending else "", *ending, earlier)

    def _unblamed_step(self, log: Log, step: Step, lines: int, *, is_first: bool) -> str:
        """A step that no error of its own is known to have ended: its failed tests, and how far it came."""
        heading = f"step {self._line(step.title, END_COLUMNS)} {self._line(step.ending)}"
        part = Part(log, [(step.first, step.last)])
        analysis = analyse(part)
        findings, written = analysis.findings, _last_written(analysis)
        said = f"; it reports {tally}" if (tally := counts(findings)) else ""
        where = f" ({self.out}:{step.first}-{step.last}){said}" if written else ", and printed nothing"
        ending = [] if step.fate in (Fate.RUNNER_FAILED, Fate.UNMARKED) else written[-lines:]
        shown_from = ending[0][0] if ending else step.last + 1
        return joined(
            heading + where,
            self.causes(group(findings.failures, self.source), findings.unlisted) if findings.failures else "",
            "it ends:" if ending else "",
            *(self._line(line, END_COLUMNS) for _, line in ending),
            "" if findings.failed else self._unblamed(part, shown_from, "its earlier errors"),
            self._earlier_tests(log, step) if is_first else "",
        )

    def _unread(self, log: Log, steps: Sequence[Step]) -> str:
        """Where the log leaves a doubt, the cause may lie outside the steps that were read."""
        starts, ends = [1, *(step.last + 1 for step in steps)], [step.first - 1 for step in steps]
        return self._unblamed(Part(log, list(zip(starts, ends))), ends[-1] + 1, "errors of the steps before")

    def _unblamed(self, log: Log, before: int, what: str) -> str:
        lines = [str(error.span[0]) for error, _ in find_errors(log).counted.values() if error.span[0] < before]
        return f"{what}, not blamed: {self.out} at line {capped(lines, UNBLAMED_LINES, ', ')}" if lines else ""

    def _earlier_tests(self, log: Log, step: Step) -> str:
        """A job may let its tests fail, and have a later step fail in their stead."""
        findings = analyse(Part(log, [(1, step.first - 1)])).findings
        told = (
            f"the steps before it, which did not stop the job, report {counts(findings)}: {self.out}:1-{step.first - 1}"
        )
        return told if findings.failed else ""

    def _read(self, log: Log) -> tuple[Analysis, list[str], list[Cause], str]:
        """The analysis, the phrases that sum it up, its causes, and their wording."""
        analysis = analyse(log)
        findings = analysis.findings
        errors, unlisted = ([], 0) if findings.failures and not findings.stopped else self.errors(log, findings)
        said = []
        if analysis.formats:
            said.append(f"{' and '.join(analysis.formats)} output reports {counts(findings) or 'no counts'}")
        if not findings.failures:
            said.append(
                ("over " if unlisted else "") + plural(len(errors), "distinct error")
                if errors
                else "no error recognised"
            )
        causes = group(findings.failures, self.source) + errors
        return analysis, said, causes, self.causes(causes, findings.unlisted + unlisted) if causes else ""

    def errors(self, log: Log, findings: Findings) -> tuple[list[Cause], int]:
        """The error messages outside the failures already known, located ones first, and how many more there are."""
        errors = find_errors(log)
        causes = [
            Cause([error], self.source.frames(error), times)
            for error, times in errors.counted.values()
            if not any(known.span[0] <= error.span[0] <= known.span[1] for known in findings.failures)
        ]
        if findings.failures:  # then the unlocated rest is the runner restating them
            causes = [cause for cause in causes if cause.frames]
        causes = [each for each in causes if not _BUILD_GIVES_UP.match("".join(each.failures[0].message))] or causes
        return sorted(causes, key=lambda cause: not cause.failures[0].frames), errors.unlisted

    def causes(self, causes: list[Cause], unlisted: int = 0) -> str:
        causes = sorted(merged(causes, self.source), key=lambda cause: not is_missing_module(cause))
        full: list[str] = []
        shown: set[tuple[str, int]] = set()
        for count, cause in enumerate(causes, 1):
            text = self._full(cause, shown, leading=not full)
            if full and not self._has_room(byte_size(joined(*full, text)), cause, causes[count:], count):
                break
            full.append(text)
        most = min(self.most, MOST_TEST_BYTES) if all(cause.failures[0].title for cause in causes) else self.most
        lines, room, rest = full, most - byte_size(joined(*full)), self._briefs(causes[len(full) :])
        for index, brief in enumerate(rest.values()):
            if (room := room - byte_size(brief) - 1) < 0:
                lines.append(f"{ELLIPSIS} {plural(len(rest) - index, 'more cause')}: {self.out}")
                break
            lines.append(brief)
        if unlisted:
            lines.append(f"{ELLIPSIS} {unlisted} more not read: {self.out}")
        return joined(*lines)

    def _has_room(self, used: int, cause: Cause, rest: list[Cause], count: int) -> bool:
        """Failed tests often share one fault, so few are shown in full; each compiler error needs its own fix."""
        whole = used + byte_size(joined(*self._briefs(rest).values()))
        if cause.failures[0].title:
            return count <= IN_FULL and whole <= self.comfortable
        return whole <= self.most or used <= self.most // 2

    def ends(self, analysis: Analysis, head: int = 5, tail: int = 15) -> str:
        """The first and last lines, for output in which nothing was recognised."""
        total, gap = analysis.line_count, ""
        last = analysis.tail[-(head + tail) if total <= head + tail else -tail :]
        first = analysis.head[: min(head, total - len(last))]
        if hidden := total - len(first) - len(last):
            gap = f"{ELLIPSIS} {plural(hidden, 'line')}: {self.out}:{len(first) + 1}-{total - len(last)}"
        return joined(
            *(self._line(line, END_COLUMNS) for line in first), gap, *(self._line(n, END_COLUMNS) for n in last)
        )

    def _last_line(self, analysis: Analysis, causes: list[Cause]) -> str:
        """How the output ended tells whether the errors were the end of it."""
        written = [at for at, line in enumerate(analysis.tail) if line.strip()]
        if analysis.formats or not written:
            return ""
        number = analysis.line_count - len(analysis.tail) + written[-1] + 1
        if any(cause.failures[0].span[0] <= number <= cause.failures[0].span[1] for cause in causes):
            return ""
        return f"last line: {self._line(analysis.tail[written[-1]], END_COLUMNS)}"

    def _full(self, cause: Cause, shown: set[tuple[str, int]], *, leading: bool) -> str:
        first = cause.failures[0]
        message = [self._line(line) for line in first.shown]
        place = " < ".join(f"{frame.path}:{frame.line}" for frame in cause.frames[:3])
        if first.title:
            lines = [f"* {self._names(cause.failures)}", *(f"  {line}" for line in message)]
            lines += [f"  printed: {self._line(line)}" for line in first.printed]
        else:
            lines = [f"* {self._opening(cause)}{joined(*message[:1])}", *(f"  {line}" for line in message[1:])]
            place = place if len(cause.frames) > 1 else ""
        if first.cut:
            lines.append(f"  {ELLIPSIS} {self.out}:{first.span[0]}-{first.span[1]}")
        lines.append(f"at {place}{self._also(cause) if first.title else ''}" if place else "")
        for excerpt in self.source.excerpts(cause, first=leading):
            new = {number: line for number, line in excerpt.lines.items() if (excerpt.path, number) not in shown}
            if new or (not excerpt.lines and shown.isdisjoint([(excerpt.label, 0), (excerpt.path, excerpt.start)])):
                lines += [excerpt.label, *(numbered([line], first=number) for number, line in new.items())]
            shown.update([(excerpt.label, 0), *((excerpt.path, number) for number in new)])
        return joined(*lines, *([] if first.title else self._other_lines(cause)))

    def _also(self, cause: Cause) -> str:
        """The other places of a message, each file named once."""
        places, path = [], cause.frames[0].path if cause.frames else ""
        for frame in cause.elsewhere[:PLACES_SHOWN]:
            places.append(str(frame.line) if frame.path == path else f"{frame.path}:{frame.line}")
            path = frame.path
        more = len(cause.elsewhere) - len(places)
        return (f"; also {', '.join(places)}" if places else "") + (
            f" and {plural(more, 'more place')}: {self.out}" if more else ""
        )

    def _other_lines(self, cause: Cause) -> list[str]:
        """Each place of a compiler's message needs its own fix."""
        listed = cause.elsewhere[: min(PLACES_SHOWN, self.most // (2 * END_COLUMNS))]
        lines = [f"  also {one_line(at.path)}:{at.line}: {self.source.code(at)}".removesuffix(": ") for at in listed]
        more = len(cause.elsewhere) - len(listed)
        return [*lines, f"  {ELLIPSIS} {plural(more, 'more place')}: {self.out}" if more else ""]

    def _briefs(self, causes: list[Cause]) -> dict[str, str]:
        """One line for each distinct message."""
        alike: dict[str, list[Cause]] = {}
        for cause in causes:
            first = cause.failures[0]
            gist = self._line(_gist(first), BRIEF_COLUMNS)
            alike.setdefault(gist if first.title else self._opening(cause) + gist, []).append(cause)
        briefs = {}
        for gist, (cause, *others) in alike.items():
            if not cause.failures[0].title:
                briefs[gist] = f"* {gist}{self._also(cause)}"
                continue
            more = sum(len(other.failures) for other in (cause, *others)) - 1
            place = f"{cause.frames[0].path}:{cause.frames[0].line}" if cause.frames else ""
            name = cause.failures[0].title.removeprefix(f"{cause.failures[0].file}::" if place else "")
            label = " ".join(filter(None, [place, self._line(_without_parameters(name)), f"+{more}" if more else ""]))
            briefs[gist] = f"* {label}: {gist}"
        return briefs

    def _opening(self, cause: Cause) -> str:
        times = f"({cause.times}x) " if cause.times > 1 else ""
        frames = cause.frames or cause.failures[0].frames
        where = f"{frames[0].path}:{frames[0].line}" if frames else f"line {cause.failures[0].span[0]}"
        return f"{times}{one_line(where)}: "

    def _names(self, failures: list[Failure]) -> str:
        """The first test in full, then other tests but not other parameters of the same one."""
        first = failures[0]
        others = dict.fromkeys(_without_parameters(failure.title) for failure in failures)
        titles = [first.title, *(title.removeprefix(f"{first.file}::") for title in list(others)[1:NAMES_SHOWN])]
        more = f" +{len(failures) - len(titles)} more" if len(failures) > len(titles) else ""
        return ", ".join(self._line(title) for title in titles) + more

    def _line(self, text: str, columns: int = 400) -> str:
        return one_line(self.source.show(text).expandtabs(2), columns)


def _last_written(analysis: Analysis) -> list[tuple[int, str]]:
    numbers = range(analysis.line_count - len(analysis.tail) + 1, analysis.line_count + 1)
    return [(number, line) for number, line in zip(numbers, analysis.tail) if not _UNWRITTEN.fullmatch(line)]


def counts(findings: Findings) -> str:
    numbers = {"failed": findings.failed, "passed": findings.passed, "skipped": findings.skipped}
    return ", ".join(f"{number} {word}" for word, number in numbers.items() if number)


def _without_parameters(title: str) -> str:
    """pytest's `test_tax[20]`. Brackets in a title of several words are part of it."""
    name = title.partition("[")[0]
    return name if title.endswith("]") and " " not in name.rpartition("::")[2] else title


def _gist(failure: Failure) -> str:
    lines = (line for line in failure.shown if not LEGEND.match(line))
    text = caught_exception(failure) or " ".join(" ".join(lines).split())
    return text.removeprefix("AssertionError: ").replace(" // Object.is equality", "") or "(no message)"
