"""An expression in words."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from typing import NamedTuple, Self, assert_never
from weakref import WeakKeyDictionary

from questdeck_compiler.english.grammar import fitted
from questdeck_compiler.english.markup import Markup, all_alternatives, marked_up
from questdeck_compiler.english.pieces import (
    Piece,
    Words,
    filled,
    joined,
    plain,
    spaced,
    with_article,
    words,
)
from questdeck_compiler.english.pieces import gettext_noop as _
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import is_count, sort_of
from questdeck_runtime.graph.builtins import BUILTINS
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.terms import plural_form

_OPERATORS = {
    "==": ("is", "is not"),
    "!=": ("is not", "is"),
    "<": ("is less than", "is at least"),
    "<=": ("is at most", "is more than"),
    ">": ("is more than", "is at most"),
    ">=": ("is at least", "is less than"),
}
_PRECEDENCE = {"or": 0, "and": 1, "+": 3, "-": 3, "*": 4}
# Built-in phrases that print differently from how they are typed. A second form is the negative.
_BUILTIN_TEMPLATES = {
    "count": ("the number of {0}",),
    "any": ("there are any {0}", "there are no {0}"),
    "empty": ("there are no {0}", "there are any {0}"),
    "first": ("the first of {0}",),
    "random": ("a random one of {0}",),
    "highest": ("the highest of {0}",),
    "lowest": ("the lowest of {0}",),
    "sum": ("the sum of {0}",),
    "steps": ("the distance from {0} to {1}",),
    "contents": ("{0}",),
    "just": ("{0}",),
    "in-words": ("{0}",),
    "joined": ("{0} and {1}",),
    "without": ("{0} other than {1}",),
    "either": ("{1} if {0}, or else {2}",),
}
_OPEN_BUILTINS = ("either", "remainder", "divide-up", "divide-down")
_EVER = {
    (True, True): _("you have been to {0}"),
    (True, False): _("you have not been to {0}"),
    (False, True): _("you have chosen {0}"),
    (False, False): _("you have not chosen {0}"),
}
_YOU = g.Local(g.YOU)
_WORDS: WeakKeyDictionary[Edition, frozenset[str]] = WeakKeyDictionary()


class Value(NamedTuple):
    """What a name stands for: its words, and its expression where that is known."""

    words: Words
    known: g.Expression | None = None


def _declared_words(edition: Edition) -> frozenset[str]:
    """A constant does not say whether it is a word, whose hyphens are spaces, or a text."""
    if edition not in _WORDS:
        fields = [field for kind in edition.kinds.values() for field in kind.fields]
        fields += (field for story in edition.stories.values() for field in story.variables)
        types = [field.type for field in (*fields, *edition.fields.values())]
        phrases = [each.signature for each in edition.moments.values()]
        phrases += (versions[-1].signature for versions in edition.procedures.values())
        types += (hole.type for each in phrases for hole in each.parameters)
        _WORDS[edition] = frozenset(word for each in types for word in (each.item or each).words)
    return _WORDS[edition]


def _is_open(node: g.Expression) -> bool:
    """Whether nothing in its words shows where it begins and ends."""
    return isinstance(node, g.Builtin) and node.name in _OPEN_BUILTINS


class Phrasing:
    """`names` says what locals stand for.

    `notes` are the variables that a book's reader keeps with a pencil. They are put in quotes, and
    a flag among them is "ticked".
    """

    def __init__(
        self,
        edition: Edition,
        names: Mapping[str, Value] | None = None,
        notes: Sequence[g.Field] = (),
    ) -> None:
        self.edition = edition
        self.speech = edition.speech
        self.names = names or {}
        self.within: tuple[str, ...] = ()  # the phrases whose wording is being filled in
        self._flags = {g.Variable(field.id) for field in notes if field.type.name == "flag"}
        self._notes = {
            field.id: self.speech.name(field.name)
            for field in notes
            if not is_count(g.Variable(field.id))
        }

    def say(self, template: str, *values: str | Words) -> Words:
        """Translates the whole template before filling it, so a translation can reorder values."""
        return filled(self.speech.fixed(template), *values)

    def the(self, name: str) -> Words:
        return self.say("the {0}", self.speech.name(name))

    def one(self, name: str) -> Words:
        if self.speech.is_translated:
            return self.say("a {0}", self.speech.name(name))
        return words(with_article(name))

    def listed(self, items: Sequence[g.Expression], last: str) -> Words:
        return joined([self.of(item) for item in items], last=f" {self.speech.fixed(last)} ")

    def with_names(self, names: Mapping[str, Value]) -> Self:
        """For an inner scope. It has no `notes`."""
        inner = copy(self)
        inner.names, inner._notes = {**self.names, **names}, {}
        return inner

    def is_note(self, node: g.Expression) -> bool:
        return isinstance(node, g.Variable) and node.id in self._notes

    def is_tick_box(self, node: g.Expression) -> bool:
        return self.is_note(node) and node in self._flags

    def value(self, node: g.Expression) -> Value:
        return Value(self.of(node), self._known(node))

    def of(self, node: g.Expression) -> Words:
        match node:
            case g.Constant(value=bool() as value):
                return self.say("yes" if value else "no")
            case g.Constant(value=str() as value):
                is_word = "-" in value and value in _declared_words(self.edition)
                return words(self.speech.value(spaced(value) if is_word else value))
            case g.Constant(value=value):
                return self.say("nothing") if value is None else words(str(value))
            case g.Dice(count, sides):
                return words(f"{count if count > 1 else ''}d{sides}")
            case g.Local(name) if name in self.names:
                return self.names[name].words
            case g.Local(name) if name in (g.YOU, g.THIS, "it"):
                return self.say(name)
            case g.Variable(key) if is_count(node):
                of_visits, subject = self._count(key)
                if of_visits:
                    return self.say(_("the number of times that you have been to {0}"), subject)
                return self.say(_("the number of times that you have chosen {0}"), subject)
            case g.Variable(key) if key in self._notes:
                return words(f"“{self._notes[key]}”")
            case g.Local(name) | g.Variable(name):
                return self.the(name.rpartition("/")[2])
            case g.Named(key):
                return self._named(key)
            case g.Member(owner, field):
                return self._owned(owner, self.speech.name(field))
            case g.Unary("-", operand):
                return words("-", self._side(operand, "*", binds=True))
            case g.Binary(operator, left, right) if operator in ("+", "-", "*"):
                sign = "×" if operator == "*" else operator
                last = self._side(right, operator, binds=operator == "-")
                return words(self._side(left, operator), f" {sign} ", last)
            case g.Unary() | g.Binary():
                return self.condition(node)
            case g.Items(items):
                return self.listed(items, "and") or self.say("none")
            case g.Each():
                return self._each(node)
            case g.OfKind(kind, source):
                if source:
                    return self.say("every {0} in {1}", self.speech.name(kind), self.of(source))
                return self.say("every {0}", self.speech.name(kind))
            case g.Builtin():
                return self._builtin(node, False)
            case g.Call():
                procedure = self.edition.procedures[node.procedure][-1]
                return self.phrase(procedure, [self.value(each) for each in node.arguments])
            case g.Responds(card, moment):
                return self.say("{0} can respond to “{1}”", self.of(card), moment)
            case g.Deferred():
                return self.condition(node.condition)
            case g.Text():
                return self.text(node)
            case _:
                assert_never(node)

    def condition(self, node: g.Expression, negated: bool = False) -> Words:
        match node:
            case g.Unary("not", operand):
                return self.condition(operand, not negated)
            case g.Binary("and" | "or" as operator, left, right):
                word = {"and": "or", "or": "and"}[operator] if negated else operator
                sides = [self._side(each, operator, negated) for each in (left, right)]
                return joined(sides, f" {self.speech.fixed(word)} ")
            case g.Binary("==" | "!=" as operator, g.Member(owner, field), g.Constant(None)):
                return self._having(owner, (operator == "==") != negated, self.one(field), field)
            case g.Binary(">=" | "<" as operator, g.Variable(key) as count, g.Constant(1)) if (
                is_count(count)
            ):
                of_visits, subject = self._count(key)
                return self.say(_EVER[of_visits, (operator == ">=") != negated], subject)
            case g.Binary(operator, left, right) if operator in _OPERATORS:
                return self._being(left, _OPERATORS[operator][negated], self._apart(right))
            case g.Member(owner, field):
                return self._being(owner, "is not" if negated else "is", self.speech.name(field))
            case g.Variable(key) if key in self._notes:
                template = _("{0} is not ticked") if negated else _("{0} is ticked")
                return self.say(template, self.of(node))
            case g.Variable() | g.Local():
                return self._being(node, "is not" if negated else "is", self.say("set"))
            case g.Builtin():
                return self._builtin(node, negated)
            case (
                g.Constant() | g.Dice() | g.Named() | g.Unary() | g.Binary() | g.Items() | g.Each()
                | g.OfKind() | g.Call() | g.Responds() | g.Deferred() | g.Text()
            ):  # fmt: skip
                return self._negative(self.of(node)) if negated else self.of(node)
            case _:
                assert_never(node)

    def phrase(self, declared: g.Procedure | g.Moment, values: Sequence[Value]) -> Words:
        """By its `says` text if it has one, and otherwise by its own wording."""
        names = (parameter.name for parameter in declared.signature.parameters)
        inside = self.with_names({})
        inside.names = dict(zip(names, values, strict=True))
        inside.within = (*self.within, declared.id)
        if declared.id not in self.within and (chosen := inside._wording(declared)):
            return inside.of(chosen)
        if declared.says is not None and declared.id not in self.within:
            said = inside.text(declared.says)
        else:
            parts = declared.signature.parts
            each = (
                part if isinstance(part, str) else inside.names[part.name].words for part in parts
            )
            said = joined([words(part) for part in each], " ")
        return tuple(p if p.phrase or p.card else p._replace(phrase=declared.id) for p in said)

    def text(self, text: g.Text) -> Words:
        parts: list[str | Words] = [""]  # a text, then a value and a text, and so on
        for part in text.parts:
            if isinstance(part, g.Plural):
                count = self._known(part.count)
                part = plural_form(part, isinstance(count, g.Constant) and count.value)
            if isinstance(part, str):
                parts[-1] = f"{parts[-1]}{part}"
            elif isinstance(part, Markup):
                parts += marked_up(part, self.text), ""
            elif isinstance(part, g.Alternatives):
                parts += self._alternatives(part, self.text), ""
            else:
                parts += self.of(part), ""
        for at in () if self.speech.is_translated else range(1, len(parts), 2):
            around = str(parts[at - 1]), words(parts[at]), str(parts[at + 1])
            parts[at - 1 : at + 2] = fitted(*around, opens=at == 1)
        return words(*filter(None, parts))

    def text_with_blanks(self, text: g.Text) -> Words:
        """For a book: a value that is known only in play stands in square brackets."""
        parts: list[str | Words] = []
        for part in text.parts:
            if isinstance(part, str | g.Plural):
                parts.append(self.text(g.Text("", (part,))))
            elif isinstance(part, Markup):
                parts.append(marked_up(part, self.text_with_blanks))
            elif isinstance(part, g.Alternatives):
                parts.append(self._alternatives(part, self.text_with_blanks))
            elif isinstance(part, g.Named | g.Constant):
                parts.append(self.of(part))
            elif (
                isinstance(part, g.Builtin)
                and part.name == "in-words"
                and self.is_note(part.arguments[0])
            ):
                parts.append(self.text_with_blanks(g.Text("", part.arguments)))
            elif isinstance(part, g.Variable) and part.id in self._notes:
                parts.append(f"[{self._notes[part.id]}]")
            else:
                parts += ["[", self.of(part), "]"]
        return words(*parts)

    def _alternatives(self, part: g.Alternatives, worded: Callable[[g.Text], Words]) -> Words:
        condition = self.condition(part.selector) if part.manner == "if" else ()
        return all_alternatives(part.manner, condition, list(map(worded, part.forms)), self.say)

    def _count(self, key: str) -> tuple[bool, Words]:
        """Whether a count is of visits, and the chapter or the option that it is about."""
        story = self.edition.stories[key.partition("/#")[0]]
        name = next(field.name for field in story.variables if field.id == key)
        if sort_of(key) not in ("visits", "visited"):
            return False, words(f"“{name}”")
        title = next(chapter.title for chapter in story.chapters if chapter.label == name)
        return True, words(f"“{title}”") if title else self.say("chapter {0}", name)

    def holds_a_place(self, field_id: str) -> bool:
        place = g.Type("thing", self.edition.board_kind or "#none")
        declared = (field for kind in self.edition.kinds.values() for field in kind.fields)
        return any(field.id == field_id and field.type == place for field in declared)

    def _wording(self, declared: g.Procedure | g.Moment) -> g.Expression | None:
        """For a `says` text, the words that a definition of a text answers with."""
        if not isinstance(declared, g.Procedure) or declared.says or len(self.within) < 2:
            return None
        match declared.body:
            case (g.Return(value=value),) if declared.result == g.Type("text"):
                while isinstance(value, g.Builtin) and value.name == "either":
                    value = self._alternative(value)
                return value
        return None

    def _alternative(self, node: g.Builtin) -> g.Expression | None:
        """With no card at hand, the one after `else`."""
        return node.arguments[2]

    def _known(self, node: g.Expression) -> g.Expression | None:
        if isinstance(node, g.Local) and node.name in self.names:
            return self.names[node.name].known
        return node

    def _named(self, key: str) -> Words:
        sort, name = key.partition(":")[::2]
        if sort == "story":
            return words(self.edition.stories[name].title)
        if sort == "chapter":
            return self.say("chapter {0}", name.rpartition("/")[2])
        return (Piece(self.edition.cards[key].title, card=key),)

    def _owned(self, owner: g.Expression, field: str) -> Words:
        known = self._known(owner)
        if known == _YOU:
            return self.say("your {0}", field)
        if known in (g.Local(g.THIS), g.Local("it")):
            return self.say("its {0}", field)
        said = self.of(owner)
        if plain(said).endswith("s") and not self.speech.is_translated:
            return words(said, "' ", field)
        return self.say("{0}'s {1}", said, field)

    def _side(
        self, node: g.Expression, operator: str, negated: bool = False, *, binds: bool = False
    ) -> Words:
        """If the operator `binds`, even a side of its own rank needs brackets."""
        if operator in ("and", "or"):
            said, is_turned = self.condition(node, negated), False
            while isinstance(node, g.Unary):
                node, is_turned = node.operand, not is_turned
            inner = node.operator if isinstance(node, g.Binary) else ""
            mixed = _is_open(node) or (inner in ("and", "or") and (inner == operator) == is_turned)
        else:
            rank = _PRECEDENCE.get(node.operator, 9) if isinstance(node, g.Binary) else 9
            said, mixed = self.of(node), _is_open(node) or rank < _PRECEDENCE[operator] + binds
        return words("(", said, ")") if mixed else said

    def _apart(self, node: g.Expression) -> Words:
        """In brackets, if the words beside it could be read as more of it."""
        is_test = isinstance(node, g.Binary | g.Unary) and node.operator not in ("+", "-", "*")
        return words("(", self.of(node), ")") if _is_open(node) or is_test else self.of(node)

    def _being(self, subject: g.Expression, verb: str, rest: str | Words) -> Words:
        if self._known(subject) == _YOU:
            return self.say(f"you {verb.replace('is', 'are', 1)} {{0}}", rest)
        return self.say(f"{{0}} {verb} {{1}}", self._apart(subject), rest)

    def _having(self, owner: g.Expression, lacks: bool, some: Words, field: str) -> Words:
        what = self.speech.name(field) if lacks else some
        if self._known(owner) == _YOU:
            return self.say("you have no {0}" if lacks else "you have {0}", what)
        return self.say("{0} has no {1}" if lacks else "{0} has {1}", self.of(owner), what)

    def _negative(self, said: Words) -> Words:
        """Negates the first verb that is in the table, or else the sentence as a whole."""
        verbs = {"is": "is not", "are": "are not", "may": "may not", "can": "cannot"}
        verbs |= {"have lost": "have not lost", "have": "do not have", "has": "does not have"}
        for index, piece in enumerate(() if self.speech.is_translated else said):
            found = None if piece.card else re.search(rf"\b({'|'.join(verbs)})\b", piece.text)
            if found:
                text = piece.text[: found.start()] + verbs[found[0]] + piece.text[found.end() :]
                return (*said[:index], piece._replace(text=text), *said[index + 1 :])
        return self.say("it is not so that {0}", said)

    def _each(self, node: g.Each) -> Words:
        inside = self.with_names({node.name: Value(self.say("it"), g.Local("it"))})
        chosen = self.of(node.source)
        if node.condition is not None:
            chosen = self.say("{0} (each only if {1})", chosen, inside.condition(node.condition))
        if node.value == g.Local(node.name):
            return chosen
        return self.say("{0} for each of {1}", inside.of(node.value), chosen)

    def _builtin(self, node: g.Builtin, negated: bool) -> Words:
        first = node.arguments[0] if node.arguments else _YOU
        verb = "is not" if negated else "is"
        match node.name, node.arguments:
            case "any" | "empty", (g.Builtin("contents", (g.Member(owner, field),)),):
                lacks = (node.name == "empty") != negated
                some = self.say("any {0}", self.speech.name(field))
                return self._having(owner, lacks, some, field)
            case "count", (
                g.Each(name, source, g.Binary("==", g.Local(tested), g.Named() as card)),
            ) if tested == name:
                return self.say("the number of {0} cards in {1}", self.of(card), self.of(source))
            case "is-a", (_, g.Constant(value=str() as kind)):
                return self._being(first, verb, self.one(kind))
            case "contains", (_, g.Items(items)):
                return self._being(first, verb, self.listed(items, "or"))
            case "contains", (_, among):
                return self._being(first, verb, self.say("among {0}", self.of(among)))
        said = [self.of(each) for each in node.arguments]
        if node.name == "either":
            said[:2] = (
                self._side(first, "or") if _is_open(first) else self.condition(first),
                self._apart(node.arguments[1]),
            )
        elif _is_open(node):
            said = [self._side(each, "*", binds=True) for each in node.arguments]
        forms = _BUILTIN_TEMPLATES.get(node.name) or BUILTINS[node.name].wordings[:1]
        holes = iter(range(len(said)))
        form = re.sub(r"<\w+>", lambda _: f"{{{next(holes)}}}", forms[-1 if negated else 0])
        whole = self.say(form, *said)
        return self._negative(whole) if negated and len(forms) == 1 else whole
