"""The file behind a link. A link is a promise, so it is broken unless some site could make it work."""

from __future__ import annotations

import os
import re

from presets._shared.render import Unknown
from presets.claims.checkout import PLACEHOLDER, Checkout, Found, starts_here
from presets.claims.references import PathUse, is_address, is_dotted_name, is_file_name
from presets.claims.site import Site
from presets.claims.verdicts import Verdict

_FRAGMENT = re.compile(r"(?:^|/)(?:_?(?:snippet|include|partial)s?)/")
_OLD_VERSION = re.compile(r"(?:^|/)version-")
_FORGE_PAGE = re.compile(r"(?:\.\./)+(?:issues|pulls?|wiki|releases|actions|discussions|commits?|compare|tree|blob)\b")
_SPHINX_OBJECT = "no page or label; Sphinx may know it as an object"
_SPHINX_PAGES = ("genindex", "modindex", "py-modindex", "search")


def follow(here: Checkout, use: PathUse) -> Found:
    link, site = use.path, here.site
    plain = os.path.join(here.top if link.startswith("/") else os.path.dirname(here.document), link.lstrip("/"))
    # The top of a site is seldom the top of the checkout.
    is_sites = (link.startswith("/") or link == "./") and site.has_document
    places = [*site.sources(link), plain] if is_sites else [plain, *site.sources(link)]
    sources = (path for path in places if os.path.exists(path) and here.is_inside(path))
    if found := next(sources, ""):
        return found
    if PLACEHOLDER.search(link) and not here.history.removed(here.relative(plain)):
        return None
    if _FORGE_PAGE.match(link):
        return Unknown("it is a page of the forge")
    name = link.rstrip("/").rpartition("/")[2].lower()
    is_page = is_address(link)
    may_be_label = (is_page or site.is_sphinx) and not (site.is_on_forge and link.startswith("/"))
    if may_be_label and (pages := here.labels.get(link.strip("/").lower()) or here.labels.get(name)):
        return Unknown("several pages have this label") if use.anchor and len(pages) > 1 else min(pages)
    if not here.is_inside(plain):
        return Unknown("it lies outside the repository")
    # An address from a site's top is too short to tell one deleted folder from another.
    former = filter(is_file_name, places) if is_page and link.startswith("/") and site.may_have_document else places
    gone = next((path for path in former if here.history.removed(here.relative(path))), "")
    # A site redirects the addresses that it has published.
    is_published = is_page and (site.may_have_document or link.startswith("/"))
    if gone and not (is_published and here.history.went_long_ago(here.relative(gone))):
        return here.missing(gone)
    if site.is_sphinx and (is_page or is_dotted_name(link)):
        return here.document if link in _SPHINX_PAGES else Unknown(_SPHINX_OBJECT)
    if why := _how_a_site_may_serve(here, link, plain):
        return Unknown(why)
    return here.missing(plain)


def _how_a_site_may_serve(here: Checkout, link: str, plain: str) -> str:
    site, is_page = here.site, is_address(link)
    stem = link.rstrip("/").rpartition("/")[2].lower().partition(".")[0]
    is_foreign = not (starts_here(plain, link.lstrip("/")) or (site.is_on_forge and link.endswith((".md", ".txt"))))
    if link.startswith("/") and (site.has_document or (is_page and not site.is_on_forge) or is_foreign):
        return "no file has this address, which the site may generate or redirect"
    if site.is_on_forge:
        return ""
    is_built = site.is_api_reference or (link.endswith(".html") and not site.has_document)
    if is_page and (is_built or (site.is_stray and "/" not in link) or not site.has_folder_of(link)):
        return "no file has this address, but the site may generate such pages"
    if site.has_document and is_dotted_name(link):
        return "it is no file, and a plugin of the site may know the name"
    # A path that leads to a page is an entry of the menu, and says nothing of its missing namesake.
    if site.has_document and not all(here.ending_in(f"{route}.md") for route in site.routes.get(stem, ())):
        return "it is missing, but the site's settings name it, and may redirect or generate it"
    if is_page and here.has_numbered(stem):
        return "no file has this address, but one has it after a number"
    if _is_borrowed(here, link):
        return "it is missing from here, but the site may take the file of this name from another folder"
    if _FRAGMENT.search(here.relative(here.document)) and site.may_have_document:
        return "it is missing from here, but this text may be included in another page"
    if any(os.path.exists(os.path.join(folder, link)) for folder in site.included_in):
        return "it is missing from here, but is there from the page that may include this text"
    return ""


def _is_borrowed(here: Checkout, link: str) -> bool:
    """A translation, an old version and a text that a page includes all lean on the files of the site proper."""
    site = here.site
    if os.path.basename(link).lower() == "readme.md":
        return False  # Any folder has one.
    if site.is_api_reference:
        return bool(here.ending_in(link.rpartition("/")[2]))
    namesakes = here.ending_in(re.sub(r"^(?:\.\.?/)+", "", link))
    leans = site.is_translation or site.is_stray or _OLD_VERSION.search(here.relative(here.document))
    return bool(leans) and any(Site(here.top, os.path.join(here.top, each)).has_document for each in namesakes)


def as_label(here: Checkout, anchor: str) -> Verdict | None:
    """To MyST, a `#name` that no heading of the page gives is a target anywhere in the project."""
    is_slug = re.fullmatch(r"[\w-]+", anchor) is not None and anchor.islower()
    if (here.site.is_sphinx or not is_slug) and anchor.lower() in here.labels:
        return "holds"
    return Unknown(_SPHINX_OBJECT) if here.site.is_sphinx and not is_slug else None
