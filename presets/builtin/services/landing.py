"""How one file gets new content, or its old content back, with its owner, mode and links intact."""

from __future__ import annotations

import os
import stat
import sys

from _supertool import (
    O_BINARY,
    Journal,
    bytes_or_none,
    cache_dir,
    fingerprint,
    remove_quietly,
    sha256,
    write_all,
    write_in_place,
    write_private,
)


def stage(path: str, data: bytes | None, mode: int | None, temporary: str) -> bool:
    """Write the new content beside its target, with the target's metadata. False if it must go in place instead."""
    if data is None:
        return False
    try:
        status = os.stat(path)
    except FileNotFoundError:
        status = None
        os.makedirs(os.path.dirname(path), exist_ok=True)
    if status and (status.st_nlink > 1 or not os.access(os.path.dirname(path), os.W_OK)):
        return False
    at_first = 0o600 if status or mode is not None else 0o666
    descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL | O_BINARY, at_first)
    try:
        write_all(descriptor, data)
    finally:
        os.close(descriptor)
    if status and not _copy_metadata(path, status, temporary):
        os.unlink(temporary)
        return False
    _set_mode(temporary, mode)
    return True


def _copy_metadata(path: str, status: os.stat_result, temporary: str) -> bool:
    try:
        fresh = os.stat(temporary)
        if (fresh.st_uid, fresh.st_gid) != (status.st_uid, status.st_gid):
            os.chown(temporary, status.st_uid, status.st_gid)
        if sys.platform == "linux":
            try:
                names, inherited = os.listxattr(path), os.listxattr(temporary)
            except OSError:  # The file system has no extended attributes.
                names = inherited = []
            for name in names:
                os.setxattr(temporary, name, os.getxattr(path, name))
            for name in set(inherited).difference(names):
                os.removexattr(temporary, name)
        os.chmod(temporary, stat.S_IMODE(status.st_mode))
    except OSError:
        return False
    return True


def publish(path: str, data: bytes | None, mode: int | None, temporary: str | None) -> None:
    if data is None:
        os.unlink(path)
    elif temporary:
        os.replace(temporary, path)
    else:
        write_in_place(path, data)
        _set_mode(path, mode)


def _set_mode(path: str, mode: int | None) -> None:
    if mode is not None and stat.S_IMODE(os.stat(path).st_mode) != mode:
        os.chmod(path, mode)


def temporary_for(journal: Journal, path: str) -> str:
    """Where a file's new content waits. The name follows from the journal, so that recovery can clear it."""
    tag = sha256(os.fsencode(os.path.basename(journal.path) + path))[:12]
    return os.path.join(os.path.dirname(path), f".supertool-{tag}.tmp")


def restore(journal: Journal, path: str) -> str:
    """Put one file back. Returns what the user must be told about it, if anything."""
    entry = journal.files[path]
    remove_quietly(temporary := temporary_for(journal, path))
    if path in journal.folders:  # The file was deleted and a folder took its name.
        journal.remove_empty_folders()
    now = bytes_or_none(path)
    mode = entry.mode if entry.lost_mode or now is None or entry.opened else None
    if now == entry.old:
        _set_mode(path, mode)
        return ""
    ours = fingerprint(now) in entry.written
    if not ours and not entry.opened:
        return (
            f"someone else has changed it since, so it was left as it is; {_copy(journal, path, entry.old, 'its old')}"
        )
    said = "" if ours else f"it was being rewritten in place; {_copy(journal, path, now, 'its last')}"
    try:
        staged = stage(path, entry.old, mode, temporary)
    except OSError:
        # On a full disk the file's own blocks may be the only room there is.
        remove_quietly(temporary)
        staged = False
    if not staged and entry.old is not None:
        entry.opened = True
        try:
            journal.record([("opened", [os.fsencode(path)])])
        except OSError:
            pass
    publish(path, entry.old, mode, temporary if staged else None)
    return said


def _copy(journal: Journal, path: str, data: bytes | None, whose: str) -> str:
    if data is None:
        return f"{whose} state was: no file"
    folder = cache_dir("paste-backup", essential=True) or os.path.dirname(journal.path)
    write_private(copy := os.path.join(folder, f"{sha256(data)[:12]}-{os.path.basename(path)[-100:]}"), data)
    return f"{whose} content is in {copy}"
