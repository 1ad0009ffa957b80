"""The places of a board and the ways between them."""

from __future__ import annotations

from collections import defaultdict

from questdeck_runtime.vm.things import Thing
from questdeck_runtime.vm.world import World

# A number rather than nothing, so that rules can compare distances without a special case.
NO_ROUTE = 9999


class Board:
    def __init__(self, world: World) -> None:
        exits: dict[Thing, set[Thing]] = defaultdict(set)
        neighbours: dict[Thing, set[Thing]] = defaultdict(set)
        for border in world.edition.borders:
            start, end = world.named(border.start), world.named(border.end)
            neighbours[start].add(end)
            neighbours[end].add(start)
            # A later border between the same two places replaces the earlier one.
            exits[start].discard(end)
            exits[end].discard(start)
            if border.crossing != "blocked":
                exits[start].add(end)
            if border.crossing == "open":
                exits[end].add(start)
        places = world.of_kind(world.edition.board_kind)
        self.exits = {place: _in_order(exits[place]) for place in places}
        self.neighbours = {place: _in_order(neighbours[place]) for place in places}
        self._distances: dict[Thing, dict[Thing, int]] = {}

    def steps(self, start: Thing, end: Thing) -> int:
        distances = self._distances.get(start)
        if distances is None:
            distances, queue = {start: 0}, [start]
            for place in queue:
                for onward in self.exits[place]:
                    if onward not in distances:
                        distances[onward] = distances[place] + 1
                        queue.append(onward)
            self._distances[start] = distances
        return distances.get(end, NO_ROUTE)


def _in_order(places: set[Thing]) -> tuple[Thing, ...]:
    return tuple(sorted(places, key=lambda place: place.key))
