"""Expressions as a card prints them: in the ruleset's own words, or else in a player's idiom.

Idioms are English. A translated card keeps to the plain forms that its translator was given.
"""

from __future__ import annotations

from collections import defaultdict
from functools import lru_cache

from questdeck_compiler.english.expressions import Phrasing, Value
from questdeck_compiler.english.grammar import factored, is_plural, singular
from questdeck_compiler.english.pieces import Words, exposing, joined, plain, spaced, words
from questdeck_compiler.english.subject import THIS, Subject
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import walk

_YOU = g.Local(g.YOU)
_AMOUNTS = {
    "==": "exactly", "<": "fewer than", "<=": "at most", ">": "more than", ">=": "at least",
}  # fmt: skip
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


class CardPhrasing(Phrasing):
    def __init__(self, edition: Edition, subject: Subject | None = None) -> None:
        super().__init__(edition)
        self.subject = subject
        self.is_english = not self.speech.is_translated
        self._definitions = _definitions(edition)

    def of(self, node: g.Expression) -> Words:
        if said := self._defined(node):
            return said
        said = (self._value_idiom(node) if self.is_english else ()) or super().of(node)
        if isinstance(node, g.Call) and not self.edition.procedures[node.procedure][-1].says:
            return exposing(said, "phrase", node.procedure)
        return said

    def condition(self, node: g.Expression, negated: bool = False) -> Words:
        if not self.is_keyword(node) and (said := self._defined(node)):
            return self._negative(said) if negated else said
        said = self._condition_idiom(node, negated) or super().condition(node, negated)
        return exposing(said, "flag", node.id) if isinstance(node, g.Variable) else said

    def reminder(self, keyword: g.Expression) -> Words:
        return self._defined(keyword)

    def is_keyword(self, node: g.Expression) -> bool:
        """A `value` that is `no` until a card grants it."""
        return isinstance(node, g.Member) and any(
            field.role == "value"
            and field.type.name == "flag"
            and field.initial == g.Constant(False)
            for field in self._fields(node.field)
        )

    def is_counter(self, node: g.Expression) -> bool:
        return self.subject is not None and node == g.Member(THIS, self.subject.counter)

    def noun_of(self, held: g.Type) -> str:
        """What a value of the type is called, if anything."""
        if held.name == "word":
            return self._field_of_words(held.words)
        return held.kind

    def item_noun(self, source: g.Expression) -> str:
        """What one item of a list is called, if anything."""
        match source:
            case g.OfKind(kind):
                return kind
            case g.Builtin("exits" | "neighbours"):
                return self.edition.board_kind or "place"
            case g.Builtin("players" | "players-from"):
                return "player"
            case g.Builtin("contents" | "distinct" | "without", (inner, *_)):
                return self.item_noun(inner)
            case g.Each(name, inner, _, value) if value == g.Local(name):
                return self.item_noun(inner)
            case g.Member(field=key) | g.Variable(key):
                held = (each.type.item for each in self._fields(key) if each.type.item)
                return next(map(self.noun_of, held), "")
            case g.Items(items):
                listed = tuple(each.value for each in items if isinstance(each, g.Constant))
                return self._field_of_words(listed) if listed else ""
        return ""

    def one_of(self, source: g.Expression) -> Words:
        """Such as "an area", "one of your items" or "a ware from your hand"."""
        noun = self.item_noun(source)
        match source:
            case g.OfKind(source=None) | g.Items() if noun:
                return self.one(noun)
            case g.Items(items):
                return self.listed(items, "or") or words("nothing")
            case g.Builtin("exits", (place,)):
                return words(self.one(noun), " one step from ", self.of(place))
            case g.Builtin("neighbours", (place,)):
                return words(self.one(noun), " next to ", self.of(place))
            case g.Builtin("distinct", (inner,)):
                return self.one_of(inner)
            case g.Each(name, inner, test, value) if test and value == g.Local(name):
                if rest := self.qualifier(name, test):
                    return words(self.one_of(inner), " ", rest)
                inside = self.with_names({name: Value(words("it"), g.Local("it"))})
                return words(self.one_of(inner), " (only if ", inside.condition(test), ")")
        among = self.of(source)
        if noun and not is_plural(plain(among)):
            return words(self.one(noun), " from ", among)
        return words("one of ", among)

    def qualifier(self, name: str, test: g.Expression) -> Words:
        """A test of the local as words to follow a noun, such as "with no colour"; or nothing."""
        local = g.Local(name)
        if sum(each == local for each in walk(test)) != 1:
            return ()
        match positive(test):
            case g.Binary("!=", left, right) if left == local and right != g.Constant(None):
                return words("other than ", self.of(right))
            case g.Unary("not", g.Builtin("is-a", (left, g.Constant(str() as kind)))) if (
                left == local
            ):
                return words("other than ", self.one(kind))
            case g.Binary("==" | "!=" as sign, g.Member(owner, field), g.Constant(None)) if (
                owner == local
            ):
                return words("with ", f"no {spaced(field)}" if sign == "==" else self.one(field))
            case g.Binary(_, g.Member(owner)) | g.Builtin("contains", (g.Member(owner), _)) if (
                owner == local
            ):
                inside = self.with_names({name: Value(words("it"), g.Local("it"))})
                first, *rest = inside.condition(test)
                if first.text == "its ":
                    return words("whose ", tuple(rest))
        return ()

    def _field_of_words(self, listed: tuple[object, ...]) -> str:
        """The graph has no name for a set of words, but cards print one beside each."""
        alike = [f for f in self._fields() if f.role == "printed" and f.type.words == listed]
        return min(alike, key=lambda each: not each.required).name if alike else ""

    def _fields(self, key: str = "") -> list[g.Field]:
        declared = _all_fields(self.edition)
        return [each for each in declared if each.id == key] if key else declared

    def _defined(self, node: g.Expression) -> Words:
        """The `says` text of the definition that answers with just this."""
        if self.within or (definition := self._definitions.get(node)) is None:
            return ()
        return self.phrase(definition, ())

    def _alternative(self, node: g.Builtin) -> g.Expression | None:
        if self.subject is None:
            return super()._alternative(node)
        cards = [g.Local(name) for name, value in self.names.items() if value.known == THIS]
        holds = self.subject.settles(node.arguments[0], cards)
        return None if holds is None else node.arguments[1 if holds else 2]

    def _value_idiom(self, node: g.Expression) -> Words:
        match node:
            case g.Member(g.Named() as card, field) if self.holds_a_place(field):
                return words(self.the(field), " of ", self.of(card))
            case g.Builtin("random", (source,)):
                first, *rest = self.one_of(source)
                article, _, noun = first.text.partition(" ")
                if article in ("a", "an"):
                    return words(f"a random {noun}", tuple(rest))
        return ()

    def _condition_idiom(self, node: g.Expression, negated: bool) -> Words:
        match node:
            case g.Binary(sign, left, g.Constant(n) as size) if (
                sign in _OPPOSITES and type(n) is int
            ):
                amount = _AMOUNTS.get(_OPPOSITES[sign] if negated else sign)
                if self.is_counter(left):
                    return self.counters(f"this has {amount or 'other than'} {{0}} counters", size)
                if amount and self.is_english:
                    return self._amount(left, amount, size)
        if not self.is_english:
            return ()
        match node:
            case g.Binary("or") if not negated:
                tests = operands(node, "or")
                called = [each.procedure for each in tests if isinstance(each, g.Call)]
                if len(called) == len(tests) and len(set(called)) == 1:
                    return joined(factored([self.condition(each) for each in tests]), last=" or ")
            case g.Binary("==" | "!=" as sign, g.Local() as local, g.Constant(None)):
                missing = (sign == "==") != negated
                return words(self.of(local), " does not exist" if missing else " exists")
            case g.Binary("==" | "!=" as sign, left, right) if right == THIS:
                same = (sign == "==") != negated
                return self._being(left, "is", "this card" if same else "another card")
            case g.Builtin("any" | "empty" as name, (source,)):
                return self._presence(source, (name == "empty") != negated)
        return ()

    def counters(self, template: str, size: g.Expression) -> Words:
        one = size == g.Constant(1)
        return self.say(template.replace("counters", "counter") if one else template, self.of(size))

    def _amount(self, counted: g.Expression, amount: str, size: g.Constant) -> Words:
        match counted:
            case g.Builtin("count", (g.Builtin("contents", (g.Member(owner, field),)),)):
                noun, where = spaced(field), words()
                if not is_plural(noun):
                    noun, where = "cards", words(" in ", self.of(g.Member(owner, field)))
            case g.Member(owner, field) if is_plural(field):
                noun, where = spaced(field), ()
            case _:
                return ()
        some = words(f"{amount} {size.value} {singular(noun) if size.value == 1 else noun}", where)
        return self._having(owner, False, some, field)

    def _presence(self, source: g.Expression, lacks: bool) -> Words:
        match source:
            case g.Builtin("contents", (g.Member(field=key) | g.Variable(key) as zone,)) if (
                not is_plural(key)
            ):
                return self._being(zone, "is" if lacks else "is not", "empty")
            case g.Builtin("contents", (g.Variable(key),)):
                return words("there are ", "no " if lacks else "any ", spaced(key))
            case g.Each(name, inner, test, value) if test and value == g.Local(name):
                some = self.one_of(inner)
                if lacks and plain(some).startswith("one of "):
                    some = words("n", some)
                elif lacks or (isinstance(test, g.Binary) and test.operator in ("and", "or")):
                    return words("there is ", "not " if lacks else "", self.one_of(source))
                if sum(each == g.Local(name) for each in walk(test)) == 1:
                    return self.with_names({name: Value(some)}).condition(test)
        return ()


def positive(test: g.Expression) -> g.Expression:
    """`is not` as one comparison."""
    match test:
        case g.Unary("not", g.Binary("==", left, right)):
            return g.Binary("!=", left, right)
    return test


def operands(node: g.Expression | None, operator: str) -> list[g.Expression]:
    if isinstance(node, g.Binary) and node.operator == operator:
        return [*operands(node.left, operator), *operands(node.right, operator)]
    return [node] if node else []


@lru_cache(maxsize=8)
def _all_fields(edition: Edition) -> list[g.Field]:
    return [*(f for kind in edition.kinds.values() for f in kind.fields), *edition.fields.values()]


@lru_cache(maxsize=8)
def _definitions(edition: Edition) -> dict[g.Expression, g.Procedure]:
    """By their answers. An answer that two definitions share belongs to neither."""
    found = defaultdict(list)
    for *_, each in edition.procedures.values():
        if each.pure and each.says and not each.signature.parameters:
            match each.body:
                case (g.Return(value=g.Variable() | g.Member() | g.Binary() as answer),):
                    found[answer].append(each)
    return {answer: alike[0] for answer, alike in found.items() if len(alike) == 1}
