"""What an answer prints can be sent back as a target, and what it shows leads to the bug."""

import re

import pytest

from tests.builtin.testing.samples import SAMPLES, set_up
from tests.builtin.testing.support import body, replace, write

pytestmark = pytest.mark.heavy

VITEST = 'import { describe, test, expect } from "vitest";\n'


@pytest.mark.parametrize("runner", SAMPLES)
def test_the_place_and_the_name_of_a_failure_run_it_again_in_crlf_files(project, runner):
    sample = set_up(project, runner)
    replace(project, sample.source, "* 12", "* 70")
    for name in (sample.source, sample.tests):
        project.file(name, (project.root / name).read_bytes().replace(b"\n", b"\r\n"))
    first = project.run("test").out
    name, place = re.search(r"(?m)^\* (.*)", first)[1], re.search(r"(?m)^at (\S+)", first)[1]

    again = project.run(f"test:{name}", f"test:{place}").out

    assert (f"see gross in {sample.source}" in first, "\r" in first, "\\r" in first) == (True, False, False)
    assert len(re.findall(r"(?m)^FAIL: 1 failed(?:, \d skipped)?[; ]", again)) == 2, again
    assert again.count(f"at {place}") == 2


@pytest.mark.parametrize("runner", ["pytest", "unittest", "jest", "vitest", "node", "phpunit", "go test"])
def test_a_source_file_runs_its_tests_and_says_which(project, runner):
    sample = set_up(project, runner)
    which = "the whole package" if runner == "go test" else f"only {sample.tests}"

    assert f"PASS: 3 passed; {which} (" in project.run(f"test:{sample.source}").out


@pytest.mark.parametrize(("runner", "old", "new", "line"), [
    ("unittest", "test_pick", "test_tax_too", 5),
    ("jest", '"picks"', '"adds tax (20%) too"', 4),
    ("go test", "TestPick", "TestTaxToo", 8),
    ("phpunit", "testPick", "testTaxToo", 5),
])  # fmt: skip
def test_a_line_does_not_select_a_test_with_a_longer_name(project, runner, old, new, line):
    sample = set_up(project, runner)
    replace(project, sample.tests, old, new)

    out = project.run(f"test:{sample.tests}:{line}", f"test:{sample.tests}:1").out

    assert re.findall(r"PASS: (\d) passed[^;]*; (only|the whole)", out) == [("1", "only"), ("3", "the whole")]


def test_a_rust_unit_test_is_found_by_its_name_beside_a_tests_folder(project):
    sample = set_up(project, "cargo test")
    project.file("src/lib.rs", sample.files["src/lib.rs"] + "#[cfg(test)]\nmod tests {\n#[test]\nfn inner() {}\n}\n")

    assert "PASS: 1 passed" in project.run("test:tests::inner").out


@pytest.mark.parametrize("edition", ["2021", "2024"])
def test_a_failed_doctest_shows_its_example_and_can_be_named(project, edition):
    sample = set_up(project, "cargo test")
    project.file("Cargo.toml", f'[package]\nname = "shop"\nversion = "0.1.0"\nedition = "{edition}"\n')
    example = "/// Adds tax.\n/// ```\n/// let net = 10;\n/// assert_eq!(shop::gross(net), 13);\n/// ```\n"
    project.file("src/lib.rs", example + sample.files["src/lib.rs"])

    out = project.run("--plain", "test", "test:src/lib.rs - gross (doctest)", "test:src/lib.rs:2").out

    assert out.count("4->/// assert_eq!(shop::gross(net), 13);\n     5->/// ```\nsee gross in") == 3, out
    assert re.findall(r"FAIL: 1 failed(, 3 passed)?", out) == [", 3 passed", "", ""]


def test_go_tests_that_repeat_one_message_are_one_cause_and_lead_to_the_method(project):
    set_up(project, "go test")
    tests = "".join(
        f"func Test{name}(t *testing.T) {{\n\tc := NewCart()\n\tfor i := 0; i < {times}; i++ {{\n"
        '\t\tif c.Total() != 1 {\n\t\t\tt.Error("wrong total")\n\t\t}\n\t}\n}\n'
        for name, times in (("A", 15), ("B", 60))
    )
    code = "type Cart struct{}\nfunc NewCart() *Cart { return nil }\nfunc (c *Cart) Total() int { return 2 }\n"
    project.file("cart/cart.go", f"package cart\n{code}func Total() int {{ return 3 }}\n")
    project.file("cart/cart_test.go", f'package cart\nimport "testing"\n{tests}')

    result, longer = project.run("test"), project.run("test:TestB").out

    assert body(result)[1:4] == ["* TestA, TestB", "  wrong total (15 times)", "at cart/cart_test.go:7; also 15"]
    assert ("see Cart.Total in" in result.out, "return 3" in result.out) == (True, False)
    assert re.search(r"wrong total \(\d+\+ times\)\n.* out:\w+:\d", longer)


def test_an_error_that_was_not_raised_shows_the_call_and_what_should_raise(project):
    set_up(project, "pytest")
    rule = "class {}:\n    def __call__(self, n):\n        if n > 99:\n            raise ValueError(n)\n"
    rule += "    def __init__(self, *options):\n        if options:\n            raise TypeError(options)\n"
    project.file("rules.py", rule.format("Limit") + rule.format("Other"))
    test = "def test_big():\n    with pytest.raises(ValueError):\n        rules.Limit()(10)\n    assert later\n"
    project.file("test_cart.py", f"import pytest, rules\n{test}")

    out = project.run("test").out

    assert "rules.Limit()(10)\nsee Limit.__call__ in rules.py" in out


def test_a_diff_keeps_its_keys_and_is_dropped_when_it_only_repeats_the_message(project):
    set_up(project, "vitest")
    title = "a long name " * 12 + "end"
    tests = (
        "const shape = (last) => ({ a: 1, b: 2, c: 3, data: { pages: [0, last] }, x: 4, y: 5 });\n"
        f'test("{title}", () => {{ expect(shape(1)).toEqual(shape(2)); }});\n'
        'test("short", () => { expect(["tea"]).toEqual(["jam"]); });\n'
    )
    project.file("cart.test.js", VITEST + tests)

    long, short = project.run("test").out.split("\n* ")[1:]

    assert long.startswith(f"cart.test.js::{title}\n")
    assert re.search(r'"data": \{\n +"pages": \[\n +- +2,\n +\+ +1,', long), long
    assert ("[ 'tea' ] to deeply equal [ 'jam' ]" in short, "Expected" in short) == (True, False)


def test_the_direct_test_of_a_function_that_other_errors_passed_through_comes_first(project):
    set_up(project, "vitest")
    source = (
        "export function update(state, change) {\n  return change(state.wrong);\n}\n"
        "export const push = (state) => update(state, (list) => list.concat(1));\n"
        "export const drop = (state) => update(state, (list) => list.slice(1));\n"
    )
    tests = (
        'test("grows", () => { push({ list: [] }); });\ntest("shrinks", () => { drop({ list: [] }); });\n'
        'test("update hands over the list", () => {\n  expect(update({ list: 1 }, (x) => x)).toBe(1);\n});\n'
    )
    write(
        project, {"cart.js": source, "cart.test.js": f'{VITEST}import {{ update, push, drop }} from "./cart";\n{tests}'}
    )

    assert body(project.run("test"))[1] == "* cart.test.js::update hands over the list"


@pytest.mark.parametrize("runner", ["jest", "vitest"])
def test_a_runner_is_found_under_a_folder_with_a_colon(project, runner):
    project.root /= "shop:2"
    set_up(project, runner)

    assert "PASS: 3 passed" in project.run("test").out


def test_a_rust_file_runs_its_own_tests_and_says_how_they_were_chosen(project):
    sample = set_up(project, "cargo test")
    replace(project, "Cargo.toml", "doctest = false", "")
    project.file("src/lib.rs", sample.files["src/lib.rs"] + "pub mod rate;\n#[test]\nfn flat_rate() {}\n")
    project.file("src/rate.rs", "//! ```\n//! assert!(true);\n//! ```\n#[test]\nfn own() {}\n")

    assert "PASS: 2 passed; only names that hold rate:: (" in project.run("test:src/rate.rs").out
    replace(project, "src/rate.rs", "#[test]\nfn own() {}", "")
    assert "PASS: 1 passed; only names that hold rate:: (" in project.run("test:src/rate.rs").out
