"""Keeps the positions that set a record, since the depths of a game hold most of its parts."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from contextlib import suppress
from random import Random
from typing import Any

from questdeck_compiler.analysis.parts import Variant
from questdeck_compiler.analysis.play.archive import Archive, Cell
from questdeck_compiler.analysis.play.policy import pick
from questdeck_runtime.errors import RuleError
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.seats import score

_LEADERS = 4  # for each deal
_HANDED_ON = 2
_LARGEST_COUNT = 64
_SHARE_COUNTED = 0.3  # of turns: counting is slow, and a count usually lasts for several


class Frontier:
    def __init__(self, random: Random) -> None:
        self._random = random
        self.archive = Archive(random)
        self.archive.add(None, 0, None)
        self._gauges: dict[
            Machine, list[tuple[int, str]]
        ] = {}  # slots that count, and their fields
        self._records: dict[Variant, set[tuple[str, Any]]] = defaultdict(set)
        self._scores: dict[Variant, list[int]] = defaultdict(list)  # those seen, in order
        self._leaders: dict[object, list[tuple[int, Cell]]] = {}  # by table and seed

    def ranked(self, cell: Cell) -> Cell:
        """Once a turn: keep the position if it has a new count, or a high score for its deal."""
        state, start = cell.state, cell.trail.start
        twin, best = state.copy(), 0
        twin.observer = None
        with suppress(RuleError):
            best = max(score(twin, seat) for seat in range(state.machine.players))
        scores = self._scores[start.table.mission]
        place = bisect_left(scores, best)
        if scores[place : place + 1] != [best]:
            scores.insert(place, best)
        cell = cell._replace(standing=place / len(scores))
        leaders = self._leaders.setdefault(start[:2], [])
        if cell.standing > 0.3 and (not leaders or best > leaders[-1][0]):
            leaders[:] = [*leaders[1 - _LEADERS :], (best, cell)]
        known = self._records[start.table.mission]
        if self._random.random() < _SHARE_COUNTED and (new := self._counts(cell) - known):
            known |= new
            name, value = min(new, key=str)
            if type(value) is not int or value < _LARGEST_COUNT:
                self.archive.add((start.table.mission, name, value), 0, cell)
        return cell

    def _counts(self, cell: Cell) -> set[tuple[str, Any]]:
        v, machine = cell.state.v, cell.state.machine
        if machine not in self._gauges:
            self._gauges[machine] = [
                (slot, field.id)
                for slot, field in machine.world.slot_fields.items()
                if field.type.name in ("number", "flag", "zone") and slot != machine.turn_slot
            ]
        values = ((name, v[slot]) for slot, name in self._gauges[machine])
        return {(name, len(value) if type(value) is tuple else value) for name, value in values}

    def furthest(self) -> list[Cell]:
        """For each variant, the positions with the best scores in a few deals."""
        found: dict[Variant, list[Cell]] = defaultdict(list)
        bests = [each[-1] for each in self._leaders.values() if each]
        for _, cell in sorted(bests, key=lambda each: -each[0]):
            found[cell.trail.start.table.mission].append(cell)
        return [cell for cells in found.values() for cell in cells[:_HANDED_ON]]

    def leader(self) -> Cell | None:
        """The best of a few, by score, in one variant."""
        deals = [each for each in self._leaders.values() if each]
        if not deals:
            return None
        drawn: list[tuple[int, Cell]] = [
            pick(self._random, pick(self._random, deals)) for _ in range(8)
        ]
        mission = drawn[0][1].trail.start.table.mission
        rivals = (each for each in drawn if each[1].trail.start.table.mission == mission)
        return max(rivals, key=lambda each: each[0])[1]
