"""`digest` on the log of a CI job."""

import random

import pytest

from presets._shared.digest import log as logs
from presets._shared.digest.log import Log, Part
from tests.forge.logs import COVERAGE, NOISE, actions_step, gitlab_job

TESTS = actions_step(1, "python -m unittest", NOISE)
GATE = actions_step(2, "coverage report", COVERAGE, 2)
FAILED_TEST = "FAIL: test_a (t.T)\n---\nAssertionError: 4 != 5\n\nRan 1 test in 0.001s\n\nFAILED (failures=1)\n"
EXITED = "Error: Process completed with exit code 2.\n"
UNFOLDED = "Run {0}\n  {0}\n  echo ERROR: db down\n  shell: /usr/bin/bash -e {{0}}\n  env:\n    ON_ERROR: FAIL\n"
CANCELED = "2027-01-05T09:30:09.1234567Z ##[error]The operation was canceled.\n"
SHUT_DOWN = CANCELED.replace("operation was canceled", "runner has received a shutdown signal. This can happen")
TIDIED = "2027-01-05T09:30:09.1234567Z Cleaning up orphan processes\n"
GITLAB = gitlab_job(("python -m unittest", NOISE), ("./slow.sh", "waiting\n"))


def labelled(job, step, log):
    """As `gh run view --log` prints it."""
    return "".join(f"{job}\t{step}\t{line}\n" for line in log.replace("\x1b", "^[").splitlines())


def gitlab_ending(verdict, *commands):
    script = "".join(f"$ {command}\n{output}" for command, output in commands)
    return f"{script}Cleaning up project directory and file based variables\n00:01\nERROR: Job failed{verdict}\n"


GREEN = "$ make\n" + NOISE + "Cleaning up project directory and file based variables\nJob succeeded\n"
CASES = {
    "gitlab, after a job that passed": GREEN + gitlab_ending(": exit code 2", ("coverage report", COVERAGE)),
    "gitlab, a script that tidies": gitlab_ending(
        ": exit code 2", ("./setup.sh", f"{NOISE}Cleaning up fixtures\n"), ("coverage report", COVERAGE)
    ),
    "copied": f"Run python -m unittest\n{NOISE}Run coverage report\n{COVERAGE}Run `npm fund` for details.\n{EXITED}",
    "copied with durations": f"2s\nRun Tests\n{NOISE}1m 3s\nRun ./x coverage report\n{COVERAGE}{EXITED}0s\n".replace(
        "\n", "\r\n"
    ),
    "copied unfolded": UNFOLDED.format("make") + NOISE + UNFOLDED.format("coverage report") + COVERAGE + EXITED,
    "copied, and long": f"Run make\n{NOISE}{'compiling' * 9}\n" * 999 + f"Run coverage report\n{COVERAGE}{EXITED}",
    "gitlab, copied": gitlab_ending(
        ": exit code 2", ("make", NOISE * 999), ("coverage report", f"{COVERAGE}yarn run v1.22.22\n$ node sum.js\n")
    ),
    "actions": TESTS + GATE + actions_step(3, "./upload.sh", "error: no report to upload\n"),
    "gh run view --log": labelled("lint", "Unit", TESTS + TIDIED) + labelled("test", "UNKNOWN STEP", TESTS + GATE),
    "a matrix": labelled("a", "Gate", GATE)
    + "".join(labelled(job, "Slow", actions_step(1, "make", NOISE + "x\n" * 3) + CANCELED) for job in "bcdef"),
    "an error mark in a step that passed": actions_step(1, "lint", f"##[error]db down\n{NOISE}") + GATE,
    "a group of the script's own": TESTS
    + actions_step(2, "coverage report", f"{COVERAGE}##[group]Run the summary\nsaved\n##[endgroup]\n", 2),
    "gitlab": gitlab_job(("python -m unittest", NOISE), ("coverage report", COVERAGE), after=NOISE),
    "yarn's echo": gitlab_job(("make", NOISE), ("coverage report", f"{COVERAGE}$ node summary.js\n")),
}


def test_only_the_step_that_failed_is_read(project):
    for name, log in CASES.items():
        out = project.run("digest", stdin=log).out

        assert "coverage report' exited with code 2" in out and "less than fail-under" in out, name
        assert "db down" not in out and "no report" not in out, name


@pytest.mark.parametrize(
    ("log", "said"),
    [
        (actions_step(1, "make", NOISE + COVERAGE, 2), ["db down", "it ends:", "less than fail-under"]),
        (actions_step(1, "a", "fatal: one\n", 1) + GATE, ["2 failed steps", "fatal: one", "less than fail-under"]),
        (actions_step(1, "t", FAILED_TEST) + actions_step(2, "exit 1", "", 1), ["printed nothing", "report 1 failed"]),
        (
            TESTS + "##[group]Run acme/deploy@v1\nwith:\n##[endgroup]\n##[error]No such bucket\n",
            ["@v1' failed", "bucket"],
        ),
        (actions_step(1, "make", NOISE + COVERAGE + "saved\n" * 5, 2), ["less than fail-under"]),
        (gitlab_job(("./slow.sh", "waiting\n")).replace("exit code 2", "execution took longer"), ["took longer"]),
        (
            "##[group]Run acme/gate@v1\nwith:\n##[endgroup]\n##[error]Too big\nPrint service container logs: db\nx\n",
            ["Too big", ":4-4)"],
        ),
    ],
    ids=["noise within the step", "two steps", "a silent step", "an action", "passed tests", "timeout", "services"],
)
def test_what_a_failed_step_says_is_never_left_out(project, log, said):
    out = project.run("digest", stdin=log).out

    assert [text for text in said if text not in out] == []


UNKNOWN = "failing step UNKNOWN"
SLOW = actions_step(2, "./slow.sh", "waiting\n")
STOPPED = {
    "a lost runner": (TESTS + SLOW, [UNKNOWN, "'Run ./slow.sh' is the last", "waiting", "at line 5"]),
    "a job that passed": (TESTS + TIDIED, [f"{UNKNOWN}, if any", "not blamed"]),
    "its counts": (actions_step(1, "make", "Ran 3 tests in 0.001s\n\nOK\n") + TIDIED, ["none is marked", "3 passed"]),
    "gitlab, passed": (f"Running with gitlab-runner 17.0\n{GREEN}", ["none is marked as failed", "not blamed"]),
    "a mark alone": (TESTS + actions_step(2, "lint", "##[error]too long\n") + TIDIED, [UNKNOWN, "too long"]),
    "cancelled": (
        actions_step(1, "make", NOISE + "waiting\n" * 20) + CANCELED,
        ["'Run make' was cut short (The operation was canceled)", "its earlier errors, not blamed"],
    ),
    "shut down": (
        TESTS + actions_step(2, "make", "", 143) + SHUT_DOWN + CANCELED,
        ["1 failed step", "'Run make' was cut short (The runner has received a shutdown signal)"],
    ),
    "one job of two lost": (
        labelled("a", "Gate", GATE) + labelled("b", "Slow", SLOW),
        ["1 failed step", UNKNOWN, "'b / Slow / Run ./slow.sh'"],
    ),
    "--log-failed": (
        labelled("a", "Unit", TESTS)
        + labelled("a", "Post cache", CANCELED.replace("The operation was canceled", "Disk full")),
        ["'a / Post cache' failed", "Disk full"],
    ),
    "copied, timed out": (
        f"Run pytest\n{NOISE}Run ./slow.sh\nError: The action 'Slow' has timed out after 5 minutes.\n",
        ["'Run ./slow.sh' was cut short (The action 'Slow' has timed out"],
    ),
    "copied, an action": (f"Run pytest\n{NOISE}Run acme/ship@v1\nError: No such bucket\n", [UNKNOWN, "such bucket"]),
    "copied, a guessed start": (f"Run make\n{NOISE}Run docs\n{EXITED}", ["not blamed", "at line 2"]),
    "gitlab's runner": (
        gitlab_ending(" (system failure): pod not found", ("python -m unittest", NOISE)),
        [UNKNOWN, "'python -m unittest' was the last to start", "pod not found"],
    ),
    "gitlab, no verdict": (GITLAB.partition("section_end")[0], [UNKNOWN, "waiting"]),
    "gitlab, cancelled": (gitlab_ending(": canceled", ("make", NOISE), ("x", "")), ["'x' was cut short (canceled)"]),
    "gitlab, slow after its script": (GITLAB.replace("exit code 2", "execution took longer"), [UNKNOWN, "took longer"]),
}


def test_a_job_that_was_stopped_blames_no_traceback(project):
    for name, (log, said) in STOPPED.items():
        out = project.run("digest", stdin=log).out

        assert [text for text in said if text not in out] == [] and "db down" not in out, f"{name}: {out}"


def test_other_output_is_not_taken_for_a_job(project):
    out = project.run("digest", stdin=f"{NOISE}Run with --debug\nError: The operation was canceled.\n").out

    assert "db down" in out and "step" not in out


def test_a_part_keeps_its_lines_and_their_numbers_across_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "CHUNK_CHARS", 20)
    (path := tmp_path / "log").write_text("".join(f"{number}\n" for number in range(1, 61)))
    dice = random.Random(5)
    for _ in range(200):
        a, b, c, d = sorted(dice.sample(range(1, 61), 4))
        expected = [str(n) if a <= n <= b or c <= n else "" for n in range(1, d + 1)]

        assert list(Part(Log.of_file(str(path)), [(a, b), (c, d)]).lines()) == expected
