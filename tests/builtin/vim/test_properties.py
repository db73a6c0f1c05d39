"""Seeded properties of the script parser and of what scripts do to bytes."""

import random

import pytest

from presets.builtin.vim.errors import ScriptError
from presets.builtin.vim.ex import ShellWanted
from presets.builtin.vim.script import ex_commands, parse, run
from tests.builtin.vim.generate import some_buffer, some_script

NOISE = [
    *"dcy<>iaoOxXrJpPu.hjklwbe0^$G%fFtT;,/?nN{}()[]:!gsvm+-*|&\"'\\ \n\r\t129é²\0\x1b",
    *["\\e", "\\e", "\\n", "\\1", "\\g<", "gg", ":%s/", ":g/", "norm ", ":a\\n", "99", "(?", "{9", "\udcff"],
]


def outcome(text, script):
    """The new text, or None if the script is refused."""
    try:
        commands = parse(script)
        files = {ex.text: "one\ntwo\n" for ex in ex_commands(commands)}
        return run(commands, text, files, []).buffer.text()
    except ShellWanted:
        return None
    except ScriptError as error:
        assert error.problem
        assert 0 <= error.at < len(script), script
        return None


def scripts_that_change_something(seed, count):
    rng = random.Random(seed)
    while count:
        text, script = some_buffer(rng), "".join(step.ours for step in some_script(rng))
        if text and (after := outcome(text, script)) not in (None, text):
            count -= 1
            yield rng, text, script, after


def with_mixed_endings(rng, text):
    return "".join(line + rng.choice(["\n", "\r\n"]) for line in text.split("\n")[:-1])


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("count", [6000, pytest.param(100_000, marks=pytest.mark.heavy)])
def test_any_script_runs_or_is_refused_with_a_position(count):
    rng, ran = random.Random(count), 0
    for _ in range(count):
        pieces = list("".join(step.ours for step in some_script(rng)[3:])) if rng.random() < 0.5 else []
        for _ in range(rng.randint(1, 3 if pieces else 8)):
            at = rng.randint(0, len(pieces))
            pieces[at : at + rng.randrange(2)] = [rng.choice(NOISE)]
        ran += outcome(some_buffer(rng), "".join(pieces)) is not None
    assert 0.05 < ran / count < 0.95


def test_line_endings_make_no_difference_to_what_a_script_does():
    for rng, text, script, after in scripts_that_change_something(1, 400):
        assert outcome(text.replace("\n", "\r\n"), script) == after.replace("\n", "\r\n"), script
        assert outcome(with_mixed_endings(rng, text), script).replace("\r\n", "\n") == after, script
        if not text.endswith("\n\n") and text != "\n":
            assert outcome(text[:-1], script) == after[:-1], script


def test_undoing_every_change_gives_back_every_byte():
    for rng, text, script, _ in scripts_that_change_something(2, 300):
        mixed = with_mixed_endings(rng, text)
        while outcome(mixed, script + "u") is not None:
            script += "u"
        assert outcome(mixed, script) == mixed, script


def test_an_edit_within_one_line_leaves_the_others_byte_for_byte():
    rng = random.Random(3)
    for _ in range(1000):
        lines = with_mixed_endings(rng, "first\n" + some_buffer(rng) + "last\n").splitlines(keepends=True)
        row = rng.randrange(len(lines))
        keys = rng.choice(["dd", "D", "x", "cca", r"Aa\nb", "oa", "Oa", ">>", "yyp", r":s/$/\n/"])

        after = outcome("".join(lines), f"{row + 1}G{keys}")

        assert after.startswith("".join(lines[:row])), keys
        assert after.endswith("".join(lines[row + 1 :])), keys


@pytest.mark.parametrize("piece", ["[", "\\", "/", "+", "9", "g/a/", " ", "norm "])
def test_the_parser_gets_through_a_long_run_of_one_piece(piece):
    for start in (":", ":s/", ":g/", ":norm "):
        assert outcome("a\n", "Gj" + start + piece * 30_000) is None


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")
def test_a_pattern_that_spans_lines_sees_as_far_as_it_needs():
    rng, changed = random.Random(4), 0
    atoms = ["a", "b", r"\n", r"\s", ".", "[^a]", "a*", r"\n+", "b?", "^", "$", r"\b", r"\Z", r"\s{2}"]
    for _ in range(700):
        text = "".join(rng.choices("ab \n\n", k=20))
        pattern = "".join(rng.sample([r"\n", *rng.choices(atoms, k=2)], 3))
        after = outcome(text, f":s/{pattern}/X/")
        # A look-ahead changes no match, but makes the pattern read to the end of the file.
        assert after == outcome(text, f":s/{pattern}(?=[^#]*)/X/"), (text, pattern)
        changed += after is not None
    assert changed > 50
