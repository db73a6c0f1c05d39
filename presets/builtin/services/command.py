"""Runs a custom op: a `cmd` from a config or a preset."""

from __future__ import annotations

import os

from _supertool import (
    DOC_KEYS,
    HINT,
    Call,
    Context,
    Op,
    OpError,
    Ran,
    Reply,
    Request,
    as_setting,
    build_command,
    is_comment,
    joined,
    path_positions,
    quoted,
    repository_top,
    run,
    variable_name,
)
from presets.builtin.services.arguments import argument_values, plain_arguments

DEFAULT_SECONDS = 60.0
UNEXPORTED_KEYS = (*DOC_KEYS, "cmd", "timeout", "paths", "exitStatus", "replaces", "restartMcp")


def run_command_op(call: Call, ctx: Context, request: Request) -> Reply:
    verdict = _run(ctx, request)
    return call.service("restart_servers")(ctx, verdict) if ctx.op.entry.get("restartMcp") else verdict


def _run(ctx: Context, request: Request) -> Reply:
    op, arguments = ctx.op, plain_arguments(ctx, request)
    declared = op.entry.get("paths")
    in_repository = isinstance(declared, dict) and declared.get("root") == "repo"
    for position in path_positions(op):
        if position < len(arguments) and arguments[position]:
            boundary = repository_top(ctx.cwd) or ctx.root if in_repository else ""
            ctx.path(arguments[position], write=op.safety != "read-only", boundary=boundary)
            arguments[position] = os.path.expanduser(arguments[position])
    template = op.entry["cmd"]
    if not isinstance(template, str):
        raise OpError(f"the cmd of {op.name} must be a string, not {quoted(template)}")
    values = argument_values(op, template, arguments)
    if op.source.startswith("preset"):
        values["path"] = op.folder + "/"
    env = {"SUPERTOOL_ARG_SEP": request.separator}
    for key, value in op.entry.items():
        if key not in UNEXPORTED_KEYS and not is_comment(key):
            name = variable_name(key)
            env[name] = os.environ.get(name, _exported(value))
    argv, env = build_command(template, values, env)
    timeout = as_setting(given := op.entry.get("timeout", DEFAULT_SECONDS), DEFAULT_SECONDS)
    note = "" if timeout else f"note: {op.name}.timeout={quoted(given)} is not usable; using {DEFAULT_SECONDS:g}"
    return _verdict(op, run(argv, env=env, timeout=timeout or DEFAULT_SECONDS), note)


def _verdict(op: Op, ran: Ran, note: str) -> Reply:
    declared = op.entry.get("exitStatus")
    lists = (
        {key: codes for key, codes in declared.items() if isinstance(codes, list)} if isinstance(declared, dict) else {}
    )
    out, err = ran.out.rstrip("\r\n"), ran.err.rstrip("\r\n")
    complained = bool(err.strip()) or "\nERROR: " in f"\n{out}"
    if ran.code == 0 or (ran.code in lists.get("values", []) and not complained):
        verdict = f"PASS ({ran.seconds:.2f}s)" + (f" exit {ran.code}" if ran.code else "")
        return Reply(joined(note, verdict, out), "ok" if ran.code in lists.get("clean", [0]) else "failed")
    ending = ran.problem or ran.why.partition(":")[0]
    more_time = f"  {HINT} to allow longer, raise ops.{op.name}.timeout" if ran.timed_out else ""
    return Reply(joined(note, f"FAIL ({ran.seconds:.2f}s) {ending}", more_time, out, err), "failed")


def _exported(value: object) -> str:
    if isinstance(value, str) or type(value) is int:
        return str(value)
    import json

    return json.dumps(value)
