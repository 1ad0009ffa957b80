"""The lists of names and phrases that completion chooses among."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

from lsprotocol.types import CompletionItemKind

from questdeck_compiler import types
from questdeck_compiler.lower.scope import Scope
from questdeck_compiler.lower.vocabulary import Use
from questdeck_dsl import syntax as s
from questdeck_dsl.advice import CORE_FORMS, RULESET_FORMS, STORY_FORMS
from questdeck_dsl.blocks import Block
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.builtins import BUILTINS
from questdeck_workbench.lsp.symbols.index import Index
from questdeck_workbench.lsp.symbols.model import Sort, declared_in
from questdeck_workbench.lsp.symbols.tables import SymbolTable

Kind = CompletionItemKind
_HOLE = re.compile(r"<([^<>:]+)>")
# The words that open each sort of line.
_OPENINGS: dict[type, str] = {
    s.Use: "use", s.Story: "story", s.Kind: "kind", s.Chapter: "chapter", s.Flags: "flag",
    s.Counter: "counter", s.Option: "option", s.Choose: "choose", s.Switch: "set,clear",
    s.If: "if", s.Elif: "elif", s.Else: "else", s.Check: "check", s.Outcome: "success,failure",
    s.Goto: "goto", s.End: "end", s.Claim: "always,never", s.OddsClaim: "chance of",
    s.Header: "ruleset,mission,extend mission", s.CardRemoval: "remove card",
    s.Fixtures: "use fixtures of", s.KindExtension: "extend kind", s.CardExtension: "extend card",
    s.Teach: "teach setup,teach turn,teach winning,teach term",
    s.Rule: "rule", s.Action: "action,replace action", s.Definition: "define,replace define",
    s.Moment: "moment", s.WordSet: "words", s.Variable: "variable,setting", s.ValueField: "value",
    s.Zone: "zone", s.Board: "board of", s.Test: "test", s.When: "when", s.While: "while",
    s.Require: "require", s.Let: "let", s.Pick: "pick", s.Repeat: "repeat", s.ForEach: "for each",
    s.Stop: "stop", s.Answer: "answer", s.As: "as", s.Cite: "cite", s.Phase: "phase",
    s.Leave: "leave", s.Announce: "announce", s.Expect: "expect", s.Says: "says",
    s.OwnBack: "own back", s.Between: "between chapters", s.TestsOnly: "for tests only",
    s.Scene: "scene", s.Constant: "constant", s.Otherwise: "otherwise", s.AtRandom: "at random",
    s.Weight: "weight",
}  # fmt: skip
_WITHOUT_A_RULESET = {*CORE_FORMS, *STORY_FORMS, "always", "never", "chance", "ruleset"}
_WITHOUT_A_RULESET |= {"otherwise", "at", "weight"}


class Candidate(NamedTuple):
    label: str
    kind: CompletionItemKind
    detail: str = ""
    ending: str = ""

    @property
    def has_holes(self) -> bool:
        return _HOLE.search(self.label) is not None

    def text(self, as_snippet: bool) -> str:
        numbers = count(1)
        hole = (lambda m: f"${{{next(numbers)}:{m[1]}}}") if as_snippet else (lambda m: m[1])
        return _HOLE.sub(hole, self.label) + self.ending


def plain(words: Iterable[str], kind: CompletionItemKind) -> Iterator[Candidate]:
    return (Candidate(word, kind) for word in words)


def keywords(block: Block, has_rules: bool) -> Iterator[Candidate]:
    forms = CORE_FORMS | STORY_FORMS | (RULESET_FORMS if has_rules else {})
    for sort, openings in _OPENINGS.items():
        for opening in openings.split(",") if sort in block.lines else ():
            first = opening.split()[0]
            if has_rules or first in _WITHOUT_A_RULESET:
                yield Candidate(opening, Kind.Keyword, forms.get(first, "").partition("`")[0])


def in_story(story: s.Story | None, wanted: Sort) -> Iterator[Candidate]:
    for sort, name, line in declared_in(story) if story else ():
        if sort == wanted and isinstance(line, s.Chapter):
            yield Candidate(name.text, Kind.Reference, line.title.text if line.title else "")
        elif sort == wanted:
            kind = Kind.Variable if sort == "variable" else Kind.Reference
            yield Candidate(name.text, kind, "flag" if isinstance(line, s.Flags) else line.text)


def kinds(scope: Scope) -> Iterator[Candidate]:
    return (Candidate(name, Kind.Class, "kind") for name in scope.kinds)


def fields(found: Iterable[g.Field]) -> Iterator[Candidate]:
    return (Candidate(field.name, Kind.Field, types.described(field.type)) for field in found)


def members(scope: Scope, kind: str) -> Iterator[Candidate]:
    """The kind's own fields, then those of the kinds that descend from it."""
    yield from fields(scope.fields_of(kind).values())
    for other, theirs in scope.members.items():
        yield from fields(theirs.values()) if scope.related(kind, other) else ()


def declared(
    index: Index, table: SymbolTable, sort: Sort, names: Iterable[str]
) -> Iterator[Candidate]:
    """Each with the line that declares it."""
    for name in names:
        symbol = table.named(sort, name)
        around = index.lines_around(symbol.span) if symbol and symbol.span else []
        yield Candidate(name, Kind.Value, around[-1].text if around else "")


def values(index: Index, table: SymbolTable, of: g.Type) -> Iterator[Candidate]:
    of, scope = of.item or of, table.scope
    if of.name == "thing" and of.kind == "story":
        return declared(index, table, "story", scope.stories)
    if of.name == "thing":
        cards = scope.cards.items()
        fitting = (key for key, (_, k) in cards if not of.kind or of.kind in scope.lineage(k))
        return declared(index, table, "card", fitting)
    return plain(("yes", "no") if of.name == "flag" else of.words, Kind.EnumMember)


def phrases(scope: Scope, use: Use) -> Iterator[Candidate]:
    for pattern in scope.vocabulary.patterns[use] if scope.vocabulary else ():
        if pattern.sort == "builtin":
            yield Candidate(str(pattern), Kind.Function, BUILTINS[pattern.id].meaning)
        elif pattern.sort == "moment":
            yield Candidate(str(pattern), Kind.Event, pattern.id)
        elif pattern.sort != "responds":
            yield Candidate(str(pattern), Kind.Function, pattern.id * (pattern.sort == "procedure"))


def replaceable(index: Index, table: SymbolTable, pure: bool) -> Iterator[Candidate]:
    """The phrases of earlier layers, as their own first lines have them."""
    for procedure in table.scope.procedures.values():
        if procedure.pure == pure and procedure.origin[0] not in table.scope.files:
            symbol = table.symbols["phrase", procedure.id]
            assert symbol.span is not None
            heading = index.lines_around(symbol.span)[-1].text.partition(" = ")[0]
            yield Candidate(heading.split(None, 1)[-1], Kind.Function, procedure.rule)
