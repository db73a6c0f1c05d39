"""The arguments of a custom op or an alias, and the placeholders that they fill."""

from __future__ import annotations

import os

from _supertool import Context, Op, OpError, Request, bind, join_drive, path_positions, quoted


def argument_values(op: Op, templates: str, arguments: list[str]) -> dict[str, str | list[str] | None]:
    takes_all = "{args}" in templates or "{argjoin}" in templates
    reach = len(arguments) if takes_all else int(any(name in templates for name in ("{file}", "{dir}", "{arg}")))
    if unused := arguments[reach:]:
        fix = "it takes one argument; {args} in its definition would pass them all" if reach else "it takes no argument"
        raise OpError(f"{op.name} has no use for {', '.join(map(quoted, unused[:5]))}; nothing was run", fix=fix)
    first = arguments[0] if arguments else None
    file = first and os.path.expanduser(first)
    if file and file.startswith("-"):
        file = os.path.join(".", file)
    folder = file and (os.path.dirname(file) or ".")
    return {"file": file, "dir": folder, "arg": first, "args": arguments, "argjoin": ":::".join(arguments) or None}


def plain_arguments(ctx: Context, request: Request) -> list[str]:
    """The arguments of a command or an alias, from fields or from payload keys."""
    if request.keys is None:
        fields = request.fields
        for position in path_positions(ctx.op) if request.separator == ":" else ():
            fields = join_drive(fields, position)
        return fields
    if ctx.op.params:
        values = list(bind(ctx, request.keys).values())
        while values and values[-1] is None:
            values.pop()
        if None in values:
            raise OpError(f"{ctx.op.name} was given a later key without an earlier one", fix=f"form: {ctx.op.syntax}")
    elif len(values := [value for key, value in request.keys.items() if key != "op"]) > 1:
        raise OpError(f"{ctx.op.name} takes one key, which becomes its argument")
    return [str(item) for value in values for item in (value if isinstance(value, list) else [value])]
