"""What the daemon asks of either protocol, and the forms of answer that both give."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol

from _supertool import encode_output, sha256
from presets._shared.fence import clean

if TYPE_CHECKING:
    from _supertool import Table
    from presets._shared.intel.channel import Channel
    from presets._shared.intel.positions import Text
    from presets._shared.intel.tracker import Changed


class Session(Protocol):
    channel: Channel

    def absorb(self, changed: Changed) -> bool:
        """Take note of changes on disk. False if only a new server would get them right."""

    def answer(self, question: Table) -> Table:
        """Raises Gone, Late or Declined, or an OSError for a file that cannot be read."""


def file_edits(text: Text, edits: list[Table]) -> Table:
    """LSP text edits as slices, with a digest of the text that they belong to."""
    slices = [(text.offset(at["range"]["start"]), text.offset(at["range"]["end"]), at["newText"]) for at in edits]
    return {"digest": sha256(encode_output(text.text)), "slices": sorted(set(slices))}


def hover_text(contents: Any) -> str:
    """Any of the protocol's forms as plain lines, less the fences and rules of Markdown."""
    parts = contents if isinstance(contents, list) else [contents or ""]
    text = clean("\n".join(part if isinstance(part, str) else part["value"] for part in parts))
    lines = [line.rstrip() for line in text.split("\n")]
    return "\n".join(line for line in lines if line and line not in ("---", "***") and not line.startswith("```"))
