"""Linux's inotify, asked one thing: whether anything at all has happened in some folders."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable

# MODIFY, ATTRIB, CLOSE_WRITE, MOVED_FROM, MOVED_TO, CREATE, DELETE, DELETE_SELF and MOVE_SELF: all but reading.
_CHANGES = 0x2 | 0x4 | 0x8 | 0x40 | 0x80 | 0x100 | 0x200 | 0x400 | 0x800
# On a network or a virtual machine's shared folder, the kernel never hears of a write from the other side.
_LOCAL_FILE_SYSTEMS = {
    0xEF53: "ext4",
    0x9123683E: "btrfs",
    0x58465342: "xfs",
    0xF2F52010: "f2fs",
    0x2FC12FC1: "zfs",
    0x01021994: "tmpfs",
    0x794C7630: "overlay",
}
_STATFS_LONGS = 32  # more than the structure takes anywhere; its first field is the type
_CHUNK_BYTES = 1 << 16


class Alarm:
    """The kernel queues an event before the call that caused it returns, so none can be on its way."""

    def __init__(self) -> None:
        self._descriptor = -1
        self._has_rung = True

    def set_on(self, folders: Iterable[str]) -> None:
        """Watch just these. If one of them cannot be watched, the alarm rings every time."""
        self._close()
        self._has_rung = True  # for whatever happened before the watches stood
        try:
            self._watch(folders)
        except (ImportError, AttributeError, OSError):
            self._close()

    def has_rung(self) -> bool:
        """Whether anything may have changed since this was last asked."""
        has_rung, self._has_rung = self._has_rung or self._descriptor < 0, False
        try:
            while self._descriptor >= 0 and os.read(self._descriptor, _CHUNK_BYTES):
                has_rung = True
        except BlockingIOError:
            pass
        return has_rung

    def _watch(self, folders: Iterable[str]) -> None:
        import ctypes

        if not sys.platform.startswith("linux"):
            raise OSError
        libc, facts = ctypes.CDLL(None), (ctypes.c_long * _STATFS_LONGS)()
        self._descriptor = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        for folder in map(os.fsencode, folders):
            is_local = libc.statfs(folder, facts) == 0 and facts[0] & 0xFFFFFFFF in _LOCAL_FILE_SYSTEMS
            if not is_local or libc.inotify_add_watch(self._descriptor, folder, _CHANGES) < 0:
                raise OSError

    def _close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
        self._descriptor = -1
