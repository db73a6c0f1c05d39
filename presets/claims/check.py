"""claims: whether what a Markdown file refers to still holds. Its reasoning is never judged."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from _supertool import (
    MEGABYTE,
    WARN,
    Context,
    OpError,
    Reply,
    SafePath,
    is_within,
    joined,
    one_line,
    plural,
    repository_top,
)
from presets._shared.render import Unknown
from presets.claims.ops import judge_op
from presets.claims.paths import Tree
from presets.claims.references import MAX_LINE_CHARS, IssueUse, OpUse, PathUse, Reference, find_references
from presets.claims.verdicts import Contradicted, Verdict

MAX_DOCUMENT_BYTES = 2 * MEGABYTE
MAX_REFERENCES = 20_000
OUTSIDE_EXIT = 2
_SPLIT_IT = "split the document, and check each part"


def claims(ctx: Context, *, path: str) -> Reply:
    top = os.path.realpath(repository_top(ctx.cwd) or ctx.root)
    typed = os.path.join(top, path if "\0" in path else os.path.expanduser(path))
    if "\0" not in path and not is_within(os.path.realpath(typed), top):
        refusal = OpError(f"{one_line(path, 200)} is outside the repository", fix=f"give a path within {one_line(top)}")
        return Reply(str(refusal), "failed", exit_code=OUTSIDE_EXIT)
    document = ctx.path(typed, must_exist=True, boundary=top)
    if os.path.getsize(document) > MAX_DOCUMENT_BYTES:
        raise OpError(f"{one_line(path, 200)} is over the limit of {MAX_DOCUMENT_BYTES // MEGABYTE} MB", fix=_SPLIT_IT)
    found = find_references("\n".join(ctx.read(document).lines))
    if len(found.references) > MAX_REFERENCES:
        raise OpError(
            f"{one_line(path, 200)} makes {len(found.references)} references, over the limit of {MAX_REFERENCES}",
            fix=_SPLIT_IT,
        )
    verdicts = judge(ctx, top, document, found.references)
    contradicted = any(isinstance(verdict, Contradicted) for verdict in verdicts.values())
    return Reply(report(verdicts, found.counter_examples), "failed" if contradicted else "ok")


def judge(ctx: Context, top: str, document: SafePath, references: Sequence[Reference]) -> dict[Reference, Verdict]:
    tree = Tree(ctx, top, document)
    issues: dict[IssueUse, Verdict] = {}
    if cited := [reference for reference in references if isinstance(reference, IssueUse)]:
        from presets.claims.issues import judge_issues

        issues = judge_issues(ctx, cited)

    def verdict(reference: Reference) -> Verdict:
        if isinstance(reference, OpUse):
            return judge_op(ctx.registry, reference)
        if isinstance(reference, PathUse):
            return tree.judge(reference)
        if isinstance(reference, IssueUse):
            return issues[reference]
        return Unknown(f"it is over {MAX_LINE_CHARS} characters long")

    return {reference: verdict(reference) for reference in references}


def report(verdicts: Mapping[Reference, Verdict], counter_examples: int) -> str:
    def findings(label: str, kind: type[Contradicted | Unknown]) -> list[str]:
        return [
            f"{reference.line}: {label}: {one_line(reference.text, 200)}: {verdict.why}"
            for reference, verdict in verdicts.items()
            if not isinstance(verdict, str) and isinstance(verdict, kind)
        ]

    contradicted, unchecked = findings("contradicted", Contradicted), findings("couldn't check", Unknown)
    every = list(verdicts.values())
    skipped = counter_examples + every.count("placeholder")
    return joined(
        f"{every.count('holds')} holds, {len(contradicted)} contradicted, {len(unchecked)} couldn't check",
        f"{WARN} NOT A CLEAN DOC" if contradicted or unchecked else "",
        *contradicted,
        *unchecked,
        f"Skipped: {plural(skipped, 'placeholder or counter-example', 'placeholders or counter-examples')}"
        if skipped
        else "",
        "Only references were checked, not reasoning.",
    )
