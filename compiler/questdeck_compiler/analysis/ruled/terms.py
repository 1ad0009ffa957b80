"""Turns expressions into sums of quantities, and conditions into tests on those sums.

Whatever cannot be taken apart is a quantity of its own. Words, cards and `nothing` have codes, far
from any number that a game uses, so that one sort of set serves them all.
"""

from __future__ import annotations

from typing import assert_never

from msgspec import Struct

from questdeck_compiler.analysis.ruled import ranges as r
from questdeck_compiler.analysis.ruled.answers import Answer, Answers
from questdeck_compiler.analysis.ruled.cast import readers
from questdeck_compiler.analysis.ruled.effects import Keys, Surroundings, disturbs, key_of
from questdeck_compiler.analysis.ruled.obtainable import why_never
from questdeck_compiler.analysis.ruled.ranges import COMPARISONS, Range
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

NOTHING = r.NOTHING
_TRUE = COMPARISONS["!="]
_MOST_TARGETS = 64  # values of an action's one open hole that are each tried


class Sum(Struct, frozen=True):
    """Each quantity times its factor, plus any one of `rest`: a constant, a roll or an answer."""

    terms: tuple[tuple[int, int], ...]
    rest: Range


class Quantity(Struct, frozen=True):
    """`usual` is its range when a chapter opens after a wait. `parts` are those of a sum."""

    expression: g.Expression
    bounds: Range
    usual: Range
    reads: Keys
    parts: tuple[tuple[int, int], ...] = ()


class Test(Struct, frozen=True):
    """`whole` is the quantity that remembers the answer, when the sum has several terms."""

    value: Sum
    wanted: Range
    whole: int | None = None


class Not(Struct, frozen=True):
    operand: Formula


class All(Struct, frozen=True):
    operands: tuple[Formula, ...]


Formula = Test | Not | All
ALWAYS = All(())


def any_of(*operands: Formula) -> Formula:
    return Not(All(tuple(map(Not, operands))))


def quantities_in(formula: Formula) -> list[int]:
    if isinstance(formula, Test):
        whole = [] if formula.whole is None else [formula.whole]
        return [quantity for quantity, _ in formula.value.terms] + whole
    operands = formula.operands if isinstance(formula, All) else (formula.operand,)
    return [quantity for operand in operands for quantity in quantities_in(operand)]


def is_condition(node: g.Expression) -> bool:
    if isinstance(node, g.Unary | g.Binary):
        return node.operator not in ("+", "-", "*")
    return isinstance(node, g.Builtin) and node.name in ("any", "empty", "contains")


class Terms:
    """Expressions must be simplified first. `shifting` is what the one in hand may itself write."""

    def __init__(self, around: Surroundings, story: g.Story) -> None:
        self.around, self._story = around, story
        self.answers = Answers(around, story, self.code, lambda: readers(around.graph, story))
        self.reasons: list[str] = []  # why parts of the conditions so far have only one answer
        self.quantities: list[Quantity] = []
        self.codes: dict[g.Expression, int] = {g.Constant(None): NOTHING}
        self.shifting: Keys = frozenset()
        self._numbers: dict[object, int] = {}

    def code(self, value: g.Constant | g.Named) -> int:
        if isinstance(value, g.Constant) and isinstance(value.value, int):
            return int(value.value)
        return self.codes.setdefault(value, NOTHING + len(self.codes))

    def quantity(self, node: g.Expression) -> int:
        if node not in self._numbers:
            bounds = self._bounds(node)
            declared = r.union(r.between(c.low, c.high) for c in self.around.changes.get(node, ()))
            usual = r.common(bounds, declared) or bounds
            self._numbers[node] = len(self.quantities)
            self.quantities.append(Quantity(node, bounds, usual, self.around.reads(node)))
        return self._numbers[node]

    def formula(self, node: g.Expression) -> Formula:
        if reason := why_never(self.around, self._story, node):
            self.reasons.append(reason)
            return Not(ALWAYS)
        match node:
            case g.Call() if not self.around.is_repeatable(node):
                return self._attempt(node)
            case g.Unary("not", operand):
                return Not(self.formula(operand))
            case g.Binary("and" | "or"):
                operands = [self.formula(each) for each in _chain(node)]
                return All(tuple(operands)) if node.operator == "and" else any_of(*operands)
            case g.Binary(operator, left, right) if operator in COMPARISONS:
                if any(self._is_any_copy(side) for side in (left, right)):
                    same = self._test(self._opaque(g.Binary("==", left, right)), _TRUE)
                    return same if operator == "==" else Not(same)
                difference = _plus(self.sum(left), self.sum(right), -1)
                return self._test(difference, COMPARISONS[operator])
            case g.Builtin("any" | "empty", (source,)):
                some = self._test(self.sum(g.Builtin("count", (source,))), COMPARISONS[">"])
                return some if node.name == "any" else Not(some)
            case g.Builtin("either", (condition, then, otherwise)):
                test = self.formula(condition)
                return any_of(
                    All((test, self.formula(then))), All((Not(test), self.formula(otherwise)))
                )
            case g.Builtin("contains", (item, g.Items(items))) if not any(
                map(self._is_any_copy, items)
            ):
                return any_of(*[self.formula(g.Binary("==", item, each)) for each in items])
        return self._test(self.sum(node), _TRUE)

    def _attempt(self, call: g.Call) -> Formula:
        """An action that answers yes or no, judged for each value of its one open number."""
        sums = [self.sum(argument) for argument in call.arguments]
        given = [self._given(node, each) for node, each in zip(call.arguments, sums, strict=True)]
        chance = Test(Sum((), r.YES_OR_NO), _TRUE)
        open_holes = [at for at, values in enumerate(given) if r.single(values) is None]
        low, high = r.ends(given[open_holes[0]]) if len(open_holes) == 1 else (0, r.FAR)
        answer = self.answers.of(call, tuple(given))
        passes = r.tested(answer.values, _TRUE)
        if passes != r.YES_OR_NO or high - low > _MOST_TARGETS:
            self._explain([answer])
            return Test(Sum((), passes), _TRUE)
        (hole,) = open_holes
        each = {
            value: self.answers.of(call, (*given[:hole], r.only(value), *given[hole + 1 :]))
            for value in range(low, high + 1)
        }
        verdicts = {value: r.tested(answer.values, _TRUE) for value, answer in each.items()}
        if set(verdicts.values()) == {r.YES_OR_NO}:
            return chance
        self._explain(list(each.values()))
        sure = r.union(r.only(value) for value in each if verdicts[value] == r.only(1))
        open_to = r.union(r.only(value) for value in each if verdicts[value] == r.YES_OR_NO)
        return any_of(self._test(sums[hole], sure), All((self._test(sums[hole], open_to), chance)))

    def _given(self, node: g.Expression, value: Sum) -> Range:
        if any(isinstance(part, g.Named) for part in walk(node)) and not value.terms:
            return r.ANYTHING  # A card's name may stand for any of its copies.
        total = value.rest
        for index, times in value.terms:
            total = r.added(total, self.quantities[index].bounds, times)
        return total

    def _explain(self, answers: list[Answer]) -> None:
        settled = [each for each in answers if r.single(r.tested(each.values, _TRUE)) is not None]
        if not settled or settled[0].total is None:
            return
        low, high = r.ends(settled[0].total[0])
        ends = [("worst", low), ("best", high)]
        totals = [f"the {word} total is {end}" for word, end in ends if abs(end) < NOTHING]
        cast = sorted(self.answers.readers)
        titles = [self.around.cards[card][0].title for card in cast if card in self.around.cards]
        who = titles[0] if len(cast) == len(titles) == 1 else "anyone who can read this"
        self.reasons.append(f"For {who}, with all that the game can give, {' and '.join(totals)}.")

    def sum(self, node: g.Expression) -> Sum:
        match node:
            case g.Constant() | g.Named() if not self._is_any_copy(node):
                return Sum((), r.only(self.code(node)))
            case g.Dice(count, sides):
                return Sum((), r.between(count, count * sides))
            case g.Unary("-", operand):
                return _plus(_ZERO, self.sum(operand), -1)
            case g.Binary("+" | "-", left, right):
                return _plus(self.sum(left), self.sum(right), 1 if node.operator == "+" else -1)
            case g.Binary("*", left, right):
                pair = self.sum(left), self.sum(right)
                for factor, other in (pair, pair[::-1]):
                    if not factor.terms and (times := r.single(factor.rest)) is not None:
                        return _plus(_ZERO, other, times)
            case g.Builtin("count", (g.Items(items),)):
                return Sum((), r.only(len(items)))
            case g.Builtin("count", (g.Builtin("contents", (zone,)),)):
                return self.sum(g.Builtin("count", (zone,)))
        return self._opaque(node)

    def item_of(self, source: g.Expression) -> Range:
        if not isinstance(source, g.Items):
            return r.ANYTHING
        items = [self.sum(item) for item in source.items]
        return r.union(r.ANYTHING if each.terms else each.rest for each in items) or r.only(NOTHING)

    def _is_any_copy(self, node: g.Expression) -> bool:
        return isinstance(node, g.Named) and self.around.has_copies(node.id)

    def _opaque(self, node: g.Expression) -> Sum:
        if not self.around.is_repeatable(node):
            return Sum((), self._bounds(node))
        index = self.quantity(node)
        if self.shifting and disturbs(self.shifting, self.quantities[index].reads):
            return Sum((), self.quantities[index].bounds)
        return Sum(((index, 1),), r.only(0))

    def _test(self, value: Sum, wanted: Range) -> Test:
        if len(value.terms) < 2:
            return Test(value, wanted)
        if value.terms[0][1] < 0:  # so that `a < b` and `b <= a` are about the same sum
            value, wanted = _plus(_ZERO, value, -1), r.solved(wanted, 0, -1)
        if value.terms not in self._numbers:
            whole: g.Expression = g.Constant(0)
            for index, times in value.terms:
                part = self.quantities[index].expression
                whole = g.Binary("+", whole, g.Binary("*", g.Constant(times), part))
            reads = frozenset().union(*[self.quantities[index].reads for index, _ in value.terms])
            self._numbers[value.terms] = len(self.quantities)
            self.quantities.append(Quantity(whole, r.ANYTHING, r.ANYTHING, reads, value.terms))
        return Test(value, wanted, self._numbers[value.terms])

    def _bounds(self, node: g.Expression) -> Range:
        match node:
            case g.Variable() | g.Member():
                key = key_of(node)
                return (
                    r.union(self._of_field(f, key) for f in self.around.fields[key]) or r.ANYTHING
                )
            case g.Builtin("count", (g.Builtin("players"),)):
                return r.between(1, None)
            case g.Builtin("count", (g.OfKind(kind, None),)):
                return r.between(int(self.around.always_has(kind)), None)
            case g.Builtin("count" | "position" | "steps"):
                return r.between(0, None)
            case g.Builtin("random", (source,)):
                return self.item_of(source)
            case g.Builtin("either", (_, *values)):
                return self.item_of(g.Items(tuple(values)))
            case g.Call():
                result = self.around.procedures[node.procedure][-1].result
                if result is not None and result.words:
                    answers = self.around.answers(node.procedure)
                    always = all(isinstance(a, g.Constant) and a.value is not None for a in answers)
                    return r.union([self._words(result), () if always else r.only(NOTHING)])
                if result and result.name == "number" and not self.around.is_repeatable(node):
                    given = [self._given(each, self.sum(each)) for each in node.arguments]
                    return self.answers.of(node, tuple(given)).values
                return r.YES_OR_NO if result and result.name == "flag" else r.ANYTHING
            case g.Unary() | g.Binary() | g.Builtin():
                return r.YES_OR_NO if is_condition(node) else r.ANYTHING
            case (
                g.Constant()
                | g.Dice()
                | g.Local()
                | g.Named()
                | g.Items()
                | g.Each()
                | g.OfKind()
                | g.Responds()
                | g.Deferred()
                | g.Text()
            ):
                return r.ANYTHING
            case _:
                assert_never(node)

    def _words(self, of: g.Type) -> Range:
        return r.union(r.only(self.code(g.Constant(word))) for word in of.words)

    def _of_field(self, field: g.Field, key: str) -> Range:
        if field.type.name == "flag":
            return r.YES_OR_NO
        if not field.type.words:
            return r.between(field.low, field.high)
        nothing = r.only(NOTHING) if self.around.may_be_nothing(key) else ()
        return r.union([self._words(field.type), nothing])


_ZERO = Sum((), r.only(0))


def _plus(left: Sum, right: Sum, times: int) -> Sum:
    factors = dict(left.terms)
    for index, factor in right.terms:
        factors[index] = factors.get(index, 0) + factor * times
    terms = tuple(sorted(term for term in factors.items() if term[1]))
    return Sum(terms, r.added(left.rest, right.rest, times))


def _chain(node: g.Binary) -> list[g.Expression]:
    operands: list[g.Expression] = []
    left: g.Expression = node
    while isinstance(left, g.Binary) and left.operator == node.operator:
        operands.append(left.right)
        left = left.left
    return [left, *reversed(operands)]
