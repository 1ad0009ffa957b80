"""Walks a file's syntax tree, and ties each name in it to its declaration."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from typing import assert_never

from questdeck_compiler import types
from questdeck_compiler.lower.counts import question
from questdeck_compiler.lower.missions import EXTEND
from questdeck_dsl import syntax as s
from questdeck_dsl.diagnostics import Span
from questdeck_dsl.faults import Fault
from questdeck_dsl.templates import template_of
from questdeck_runtime.graph import nodes as g
from questdeck_workbench.lsp.symbols.listener import Reading, Readings
from questdeck_workbench.lsp.symbols.model import (
    Mention,
    Sort,
    Symbol,
    declared_in,
    nodes_in,
    parts_of,
)
from questdeck_workbench.lsp.symbols.tables import SymbolTable, first_word

Inner = dict[tuple[Sort, str], Symbol]  # the names that only a story or a block knows

# The declarations that name something declared elsewhere: the field that does, and its sort.
_NAMING: dict[type, tuple[str, Sort]] = {
    s.Use: ("name", "ruleset"),
    s.Kind: ("parent", "kind"),
    s.KindExtension: ("name", "kind"),
    s.Card: ("kind", "kind"),
    s.CardExtension: ("name", "card"),
    s.CardRemoval: ("names", "card"),
    s.Board: ("kind", "kind"),
    s.Zone: ("kind", "kind"),
    s.Test: ("covers", "rule"),
}


class FileMentions:
    def __init__(self, lines: Sequence[s.Line], table: SymbolTable, readings: Readings) -> None:
        self._table, self._scope, self._readings = table, table.scope, readings
        self._found: dict[Span, Mention] = {}
        self.unclear: list[s.Name] = []  # words that have no known meaning
        self._block(lines, {}, None)
        self.mentions = sorted(self._found.values(), key=lambda each: each.span)

    def _note(self, name: s.Node, symbol: Symbol | None, declares: bool = False) -> None:
        if symbol and isinstance(name, s.Name | s.Number):
            self._found[name.span] = Mention(name.span, name.text, (symbol,), declares)

    def _bound(self, inner: Inner, sort: Sort, name: s.Label) -> Inner:
        symbol = Symbol(sort, name.text, name.span)
        self._note(name, symbol, declares=True)
        return inner | {(sort, name.text): symbol}

    def _block(self, lines: Sequence[s.Line], inner: Inner, owner: s.Line | None) -> None:
        for line in lines:
            if s.is_statement(line):
                within, after = self._statement(line, inner)
            else:
                self._named_by(line, owner)
                within, after = self._within(line, inner), inner
            for part in parts_of(line):
                self._node(part, within)
            self._block(line.body, within, line)
            inner = after

    def _statement(self, line: s.Statement, inner: Inner) -> tuple[Inner, Inner]:
        """Records the names outside its expressions. Returns the scope in it, and after it."""
        match line:
            case s.Let() | s.Pick():
                name = line.name if isinstance(line, s.Let) else line.binding.name
                return inner, self._bound(inner, "local", name)
            case s.ForEach(binding=binding) | s.Option(binding=binding):
                if binding:
                    return self._bound(inner, "local", binding.name), inner
            case s.Goto():
                self._note(line.label, inner.get(("chapter", line.label.text)))
            case s.Command():
                self._scene_call(line.terms, inner)
            case s.Cite():
                self._note(line.rule, self._table.named("rule", line.rule.text))
            case s.Leave():
                self._note(line.name, self._table.named("phase", line.name.text))
            case (
                s.Prose() | s.Switch() | s.Assignment() | s.If() | s.Elif() | s.Else() | s.Choose()
                | s.Check() | s.End() | s.Repeat() | s.Stop() | s.Answer() | s.As() | s.Phase()
                | s.Announce() | s.Expect() | s.Claim() | s.Otherwise() | s.AtRandom()
            ):  # fmt: skip
                pass
            case _:
                assert_never(line)
        return inner, inner

    def _scene_call(self, terms: s.Terms, inner: Inner) -> None:
        match terms:
            case (s.Name(text="play" | "offer") as verb, s.Name() as name, *rest):
                self._wording([verb, *rest[:1]], name, inner.get(("scene", name.text)))

    def _wording(self, words: Sequence[s.Node], name: s.Node, symbol: Symbol | None) -> None:
        """One of the language's own phrases about a name in the story."""
        self._note(name, symbol)
        for word in words if symbol else ():
            self._note(word, Symbol("builtin", "story", None))

    def _within(self, line: s.Line, inner: Inner) -> Inner:
        """Adds the names that a declaration brings into scope for its own line and block."""
        if isinstance(line, s.Story):
            inner = {}
            for sort, name, _ in declared_in(line):
                if (sort, name.text) not in inner:
                    inner |= self._bound({}, sort, name)
        elif isinstance(line, s.Scene):
            for hole in line.holes or ():
                inner = self._bound(inner, "local", hole.name)
        elif isinstance(line, s.Action | s.Definition | s.Moment):
            inner = self._signature(line)
        elif isinstance(line, s.When):
            readings = (self._reading(node) for term in line.terms for node in nodes_in(term))
            moments = (
                each for r in readings for each in r.symbols if each and each.sort == "moment"
            )
            holes = self._table.holes[moment.id] if (moment := next(moments, None)) else []
            inner = inner | {("local", h.text): Symbol("local", h.text, h.span) for h in holes}
        elif isinstance(line, s.Broken):
            words = re.findall(
                r"""[^\s,:="#{}()<>+*'’]+""", unicodedata.normalize("NFC", line.text)
            )
            self.unclear += [s.Name(line.span, word) for word in words]
        return inner

    def _signature(self, line: s.Action | s.Definition | s.Moment) -> Inner:
        inner: Inner = {}
        symbol = self._table.at.get(first_word(line))
        words = [part for part in line.signature if isinstance(part, s.Name)]
        for index, word in enumerate(words):
            if symbol:
                mention = Mention(word.span, word.text, (symbol,), True, index, index > 0)
                self._found[word.span] = mention
        for part in line.signature:
            if isinstance(part, s.Hole):
                inner = self._bound(inner, "local", part.name)
        return inner

    def _named_by(self, line: s.Line, owner: s.Line | None) -> None:
        """The names that are not in an expression."""
        table = self._table
        if naming := _NAMING.get(type(line)):
            given = getattr(line, naming[0]) or ()
            for name in given if isinstance(given, tuple) else (given,):
                self._note(name, table.named(naming[1], name.text))
        elif isinstance(line, s.Header | s.Fixtures):
            is_new = isinstance(line, s.Header) and line.sign != EXTEND
            if built_on := line.base if isinstance(line, s.Header) and is_new else line.name:
                word = built_on.text
                self._note(built_on, table.named("mission", word) or table.named("ruleset", word))
        elif isinstance(line, s.Border):
            self._values((line.start, *line.ends), types.THING)
        elif isinstance(line, s.Property):
            self._property(line, owner)
        elif isinstance(line, s.PrintedField | s.Variable):
            self._values(line.default, self._type_written(line.type))

    def _type_written(self, node: s.Node) -> g.Type:
        while isinstance(node, s.WrappedType):
            node = node.inner
        if isinstance(node, s.NamedType) and node.name.text in self._scope.kinds:
            return types.thing(self._scope.kinds[node.name.text])
        return types.FLAG if isinstance(node, s.FlagType) else g.Type("word")

    def _property(self, line: s.Property, owner: s.Line | None) -> None:
        key, table = line.name.text, self._table
        if isinstance(owner, s.Test):  # It may give the settings of the mission that it asks for.
            lines = (each for each in owner.body if isinstance(each, s.Property))
            asked = (_first(each) for each in lines if each.name.text == "mission")
            table = self._mission(next(asked, "")) or table
        fields = fields_under(table, owner)
        if (type(owner), key) in ((s.Header, "default-mission"), (s.Test, "mission")):
            if line.values and (mission := self._mission(_first(line))):
                self._note(line.values[0], mission.named("mission", _first(line)))
        elif isinstance(owner, s.Header) and key == "you" and line.values:
            self._note(line.values[0], table.named("kind", _first(line)))
        elif key in fields:
            self._note(line.name, table.field(fields[key]))
            self._values(line.values, fields[key].type)

    def _mission(self, name: str) -> SymbolTable | None:
        return next((each for each in self._readings.layers if each.named("mission", name)), None)

    def _values(self, values: Sequence[s.Node] | None, of: g.Type) -> None:
        of, named = of.item or of, self._table.named
        for value in values or ():
            if isinstance(value, s.Name | s.Number) and of.name == "word":
                self._note(value, named("word", value.text))
            elif isinstance(value, s.Name | s.Number) and of.name == "thing":
                story = named("story", value.text) if of.kind == "story" else None
                self._note(value, story or named("card", value.text))

    def _reading(self, node: s.Node) -> Reading:
        return self._readings.by_word.get((node.span, getattr(node, "text", "")), Reading())

    def _node(self, node: s.Node, inner: Inner) -> None:
        if isinstance(node, s.Expression):
            self._expression(node, inner)
        elif isinstance(node, s.NamedType):
            name, named = node.name, self._table.named
            self._note(name, named("kind", name.text) or named("words", name.text))
        elif isinstance(node, s.Binding):
            self._node(node.source, inner)
            inner = self._bound(inner, "local", node.name)
            if node.condition:
                self._node(node.condition, inner)
        else:
            for part in parts_of(node):
                self._node(part, inner)

    def _expression(self, node: s.Expression, inner: Inner) -> None:
        if isinstance(node, s.Phrase) and (asked := question(node)):
            sort: Sort = "chapter" if asked.is_of_a_chapter else "option"
            self._wording(node.terms[:-1], asked.subject, inner.get((sort, asked.subject.text)))
        match node:
            case s.Name() | s.Number():
                if node.span not in self._found:
                    self._word(node, inner)
            case s.Mapping():
                self._node(node.binding, inner)
                self._node(node.value, self._bound(inner, "local", node.binding.name))
            case s.String():
                if "{" in node.text:
                    with suppress(Fault):  # In a title or a field, braces are plain text.
                        self._node(template_of(node), inner)
            case (
                s.Dice() | s.Truth() | s.Negative() | s.Group() | s.ListOf() | s.Conditional()
                | s.Member() | s.PronounMember() | s.Phrase() | s.Unary() | s.Binary() | s.Filter()
            ):  # fmt: skip
                for part in parts_of(node):
                    self._node(part, inner)
            case _:
                assert_never(node)

    def _word(self, word: s.Label, inner: Inner) -> None:
        if declared := self._table.at.get(word.span):
            self._note(word, declared, declares=True)
            return
        reading = self._reading(word)
        meant = (inner.get((reading.inner, word.text)),) if reading.inner else reading.symbols
        if not any(meant) and reading.value:  # Lowering puts a value in place of these names.
            meant = (inner.get(("local", word.text)) or inner.get(("variable", word.text)),)
        if symbols := tuple(dict.fromkeys(filter(None, meant))):
            follows = reading.part > 0 and self._has_begun(word.span, symbols[0])
            mention = Mention(word.span, word.text, symbols, False, reading.part, follows)
            self._found[word.span] = mention
        elif isinstance(word, s.Name):
            self.unclear.append(word)

    def _has_begun(self, span: Span, phrase: Symbol) -> bool:
        for earlier in reversed(self._found.values()):
            if earlier.span.line != span.line or earlier.symbol == phrase:
                return earlier.span.line == span.line
        return False


def _first(line: s.Property) -> str:
    return getattr(line.values[0], "text", "") if line.values else ""


def fields_under(table: SymbolTable, owner: s.Line | None) -> dict[str, g.Field]:
    """The fields that the `name: value` lines under `owner` can give."""
    scope, kind = table.scope, ""
    if isinstance(owner, s.Header | s.Test):
        return {key: f for key, f in scope.fields.items() if f.role in ("value", "setting")}
    if isinstance(owner, s.Card):
        kind = scope.kinds.get(owner.kind.text, "")
    elif isinstance(owner, s.CardExtension):
        kind = scope.cards.get(owner.name.text, ("", ""))[1]
    elif isinstance(owner, s.Story | s.Chapter) and owner.span.file in table.ruled_files:
        kind = "story" if isinstance(owner, s.Story) else "chapter"
    return {key: field for key, field in scope.fields_of(kind).items() if field.role == "printed"}
