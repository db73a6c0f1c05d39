"""Notifiers. The debug log, which is written before the call ends, shows what was not started."""

import os
import time
from pathlib import Path

import pytest

from tests.builtin.checks.support import script

RECORD = 'printf "%s\\n" "$@" > "$TMPDIR/part" && mv "$TMPDIR/part" "$TMPDIR/event"'
EVERYTHING = "tell {op} {file} {line} {line_end} {before_file} end"


def notifier(project, body=RECORD, **entry):
    script(project, "tell", body)
    rule = {"cmd": EVERYTHING, "hooks_into": ["edit", "paste", "read", "wc", "grep"], **entry}
    project.config({"notifiers": {"tell": rule}, "notifier_debug": True})


def event(project):
    until = time.monotonic() + 30
    while not (project.tmp / "event").exists() and time.monotonic() < until:
        time.sleep(0.005)
    return (project.tmp / "event").read_text().splitlines()


def trace(project):
    log = project.tmp / "supertool-notifier-debug.log"
    return log.read_text() if log.exists() else ""


def test_an_edit_passes_its_lines_and_a_private_copy_of_the_old_bytes(project):
    notifier(project)
    file = project.file("a.txt", "a\r\nb\r\nc\r\n")

    project.run("edit:::b:::x\ny:::a.txt")

    *words, before, _ = event(project)
    assert words == ["edit", str(file), "2", "3"]
    assert Path(before).match("supertool-before-*.txt") and Path(before).read_bytes() == b"a\r\nb\r\nc\r\n"
    assert os.stat(before).st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("op", "name", "lines"),
    [
        ("read:a.txt:2-3", "a.txt", ["2", "3"]),
        ("wc:a.txt", "a.txt", ["", ""]),
        ("paste:::b.txt:::b", "b.txt", ["1", "1"]),
    ],
)
def test_an_unset_value_keeps_its_place(project, op, name, lines):
    notifier(project)
    project.file("a.txt", "a\nb\nc\nd\n")

    project.run(op)

    assert event(project) == [op.partition(":")[0], str(project.root / name), *lines, "", "end"]


@pytest.mark.parametrize("command", ["bash -c 'tell {file}'", "bash -c 'tell \"{file}\"'", "bash -c \"tell '{file}'\""])
def test_a_file_name_never_becomes_shell_code(project, command):
    notifier(project, cmd=command)
    file = project.file("a'\"; touch made; $(touch made).txt", "a\n")

    project.run("wc:@-", stdin={"path": file.name})

    assert event(project) == [str(file)]
    assert not (project.root / "made").exists()


@pytest.mark.parametrize(
    "op", ["edit:::absent:::b:::a.py", "edit:::1:::(:::a.py", "grep:a:a.py:no-auto-read", "head:a.py", "wc:a.txt"]
)
def test_what_starts_none(project, op):
    notifier(project, match="*.py")
    project.file("a.py", "a = 1\n")
    project.file("a.txt")

    project.run(op)

    assert "started" not in trace(project)


def test_the_call_neither_waits_nor_shares_its_streams(project):
    os.mkfifo(gate := project.tmp / "gate")
    notifier(project, f'echo noise; echo noise >&2; read -r -t 60 <> "$TMPDIR/gate"; {RECORD}')
    project.file("a.txt")

    result = project.run("wc:a.txt", seconds=30)

    assert "noise" not in result.out + result.err and not (project.tmp / "event").exists()
    gate.write_text("go\n")
    assert event(project)[0] == "wc"


def test_a_failure_goes_only_to_the_log_and_leaves_no_copy(project):
    notifier(project, cmd="absent {before_file}")
    project.file("a.txt", "a\n")

    result = project.run("edit:::a:::b:::a.txt", env={"SUPERTOOL_NOTIFIER_DEBUG_LOG": str(project.home / "log")})

    assert (result.code, result.err, list(project.tmp.glob("*-before-*"))) == (0, "", [])
    assert "not started: absent is not installed" in (project.home / "log").read_text()
