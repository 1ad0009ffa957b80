"""Fits a play to content that was edited since, which may now ask more questions or fewer."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from questdeck_compiler.analysis.play.scripts import Move
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.state import State

_MOST_ADDED = 4  # moves, before one of the play's own


class Realigner:
    def __init__(self, graph: g.Graph) -> None:
        self._graph = graph

    @cached_property
    def _options(self) -> set[str]:
        nodes = walk(self._graph.content)
        return {node.id for node in nodes if isinstance(node, (g.Option, g.Pick))}

    def in_place_of(self, state: State, moves: Sequence[Move]) -> list[Move]:
        """The first of the moves, with any that must now come before it; or none, to skip it."""
        move, added = moves[0], list[Move]()
        if move.place_in(state) is None and move.option not in self._options:
            return [move]  # It was reworded, so its letter must do.
        while move.place_in(state) is None:
            if len(added) == _MOST_ADDED or not state.offered:
                return []
            # The question may only have come early, and have its answer further on.
            keys = [state.key(each) for each in range(len(state.offered))]
            added.append(next((each for each in moves if each.key in keys), Move(keys[0])))
            index, state = keys.index(added[-1].key), state.copy()
            state.observer, state.logging = None, False
            try:
                state.apply(index)
            except QuestdeckError:
                return added  # A fault that the edit brought in is worth showing.
        return [*added, move]
