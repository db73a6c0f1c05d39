"""Documents that a generator turns into a site, whose links name pages and labels where a forge wants files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from _supertool import MEGABYTE, read_bytes

PAGE_SUFFIXES = (".md", ".mdx", ".markdown", ".rst", ".ipynb", ".html")
_INDEXES = ("index", "README", "_index", "readme")
_ASSET_FOLDERS = ("", "public", "static", "src", "content", ".vuepress/public")
_GENERATOR = re.compile(
    r"conf\.py|mkdocs\.ya?ml|zensical\.toml|book\.toml|_config\.yml|hugo\.\w+|_quarto\.yml|\.v(?:ite|ue)press|\.nojekyll"
    r"|(?:docusaurus|astro|next|nuxt|source|svelte|eleventy|rspress)\.config\.\w+|(?:docs|mint|docfx)\.json|myst\.yml|_index\.md"
    r"|_?sidebars?\.\w+|SUMMARY\.md|_toctree\.yml|retype\.yml"
)
# ExDoc, Doxygen and DocC find a file by its name alone, and make a page for each part of the code.
_API_GENERATOR = re.compile(r"mix\.exs|Doxyfile.*|.*\.docc")
_FORGE_ANCHORS = re.compile(r"book\.toml|docusaurus\.config\.\w+")
_LINKS_FROM_PAGE = re.compile(r"conf\.py|mkdocs\.ya?ml|book\.toml|\.vitepress")
_ROUTES = re.compile(r"mkdocs\.ya?ml|index\.html|_redirects|netlify\.toml|(?:vercel|docs|mint)\.json|\w+\.config\.\w+")
_ROUTE = re.compile(r"(?<![\w/-])(?:[\w/-]{1,200}(?=\.md)|[\w-]{0,100}/[\w/-]{1,200}(?=[\"'\s]))")
_DOCS_FOLDERS = ("docs", "doc", "guides", "documentation", "book")
_SITE_FOLDERS = (*_DOCS_FOLDERS, "website", "site", "www", "content")
_TRANSLATION = re.compile(
    r"(?i)i18n|l10n|locales?|translations?"
    r"|(?:ar|cn|cs|de|es|fa|fr|he|hi|id|it|ja|ko|nl|pl|pt|ru|sv|th|tr|uk|vi|zh)(?:[-_][a-z]{2,4})?"
)
# A target of MyST or reStructuredText, or the address that front matter gives to a page.
_LABEL = re.compile(
    r"""(?m)^[ \t]*(?:\((.{1,200})\)=|\.\. _`?([^:`\n]{1,200})`?:|:(?:name|label): ["']?([^\s"']{1,200}))"""
)
_ADDRESS = re.compile(r"""(?m)^[ \t]*(?:id|slug|permalink): ["']?([^\s"']{1,200})""")


def names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


class Site:
    """The site that one document may be a page of."""

    def __init__(self, top: str, document: str) -> None:
        self._top, self._document = top, document
        parts = os.path.relpath(os.path.dirname(document), top).split(os.sep)
        parts = [] if parts == ["."] else parts
        self._folders = [os.path.join(top, *parts[:depth]) for depth in range(len(parts), -1, -1)]
        self._settings: dict[re.Pattern[str], bool] = {}
        is_all_site = any(os.path.isdir(os.path.join(top, name)) for name in (".vitepress", ".vuepress"))
        self._is_in_docs = is_all_site or any(part.lower() in _SITE_FOLDERS for part in parts)
        self.is_translation = any(map(_TRANSLATION.fullmatch, parts)) and "en" not in parts
        self._is_in_site = any(part in _SITE_FOLDERS and part not in _DOCS_FOLDERS for part in parts)

    @cached_property
    def _near(self) -> list[tuple[str, str]]:
        """Folders and their names. The top of the checkout, or a folder beside the pages, counts only for docs."""
        afar = [self._top, *(os.path.join(self._top, name) for name in _SITE_FOLDERS)] if self._is_in_docs else []
        return [(folder, name) for folder in (*self._folders[:-1], *afar) for name in names_in(folder)]

    def _has(self, settings: re.Pattern[str]) -> bool:
        if settings not in self._settings:
            self._settings[settings] = any(settings.fullmatch(name) for _, name in self._near)
        return self._settings[settings]

    @cached_property
    def routes(self) -> dict[str, set[str]]:
        """The paths in the site's settings, which may redirect them or generate their pages, by their last part."""
        routes: dict[str, set[str]] = {}
        texts = (_text_of(os.path.join(folder, name)) for folder, name in self._near if _ROUTES.fullmatch(name))
        for route in (found.strip("/") for text in texts for found in _ROUTE.findall(text)):
            routes.setdefault(route.rpartition("/")[2].lower(), set()).add(route)
        return routes

    @property
    def has_document(self) -> bool:
        return self._document.endswith(".mdx") or self._is_in_site or self._has(_GENERATOR)

    @property
    def may_have_document(self) -> bool:
        """The generator of a folder of docs may live in another repository."""
        return self._is_in_docs or self.has_document or bool(self.included_in)

    @cached_property
    def included_in(self) -> list[str]:
        """A site shows CHANGELOG.md through a page of the same name, whose folder its links may then start from."""
        name = os.path.basename(self._document).lower()
        folders = [os.path.join(self._top, each) for each in _SITE_FOLDERS] if len(self._folders) == 1 else []
        return [folder for folder in folders if name != "readme.md" and name in map(str.lower, names_in(folder))]

    @cached_property
    def _is_built_from_top(self) -> bool:
        return any(map(_GENERATOR.fullmatch, names_in(self._top)))

    @property
    def _is_like_readme(self) -> bool:
        """Named as the files that are read beside the code are: README.md, AGENTS.md."""
        name = os.path.basename(self._document).partition(".")[0]
        return name.isupper() or name.lower() == "readme"

    @property
    def is_on_forge(self) -> bool:
        is_at_top = self._folders[0] in (self._top, os.path.join(self._top, ".github"))
        return not self.may_have_document and (is_at_top or self._is_like_readme)

    @property
    def is_stray(self) -> bool:
        """Among the code but no README, so that a site or a program may show it somewhere else."""
        return not (self.is_on_forge or self.may_have_document)

    @cached_property
    def is_sphinx(self) -> bool:
        """A folder of docs elsewhere in the project is not built with it."""
        return self.has_document and any(os.path.isfile(os.path.join(folder, "conf.py")) for folder in self._folders)

    @property
    def is_api_reference(self) -> bool:
        return self._has(_API_GENERATOR) and not self.is_on_forge

    @property
    def has_own_anchors(self) -> bool:
        return self.may_have_document and not self._has(_FORGE_ANCHORS)

    def sources(self, link: str) -> Iterator[str]:
        """The files that a link could be served from, the likeliest first."""
        if self._is_like_readme and self.is_on_forge and not self._is_built_from_top:
            # A forge knows no pages, but forgives a slash after a file.
            yield os.path.join(self._top if link.startswith("/") else self._folders[0], link.strip("/"))
            return
        if self.has_document and os.path.basename(link) == "index.md":
            link = link.removesuffix(".md")  # A README is served as the index.
        if link.startswith("/"):
            bases = [os.path.join(folder, assets) for folder in self._folders for assets in _ASSET_FOLDERS]
        else:
            # Many sites serve a.md as a/, from where each relative link starts one folder deeper.
            yield from [self._document] if self.has_document and link == "./" else []
            is_deeper = self.has_document and not link.endswith(".md")
            bases = [self._folders[0], *([os.path.splitext(self._document)[0]] if is_deeper else [])]
        yield from _below(bases, link)
        # docsify and Docusaurus also read a link from the top of the site.
        if self.has_document and not link.startswith(".") and not self._has(_LINKS_FROM_PAGE):
            above = self._folders[1:] if self._is_built_from_top else self._folders[1:-1]
            tops = (os.path.join(folder, assets) for folder in above for assets in _ASSET_FOLDERS[:3])
            yield from _below(tops, link)

    def has_folder_of(self, link: str) -> bool:
        """Whether the pages beside the link's target are files here."""
        return any(os.path.isdir(os.path.dirname(path)) for path in self.sources(link.rstrip("/")))


def _below(folders: Iterable[str], link: str) -> Iterator[str]:
    for folder in folders:
        yield (path := os.path.normpath(os.path.join(folder, link.lstrip("/"))))
        yield from pages_at(path)


def pages_at(address: str) -> Iterator[str]:
    stem = address.removesuffix(".html")
    yield from (stem + suffix for suffix in PAGE_SUFFIXES)
    folder = os.path.dirname(stem) if os.path.basename(stem) == "index" else stem
    yield from (os.path.join(folder, index + suffix) for index in _INDEXES for suffix in PAGE_SUFFIXES[:4])


def labels_in(pages: Iterable[str]) -> dict[str, set[str]]:
    """The pages that have each label. It is in lower case, as Sphinx compares them."""
    labels: dict[str, set[str]] = {}
    for page in pages:
        text = _text_of(page).removeprefix("\ufeff")
        front_matter = text.partition("\n---")[0] if text.startswith("---") else ""
        for label in (*map("".join, _LABEL.findall(text)), *_ADDRESS.findall(front_matter)):
            labels.setdefault(label.strip("/").lower(), set()).add(page)
    return labels


def _text_of(path: str) -> str:
    try:
        return read_bytes(path, 2 * MEGABYTE).decode(errors="replace") if os.path.isfile(path) else ""
    except OSError:
        return ""
