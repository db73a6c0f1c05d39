"""What the guard's checks have to say about one command line."""

from __future__ import annotations


class Review:
    """Why the line is refused, why the user is asked, and what could not be checked.

    `stand_ins` holds the raw commands that its ops do the work of, each with its folder.
    """

    __slots__ = ("denials", "questions", "gaps", "stand_ins")

    def __init__(self) -> None:
        self.denials: list[str] = []
        self.questions: list[str] = []
        self.gaps: list[str] = []
        self.stand_ins: list[tuple[str, str]] = []
