"""Puts back a write transaction whose process died before it ended."""

from __future__ import annotations

import os

from _supertool import Call, Context, Journal, OpError, is_within, joined, own_folder
from presets._shared.render import capped
from presets.builtin.services.landing import restore
from presets.builtin.services.locks import Locks, lock_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection


def recover(call: Call, folder: str, names: list[str]) -> None:
    """A journal whose lock is free has no living owner."""
    if not own_folder(os.path.dirname(folder)):
        return
    for name in sorted(names, reverse=True):
        path, locks = os.path.join(folder, name), Locks(folder)
        try:
            if locks.try_take(name) and os.path.exists(path):
                _recover_journal(call, locks, Journal.read(path))
        except (OSError, ValueError, OpError) as fault:
            call.note(f"note: the interrupted write recorded in {path} could NOT be put back: {fault}")
        finally:
            locks.close()


def refuse_if_interrupted(ctx: Context, folder: str, names: list[str], locked: Collection[str]) -> None:
    """We hold these files' locks, so another journal that names one of them died while we were waiting."""
    for name in names:
        try:
            files = Journal.read(os.path.join(folder, name)).files
        except (OSError, ValueError):
            continue
        if path := next((path for path in locked if path in files), None):
            problem = f"a write to {ctx.show(path)} was interrupted just now; nothing was written"
            raise OpError(problem, fix="send the call again: it first puts that write back")


def _recover_journal(call: Call, locks: Locks, journal: Journal) -> None:
    root = call.registry.root
    if journal.files and not is_within(root, journal.root) and not any(is_within(path, root) for path in journal.files):
        return
    for name, path in sorted((lock_name(path), path) for path in journal.files):
        locks.take(name, call.show(path))
    # Nothing can be appended after a record that the kill cut short.
    os.truncate(journal.path, journal.size)
    remarks, stuck = [], False
    for path in reversed(journal.files):
        try:
            said = restore(journal, path)
        except OSError as fault:
            said, stuck = f"NOT put back ({fault.strerror}); the next call tries again from {journal.path}", True
        remarks.append(said and f"  {call.show(path)}: {said}")
    journal.remove_empty_folders()
    if not stuck:
        os.unlink(journal.path)
    if journal.files:
        names = capped([call.show(path) for path in journal.files], 5)
        ops = ", ".join(dict.fromkeys(journal.ops))
        call.note(joined(f"[recovered] an interrupted {ops} was put back, so it did not happen: {names}", *remarks))
