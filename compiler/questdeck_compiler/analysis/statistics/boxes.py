"""A box is a set of values for each variable, held as one integer with a bit for each value.

So `&` gives what two boxes share, and `|` the least box that holds both. A state is a box with one
value for each variable.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import reduce
from math import prod
from operator import or_
from typing import NamedTuple

from questdeck_compiler.analysis import ranges as r
from questdeck_compiler.analysis.flow import Variable

# A wide counter has bits only for the values near those that the story writes of it. Its first and
# last bits stand for all the values beyond them too.
_MOST_VALUES = 4096


class Field(NamedTuple):
    """Its first bit stands for `base`. A state has a wide counter in binary too, at `digits`."""

    shift: int
    size: int
    base: int
    mask: int
    digits: int = 0


class Boxes:
    def __init__(
        self, variables: Mapping[str, Variable], written: Mapping[str, set[int]], margin: int
    ) -> None:
        self.variables = variables
        self.fields: dict[str, Field] = {}
        self._names: dict[int, str] = {}  # by the bit length of the carry out of each field
        self.width = self.full = self._carries = 0
        for name, each in variables.items():
            near = [each.clamp(value) for value in (each.initial, *written.get(name, ()))]
            base = each.clamp(max(min(near) - margin, each.initial - _MOST_VALUES // 2))
            size = min(each.clamp(max(near) + margin) - base + 1, _MOST_VALUES)
            self.fields[name] = Field(self.width, size, base, (1 << size) - 1 << self.width)
            self.full |= self.fields[name].mask
            self._carries |= 1 << self.width + size
            self.width += size + 1
            self._names[self.width] = name
        self.flags = hull(field.mask for field in self.fields.values() if field.size <= 2)
        self._held = {name: field.mask for name, field in self.fields.items()}
        for name, each in variables.items():
            if each.high - each.low >= self.fields[name].size:
                self.fields[name] = self.fields[name]._replace(digits=self.width)
                length = (each.high - each.low).bit_length()
                self._held[name] |= (1 << length) - 1 << self.width
                self.width += length
        self.start = hull(self.holding(name, each.initial) for name, each in variables.items())
        self._ranges: dict[tuple[str, int], r.Range] = {}

    def mask(self, names: Iterable[str]) -> int:
        """All the bits that a box or a state has for them."""
        return hull(self._held[name] for name in names)

    def is_empty(self, box: int) -> bool:
        return box + self.full & self._carries != self._carries

    def names_in(self, bits: int) -> Iterator[str]:
        carries = bits + self.full & self._carries
        while length := carries.bit_length():
            yield self._names[length]
            carries ^= 1 << length - 1

    def values(self, name: str, box: int) -> r.Range:
        shift, size, base, mask, _ = self.fields[name]
        bits = (box & mask) >> shift
        if (name, bits) not in self._ranges:
            variable, stretches = self.variables[name], []
            for first, last in r.runs_of_bits(bits):
                high = variable.high if last == size - 1 else base + last
                stretches.append((base + first if first else variable.low, high))
            self._ranges[name, bits] = tuple(stretches)
        return self._ranges[name, bits]

    def bits(self, name: str, values: r.Range) -> int:
        """A value beyond the variable's bounds counts as the nearest bound."""
        shift, size, base, _, _ = self.fields[name]
        bits = 0
        for low, high in values:
            first, last = (min(max(end - base, 0), size - 1) for end in (low, high))
            bits |= (2 << last) - (1 << first)
        return bits << shift

    def narrowed(self, box: int, name: str, wanted: r.Range) -> int:
        return box & ~self.fields[name].mask | self.bits(
            name, r.common(self.values(name, box), wanted)
        )

    def holding(self, name: str, value: int) -> int:
        """A state's bits for one variable."""
        digits = self.fields[name].digits
        return self.bits(name, r.only(value)) | (
            digits and value - self.variables[name].low << digits
        )

    def value(self, name: str, state: int) -> int:
        shift, _, base, mask, digits = self.fields[name]
        if digits:
            return ((state & self._held[name]) >> digits) + self.variables[name].low
        return (state & mask).bit_length() - 1 - shift + base

    def share(self, box: int, within: int) -> Fraction:
        """How much of another box it holds."""
        masks = [self.fields[name].mask & within for name in self.names_in(within & ~box)]
        return Fraction(prod((box & m).bit_count() for m in masks), prod(map(int.bit_count, masks)))

    def simplified(self, boxes: Iterable[int], within: int) -> list[int]:
        """The same states `within` a box. Two that differ in one variable alone become one."""
        kept: list[int] = []
        for box in sorted(boxes, key=lambda box: -(box & within).bit_count()):
            real = box & within
            for at, other in enumerate(kept):
                if real & other == real:
                    break
                differing = (box ^ other) + self.full & self._carries
                if not differing & differing - 1:
                    kept[at] |= box
                    break
            else:
                kept.append(box)
        return kept


def hull(boxes: Iterable[int]) -> int:
    return reduce(or_, boxes, 0)


def each_bit(bits: int) -> Iterator[int]:
    while bits:
        yield (lowest := bits & -bits)
        bits ^= lowest
