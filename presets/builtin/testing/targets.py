"""What to test: a path, a name, or both."""

from __future__ import annotations

import os
from typing import NamedTuple

from _supertool import Context, OpError, quoted
from presets._shared.toolchain import language_of

MAX_TARGET_CHARS = 2000
FORMS = "test:PATH, test:PATH:LINE, test:PATH::NAME, test:NAME or test:failed"


class Target(NamedTuple):
    path: str  # absolute; empty for anywhere
    name: str  # empty for every test
    exact: bool = False  # the name is a whole one, and must not select those that start with it

    def within(self, folder: str) -> str:
        """The path as a word that no program reads as an option or as a file of arguments."""
        relative = os.path.relpath(self.path, folder).replace(os.sep, "/")
        return relative if is_inert(relative) else f"./{relative}"


def is_inert(word: str) -> bool:
    return word.isprintable() and not word.lstrip().startswith(("-", "@", "+"))


def parse_target(ctx: Context, text: str) -> Target:
    if len(text) > MAX_TARGET_CHARS:
        raise OpError(f"the target is over the limit of {MAX_TARGET_CHARS} characters", fix=FORMS)
    head, _, name = text.partition("::")
    if not (is_inert(text) and is_inert(name)):
        raise OpError(f"{quoted(text)} is not a test target: options are not passed on to the runner", fix=FORMS)
    head = head.removesuffix("/...")  # Go's way to say "and below", which a folder means here anyway
    parent = os.path.join(ctx.cwd, head.partition("/")[0])
    go_subtest = head.startswith(("Test", "Fuzz")) and ("." not in head or ("/" in head and not os.path.isdir(parent)))
    looks_like_path = not go_subtest and (("/" in head and " " not in head) or language_of(head) is not None)
    if looks_like_path or (head and os.path.exists(os.path.join(ctx.cwd, head))):
        return Target(ctx.path(head, must_exist=True), name)
    return Target("", text)
