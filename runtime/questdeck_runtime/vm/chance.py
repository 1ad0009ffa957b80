"""The sources of chance. Every die, random pick and shuffle goes through a state's `chance`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod
from typing import Any

from questdeck_runtime.errors import PlayError
from questdeck_runtime.vm.position import Position
from questdeck_runtime.vm.things import Zone


class Chance:
    """The usual source: the state's `rolls` and `draws` first, and then its seed."""

    # Whether the loop asks `is_pausing` between blocks. A machine made with such a source also
    # ends a block after each use of luck. Both slow it.
    may_pause = False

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
        return items[_drawn(s, len(items)) if s.draws else s.below(len(items))]

    def shuffle(self, s: Position, pile: list[Any]) -> None:
        if s.draws:
            left = pile.copy()
            pile[:] = [left.pop(_drawn(s, len(left))) for _ in pile]
            return
        s.shuffle_by_seed(pile)

    def shuffle_zone(self, s: Position, zone: Zone, pile: list[Any]) -> None:
        self.shuffle(s, pile)

    def is_pausing(self) -> bool:
        return False


SEEDED = Chance()


def _drawn(s: Position, count: int) -> int:
    """The index that the next of the state's `draws` takes. A lone item uses none up."""
    if count == 1 or not s.draws:
        return s.below(count)
    if not 1 <= s.draws[0] <= count:
        raise PlayError(f"Item {s.draws[0]} cannot be drawn: there are {count} to draw from.")
    index, s.draws = s.draws[0] - 1, s.draws[1:]
    return index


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
