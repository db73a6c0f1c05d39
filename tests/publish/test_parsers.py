"""Seeded properties of the pure parsers."""

import html
import random

import pytest

from _supertool import OpError, Request
from presets._shared.publish.article import same_page
from presets._shared.publish.fields import SWITCHES, counted, piped
from presets._shared.publish.listing import paged
from presets.bluesky.names import post_name, web_url
from presets.bluesky.richtext import fewest_graphemes, spans
from presets.devto.article import front_matter
from presets.devto.comments import text_of

GRAPHEMES = ["a", "\u00e9", "e\u0301", "\u65e5", "\U0001f44d\U0001f3fd", "\U0001f469\u200d\U0001f4bb", "\u2764\ufe0f"]
LINKS = [
    "https://example.com",
    "http://example.com/a?b=c#d",
    "https://example.com/caf\u00e9",
    "https://example.com/a_(b)",
]


def noise(rng, alphabet, most=12):
    return "".join(rng.choices(alphabet, k=rng.randint(1, most)))


def post_with_links(rng):
    links = rng.choices(LINKS, k=rng.randint(0, 3))
    sentences = [f"{noise(rng, GRAPHEMES)} {link}{rng.choice(['', '.', ',', '!'])}" for link in links]
    return rng.choice(" \n").join(sentences), links


def split_with(splitter, argument):
    request = Request.parse(f"op:{argument}")
    return splitter(request.fields, request.separator)


def test_piped_fields_keep_their_colons_and_places():
    rng, splitter = random.Random(1), piped("a", "b", "c", *SWITCHES)
    for _ in range(500):
        values = ["x" + noise(rng, "a:/ @"), *(rng.choice(["", noise(rng, "a:/ @")]) for _ in "bc")]
        force = rng.choice(["", "force"])

        expected = {name: value for name, value in zip("abc", values) if value} | ({"force": True} if force else {})
        assert split_with(splitter, "|".join([*values, force])) == expected


def test_a_count_is_taken_only_from_the_end():
    rng = random.Random(2)
    for _ in range(500):
        subject, n = f"x{noise(rng, 'a1:| ')}x", str(rng.randint(1, 999))

        assert split_with(counted("q", ":|"), f"{subject}{rng.choice(':|')}{n}") == {"q": subject, "n": n}
        assert split_with(counted("q", "|"), f"{subject}:{n}") == {"q": f"{subject}:{n}"}


def test_each_span_covers_exactly_the_bytes_of_its_link():
    rng = random.Random(3)
    for _ in range(500):
        text, links = post_with_links(rng)

        assert [(text.encode()[span.start : span.end].decode(), span.target) for span in spans(text)] == [
            (link, link) for link in links
        ]


def test_addresses_and_links_hold_no_mention():
    assert [span.kind for span in spans("a@example.com https://example.com/@a.example.com https://. @a")] == ["link"]


def test_common_graphemes_are_counted_exactly():
    rng = random.Random(4)
    for count in range(200):
        assert fewest_graphemes("".join(rng.choices(GRAPHEMES, k=count))) == count


def test_a_post_has_one_name_in_both_spellings():
    rng = random.Random(5)
    for _ in range(200):
        actor, key = rng.choice([f"did:plc:{noise(rng, 'ab2')}", f"{noise(rng, 'ab2')}.example"]), noise(rng, "3kz")
        uri = f"at://{actor}/app.bsky.feed.post/{key}"

        assert post_name(uri) == post_name(web_url(uri)) == (actor, key)
        with pytest.raises(OpError):
            post_name(uri + rng.choice([" x", "/x", "&x=1"]))


def test_front_matter_is_found_however_it_is_spelled_and_only_at_the_top():
    rng = random.Random(6)
    lines = ["published: true", '"published": "true"', "  published : true # live", "{a: b, published: true"]
    for _ in range(200):
        block = rng.choice(["\n", "\r\n", "\r"]).join(
            ["---", f"x: {noise(rng, 'a:- ')}", rng.choice(lines), "---", "Text"]
        )

        assert front_matter(rng.choice(["", "\n", "\ufeff"]) + block) == [("published", "true")]
        assert front_matter(f"Text\n{block}") == []


def test_no_word_of_a_comment_is_lost():
    rng = random.Random(7)
    for _ in range(300):
        words = [noise(rng, "a<>&\"'\u00e9") for _ in range(4)]
        tags = rng.choices(["p", "li", "pre", "h2"], k=4)
        markup = "".join(f'<{tag} class="x"><em>{html.escape(word)}</em></{tag}>' for tag, word in zip(tags, words))

        assert text_of(markup).split() == words


def test_links_are_the_same_page_only_if_path_and_query_agree():
    assert same_page("https://www.Example.com/a/#top", "http://example.com/a")
    assert not same_page("https://example.com/a", "https://example.com/A")
    assert not same_page("https://example.com/?p=1", "https://example.com/?p=2")


@pytest.mark.parametrize(("step", "problem"), [("", "circle"), ("x", "past 100 pages")])
def test_endless_pages_are_an_error(step, problem):
    with pytest.raises(OpError, match=problem):
        list(paged(lambda cursor: ([], (cursor or "x") + step)))


def test_an_entity_of_any_length_stays_text():
    assert text_of(markup := f"&#{'9' * 5000};") == markup
