"""Expressions as circuits: each bit of a result is a diagram over the bits of the variables."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, assert_never

from questdeck_compiler.analysis.symbolic.diagrams import Diagrams, States
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.story_core import OutsideStoryCore, RulesetExpression


class Number(NamedTuple):
    """`low` plus what the bits spell, least first. No real state takes it past `high`."""

    bits: Sequence[States]
    low: int
    high: int


class Arithmetic:
    """`leaf` gives the value of a variable or of a roll."""

    def __init__(self, diagrams: Diagrams, leaf: Callable[[g.Variable | g.Dice], Number]) -> None:
        self._diagrams = diagrams
        self._true, self._false = diagrams.true, diagrams.false
        self._leaf = leaf

    def holds(self, node: g.Expression) -> States:
        if type(node) is g.Binary:
            return self._binary_holds(node)
        if type(node) is g.Variable:
            return self._leaf(node).bits[0]
        if type(node) is g.Unary:
            return ~self.holds(node.operand)
        if type(node) is g.Constant:
            return self._true if node.value else self._false
        if isinstance(node, g.Builtin):
            condition, one, other = map(self.holds, node.arguments)
            return condition.ite(one, other)
        if isinstance(node, g.Dice | g.Text | RulesetExpression):
            raise OutsideStoryCore(node)
        assert_never(node)

    def _binary_holds(self, node: g.Binary) -> States:
        if node.operator in ("and", "or"):
            first, second = self.holds(node.left), self.holds(node.right)
            result = first & second if node.operator == "and" else first | second
            self._diagrams.charge(result)
            return result
        left, right = self.number(node.left), self.number(node.right)
        if node.operator in ("==", "!="):
            same = self.equal(left, right)
            return same if node.operator == "==" else ~same
        less = self.less(left, right) if node.operator in ("<", ">=") else self.less(right, left)
        return less if node.operator in ("<", ">") else ~less

    def number(self, node: g.Expression) -> Number:
        if type(node) is g.Constant:
            assert isinstance(node.value, int)
            return constant(int(node.value))
        if type(node) is g.Variable or type(node) is g.Dice:
            return self._leaf(node)
        if type(node) is g.Unary or type(node) is g.Binary:
            return self._operation(node)
        if isinstance(node, g.Builtin):
            return self._phrase(node)
        if isinstance(node, g.Text | RulesetExpression):
            raise OutsideStoryCore(node)
        assert_never(node)

    def _operation(self, node: g.Unary | g.Binary) -> Number:
        if node.operator not in ("+", "-", "*"):
            return Number([self.holds(node)], 0, 1)
        if type(node) is g.Unary:
            return self._negated(self.number(node.operand))
        left, right = self.number(node.left), self.number(node.right)
        if node.operator == "*":
            return self._product(left, right)
        return self._sum(left, right if node.operator == "+" else self._negated(right))

    def _phrase(self, node: g.Builtin) -> Number:
        if node.name == "either":
            one, other = map(self.number, node.arguments[1:])
            return self._chosen(self.holds(node.arguments[0]), one, other)
        top, divisor = map(self.number, node.arguments)
        result = None
        for value in range(divisor.low, divisor.high + 1):
            applies = self.equal(divisor, constant(value))
            self._diagrams.charge(applies)
            if value:
                part = self._divided(node.name, top, value)
                result = part if result is None else self._chosen(applies, part, result)
        assert result is not None
        return result

    def _divided(self, name: str, top: Number, divisor: int) -> Number:
        if divisor < 0:
            result = self._divided(name, self._negated(top), -divisor)
            return self._negated(result) if name == "remainder" else result
        if name == "divide-up":
            top = self._sum(top, constant(divisor - 1))
        # Long division of what lies above the greatest multiple that is not above `top.low`.
        least, most = top.low // divisor, top.high // divisor
        width = (top.high - least * divisor).bit_length()
        rest = self._add(top.bits, self._spell(top.low - least * divisor), width)
        quotient: list[States] = []
        for place in reversed(range((most - least).bit_length())):
            fits = ~self.less(Number(rest, 0, 2**width - 1), constant(divisor << place))
            taken = self._add(rest, self._spell(2**width - (divisor << place)), width)
            rest = [fits.ite(a, b) for a, b in zip(taken, rest, strict=True)]
            quotient.insert(0, fits)
        if name == "remainder":
            return Number(rest[: (divisor - 1).bit_length()], 0, divisor - 1)
        return Number(quotient, least, most)

    def _chosen(self, condition: States, one: Number, other: Number) -> Number:
        bits = [condition.ite(a, b) for a, b in self._aligned(one, other)]
        for bit in bits[-1:]:
            self._diagrams.charge(bit)
        return Number(bits, min(one.low, other.low), max(one.high, other.high))

    def equal(self, left: Number, right: Number) -> States:
        return self._diagrams.all_of(a.equiv(b) for a, b in self._aligned(left, right))

    def less(self, left: Number, right: Number) -> States:
        result = self._false
        for a, b in self._aligned(left, right):
            result = (a ^ b).ite(b, result)
        return result

    def between(self, number: Number, low: int, high: int) -> States:
        return ~(self.less(number, constant(low)) | self.less(constant(high), number))

    def stores(self, target: Number, value: Number) -> States:
        """That `target` is `value`, clamped to its bounds."""
        low, high = constant(target.low), constant(target.high)
        within = self.less(high, value).ite(self.equal(target, high), self.equal(target, value))
        return self.less(value, low).ite(self.equal(target, low), within)

    def _aligned(self, left: Number, right: Number) -> list[tuple[States, States]]:
        base = min(left.low, right.low)
        width = (max(left.high, right.high) - base).bit_length()
        a, b = (self._add(n.bits, self._spell(n.low - base), width) for n in (left, right))
        return list(zip(a, b, strict=True))

    def _spell(self, value: int) -> list[States]:
        return [self._true if value >> at & 1 else self._false for at in range(value.bit_length())]

    def _add(self, left: Sequence[States], right: Sequence[States], width: int) -> list[States]:
        padding = [self._false] * width
        if not (left and right):
            return [*left, *right, *padding][:width]
        bits, carry = [], self._false
        for a, b in zip([*left, *padding][:width], [*right, *padding], strict=False):
            differ = a ^ b
            bits.append(differ ^ carry)
            carry = differ.ite(carry, a)
            self._diagrams.charge(carry)
        return bits

    def _sum(self, left: Number, right: Number) -> Number:
        low, high = left.low + right.low, left.high + right.high
        return Number(self._add(left.bits, right.bits, (high - low).bit_length()), low, high)

    def _negated(self, number: Number) -> Number:
        # Flipping the bits of x gives -x - 1.
        span = number.high - number.low
        bits = self._add([~bit for bit in number.bits], self._spell(span + 1), span.bit_length())
        return Number(bits, -number.high, -number.low)

    def _product(self, left: Number, right: Number) -> Number:
        if len(left.bits) > len(right.bits):
            left, right = right, left
        total = self._times(right, left.low)
        for place, bit in enumerate(left.bits):
            part = self._times(right, 1 << place)
            low, high = min(part.low, 0), max(part.high, 0)
            bits = [bit.ite(a, b) for a, b in self._aligned(part, constant(0))]
            total = self._sum(total, Number(bits, low, high))
        return total

    def _times(self, number: Number, factor: int) -> Number:
        if factor < 0:
            return self._negated(self._times(number, -factor))
        low, high = number.low * factor, number.high * factor
        bits: list[States] = []
        for place in range(factor.bit_length()):
            if factor >> place & 1:
                shifted = [*[self._false] * place, *number.bits]
                bits = self._add(bits, shifted, (high - low).bit_length())
        return Number(bits, low, high)


def constant(value: int) -> Number:
    return Number((), value, value)
