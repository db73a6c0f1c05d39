"""One run of one test runner, and whether it amounts to a pass."""

from __future__ import annotations

import os
import re
import tempfile
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from _supertool import Context, Ran, capped, one_line, plural
from presets._shared.code.manifests import manifest_text
from presets._shared.digest.analysis import Analysis, analyse
from presets._shared.digest.causes import Cause, group
from presets._shared.digest.log import Log
from presets._shared.digest.model import Findings
from presets._shared.digest.report import Report, counts
from presets._shared.toolchain import Tool
from presets.builtin.testing.cmake import cmake_doubt
from presets.builtin.testing.commands import commands, preparations
from presets.builtin.testing.gone import gone_files
from presets.builtin.testing.job import Job
from presets.builtin.testing.jvm_reports import JUNIT_REPORTS, read_reports, report_stamps, untouched_change
from presets.builtin.testing.make import is_make, make_doubt, read_makefiles
from presets.builtin.testing.maven_output import remove_stale_output
from presets.builtin.testing.progress import Progress
from presets.builtin.testing.pytest_plan import Record, read_record, write_plan
from presets.builtin.testing.python import pytest_only_files, python_environment
from presets.builtin.testing.spool import Spool

DEFAULT_SECONDS = 300.0
NO_TESTS_STATUS = 5  # of pytest, and of unittest from Python 3.12
SUMMARY_SECONDS = 3  # for pytest, which reports what has failed so far when it is interrupted
BUILD_FAILED = "the build failed"

# What runners say when they find no test, the most telling first.
_WHY_NONE = (
    r"^ERROR: (?:file or directory )?not found|^No tests? (?:files )?found|\bdeselected\b|\b[1-9]\d* filtered out",
    r"no tests to run|\[no test files\]|^No tests executed|^collected 0 items|^Ran 0 tests|^running 0 tests|^# tests 0",
    r"^No examples found|No test files found|^No tests were found|No tests to run|NO-SOURCE|Nothing to be done",
)


class Run(NamedTuple):
    tool: Tool
    log: Log
    out: str  # the op that prints the log
    analysis: Analysis
    ran: Ran
    left_out: str  # tests that this runner cannot see
    name: str = ""  # of what was started: the runner alone, if only some of a script's tests were wanted
    cut: bool = False  # it was stopped because the call's time was up
    record: Record | None = None
    earlier: int = 0  # the test files that were left out because they had passed
    unrun: str = ""  # what it did not get to, if it was cut

    @property
    def done(self) -> list[str]:
        """What a later run on this tree can leave out. Coverage can only be judged on all tests at once."""
        if self.record:
            return [] if self.record.judges_coverage else self.record.passed
        has_coverage = any("coverage" in word for word in self.tool.argv) or any(
            name.startswith(("jest.config", "vite", "package.json"))
            and re.search("[tT]hreshold", manifest_text(os.path.join(self.tool.folder, name)))
            for name in os.listdir(self.tool.folder)
        )
        return self.analysis.findings.done if self.tool.name in ("jest", "vitest") and not has_coverage else []

    @property
    def found_nothing(self) -> bool:
        findings = self.analysis.findings
        counted = findings.passed or findings.failed or findings.uncounted
        return findings.finished and not (counted or self.cut or findings.stopped or self.ran.problem or self.left_out)

    @property
    def why_nothing(self) -> str:
        """The runner's own line on finding no test, with the pattern that it looked for if it says."""
        lines = [line.strip() for line in self.analysis.tail] if self.found_nothing else []
        said = next((line for words in _WHY_NONE for line in lines if re.search(words, line)), "")
        patterns = [line for line in lines if said and line.startswith(("include:", "testMatch:"))]
        return one_line("; ".join([said.strip("= "), *patterns[:1]]).expandtabs(1), 300)

    @property
    def trouble(self) -> str:
        """Why the run does not speak for all the tests that were asked for."""
        findings = self.analysis.findings
        if self.cut:
            return f"not run: {self.unrun}"
        if self.ran.problem or findings.stopped:
            return self.ran.problem or findings.stopped
        if self.found_nothing:
            return "every test was skipped" if findings.skipped else "no tests ran"
        if not findings.finished and (self.analysis.formats or self.ran.code):
            return "it ended before reporting its totals" if self.analysis.formats else "output not recognised"
        if self.ran.code and not findings.failed and not self.left_out:
            return "it failed without naming a test"
        return self.left_out

    @property
    def passed(self) -> bool:
        return not self.trouble and not self.analysis.findings.failed

    @property
    def tally(self) -> str:
        findings = self.analysis.findings
        if self.passed and (findings.uncounted or not self.analysis.formats):
            return "exit 0, number of tests UNKNOWN"
        files = len(findings.done) if self.cut and not (findings.passed or findings.finished) else 0
        said = [counts(findings), f"{plural(files, 'test file')} passed" if files else ""]
        return ", ".join(
            filter(None, [*said, f"{plural(self.earlier, 'file')} passed earlier" if self.earlier else ""])
        )

    @property
    def ending(self) -> str:
        code = self.ran.code
        if code == 0 and self.analysis.findings.failed:  # Maven is told to go on after a failure
            return ""
        return "" if code is None else f"signal {-code}" if code < 0 else f"exit {code}"

    def causes(self, report: Report) -> tuple[list[Cause], int]:
        """Its failures by cause, then any errors that ended it; and how many more the log holds."""
        findings = self.analysis.findings
        causes = group(findings.failures, report.source)
        if self.passed or self.cut or (findings.failures and findings.finished and not findings.stopped):
            return causes, findings.unlisted
        errors, unlisted = report.errors(self.log, findings)
        return causes + errors, findings.unlisted + unlisted

    def needs_ends(self, causes: list[Cause]) -> bool:
        """Whether only the start and the end of the log can say what went wrong."""
        findings = self.analysis.findings
        unexplained = not findings.finished or bool(self.ran.code and (findings.passed or findings.failed))
        is_unread = not self.analysis.formats and not any(cause.frames for cause in causes)
        return not (self.passed or self.cut) and (is_unread or (unexplained and not causes))


def seconds_allowed(ctx: Context) -> float:
    return float(ctx.options_of("test")["timeout"]) if ctx.registry.ops["test"].builtin else DEFAULT_SECONDS


def run_tests(ctx: Context, job: Job, env: Mapping[str, str], import_first: Sequence[str] = ()) -> Run:
    """The tests get no variable of ours, since any one could change their result."""
    whole = job.tool
    job = job._replace(tool=(tool := whole.runner if job.targets else whole))
    variables = dict(tool.env)
    if tool.language in ("python", ""):
        variables.update(python_environment(tool, job.files(), import_first))
    variables.update(env)
    if (is_make(tool) or tool.name == "maven") and not job.in_copy:
        job = job._replace(gone=gone_files(ctx, job))
        if tool.name == "maven":
            remove_stale_output(job)
    if is_make(tool):
        job = job._replace(makefiles=read_makefiles(job))
    lines, reports, record = commands(job), report_stamps(job), None
    with Spool() as spool, Progress(ctx, tool.name) as progress, tempfile.TemporaryDirectory() as scratch:
        if tool.name == "pytest":
            words, search_path = write_plan(job, scratch, variables)
            lines, variables = [[*lines[0], *words]], {**variables, **search_path}
        session = _Session(ctx, job, variables, spool, progress)
        is_built = all(session.start(argv) and not session.total.code for argv in preparations(job))
        for argv in lines if is_built else ():
            if not session.start(argv, may_find_none=len(lines) > 1 and tool.name == "unittest"):
                break
        if tool.name == "pytest":
            record = read_record(scratch)
    total, analysis = session.total, analyse(spool.log, tool.name)
    if tool.name in JUNIT_REPORTS:
        reported = read_reports(job, reports, spool.log, analysis.line_count, has_failed=bool(total.code))
        analysis, is_built = (
            analysis._replace(formats=("junit",), findings=reported),
            not total.code or reported.failed > 0,
        )
    findings = analysis.findings
    findings.finished |= not lines or (total.code == 0 and _is_silent_without_tests(job, analysis))
    findings.finished |= tool.name in JUNIT_REPORTS and is_built and not total.problem
    findings.stopped = "" if session.cut else findings.stopped or ("" if is_built or total.problem else BUILD_FAILED)
    if record:
        _add_record(job, record, analysis, total, cut=session.cut)
    left_out = _left_out(ctx, job, findings) or (_c_doubt(job, spool.log) if total.code == 0 else "")
    run = Run(whole, spool.log, spool.out, analysis, total, left_out, tool.name, session.cut, record)
    unrun = (record.unrun(tool.folder) if record else _unrun_files(job, findings.done)) if session.cut else ""
    return run._replace(earlier=0 if record else len(job.done), unrun=unrun or "the rest")


def _unrun_files(job: Job, done: list[str]) -> str:
    """For the runners that report file by file."""
    names = (os.path.relpath(file, job.tool.folder) for file in job.files())
    passed = {*done, *job.done}
    left = [name for name in names if re.search(r"\.(?:test|spec)\.\w+$", name) and name not in passed]
    return capped(left, 3) if job.tool.name in ("jest", "vitest") and not job.targets else ""


class _Session:
    """The commands of one run, which share its log and its time."""

    def __init__(self, ctx: Context, job: Job, env: Mapping[str, str], spool: Spool, progress: Progress) -> None:
        self._ctx, self._job, self._env, self._spool, self._progress = ctx, job, env, spool, progress
        self.total, self.cut = Ran(), False
        self.total.code = 0

    def start(self, argv: list[str], *, may_find_none: bool = False) -> bool:
        """False if it did not get to its end."""
        job, total = self._job, self.total
        self._ctx.stand_for(" ".join([os.path.basename(argv[0]), *argv[1:]]), job.tool.name)
        allowed, left = job.timeout - round(total.seconds), max(job.stop_at - time.monotonic(), 0.1)
        grace = SUMMARY_SECONDS if job.tool.name == "pytest" and left < allowed else 0
        ran = self._ctx.run(
            argv,
            cwd=job.tool.folder,
            env=self._env,
            timeout=min(allowed, left),
            merge=True,
            sink=self._add,
            grace=grace,
        )
        total.seconds += ran.seconds
        total.problem, self.cut = ran.problem or self._spool.problem, ran.timed_out and left < allowed
        if total.problem:
            total.code, total.timed_out = None, ran.timed_out
        elif not (may_find_none and ran.code == NO_TESTS_STATUS):
            total.code = total.code or ran.code
        return not total.problem

    def _add(self, chunk: bytes) -> bool:
        self._progress.add(chunk)
        return self._spool.add(chunk)


def _is_silent_without_tests(job: Job, analysis: Analysis) -> bool:
    is_idle = job.tool.name.startswith("make ") and "Nothing to be done" in "".join(analysis.tail[-1:])
    return job.tool.name == "go test" or job.tool.only_builds or (is_idle and analysis.line_count == 1)


def _add_record(job: Job, record: Record, analysis: Analysis, total: Ran, *, cut: bool) -> None:
    findings = analysis.findings
    for test, reason in record.skipped.items():
        file, _, name = test.partition("::")
        findings.skip(os.path.relpath(file, job.tool.folder), name, reason)
    if cut:
        findings.passed = len(record.passed)
        findings.failures = [found for found in findings.failures if found.title]
        findings.failed = max(len(findings.failures), len(set(record.failed)))
    findings.passed += len(job.done)
    if job.done and total.code == NO_TESTS_STATUS:
        total.code = 0


def _c_doubt(job: Job, log: Log) -> str:
    if job.in_copy:
        return ""
    return make_doubt(job, log) if is_make(job.tool) else cmake_doubt(job) if job.tool.name == "ctest" else ""


def _left_out(ctx: Context, job: Job, findings: Findings) -> str:
    if job.tool.name in JUNIT_REPORTS:
        return untouched_change(job, findings) if findings.passed and not findings.stopped else ""
    if job.tool.name != "unittest" or job.names:
        return ""
    wanted = tuple(target.path for target in job.targets) or ("",)
    unseen = pytest_only_files(file for file in job.files() if file.startswith(wanted))
    if not unseen:
        return ""
    return f"{plural(len(unseen), 'test file')} such as {ctx.show(unseen[0])} can only be run by pytest: install it"
