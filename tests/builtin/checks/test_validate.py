"""The `validate` and `validate_staged` ops."""

import os
import shlex
import sys

import pytest

from tests.builtin.checks.support import prints, runs, script, validator
from tests.support import SHIM


def test_one_line_for_each_file_then_the_result(project):
    for name, content in {"a.py": "a = 1\n", "b.json": "{", "c\nvalidate: d.txt": ""}.items():
        project.file(name, content)

    result = project.run("validate:@-", stdin={"paths": ["a.py", "b.json", "c\nvalidate: d.txt"]})

    lines = result.out.splitlines()
    assert [line for line in lines if line.startswith("validate: ")] == [
        "validate: a.py",
        "validate: b.json",
        "validate: c\\nvalidate: d.txt",
    ]
    assert (result.code, lines[-1]) == (1, "[result] 3 files, 1 with findings, 1 not checked")


@pytest.mark.parametrize(
    ("typed", "files"),
    [
        ("a,b.py", ["a,b.py"]),
        ("c.py,a,b.py,d.py:verbose", ["c.py", "a,b.py", "d.py"]),
        ("c.py,d.py", ["c.py", "d.py"]),
        ("k:l.py", ["k:l.py"]),
        ("k:l.py:py-syntax:verbose", ["k:l.py"]),
    ],
)
def test_a_comma_or_colon_in_a_name_is_not_a_separator(project, typed, files):
    for name in ("a,b.py", "c.py", "d.py", "c.py,d.py", "k:l.py"):
        project.file(name)

    lines = project.run(f"validate:{typed}").out.splitlines()

    assert [line.removeprefix("validate: ") for line in lines if line.startswith("validate: ")] == files


@pytest.mark.parametrize(
    ("tools", "names"),
    [
        ("", ["py-syntax", "lint"]),
        (":lint", ["lint"]),
        (":@syntax", ["py-syntax"]),
        (":py-compile,lint", ["py-compile", "lint"]),
    ],
)
def test_tools_choose_the_validators(project, tools, names):
    validator(project, opt_in=True)
    project.file("a.py")

    result = project.run(f"validate:a.py{tools}")

    assert [line.partition(" : ")[0] for line in result.out.splitlines() if " : " in line] == names


@pytest.mark.parametrize(
    ("op", "said"),
    [
        ("validate:a.py:nope", "no validator is named 'nope'"),
        ("validate:.", "is a folder"),
        ("validate", "needs a path"),
        ("validate:gone.py", "not found"),
        ("validate_staged", "repository: UNKNOWN"),
        ("validate_staged:a:b", "there is no path"),
    ],
)
def test_refusals(project, op, said):
    project.file("a.py")

    result = project.run(op)

    assert result.code == 1 and said in result.out, result.out


def test_a_pipe_is_not_opened(project):
    os.mkfifo(project.root / "a.py")

    assert "NOT CHECKED (is a named pipe" in project.run("validate:a.py", seconds=20).out


def test_verbose_adds_what_the_short_form_leaves_out(project):
    errors = [{"line": 1, "msg": f"fault {number}"} for number in range(9)]
    validator(project, prints({"ok": False, "errors": errors, "diff": "-a\n+b", "metrics": {"size": 3}}))
    project.file("a.txt", "the line\n")

    short, full = project.run("validate:a.txt").out, project.run("validate:a.txt:lint:verbose").out

    assert "fault 8" not in short and "4 more: validate:a.txt:lint:verbose" in short
    assert "  L1 fault 8\n    | the line\n    size=3\n    -a\n    +b\n" in full


def stage(project, name, staged, working):
    project.file(name, staged)
    project.git("add", name)
    if working is None:
        (project.root / name).unlink()
    else:
        project.file(name, working)


@pytest.mark.parametrize(
    ("staged", "working", "code"),
    [("(BAD\n", "a = 1\n", 1), ("a = 1\n", "(BAD\n", 0), ("(BAD\n", None, 1), ("(BAD\n", "(BAD\n", 1)],
)
def test_the_staged_bytes_are_judged(project, staged, working, code):
    validator(project)
    project.commit_all()
    stage(project, "a.py", staged, working)

    result = project.run("validate_staged")

    verdict = "1 err" if code else "ok"
    assert result.code == code and f"py-syntax : {verdict}" in result.out and f"lint : {verdict}" in result.out
    assert ("the working tree differs" in result.out) == (staged != working)
    assert "supertool-staged" not in result.out + " ".join(os.listdir(project.tmp))


def test_a_whole_project_tool_does_not_vouch_for_bytes_it_cannot_see(project):
    script(project, "pyright", 'echo >> "$TMPDIR/runs"')
    project.commit_all()
    stage(project, "a.py", "a = 1\n", "a = 2\n")

    result = project.run("validate_staged::pyright")

    assert (result.code, runs(project)) == (1, 0) and "NOT CHECKED (it can only read the working tree" in result.out


def test_deleted_files_and_links_and_a_first_commit(project):
    project.git("init", "-q")
    assert project.run("validate_staged").out.endswith("[result] 0 files, 0 with findings, 0 not checked\n")
    project.file("gone.py", "(\n")
    project.commit_all()
    project.git("rm", "-q", "gone.py")
    (project.root / "link.py").symlink_to("nowhere")
    project.git("add", "link.py")

    result = project.run("validate_staged::verbose")

    assert result.code == 0 and result.out.endswith("[result] 1 file, 0 with findings, 1 not checked\n")


def test_a_staged_file_beyond_the_boundary_fails_the_gate(project):
    project.file("sub/keep")
    project.commit_all()
    stage(project, "a.py", "(\n", "(\n")

    result = project.run("validate_staged", cwd="sub")

    assert result.code == 1 and "NOT CHECKED (path escapes cwd" in result.out


def test_in_a_hook_the_index_of_that_commit_is_read(project):
    project.file("a.py", "a = 1\n")
    project.commit_all()
    call = shlex.join([sys.executable, str(SHIM), "validate_staged"])
    project.file(".git/hooks/pre-commit", f'#!/bin/sh\n{call} > "$TMPDIR/said"\nexit 0\n', mode=0o755)
    project.file("a.py", "(\n")

    project.git("commit", "-q", "-m", "only this file", "a.py")

    assert "1 file, 1 with findings" in (project.tmp / "said").read_text()
