"""What may be written at the cursor. The line is half written, so it is read as text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from lsprotocol import types as lsp

from questdeck_compiler import types
from questdeck_compiler.lower.properties import EVERY_CARD_HAS
from questdeck_compiler.lower.vocabulary import Use
from questdeck_compiler.project.discovery import bundled_names
from questdeck_dsl import blocks
from questdeck_dsl import syntax as s
from questdeck_dsl.diagnostics import Span
from questdeck_dsl.templates import LINE_BREAK, MANNERS
from questdeck_runtime.graph import nodes as g
from questdeck_workbench.lsp import candidates as offers
from questdeck_workbench.lsp.candidates import Candidate, Kind
from questdeck_workbench.lsp.documents import indent_of
from questdeck_workbench.lsp.symbols.listener import Reading
from questdeck_workbench.lsp.symbols.mentions import fields_under
from questdeck_workbench.lsp.symbols.model import Sort
from questdeck_workbench.lsp.workspace import View

_LETTER = r"""[^\s"#{}():,<>=+*'’|]"""
_STRING = r'"(?:[^"\\]|\\.)*"'
_OWNER = re.compile(rf"(?:(?:your |its )?{_LETTER}+['’]s +)+$|\b(?:your|its) +$")
_TYPE_WORDS = ("number", "text", "yes or no", "one of", "list of", "optional")
_IN_BRACES = ("if", *(f"{each}:" for each in MANNERS), LINE_BREAK, "italic:", "bold:", "icon:")
_QUESTIONS: dict[str, Sort] = {
    "visited": "chapter",
    "visits to": "chapter",
    "chose": "option",
    "choices of": "option",
}
_LONGEST_LINE = 2_000


def complete(view: View, position: lsp.Position, snippets: bool) -> list[lsp.CompletionItem]:
    cursor = _Cursor(view, *view.document.place(position))
    items: dict[str, lsp.CompletionItem] = {}
    for offer in cursor.offers():
        item = lsp.CompletionItem(offer.label, kind=offer.kind, detail=offer.detail or None)
        start = cursor.start_of(offer.label)
        where = view.document.range(Span(view.file, cursor.number, start, cursor.column))
        item.text_edit = lsp.TextEdit(where, offer.text(snippets))
        item.sort_text = f"{len(items):05}"
        if snippets and offer.has_holes:
            item.insert_text_format = lsp.InsertTextFormat.Snippet
        items.setdefault(offer.label, item)
    return list(items.values())


class _Cursor:
    def __init__(self, view: View, number: int, column: int) -> None:
        self.number, self.column = number, column
        self._view, self._table = view, view.index.table(view.file)
        self._scope = self._table.scope
        self._typed = view.document.line(number)[: column - 1][:_LONGEST_LINE]
        self._indent = indent_of(self._typed)
        self._word = re.split(_LETTER.replace("^", "", 1), self._typed)[-1]
        self._before = self._typed.removesuffix(self._word).lstrip()
        above = view.index.lines_around(Span(view.file, number - 1, 1, 1))
        self._around = [line for line in above if line.span.column <= len(self._indent)]
        self._owner = self._around[-1] if self._around else None
        self._block = (
            (blocks.block_under(self._owner) or blocks.UNKNOWN) if self._owner else blocks.FILE
        )
        top = self._around[0] if self._around else None
        self._story = top if isinstance(top, s.Story) else None
        is_alone = self._story is not None and view.file not in self._table.ruled_files
        self._has_rules = self._scope.has_rules and not is_alone

    def start_of(self, label: str) -> int:
        """The column to replace from: a label of several words replaces those already typed."""
        starts = (word.start() for word in re.finditer(r"(?<![^\s({])\S", self._typed))
        at = next((at for at in starts if label.startswith(self._typed[at:])), len(self._typed))
        return min(at, len(self._typed) - len(self._word)) + 1

    def offers(self) -> Iterable[Candidate]:
        before = self._before
        bare = re.sub(_STRING, '""', before)
        if re.match(r'(and +|"" *)?>', bare) or bare.count('"') % 2:
            is_value = re.search(r"\{[^{}:]*$", before.replace("{{", ""))
            forms = _IN_BRACES if before.rstrip().endswith("{") else ()
            return [*self._in_expression(), *offers.plain(forms, Kind.Keyword)] if is_value else ()
        if "#" in bare or self.column > _LONGEST_LINE:
            return ()
        if not before:
            return self._openings()
        named = self._after_keyword(" ".join(bare.split()) + " " * bare[-1].isspace())
        return self._in_expression() if named is None else named

    def _openings(self) -> Iterator[Candidate]:
        owner = self._owner
        fields = fields_under(self._table, owner)
        keys = dict.fromkeys(EVERY_CARD_HAS if isinstance(owner, s.Card) else (), "")
        keys = {key: types.described(field.type) for key, field in fields.items()} | keys
        lines = owner.body if owner else []
        given = {e.name.text for e in lines if type(e) is s.Property and e.span.line != self.number}
        yield from (Candidate(k, Kind.Field, d, ": ") for k, d in keys.items() if k not in given)
        block = self._block
        yield from offers.keywords(block, self._has_rules)
        if owner is None:
            yield from offers.kinds(self._scope)
        elif s.Border in block.lines:
            yield from offers.values(self._view.index, self._table, types.thing(self._scope.board))
        elif s.Assignment in block.lines:
            has_scenes = any(offers.in_story(self._story, "scene"))
            yield from offers.plain(("play", "offer") if has_scenes else (), Kind.Keyword)
            yield from self._phrases("statement") if s.Command in block.lines else ()
            yield from self._variables(self._probe(g.YOU))

    def _after_keyword(self, before: str) -> Iterable[Candidate] | None:
        """None where an expression is due."""
        scope, index = self._scope, self._view.index
        if before == "goto " or re.fullmatch("end .* chapter ", before):
            return offers.in_story(self._story, "chapter")
        if before in ("play ", "offer ") and (scenes := [*offers.in_story(self._story, "scene")]):
            return [*scenes, *self._phrases("statement", before)]
        if before == "end ":
            return [*offers.plain(g.ENDINGS, Kind.Keyword), *self._phrases("statement", "end")]
        if before == "use " and not self._owner:
            beside = [each.name for each in index.project.bases[:1]]
            return offers.plain(beside or bundled_names(), Kind.Module)
        if re.fullmatch("extend mission |mission .* based on |use fixtures of ", before):
            roles = ("mission", "ruleset") if before.startswith("use") else ("mission",)
            return offers.plain(
                (x.id for x in index.lowering.layers if x.role in roles), Kind.Module
            )
        if before == "cite " or re.match(r'test "" covers ', before):
            return offers.declared(index, self._table, "rule", scope.rules)
        if before == "leave " and scope.phases:
            return offers.plain(sorted(scope.phases), Kind.EnumMember)
        if re.fullmatch(r"extend card |remove cards? (\S+, )*", before):
            return offers.values(index, self._table, types.THING)
        if re.fullmatch(
            r"extend kind |board of |kind \S+ is an? |.*(zone \S+ of|\bevery) ", before
        ):
            return offers.kinds(scope)
        if before in ("set ", "clear ") and not self._has_rules:
            variables = offers.in_story(self._story, "variable")
            return (each for each in variables if re.search("^flag$|: *yes or no", each.detail))
        if self._wants_type(before):
            return [
                *offers.plain((*_TYPE_WORDS, *scope.word_sets), Kind.Keyword),
                *offers.kinds(scope),
            ]
        if key := re.match(rf"({_LETTER}+) ?:", before):
            field = fields_under(self._table, self._owner).get(key[1])
            return offers.values(index, self._table, field.type) if field else ()
        if isinstance(self._owner, s.Board):
            return offers.values(index, self._table, types.thing(scope.board))
        return self._after_opening(before)

    def _after_opening(self, before: str) -> Iterable[Candidate] | None:
        first, _, rest = before.partition(" ")
        if first in ("when", "announce") and " if " not in before:
            moments = list(self._phrases("moment"))
            begun = [each for each in moments if each.label.startswith(rest)]
            return begun or self._in_expression()
        if first == "replace" and rest in ("action ", "define "):
            return offers.replaceable(self._view.index, self._table, pure=rest == "define ")
        is_declaration = not self._owner or isinstance(self._owner, s.Kind | s.Rule)
        is_naming = first in ("chapter", "flag", "counter", "let", "phase") or is_declaration
        return () if is_naming and not re.search(r"=|^(require|while|when) ", before) else None

    def _wants_type(self, before: str) -> bool:
        if not re.search(r":( optional| list of| zone of)* ?$", before):
            return False
        declares = re.match(r"(\S+ )?(action|define|moment|variable|setting|value) ", before)
        return bool(declares) or isinstance(self._owner, s.Kind | s.KindExtension)

    def _in_expression(self) -> Iterator[Candidate]:
        for words, sort in _QUESTIONS.items() if self._story else ():
            if re.search(rf"(?<!{_LETTER}){words} +$", self._before):
                yield from offers.in_story(self._story, sort)
                return
        scenes = (line for line in self._around if isinstance(line, s.Scene))
        holes = (hole.name.text for scene in scenes for hole in scene.holes or ())
        yield from offers.plain(holes, Kind.Variable)
        yield from self._values()
        is_member = _OWNER.search(self._before)
        yield from offers.plain(_QUESTIONS if self._story and not is_member else (), Kind.Keyword)

    def _values(self) -> Iterator[Candidate]:
        if not self._has_rules:
            yield from offers.in_story(self._story, "variable")
            yield from offers.plain(("and", "or", "not", "true", "false"), Kind.Keyword)
            return
        if owner := _OWNER.search(self._before):
            whose = re.sub(r"['’]s$", "", owner[0].strip())
            kind = self._scope.you if whose == "your" else self._probe(whose).type.kind
            yield from offers.members(self._scope, kind)
            return
        begun = (self._before + self._word).lstrip()
        yield from (each for each in self._phrases("statement") if each.label.startswith(begun))
        yield from self._variables(self._probe(g.YOU))
        yield from offers.values(self._view.index, self._table, types.THING)
        yield from offers.plain(self._scope.words, Kind.EnumMember)
        yield from self._phrases("value")

    def _variables(self, reading: Reading) -> Iterator[Candidate]:
        known = reading.locals or {}
        yield from (
            Candidate(name, Kind.Variable, types.described(of)) for name, of in known.items()
        )
        yield from offers.in_story(self._story, "variable")
        if self._has_rules:
            yield from offers.members(self._scope, known[g.THIS].kind) if g.THIS in known else ()
            yield from offers.fields(self._scope.fields.values())

    def _phrases(self, use: Use, first: str = "") -> Iterator[Candidate]:
        found = offers.phrases(self._scope, use) if self._has_rules else ()
        return (each for each in found if each.label.startswith(first))

    def _probe(self, expression: str) -> Reading:
        """Compiles the file with a valid line here, to learn its type and the locals."""
        if not self._has_rules:
            return Reading()
        view, lines = self._view, list(self._view.document.lines)
        opening = "if" if s.If in self._block.lines else "while"
        lines[self.number - 1] = f"{self._indent}{opening} {expression}"
        index = view.index.with_texts({view.file: "\n".join(lines)})
        end = len(lines[self.number - 1]) + 1
        heard = index.readings.by_word.items()
        return next(
            (r for (at, _), r in heard if (at.line, at.end) == (self.number, end)), Reading()
        )
