"""The only HTTP client: one attempt, one deadline, a size limit, and no credential in any error."""

from __future__ import annotations

import base64
import http.client
import json
import re
import socket
import threading
import time
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import SplitResult, unquote, urljoin, urlsplit

from _supertool import MEGABYTE, VERSION, OpError, one_line
from presets._shared.redact import redact

MAX_REDIRECTS = 5
_LONGEST_WAIT = 1e6  # a lock or a socket overflows on absurd values
_LOOPBACK = re.compile(r"localhost|::1|127(?:\.\d{1,3}){3}")
_HEADER_NAME, _HEADER_VALUE = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII), re.compile(r"[\t -~]*")
# Every other header may be a credential: it stays out of errors and does not follow a redirect to another origin.
_PUBLIC_HEADERS = ("accept", "content-type", "user-agent")


class HttpError(OpError):
    """No usable answer. If `sent`, the server may have acted on the request; if not, it cannot have."""

    def __init__(self, problem: str, *, sent: bool, timed_out: bool = False) -> None:
        super().__init__(problem)
        self.sent, self.timed_out = sent, timed_out


class Response(NamedTuple):
    """An answer of any status. Header names are in lower case. `secrets` are what the request carried."""

    status: int
    headers: Mapping[str, str]
    body: bytes
    secrets: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"Response({self.status}, {len(self.body)} bytes)"

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def json(self) -> Any:
        """The parsed body, or None if it is not JSON."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None

    def quote(self, text: str | None = None, limit: int = 300) -> str:
        """The server's words (by default its whole body) fit for an error: a server may echo a credential."""
        said = self.body.decode(errors="replace") if text is None else text
        return one_line(" ".join(redact(said, self.secrets).split()), limit)


def request(
    method: str,
    url: str,
    *,
    headers: Mapping[str, str] | None = None,
    body: bytes | None = None,
    seconds: float = 30,
    limit: int = 8 * MEGABYTE,
    secrets: tuple[str, ...] = (),
    follow: bool = True,
) -> Response:
    """Send one request and never repeat it. Only a GET or HEAD with `follow` follows redirects; others get the 3xx.

    `url` is https, or http to loopback. `seconds` covers all of it, name look-up included. `secrets` names
    credentials that travel in the body or the URL; those in headers are found by themselves.
    """
    fields = {"user-agent": f"supertool/{VERSION}", **{name.lower(): value for name, value in (headers or {}).items()}}
    for name, value in fields.items():
        if not _HEADER_NAME.fullmatch(name) or not _HEADER_VALUE.fullmatch(value):
            problem = f"the {one_line(name, 40)} header holds a line break or a character outside ASCII"
            raise HttpError(f"{problem}; nothing was sent", sent=False)
    private = [value.rpartition(" ")[2] for name, value in fields.items() if name not in _PUBLIC_HEADERS]
    secrets, until, target = (*secrets, *private), time.monotonic() + seconds, checked_url(url)
    for _ in range(MAX_REDIRECTS + 1):
        response = _Exchange(target, secrets, limit).perform(method, fields, body, until, seconds)
        location = response.headers.get("location")
        follows = follow and method in ("GET", "HEAD")
        if not follows or response.status not in (301, 302, 303, 307, 308) or not location:
            return response
        following = _redirected(target, location)
        if (following.scheme, following.netloc) != (target.scheme, target.netloc):
            fields, body = {name: value for name, value in fields.items() if name in _PUBLIC_HEADERS}, None
        target = following
    raise HttpError(f"{target.hostname} redirected more than {MAX_REDIRECTS} times", sent=True)


def checked_url(url: str) -> SplitResult:
    """The URL in parts, or a refusal that does not repeat it: a path or a query can be a credential."""
    try:
        parts = urlsplit(url)
        sound = bool(parts.hostname) and parts.port != 0 and re.fullmatch(r"[!-~]+", url) is not None
    except ValueError:
        sound = False
    if not sound or parts.username is not None:
        raise HttpError("the address is not a plain URL such as https://host/path; nothing was sent", sent=False)
    if parts.scheme != "https" and not (parts.scheme == "http" and _is_loopback(parts)):
        raise HttpError(f"{parts.hostname} must be reached over https; nothing was sent", sent=False)
    return parts


def _is_loopback(url: SplitResult) -> bool:
    return _LOOPBACK.fullmatch(url.hostname or "") is not None


def _redirected(source: SplitResult, location: str) -> SplitResult:
    try:
        target = checked_url(urljoin(source.geturl(), location))
        if _is_loopback(source) or not _is_loopback(target):
            return target
    except (HttpError, ValueError):
        pass
    raise HttpError(f"{source.hostname} redirected to an address that is not followed", sent=True)


def _connection(url: SplitResult, seconds: float) -> http.client.HTTPConnection:
    host = url.hostname or ""
    if url.scheme == "http":
        return http.client.HTTPConnection(host, url.port or 80, timeout=seconds)
    from urllib.request import getproxies, proxy_bypass

    address = getproxies().get("https")
    if not address or _is_loopback(url) or proxy_bypass(host):
        return http.client.HTTPSConnection(host, url.port or 443, timeout=seconds)
    proxy = urlsplit(address if "://" in address else f"http://{address}")
    login = base64.b64encode(unquote(f"{proxy.username}:{proxy.password or ''}").encode()).decode()
    tunnel = http.client.HTTPSConnection(proxy.hostname or "", proxy.port or 80, timeout=seconds)
    tunnel.set_tunnel(host, url.port or 443, {"Proxy-Authorization": f"Basic {login}"} if proxy.username else {})
    return tunnel


class _Exchange:
    """One request, on a thread of its own: a socket's time-out bounds neither a name look-up nor a slow drip."""

    def __init__(self, url: SplitResult, secrets: tuple[str, ...], limit: int) -> None:
        self.url, self.secrets, self.limit = url, secrets, limit
        self.outcome: Response | Exception | None = None
        # Under the lock, so that nothing goes out after the caller has been told that nothing did.
        self.lock, self.abandoned = threading.Lock(), False
        self.sending_on: socket.socket | None = None

    def perform(self, method: str, fields: dict[str, str], body: bytes | None, until: float, total: float) -> Response:
        left = min(max(until - time.monotonic(), 0.001), _LONGEST_WAIT)
        worker = threading.Thread(target=self._work, args=(method, fields, body, left + 1), daemon=True)
        worker.start()
        try:
            worker.join(left)
        finally:
            with self.lock:
                self.abandoned, outcome = True, self.outcome
            if outcome is None and self.sending_on:
                _hang_up(self.sending_on)
        if isinstance(outcome, Response):
            return outcome
        sent = self.sending_on is not None
        if outcome is None:
            cause = f"timed out after {total:g}s"
        else:
            said = getattr(outcome, "strerror", None) or str(outcome) or type(outcome).__name__
            cause = one_line(redact(said, self.secrets), 200)
        fate = "the request was sent and may have taken effect" if sent else "nothing was sent"
        raise HttpError(f"{self.url.hostname}: {cause}; {fate}", sent=sent, timed_out=outcome is None)

    def _work(self, method: str, fields: dict[str, str], body: bytes | None, seconds: float) -> None:
        connection = None
        try:
            connection = _connection(self.url, seconds)
            connection.connect()
            with self.lock:
                if self.abandoned:
                    return
                self.sending_on = connection.sock
            path = (self.url.path or "/") + (f"?{self.url.query}" if self.url.query else "")
            connection.request(method, path, body, fields)
            with connection.getresponse() as answer:
                self.outcome = self._read(answer)
        except (OSError, ValueError, http.client.HTTPException) as fault:
            self.outcome = fault
        finally:
            if connection:
                connection.close()

    def _read(self, answer: http.client.HTTPResponse) -> Response:
        data = answer.read(self.limit + 1)
        if len(data) > self.limit:
            raise ValueError(f"the answer is over the limit of {self.limit} bytes")
        if answer.length:
            raise ValueError(f"the answer broke off {answer.length} bytes early")
        headers = {name.lower(): value for name, value in answer.getheaders()}
        return Response(answer.status, headers, data, self.secrets)


def _hang_up(connection: socket.socket) -> None:
    try:
        connection.shutdown(socket.SHUT_RDWR)
    except OSError:
        pass
