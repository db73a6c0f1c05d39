"""Whether some bytes are the ones that git names by a hash."""

from __future__ import annotations

from _supertool import MEGABYTE, sha256

LEAST_HASH_CHARS = 4


def is_blob(data: bytes, name: str) -> bool:
    """`name` is a SHA-1 or SHA-256 object name, or the start of one."""
    if len(name) < LEAST_HASH_CHARS:
        return False
    stored = b"blob %d\0%b" % (len(data), data)
    return _sha1(stored).startswith(name) or sha256(stored).startswith(name)


def _sha1(data: bytes) -> str:
    """hashlib takes a quarter of a start-up to load, which only pays off on a large input."""
    if len(data) < MEGABYTE:
        try:
            return str(__import__("_sha1").sha1(data).hexdigest())
        except ImportError:
            pass
    import hashlib

    return hashlib.sha1(data, usedforsecurity=False).hexdigest()
