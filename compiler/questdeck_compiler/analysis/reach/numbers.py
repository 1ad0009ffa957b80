"""Sets of numbers as bit masks, to and from the ranges that do their arithmetic."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable

from questdeck_compiler.analysis import ranges as r
from questdeck_runtime.graph import nodes as g

_SMALL = range(-16, 65)


class Numbers:
    """Each small or written number has a bit of its own, and each gap between two has one."""

    def __init__(self, written: Iterable[int], first_bit: int) -> None:
        exact = {sign * n for n in written if abs(n) < r.NOTHING for sign in (1, -1)}.union(_SMALL)
        self._starts = starts = sorted({-r.FAR, *exact, *[n + 1 for n in exact]})
        self._ends = [*[start - 1 for start in starts[1:]], r.FAR]
        self._first = first_bit
        self._ranges: dict[int, r.Range] = {}
        self.all = self.of(r.ANYTHING)
        self.wide = sum(self.only(start) for start in starts if start not in exact)

    def only(self, number: int) -> int:
        return 1 << self._first + bisect_right(self._starts, number, 1) - 1

    def between(self, low: int, high: int) -> int:
        return (self.only(high) << 1) - self.only(low) if low <= high else 0

    def of(self, values: r.Range) -> int:
        mask = 0
        for low, high in values:
            mask |= self.between(low, high)
        return mask

    def range(self, mask: int) -> r.Range:
        """The numbers among the values."""
        mask &= self.all
        if mask not in self._ranges:
            runs = r.runs_of_bits(mask >> self._first)
            self._ranges[mask] = tuple([(self._starts[a], self._ends[b]) for a, b in runs])
        return self._ranges[mask]

    def clamped(self, mask: int, field: g.Field) -> int:
        if field.low is None or field.high is None or not mask & self.all:
            return mask
        values = self.range(mask)
        if field.low <= values[0][0] and values[-1][1] <= field.high:
            return mask
        return mask & ~self.all | self.of(r.clamped(values, ((field.low, field.high),)))

    def widened(self, old: int, new: int) -> int:
        """Both, and all further numbers in each direction that `new` goes beyond `old`."""
        if not (old & self.all and new & self.all & ~old):
            return old | new
        (low, high), (least, most) = r.ends(self.range(old)), r.ends(self.range(new))
        span = self.between(low if low <= least else -r.FAR, high if most <= high else r.FAR)
        return old | new | span
