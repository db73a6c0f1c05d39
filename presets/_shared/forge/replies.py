"""One request through `gh api` or `glab api`: its HTTP reply, or the named reason that there is none."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping, Sequence
from typing import Any, Callable, Generic, Literal, NamedTuple, TypeVar

from _supertool import MEGABYTE, OpError, Ran, is_number, run
from presets._shared.fence import flat
from presets._shared.render import Unknown

T = TypeVar("T")
U = TypeVar("U")
Kind = Literal["missing", "login", "rate", "timeout", "network", "absent", "gone", "refused", "server", "unreadable"]

MAX_REPLY_BYTES = 64 * MEGABYTE
MAX_HEADER_BYTES = 1 << 16
USUAL_WAIT_SECONDS = 60
_GH_NOT_LOGGED_IN = 4
# What reading a field of a reply raises when the reply has another shape.
_SHAPE_FAULTS = (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError)
# Either of these makes the programs colour or page what they print.
_PLAIN_OUTPUT = {"CLICOLOR_FORCE": None, "GH_FORCE_TTY": None, "NO_COLOR": "1"}


class Trouble(Unknown):
    """An Unknown with a kind to act on. `wait` is the seconds that a rate limit asks for; `fix` is for a refusal."""

    __slots__ = ("kind", "wait", "fix")

    def __init__(self, kind: Kind, why: str, wait: int = 0, fix: str = "") -> None:
        super().__init__(why)
        self.kind, self.wait, self.fix = kind, wait, fix

    @property
    def may_have_landed(self) -> bool:
        """For a write: whether the forge may have carried it out all the same."""
        return self.kind in ("timeout", "network", "server", "unreadable")


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]  # names in lower case
    body: bytes

    def json(self) -> Any:
        """The parsed body, or a Trouble."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return Trouble("unreadable", "unreadable reply: not JSON")


class Page(Generic[T]):
    """The rows that were read out of `total`. `more` says that there are others, even where nobody counted them."""

    def __init__(self, rows: list[T], total: int, more: bool = False) -> None:
        self.rows, self.total, self.more = rows, max(total, len(rows)), more or total > len(rows)

    def each(self, parse: Callable[[T], U]) -> Page[U]:
        return Page([parse(row) for row in self.rows], self.total, self.more)


class _Receiver:
    """Takes the status line and headers off a stream, and hands the body of a success to `sink`."""

    def __init__(self, sink: Callable[[bytes], bool] | None) -> None:
        self.sink, self.kept, self.overflowed = sink, bytearray(), False
        self.head: tuple[int, dict[str, str]] | None = None

    def add(self, chunk: bytes) -> bool:
        if self.head is None:
            self.kept += chunk
            head, blank, chunk = bytes(self.kept).partition(b"\n\r\n")
            if not blank:
                return len(self.kept) < MAX_HEADER_BYTES
            self.head, self.kept = parse_head(head), bytearray()
        if self.sink and 200 <= self.head[0] < 300:
            return self.sink(chunk)
        self.kept += chunk
        self.overflowed = len(self.kept) > MAX_REPLY_BYTES
        return not self.overflowed


def parse_head(head: bytes) -> tuple[int, dict[str, str]]:
    """The status, which is 0 if there is none, and the headers."""
    first, *lines = head.decode("latin-1").split("\n")
    code = [*first.split(), "", ""][1]
    pairs = (line.partition(":") for line in lines)
    status = int(code) if first.startswith("HTTP/") and is_number(code) else 0
    return status, {name.lower(): value.strip() for name, _, value in pairs}


def request(
    argv: Sequence[str],
    *,
    timeout: float,
    stdin: bytes = b"",
    env: Mapping[str, str | None] | None = None,
    cwd: str | None = None,
    sink: Callable[[bytes], bool] | None = None,
) -> Response | Trouble:
    """Run an `api --include` command once. A Response is a 2xx; `sink` takes its body in place of keeping it."""
    receiver = _Receiver(sink)
    ran = run(argv, timeout=timeout, stdin=stdin, env={**_PLAIN_OUTPUT, **(env or {})}, cwd=cwd, sink=receiver.add)
    if receiver.overflowed:
        return Trouble("unreadable", f"the reply is over {MAX_REPLY_BYTES // MEGABYTE} MB")
    if ran.code is None or receiver.head is None or not receiver.head[0]:
        return _without_reply(argv[0], ran)
    response = Response(*receiver.head, bytes(receiver.kept))
    if not 200 <= response.status < 300:
        return _refusal(argv[0], response)
    # GraphQL errors exit 1 beside a whole reply; any other failure after a 2xx means that the body broke off.
    if ran.code != 0 and (sink or isinstance(response.json(), Trouble)):
        return Trouble("network", f"the reply broke off: {flat(ran.err)}")
    return response


def not_installed(program: str) -> Trouble:
    return Trouble("missing", f"{program} is not installed", fix=f"install it, then run: {program} auth login")


def not_logged_in(program: str) -> Trouble:
    return Trouble("login", f"not logged in; run: {program} auth login")


def _without_reply(program: str, ran: Ran) -> Trouble:
    if ran.missing:
        return not_installed(program)
    if ran.timed_out:
        return Trouble("timeout", f"{program} {ran.why}")
    if ran.code == _GH_NOT_LOGGED_IN:
        return not_logged_in(program)
    return Trouble("network", f"{program} got no reply: {flat(ran.err) or ran.why}")


def _refusal(program: str, response: Response) -> Trouble:
    status, message = response.status, message_of(response)
    spent = response.headers.get("x-ratelimit-remaining") == "0" or "retry-after" in response.headers
    if status == 429 or (status == 403 and (spent or "rate limit" in message.lower())):
        return rate_limited(response.headers)
    if status == 401:
        return Trouble("login", f"not logged in (HTTP 401); run: {program} auth login")
    if status == 404:
        return Trouble("absent", "not found, or no access: HTTP 404")
    kind: Kind = "gone" if status == 410 else "server" if status >= 500 else "refused"
    return Trouble(kind, f"HTTP {status}: {message}" if message else f"HTTP {status}")


def message_of(response: Response) -> str:
    body = response.json()
    if not isinstance(body, dict):
        return ""
    errors = body.get("errors")
    listed = errors if isinstance(errors, list) else []
    details = [each.get("message") or each if isinstance(each, dict) else each for each in listed]
    return flat("; ".join(str(part) for part in (body.get("message") or body.get("error"), *details) if part), 300)


def rate_limited(headers: Mapping[str, str]) -> Trouble:
    after, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
    if is_number(after):
        wait = int(after)
    elif is_number(reset) and headers.get("x-ratelimit-remaining") == "0":
        wait = max(int(reset) - int(time.time()), 1)
    else:
        wait = USUAL_WAIT_SECONDS
    return Trouble("rate", f"rate limited; try again in {wait} s", wait)


def reading(reply: Any, parse: Callable[[Any], T]) -> T | Unknown:
    """What `parse` makes of a reply. A Trouble passes through, and a reply of another shape becomes one."""
    if isinstance(reply, Unknown):
        return reply
    try:
        return parse(reply)
    except Withheld as withheld:
        return withheld.unknown
    except _SHAPE_FAULTS as fault:
        return Trouble("unreadable", f"unreadable reply: {type(fault).__name__} {flat(str(fault), 60)}")


class Withheld(Exception):
    """Raised inside `reading` by a parser that meets an Unknown."""

    def __init__(self, unknown: Unknown) -> None:
        super().__init__(unknown.why)
        self.unknown = unknown


def as_list(body: object) -> list[Any]:
    if not isinstance(body, list):
        raise TypeError("no list")
    return body


def as_str(value: object) -> str:
    """Where `str` would turn a null into the name None."""
    if not isinstance(value, str):
        raise TypeError("no text")
    return value


def commit_id(text: str) -> str:
    """A SHA goes into request paths and git commands, so it has to be one."""
    if len(text) not in (40, 64) or text.strip("0123456789abcdef"):
        raise ValueError("no commit id")
    return text


def is_kind(value: object, *kinds: Kind) -> bool:
    return isinstance(value, Trouble) and value.kind in kinds


def required(value: T | Unknown, what: str, if_absent: str = "") -> T:
    """The value, for an op that has no answer without it. `if_absent` is the hint for a 404."""
    if isinstance(value, Unknown):
        fix = value.fix if isinstance(value, Trouble) else ""
        raise OpError(f"{what}: {value}", fix=if_absent if is_kind(value, "absent") else fix)
    return value
