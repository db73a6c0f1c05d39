"""The locks that keep two calls from writing one file at once."""

from __future__ import annotations

import os
import sys
import time

from _supertool import O_NOFOLLOW, OpError, sha256

LOCK_WAIT_SECONDS = 120


class Locks:
    """Named locks, each one byte of one shared file: a lock on a target itself would not survive its rename."""

    def __init__(self, folder: str) -> None:
        self.descriptor = os.open(os.path.join(folder, "lock"), os.O_RDWR | os.O_CREAT | O_NOFOLLOW, 0o600)

    def try_take(self, name: str) -> bool:
        offset = int(sha256(os.fsencode(name))[:7], 16)
        try:
            if sys.platform == "win32":
                import msvcrt

                os.lseek(self.descriptor, offset, os.SEEK_SET)
                msvcrt.locking(self.descriptor, msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.lockf(self.descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, offset)
        except (BlockingIOError, PermissionError):
            return False
        return True

    def take(self, name: str, label: str, seconds: float = LOCK_WAIT_SECONDS) -> None:
        until, pause = time.monotonic() + seconds, 0.0005
        while not self.try_take(name):
            if time.monotonic() > until:
                raise OpError(f"another supertool call has held {label} for {seconds:g}s; nothing was written")
            time.sleep(pause := min(pause * 2, 0.02))

    def close(self) -> None:
        os.close(self.descriptor)


def lock_name(path: str) -> str:
    """Every name of a hard-linked file shares one lock."""
    try:
        status = os.stat(path)
    except OSError:
        return path
    return f"{status.st_dev}:{status.st_ino}" if status.st_nlink > 1 else path
