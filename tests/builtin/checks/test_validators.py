"""Configured validators: the adapter contract, baselines, rollback, tiers and the cache."""

import os

import pytest

from tests.builtin.checks.support import LINTER, block_patch, paste, prints, runs, script, validator

ERROR = {"line": 3, "col": None, "severity": "error", "code": "parse", "msg": "not\nclosed"}
REQUIRED = {"SUPERTOOL_REQUIRE_VALIDATORS": "other,LINT"}


def test_an_edit_that_adds_a_finding_is_taken_back(project):
    validator(project, rollback_on_fail=True)
    file = project.file("a.txt", "BAD old\nfine\n")

    result = project.run("edit:::fine:::BAD new:::a.txt")

    assert (result.code, file.read_text()) == (1, "BAD old\nfine\n")
    assert "lint : 1 → 2 (+1) ✗\n  + L2 BAD new\n[rolled back] lint rejected a.txt" in result.out


@pytest.mark.parametrize(
    ("edit", "entry", "said"),
    [
        ("fine:::BAD new", {}, "lint : 1 → 2 (+1) ✗"),
        ("fine:::finer\nstill", {"rollback_on_fail": True}, "lint : 1 err (pre-existing)\n[result]"),
        ("old:::other", {"rollback_on_fail": True}, "lint : 1 err (was 1)\n  + L2 BAD other"),
        ("BAD:::good", {"rollback_on_fail": True}, "lint : ok"),
    ],
)
def test_edits_that_stay(project, edit, entry, said):
    validator(project, **entry)
    project.file("a.txt", "fine\nBAD old\n")

    result = project.run(f"edit:::{edit}:::a.txt")

    assert result.code == 0 and said in result.out, result.out


@pytest.mark.parametrize(
    ("body", "row", "code", "code_if_required"),
    [
        (prints({"ok": True, "count": 0, "errors": []}), "ok", 0, 0),
        ("echo noise\n" + prints({"ok": True, "no_verdict": True, "timeout": True}), "ok", 0, 0),
        (prints({"ok": False, "count": 1, "errors": [ERROR]}), "1 err\n  L3 parse not closed", 1, 1),
        (prints({"ok": False, "count": "x", "errors": 7}), "1 err", 1, 1),
        (prints({"skipped": "generated file", "ok": False}), "skipped (generated file)", 0, 0),
        (prints({"skipped": "tool not installed"}), "skipped (tool not installed)", 0, 1),
        (prints({"tool": "lint"}), 'skipped (its reply has neither "ok"', 0, 1),
        ("""echo '{"tool": "li'""", "skipped (its reply is not valid JSON)", 0, 1),
        ("no-such-program", "skipped (exit 127", 0, 1),
        ("echo 'Traceback (most recent call last):\nKeyError: 1' >&2; exit 1", "skipped (it crashed: KeyError", 0, 1),
        (prints({"ok": False, "errors": [{**ERROR, "code": "adapter"}]}), "NOT CHECKED (not closed)", 1, 1),
        ("kill -9 $$", "NOT CHECKED (killed by signal 9)", 1, 1),
        ("echo all is well", "ok", 0, 0),
        ("echo too long; exit 2", "1 err\n  too long", 1, 1),
        ("exit 2", "1 err\n  exit 2", 1, 1),
    ],
)
def test_the_adapter_contract(project, body, row, code, code_if_required):
    validator(project, body)
    project.file("a.txt")

    plain, required = project.run("validate:a.txt"), project.run("validate:a.txt", env=REQUIRED)

    assert f"\nlint : {row}" in plain.out, plain.out
    assert (plain.code, required.code) == (code, code_if_required)
    assert "the required validator 'other' is not configured" in required.out


@pytest.mark.parametrize(
    ("entry", "env"),
    [({"timeout": 0.05, "cmd": "sleep 20"}, {}), ({"cmd": "absent {file}"}, {"SUPERTOOL_REQUIRE_VALIDATORS": "*"})],
)
def test_no_verdict_fails_the_call_and_keeps_the_edit(project, entry, env):
    validator(project, rollback_on_fail=True, **entry)
    file = project.file("a.txt", "a\n")

    result = project.run("edit:::a:::b:::a.txt", env=env)

    assert (result.code, file.read_text()) == (1, "b\n")
    assert "lint : NOT CHECKED" in result.out and "1 validator NOT RUN (lint)" in result.out


def test_a_baseline_without_a_verdict_rolls_nothing_back(project):
    validator(project, f'grep -q BAD "$1" || exit 127\n{LINTER}', rollback_on_fail=True)
    project.file("a.txt", "a\n")

    result = project.run("edit:::a:::BAD:::a.txt")

    assert result.code == 0 and "lint : ? → 1" in result.out


@pytest.mark.parametrize(
    ("entry", "why"),
    [
        ({"cmd": "{python} tools/gone.py {file}"}, "tools/gone.py not found"),
        ({"cmd": "lint 'open"}, "cannot split"),
        ({"cmd": ["lint"]}, "must be a string"),
        ({"cmd": None}, "no validator named 'lint' ships"),
    ],
)
def test_an_unusable_entry_says_why(project, entry, why):
    validator(project, **entry)
    project.file("a.txt", "a\n")

    result = project.run("edit:::a:::b:::a.txt")

    assert result.code == 0 and "lint : skipped (" in result.out and why in result.out


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({"match": "*.{yml,txt}"}, True),
        ({"match": "src/*.txt"}, True),
        ({"match": "**/src/**/deep/a.txt"}, True),
        ({"match": "a.txt"}, True),
        ({"match": "*.md"}, False),
        ({"exclude": ["*.md", "*/deep/*"]}, False),
        ({"exclude": "*/project/*"}, True),
        ({"opt_in": True}, False),
        ({"hooks_into": ["paste"]}, False),
        ({"warm_unsafe": ["(", "^risky"]}, False),
        ({"warm_unsafe": "absent"}, True),
        ({"resolve": "true"}, False),
    ],
)
def test_which_validators_run(project, entry, expected):
    validator(project, **entry)
    project.file("src/deep/a.txt", "a\nrisky\n")

    assert project.run("edit:::a:::b:::src/deep/a.txt").code == 0
    assert bool(runs(project)) == expected


@pytest.mark.parametrize(
    ("hook", "op", "expected"),
    [
        ("paste", "append:::a.txt:::b", True),
        ("edit", "patch:@-", True),
        ("edit", "vim:::a.txt:::x", True),
        ("edit", "paste:::a.txt:::b", False),
    ],
)
def test_a_hook_covers_the_ops_that_came_after_it(project, hook, op, expected):
    validator(project, hooks_into=[hook])
    project.file("a.txt", "a\n")

    assert project.run(op, stdin=block_patch("a.txt", "a", "b")).code == 0
    assert bool(runs(project)) == expected


def test_the_command_gets_its_environment_and_the_name_as_one_word(project):
    del project.env["SUPERTOOL_MCP_AUTOSPAWN"]
    validator(project, 'echo "$A $B $SUPERTOOL_MCP_AUTOSPAWN $# $PWD"; exit 1', cmd="A=1 lint {file}", env={"B": 2})
    project.file("sub/a b;$(c).txt")

    assert f"  1 2 0 1 {project.root}\n" in project.run("validate:a b;$(c).txt", cwd="sub").out


def test_resolve_checks_another_file(project):
    validator(project, resolve="echo test_a.txt")
    project.file("a.txt")
    project.file("test_a.txt", "BAD\n")

    assert "lint : 1 err\n  test_a.txt:1 BAD" in project.run("validate:a.txt").out


def test_a_slow_validator_runs_once_at_the_end_of_several_ops(project):
    validator(project, tier="slow", rollback_on_fail=True)
    file = project.file("a.txt", "a b\n")

    several = project.run("edit:::a:::BAD:::a.txt", "edit:::b:::c:::a.txt")

    assert (several.code, runs(project), file.read_text()) == (0, 1, "BAD c\n")
    assert "[validators-deferred]\nlint : 1 err\n  L1 BAD c\n[result]" in several.out
    assert project.run("edit:::c:::\nBAD:::a.txt").code == 1


def test_an_atomic_batch_is_judged_once_against_its_start(project):
    validator(project, rollback_on_fail=True)
    file = project.file("a.txt", "a\n")
    steps = [{"op": "edit", "path": "a.txt", "old": old, "new": new} for old, new in (("a", "BAD"), ("BAD", "b"))]

    result = project.run("batch:@-", stdin={"atomic": True, "ops": steps})

    assert (result.code, runs(project), file.read_text()) == (0, 2, "b\n"), result.out


def test_many_findings_are_capped_and_the_rest_can_be_had(project):
    validator(project, hooks_into=["paste"])

    result = paste(project, "a.txt", "BAD\n" * 40)

    assert "  … 35 more: out:" in result.out
    assert "L40 BAD" in project.run(result.out.partition("35 more: ")[2].split()[0]).out


def aged(project):
    for entry in (project.home / ".cache/supertool/validators").iterdir():
        os.utime(entry, (1, 1))


def garbled(project):
    for entry in (project.home / ".cache/supertool/validators").iterdir():
        entry.write_text('{"findings": 1}')


@pytest.mark.parametrize(
    ("config", "between", "expected"),
    [
        pytest.param({}, lambda project: None, 1, id="nothing changed"),
        pytest.param({}, lambda project: project.file("a.txt", "BAD too\n"), 2, id="content"),
        pytest.param({}, lambda project: script(project, "lint", f"{LINTER} # v2"), 2, id="tool"),
        pytest.param({}, lambda project: project.file("rules"), 2, id="fingerprint_paths"),
        pytest.param({"validator_fingerprint_paths": ["lock"]}, lambda project: project.file("lock"), 2, id="lock"),
        pytest.param({}, aged, 2, id="expired"),
        pytest.param({"validator_cache_ttl_hours": 0}, aged, 1, id="no expiry"),
        pytest.param({}, garbled, 2, id="damaged"),
        pytest.param({"validator_cache": False}, lambda project: None, 2, id="off"),
        pytest.param({}, lambda project: project.env.update(SUPERTOOL_NO_VALIDATOR_CACHE="1"), 2, id="off by env"),
    ],
)
def test_the_cache(project, config, between, expected):
    validator(project, config=config, fingerprint_paths=["rules"])
    project.file("a.txt", "BAD\n")
    project.run("validate:a.txt")

    between(project)

    assert "lint : 1 err\n  L1 BAD" in project.run("validate:a.txt").out
    assert runs(project) == expected


def test_a_skip_is_never_cached(project):
    validator(project, f"{LINTER}\n" + prints({"skipped": "busy"}))
    project.file("a.txt")

    project.run("validate:a.txt", "validate:a.txt")

    assert runs(project) == 2


@pytest.mark.parametrize(
    "validators",
    [
        {"ini": {"cmd": "{python} {supertool_dir}/validators/inilint/inilint.py {file}", "rollback_on_fail": True}},
        {"ini": {"use": "inilint"}},
        {"inilint": True},
        ["inilint"],
    ],
)
def test_ways_to_name_a_shipped_validator(project, validators):
    project.config({"validators": validators})

    assert "+ L1 the section's name is not closed" in paste(project, "a.ini", "[a\n").out
    assert not (project.root / "a.ini").exists()


def test_a_shipped_validator_without_its_tool_is_skipped(project):
    project.only_programs()
    project.file("a.php", "<?php\n")

    assert "phpstan : skipped (phpstan is not installed)" in project.run("validate:a.php:phpstan").out


def test_phpstan_is_found_in_vendor_and_its_report_is_read(project):
    """No package index has PHPStan, so this is its documented report, played back."""
    message = {"message": "Undefined variable: $a", "line": 2, "ignorable": True, "identifier": "variable.undefined"}
    report = {"totals": {"errors": 0, "file_errors": 1}, "files": {"a.php": {"messages": [message]}}, "errors": []}
    body = f'#!/usr/bin/env bash\n[[ "$*" = *--level=5* ]] || exit 9\n{prints(report)}\nexit 1\n'
    project.file("vendor/bin/phpstan", body, mode=0o755)
    project.config({"validators": {"phpstan": {"env": {"PHPSTAN_LEVEL": 5}}}})
    project.file("a.php", "<?php\necho $a;\n")

    assert "  L2 variable.undefined Undefined variable: $a" in project.run("validate:a.php:phpstan").out


def test_git_status_informs_and_is_no_check(project):
    project.config({"validators": {"git-status": True}})
    project.file("a.txt", "a\n")
    project.commit_all()

    result = project.run("edit:::a:::b\nc:::a.txt")

    assert "git-status : ok (modified, +2 -1)\nno syntax check" in result.out


def test_another_checkouts_commands_are_not_run(project):
    validator(project, config={"formatters": {"tidy": "lint {file}"}, "notifiers": {"tell": "lint {file}"}})
    for name in ("supertool.py", "_supertool.py", "a.py"):
        project.file(name, "a = 1\n")

    result = project.run("edit:::1:::2:::a.py")

    assert "py-syntax : ok\nnote: the config is another supertool tree's" in result.out
    assert runs(project) == 0
