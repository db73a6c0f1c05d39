"""Decides for each mention in code whether it means the wanted definition: SURE, MAYBE, or the reason why not."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from presets._shared.code.codebase import Codebase
from presets._shared.code.imports import Import
from presets._shared.code.names.candidates import Candidates, Definition
from presets._shared.code.names.hierarchy import Hierarchy
from presets._shared.code.names.modules import Modules
from presets._shared.code.names.receivers import Receivers
from presets._shared.code.names.scopes import LocalScopes, is_soft_keyword, last_word, receiver_of, trailing_path
from presets._shared.code.names.verdicts import (
    FOREIGN,
    KEY,
    LABEL,
    LOCAL,
    MAYBE,
    MEMBER,
    QUOTED,
    RIVAL,
    SURE,
    UNBOUND,
    UNRELATED,
)
from presets._shared.code.source import CODE, VARIANT, Mention, Source


class Use:
    """A mention in code with its verdict. It may be a definition's own name, or part of an import."""

    __slots__ = ("mention", "verdict", "declares", "imports", "is_key")

    def __init__(self, mention: Mention, verdict: str, declares: bool = False, imports: bool = False) -> None:
        self.mention, self.verdict, self.declares, self.imports = mention, verdict, declares, imports
        self.is_key = False  # of `{ name }`, it is the key that means it, and not the variable

    @property
    def counts(self) -> bool:
        return self.verdict == SURE or self.is_doubtful

    @property
    def is_doubtful(self) -> bool:
        return self.verdict in (MAYBE, UNBOUND, KEY, QUOTED)


class Meaning:
    """With `guess`, a variable's name may stand in for its type: good enough to list callers, not to edit them."""

    def __init__(self, candidates: Candidates, wanted: Sequence[Definition], *, guess: bool = False) -> None:
        self.wanted = wanted = candidates.with_declarations(wanted)
        self.name, self._candidates = candidates.name, candidates
        self.codebase = candidates.codebase
        identities = {each.identity for each in wanted}
        self.rivals = [e for e in candidates.definitions if e.identity not in identities and e.symbol.kind != "impl"]
        self.free = [each for each in wanted if each.source.dialect.is_importable(each)]
        self._namespaces = {
            each.symbol.parent.name
            for each in self.free
            if each.symbol.parent and each.symbol.parent.kind == "namespace"
        }
        self.owners = {each.owner for each in wanted if not each.is_constructor} - {""}
        self.receivers = Receivers(candidates, self.codebase.once(hierarchy_of), wanted, self.rivals, guess)
        self._private = [each for each in wanted if each.is_private]
        self._is_keyed = bool(self.owners) and any(each.source.dialect.has_keys(each) for each in wanted)
        self._is_handed_out = guess and any(map(_is_handed_out, wanted))
        self._families = {each.source.family for each in wanted}
        self.kinds = {each.symbol.kind for each in wanted if not each.is_constructor}
        self._are_plain_methods = all(each.is_plain_method for each in wanted)
        self._in_file: dict[Source, list[tuple[Definition, str]]] = {}
        for each in candidates.definitions:
            if each.symbol.kind not in ("impl", "extension"):
                verdict = SURE if each.identity in identities else RIVAL
                is_literal = verdict == RIVAL and each.source.dialect.is_in_a_literal(each)
                verdict = KEY if is_literal and any(member.is_met_by_shape for member in wanted) else verdict
                self._in_file.setdefault(each.source, []).append((each, verdict))
        self.modules = Modules(candidates, self.free)

    def all_uses(self) -> Iterator[Use]:
        return (use for source in self._candidates.sources for use in self.uses(source))

    def uses(self, source: Source) -> list[Use]:
        mentions = [
            mention for mention in source.mentions(self.name) if mention.kind == CODE and not is_soft_keyword(mention)
        ]
        if source.family not in self._families:
            return [Use(mention, UNRELATED) for mention in mentions]
        declared = self._declarations(source, mentions) if source in self._in_file else {}
        bare = [m for m in mentions if m.start not in declared and not receiver_of(m) and not self.import_at(m)]
        hidden = LocalScopes(bare)
        uses = [
            Use(mention, declared[mention.start], declares=True)
            if mention.start in declared
            else self._use(mention, mention in hidden)
            for mention in mentions
        ]
        unbound = [use for use in uses if use.verdict == UNBOUND and not receiver_of(use.mention)]
        if self.name in source.dialect.global_names or any(source.dialect.may_bind(use.mention) for use in unbound):
            for use in unbound:
                use.verdict = UNRELATED
        return uses

    def _use(self, mention: Mention, is_hidden: bool) -> Use:
        dialect, statement = mention.dialect, self.import_at(mention)
        if self.wanted and (verdict := dialect.resolved(self, mention, is_hidden)):
            return Use(mention, verdict, imports=bool(statement))
        if mention.is_private or len(self._private) == len(self.wanted):
            return Use(mention, self._privately(mention))
        if self.kinds == {"module"} and (verdict := dialect.as_module(self, mention, is_hidden)):
            return Use(mention, verdict, imports=bool(statement))
        if statement:
            return Use(mention, self._imported(mention, statement), imports=True)
        if verdict := dialect.misfit(self, mention):
            return _key_use(mention, verdict)
        if receiver := receiver_of(mention):
            return Use(mention, self.of_member(mention, *receiver))
        if self._is_keyed and (verdict := self._as_key(mention)):
            return _key_use(mention, verdict)
        if is_hidden:
            return Use(mention, LOCAL)
        if dialect.is_label(mention) and not dialect.labels_may_be_values(self):
            return Use(mention, LABEL)
        return Use(mention, self.of_bare_name(mention))

    def _as_key(self, mention: Mention) -> str:
        """The verdict on a key in a literal, a pattern or a call, which may set the wanted member; "" for no key."""
        dialect, bracket = mention.dialect, mention.source.brackets.opener(mention.start)
        is_key = bracket >= 0 and (dialect.is_label(mention) or dialect.missing_key_at(mention) >= 0)
        return dialect.key_verdict(self, mention, bracket) if is_key else ""

    def _privately(self, mention: Mention) -> str:
        """A `#name` is seen only in the class that declares it."""
        homes = (each.symbol.parent for each in self._private if each.source is mention.source)
        is_inside = any(home and home.start <= mention.line <= home.end for home in homes)
        return SURE if mention.is_private and is_inside else MEMBER if receiver_of(mention) else UNRELATED

    def _declarations(self, source: Source, mentions: list[Mention]) -> dict[int, str]:
        """By offset, the mention that is each definition's own name: the first from its first line on."""
        declared: dict[int, str] = {}
        by_line: dict[int, list[Mention]] = {}
        for mention in mentions:
            by_line.setdefault(mention.line, []).append(mention)
        for definition, verdict in self._in_file.get(source, ()):
            if definition.at >= 0:
                declared[definition.at] = verdict
                continue
            lines = range(definition.symbol.start, definition.symbol.end + 1)
            own = (m for line in lines for m in by_line.get(line, ()) if m.start not in declared)
            own = (m for m in own if source.dialect.may_declare(m, definition))
            if (first := next(own, None)) and not self.import_at(first):
                declared[first.start] = verdict
        return declared

    def import_at(self, mention: Mention) -> Import | None:
        return self.modules.imports(mention.source).at(mention.start)

    def _imported(self, mention: Mention, statement: Import) -> str:
        source, after = mention.source, mention.after
        if verdict := source.dialect.in_import(self, mention, statement):
            return verdict
        is_bound = self.name in statement.names
        if self.free and is_bound and (statement.default == self.name or not statement.names[self.name]):
            return self.modules.of_binding(source, statement)
        if last_word(mention.before) == "as" and statement.names.get(self.name) != self.name:
            return UNRELATED
        if self.brings_variants(statement):
            return SURE
        taken = {name.lower() for name in statement.names.values()}
        if not self.free or after.startswith("\\") or self.name.lower() not in taken:
            is_enum_path = self.free and after.startswith("::") and self.name[0].isupper()
            return SURE if is_enum_path else UNRELATED
        return self.modules.verdict(source, statement.module)

    def brings_variants(self, statement: Import) -> bool:
        return VARIANT in self.kinds and last_word(statement.module) in self.owners

    def of_bare_name(self, mention: Mention) -> str:
        source = mention.source
        if verdict := source.dialect.before_own_file(self, mention):
            return verdict
        here = self._in_file.get(source, [])
        for definition, verdict in sorted(
            here, key=lambda each: (not _is_inside(mention, each[0]), -each[0].symbol.depth)
        ):
            if _sees(mention, definition):
                return verdict
        if self.owners and not source.dialect.explicit_self:
            return MAYBE
        if (verdict := source.dialect.before_imports(self, mention)) or not self.free:
            return verdict or UNRELATED
        imports = self.modules.imports(source)
        if binding := imports.binding(self.name):
            return self.taken_by(source, min(binding, key=lambda each: source.code[each.start].isspace()))
        starred = [self.modules.of_star(source, each.module) for each in imports.binding("*")]
        if source.host and source.dialect.imports_every_name and not starred:
            return self.modules.offered_by([source.host]) or UNBOUND
        return SURE if SURE in starred else MAYBE if MAYBE in starred else source.dialect.unimported(self, source)

    def taken_by(self, source: Source, statement: Import) -> str:
        return self.modules.of_binding(source, statement) if self.free else UNRELATED

    def of_member(self, mention: Mention, accessor: str, before: str) -> str:
        source = mention.source
        path = trailing_path(before)
        verdict = self.modules.of_attribute(source, path, accessor) if self.free and path else ""
        if verdict in (SURE, MAYBE):
            return verdict
        if last_word(path) in self._namespaces:
            return SURE
        if own := source.dialect.as_member(self, mention, accessor, path):
            return own
        is_module = any(not each.names[path] for each in self.modules.imports(source).binding(path))
        is_literal = before.endswith('"') or (before.endswith("}") and not source.dialect.builds_with_braces)
        if not self.owners or is_literal:
            return MAYBE if self._is_handed_out and not verdict and not is_module else MEMBER
        # A module has no members of a class, unless it exports an instance as a whole.
        modules = self.codebase.module_at(source, path) if path and source.dialect.imports_every_name else []
        is_a_namespace = any(
            "* as" in source.code[each.start : each.end] for each in self.modules.imports(source).binding(path)
        )
        if modules and (
            is_a_namespace or not any(re.search(r"\bexports\b|\bexport default\b", each.code) for each in modules)
        ):
            return FOREIGN
        verdict = self.receivers.verdict(mention, before)
        if verdict == MAYBE and self._are_plain_methods and not source.dialect.may_be_a_method(mention):
            return MEMBER
        if verdict == MAYBE and not modules and (is_module or path == "os.path"):
            return FOREIGN
        # A variant is written behind its enum, so an unknown word there is another enum or an alias.
        return UNBOUND if verdict == MAYBE and self.kinds == {VARIANT} and last_word(path) != "Self" else verdict


def hierarchy_of(codebase: Codebase) -> Hierarchy:
    return Hierarchy(codebase, _offsets_meaning)


def _offsets_meaning(candidates: Candidates, wanted: Definition, source: Source) -> list[int]:
    return [use.mention.start for use in Meaning(candidates, [wanted]).uses(source) if use.counts]


def _key_use(mention: Mention, verdict: str) -> Use:
    use = Use(mention, verdict)
    use.is_key = True
    return use


def _is_inside(mention: Mention, definition: Definition) -> bool:
    """Whether it stands in what holds a definition."""
    parent = definition.symbol.parent
    return parent is None or parent.start <= mention.line <= parent.end


def _sees(mention: Mention, definition: Definition) -> bool:
    """Whether a bare name at this place can mean a definition in the same file."""
    is_inside = _is_inside(mention, definition)
    if not definition.owner:
        return is_inside or not definition.is_local
    return is_inside and mention.dialect.sees_member(mention, definition)


def _is_handed_out(definition: Definition) -> bool:
    """Whether a function is put in an object under its own name, as by `return { batch }`."""
    source = definition.source
    return any(map(source.dialect.is_shorthand, source.mentions(definition.symbol.name)))
