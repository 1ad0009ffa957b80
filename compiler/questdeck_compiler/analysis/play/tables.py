"""The tables that a game can start at, and a machine for each."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from questdeck_compiler.analysis.parts import Variant
from questdeck_compiler.analysis.play.scripts import Script, Table
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.vm.chance import Chance
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.observer import Observer
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.world import World


class Dealer:
    """Makes each machine once."""

    def __init__(self, graph: g.Graph, chance: Chance, observer: Observer) -> None:
        self.graph, self._chance, self._observer = graph, chance, observer
        self._machines: dict[tuple[Variant, int], Machine] = {}

    def machine(self, mission: Variant, players: int) -> Machine:
        if (mission, players) not in self._machines:
            self._machines[mission, players] = Machine(
                self.graph,
                mission=mission,
                players=players,
                chance=self._chance,
                observer=self._observer,
            )
        return self._machines[mission, players]

    def state(self, start: Script) -> State:
        """Before the setup."""
        table = start.table
        state = State(self.machine(table.mission, table.players), start.seed, (), True)
        state.draws = start.draws
        for name, value in table.settings:
            slot, state.v[slot] = state.machine.world.setting(name, value)
        return state


def seat_counts(graph: g.Graph, mission: Variant) -> range:
    fewest, most = Edition(graph, mission).players
    return range(fewest, most + 1)


def other_values(world: World) -> dict[str, list[str] | None]:
    """What each setting may be besides its default; None for a number or a text."""
    found: dict[str, list[str] | None] = {}
    for field in world.edition.fields.values():
        if field.role != "setting":
            continue
        if field.type.name == "flag":
            values = ["yes", "no"]
        elif field.type.name == "thing":
            values = [thing.key for thing in world.of_kind(field.type.kind)]
        elif field.type.words:
            values = list(field.type.words)
        else:
            found[field.name] = None
            continue
        default = world.initial[world.slots[field.id]]
        found[field.name] = [v for v in values if world.setting(field.name, v)[1] != default]
    return found


def with_each_setting(table: Table, values: dict[str, list[str] | None]) -> Iterator[Table]:
    """The defaults first."""
    options = [[None, *((name, value) for value in each or ())] for name, each in values.items()]
    for chosen in product(*options):
        yield table._replace(settings=tuple(filter(None, chosen)))
