"""The op behind the SessionStart and SubagentStart hooks: what a model is told about supertool, and how it finds it."""

from __future__ import annotations

import json
import os

from _supertool import ELLIPSIS, MAX_PAYLOAD_BYTES, Context, OpError, Reply, joined, one_line, parse_json
from presets.builtin.claude.reach import arrange_command, existing_command

# Past 10,000 characters the client shows only the start of a hook's answer, and a project's own texts can be long.
PART_CHARS = 2500


def prime(ctx: Context) -> Reply:
    """Always one line of JSON."""
    for_subagent = _event_name(ctx) == "SubagentStart"
    project = os.environ.get("CLAUDE_PROJECT_DIR") or ctx.cwd
    command = existing_command(project) if for_subagent else arrange_command(project)
    if ctx.registry.foreign:
        command = "python3 supertool.py"
    text = joined(
        _answer_of(ctx, "introduction"),
        f"Here the command is `{command}`, not `supertool`." if command != "supertool" else "",
        *ctx.op.entry["text"],
        *(line for op, line in ctx.op.entry["text_if_loaded"].items() if op in ctx.registry.ops),
        _answer_of(ctx, "output-format"),
        "Ops: " + _answer_of(ctx, "ops", "roster"),
        f"WARNING: {one_line(ctx.registry.fault, 400)}" if ctx.registry.fault else "",
    )
    fields = {"hookEventName": "SubagentStart" if for_subagent else "SessionStart", "additionalContext": text}
    return Reply(json.dumps({"hookSpecificOutput": fields}))


def _event_name(ctx: Context) -> object:
    try:
        return parse_json(ctx.stdin().read(MAX_PAYLOAD_BYTES).decode("utf-8", "replace")).get("hook_event_name")
    except (ValueError, AttributeError):
        raise OpError("stdin is not a Claude Code hook event", fix="hooks/session-start.sh runs this op") from None


def _answer_of(ctx: Context, op: str, *fields: str) -> str:
    text = ctx.call(op, list(fields)).text
    if len(text) <= PART_CHARS:
        return text
    return f"{text[:PART_CHARS]}{ELLIPSIS} (cut; the op {':'.join([op, *fields])} gives all of it)"
