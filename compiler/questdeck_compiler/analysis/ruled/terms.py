"""Turns expressions into sums of quantities, and conditions into tests on those sums.

Whatever cannot be taken apart is a quantity of its own, which `outside` gives its bounds.
"""

from __future__ import annotations

from msgspec import Struct
from msgspec.structs import replace

from questdeck_compiler.analysis import ranges as r
from questdeck_compiler.analysis.ranges import COMPARISONS, Range
from questdeck_compiler.analysis.ruled.effects import Keys, Surroundings, disturbs
from questdeck_compiler.analysis.ruled.outside import Outside
from questdeck_runtime.graph import nodes as g

NOTHING = r.NOTHING
_TRUE = r.opposite(r.union([r.ZERO, r.only(NOTHING)]))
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

    def __init__(self, around: Surroundings, outside: Outside) -> None:
        self.around, self._outside, self.code = around, outside, outside.code
        self.quantities: list[Quantity] = []
        self.shifting: Keys = frozenset()
        self._numbers: dict[object, int] = {}

    def quantity(self, node: g.Expression) -> int:
        if node not in self._numbers:
            bounds = self._bounds(node)
            declared = r.union(r.between(c.low, c.high) for c in self.around.changes.get(node, ()))
            usual = r.common(bounds, declared) or bounds
            self._numbers[node] = len(self.quantities)
            self.quantities.append(Quantity(node, bounds, usual, self.around.reads(node)))
        return self._numbers[node]

    def formula(self, node: g.Expression) -> Formula:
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
        passes = r.tested(self._bounds(call), _TRUE)
        chance = Test(Sum((), passes), _TRUE)
        holes = self.around.procedures[call.procedure][-1].signature.parameters
        numbers = [at for at, hole in enumerate(holes) if hole.type.name == "number"]
        open_holes = [at for at in numbers if not isinstance(call.arguments[at], g.Constant)]
        if passes != r.YES_OR_NO or len(open_holes) != 1:
            return chance
        before, (target, *after) = call.arguments[: open_holes[0]], call.arguments[open_holes[0] :]
        low, high = r.ends(self._bounds(target))
        if high - low > _MOST_TARGETS or high >= NOTHING:
            return chance
        each = (
            replace(call, arguments=(*before, g.Constant(n), *after)) for n in range(low, high + 1)
        )
        verdicts = dict(enumerate((r.tested(self._bounds(one), _TRUE) for one in each), low))
        if set(verdicts.values()) == {r.YES_OR_NO}:
            return chance
        sure = r.union(r.only(n) for n, verdict in verdicts.items() if verdict == r.only(1))
        open_to = r.union(r.only(n) for n, verdict in verdicts.items() if verdict == r.YES_OR_NO)
        value = self.sum(target)
        return any_of(self._test(value, sure), All((self._test(value, open_to), chance)))

    def sum(self, node: g.Expression) -> Sum:
        match node:
            case g.Constant() | g.Named() if not self._is_any_copy(node):
                return Sum((), r.only(self.code(node)))
            case g.Dice(count, sides):
                return Sum((), r.between(count, count * sides))
            case g.Unary("-", operand):
                return _plus(_ZERO, self.sum(operand), -1)
            case g.Binary("+" | "-", left, right):
                one, other = self.sum(left), self.sum(right)
                if not (self._is_text(one) or self._is_text(other)):
                    return _plus(one, other, 1 if node.operator == "+" else -1)
            case g.Binary("*", left, right):
                pair = self.sum(left), self.sum(right)
                for factor, other in (pair, pair[::-1]):
                    if not factor.terms and (times := r.single(factor.rest)) is not None:
                        return _plus(_ZERO, other, times)
            case g.Builtin("count", (g.Items(items),)):
                return Sum((), r.only(len(items)))
        return self._opaque(node)

    def item_of(self, source: g.Expression) -> Range:
        """One item, or nothing if the list may be empty."""
        return self._bounds(g.Builtin("first", (source,)))

    def _is_text(self, value: Sum) -> bool:
        parts = [value.rest, *[self.quantities[index].bounds for index, _ in value.terms]]
        return any(part[0][0] >= NOTHING for part in parts)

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
        return (
            r.ANYTHING
            if isinstance(node, g.Local) and node.name != g.YOU
            else self._outside.values(node)
        )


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
