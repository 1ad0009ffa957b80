"""Packs the variables that matter at a step into one small integer.

Variables that never matter at the same step share bits, as registers do in a compiler. A starting
value is stored as zero, so zeroing its bits both forgets a variable and readies them for the next.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import prod

from questdeck_compiler.analysis.flow import Flow
from questdeck_compiler.analysis.liveness import find_liveness


class Packing:
    """`keep[step]` masks the bits that matter on arriving there; `needed` is as in `Liveness`.

    `most_values` is the most combinations that the counters which matter at one step can have.
    """

    def __init__(self, flow: Flow) -> None:
        liveness = find_liveness(flow)
        self.needed = liveness.needed
        self._variables = flow.variables
        self._slots: dict[str, tuple[int, int, int, int]] = {}  # shift, ones, low, starting code
        self.width = 0
        taken, keep = [0] * len(flow.steps), [0] * len(flow.steps)
        values = [1] * len(flow.steps)
        for variable, live in liveness.live.items():
            # The steps just before are reserved too, so that the bits arrive as zeros.
            reserved = live.union(*[liveness.before[index] for index in live])
            busy = 0
            for index in reserved:
                busy |= taken[index]
            mask = self._place(variable, busy)
            for index in reserved:
                taken[index] |= mask
            for index in live:
                keep[index] |= mask
            if (count := self._counts(variable)) > 1:
                for index in live:
                    values[index] *= count
        self.most_values = max(values) * prod(map(self._counts, liveness.everywhere))
        # Negative masks keep every higher bit without being as long as all of them.
        lasting = -1 << self.width
        for variable in liveness.everywhere:
            self._place(variable, (1 << self.width) - 1)
        self.keep = [
            mask | lasting if step.exits else 0 for mask, step in zip(keep, flow.steps, strict=True)
        ]

    def _counts(self, name: str) -> int:
        span = self._variables[name].high - self._variables[name].low
        return span + 1 if span > 1 else 1

    def _place(self, name: str, busy: int) -> int:
        variable = self._variables[name]
        bits = (variable.high - variable.low).bit_length()
        ones = (1 << bits) - 1
        shift = (~busy & (busy + 1)).bit_length() - 1  # the lowest free bit
        while clash := busy >> shift & ones:
            shift += clash.bit_length()
        self._slots[name] = (shift, ones, variable.low, variable.initial - variable.low)
        self.width = max(self.width, shift + bits)
        return ones << shift

    def mask(self, names: Iterable[str]) -> int:
        mask = 0
        for name in names:
            shift, ones, _, _ = self._slots[name]
            mask |= ones << shift
        return mask

    def pack(self, name: str, value: int) -> int:
        shift, _, low, start = self._slots[name]
        return ((value - low) ^ start) << shift

    def unpack(self, names: Iterable[str], packed: int) -> dict[str, int]:
        values = {}
        for name in names:
            shift, ones, low, start = self._slots[name]
            values[name] = ((packed >> shift & ones) ^ start) + low
        return values
