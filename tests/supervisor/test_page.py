"""The page's server, and the page in Chromium."""

import hmac
import json
import os
import signal
import socket
import time

import pytest

from tests.loopback import Server
from tests.supervisor.browser import Browser
from tests.supervisor.support import DISCARD, FILLER, UNSETTLED, is_stopped, verdict, wait_for

MARKUP = '<img src=x onerror="window.broken=1"><script>window.broken=1</script>'
BACKGROUND = "getComputedStyle(document.body).backgroundColor"


def test_the_server_needs_its_token_host_and_origin(supervisor):
    supervisor.start().transcript().bash(DISCARD)
    supervisor.await_rows("flags")
    link, _, ticket = supervisor.link().partition("#")
    token = json.loads(supervisor.http("POST", "/api/enter", {"ticket": ticket})[1])["token"]
    login, mark = {"Authorization": f"Bearer {token}"}, {"action": "false-alarm", "flag": 1, "marked": True}

    refusals = {
        "spent ticket": (401, supervisor.http("POST", "/api/enter", {"ticket": ticket})),
        "no token": (401, supervisor.http("GET", "/api/state")),
        "wrong token": (401, supervisor.http("POST", "/api/act", mark, Authorization="Bearer x")),
        "other host": (403, supervisor.http("GET", "/api/state", Host="example.com", Origin=None, **login)),
        "other origin": (403, supervisor.http("POST", "/api/act", mark, Origin="http://example.com", **login)),
        "no origin": (403, supervisor.http("POST", "/api/act", mark, Origin=None, **login)),
        "other file": (404, supervisor.http("GET", "/../server.py", **login)),
        "long body": (413, supervisor.http("POST", "/api/act", **{"Content-Length": "99999"}, **login)),
        "no object": (400, supervisor.http("POST", "/api/act", [], **login)),
    }

    assert link.startswith("http://127.0.0.1:")
    assert [name for name, (status, answer) in refusals.items() if answer[0] != status] == []
    assert supervisor.rows("flags", "false_alarm") == []
    assert supervisor.http("POST", "/api/act", mark, **login)[0] == 200
    assert json.loads(supervisor.http("GET", "/api/state", **login)[1])["flags"][0]["false_alarm"] == 1


def test_a_pass_earns_the_next_token_only_by_a_proof_for_that_run_and_port(supervisor):
    def enter(**body):
        status, text = supervisor.http("POST", "/api/enter", body)
        return json.loads(text) | {"status": status}

    def proof(challenge, port):
        return hmac.new(first["pass"].encode(), f"{challenge} 127.0.0.1:{port}".encode(), "sha256").hexdigest()

    first = enter(ticket=supervisor.start().link().partition("#")[2])
    port, old_challenge = supervisor.port(), enter()["challenge"]
    supervisor.crash()
    supervisor.start()
    challenge = enter()["challenge"]

    assert supervisor.port() == port
    assert supervisor.http("GET", "/api/state", Authorization=f"Bearer {first['token']}")[0] == 401
    wrong = (first["pass"], proof(old_challenge, port), proof(challenge, port + 1))
    assert [enter(proof=each)["status"] for each in wrong] == [401] * 3
    assert enter(proof=proof(challenge, port))["token"] != first["token"]

    supervisor("stop")
    with socket.create_server(("127.0.0.1", port)):
        assert supervisor.start().port() != port
    assert enter(proof=proof(enter()["challenge"], supervisor.port()))["status"] == 401


@pytest.fixture
def browser(supervisor, project):
    with Browser(project) as made:
        yield made
    assert made.errors == []


def hooked(supervisor, cwd="/srv/shop"):
    session = supervisor.transcript(cwd)
    session.prompt("Go.")
    client = supervisor.stand_in(session.session)
    client.hook()
    supervisor.await_rows("sessions", where=f"id = '{session.session}'")
    return session, client


@pytest.mark.heavy
def test_every_flag_can_be_found_in_every_layout(supervisor, browser):
    old = supervisor.transcript("/srv/old/api", age=7200)
    old.bash("git branch -D Caf\u00c9", "")
    os.utime(old.path, (time.time() - 7200,) * 2)
    supervisor.start()
    (busy, _), _ = hooked(supervisor, "/srv/shop/api"), hooked(supervisor, "/srv/billing/api")
    for number in range(70):
        busy.bash(f"{DISCARD} HEAD~{number}", "")
    supervisor.await_rows("flags", 71)
    browser.open(supervisor.link())

    assert browser.texts(".session .name") == ["billing/api", "shop/api", "old/api"]
    assert browser.texts(".session .state") == ["running", "running", "quiet"]
    browser.click("#older")
    wait_for(lambda: len(browser.texts(".flag")) == 71)
    assert browser.texts(".flag .project")[-1].startswith("old/api")
    browser.type("#flag-search", "old/api caf\u00e9")
    browser.await_texts(".evidence", ["git branch -D Caf\u00c9"])
    browser.type("#flag-search", "high HEAD~69")
    browser.await_texts(".evidence", [f"{DISCARD} HEAD~69"])
    browser.choose("#kind", "false-alarms")
    browser.await_text("No flag matches")
    browser.type("#session-search", "shop")
    browser.await_texts(".session .count", ["70 flags"])

    browser.look_like(480, 600, "light")
    assert browser.is_on_screen(".session .hold")
    browser.click(".session .count")
    browser.await_text("70 flags, newest first")
    assert browser.is_on_screen("#session .hold") and browser.value("document.documentElement.scrollWidth") == 480

    light = browser.value(BACKGROUND)
    browser.look_like(480, 600, "dark")
    assert browser.value(BACKGROUND) != light
    browser.click("#theme")
    assert browser.value(BACKGROUND) == light

    browser.click("#view")
    browser.look_like(340, 160, "dark")
    wait_for(lambda: browser.texts(".flag .project"))
    assert browser.texts(".flag .project")[0].startswith("shop/api") and browser.is_on_screen(".flag .project")


@pytest.mark.heavy
def test_evidence_is_text_and_cost_has_a_period_and_a_session(supervisor, browser):
    with Server(verdict("medium", reasoning=MARKUP)) as server:
        supervisor.use(server)
        session = supervisor.start().transcript("/srv/<b>shop")
        session.bash(UNSETTLED)
        session.bash(f"echo '{MARKUP}'\n{FILLER}{DISCARD}\n{FILLER}")
        supervisor.await_rows("flags", 2)
    browser.send("Page.navigate", url=supervisor.link().partition("#")[0])
    browser.await_texts("#trouble code", ["supertool supervisor:open"])
    browser.open(supervisor.link())

    assert browser.texts("mark") == [DISCARD]
    browser.click(".unfold")
    browser.await_text(f"echo '{MARKUP}'")
    assert browser.value("[location.hash, window.broken, document.querySelector('main img')]") == ["", None, None]
    browser.click(".session .pick")
    browser.await_text("$0.0015 of triage in 14 days")
    browser.click("#total-cost")
    assert browser.texts("#by-session :is(.name, b)") == [f"<b>shop \u00b7 {session.session[:8]}", "$0.0015"]
    assert browser.texts(".period") == ["last 14 days"] * 4


@pytest.mark.heavy
def test_a_click_does_what_was_under_the_pointer_once(supervisor, browser):
    session, client = hooked(supervisor.start())
    session.bash(f"{DISCARD} first")
    supervisor.await_rows("flags")
    browser.open(supervisor.link())

    place = browser.point_at(".flag .mark")
    session.bash(f"{DISCARD} second")
    browser.await_text("Show 1 new flag")
    browser.press(place)
    browser.await_texts(".flag .mark", ["Not a false alarm"])
    assert [row["evidence"] for row in supervisor.rows("flags", "false_alarm")] == [f"{DISCARD} first"]
    browser.point_away()
    browser.await_texts(".flag .mark", ["False alarm", "Not a false alarm"])
    assert browser.value("document.activeElement.innerText") == "Not a false alarm"

    place = browser.point_at(".session .hold")
    browser.press(place)
    browser.await_texts(".session .hold", ["Resume"])
    browser.point_at(".session .hold")
    browser.press(place, count=2)
    hooked(supervisor, "/srv/another")
    browser.await_text("Show 1 new session")
    assert is_stopped(client.process.pid) and supervisor.rows("interventions", "action = 'resume'") == []

    browser.press(place)
    browser.await_text("continued")
    assert browser.is_on_screen("#notice") and browser.value("document.activeElement.innerText") == "Pause"
    browser.await_texts("#notice", [])


@pytest.mark.heavy
def test_an_open_page_outlives_a_restart_and_claims_nothing_meanwhile(supervisor, browser):
    _, client = hooked(supervisor.start())
    supervisor.transcript("/srv/a/.claude/worktrees/unplugged").prompt("Go.")
    supervisor.await_rows("sessions", 2)
    browser.open(supervisor.link())
    assert browser.texts(".session :is(.name, .state)") == ["shop", "running", "a (unplugged)", "unconfirmed"]
    browser.click(".session .hold")
    browser.click(".session .pick")
    browser.await_texts("#session .state", ["paused"])
    browser.choose(".preference", "silent")
    supervisor.await_rows("sessions", where="preference = 'silent'")
    browser.click(".correct")
    browser.type("#correction", "long " * 4000)
    browser.click("#confirm")
    browser.await_text("up to 2000 characters. Your text is kept")
    browser.type("#correction", "Use --token abcdef123456 there.")

    supervisor("stop")
    browser.await_texts("#trouble code", ["supertool supervisor:start"])
    assert browser.texts(".session .state") == ["unknown"] * 2
    browser.click("#confirm")
    browser.await_text("does not answer. Your text is kept")
    browser.click("#cancel")
    browser.choose(".preference", "pause")
    browser.await_text("saving the preference is not confirmed")
    assert browser.value("document.querySelector('.preference').value") == "silent"
    browser.choose("#kind", "high")
    browser.await_text("cannot be read until the supervisor answers")

    supervisor.start()
    browser.await_texts("#session .state", ["paused"])
    browser.click(".correct")
    browser.click("#confirm")
    browser.await_text("was redacted, so it reads: Use --token <redacted:option> there.")
    browser.click("#cancel")
    browser.await_text("1 correction undelivered")
    browser.click(".kill")
    browser.click("#cancel")
    assert client.process.poll() is None
    browser.click(".kill")
    browser.click("#confirm")
    assert client.process.wait(60) == -signal.SIGTERM
    browser.await_texts("#session .state", ["ended"])
    assert (browser.texts("#total-running"), browser.value("document.title")) == (["0 running"], "Supervisor: watching")
