"""Whatever a service answers, the op gives a result or an error."""

import json
import random

import pytest

from tests.loopback import Answer
from tests.publish.fake_bluesky import ME, OTHER

ODD = [None, True, False, 0, -1, 1.5, 10**30, "", " ", "x", "\ud800\x1b[2J\n", [], [None], [[]], {}, {"node": 1}]
ROUNDS = 5


def places(value):
    """Each (container, key) below a value."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [place for key in keys for place in [(value, key), *places(value[key])]]


def garble(fake, seed):
    """One answer in three loses a value, or has an odd one in its place."""
    chance, honest = random.Random(seed), fake.answer

    def answer(request):
        try:
            given = honest(request)
        except (LookupError, ValueError):  # It was sent back one of its own odd values.
            return Answer(400)
        if isinstance(given.body, bytes) or chance.random() > 1 / 3:
            return given
        body = json.loads(json.dumps([given.body]))
        container, key = chance.choice(places(body))
        container[key] = chance.choice(ODD)
        if isinstance(container, dict) and chance.random() < 0.2:
            del container[key]
        return Answer(given.status, body[0], given.headers)

    fake.answer = answer


def bluesky_ops(fake):
    fake.add_post(ME, "mine", reply := fake.add_post(OTHER, "reply", root := fake.add_post(OTHER, "root")))
    fake.notify("reply", "hello")
    reads = ["list", "search:r", f"read:{root}", "status_since:2021-01-01"]
    return reads, [f"publish:hi @other.example.com|{reply}|force", f"like:{root}|force", f"follow:{OTHER}|force"]


def devto_ops(fake):
    article = fake.add_article("One")
    fake.add_comment(article, "b", "other", "<p>b</p>", fake.add_comment(article, "a", "other", "<p>a</p>"))
    reads = ["list", "browse:python||fresh", "read:slug-1", "comments:1", "status_since:2021-01-01"]
    return reads, ["publish:T|text|https://example.com/new||||force", "react:1||force", "comment:1|text|a|force"]


def hashnode_ops(fake):
    post = fake.add_post("One")
    fake.add_comment(post, "b", fake.add_comment(post, "a"))
    reads = ["list", "browse:python||top", "search:One", "read:slug-1", "comments:slug-1", "status_since:2021-01-01"]
    return reads, ["publish:T|text|https://example.com/new|||force"]


OPS = {"bluesky": bluesky_ops, "devto": devto_ops, "hashnode": hashnode_ops}


@pytest.mark.parametrize("service", OPS)
def test_odd_answers_end_in_a_result_or_an_error(project, request, service):
    fake = request.getfixturevalue(service)
    reads, writes = OPS[service](fake)
    garble(fake, seed=1)
    ops = [f"{service}_{op}" for op in (*reads, *writes, f"{writes[0]}|allow-duplicate")] * ROUNDS

    out = project.run(*ops, env={"SUPERTOOL_PARALLEL": "0", "SUPERTOOL_MAX_OUTPUT": "0"}).out

    assert out.count(f"--- {service}_") == len(ops)
    assert "has no usable" in out
    assert "\x1b" not in out


def test_a_token_that_no_header_can_hold_is_not_kept(project, bluesky):
    bluesky.fail("createSession", Answer(200, {"did": ME, "accessJwt": "caf\u00e9", "refreshJwt": "r"}))

    assert "could not log in: the service's answer has no usable accessJwt" in project.run("bluesky_list").out
    assert project.run("bluesky_list").code == 0


def test_a_time_out_names_its_setting(project, devto):
    devto.fail("articles", Answer(hang=True))

    out = project.run("devto_list", env={"SUPERTOOL_PUBLISH_TIMEOUT": "0.5"}).out

    assert "timed out after 0.5s" in out and "SUPERTOOL_PUBLISH_TIMEOUT raises" in out
    assert project.run("devto_list", env={"SUPERTOOL_PUBLISH_TIMEOUT": "1e15"}).code == 0
