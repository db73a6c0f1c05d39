"""Runs formatters on files that a transaction holds, and sees that a file loses nothing but its layout."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable
from functools import partial

from _supertool import (
    WARN,
    Change,
    Context,
    OpError,
    Ran,
    SafePath,
    bytes_or_none,
    decode,
    one_line,
    remove_quietly,
    split_lines,
    write_in_place,
)
from presets._shared.findings import why_it_failed, without_verdict
from presets.builtin.checks.adapter import read_reply, reply_in, without_colour
from presets.builtin.checks.commands import Command, command_for
from presets.builtin.checks.opt_in import missing_evidence
from presets.builtin.checks.receipt import FILES_NAMED, Row, finding_line, flat
from presets.builtin.checks.rules import Rule, configured
from presets.builtin.edit.linediff import changed_spans
from presets.builtin.edit.matching import is_utf8

DEFAULT_TIMEOUT = 30.0


class NotFormatted(Exception):
    """`blamed` is true if the formatter ran and failed, which `rollback_on_fail` holds against the edit."""

    def __init__(self, why: str, *, blamed: bool = False, output: str = "") -> None:
        super().__init__(why)
        self.why, self.blamed, self.output = why, blamed, output


class Formatting:
    """The formatters of one transaction. `failed` means that one the caller asked for by `format` did not work."""

    def __init__(self, ctx: Context, rewriting: Callable[[SafePath], None], *, verbose: bool) -> None:
        self.ctx, self.rewriting, self.verbose = ctx, rewriting, verbose
        self.rules = configured(ctx, "formatters")
        self.rows: list[Row] = []
        self.rejected: dict[str, str] = {}
        self.failed = False
        self.counted = True

    def run(self, contents: dict[Change, bytes], orders: dict[str, list[Rule]]) -> dict[Change, bytes]:
        """What each file holds afterwards."""
        # Without their line counts, the rows of many files fold into one.
        self.counted = self.verbose or len(contents) <= FILES_NAMED
        jobs = [partial(self._file, change, data, orders.get(change.path)) for change, data in contents.items()]
        results = self.ctx.gather(jobs)
        self.rows = [row for _, rows in results for row in rows]
        return {change: data for change, (data, _) in zip(contents, results)}

    def _file(self, change: Change, data: bytes, ordered: list[Rule] | None) -> tuple[bytes, list[Row]]:
        ctx, path, rows = self.ctx, change.path, []
        for rule in ordered or [rule for rule in self.rules if rule.hooked(change) and rule.matches(ctx, path)]:
            lines: list[str] = []
            try:
                if not ordered and (lacking := missing_evidence(ctx, rule, path)):
                    status = f"skipped ({lacking})"
                else:
                    before, data = data, self._format(rule, path, data)
                    status = _summary(before, data, counted=self.counted)
            except (NotFormatted, OpError) as fault:
                failure = fault if isinstance(fault, NotFormatted) else NotFormatted(fault.problem)
                status = f"{WARN} not formatted ({flat(failure.why)})"
                lines = [f"  {one_line(line, 400)}" for line in split_lines(failure.output)] if self.verbose else []
                self.failed = self.failed or bool(ordered)
                if failure.blamed and not ordered and rule.switch("rollback_on_fail"):
                    self.rejected.setdefault(path, rule.name)
            rows.append(Row(rule.name, ctx.show(path), status, lines))
        return data, rows

    def _format(self, rule: Rule, path: SafePath, data: bytes) -> bytes:
        decoded = decode(data)
        if rule.problem:
            raise NotFormatted(rule.problem)
        if decoded is None or decoded[1].startswith(("utf-16", "utf-32")):
            raise NotFormatted(f"it is {decoded[1] if decoded else 'binary'}")
        command, timeout = command_for(self.ctx, rule, path), rule.timeout(DEFAULT_TIMEOUT)
        if script := command.absent_script:
            raise NotFormatted(f"{self.ctx.show(script)} not found")
        if rule.tool.get("stdin"):
            _accept(rule, ran := command.run(timeout, data))
            result = _conserved(data, ran.stdout)
            if result != data:
                self.rewriting(path)
                write_in_place(path, result)
            return result
        self.rewriting(path)
        result = data
        try:
            _accept(rule, _run_on_file(command, timeout, path))
            result = _conserved(data, bytes_or_none(path) or b"")
        finally:
            if bytes_or_none(path) != result:
                write_in_place(path, result)
        return result


def _run_on_file(command: Command, timeout: float, path: str) -> Ran:
    """A tool that renames a new file into place would split a hard link and reset the mode and the owner."""
    status = os.stat(path)
    anchor = os.path.join(os.path.dirname(path), f".supertool-{os.urandom(6).hex()}.tmp")
    if status.st_nlink > 1:
        os.link(path, anchor)
    try:
        return command.run(timeout)
    finally:
        if status.st_nlink > 1 and not (os.path.exists(path) and os.path.samefile(anchor, path)):
            write_in_place(anchor, bytes_or_none(path) or b"")
            os.replace(anchor, path)
        remove_quietly(anchor)
        _restore_metadata(path, status)


def _restore_metadata(path: str, status: os.stat_result) -> None:
    if not os.path.exists(path):
        write_in_place(path, b"")
    now = os.stat(path)
    if (now.st_uid, now.st_gid) != (status.st_uid, status.st_gid):
        os.chown(path, status.st_uid, status.st_gid)
    if now.st_mode != status.st_mode:
        os.chmod(path, stat.S_IMODE(status.st_mode))


def _accept(rule: Rule, ran: Ran) -> None:
    """Raise NotFormatted unless the run succeeded, as a plain tool's exit code or an adapter's reply tells it."""
    output = without_colour(ran.err if rule.tool.get("stdin") else ran.out + ran.err)
    reply = None if rule.tool or ran.code is None else reply_in(ran)
    if reply is not None and ("ok" in reply or "skipped" in reply):
        outcome = read_reply(ran)
        if not outcome.checked or not outcome.ok or reply.get("verify_failed"):
            said = finding_line(outcome.findings[0]) if outcome.findings else outcome.note
            why = str(reply.get("verify_failed") or said or "it reported a failure")
            raise NotFormatted(why, blamed="skipped" not in reply, output=output)
    elif ran.code not in rule.tool.get("exits", [0]):
        raise NotFormatted(why_it_failed(ran), blamed=without_verdict(ran).state == "failed", output=output)
    elif ran.dropped and rule.tool.get("stdin"):
        raise NotFormatted("its output is too large to keep")


def _conserved(before: bytes, after: bytes) -> bytes:
    """The formatter's result with the file's BOM, unless it has lost the text or changed its encoding."""
    old, new = decode(before), decode(after)
    if old is None or new is None or (old[0].strip() and not new[0].strip()):
        raise NotFormatted("it left no text; its result was dropped", blamed=True)
    if not is_utf8(before) and _high_bytes(before) != _high_bytes(after):
        raise NotFormatted("the file is not UTF-8 and it changed the encoding; its result was dropped")
    return old[2] + after[len(new[2]) :]


def _high_bytes(data: bytes) -> list[int]:
    """Sorted, as a formatter may reorder lines."""
    return sorted(data.translate(None, bytes(range(128))))


def _summary(before: bytes, after: bytes, *, counted: bool) -> str:
    if before == after:
        return "unchanged"
    spans = changed_spans(*(split_lines(each.decode("latin-1")) for each in (before, after)))
    counts = f"+{sum(d - c for _, _, c, d in spans)} -{sum(b - a for a, b, _, _ in spans)}"
    endings = ", line endings changed" if (b"\r\n" in before) != (b"\r\n" in after) else ""
    return f"formatted ({counts}{endings})" if counted else f"formatted{endings}"
