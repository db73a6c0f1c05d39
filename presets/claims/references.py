"""The references that a Markdown text makes, outside its fenced code and comments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple, Union
from urllib.parse import unquote

from presets._shared.code.symbols.markdown import GRAMMARS

MAX_LINE_CHARS = 10_000
_TARGET = r"<[^<>]{1,500}>|(?:[^\s()]|\([^\s()]{0,100}\)){1,500}"
_TITLE = r" +(?:\"[^\"]{0,200}\"|'[^']{0,200}')"
_SPAN_OR_LINK = re.compile(
    r"(?<!`)(?P<ticks>``?)(?!`)(?P<code>[^\n]{1,500}?)(?<!`)(?P=ticks)(?!`)"
    rf"|\]\( ?(?P<target>{_TARGET})(?:{_TITLE})? ?\)"
    rf"|^ {{0,3}}\[[^\]^][^\]]{{0,200}}\]: +(?P<defined>{_TARGET})(?:{_TITLE})? *$"
)
_COMMENT = re.compile(r"(`[^`\n]{1,500}`)|\{/\*(?:(?!\{/\*).)*?\*/\}|<!--(?:(?!<!--).)*?-->", re.DOTALL)
_OP = re.compile(r"(?P<name>[a-z][a-z0-9_-]+):(?!//|\s|:[^:])(?P<rest>.+)")
_PATH = re.compile(
    r"(?P<path>[\w.~@+/-]+)(?::(?P<first>\d{1,9})(?:-(?P<last>\d{1,9})|:\d{1,9})?)?(?:#(?P<anchor>[\w-]+))?"
)
_LINE_ANCHOR = re.compile(r"L(\d{1,9})(?:-L?(\d{1,9}))?")
_ISSUE = re.compile(r"(?<![\w&/#])(?P<repository>[\w.-]{1,100}/[\w.-]{1,100})?#(?P<number>[1-9]\d{0,8})\b")
_OPEN_DEFECTS = re.compile(r"\W*open defects?\b", re.IGNORECASE)
_BESIDE = re.compile(
    r"[ ,:(\u2014\u2013-]{0,5}(?:(?:which )?(?:says|reads):? |(?P<section>\u00a7 ?|(?:under|section|heading) ))?"
    r"[\"\u201c](?P<quote>[^\"\u201d]{1,300})[\"\u201d]"
    r"|(?: ?: | [\u2014\u2013-] | \(|,? (?:which )?(?:says|reads):? )`(?P<code>[^`]{1,300})`"
)
_COUNTER_EXAMPLE = re.compile(
    r"(?:\b(?:not|never|no|avoid|instead of|rather than|such as|for example|e\.g\.)(?: (?:write|use|say|type))?"
    r"|\b(?:bad|wrong)\**:|[\u2717\u2718\u274c])[ ,*_]{0,4}$",
    re.IGNORECASE,
)
_TO_MAKE = re.compile(
    r"\b(?:creat(?:e|es|ing)|generat(?:e|es|ed(?! by| from)|ing)|(?:add|write|make|defin(?:e|ing)) an?|a new|save"
    r"|named?|called|your|e\.g|for example)\b(?:[^.]|\.\S){0,100}$",
    re.IGNORECASE,
)
# The reference follows the NUL.
_GONE = re.compile(
    r"\b(?:former(?:ly)?|previously|used to|(?:re)?moved|deleted|renamed|replace[sd])\b"
    r"(?:(?! to | by )[^.\0]){0,30}\0"
    r"|\0(?:[^.]|\.\S)*\b(?:(?:is|are|was|were|been) (?:(?:re)?moved|deleted|renamed|replaced|gone)|no longer)\b",
    re.IGNORECASE,
)
_MANGLED_URL = re.compile(r"://|^[\w.-]+\.(?:com|org|net|io|dev)/")
_DOTTED = re.compile(r"[\w-]+(?:\.[A-Za-z][\w-]*)+")
_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".ico", ".pdf", ".mp4", ".zip")
_PAGE_TOP = ("", "top", "_top", "readme")
_NEW_BLOCK = re.compile(r"\s*(?:[-*+|#>]|\d+\.)")
_ITEM = re.compile(r"(\s*)(?:[-*+]|\d+\.) ")
_OPENS_LIST_TO_MAKE = re.compile(r"(?i)\bcreate\b[^.`]{0,60}:\**$")
_ROLE = re.compile(r"\{(?!file\})[\w:+-]+\}$")
_EXTENSIONS = frozenset(
    "bat c cc cfg cjs cmake conf cpp cs css csv dart erl ex exs go gradle h hpp hs html ini ipynb java js json jsx kt"
    " kts lock lua md mdx mjs php proto ps1 py rb rs rst scala scss sh sql svelte swift tf toml ts tsx txt vue xml yaml"
    " yml zig".split()
)
_BARE_FILES = ("Dockerfile", "Gemfile", "Makefile", "Rakefile")


class OpUse(NamedTuple):
    line: int
    text: str
    name: str
    rest: str


class PathUse(NamedTuple):
    """`first` is None where no line is cited. A `link` is relative to its document, and never to the root.

    `to_make` is whether the words before it speak of a file that is yet to be made, and `is_past` whether
    the words round it say that it has gone.
    """

    line: int
    text: str
    path: str
    link: bool = False
    first: int | None = None
    last: int = 0
    anchor: str = ""
    heading: str = ""
    quote: str = ""
    to_make: bool = False
    is_past: bool = False


class IssueUse(NamedTuple):
    line: int
    text: str
    repository: str
    number: int


class LongLine(NamedTuple):
    line: int
    text: str = "the line"


Reference = Union[OpUse, PathUse, IssueUse, LongLine]


class Found(NamedTuple):
    references: list[Reference]
    counter_examples: int


def headings_of(text: str) -> list[tuple[str, int, int]]:
    """Each heading, with the first and last line of its section."""
    return [(name, start, end) for _, name, _, _, _, start, end in GRAMMARS["markdown"].rows(text)]


def is_file_name(path: str) -> bool:
    stem, _, extension = path.rpartition("/")[2].rpartition(".")
    return extension in (_EXTENSIONS if stem else _BARE_FILES)


def is_dotted_name(text: str) -> bool:
    """As `shop.cart.total` is. A plugin of a site may give such a name a page or an anchor."""
    return _DOTTED.fullmatch(text) is not None and not is_file_name(text) and not text.lower().endswith(_MEDIA)


def is_address(link: str) -> bool:
    """Whether it names a page or a folder as a site might, and no file by its extension."""
    if _MANGLED_URL.search(link):
        return False
    return link.endswith(".html") or not re.search(r"\.[a-z][a-z0-9]{0,4}$", link.rstrip("/"), re.IGNORECASE)


def find_references(text: str) -> Found:
    """`text` ends its lines with LF."""
    defects = {
        line for name, start, end in headings_of(text) if _OPEN_DEFECTS.match(name) for line in range(start, end + 1)
    }
    references: list[Reference] = []
    counter_examples = 0
    lines = prose_of(text).split("\n")
    listed_to_make = set(_items_to_make(lines))
    for number, (previous, line) in enumerate(zip(["", *lines], lines), 1):
        if len(line) > MAX_LINE_CHARS:
            references.append(LongLine(number))
            continue
        for start, reference in _in_line(number, line):
            if _COUNTER_EXAMPLE.search(line[max(start - 40, 0) : start]):
                counter_examples += 1
            elif isinstance(reference, PathUse) and not reference.link:
                runs_on = not _NEW_BLOCK.match(line) and not previous.startswith("#")
                before = f"{previous[-120:] if runs_on else ''} {line[max(start - 120, 0) : start]}"
                is_past = _GONE.search(f"{before[-60:]}\0{line[start : start + len(reference.text) + 60]}") is not None
                to_make = number in listed_to_make or _TO_MAKE.search(before) is not None
                references.append(reference._replace(to_make=to_make, is_past=is_past))
            else:
                references.append(reference)
        if "#" in line and number in defects:
            cited = _ISSUE.finditer(re.sub(r"\]\([^\s()]{1,500}\)", "]", line))
            references += [IssueUse(number, at[0], at["repository"] or "", int(at["number"])) for at in cited]
    return Found(list(dict.fromkeys(references)), counter_examples)


def _items_to_make(lines: list[str]) -> Iterator[int]:
    """The numbers of the lines in a list under words such as "Create three files:"."""
    least_indent = None
    for number, line in enumerate(lines, 1):
        indent = len(item[1]) if (item := _ITEM.match(line)) else -1
        if least_indent is not None and indent >= least_indent:
            yield number
        elif line.strip():
            least_indent = indent + 1 if _OPENS_LIST_TO_MAKE.search(line.rstrip()[-80:]) else None


def prose_of(text: str) -> str:
    pieces: list[str] = []
    done = 0
    for start, end, _ in GRAMMARS["markdown"].spans(text):
        pieces += (text[done:start], "\n" * text.count("\n", start, end))
        done = end
    return _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), "".join([*pieces, text[done:]]))


def _in_line(number: int, line: str) -> Iterator[tuple[int, Reference]]:
    at = 0
    while found := _SPAN_OR_LINK.search(line, at):
        at, target = found.end(), found["target"] or found["defined"]
        reference = _link(number, target) if target else _span(number, found["code"])
        if found["code"] and _ROLE.search(line, max(found.start() - 30, 0), found.start()):
            continue  # Sphinx resolves {doc}`page` itself.
        if found["defined"] and not re.search(r"[./#]", target):
            continue  # `[Note]: optional` is far more often a label than a link.
        if isinstance(reference, PathUse) and (beside := _BESIDE.match(line, at)):
            if beside["section"]:
                at, reference = beside.end(), reference._replace(heading=beside["quote"])
            elif beside["quote"]:
                at, reference = beside.end(), reference._replace(quote=beside["quote"])
            elif reference.first is not None and not isinstance(_span(number, beside["code"]), PathUse):
                at, reference = beside.end(), reference._replace(quote=beside["code"])
        if reference:
            yield found.start(), reference


def _span(number: int, code: str) -> OpUse | PathUse | None:
    text = code.strip().replace("\\|", "|")
    path = _PATH.fullmatch(text)
    # A bare word before a number is far more often an op than a file, unless it is spelled like `Makefile`.
    if path and ("/" in path["path"] or is_file_name(path["path"]) or (path["first"] and text[0].isupper())):
        first = int(path["first"]) if path["first"] else None
        return PathUse(number, text, path["path"], False, first, int(path["last"] or first or 0), path["anchor"] or "")
    op = _OP.fullmatch(text.strip("'\""))
    return OpUse(number, text, op["name"], op["rest"]) if op else None


def _link(number: int, target: str) -> PathUse | None:
    if target.startswith("<") and target.endswith(">") and re.search(r"[./#]", target):
        target = target[1:-1]
    if re.match(r"[A-Za-z][\w+.-]*:|//|[<{$`]|@\w*/", target) or (target[:1] == "#" and target[1:] in _PAGE_TOP):
        return None
    path, _, anchor = target.partition("#")
    use = PathUse(number, target, unquote(path.partition("?")[0]), link=True)
    if lines := _LINE_ANCHOR.fullmatch(anchor):
        return use._replace(first=int(lines[1]), last=int(lines[2] or lines[1]))
    # A text fragment, or the route of a site that is one page.
    return use._replace(
        anchor="" if anchor in _PAGE_TOP or anchor.startswith(("/", "!")) else unquote(anchor.partition(":~:")[0])
    )
