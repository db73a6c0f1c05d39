"""What a validator is given, and what it answers."""

from __future__ import annotations

from _supertool import decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    from _supertool import Context, Ran

    State = Literal["checked", "skipped", "missing", "failed"]


class Subject:
    """The bytes to judge and the path they belong to.

    former    what the file held before an edit
    stand_in  a copy for a program to read, when the file itself holds other bytes
    company   all that the same validator is asked about at the same time, this one too; may be empty
    """

    __slots__ = ("ctx", "path", "data", "former", "stand_in", "company")

    def __init__(self, ctx: Context, path: str, data: bytes, former: bytes | None = None, stand_in: str = "") -> None:
        self.ctx, self.path, self.data, self.former, self.stand_in = ctx, path, data, former, stand_in
        self.company: Sequence[Subject] = ()

    @property
    def text(self) -> str:
        return (decode(self.data) or (self.data.decode("latin-1"),))[0]


class Finding:
    """One complaint. A line or column of 0 is unknown; `file` is set only when it is about another file."""

    __slots__ = ("msg", "line", "col", "code", "severity", "file", "context")

    def __init__(
        self,
        msg: str,
        line: int = 0,
        col: int = 0,
        code: str = "",
        severity: str = "error",
        file: str = "",
        context: Sequence[str] = (),
    ) -> None:
        self.msg, self.line, self.col, self.code = msg, line, col, code
        self.severity, self.file, self.context = severity, file, context


class Outcome:
    """One validator's answer on one file. Without a verdict, `note` says why.

    checked   there is a verdict: `ok`, `count` and `findings`
    skipped   the validator had nothing to say about this file
    missing   it should have run and could not, as when its tool is not installed
    failed    it ran and broke down, or ran out of time
    """

    __slots__ = ("state", "note", "findings", "ok", "count", "detail")

    def __init__(self, state: State = "checked", note: str = "", findings: Sequence[Finding] = ()) -> None:
        self.state, self.note, self.findings = state, note, findings
        self.ok, self.count = not findings, len(findings)
        self.detail = ""  # a diff, metrics or raw output, which only `verbose` shows

    @property
    def checked(self) -> bool:
        return self.state == "checked"

    @property
    def clean(self) -> bool:
        return self.checked and self.ok and not self.count


def found(msg: str, line: int = 0, col: int = 0) -> Outcome:
    return Outcome(findings=[Finding(msg, line, col)])


def without_verdict(ran: Ran) -> Outcome:
    """For a program that did not start, ran out of time or broke down."""
    never_started = (ran.code is None and not ran.timed_out) or ran.code in (126, 127)
    outcome = Outcome("missing" if never_started else "failed", why_it_failed(ran))
    outcome.detail = ran.out + ran.err
    return outcome


def why_it_failed(ran: Ran) -> str:
    """One line. Tools open with banners and warnings, so a line that speaks of an error is preferred."""
    if ran.problem:
        return ran.problem
    lines = [line.strip() for line in f"{ran.err}\n{ran.out}".split("\n") if line.strip()]
    telling = (line for line in lines if "error" in line.lower() or "couldn't" in line)
    said = next(telling, lines[0] if lines else "")
    return ran.why.partition(":")[0] + (f": {said}" if said else "")
