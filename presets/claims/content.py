"""Line numbers, quotes and headings, checked against what a cited file holds."""

from __future__ import annotations

import html
import re
import string
import unicodedata
from bisect import bisect
from collections import Counter
from functools import cached_property
from itertools import accumulate

from _supertool import one_line, plural, quoted
from presets._shared.render import Unknown
from presets.claims.references import PathUse, headings_of, is_dotted_name, prose_of
from presets.claims.site import Site
from presets.claims.verdicts import Contradicted, Verdict

MAX_HEADING_CHARS = 2000
# No known generator leaves these in an anchor.
_NEVER_KEPT = set(string.punctuation) - set("$-_")
# An invisible mark that some anchors keep after an emoji, and some do not.
_EMOJI_STYLE = "\ufe0f"
_CODE_OR_MARKUP = re.compile(
    r"(`+[^`]*`+)|\\(.)|!\[[^][]*\]\([^()]*\)|\]\([^()]*\)|\]\[\w[^][]*\]|</?[A-Za-z][^<>]*>|<!--.*?-->"
    r"|(?<![^\W_])(_{1,3})(?=[^\s_])(.{1,200}?)(?<=[^\s_])\3(?![^\W_])"
)
_HTML_ANCHOR = re.compile(r"""\b(?:id|name)(?:=| = (?=["']))(?:["']([^"'\n]{1,200})["']|([\w-]{1,200}))""")
_EXPLICIT_ANCHOR = re.compile(
    r"(?:\{[:/* ]{0,4}#|\{: ?|\[#|\[\[|\{/\*)([^\s\]}*]{1,200})|^\((.{1,200})\)=$|^[:`]{3,}\{[\w-]+\} (\S+)$",
    re.MULTILINE,
)
_WORD = re.compile(r"[^\W_]+")
_TERM_OR_TAB = re.compile(r'^(\S.{0,200})\n\n? {0,3}: |^ *===[+!]* "(.{1,200})"', re.MULTILINE)
_MDX_COMMENT = re.compile(r"^\{/\*(?:(?!\{/\*).)*?\*/\}", re.DOTALL | re.MULTILINE)
_HTML_HEADING = re.compile(r"<h[1-6]\b[^<>]{0,200}>(.{1,500}?)</h[1-6]>", re.DOTALL)
# ATX headings in a list or a quotation, which the outline leaves out.
_NESTED_HEADING = re.compile(r"^(?:[ \t]{4}|[ \t]*(?:>|[-*+] |\d+\. ))[ \t>]*#{1,6} (.*)", re.MULTILINE)
# What a generator replaces with text from elsewhere, headings included. In a block of code it brings only code.
_INCLUSION = re.compile(
    r"^::: (?!tip|info|warning|danger|details|code-group|note|raw|caution|callout|tab)\w|^\[\[autodoc\]\]"
    r"|^import \w+ from .*\.mdx?['\"]|\{\{[#<%]? ?include|\{[%!]-?\s{0,9}include|!include\("
    r"|^[ \t]*(?:--8<--(?:$|.*\.md)|\{%-? ?for )",
    re.MULTILINE,
)
_COMPONENT = re.compile(r"^<[A-Z][a-z]\w*\b[^<>]{0,500}/>|^[ \t]*\{\{(?![<%]).*\}\}$", re.MULTILINE)
# A page with fewer has little text of its own, so a component or a macro on it may be the rest.
_MANY_HEADINGS = 4
_DIRECTIVE = re.compile(
    r"^[`:]{3,}\{(?:include|eval-rst|auto\w+)\}|<!-- ?@include|^```\w+ exec=(?!.*result=)", re.MULTILINE
)


class Content:
    """A file that is cited. A document may cite it many times, so what is derived from it is kept."""

    def __init__(self, lines: list[str], *, markdown: bool) -> None:
        self.lines, self.markdown = [*map(_composed, lines)], markdown

    @cached_property
    def _prose(self) -> str:
        return prose_of("\n".join(self.lines))

    @cached_property
    def anchors(self) -> set[str]:
        text = "\n".join(self.lines)
        # A fence may be a directive that holds a target, but HTML in one is only an example.
        found = [*_HTML_ANCHOR.findall(self._prose.lower()), *_EXPLICIT_ANCHOR.findall(text.lower())]
        return {*self._slugs, *map("".join, found)}

    @cached_property
    def _headings(self) -> list[str]:
        """Each as it is shown, in lower case."""
        text = _MDX_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), "\n".join(self.lines))
        # From its line, as the outline shortens a long heading.
        lines = [self.lines[first - 1] for _, first, _ in headings_of(text)]
        return [*map(_shown, [*lines, *_HTML_HEADING.findall(text), *_NESTED_HEADING.findall(text)])]

    @cached_property
    def _slugs(self) -> set[str]:
        """As the forges make them: a repeated heading gets a number."""
        slugs = Counter(map(_slug, self._headings))
        numbered = {f"{slug}-{number}" for slug, count in slugs.items() for number in range(1, count)}
        # Where a heading opens or ends with an image or a tag, only some keep the space beside it.
        return {*slugs, *numbered, *(slug.strip("-") for slug in slugs)}

    @cached_property
    def site_slugs(self) -> set[str]:
        """As sites make them: punctuation becomes one dash or none, and a remark or an emoji may be left out.

        Some keep the words in a heading's tags.
        """
        tagged = (line[:MAX_HEADING_CHARS].lower() for line in self.lines if line.startswith("#") and "<" in line)
        forms = {
            form
            for heading in (*self._headings, *tagged)
            for form in (heading, re.split(r"(?<!<) [(\[]", heading)[0], re.sub(r":\w+:", "", heading))
        }
        slugs = {*self._slugs, *map(_slug, forms)}
        return {_dashed(each) for each in (*forms, *slugs, *(slug.replace("_", "") for slug in slugs))}

    @cached_property
    def term_slugs(self) -> set[str]:
        """Of the terms of a definition list, and of tabs."""
        terms = [_shown(term or tab) for term, tab in _TERM_OR_TAB.findall("\n".join(self.lines))]
        return {_dashed(each) for term in terms for each in (term, _slug(term))}

    @cached_property
    def by_letters(self) -> dict[str, str]:
        """Generators differ in what they make of punctuation and accents, and agree on the letters."""
        return {_letters(anchor): anchor for anchor in sorted(self._slugs)}

    @cached_property
    def fenced_headings(self) -> set[str]:
        """Renderers differ on where a fence ends that was not closed."""
        return {_letters(_shown(line)) for line in self.lines if line.startswith("##")} - self.by_letters.keys()

    @cached_property
    def has_title(self) -> bool:
        return self.lines[:1] == ["---"] or any(line.startswith(("# ", "===", "<h1")) for line in self.lines[:10])

    @cached_property
    def includes_others(self) -> bool:
        is_shell = len(self._headings) < _MANY_HEADINGS and _COMPONENT.search(self._prose)
        return bool(is_shell or _DIRECTIVE.search("\n".join(self.lines)) or _INCLUSION.search(self._prose))

    @cached_property
    def flowed(self) -> tuple[str, list[int]]:
        """The words with one space after each, and where in that each line starts and the last one ends."""
        rows = ["".join(f"{word} " for word in line.split()) for line in self.lines]
        return "".join(rows), list(accumulate(map(len, rows), initial=0))


def _composed(text: str) -> str:
    """An accent may be saved with its letter or after it, and looks the same."""
    return unicodedata.normalize("NFC", text)


def judge_content(use: PathUse, content: Content, site: Site) -> Verdict:
    use = use._replace(anchor=_composed(use.anchor), heading=_composed(use.heading), quote=_composed(use.quote))
    if use.first is not None and not 0 < use.first <= use.last <= len(content.lines):
        return Contradicted(f"the file has {plural(len(content.lines), 'line')}")
    if (use.anchor or use.heading) and not content.markdown:
        return Unknown("only a Markdown file has headings to check")
    if use.anchor and (verdict := _judge_anchor(use, content, site)) != "holds":
        return verdict
    if use.heading and _slug(_shown(use.heading)) not in content.anchors:
        return Contradicted(f"no heading {quoted(use.heading)}")
    return _judge_quote(use, content) if use.quote else "holds"


def _judge_anchor(use: PathUse, content: Content, site: Site) -> Verdict:
    anchor = use.anchor
    wanted = anchor.lower().replace(_EMOJI_STYLE, "").removeprefix("user-content-")
    near, missing = content.by_letters.get(_letters(wanted), ""), f"no heading gives #{one_line(anchor)}"
    if wanted in content.anchors:
        return "holds"
    spelled = _dashed(wanted) if site.has_document and _NEVER_KEPT.isdisjoint(wanted) else wanted
    if site.may_have_document and spelled in content.term_slugs:
        return Unknown("only some sites give a term or a tab an anchor")
    is_for_forge = use.path.endswith("README.md") and not site.has_document
    if site.has_own_anchors and spelled in content.site_slugs and not is_for_forge:
        if near and site.has_document:
            return "holds"
        return Unknown("only some sites spell it so" + (f"; on a forge it is #{one_line(near)}" if near else ""))
    if content.includes_others and not site.is_on_forge:
        return Unknown(f"{missing}, but the page includes text from elsewhere")
    if near:
        return Contradicted(f"{missing}; there is #{one_line(near)}")
    if site.has_document and is_dotted_name(anchor):
        return Unknown(f"{missing}, but a plugin of the site may know the name")
    if _letters(wanted) in content.fenced_headings:
        return Unknown(f"{missing}, except one that seems to be in a block of code")
    if site.has_own_anchors and not anchor.islower() and _is_nested(_letters(wanted), content):
        return Unknown("only some sites put a heading's parents in its anchor")
    return Contradicted(missing)


def _is_nested(letters: str, content: Content) -> bool:
    known = content.by_letters
    heads = [at for at in range(1, len(letters)) if letters[:at] in known]
    return bool(heads) and any(letters[at:] in known for at in range(heads[0], len(letters)))


def _dashed(anchor: str) -> str:
    """Its words, without their accents."""
    plain = "".join(each for each in unicodedata.normalize("NFKD", anchor) if not unicodedata.combining(each))
    return "-".join(_WORD.findall(plain))


def _letters(anchor: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", anchor)))


def _judge_quote(use: PathUse, content: Content) -> Verdict:
    """The parts on either side of an ellipsis are looked for on their own."""
    parts = [" ".join(part.split()) for part in re.split(r"\.\.\.|\u2026", use.quote)]
    text, starts = content.flowed
    if use.first is not None and all(text.find(part, starts[use.first - 1], starts[use.last]) >= 0 for part in parts):
        return "holds"
    places = {part: text.find(part) for part in parts if part}
    if -1 in places.values():
        return Contradicted(f"{quoted(use.quote)} is not in the file")
    if use.first is None:
        return "holds"
    lines = {bisect(starts, at) for part, first in places.items() for at in (first, first + len(part) - 1)}
    return Contradicted(
        f"{quoted(use.quote)} is {f'on line {min(lines)}' if len(lines) == 1 else 'elsewhere'}, not there"
    )


def _shown(heading: str) -> str:
    source = heading[:MAX_HEADING_CHARS].strip("# \t\n")
    text = _CODE_OR_MARKUP.sub(lambda found: found[1] or found[2] or found[4] or "", source)
    return html.unescape(text).lower().replace(_EMOJI_STYLE, "")


def _slug(shown: str) -> str:
    kept = (each for each in shown if each.isalnum() or each in "_ -" or unicodedata.category(each)[0] == "M")
    return "".join(kept).replace(" ", "-")
