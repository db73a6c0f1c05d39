"""Turns a call of an alias into the ops that it stands for."""

from __future__ import annotations

from _supertool import Context, OpError, Request, fill
from presets.builtin.services.arguments import argument_values, plain_arguments


def alias_requests(ctx: Context, request: Request) -> list[Request]:
    templates = ctx.op.entry.get("ops")
    if not isinstance(templates, list) or not templates or not all(isinstance(word, str) for word in templates):
        raise OpError(f'the alias {ctx.op.name} needs "ops": a list of op strings')
    values = argument_values(ctx.op, "\n".join(templates), plain_arguments(ctx, request))
    requests = [Request.parse(template) for template in templates]
    for member in requests:
        if (op := ctx.registry.ops.get(member.name)) and op.kind == "alias":
            raise OpError(
                f"the alias {ctx.op.name} calls the alias {member.name}", fix="list that one's ops in it instead"
            )
        # The template is split before it is filled, so a colon in an argument cannot become a separator.
        fields, member.fields = member.fields, []
        for field in fields:
            whole = values.get(field[1:-1], field) if field[:1] + field[-1:] == "{}" else field
            member.fields += [] if whole is None else whole if isinstance(whole, list) else [fill(field, values, None)]
    return requests
