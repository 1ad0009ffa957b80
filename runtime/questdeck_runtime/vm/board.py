"""The places of a board and the borders and distances between them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from questdeck_runtime.vm.things import Thing
from questdeck_runtime.vm.world import World

if TYPE_CHECKING:
    from networkx import DiGraph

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
        self.distances = _Distances(self)

    @cached_property
    def network(self) -> DiGraph[Thing]:
        """An edge for each step that can be taken."""
        import networkx as nx  # Slow to import, and many games never ask for a distance.

        exits: dict[Thing, Iterable[Thing]] = dict(self.exits)
        return nx.DiGraph(exits)

    def steps(self, start: Thing, end: Thing) -> int:
        """The fewest steps, or `NO_ROUTE`."""
        return self.distances[start][end]


class _Row(dict[Thing, int]):
    def __missing__(self, end: Thing) -> int:
        return NO_ROUTE


class _Distances(dict[Thing, _Row]):
    """Those from a place are worked out once."""

    def __init__(self, board: Board) -> None:
        self._board = board

    def __missing__(self, start: Thing) -> _Row:
        import networkx as nx

        if start not in self._board.exits:
            raise KeyError(start)  # The interpreter reports this as a fault of the rule.
        row = self[start] = _Row(nx.single_source_shortest_path_length(self._board.network, start))
        return row


def _in_order(places: set[Thing]) -> tuple[Thing, ...]:
    return tuple(sorted(places, key=lambda place: place.key))
