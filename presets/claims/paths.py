"""Judges a reference to a file: finds the file, then checks what is said of its content."""

from __future__ import annotations

import os

from _supertool import Context, OpError, SafePath
from presets._shared.render import Unknown
from presets.claims.checkout import Checkout, Found
from presets.claims.content import Content, judge_content
from presets.claims.links import as_label, follow
from presets.claims.mentions import locate
from presets.claims.references import PathUse
from presets.claims.site import pages_at
from presets.claims.verdicts import Contradicted, Verdict


class Tree:
    """Each file is read once, however often the document cites it."""

    def __init__(self, ctx: Context, top: str, document: SafePath) -> None:
        self._ctx, self._here = ctx, Checkout(ctx, top, document)
        self._contents: dict[str, Content | Unknown] = {}

    def judge(self, use: PathUse) -> Verdict:
        if not use.path:
            found: Found = self._here.document
        elif "\0" in use.path or not use.path.strip("/"):
            found = None
        else:
            found = follow(self._here, use) if use.link else locate(self._here, use)
        if not isinstance(found, str):
            return found or "placeholder"
        if use.first is None and not (use.anchor or use.heading or use.quote):
            return "holds"
        if os.path.isdir(found):
            found = next(filter(os.path.isfile, pages_at(found)), found)
        content = self._content(found)
        if isinstance(content, Unknown):
            return content
        verdict = judge_content(use, content, self._here.site)
        if not (isinstance(verdict, Contradicted) and use.anchor):
            return verdict
        if not use.path and not content.has_title and self._here.site.is_stray:
            return Unknown(f"{verdict.why}, but the text has no title, so it may be part of a longer page")
        if use.path.startswith("/") and self._holds_on_a_rival(use):
            return Unknown(f"{verdict.why}, but another page that may have this address has one")
        return (None if use.path else as_label(self._here, use.anchor)) or verdict

    def _holds_on_a_rival(self, use: PathUse) -> bool:
        """A translation and its original are rivals for an address, since the top of the site is not known."""
        site = self._here.site
        rivals = map(self._content, filter(os.path.isfile, site.sources(use.path)))
        return any(isinstance(rival, Content) and judge_content(use, rival, site) == "holds" for rival in rivals)

    def _content(self, path: str) -> Content | Unknown:
        if path not in self._contents:
            self._contents[path] = self._read(path)
        return self._contents[path]

    def _read(self, path: str) -> Content | Unknown:
        try:
            lines = self._ctx.read(self._ctx.path(path, boundary=self._here.top)).lines
            return Content(lines, markdown=path.lower().endswith((".md", ".markdown", ".mdx")))
        except OpError as refusal:
            return Unknown(refusal.problem)
        except OSError as fault:
            return Unknown(fault.strerror or "it cannot be read")
