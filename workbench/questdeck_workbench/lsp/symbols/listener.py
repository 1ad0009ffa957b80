"""Records what lowering takes each word of an expression to mean."""

from __future__ import annotations

from collections.abc import Container, Mapping
from typing import NamedTuple, assert_never

from questdeck_compiler import types
from questdeck_compiler.lower.declarations import Declarations
from questdeck_compiler.lower.vocabulary import Match, Pattern
from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Span
from questdeck_runtime.graph import nodes as g
from questdeck_workbench.lsp.symbols.model import Sort, Symbol
from questdeck_workbench.lsp.symbols.tables import SymbolTable

_TAKES: dict[str, Sort] = {"kind": "kind", "words": "words", "phase": "phase"}


class Reading(NamedTuple):
    """What a word means: its `symbols`, or the `inner` sort of a story's or a block's own name."""

    symbols: tuple[Symbol | None, ...] = ()
    inner: Sort | None = None
    value: g.Expression | None = None
    type: g.Type = types.UNKNOWN
    locals: dict[str, g.Type] | None = None  # all that are in scope there
    part: int = 0


class Readings:
    """A `LayerListener` for the files that are `wanted`."""

    def __init__(self, wanted: Container[str]) -> None:
        self.tables: dict[str, SymbolTable] = {}  # by file
        self.layers: list[SymbolTable] = []
        # Lowering makes up some names, such as `it`, with the span of other words.
        self.by_word: dict[tuple[Span, str], Reading] = {}
        self._wanted = wanted

    def declared(self, found: Declarations) -> None:
        # Each layer is lowered before all that builds on it, and after all that it builds on.
        tables = {each.scope: each for each in self.layers}
        under = [tables[each] for each in found.scope.beneath]
        self.layers.append(SymbolTable(found, under))
        self.tables |= dict.fromkeys(found.scope.files, self.layers[-1])

    def name(
        self,
        name: syntax.Name,
        value: g.Expression,
        of: g.Type,
        locals: dict[str, g.Type],
        story_variables: Mapping[str, g.Field],
    ) -> None:
        if name.span.file not in self._wanted:
            return
        table, word = self.layers[-1], name.text
        scope = table.scope
        symbol: Symbol | None = None
        inner: Sort | None = None
        match value:
            case g.Local():
                inner = "local"
            case g.Variable(key):
                if word in story_variables and story_variables[word].id == key:
                    inner = "variable"
                symbol = table.field(scope.fields.get(word))
            case g.Member():
                symbol = table.field(scope.fields_of(locals[g.THIS].kind).get(word))
            case g.Named(id=key):
                symbol = table.named("story" if key.startswith("story:") else "card", word)
            case g.Constant(constant):
                symbol = table.named("word", word) if constant == word else None
            case (
                g.Call() | g.Builtin() | g.Dice() | g.Unary() | g.Binary() | g.Items() | g.Each()
                | g.OfKind() | g.Responds() | g.Deferred() | g.Text()
            ):  # fmt: skip
                return  # The word is a whole phrase, which `phrase` has recorded.
            case _:
                assert_never(value)
        self.by_word[name.span, word] = Reading((symbol,), inner, value, of, locals)

    def member(self, owner: g.Expression, name: syntax.Name, fields: list[g.Field]) -> None:
        if name.span.file not in self._wanted:
            return
        earlier = self.by_word.get((name.span, name.text))
        if earlier and earlier.value is owner:
            return  # `by player` is lowered as `by player's player`.
        symbols, of = (
            tuple(map(self.layers[-1].field, fields)),
            fields[0].type if fields else types.UNKNOWN,
        )
        self.by_word[name.span, name.text] = Reading(symbols, type=of)

    def phrase(self, match: Match, terms: syntax.Terms, in_ending: bool) -> None:
        if terms[0].span.file not in self._wanted:
            return
        table, pattern = self.layers[-1], match.pattern
        in_holes = {id(term) for run in match.runs for term in run}
        in_holes_at = {term.span for run in match.runs for term in run}
        fixed = [
            word
            for term in terms
            for word in _words_of(term)
            if id(word) not in in_holes and (word is term or word.span not in in_holes_at)
        ]
        for word, (symbol, part) in zip(fixed, _fixed_words(table, pattern), strict=False):
            self.by_word[word.span, word.text] = Reading((symbol,), part=part)
        for hole, run in match.holes:
            for term in run:
                if not isinstance(term, syntax.Name | syntax.Number):
                    continue
                reading = Reading()  # Replaces the reading from a rejected match.
                if hole.takes in _TAKES:
                    symbol = table.named(_TAKES[hole.takes], term.text)
                    reading = Reading((symbol or table.named("words", term.text),))
                elif hole.type.kind == "chapter" and in_ending:
                    reading = Reading(inner="chapter")
                elif pattern.sort == "moment" and term.text == hole.name:
                    reading = Reading(inner="local")
                self.by_word[term.span, term.text] = reading


def _words_of(term: syntax.Node) -> list[syntax.Name]:
    if isinstance(term, syntax.PronounMember):
        pronoun = syntax.Name(term.span._replace(end=term.name.span.column - 1), term.sign)
        return [pronoun, term.name]
    return [term] if isinstance(term, syntax.Name) else []


def _fixed_words(table: SymbolTable, pattern: Pattern) -> list[tuple[Symbol | None, int]]:
    """What each fixed word belongs to, and which of its words it is."""
    count = len(pattern.words)
    if pattern.sort in ("builtin", "special"):
        return [(Symbol("builtin", pattern.id, None), part) for part in range(count)]
    if pattern.sort == "procedure":
        return [(table.symbols.get(("phrase", pattern.id)), part) for part in range(count)]
    # A moment's own words may have `responds to` before them, or `to` after them.
    own = sum(isinstance(part, str) for part in table.scope.moments[pattern.id].signature.parts)
    first = 2 if pattern.sort == "responds" else 0
    moment = table.symbols.get(("moment", pattern.id))
    return [(moment if 0 <= at - first < own else None, at - first) for at in range(count)]
