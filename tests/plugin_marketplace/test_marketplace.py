import json
from dataclasses import replace

import pytest

from tests.claude.client import Client
from tests.forge.fake import Answer
from tests.github.world import ago

OFFICIAL, COMMUNITY = (
    f"repos/anthropics/{name}/contents/.claude-plugin/marketplace.json"
    for name in ("claude-code", "claude-plugins-community")
)
FAILURES = {
    "not logged in": Answer({"message": "Bad credentials"}, 401),
    "HTTP 404": Answer({"message": "Not Found"}, 404),
    "rate limited": Answer({"message": "API rate limit exceeded"}, 403),
    "HTTP 502": Answer(b"<html>", 502),
    "timed out": Answer(hang=True),
    "without its content": Answer({"encoding": "none", "content": ""}),
    "unreadable reply": Answer({"plugins": [{"source": "./unnamed"}]}),
}


def release(project, version, **fields):
    manifest = {"name": "demo", "version": version, "description": "A demo.", "author": {"name": "Test"}, **fields}
    project.file(".claude-plugin/plugin.json", json.dumps(manifest))
    project.commit_all(version)
    project.git("tag", f"v{version}")
    return project.git("rev-parse", "HEAD").strip()


def catalogue(*plugins, others=2):
    """As GitHub does, it withholds the content unless the raw type is asked for."""
    entries = [{"name": f"other-{n}", "source": "./other", "description": "x" * 1000} for n in range(others)]
    raw = json.dumps({"plugins": [*entries, *plugins]}).encode()
    return lambda request: raw if "raw" in request.headers["accept"] else {"encoding": "none", "content": ""}


def pinned(sha):
    return {"name": "demo", "source": {"source": "github", "repo": "acme/demo", **({"sha": sha} if sha else {})}}


def searched(*titles, incomplete=False):
    items = [
        {"number": n, "title": title, "state": "open", "created_at": ago(days=9 - n), "pull_request": {}}
        for n, title in enumerate(titles, 1)
    ]
    return {"total_count": len(items), "incomplete_results": incomplete, "items": items}


@pytest.fixture
def market(project, hub):
    """PATH holds no client of the developer's."""
    project.config({"presets": ["plugin-marketplace"]})
    project.only_programs("git", "gh")
    described = hub.check
    # In GitHub's description a file's path is one parameter.
    hub.check = lambda request, answer: described(
        replace(request, path=request.path.replace("/marketplace", "%2Fmarketplace")), answer
    )
    hub.on("GET", OFFICIAL, catalogue())
    hub.on("GET", "search/issues", searched())
    return hub


@pytest.mark.heavy
def test_it_tells_how_far_behind_the_pin_is(project, market):
    pin = release(project, "1.0.0")
    release(project, "1.1.0")
    release(project, "1.2.0")
    market.on("GET", COMMUNITY, catalogue(pinned(pin), others=1500))
    market.on("GET", "search/issues", searched("bump(demo): a", "bump(demo-two): b", "bump(demo): c"))

    result = project.run("plugin-marketplace")

    assert result.code == 0
    assert result.out.splitlines()[1:] == [
        "# Plugin demo",
        "official (anthropics/claude-code): not listed (2 entries read); it needs a submission",
        "community (anthropics/claude-plugins-community): listed, from acme/demo",
        f"  pin: {pin}",
        "  version at the pin: 1.0.0",
        "  behind local HEAD: 2 commits, 2 releases (v1.2.0, v1.1.0)",
        "  bump PRs (search: repo:anthropics/claude-plugins-community is:pr bump(demo) in:title):",
        "    #3 open, 6d old: bump(demo): c",
        "    #1 open, 8d old: bump(demo): a",
        "gate (claude plugin validate): skipped, UNKNOWN (claude is not installed)",
    ]


@pytest.mark.heavy
def test_a_pin_that_cannot_be_measured_says_why(project, market):
    market.on("GET", OFFICIAL, catalogue(pinned("")))
    market.on("GET", COMMUNITY, catalogue(pinned("c" * 40)))
    market.on("GET", "search/issues", searched(incomplete=True))

    out = project.run("plugin-marketplace:demo").out

    assert "pin: none; it follows the default branch" in out
    assert "version and distance: skipped, UNKNOWN (the commit is not in this clone" in out
    assert out.count("in:title): UNKNOWN (the search was not read to its end") == 2
    assert "gate" not in out


@pytest.mark.heavy
@pytest.mark.parametrize("cause", FAILURES)
def test_an_unread_catalogue_is_never_not_listed(project, market, cause):
    market.override = lambda request: FAILURES[cause]

    result = project.run("plugin-marketplace:demo", env={"SUPERTOOL_GH_TIMEOUT": "0.5"} if "timed" in cause else {})

    assert (result.code, result.out.count(": skipped, UNKNOWN ("), result.out.count(cause)) == (1, 2, 2)
    assert "listed" not in result.out


@pytest.mark.heavy
@pytest.mark.parametrize(("fields", "verdict"), [({}, "passed"), ({"keywords": 3}, "FAILED")])
def test_the_gate_is_the_real_clients_verdict(project, market, fields, verdict):
    release(project, "1.0.0", **fields)
    market.on("GET", COMMUNITY, catalogue())
    client = Client(project)
    (project.bin / "claude").symlink_to(client.program)

    out = project.run("plugin-marketplace", env=client.env).out

    assert f"gate (claude plugin validate): {verdict}\n" in out
    assert ("keywords" in out) == bool(fields)


@pytest.mark.parametrize(
    ("op", "manifest", "code", "said"),
    [
        ("plugin-marketplace", None, 2, "no plugin is named: there is no .claude-plugin/plugin.json here"),
        ("plugin-marketplace", "{", 2, "plugin.json is not valid JSON"),
        ("plugin-marketplace", "[]", 2, "plugin.json gives no name"),
        ("plugin-marketplace:a) OR b", None, 2, "is not a plugin's name"),
        ("plugin-marketplace:demo", None, 1, "skipped, UNKNOWN (gh is not installed)"),
    ],
)
def test_with_no_name_or_no_gh_nothing_is_claimed(project, op, manifest, code, said):
    project.config({"presets": ["plugin-marketplace"]})
    project.only_programs("git")
    if manifest:
        project.file(".claude-plugin/plugin.json", manifest)

    result = project.run(op)

    assert (result.code, said in result.out) == (code, True)
