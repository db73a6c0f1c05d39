"""Numbers, branch names, modes and caps, checked before any request is made."""

from __future__ import annotations

import os
from collections.abc import Sequence

from _supertool import OpError, is_number, quoted

MAX_NUMBER = 2**31 - 1


def number_in(text: str, what: str, most: int = MAX_NUMBER, least: int = 1) -> int:
    if not is_number(text) or not least <= int(text) <= most:
        raise OpError(f"{what} must be a whole number from {least} to {most}, not {quoted(text)}")
    return int(text)


def limit(variable: str, default: int, least: int = 1) -> int:
    """A cap from the environment; these variables have no SUPERTOOL_ prefix."""
    return number_in(os.environ[variable], variable, least=least) if os.environ.get(variable) else default


def could_be_branch(text: str) -> bool:
    return 0 < len(text) <= 255 and not text.startswith("-") and text.isprintable() and " " not in text


def number_or_branch(text: str, noun: str, signs: str = "#") -> int | str:
    """A request as it was typed. One of `signs` may stand before its number."""
    if is_number(digits := text[1:] if text.startswith(tuple(signs)) else text):
        return number_in(digits, f"the {noun}")
    if not could_be_branch(text):
        raise OpError(f"{quoted(text)} is neither {'an' if noun == 'MR' else 'a'} {noun} number nor a branch")
    return text


def check_mode(op: str, mode: str, modes: Sequence[str]) -> None:
    if mode and mode not in modes:
        raise OpError(f"{op} has no mode {quoted(mode)}", fix=f"modes: {', '.join(modes)}")
