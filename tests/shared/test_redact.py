import random

import pytest

from presets._shared.redact import redact, redact_counting, redact_start, redact_values
from tests.shared.planted import planted


@pytest.mark.parametrize("seed", range(20))
def test_no_secret_survives_whatever_surrounds_it(seed):
    dice = random.Random(seed)
    for family, line, secret in planted(seed):
        before, after = dice.choice(["", "echo ", "a\n", "(", "x: ", "\t"]), dice.choice(["", " b", "\n", ";", ")"])
        once = redact(before + line + after)

        assert secret not in once, family
        assert redact(once) == once, family


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("git clone https://me:hunter2@example.com/r", "git clone https://<redacted:url-login>@example.com/r"),
        ("cd x && export A='b c' && rm -rf src", "cd x && export A=<redacted:export> && rm -rf src"),
        ("TOKEN=abc;make", "TOKEN=<redacted:assignment>;make"),
    ],
)
def test_what_is_around_a_secret_stays(text, left):
    assert redact(text) == left


@pytest.mark.parametrize(
    "text",
    [
        "git show 0123456789abcdef0123456789abcdef01234567",
        "task-runner-with-a-very-long-name-that-goes-on-and-on",
        "ssh://git@example.com/r http://127.0.0.1:8080/a@b",
        "if key == other: export default thing",
        "mysql -p app; mkdir -p a; curl a | sort -u b; docker login --password-stdin; gh auth login --with-token <f",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


def test_nested_values_and_known_secrets():
    assert redact_values({"a": ["x shapeless y", 1]}, ["shapeless"]) == {"a": ["x <redacted:credential> y", 1]}


def test_another_marker_and_a_count():
    assert redact_counting("TOKEN=a KEY=b c", "[{}]") == ("TOKEN=[assignment] KEY=[assignment] c", 2)


def test_the_start_of_a_long_text_shows_no_half_secret_and_counts_the_rest():
    token = "ghp_" + "a" * 36

    start = redact_start(f"one {token} two" + " x" * 10_000 + f" {token}", 12)

    assert (start.text, start.secrets) == ("one <redacte", 1)
    assert start.hidden == len("d:github-token> two") + 20_000 + len(f" {token}")
