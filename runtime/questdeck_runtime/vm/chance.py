"""The sources of chance. Every die, random pick and shuffle goes through a state's `chance`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod
from typing import Any

from questdeck_runtime.errors import PlayError
from questdeck_runtime.vm.position import Position


class Chance:
    """The usual source: dice show the state's `rolls`, and all else comes from its seed."""

    may_pause = False  # whether the loop asks `is_pausing` between blocks, which slows it

    def roll(self, s: Position, count: int, sides: int) -> Sequence[int]:
        faces = []
        for _ in range(count):
            if not s.rolls:
                faces.append(s.below(sides) + 1)
            elif 1 <= s.rolls[0] <= sides:
                faces.append(s.rolls[0])
                s.rolls = s.rolls[1:]
            else:
                raise PlayError(f"A d{sides} cannot roll {s.rolls[0]}: it rolls 1 to {sides}.")
        return faces

    def pick(self, s: Position, items: Sequence[Any]) -> Any:
        return items[s.below(len(items))]

    def shuffle(self, s: Position, pile: list[Any]) -> None:
        below = s.below
        for last in range(len(pile) - 1, 0, -1):
            other = below(last + 1)
            pile[last], pile[other] = pile[other], pile[last]

    def is_pausing(self) -> bool:
        return False


SEEDED = Chance()


class Odometer:
    """Goes through every combination of the outcomes that a piece of play asks for.

    Play it once in each round of `for _ in odometer`, and call `outcome` wherever luck decides.
    """

    def __init__(self) -> None:
        self._wheels: list[list[int]] = []  # each outcome, and how many there could be
        self.used = 0  # outcomes in this round so far

    def __iter__(self) -> Iterator[None]:
        wheels = self._wheels = []
        while True:
            self.used = 0
            yield
            del wheels[self.used :]
            while wheels and wheels[-1][0] == wheels[-1][1] - 1:
                wheels.pop()
            if not wheels:
                return
            wheels[-1][0] += 1

    def outcome(self, count: int) -> int:
        """From 0 to `count - 1`."""
        if self.used == len(self._wheels):
            self._wheels.append([0, count])
        self.used += 1
        return self._wheels[self.used - 1][0]

    @property
    def rarity(self) -> int:
        """This round has a chance of one in so many."""
        return prod([count for _, count in self._wheels[: self.used]])
