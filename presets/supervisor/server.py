"""The page's server, on loopback: its files, and the requests that need the token."""

from __future__ import annotations

import json
import os
import socketserver
import threading
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import parse_qsl

from _supertool import HOME, OpError, is_number, read_bytes
from presets._shared.claude.transcript.events import text_in
from presets.supervisor import interventions, key, overview, sessions, spend
from presets.supervisor.access import Access, last_port, redeem
from presets.supervisor.config import load_settings
from presets.supervisor.health import daemon, light_of
from presets.supervisor.store import Store

Table = dict[str, Any]

_LONGEST_BODY = 16384
_COST_DAYS = 14
_SCRIPTS = ("page", "actions", "cost", "daemon", "flags", "sessions", "widgets")
_FILES = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    **{f"/{name}.js": (f"{name}.js", "text/javascript") for name in _SCRIPTS},
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class PageServer(socketserver.ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True
    request_queue_size = 64

    def __init__(self, port: int) -> None:
        """Without a port it takes the last one, so that an open page finds it again, or failing that a free one."""
        try:
            super().__init__(("127.0.0.1", port or last_port()), _Handler)
        except OSError as fault:
            if port:
                problem = f"the page cannot have port {port}: {fault.strerror}; set another in settings.toml"
                raise OpError(problem) from None
            super().__init__(("127.0.0.1", 0), _Handler)
        self.port: int = self.server_address[1]
        self.access = Access(self.port)
        self.settings = load_settings()

    def start(self) -> int:
        threading.Thread(target=self.serve_forever, args=(3600,), daemon=True).start()
        return self.port

    def handle_error(self, request: object, client_address: object) -> None:
        """A browser that hangs up is no news."""


class _Refusal(Exception):
    """Its arguments are a status and a reason."""


class _Handler(BaseHTTPRequestHandler):
    server: PageServer
    timeout = 10

    def do_GET(self) -> None:
        self._answer()

    def do_POST(self) -> None:
        self._answer()

    def log_message(self, format: str, *args: object) -> None:
        pass

    def _answer(self) -> None:
        try:
            self._check_origin()
            if self.command == "GET" and (file := _FILES.get(self.path.partition("?")[0])):
                self._send(200, read_bytes(os.path.join(HOME, "presets", "supervisor", "page", file[0])), file[1])
                return
            status, answer = 200, self._api()
        except _Refusal as refusal:
            status, answer = refusal.args[0], {"error": refusal.args[1]}
            if status == 401:
                answer["challenge"] = self.server.access.challenge
        except OpError as fault:
            status, answer = 400, {"error": fault.problem}
        self._send(status, json.dumps(answer).encode(), "application/json")

    def _check_origin(self) -> None:
        """Another Host is a site whose name was pointed at loopback, and another Origin is a site calling across."""
        host, origin = self.headers.get("Host"), self.headers.get("Origin")
        if host not in (f"127.0.0.1:{self.server.port}", f"localhost:{self.server.port}"):
            raise _Refusal(403, "wrong Host")
        if origin != f"http://{host}" and (origin is not None or self.command == "POST"):
            raise _Refusal(403, "wrong Origin")

    def _api(self) -> Table:
        path, _, query = self.path.partition("?")
        route, access = (self.command, path), self.server.access
        is_known = access.is_token(self.headers.get("Authorization", "").removeprefix("Bearer "))
        if route == ("POST", "/api/enter"):
            body = self._body()
            proof, host = text_in(body, "proof"), self.headers["Host"]
            if redeem(text_in(body, "ticket")) or is_known or access.is_returning(proof, host):
                return {"token": access.token, "pass": access.page_pass}
        if not is_known:
            raise _Refusal(401, "this page needs a fresh link: run supertool supervisor:open")
        if route not in (("GET", "/api/state"), ("POST", "/api/act")):
            raise _Refusal(404, "no such address")
        with Store() as store:
            return _act(store, self._body()) if self.command == "POST" else self._state(store, dict(parse_qsl(query)))

    def _body(self) -> Table:
        length = self.headers.get("Content-Length", "")
        if not is_number(length):
            raise _Refusal(413, "the body needs a Content-Length")
        if int(length) > _LONGEST_BODY:
            raise _Refusal(413, f"it is too long: a correction has up to {interventions.LONGEST_CORRECTION} characters")
        try:
            body = json.loads(self.rfile.read(int(length)))
        except (ValueError, RecursionError):
            body = None
        if not isinstance(body, dict):
            raise _Refusal(400, "the body must be a JSON object")
        return body

    def _state(self, store: Store, query: dict[str, str]) -> Table:
        """`query` selects the flags: the fields of a Selection, and `limit`."""
        if not is_number(limit := query.get("limit", "50")):
            raise _Refusal(400, "the limit must be a number")
        wanted = overview.Selection(*(query.get(field, "") for field in overview.Selection._fields))
        flags, flag_count = overview.flags(store, int(limit), wanted)
        light, reasons = light_of(daemon().state())
        return {
            "light": light,
            "reasons": reasons,
            "counts": overview.counts(store),
            "sessions": sessions.every_session(store),
            "flags": flags,
            "flag_count": flag_count,
            "cost": self._cost(store),
        }

    def _cost(self, store: Store) -> Table:
        self.server.settings.refresh()
        days = [spend.today(back) for back in reversed(range(_COST_DAYS))]
        return {
            **{column: spend.totals(store, column, days[0]) for column in ("day", "category", "session", "model")},
            "days": days,
            "today": spend.spent_today(store),
            "cap": self.server.settings.values["triage"]["daily_cap"],
            "has_key": key.is_set(),
        }

    def _send(self, status: int, body: bytes, kind: str) -> None:
        self.send_response(status)
        for name, value in {**_HEADERS, "Content-Type": f"{kind}; charset=utf-8", "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)


def _act(store: Store, body: Table) -> Table:
    action, text, flag = text_in(body, "action"), text_in(body, "text"), body.get("flag")
    if action == "false-alarm" and type(flag) is int and 0 < flag < 2**53:
        interventions.mark_false_alarm(store, flag, marked=body.get("marked") is True)
        return {"worked": True, "text": ""}
    if action not in ("prefer", "inject", "pause", "resume", "kill"):
        raise _Refusal(400, "no such action")
    session = sessions.find_session(store, text_in(body, "session"))
    if action == "prefer":
        interventions.set_preference(store, session, text)
        return {"worked": True, "text": ""}
    outcome = interventions.carry_out(store, interventions.Order(action, session, "page", text))
    return {**outcome._asdict(), "redacted": interventions.REDACTED in outcome.text}
