"""The write transaction: the only way by which an editing op's changes reach the disk."""

from __future__ import annotations

import _thread
import os
import stat

from _supertool import (
    Change,
    Event,
    Journal,
    OpError,
    Reply,
    SafePath,
    Verdict,
    ancestors,
    bytes_or_none,
    cache_dir,
    cache_home,
    fingerprint,
    joined,
    journals_in,
    plural,
    quoted,
    remove_quietly,
)
from presets.builtin.services.landing import publish, restore, stage, temporary_for
from presets.builtin.services.locks import LOCK_WAIT_SECONDS, Locks, lock_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from _supertool import Call, Context, Op


class Transaction:
    """Lock, baseline, write, format, validate, roll back. Leaving without `close` takes every write back."""

    def __init__(self, call: Call, ctx: Context) -> None:
        folder = cache_dir("journal", essential=True)
        if folder is None:
            raise OpError("no place for the write journal; nothing was written", fix=f"make {cache_home()} writable")
        self.call, self.ctx = call, ctx
        self.locks = Locks(folder)
        self.held: set[str] = set()
        self.highest_held = ""
        self.rewritten: set[SafePath] = set()
        self.journal = Journal(os.path.join(folder, f"{call.id}-{call.edits.run:05d}.journal"))
        self.locks.take(os.path.basename(self.journal.path), "the journal")
        self.changes: dict[SafePath, Change] = {}
        self.replies: list[Reply] = []
        self.reviewed = ctx.op.entry.get("review", True)
        self.unreviewed_ops: set[str] = set()
        self.settled = False
        self.journal_writer = _thread.allocate_lock()

    def lock(self, changes: Sequence[Change]) -> None:
        by_name = [(lock_name(change.path), change) for change in changes]
        _refuse_twins(by_name)
        names = {name: change.path for name, change in by_name}
        for name in sorted(name for name in names if name not in self.held):
            # Out of order, as in an atomic batch, the other holder may be waiting for us: give way early.
            self.locks.take(name, self.ctx.show(names[name]), 5 if name < self.highest_held else LOCK_WAIT_SECONDS)
            self.held.add(name)
            self.highest_held = max(self.highest_held, name)
        folder, own = os.path.split(self.journal.path)
        if others := [name for name in journals_in(folder) if name != own]:
            from presets.builtin.services.recovery import refuse_if_interrupted

            refuse_if_interrupted(self.ctx, folder, others, names.values())

    def write(self, op: Op, reply: Reply) -> None:
        """Land a reply's changes, whose files are locked and hold the bytes that were read."""
        modes = {change.path: self._writable_mode(change.path) for change in reply.changes if change.old is not None}
        fresh = [
            Change(change.path, change.old, change.new) for change in reply.changes if change.path not in self.changes
        ]
        self.changes.update((change.path, change) for change in fresh)
        for change in reply.changes:
            self.changes[change.path].ops.append(op.name)
        if not op.entry.get("review", True):
            self.unreviewed_ops.add(op.name)
        if self.reviewed:
            self.ctx.reviewer.baseline(self.ctx, [self.changes[change.path] for change in reply.changes])
        # The bytes were compared a moment ago, unless a configured validator has run since.
        waited = self.ctx.registry.config.get("validators") or self.ctx.registry.section("validators")
        if waited and any(bytes_or_none(change.path) != change.old for change in reply.changes):
            raise OpError("another program changed the file during the edit; nothing was written", fix="send it again")
        self._announce(op, reply.changes, modes)
        # Every new content is on disk before the first one is swapped in, so a full disk changes nothing.
        real = [change for change in reply.changes if change.new != change.old or change.mode is not None]
        waiting = [self._staged(change) for change in real]
        for change, temporary in zip(real, waiting):
            if temporary is None and change.new is not None:
                self._rewriting(change.path)
            publish(change.path, change.new, change.mode, temporary)
            total = self.changes[change.path]
            total.new, total.mode = change.new, total.mode if change.mode is None else change.mode
            if change.old is None and change.new is not None and total.old is not None:
                mode = stat.S_IMODE(os.stat(change.path).st_mode)  # Deleted and made anew, perhaps with the same bytes.
                total.mode = None if mode == self.journal.files[change.path].mode else mode
        self._catch_up()
        self.replies.append(reply)

    def _writable_mode(self, path: SafePath) -> int:
        if not (mode := stat.S_IMODE(os.stat(path).st_mode)) & 0o222 or not os.access(path, os.W_OK):
            shown = self.ctx.show(path)
            raise OpError(
                f"{shown} is read-only; nothing was written", fix=f"if it is meant to change: chmod u+w {shown}"
            )
        return mode

    def _announce(self, op: Op, changes: Sequence[Change], modes: dict[SafePath, int]) -> None:
        records = [] if self.journal.size else [("call", [os.fsencode(self.ctx.root)])]
        records.append(("op", [op.name.encode()]))
        for change in changes:
            name = os.fsencode(change.path)
            if change.path not in self.journal.files:
                mode = b"" if change.old is None else b"%d" % modes[change.path]
                records.append(("file", [name, mode, change.old or b""]))
            if change.old is None:
                absent = [folder for folder in ancestors(os.path.dirname(change.path)) if not os.path.lexists(folder)]
                records += [("folder", [os.fsencode(folder)]) for folder in reversed(absent)]
            if change.mode is not None:
                records.append(("mode", [name, b"%d" % change.mode]))
            records.append(("wrote", [name, fingerprint(change.new).encode()]))
        self.journal.record(records)

    def _staged(self, change: Change) -> str | None:
        temporary = temporary_for(self.journal, change.path)
        try:
            return temporary if stage(change.path, change.new, change.mode, temporary) else None
        except OSError as fault:
            raise OSError(fault.errno, fault.strerror, change.path) from None

    def _rewriting(self, path: SafePath) -> None:
        with self.journal_writer:
            self.journal.record([("opened", [os.fsencode(path)])])
            self.rewritten.add(path)

    def _catch_up(self) -> None:
        """Note what the files that were written in place, by us or by a formatter, now hold."""
        opened = [self.changes[path] for path in sorted(self.rewritten)]
        for change in opened:
            change.new = bytes_or_none(change.path)
        self._record_contents(opened)
        self.rewritten.clear()

    def _record_contents(self, changes: Sequence[Change]) -> None:
        if changes:
            self.journal.record(("wrote", [os.fsencode(each.path), fingerprint(each.new).encode()]) for each in changes)

    def close(self, reply: Reply) -> Reply:
        """Format and validate, take back what got worse, and finish the receipt."""
        verdict, reviewer = Verdict(), self.call.reviewer
        if self.reviewed and reviewer and self.changes:
            verdict = reviewer.judge(self.ctx, self._to_review(), self._rewriting)
            self._catch_up()
        by_file = self.ctx.op.entry.get("rollback") == "file"
        taken_back = [path for path in self.changes if (path in verdict.rejected if by_file else verdict.rejected)]
        troubles = self._take_back(taken_back)
        kept = [change for change in self.changes.values() if change.new != change.old or change.mode is not None]
        if kept:
            self._record_contents([self.changes[path] for path in taken_back])
        self._settle(keep=bool(kept))
        self._count(kept, verdict)
        quiet = {change.path for each in self.replies if not each.echo for change in each.changes}
        shown = [change for change in kept if change.path not in quiet]
        echo = self.call.service("echo")(self.ctx, shown) if shown else ""
        rollbacks = _explain_rollback(self.ctx, reply, verdict, len(taken_back)) if taken_back else ""
        text = joined(reply.text, echo, verdict.text, rollbacks, *troubles)
        if not taken_back:
            for each in self.replies:
                self.call.edits.reapplied += each.reapplied
                if each.committed:
                    each.committed()
        return Reply(text, "failed" if taken_back or verdict.failed else reply.status, exit_code=reply.exit_code)

    def _to_review(self) -> list[Change]:
        """Less the files that an atomic batch only moved. One that it edited and then moved has new content."""
        changes = self.changes.values()
        former = {change.old for change in changes} - {None} if self.unreviewed_ops else set()
        return [each for each in changes if not (self.unreviewed_ops.issuperset(each.ops) and each.new in former)]

    def _count(self, kept: Sequence[Change], verdict: Verdict) -> None:
        edits = self.call.edits
        edits.writes += len(kept)
        if verdict.rejected:
            edits.rolled_back += len(verdict.rejected) if kept else len(self.replies)
        edits.count_not_run(verdict.not_run)
        for change in kept:
            edits.originals.setdefault(change.path, change.old)
            self.call.events.append(Event(change.ops[-1], change.path, change=change))

    def _take_back(self, paths: Sequence[SafePath]) -> list[str]:
        troubles = []
        for path in reversed(paths):
            change = self.changes[path]
            try:
                said = restore(self.journal, path) if path in self.journal.files else ""
                change.new, change.mode = bytes_or_none(path) if path in self.journal.files else change.old, None
            except OSError as fault:
                said = f"{fault.strerror}; the next call will try again from {self.journal.path}"
                self.settled = True
            if said:
                label = "note:" if change.new == change.old else "[ROLLBACK NOT POSSIBLE]"
                troubles.append(f"{label} {self.ctx.show(path)}: {said}")
        self.journal.remove_empty_folders()
        return troubles

    def abandon(self) -> Reply:
        """Take everything back unjudged."""
        troubles = self._take_back(list(self.changes))
        self._settle(keep=False)
        self.call.edits.rolled_back += len(self.replies)
        said = f"[rolled back] {plural(len(self.replies), 'earlier edit')}: all land or none" if self.replies else ""
        return Reply(joined(said, *troubles), "failed")

    def _settle(self, *, keep: bool) -> None:
        """The commit point: once the journal has left its folder, nothing puts these files back but `undo`."""
        if not self.settled and self.journal.size:
            if keep and not self.ctx.op.entry.get("outside"):
                self.call.service("history")(self.ctx, self.journal)
            remove_quietly(self.journal.path)
        self.settled = True

    def release(self) -> None:
        try:
            if not self.settled:
                for trouble in self._take_back(list(self.changes)):
                    self.call.note(trouble)
                self._settle(keep=False)
            if not self.journal.size:
                remove_quietly(self.journal.path)
        finally:
            self.locks.close()


def _explain_rollback(ctx: Context, receipt: Reply, verdict: Verdict, files_taken_back: int) -> str:
    undone = quoted(receipt.text.partition("\n")[0], 120) if receipt.text else "the transaction"
    lines = [
        f"[rolled back] {check} rejected {ctx.show(path)}: {undone} is undone, the file was not edited"
        for path, check in verdict.rejected.items()
    ]
    others = files_taken_back - len(verdict.rejected)
    lines += [f"[rolled back] {plural(others, 'other file')} with it"] if others else []
    return joined(*lines, receipt.rolled_back() if receipt.rolled_back else "")


def _refuse_twins(changes: Sequence[tuple[str, Change]]) -> None:
    """Two names of one file may both change only if they are hard links that get the same content."""
    contents = {(name, change.new) for name, change in changes if change.new is not None}
    if len({change.path for _, change in changes}) < len(changes) or len(dict(contents)) < len(contents):
        raise OpError("two of the paths are one file, through a link; nothing was written")


def transact(call: Call, ctx: Context, compute: Callable[[], Reply]) -> Reply:
    """Run an editing handler and commit what it returns.

    Which files it touches is known only afterwards, so they are locked then. If one has moved on meanwhile, the
    handler runs again while the locks are held.
    """
    reply = compute()
    if not reply.changes:
        call.edits.skipped += not reply.ok
        return reply
    transaction: Transaction = call.transaction or Transaction(call, ctx)
    try:
        for _ in range(5):
            for change in reply.changes:
                boundary = change.path if ctx.op.entry.get("outside") else ""
                change.path = SafePath(ctx.real(ctx.path(change.path, write=True, boundary=boundary)))
            transaction.lock(reply.changes)
            if all(bytes_or_none(change.path) == change.old for change in reply.changes):
                break
            reply = compute()
        else:
            raise OpError("the files keep changing under this edit; nothing was written", fix="send it again")
        if not reply.changes:
            call.edits.skipped += not reply.ok
            return reply
        transaction.write(ctx.op, reply)
        return reply if transaction is call.transaction else transaction.close(reply)
    finally:
        if transaction is not call.transaction:
            transaction.release()


def atomically(call: Call, ctx: Context, body: Callable[[], bool]) -> Reply:
    if call.transaction is not None:
        return Reply("", "ok" if body() else "failed")
    call.transaction = transaction = Transaction(call, ctx)
    try:
        return transaction.close(Reply("")) if body() else transaction.abandon()
    finally:
        call.transaction = None
        transaction.release()
