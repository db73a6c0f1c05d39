"""Shares the output budget among the ops of a call that would exceed it."""

from __future__ import annotations

from _supertool import Call, Reply, Section, assemble, byte_size, describe_fault, encode_output, joined, plural, store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

ERROR_ALLOWANCE = 1500
LEAST_SHARE = 120


def fit_sections(call: Call, sections: Sequence[Section], room: int) -> str:
    """The sections within `room` bytes. Headers and errors are the last to give way."""
    lengths = [len(section.reply.text) for section in sections]
    floors = [LEAST_SHARE if section.reply.ok else ERROR_ALLOWANCE for section in sections]
    headers = assemble(call, [Section(section.header, Reply("")) for section in sections])
    for_texts = room - byte_size(headers) - sum(map(bool, lengths))
    # A text with more characters than its share is cut whatever its bytes come to, and counting those is slow.
    sizes = [
        length if length > share else byte_size(section.reply.text)
        for section, length, share in zip(sections, lengths, fair_shares(lengths, floors, for_texts))
    ]
    shares = fair_shares(sizes, floors, for_texts)
    if sum(shares) <= for_texts:
        texts = [
            section.reply.text if share == size else _fitted(call, section.reply, share)
            for section, size, share in zip(sections, sizes, shares)
        ]
        return assemble(call, [Section(section.header, Reply(text)) for section, text in zip(sections, texts)])
    # There are too many ops for even a line each: the failures go first, and the whole answer is stored.
    failures = [str(section) for section in sections if not section.reply.ok]
    lead = joined(f"{len(failures)} of {plural(len(sections), 'op')} failed:", *failures) if failures else ""
    lead = cut_to(lead, room // 2) if byte_size(lead) > room // 2 else lead
    return joined(lead, cut_to(assemble(call, sections), room - byte_size(lead) - 1))


def fair_shares(sizes: Sequence[int], floors: Sequence[int], room: int) -> list[int]:
    """The highest common level that fits: an answer below it is whole, and none is cut below its floor."""
    least = list(map(min, sizes, floors))

    def at(level: int) -> list[int]:
        return [low if level < low else size if level > size else level for low, size in zip(least, sizes)]

    low, high = 0, max(room, 0)
    # Where every answer is long the level is an even split, which spares the search.
    if sum(at(even := high // max(len(sizes), 1))) <= room < sum(at(even + 1)):
        return at(even)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if sum(at(middle)) <= room else (low, middle - 1)
    return at(low)


def _fitted(call: Call, reply: Reply, share: int) -> str:
    try:
        if reply.fit and byte_size(text := reply.fit(share)) <= share:
            return text
    except Exception as fault:
        call.note(describe_fault(fault, call.show))
    return cut_to(reply.text, share)


def cut_to(text: str, share: int) -> str:
    """The start and the end of a text, around a line that names the op for what lies between."""
    stored, data = store(text), encode_output(text)
    room = max(share - 100, 0)
    head, tail = data[: room * 3 // 4], data[len(data) - room // 4 :]
    head = head[: head.rfind(b"\n") + 1] if head.rfind(b"\n") > len(head) // 2 else head
    tail = tail[tail.find(b"\n") + 1 :] if b"\n" in tail[:-1] else tail
    first = _count_breaks(head) + 1
    last = max(_count_breaks(data[: len(data) - len(tail) - 1]) + 1, first)
    rest = f"out:{stored}:{first}-{last}" if stored else "run this op alone (the rest could not be stored)"
    notice = f"... ({len(data) - len(head) - len(tail)} bytes over the output budget) {rest}"
    return joined(head.decode(errors="ignore").removesuffix("\n"), notice, tail.decode(errors="ignore"))


def _count_breaks(data: bytes) -> int:
    return data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n")
