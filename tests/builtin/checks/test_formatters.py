"""Formatters after an edit, the opt-in test, and the `format` ops."""

import os

import pytest

from tests.builtin.checks.support import formatter, prints, script

# Like many real tools, it renames a new file into place.
SQUEEZE = 'tr -s " " < "$1" > "$1.new" && mv "$1.new" "$1"'


def test_a_formatter_runs_before_the_check_and_the_receipt_shows_its_result(project):
    formatter(project, SQUEEZE)
    file = project.file("a.py", "a = 1\n", mode=0o751)
    os.link(file, twin := project.root / "twin")

    result = project.run("edit:::= 1:::=    2:::a.py")

    assert "1→a = 2\n[formatters]\ntidy : formatted (+1 -1)\n[validators]\npy-syntax : ok" in result.out
    assert (twin.read_text(), twin.samefile(file), file.stat().st_mode & 0o777) == ("a = 2\n", True, 0o751)
    assert sorted(os.listdir(project.root)) == [".supertool.json", "a.py", "twin"]


@pytest.mark.parametrize(
    ("body", "why", "code_with_rollback"),
    [
        ('echo half > "$1"; echo "error: no" >&2; exit 2', "exit 2: error: no", 1),
        (': > "$1"', "it left no text", 1),
        ('rm "$1"', "it left no text", 1),
        ("no-such-program", "exit 127", 0),
        (prints({"ok": True, "verify_failed": "tokens changed"}), "tokens changed", 1),
        (prints({"ok": False, "errors": [{"msg": "cannot"}]}), "cannot", 1),
        (prints({"skipped": "not installed"}), "not installed", 0),
    ],
)
def test_a_failing_formatter_leaves_the_edit_as_written(project, body, why, code_with_rollback):
    formatter(project, body)
    file = project.file("a.txt", "a\n", mode=0o640)

    result = project.run("edit:::a:::b:::a.txt")

    assert (result.code, file.read_text(), file.stat().st_mode & 0o777) == (0, "b\n", 0o640)
    assert f"tidy : ⚠ not formatted ({why}" in result.out, result.out

    formatter(project, body, rollback_on_fail=True)
    assert project.run("edit:::b:::c:::a.txt").code == code_with_rollback
    assert file.read_text() == ("b\n" if code_with_rollback else "c\n")


@pytest.mark.parametrize(
    ("before", "written", "after"),
    [
        pytest.param(b"\xef\xbb\xbfa  b\n", r"a b\n", b"\xef\xbb\xbfa b\n", id="BOM dropped"),
        pytest.param(b"caf\xe9  b\n", r"caf\xe9 b\n", b"caf\xe9 b\n", id="cp1252 kept"),
        pytest.param(b"caf\xe9  b\n", r"caf\xc3\xa9 b\n", b"caf\xe9  b\n", id="cp1252 converted"),
        pytest.param("a  b\n".encode("utf-16"), r"a b\n", "a  b\n".encode("utf-16"), id="UTF-16"),
    ],
)
def test_the_encoding_survives(project, before, written, after):
    formatter(project, f"printf '{written}' > \"$1\"")
    file = project.file("a.txt", before)

    project.run("format:a.txt")

    assert file.read_bytes() == after


@pytest.mark.parametrize(
    ("files", "entry", "env", "expected"),
    [
        ({}, {}, {}, False),
        ({"package.json": "{}"}, {}, {}, False),
        ({"../.prettierrc": ""}, {}, {}, False),
        ({".prettierrc": ""}, {}, {}, True),
        ({"src/prettier.config.js": ""}, {}, {}, True),
        ({"package.json": '{"devDependencies": {"prettier": "3"}}'}, {}, {}, True),
        ({}, {"env": {"PRETTIER_CONFIG": "x"}}, {}, True),
        ({}, {"requires_config": False}, {}, True),
        ({}, {}, {"SUPERTOOL_FORMAT_WITHOUT_CONFIG": "1"}, True),
        ({".prettierrc": ""}, {"requires_config": ["house.*"]}, {}, False),
        ({"house.style": ""}, {"requires_config": ["house.*"]}, {}, True),
    ],
)
def test_a_known_tool_waits_for_a_sign(project, files, entry, env, expected):
    script(project, "prettier", SQUEEZE)
    project.config({"formatters": {"tidy": {"cmd": "prettier {file}", **entry}}})
    (project.root / ".git").mkdir()
    for name, content in files.items():
        project.file(name, content)
    file = project.file("src/a.txt", "a\n")

    result = project.run("edit:::a:::a  b:::src/a.txt", env=env)

    assert file.read_text() == ("a b\n" if expected else "a  b\n")
    assert ("tidy : skipped (no " in result.out) != expected


def test_an_old_adapter_command_runs_the_shipped_entry(project):
    script(project, "prettier", '[ "$1" = --stdin-filepath ] && tr -s " "')
    command = "{python} {supertool_dir}/formatters/prettier-write/prettier-write.py {file}"
    project.config({"formatters": {"tidy": {"cmd": command, "match": "*.txt"}}})
    file = project.file("a.txt", "a  b\n")

    assert project.run("format:a.txt").code == 0
    assert file.read_text() == "a b\n"


def test_format_is_one_write_that_undo_takes_back(project):
    formatter(project, SQUEEZE, hooks_into=[])
    file = project.file("a.txt", "a  b\n")

    first, again = project.run("format:a.txt"), project.run("format:a.txt")

    assert "1 op run, 1 write" in first.out and file.read_text() == "a b\n"
    assert again.code == 0 and "tidy : unchanged" in again.out and "0 writes" in again.out
    assert project.run("undo").code == 0 and file.read_text() == "a  b\n"


def test_a_formatter_that_breaks_the_syntax_is_taken_back(project):
    formatter(project, 'echo "(" >> "$1"')
    file = project.file("a.py", "a = 1\n")

    assert (project.run("format:a.py").code, file.read_text()) == (1, "a = 1\n")


@pytest.mark.parametrize(
    ("op", "said"),
    [
        ("format:a.py", 'name one under "formatters"'),
        ("format:a.py:black", "not formatted (black is not installed)"),
        ("format:a.py:nope", "no formatter is named 'nope'"),
    ],
)
def test_format_fails_when_it_could_not_format(project, op, said):
    project.only_programs()
    project.file("a.py")

    result = project.run(op)

    assert result.code == 1 and said in result.out, result.out


def test_format_staged_keeps_the_opt_in_test_and_leaves_the_index_alone(project):
    script(project, "prettier", SQUEEZE)
    project.config({"formatters": {"tidy": {"cmd": "prettier {file}", "match": "*.txt"}}})
    project.file("in/.prettierrc")
    project.commit_all()
    files = [project.file(name, "a  b\n") for name in ("in/a.txt", "out/a.txt", "in/unstaged.txt")]
    project.git("add", "in/a.txt", "out/a.txt")

    result = project.run("format_staged")

    assert [file.read_text() for file in files] == ["a b\n", "a  b\n", "a  b\n"]
    assert result.code == 0 and "skipped (no .prettierrc" in result.out
    assert project.git("show", ":in/a.txt") == "a  b\n"


@pytest.mark.parametrize(
    ("files", "on_path", "said"),
    [
        ({".venv/bin/ruff": None}, ["black"], "ruff : formatted"),
        ({"pyproject.toml": "[tool.ruff]\n[tool.black]\n"}, ["black", "ruff"], "black : formatted"),
        ({"pyproject.toml": "[tool.black]\n", ".venv/bin/ruff": None}, [], "black is not installed"),
        ({}, ["ruff"], "to run it anyway: format:a.py:ruff"),
        ({".venv/bin/ruff": None, ".supertool.json": '{"formatters": {"ruff": false}}'}, [], "no formatter matches"),
        (
            {".venv/bin/black": None, ".supertool.json": '{"formatters": {"ruff": {"exclude": "a.*"}}}'},
            [],
            "no formatter matches",
        ),
    ],
)
def test_format_with_no_config_takes_only_what_the_project_uses(project, files, on_path, said):
    project.only_programs("bash", "tr")
    body = "tr a b"
    for name in on_path:
        script(project, name, body)
    for name, text in files.items():
        project.file(name, text or f"#!/usr/bin/env bash\n{body}\n", mode=0o755)
    file = project.file("a.py", "a\n")

    result = project.run("format:a.py")

    assert said in result.out
    assert (result.code, file.read_text()) == ((0, "b\n") if said.endswith(": formatted") else (1, "a\n"))
