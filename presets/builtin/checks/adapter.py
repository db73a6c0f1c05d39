"""Reads what a user's own command printed: a reply under the adapter contract, or a bare linter's output."""

from __future__ import annotations

import re

from _supertool import Ran, is_number, parse_json, split_lines
from presets._shared.findings import Finding, Outcome, why_it_failed, without_verdict
from presets.builtin.checks.rules import as_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _supertool import Table

_CONTRACT_KEYS = ("tool", "count", "duration_ms")
_MISSING_TOOL = re.compile(r"not (?:found|installed|available|on path)|missing|unavailable|no such", re.IGNORECASE)
_LOCATED = re.compile(r"(?P<file>[^\s:][^:]*):(?P<line>\d{1,9}):(?:(?P<col>\d{1,9}):?)?\s*(?P<msg>.*)")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text)


def reply_in(ran: Ran) -> Table | None:
    """The JSON object that is all of stdout, or failing that its last line."""
    text = ran.out.strip()
    for candidate in (text, text.rpartition("\n")[2].strip()):
        if candidate.startswith("{"):
            try:
                return dict(parse_json(candidate))
            except ValueError:
                continue
    return None


def read_reply(ran: Ran) -> Outcome:
    if ran.code is None or ran.code < 0:
        return without_verdict(ran)
    reply = reply_in(ran)
    if reply is not None and ("skipped" in reply or isinstance(reply.get("ok"), bool)):
        return _from_contract(reply)
    if reply is not None and (ran.code == 0 or any(key in reply for key in _CONTRACT_KEYS)):
        outcome = Outcome("missing", 'its reply has neither "ok" nor "skipped"')
    elif reply is None and ran.out.lstrip().startswith('{"') and (ran.code == 0 or '"tool"' in ran.out[:200]):
        outcome = Outcome("missing", "its reply is not valid JSON")
    elif ran.code in (126, 127):
        outcome = without_verdict(ran)
    elif ran.code and (crash := _crash(ran.err)):
        outcome = Outcome("missing", f"it crashed: {crash}")
    else:
        outcome = _from_bare_linter(ran)
    outcome.detail = without_colour(ran.out + ran.err)
    return outcome


def _crash(stderr: str) -> str:
    last = stderr.strip().rpartition("\n")[2]
    return last if "Traceback (most recent call last)" in stderr or ": No module named " in last else ""


def _from_contract(reply: Table) -> Outcome:
    if "skipped" in reply:
        reason = str(reply["skipped"] or "no reason given")
        return Outcome("missing" if _MISSING_TOOL.search(reason) else "skipped", reason)
    errors = reply.get("errors")
    findings = [_finding(error) for error in errors] if isinstance(errors, list) else []
    if findings and all(each.code == "adapter" for each in findings):
        return Outcome("failed", findings[0].msg)
    outcome = Outcome(findings=findings)
    outcome.ok = reply["ok"]
    outcome.count = max(whole_number(reply.get("count", len(findings))), int(not outcome.ok))
    metrics = reply.get("metrics")
    measured = " ".join(f"{name}={value}" for name, value in metrics.items()) if isinstance(metrics, dict) else ""
    outcome.detail = "\n".join(as_words([measured, reply.get("diff")]))
    return outcome


def _finding(error: object) -> Finding:
    if not isinstance(error, dict):
        return Finding(str(error))
    return Finding(
        str(error.get("msg") or "no message"),
        whole_number(error.get("line")),
        whole_number(error.get("col")),
        str(error.get("code") or ""),
        str(error.get("severity") or "error"),
        context=as_words(error.get("source_context")),
    )


def whole_number(value: object) -> int:
    """0 for anything but a whole number of a likely size."""
    digits = str(value) if isinstance(value, (int, str)) else ""
    return int(digits) if is_number(digits) and len(digits) < 10 else 0


def _from_bare_linter(ran: Ran) -> Outcome:
    """The exit code is the verdict. Where lines carry a place, the others are excerpts and totals."""
    if ran.code == 0:
        return Outcome()
    lines = [line.strip() for line in split_lines(without_colour(f"{ran.out}\n{ran.err}")) if line.strip()]
    located = [hit for hit in map(_LOCATED.match, lines) if hit and hit["msg"]]
    findings = [Finding(hit["msg"], int(hit["line"]), int(hit["col"] or 0), file=hit["file"]) for hit in located]
    return Outcome(findings=findings or [Finding(line) for line in lines] or [Finding(why_it_failed(ran))])
