"""One cache entry on disk. It is replaced whole, and any fault in reading or writing it is only a miss."""

from __future__ import annotations

import marshal
import os
import zlib

from _supertool import read_bytes, remove_quietly, write_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def file_name(subject: str) -> str:
    """Two subjects may share a name, so the label has to hold the subject too."""
    data = os.fsencode(subject)
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def keep_bytes(path: str, data: bytes) -> None:
    temporary = f"{path}.{os.urandom(4).hex()}"
    try:
        write_private(temporary, data)
        os.replace(temporary, path)
    except OSError:
        remove_quietly(temporary)


def keep(path: str, label: Any, value: Any) -> None:
    body = marshal.dumps((label, value))
    keep_bytes(path, checksum(body) + body)


def recall(path: str, label: object) -> Any:
    """The value that was kept under this very label, or None."""
    try:
        data = memoryview(read_bytes(path))
        kept_label, value = marshal.loads(data[4:]) if data[:4] == checksum(data[4:]) else (None, None)
    except (OSError, EOFError, ValueError, TypeError):
        return None
    return value if kept_label == label else None


def checksum(body: bytes | memoryview) -> bytes:
    return zlib.crc32(body).to_bytes(4, "big")
