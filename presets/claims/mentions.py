"""The file behind a path in backticks, which may as well be an example, or a file of the reader's."""

from __future__ import annotations

import os
import re
from difflib import get_close_matches

from _supertool import capped, one_line
from presets._shared.render import Unknown
from presets.claims.checkout import PLACEHOLDER, Checkout, Found, starts_here
from presets.claims.references import PathUse, is_file_name
from presets.claims.site import names_in
from presets.claims.verdicts import Contradicted

_PAST = re.compile(
    r"(?i)changelog|(?:^|/|breaking.)changes\b|history|news|release[-_ ]?notes|\breleases\b"
    r"|(?:^|/)(?:blog|adrs?|rfcs?|designs|proposals)/|/release/|migrat|upgrad|legacy"
)
# Names that any project may have, so that a mention need not mean this one's.
_COMMON_NAME = re.compile(
    r"(?i)(?:index|main|app|application|mod|lib|build|setup|config|conf|conftest|settings|tests?|utils?|types|server"
    r"|client|example|package|package-lock|pyproject|cargo|requirements|tsconfig|tox|mkdocs|docker-compose|readme"
    r"|manifest|style|custom|__init__|__main__)\.[\w.]+|.*\.(?:config\.\w+|lock)|\..*|[a-z]+file"
)
_COMMON_FOLDERS = re.compile(
    r"(?:(?:\.[\w.-]*|src|app|lib|cmd|docs?|tests?|spec|support|public|static|assets|config|packages|scripts|workflows)"
    r"(?:/|$))*"
)
_ABOUT_THE_PROJECT = re.compile(
    r"(?i)contribut|develop|\bdev\b|internal|architect|maintain|hacking|\brelease"
    r"|agents|claude\.md|^\.(?:github|claude|cursor)/"
)
# A path that only ends like one in such a folder is the reader's, who has a project like it.
_SAMPLE = re.compile(r"(?i)(?:^|/)_*(?:testdata|fixtures?|examples?|samples?|templates?)_*/")
_TELLING_NAME, _ALL_BUT_A_LETTER = 6, 0.94


def locate(here: Checkout, use: PathUse) -> Found:
    beside, typed = os.path.dirname(here.document), os.path.expanduser(use.path)
    candidates = [os.path.join(folder, typed) for folder in (here.top, beside)]
    places = list(filter(here.is_inside, candidates))
    if found := next(filter(os.path.exists, places), ""):
        return found
    has_folder, matches = "/" in use.path.rstrip("/"), here.ending_in(use.path)
    names_a_file = use.first is not None or is_file_name(use.path) or use.path.endswith("/")
    if gone := _former(here, use, places, matches):
        return _missing(here, use, gone, was_here=True)
    if PLACEHOLDER.search(use.path):
        return None
    if has_folder and not names_a_file and (use.path.startswith(("./", "../")) or not places):
        return None
    if len(matches) == 1:
        return os.path.join(here.top, matches[0])
    if matches:
        return Unknown(f"{len(matches)} have this name: {capped([one_line(each) for each in matches], 3)}")
    if not has_folder:
        return Unknown("nothing in the repository has this name")
    for path in places:
        if os.path.isdir(os.path.dirname(path.rstrip("/"))) or (names_a_file and starts_here(path, use.path)):
            return _missing(here, use, here.relative(path), was_here=False)
    why = "its folder is missing too" if places == candidates else "it lies outside the repository"
    return Unknown(why) if names_a_file else None


def _former(here: Checkout, use: PathUse, places: list[str], matches: list[str]) -> str:
    """The removed file that the name led to while that was there."""
    history, end = here.history, use.path.removeprefix("./")
    gone = [name for name in map(here.relative, places) if history.removed(name)]
    if not (gone or matches):
        gone = list(history.removed_ending_in(end))
    if not gone:
        return ""
    gone.sort(key=history.went_long_ago)
    if history.went_long_ago(gone[0]) and (
        PLACEHOLDER.search(end)
        or _SAMPLE.search(gone[0].removesuffix(end))
        or not history.was_cited(gone[0], f"`{use.path}", os.path.basename(here.document))
    ):
        return ""
    # A name without a folder is still right after a move.
    is_moved = matches and "/" not in use.path.rstrip("/") and not history.stood_with(gone[0], matches)
    return "" if is_moved else gone[0].rstrip("/")


def _missing(here: Checkout, use: PathUse, name: str, *, was_here: bool) -> Contradicted | Unknown:
    if why := _excuse(here, use, name, was_here=was_here):
        return Unknown(f"it is missing, but {why}")
    beside = os.path.join(os.path.dirname(here.document), use.path)
    return here.missing(beside if here.history.is_ignored(here.relative(beside)) else os.path.join(here.top, name))


def _excuse(here: Checkout, use: PathUse, name: str, *, was_here: bool) -> str:
    """Why a path in backticks may be right though the project has no such file."""
    document, (folder, _, base) = here.relative(here.document), use.path.rpartition("/")
    if _PAST.search(document):
        return "this document records the past"
    if use.is_past:
        return "the text says that it has gone"
    if use.first is not None:
        return ""
    # A README speaks of the files round it, and so does any text off a site of those that were there.
    is_local = os.path.basename(document).lower() == "readme.md" or (was_here and not here.site.has_document)
    is_its_part = is_local and name.startswith(f"{os.path.dirname(document)}/")
    is_own = is_its_part or here.is_small or _ABOUT_THE_PROJECT.search(document)
    is_in_full = folder and name == use.path.removeprefix("./") and is_file_name(base)
    is_distinct = was_here and not _is_common(use.path) and (is_in_full or not here.history.went_long_ago(name))
    if not (use.to_make or was_here) and _is_slip(here, name):
        return ""
    if use.to_make and not (is_own and was_here and (is_distinct or is_in_full)):
        return "the text speaks of making it"
    if not (re.search(r"\.[a-z]|^$", base) or is_file_name(base) or here.history.removed(name)):
        return "it may be no path"
    return "" if is_own or is_distinct else "it may be an example, or a file of the reader's"


def _is_slip(here: Checkout, name: str) -> bool:
    """Whether a file in that very folder has the name but for one letter, or with an ending after it."""
    folder, base = os.path.split(os.path.join(here.top, name))
    if len(base) < _TELLING_NAME or _is_common(name):
        return False
    others = names_in(folder)
    return bool(get_close_matches(base, others, cutoff=_ALL_BUT_A_LETTER)) or (
        base.isupper() and any(other.startswith(f"{base}.") for other in others)
    )


def _is_common(path: str) -> bool:
    folder, _, base = path.rstrip("/").removeprefix("./").rpartition("/")
    is_folder_name = path.endswith("/") and not folder
    return is_folder_name or bool(_COMMON_NAME.fullmatch(base) and _COMMON_FOLDERS.fullmatch(folder))
