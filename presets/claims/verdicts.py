"""What checking one reference can come to."""

from __future__ import annotations

from typing import Literal, NamedTuple, Union

from presets._shared.render import Unknown


class Contradicted(NamedTuple):
    why: str


# `placeholder` is for what only looked like a reference.
Verdict = Union[Literal["holds", "placeholder"], Contradicted, Unknown]
