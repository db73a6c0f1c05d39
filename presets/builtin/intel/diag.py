"""`diag`: a file's errors, warnings and hints."""

from __future__ import annotations

from _supertool import ELLIPSIS, Reply, joined, one_line, plural
from presets._shared.render import Unknown, clipped
from presets.builtin.intel.asking import consult, within_cap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _supertool import Context, SafePath

MOST_FINDINGS, MOST_QUOTED = 30, 10
_SEVERITIES = ("error", "warning", "info", "hint")


def diag(ctx: Context, *, path: SafePath, everything: bool) -> Reply:
    server, answer = consult(ctx, "diag", path)
    if isinstance(answer, Unknown):
        return Reply(str(answer), "failed")
    if "unread" in answer:
        return Reply(f"({server}, in its own words)\n{within_cap(answer['unread'])}")
    caveat = server.caveat(path)
    findings = sorted(set(answer["findings"]), key=lambda found: (_SEVERITIES.index(found[2]), found))
    if not findings:
        return Reply(f"clean ({server}{caveat})")
    counts = [(sum(found[2] == severity for found in findings), severity) for severity in _SEVERITIES]
    rows = [f"({', '.join(plural(*count) for count in counts if count[0])}; {server}{caveat})"]
    source, quoted_lines = ctx.read(path).lines, set[int]()
    shown = findings if everything else findings[:MOST_FINDINGS]
    for line, column, severity, message, code in shown:
        rows.append(f"{line}:{column} {severity}: {message}" + (f" [{code}]" if code else ""))
        if severity == "error" and line <= len(source) and line not in quoted_lines and len(quoted_lines) < MOST_QUOTED:
            quoted_lines.add(line)
            rows.append(f"  {one_line(clipped(source[line - 1].replace(chr(9), ' '), 160, column).strip())}")
    hidden = len(findings) - len(shown)
    return Reply(joined(*rows, f"{ELLIPSIS} {hidden} more: diag:{ctx.show(path)}:all" if hidden else ""))
