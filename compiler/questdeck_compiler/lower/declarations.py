"""The first pass over a layer: every name it declares goes into scope, so order never matters.

Under a story, card, test, action or rule, it may read only the lines that `cache/outlines.py`
keeps.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from questdeck_compiler.lower import fields, properties
from questdeck_compiler.lower.removed_cards import declare_removal
from questdeck_compiler.lower.scope import LONGEST_LINEAGE, Scope
from questdeck_compiler.lower.texts import every_line
from questdeck_compiler.lower.vocabulary import Vocabulary, plain_word
from questdeck_dsl import syntax
from questdeck_dsl.advice import RULESET_FORMS, form_of
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_dsl.spacing import spaced_line
from questdeck_runtime.graph import nodes as g

_CORE = (syntax.Use, syntax.Story, syntax.Kind, syntax.Card, syntax.Broken)
# The prelude's phrases that exist to be replaced. Shadowing one is legal, but is a mistake.
_HOOKS = ("set up the game", "take a turn", "finish the turn", "score of <player>")
L = TypeVar("L", bound=syntax.Line)


class Entry(NamedTuple):
    line: syntax.Line
    rule: str = ""  # the name of the rule that it is written under
    uses_ruleset: bool = False  # whether its file does


class DeclaredKind(NamedTuple):
    id: str
    line: syntax.Kind | syntax.KindExtension
    fields: list[tuple[g.Field, syntax.Line]]


class Declarations:
    def __init__(self, scope: Scope, entries: Sequence[Entry]) -> None:
        self.scope, self.report = scope, scope.report
        self.entries = list(self._flattened(entries))
        self.kinds: list[DeclaredKind] = []
        self.cards: list[tuple[str | None, str, syntax.Card]] = []  # no id for a duplicate
        self.stories: list[tuple[str | None, syntax.Story, bool]] = []
        self.rules: list[tuple[str, syntax.Rule]] = []
        self.fields: list[tuple[g.Field, syntax.Line]] = []
        self.procedures: list[tuple[g.Procedure, syntax.Action | syntax.Definition]] = []
        self.moments: list[tuple[g.Moment, syntax.Moment]] = []
        self._declare_kinds()
        self._declare_names()
        names = (name for line in self.lines(syntax.CardRemoval) for name in line.names)
        self.removals = [each for name in names if (each := declare_removal(scope, name))]
        self._declare_fields()
        if scope.has_rules:
            self._declare_phrases()

    def lines(self, sort: type[L]) -> list[L]:
        return [entry.line for entry in self.entries if isinstance(entry.line, sort)]

    def _flattened(self, entries: Sequence[Entry]) -> Iterator[Entry]:
        for entry in entries:
            line = entry.line
            if not self.scope.has_rules and not isinstance(line, _CORE):
                self._needs_ruleset(line)
                continue
            yield entry
            if isinstance(line, syntax.Rule):
                yield from (Entry(each, line.name.text, True) for each in line.body)

    def _needs_ruleset(self, line: syntax.Line) -> None:
        fix = "Start the file with `use` and a ruleset's name, or with a `ruleset` line."
        if isinstance(line, (syntax.Flags, syntax.Counter)):
            fix = "Indent it one step under its `story` line."
        self.report.doubtful.update(line.text.replace(",", " ").split())
        self.report.error("syntax", line.span, "This line needs a ruleset, or a story.", fix)

    def kind_named(self, name: syntax.Label, keywords: Sequence[str] = ()) -> str:
        """The kind's id, or "". `keywords` are also suggested if the name is unknown."""
        kinds = self.scope.kinds
        if name.text not in kinds:
            fix = (
                f"Declare it with `kind {name.text}`, or bring in its ruleset with `use`. If"
                " another file declares it, put a questdeck.yaml beside them; it may be empty."
            )
            message = f"No kind of card is called `{name.text}`."
            if self.scope.has_rules and name.text in RULESET_FORMS:
                message, fix = f"This `{name.text}` line is not complete.", form_of(name.text)
            self.report.unknown_thing("kind", name, message, [*kinds, *keywords], fix)
        return kinds.get(name.text, "")

    def _declare_kinds(self) -> None:
        scope = self.scope
        for line in self.lines(syntax.Kind):
            if kind := scope.declare("kind", line.name.text, line.name.span):
                scope.kinds[line.name.text] = kind
                scope.members[kind] = {}
                self.kinds.append(DeclaredKind(kind, line, []))
        for kind, declaration, _ in self.kinds:
            if isinstance(declaration, syntax.Kind) and declaration.parent is not None:
                parent = self.kind_named(declaration.parent)
                if kind in scope.lineage(parent):
                    message = f"The kind `{declaration.name.text}` descends from itself."
                    self.report.error("type", declaration.parent.span, message, "Remove `is a …`.")
                else:
                    scope.parents[kind] = parent
        for kind, declaration, _ in self.kinds:
            if len(scope.lineage(kind)) > LONGEST_LINEAGE:
                message = f"Kinds may descend from one another {LONGEST_LINEAGE} deep at most."
                self.report.error("limit", declaration.span, message, "Remove `is a …`.")
                del scope.parents[kind]
        # Sorted by their text, so that the order of files cannot affect play.
        extensions = self.lines(syntax.KindExtension)
        for each in sorted(extensions, key=lambda e: [*map(spaced_line, every_line([e]))]):
            if kind := self.kind_named(each.name):
                self.kinds.append(DeclaredKind(kind, each, []))

    def _declare_names(self) -> None:
        scope = self.scope
        for line, _, uses_ruleset in self.entries:
            match line:
                case syntax.Card():
                    card = scope.declare("card", line.name.text, line.name.span)
                    keywords = ("story",) if line.title else ("story", "kind")
                    self.cards.append((card, self.kind_named(line.kind, keywords), line))
                    if card is not None:
                        scope.cards[line.name.text] = (card, self.cards[-1][1])
                        if any(map(has_no_copies, line.body)):
                            scope.absent[card] = "has `copies: 0`"
                case syntax.Story():
                    story = scope.declare("story", line.name.text, line.name.span)
                    self.stories.append((story, line, not (uses_ruleset and scope.has_rules)))
                    if story is not None and uses_ruleset:
                        scope.stories[line.name.text] = story
                case syntax.Rule() if rule := scope.declare("rule", line.name.text, line.name.span):
                    scope.rules[line.name.text] = rule
                    self.rules.append((rule, line))
                case syntax.WordSet() if scope.declare("set of words", line.name.text, line.span):
                    scope.word_sets[line.name.text] = fields.word_type(scope, line.words)
                case syntax.Fixtures() if not scope.for_tests:
                    message, fix = (
                        "Fixtures are no part of the game.",
                        "Add `for tests only` above.",
                    )
                    self.report.error("syntax", line.span, message, fix)
                case syntax.Board():
                    scope.board = self.kind_named(line.kind) or scope.board
                case syntax.Header() if you := properties.stated(scope, line.body).get("you"):
                    named = (each for each in you.values or () if isinstance(each, syntax.Name))
                    scope.you = self.kind_named(next(named, you.name)) or scope.you

    def _declare_fields(self) -> None:
        scope = self.scope
        for kind, line, made in sorted(self.kinds, key=lambda each: len(scope.lineage(each.id))):
            for each in line.body:
                if not scope.has_rules and isinstance(
                    each, (*fields.FIELD_LINES[1:], syntax.Require)
                ):
                    self._needs_ruleset(each)
                    continue
                for field in fields.declared(scope, each):
                    inherited = scope.fields_of(kind).get(field.name)
                    if named := self._with_id(field, each, inherited, f"field of {kind}"):
                        scope.members[kind][field.name] = named
                        made.append((named, each))
        for each, _, _ in self.entries:
            for field in fields.declared(scope, each):
                if named := self._with_id(field, each, scope.fields.get(field.name), "name"):
                    scope.fields[field.name] = named
                    self.fields.append((named, each))

    def _with_id(
        self, field: g.Field, line: syntax.Line, old: g.Field | None, what: str
    ) -> g.Field | None:
        scope, span = self.scope, Span(*field.origin)
        if isinstance(line, syntax.ValueField) and line.replaces:
            if old is None or old.role != "value":
                message = f"There is no value `{field.name}` to replace."
                self.report.error("unknown-name", span, message, self._where_value_is(field.name))
            elif scope.declare(what, field.name, span, replacing=True):
                low, high = (field.low, field.high) if line.bounds else (old.low, old.high)
                return replace(old, origin=field.origin, low=low, high=high)
            return None
        if old is not None and old.origin[0] in scope.files:
            self.report.duplicate(span, f"The field `{field.name}`", old.origin)
            return None
        identifier = scope.declare(what, field.name, span)
        if identifier and old is not None:
            identifier = f"{field.name}~{scope.layer}"
        return replace(field, id=identifier) if identifier else None

    def _where_value_is(self, name: str) -> str:
        for kind, members in self.scope.members.items():
            if name in members and members[name].role == "value":
                return f"It belongs to a kind. Indent this line under `extend kind {kind}`."
            if name in members and members[name].role == "printed":
                return f"It is printed on each {kind}. Change it on one with `extend card`."
        return "Remove the word `replace`."

    def _declare_phrases(self) -> None:
        scope = self.scope
        for line, rule_name, _ in self.entries:
            rule = scope.rules.get(rule_name, "")
            if isinstance(line, syntax.Moment):
                words, signature = self._signature(line)
                if moment_id := scope.declare("moment", words, line.span):
                    personal = bool({"you", "your"} & set(words.split()))
                    moment = g.Moment(line.span, moment_id, signature, personal, rule=rule)
                    scope.moments[moment_id] = moment
                    scope.depths[f"moment {moment_id}"] = scope.depth + 1
                    self.moments.append((moment, line))
            elif isinstance(line, (syntax.Action, syntax.Definition)):
                self._declare_procedure(line, rule)
            phases = (each for each in every_line([line]) if isinstance(each, syntax.Phase))
            scope.phases.update(phase.name.text for phase in phases)
        scope.vocabulary = Vocabulary(
            scope.procedures.values(), scope.moments.values(), scope.depths, scope.you, scope.board
        )

    def _declare_procedure(self, line: syntax.Action | syntax.Definition, rule: str) -> None:
        scope, pure = self.scope, isinstance(line, syntax.Definition)
        words, signature = self._signature(line)
        result = fields.type_of(scope, line.result) if line.result else None
        old = scope.procedures.get(words) if line.replaces else None
        if line.replaces and old is None:
            message, fix = f"There is no `{words}` to replace.", "Remove the word `replace`."
            alike = [
                key for key in scope.procedures if _without_types(key) == _without_types(words)
            ]
            fix = f"Keep the types of its holes: `{alike[0]}`." if alike else fix
            self.report.unknown(line.span, words, message, () if alike else scope.procedures, fix)
        elif old is not None and not _same_use(scope, old, pure, result):
            message = f"This must be the same sort of phrase as the `{words}` that it replaces."
            fix = "Keep its `action` or `define`, and the type after its colon."
            self.report.error("type", line.span, message, fix)
        elif not line.replaces and words in _HOOKS and self._inherits(words):
            message = f"The game will never use this: it goes on using its own `{words}`."
            fix = "Start the line with `replace`, or give the phrase other words."
            warning = Diagnostic.warning("missing-replace", line.span, message, fix)
            self.report.diagnostics.append(warning)
        if words and (key := scope.declare("phrase", words, line.span, replacing=old is not None)):
            procedure = g.Procedure(line.span, key, signature, (), pure, result, rule=rule)
            scope.procedures[key] = procedure
            scope.depths.setdefault(key, scope.depth + 1)
            self.procedures.append((procedure, line))

    def _inherits(self, phrase: str) -> bool:
        known = self.scope.procedures.get(phrase)
        return known is not None and known.origin[0] not in self.scope.files

    def _signature(
        self, line: syntax.Action | syntax.Definition | syntax.Moment
    ) -> tuple[str, g.Signature]:
        """Its id, which is its wording with the holes' types, and its parts."""
        words: list[str] = []
        parts: list[str | g.Parameter] = []
        holes: dict[str, Span] = {}
        for part in line.signature:
            if isinstance(part, syntax.Name):
                words.append(plain_word(part.text))
                parts.append(part.text)
                continue
            name = part.name.text
            if name in holes or name in (g.YOU, g.THIS):
                self.report.duplicate(part.name.span, f"`{name}`", holes.get(name, line.span))
            holes[name] = part.span
            words.append(f"<{self.report.wording(part.type)}>")
            parts.append(g.Parameter(name, fields.type_of(self.scope, part.type)))
        if not any(isinstance(part, str) for part in parts):
            message, fix = "A phrase needs a word of its own.", "Add one outside the `< >`."
            self.report.error("syntax", line.span, message, fix)
            parts.append("#")
        return " ".join(words), g.Signature(tuple(parts))


def has_no_copies(line: syntax.Line) -> bool:
    return line.text.replace(" ", "") == "copies:0"


def _without_types(phrase_id: str) -> str:
    return re.sub("<[^>]*>", "<>", phrase_id)


def _same_use(scope: Scope, old: g.Procedure, pure: bool, result: g.Type | None) -> bool:
    if old.result is None or result is None:
        return old.pure == pure and old.result is result
    return old.pure == pure and scope.fits(result, old.result)
