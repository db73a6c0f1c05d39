"""Conflict blocks in a file's text: finding them, and choosing a side."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

DEFAULT_MARKER_SIZE = 7
_BOM = "\ufeff"
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+\S")


class Block(NamedTuple):
    """`first` and `last` are the line numbers of its outer markers. Lines keep their endings."""

    first: int
    last: int
    ours: list[str]
    base: list[str] | None
    theirs: list[str]


class Marked(NamedTuple):
    """A file's lines, its sound blocks, and the line numbers of the markers that belong to none."""

    lines: list[str]
    blocks: list[Block]
    strays: list[int]


def _marker(line: str, size: int) -> str:
    """The marker's character, if the line is one. A longer run is content, or an inner merge's."""
    sign = line[:1]
    if sign not in ("<", "|", "=", ">") or not line.startswith(sign * size):
        return ""
    rest = line[size:].rstrip("\r\n")
    return sign if not rest or (rest[0] == " " and sign != "=") else ""


def find_blocks(text: str, size: int = DEFAULT_MARKER_SIZE, content: Collection[str] = ()) -> Marked:
    """`content` are the passages that only look like a conflict, as `passages_in` gives them.

    Where a rename is in conflict too, git merges the text first, with markers that are one longer.
    """
    lines = _LINE.findall(text)
    outer = _without(content, _blocks_of_size(lines, size))
    if outer.blocks or outer.strays or "<" * (size + 1) not in text:
        return outer
    inner = _without(content, _blocks_of_size(lines, size + 1))
    return inner if inner.blocks else outer


def passages_in(text: str, sizes: Collection[int]) -> set[str]:
    """Each block of a text, and each stray marker with the lines beside it."""
    lines, passages = _LINE.findall(text), set()
    for marked in (_blocks_of_size(lines, size) for size in sizes):
        passages |= {_passage(lines, block.first, block.last) for block in marked.blocks}
        passages |= {_passage(lines, number - 1, number + 1) for number in marked.strays}
    return passages


def _passage(lines: list[str], first: int, last: int) -> str:
    """Line endings may differ between a blob and its checkout."""
    return "\n".join(line.rstrip("\r\n") for line in lines[max(first - 1, 0) : last])


def _without(content: Collection[str], marked: Marked) -> Marked:
    lines = marked.lines
    blocks = [block for block in marked.blocks if _passage(lines, block.first, block.last) not in content]
    return Marked(lines, blocks, [at for at in marked.strays if _passage(lines, at - 1, at + 1) not in content])


def _blocks_of_size(lines: list[str], size: int) -> Marked:
    """A block with a second separator, such as a heading's underline, could be read two ways and so is not sound."""
    marked = Marked(lines, [], [])
    opened: list[tuple[str, int]] = []
    for index, line in enumerate(lines):
        sign = _marker(line, size)
        if sign == "<":
            marked.strays.extend(at + 1 for _, at in opened[:1])
            opened = [(sign, index)]
        elif sign == ">":
            signs, places = "".join(each for each, _ in opened), [at for _, at in opened]
            if signs in ("<=", "<|="):
                base = lines[places[1] + 1 : places[2]] if "|" in signs else None
                ours, theirs = lines[places[0] + 1 : places[1]], lines[places[-1] + 1 : index]
                marked.blocks.append(Block(places[0] + 1, index + 1, ours, base, theirs))
            else:
                marked.strays.append((places[0] if places else index) + 1)
            opened = []
        elif sign and opened:
            opened.append((sign, index))
    marked.strays.extend(at + 1 for _, at in opened[:1])
    return marked


def separators_in(marked: Marked, size: int) -> set[str]:
    """The lines that would divide a block's sides."""
    return {line.rstrip("\r\n") for line in marked.lines if _marker(line, size) in ("=", "|")}


def with_side(marked: Marked, side: str, numbers: Collection[int]) -> str:
    """The text with the numbered blocks replaced by `ours`, `theirs` or `both`. Every other byte stays."""
    pieces, done = [], 0
    for number, block in enumerate(marked.blocks, 1):
        if number in numbers:
            pieces += marked.lines[done : block.first - 1]
            pieces += block.ours if side == "ours" else block.theirs if side == "theirs" else _both_sides(block)
            done = block.last
    return "".join(pieces + marked.lines[done:])


def _both_sides(block: Block) -> list[str]:
    """In a block at the top of a file, each side brings its own BOM."""
    ours, theirs = "".join(block.ours), "".join(block.theirs)
    if block.first == 1 and theirs.startswith(_BOM):
        return [_BOM, ours.removeprefix(_BOM), theirs.removeprefix(_BOM)]
    return [ours, theirs]


def heading_on_both_sides(block: Block) -> str:
    theirs = {line.strip() for line in block.theirs}
    return next((line.strip() for line in block.ours if _HEADING.match(line) and line.strip() in theirs), "")
