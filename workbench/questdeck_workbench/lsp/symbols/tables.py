"""Where the names of one layer, and of those under it, are declared."""

from __future__ import annotations

from collections.abc import Sequence

from questdeck_compiler.lower.declarations import Declarations
from questdeck_compiler.lower.missions import EXTEND
from questdeck_compiler.lower.texts import every_line
from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Span
from questdeck_runtime.graph import nodes as g
from questdeck_workbench.lsp.symbols.model import Sort, Symbol, nodes_in

_TYPED = (syntax.PrintedField, syntax.Variable, syntax.ValueField, syntax.WordSet)
_PHRASES = (syntax.Action, syntax.Definition, syntax.Moment)


class SymbolTable:
    def __init__(self, found: Declarations, under: Sequence[SymbolTable]) -> None:
        self.scope = found.scope
        self.symbols: dict[tuple[Sort, str], Symbol] = {}
        # By the span of each name that declares something, or replaces it.
        self.at: dict[Span, Symbol] = {}
        self.holes: dict[str, list[syntax.Name]] = {}  # by moment
        self._fields: dict[tuple[str, str], Symbol] = {}
        self.ruled_files = {line.span.file for _, line, alone in found.stories if not alone}
        self.files: set[str] = set(self.scope.files)
        for table in under:
            self.symbols |= table.symbols
            self.at |= table.at
            self.holes |= table.holes
            self._fields |= table._fields
            self.files |= table.files
        self.lines = [entry.line for entry in found.entries]
        self._add_names(found)
        self._add_fields(found)
        self._add_phrases(found)
        self._add_words(found)

    def named(self, sort: Sort, name: str) -> Symbol | None:
        """By the name as it is written, which may shadow another."""
        scope = self.scope
        ids = {"kind": scope.kinds, "story": scope.stories, "rule": scope.rules}.get(sort, {})
        if sort == "card" and name in scope.cards:
            return self.symbols.get((sort, scope.cards[name][0]))
        return self.symbols.get((sort, ids.get(name, name)))

    def field(self, field: g.Field | None) -> Symbol | None:
        return self.at.get(Span(*field.origin)) if field else None

    def _add(self, sort: Sort, key: str | None, span: Span) -> None:
        if key is not None:
            self.at[span] = self.symbols.setdefault((sort, key), Symbol(sort, key, span))

    def _add_names(self, found: Declarations) -> None:
        for header in (each for each in found.lines(syntax.Header) if each.sign != EXTEND):
            sort: Sort = "ruleset" if header.sign == "ruleset" else "mission"
            self._add(sort, header.name.text, header.name.span)
        for kind, line, _ in found.kinds:
            if isinstance(line, syntax.Kind):
                self._add("kind", kind, line.name.span)
        for key, _, card in found.cards:
            self._add("card", key, card.name.span)
        for key, story, _ in found.stories:
            self._add("story", key, story.name.span)
        for key, rule in found.rules:
            self._add("rule", key, rule.name.span)
        for words in found.lines(syntax.WordSet):
            self.symbols.pop(("words", words.name.text), None)
            self._add("words", words.name.text, words.name.span)

    def _add_fields(self, found: Declarations) -> None:
        kinds = sorted(found.kinds, key=lambda each: len(self.scope.lineage(each.id)))
        for kind, declared in [("", found.fields), *((each.id, each.fields) for each in kinds)]:
            for field, line in declared:
                span = Span(*field.origin)
                symbol = Symbol("field", field.id, span)
                if isinstance(line, syntax.ValueField) and line.replaces:
                    keys = ((each, field.id) for each in self.scope.lineage(kind) or [""])
                    symbol = next(filter(None, map(self._fields.get, keys)), symbol)
                self.at[span] = self._fields[kind, field.id] = symbol

    def _add_phrases(self, found: Declarations) -> None:
        for procedure, line in found.procedures:
            self._add("phrase", procedure.id, first_word(line))
        for moment, declaration in found.moments:
            self._add("moment", moment.id, first_word(declaration))
            holes = (part for part in declaration.signature if isinstance(part, syntax.Hole))
            self.holes[moment.id] = [hole.name for hole in holes]

    def _add_words(self, found: Declarations) -> None:
        for line in every_line([entry.line for entry in found.entries if not entry.rule]):
            if type(line) is syntax.Phase:
                self._add("phase", line.name.text, line.name.span)
            elif type(line) in _TYPED or type(line) in _PHRASES:
                for node in _declaring_parts(line):
                    for word in node.words:
                        self._add("word", word.text, word.span)


def first_word(line: syntax.Action | syntax.Definition | syntax.Moment) -> Span:
    return next((part.span for part in line.signature if isinstance(part, syntax.Name)), line.span)


def _declaring_parts(line: syntax.Line) -> list[syntax.WordSet | syntax.WordType]:
    if isinstance(line, syntax.WordSet):
        return [line]
    if "one" not in line.text:  # Saves a search of every definition, at every edit.
        return []
    return [node for node in nodes_in(line) if isinstance(node, syntax.WordType)]
