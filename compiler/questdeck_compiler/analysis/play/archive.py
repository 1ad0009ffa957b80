"""Keeps positions to go on from, and picks the next: near a target, and seldom tried."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from itertools import filterfalse
from random import Random
from typing import Any, NamedTuple

from questdeck_compiler.analysis.play.policy import pick
from questdeck_compiler.analysis.play.scripts import Trail
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Handle, Thing

_KEPT = 8  # in a group
_MOST_EXACT = 20_000
_COMPARED = 40  # groups, for one pick


class Cell(NamedTuple):
    """A position, and how it was reached. The state is never changed."""

    state: State
    trail: Trail
    shuffles: tuple[frozenset[Thing], ...] = ()  # the cards in each shuffle so far
    latest: Mapping[str, Thing] = {}  # of each kind, the card that was last moved or turned up
    standing: float = 0  # from 0 to 1: how the best score at this turn ranked among those seen


class Group:
    """Positions that are alike as far as the target goes. None stands for a new game."""

    def __init__(self, distance: float, step: int) -> None:
        self.distance = distance
        self.step = step  # the last of the story's chapters and jumps that was met
        self.cells: list[Cell | None] = []
        self.untried: list[Cell | None] = []
        self.tries = 0.0


class Archive:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._groups: dict[Hashable, Group] = {}
        self._listed: list[Group] = []

    def add(self, key: Hashable, distance: float, cell: Cell | None, step: int = 0) -> None:
        if cell is not None and not cell.state.offered:
            return
        group = self._groups.get(key)
        if group is None:
            self._listed.append(group := self._groups.setdefault(key, Group(distance, step)))
        keep(self._random, group.cells, cell, _KEPT)
        keep(self._random, group.untried, cell, _KEPT)
        group.tries = max(group.tries - 0.15, 0)

    def next(self) -> tuple[Group, Cell | None]:
        random, groups = self._random, self._listed
        if len(groups) > _COMPARED:
            groups = groups[-_COMPARED // 4 :] + [pick(random, groups) for _ in range(_COMPARED)]
        group = min(
            groups,
            key=lambda g: (
                (1 + g.tries) * (1 + g.distance) * (1 + g.distance / 3) * (0.5 + random.random())
            ),
        )
        group.tries += 1
        return group, group.untried.pop() if group.untried else pick(random, group.cells)

    def sample(self) -> Cell | None:
        cell: Cell | None = (
            pick(self._random, pick(self._random, self._listed).cells) if self._listed else None
        )
        return cell


class Novelty:
    """Tells which of the values that signs or slots take are new, once they are blurred."""

    def __init__(self) -> None:
        self._blurred: set[tuple[int, Hashable]] = set()
        self._exact: set[tuple[int, Any]] = set()  # Most values recur, and blurring is slow.

    def new_among(self, values: Iterable[tuple[int, Any]]) -> list[tuple[int, Hashable]]:
        if len(self._exact) > _MOST_EXACT:
            self._exact.clear()
        new = []
        for each in filterfalse(self._exact.__contains__, values):
            self._exact.add(each)
            if (fact := (each[0], blurred(each[1]))) not in self._blurred:
                self._blurred.add(fact)
                new.append(fact)
        return new


def keep(random: Random, kept: list[Any], item: object, most: int) -> None:
    """When the list is full, any but its first item makes way."""
    if len(kept) >= most:
        del kept[pick(random, range(1, len(kept)))]
    kept.append(item)


def blurred(value: Any) -> Hashable:
    """Lists by their length, copies by their card, and large numbers by their size."""
    if type(value) is int:
        return value if -24 < value < 24 else (value.bit_length(), value >> value.bit_length() - 3)
    if isinstance(value, tuple):
        return min(len(value), 16)
    if isinstance(value, Thing):
        return value.copies[0].key
    plain: Hashable = value.key if isinstance(value, Handle) else value
    return plain
