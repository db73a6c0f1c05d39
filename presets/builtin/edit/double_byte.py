"""Shift-JIS, GBK and Big5 are matched a byte at a time, and the second byte of a character can look like ASCII."""

from __future__ import annotations

import re

from _supertool import Context, Document, OpError
from presets.builtin.edit.matching import line_numbers, positions

_CODECS = {"cp932": "Shift-JIS", "gb18030": "GBK", "cp950": "Big5"}
# Accented Latin text often decodes in these by chance, but never to kana in a row, or from so many high bytes in one.
_KANA = re.compile(rb"(?:\x82[\x9f-\xf1]|\x83[\x40-\x96]|\x81\x5b){2}")
_HIGH_RUN = re.compile(rb"[\x81-\xfe]{8}")


def check_boundaries(ctx: Context, doc: Document, old: str) -> str:
    """Refuses a match that surely starts inside a character, and gives a note for one that may."""
    starts = [at for at in positions(doc.text, old, len(doc.text)) if _follows_raw_byte(doc, at)]
    if not starts:
        return ""
    data, shown = doc.data or b"", ctx.show(doc.path)
    likely = ["cp932"] if _KANA.search(data) else list(_CODECS) if _HIGH_RUN.search(data) else []
    splits = {codec: _first_split(doc, starts, codec) for codec in likely if _decodes(data, codec)}
    if splits and all(splits.values()):
        line = line_numbers(doc.text, [min(splits.values())])[0]
        raise OpError(
            f"{shown} is {' or '.join(_CODECS[codec] for codec in splits)}, and the match in line {line} starts in "
            "the second half of a character; nothing was written",
            fix="start OLD with more of the ASCII text before it, so that it matches only where it is meant to",
        )
    if splits and not any(splits.values()):
        return ""
    return (
        f"note: {shown} is not UTF-8, and the match in line {line_numbers(doc.text, starts[:1])[0]} "
        "follows a non-ASCII byte: in Shift-JIS, GBK or Big5 that can be half a character"
    )


def _follows_raw_byte(doc: Document, at: int) -> bool:
    before = doc.text[at - 1 : at]
    return not before.isascii() and (doc.encoding != "utf-8" or "\udc80" <= before <= "\udcff")


def _decodes(data: bytes, codec: str) -> bool:
    try:
        data.decode(codec)
    except UnicodeDecodeError:
        return False
    return True


def _first_split(doc: Document, starts: list[int], codec: str) -> int:
    """The first of these offsets that lies inside a character, or 0."""
    for since, at in zip([0, *starts], starts):
        if not _decodes(doc.text[since:at].encode(doc.encoding, "surrogateescape"), codec):
            return at
    return 0
