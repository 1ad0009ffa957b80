"""Machines shared between checks: laying a game out takes longer than most checks do."""

from __future__ import annotations

from questdeck_compiler.analysis.setups import Shortages
from questdeck_runtime.graph.nodes import Graph
from questdeck_runtime.vm.machine import Machine

# For one graph at a time. Graphs are told apart by identity, since hashing one is slow.
_machines: dict[tuple[str | None, int | None], Machine] = {}


def table(graph: Graph, mission: str | None, players: int | None = None) -> Machine:
    """With no `players`, for the fewest that the mission allows."""
    if any(machine.graph is not graph for machine in _machines.values()):
        _machines.clear()
    if (mission, players) not in _machines:
        machine = Machine(graph, mission=mission, players=players, observer=Shortages())
        _machines[mission, players] = _machines.setdefault((mission, machine.players), machine)
    return _machines[mission, players]
