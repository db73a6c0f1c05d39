"""The ops that print a fixed text: version, introduction and output-format."""

from __future__ import annotations

import os

from _supertool import VERSION, Context, Reply, variable_name


def version(ctx: Context) -> Reply:
    return Reply(f"supertool {VERSION}")


def configured_text(ctx: Context) -> Reply:
    """The text that the environment, the config or the manifest gives under this op's own name."""
    name = ctx.op.name
    choices = (os.environ.get(variable_name(name)), ctx.registry.config.get(name))
    text = next((choice for choice in choices if isinstance(choice, str)), None)
    return Reply("\n".join(ctx.op.entry["text"]) if text is None else text.rstrip("\n"))
