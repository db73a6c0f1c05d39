"""Each parser against the program that it reads."""

import re
import shutil
import subprocess

import pytest

from tests.builtin.testing.samples import SAMPLES, set_up
from tests.builtin.testing.support import (
    RUNNERS,
    body,
    replace,
    use_real_tools,
)

pytestmark = pytest.mark.heavy


@pytest.fixture(params=SAMPLES)
def runner(request):
    return request.param


def test_a_pass(project, runner):
    sample = set_up(project, runner)

    result = project.run("test", f"test:{sample.target}")

    assert result.code == 0, result.out
    assert re.findall(rf"(?m)^PASS: (\d) passed.*\({runner}, ", result.out) == ["3", "1"]
    assert len(result.out.splitlines()) == 4


def test_an_assertion_failure_shows_the_function_under_test_and_can_be_rerun(project, runner):
    sample = set_up(project, runner)
    replace(project, sample.source, "* 12", "* 70")

    result = project.run("test")

    assert result.code == 1
    assert body(result)[0].startswith("FAIL: 1 failed, 2 passed ("), result.out
    assert f"at {sample.tests}:" in result.out
    assert f"see gross in {sample.source}" in result.out
    assert re.search(r"\b70\b", result.out.partition("\nat ")[0])
    assert "net * 70" in result.out
    assert re.match(r"FAIL: 1 failed(, 2 skipped)? \(", body(project.run("test:failed"))[0])


def test_an_exception_shows_the_function_that_raised_in_test_and_in_digest(project, runner):
    sample = set_up(project, runner)
    old, new, said = sample.crash
    replace(project, sample.source, old, new)
    raw = subprocess.run(
        sample.raw, cwd=project.root, env=project.env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )

    for result in (project.run("test"), project.run("digest", stdin=raw.stdout)):
        assert "1 failed" in body(result)[0], result.out
        assert said in result.out
        assert f"at {sample.source}:" in result.out
        assert "items[5]" in result.out


def test_code_that_does_not_load(project, runner):
    sample = set_up(project, runner)
    old, new, said = sample.broken
    replace(project, sample.source, old, new)

    result = project.run("test")

    assert result.code == 1
    assert re.search(said, result.out), result.out
    assert re.search(rf"{re.escape(sample.source)}:\d", result.out), result.out
    assert new.partition("\n")[0] in result.out
    assert len(result.out) < 1000


def test_no_tests(project, runner):
    sample = set_up(project, runner)
    if sample.no_tests is None:
        (project.root / sample.tests).unlink()
    else:
        project.file(sample.tests, sample.no_tests)

    result = project.run("test")

    assert result.code == 1
    assert body(result)[0].startswith("FAIL: no tests ran"), result.out
    assert len(body(result)) == 2, result.out


def test_a_script_that_needs_a_shell_runs_through_npm(project):
    set_up(project, "node")
    project.file("package.json", '{"scripts": {"test": "echo before && node --test *.test.js"}}')
    project.env["npm_config_update_notifier"] = "false"
    replace(project, "cart.js", "* 12", "* 70")

    result = project.run("test")

    assert "FAIL: 1 failed, 2 passed (npm test" in result.out
    assert "net * 70" in result.out


@pytest.mark.parametrize(("runner", "file", "old", "new"), [
    ("pytest", "cart.py", "return items[0]", "while items: pass"),
    ("go test", "cart/cart.go", "return items[0]", "select {}"),
])  # fmt: skip
def test_a_time_out_shows_where_it_hung(project, runner, file, old, new):
    set_up(project, runner)
    replace(project, file, old, new)

    result = project.run("test", env={"SUPERTOOL_TEST_TIMEOUT": "6"})

    assert (result.code, "timed out" in result.out) == (1, True)
    assert new in result.out, result.out


def test_a_bug_planted_in_click_takes_under_3_kb(project, record_property):
    use_real_tools(project)
    shutil.copytree(RUNNERS / "click-8.1.8", project.root, dirs_exist_ok=True)
    replace(project, "src/click/types.py", "self._number_class(value)", "self._number_class(value, 1, 2)")
    raw = subprocess.run(
        ["pytest"], cwd=project.root, env=project.env | {"PYTHONPATH": "src"}, capture_output=True, text=True
    )

    result = project.run("test")

    sizes = {"pytest_bytes": len(raw.stdout.encode()), "test_bytes": len(result.out.encode())}
    for name, size in sizes.items():
        record_property(name, size)
    print(sizes)
    assert sizes["pytest_bytes"] > 20_000
    assert sizes["test_bytes"] < 3000
    assert (raw.returncode, result.code) == (1, 1)
    assert re.search(r"\d+ failed, \d+ passed", raw.stdout)[0] in result.out
    exceptions = set(re.findall(r"(?m)^E +TypeError: (.*)", raw.stdout))
    assert len(exceptions) == 2
    assert all(message in result.out for message in exceptions)
    assert "return self._number_class(value, 1, 2)" in result.out
    told = [line for line in body(result) if line.startswith("* ")]
    accounted = sum(1 + line.count(", test") + int((re.findall(r" \+(\d+)", line) or [0])[0]) for line in told)
    assert accounted == len(re.findall(r"(?m)^FAILED ", raw.stdout))
