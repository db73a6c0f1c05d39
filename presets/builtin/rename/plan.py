"""Works out a rename: which definition is meant, which mentions change, and when to refuse."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from _supertool import Context, Document, OpError, capped, is_within, one_line, plural, quoted
from presets._shared.code.codebase import Codebase
from presets._shared.code.names.candidates import ENGINE, MAX_NAME_CHARS, Candidates, Definition, parts_of, search_top
from presets._shared.code.names.meaning import Meaning, Use
from presets._shared.code.names.scopes import is_soft_keyword, receiver_of
from presets._shared.code.names.verdicts import LOCAL, MEMBER, SURE, UNBOUND, UNRELATED
from presets._shared.code.source import CODE, Mention
from presets.builtin.rename.clashes import first_clash
from presets.builtin.rename.edits import Edit, Plan
from presets.builtin.rename.loose_modules import doubt_loose_uses
from presets.builtin.rename.outside import require_own_name
from presets.builtin.rename.overrides import Overrides
from presets.builtin.rename.refusals import require_all_in_reach, require_moved_files, require_no_doubt
from presets.builtin.rename.request import (
    MOST_LISTED,
    RenameRequest,
    all_of_it,
    definitions_meant,
    is_one_files_variable,
    refuse_a_path,
)
from presets.builtin.rename.served_rename import Served, rename_by_server, why_no_server
from presets.builtin.rename.strings import uses_outside_code
from presets.builtin.sym.missing import not_defined

UNSURE, OUTSIDE = "may be it", "outside the path"


def plan_rename(ctx: Context, request: RenameRequest) -> Plan:
    refuse_a_path(ctx, request)
    if request.maybe and (request.everything or request.sure):
        raise OpError("maybe goes with neither sure nor all", fix=request.call(ctx, "maybe"))
    parts, new = parts_of(request.old), request.new
    is_variable = parts[-1].startswith("$") and parts[-1] != "$" and request.path.endswith(".php")
    if is_variable:
        parts, new = [parts[-1][1:]], new.removeprefix("$")
    if not 0 < len(new) <= MAX_NAME_CHARS:
        raise OpError(f"NEW has {len(new)} characters, and a name has 1 to {MAX_NAME_CHARS}", fix="choose another NEW")
    if new.removeprefix("#") == parts[-1].removeprefix("#"):
        raise OpError("OLD and NEW are the same")
    codebase = Codebase.to_change(ctx, search_top(ctx, request.path)[0], no_exclude=request.no_exclude)
    top = codebase.top
    codebase.look_for(name.removeprefix("#") or name for name in (parts[-1], new))
    candidates = Candidates(ctx, parts[-1], top, within=codebase)
    overrides = Overrides(candidates)
    wanted = [] if is_variable else definitions_meant(ctx, candidates, parts, request, overrides)
    _add_doctests(candidates)
    is_private = bool(wanted) and all(each.is_private for each in wanted)
    new = new.removeprefix("#") if is_private else new
    by_text = request.everything or request.sure or request.maybe or is_variable or is_private
    # Its file is moved first, and from then on a server cannot follow the module.
    by_text = by_text or any(each.source.dialect.files_named_after(each) is not None for each in wanted)
    served, uses = ("", []) if by_text else _of_server(ctx, candidates, wanted, request)
    notes = [candidates.codebase.beyond_reach()]
    if isinstance(served, str) and wanted and not request.everything:
        meaning = Meaning(candidates, overrides.family(wanted) if request.takes_overrides else wanted)
        wanted = meaning.wanted
        uses, note = _of_definition(ctx, candidates, meaning, request, overrides)
        notes.append(note)
    elif isinstance(served, str):
        uses = _of_word(candidates, is_variable)
        for use in () if request.everything else uses:
            use.verdict = use.verdict if use.mention.dialect.may_be_a_variable(use.mention) else UNRELATED
    limit = request.path if os.path.isdir(request.path) or request.everything or not wanted else top
    limit = limit if isinstance(served, str) or os.path.isdir(limit) else top
    for use in uses:
        if use.counts and not is_within(os.path.realpath(use.mention.source.path), os.path.realpath(limit)):
            use.verdict = OUTSIDE
    changed = [use for use in uses if use.counts]
    if not changed:
        raise not_defined(candidates, request.old)
    mentions = [use.mention for use in changed]
    if isinstance(served, str) and not (wanted or request.everything or is_variable or is_one_files_variable(mentions)):
        raise _no_definition(ctx, candidates, mentions, request)
    _require_free_name(new, wanted, mentions, candidates.of(new))
    require_moved_files(ctx, request, wanted)
    require_all_in_reach(ctx, request, candidates, uses)
    if any(source.problem for source in candidates.sources):
        raise OpError(f"the rename could be incomplete; {candidates.unread()}", fix="mend those files, or exclude them")
    headings = _doc_headings(wanted, mentions)
    moves = _file_moves(wanted, mentions, new)
    notes += [_file_names(candidates, moves), *candidates.notes()]
    is_keyed = any(each.owner for each in wanted)
    names = ("#" if is_private else "") + candidates.name, ("#" if is_private else "") + new
    if not isinstance(served, str):
        files = [edits for path, edits in served.files.items() if is_within(path, os.path.realpath(limit))]
        examples = [use for use in changed if not served.covers(ctx, use.mention)]
        headings = [mention for mention in headings if served.covers(ctx, mention)]
        files = _merged(ctx, [*files, *_edits(examples, [], new, is_keyed)])
        return Plan(served.engine, names, files, [], [], _left_alone(candidates, uses, headings), notes, moves)
    declared = {use.mention.source for use in changed if use.declares}
    family = [] if request.everything else list({each.identity: each for each in wanted}.values())
    return Plan(
        ENGINE,
        names,
        _merged(ctx, _edits(changed, headings, new, None if request.everything else is_keyed)),
        [each.symbol.qualified for each in family if each.source in declared and _is_an_override(each)],
        [use.mention for use in changed if use.is_doubtful],
        _left_alone(candidates, uses, headings),
        [*notes, served],
        moves,
    )


def _is_an_override(definition: Definition) -> bool:
    return bool(definition.owner) and definition.symbol.kind != "prototype" and not definition.is_constructor


def _file_moves(wanted: Sequence[Definition], changed: Sequence[Mention], new: str) -> dict[str, str]:
    """The new path of each file that has to bear the name of its class."""
    sources = {mention.source for mention in changed}
    paths = (each.source.dialect.own_file(each) for each in wanted if each.source in sources)
    return {path: os.path.join(os.path.dirname(path), new + os.path.splitext(path)[1]) for path in paths if path}


def _add_doctests(candidates: Candidates) -> None:
    """Of what an example defines, only its methods can be tied to the project's, by a trait."""
    for example in [
        each for source in candidates.sources for each in source.dialect.doc_examples(source, candidates.name)
    ]:
        candidates.sources.append(example)
        methods = (each for each in example.symbols if each.name == candidates.name and each.kind == "method")
        candidates.definitions += [Definition(example, each) for each in methods]


def _of_server(
    ctx: Context, candidates: Candidates, wanted: Sequence[Definition], request: RenameRequest
) -> tuple[Served | str, list[Use]]:
    """A server's edits and the mentions as it judges them, or a note on why there are none."""
    if wanted and (note := why_no_server(ctx, wanted[0].source.path)) is not None:
        return note, []
    if wanted:
        meaning, main = Meaning(candidates, wanted), wanted[0]
        if main.owner and main.source.dialect.is_called_by_the_language(main.symbol.name):
            return "", []
        uses = [*meaning.all_uses(), *uses_outside_code(candidates, meaning)]
        homes = {each.source for each in wanted if each is main or each.identity != main.identity}
        required = [use.mention for use in uses if use.declares and use.verdict == SURE and use.mention.source in homes]
    else:
        # A field or a local: the server is followed only if the named file knows one thing by this name.
        uses = [Use(use.mention, UNRELATED) for use in _of_word(candidates, False)]
        required = [use.mention for use in uses if use.mention.source.path == request.path]
    seen = [use for use in uses if not use.mention.source.host and not use.mention.source.is_component]
    served = rename_by_server(ctx, required[0], request.new, seen, request.call(ctx, "sure")) if required else ""
    if isinstance(served, str) or not all(served.covers(ctx, mention) for mention in required):
        return served if isinstance(served, str) else "", []
    prototypes = {
        (each.source, each.symbol.start) for each in candidates.definitions if each.symbol.kind == "prototype"
    }
    others = [use for use in uses if use.verdict in (LOCAL, MEMBER, UNRELATED)]
    for use in uses:
        if (use.mention.source, use.mention.line) in prototypes and not served.covers(ctx, use.mention):
            problem = f"{served.engine} would leave the declaration at {use.mention.place}; nothing was renamed"
            raise OpError(
                problem, fix=all_of_it(candidates, request, others) or f"{request.call(ctx, 'maybe')} goes by the text"
            )
        is_open = use.counts or (not wanted and bool(receiver_of(use.mention)))
        source = use.mention.source
        is_text = (
            source.host is not None
            or use.mention.kind != CODE
            or source.is_component
            or source.dialect.is_export(source, use.mention.start, use.mention.end)
        )
        is_added = use.verdict == SURE and is_text
        use.verdict = SURE if is_added or served.covers(ctx, use.mention) else UNSURE if is_open else use.verdict
    return served, uses


def _of_definition(
    ctx: Context, candidates: Candidates, meaning: Meaning, request: RenameRequest, overrides: Overrides
) -> tuple[list[Use], str]:
    """The uses, and a note on a risk that the caller has taken."""
    uses = [*meaning.all_uses(), *uses_outside_code(candidates, meaning)]
    doubt_loose_uses(meaning, uses)
    note = "" if request.sure else require_own_name(ctx, request, meaning.wanted, uses, overrides)
    if not (request.sure or request.maybe):
        require_no_doubt(ctx, request, candidates, meaning, uses, overrides)
    for use in uses:
        if (use.is_doubtful and request.sure) or (use.verdict == UNBOUND and not request.maybe):
            use.verdict = UNSURE
    return uses, note


def _of_word(candidates: Candidates, is_variable: bool) -> list[Use]:
    """Every mention in code. For a PHP `$name`: the variables, and `->name` where it is declared as a property."""
    uses = []
    for source in candidates.sources:
        declared = rf"\b(?:public|protected|private|var)\s[\w\s?|\\]*\${re.escape(candidates.name)}\b"
        is_property = is_variable and re.search(declared, source.code)
        for mention in source.mentions(candidates.name):
            if mention.kind == CODE and not is_soft_keyword(mention):
                is_access = is_property and receiver_of(mention) and not mention.after.startswith("(")
                fits = not is_variable or is_access or source.text[mention.start - 1] == "$"
                uses.append(Use(mention, SURE if fits else "not a variable"))
    return uses


def _no_definition(
    ctx: Context, candidates: Candidates, mentions: Sequence[Mention], request: RenameRequest
) -> OpError:
    if any(candidates.name in mention.dialect.global_names and not receiver_of(mention) for mention in mentions):
        problem = f"no definition of {quoted(request.old)}: it is built into the language"
        return OpError(
            problem, fix=f"rename:{candidates.name}:{request.new}:FILE renames one file's variable of that name"
        )
    files = list(dict.fromkeys(mention.source.shown for mention in mentions))
    if (taken := candidates.of(request.new)).definitions and first_clash(taken, [], mentions):
        old, new = quoted(request.old), quoted(request.new)
        return OpError(
            f"no definition of {old}, and {new} is in use beside it ({capped(files, 4)})",
            fix=f"if it is left over from an earlier rename: replace:::{candidates.name}:::{request.new}:::{files[0]}",
        )
    return OpError(
        f"no definition of {quoted(request.old)}: it is a field, a local or from outside ({capped(files, 4)})",
        fix=f"{request.call(ctx, 'all')} renames its {plural(len(mentions), 'mention')} in code",
    )


def _require_free_name(new: str, wanted: Sequence[Definition], changed: Sequence[Mention], taken: Candidates) -> None:
    is_member = any(each.owner and not each.is_constructor for each in wanted)
    for family, dialect in sorted({mention.source.family: mention.dialect for mention in changed}.items()):
        is_variable = dialect.sigil and not wanted
        spelled = "".join("_" if mark in dialect.name_marks else mark for mark in new)
        if not spelled.isidentifier() or (dialect.is_keyword(new, member=is_member) and not is_variable):
            raise OpError(f"{quoted(new)} cannot be a name in {family}", fix="choose another NEW")
    if clash := first_clash(taken, wanted, changed):
        source, place = clash
        raise OpError(
            f"name clash: {quoted(new)} is in use at {one_line(place)}; nothing was renamed",
            fix=f"choose another NEW, or free this one first: rename:{new}:OTHER:{source.shown}",
        )


def _doc_headings(wanted: Sequence[Definition], changed: Sequence[Mention]) -> list[Mention]:
    renamed = {(mention.source, mention.line) for mention in changed}
    declared = (each for each in wanted if (each.source, each.symbol.start) in renamed)
    return [mention for each in declared for mention in each.source.dialect.doc_headings(each)]


def _edits(
    changed: Sequence[Use], headings: Sequence[Mention], new: str, is_key: bool | None
) -> list[tuple[Document, list[Edit]]]:
    """Of `{ name }`, the key is renamed if `is_key`, else the variable; with None, both."""
    edits = [(mention, Edit(mention.start, mention.end, new)) for mention in headings]
    for use in changed:
        mention = use.mention
        edit = Edit(mention.start, mention.end, new)
        if is_key is not None and not (use.imports or use.declares) and mention.kind == CODE:
            if (is_key or use.is_key) and (at := mention.dialect.missing_key_at(mention)) >= 0:
                edit = Edit(at, at, f"{new}: ")
            elif not use.is_key:
                edit = Edit(mention.start, mention.end, mention.dialect.respelled(mention, new))
        edits.append((mention, edit))
    return [(mention.source.document, [edit]) for mention, edit in edits]


def _merged(ctx: Context, files: Sequence[tuple[Document, list[Edit]]]) -> list[tuple[Document, list[Edit]]]:
    """One entry for each file, in the order of their paths."""
    real = {path: os.path.realpath(path) for path in {document.path for document, _ in files}}
    by_path: dict[str, tuple[Document, list[Edit]]] = {}
    for document, edits in files:
        by_path.setdefault(real[document.path], (document, []))[1].extend(edits)
    return sorted(by_path.values(), key=lambda file: file[0].path)


def _left_alone(candidates: Candidates, uses: Sequence[Use], headings: Sequence[Mention]) -> dict[str, list[Mention]]:
    left: dict[str, list[Mention]] = {}
    judged = {(mention.source.path, mention.start) for mention in (*headings, *(use.mention for use in uses))}
    for use in uses:
        if not use.counts:
            left.setdefault(use.verdict, []).append(use.mention)
    for source in (*candidates.sources, *candidates.others):
        for mention in source.mentions(candidates.name):
            if mention.kind != CODE and (source.path, mention.start) not in judged:
                judged.add((source.path, mention.start))
                left.setdefault(mention.kind, []).append(mention)
    return left


def _file_names(candidates: Candidates, moves: dict[str, str]) -> str:
    word = re.compile(rf"(?<![^\W_]){re.escape(candidates.name)}(?![^\W_])")
    tree = candidates.tree
    names = (
        name for name in (*tree.folders, *tree.unsorted) if candidates.name in name and tree.top + name not in moves
    )
    named = sorted(tree.shown(name) for name in names if word.search(name.rpartition("/")[2]))
    return f"left alone, file names: {capped(named, MOST_LISTED, ' ')} (move:FROM:TO renames one)" if named else ""
