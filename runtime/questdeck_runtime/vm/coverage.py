"""Which rules, cards and chapters play has touched, from the marks that a traced machine leaves."""

from __future__ import annotations

from typing import TYPE_CHECKING

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm import operations
from questdeck_runtime.vm.operations import Items
from questdeck_runtime.vm.things import Thing, Values, Zone
from questdeck_runtime.vm.visibility import EVERYONE

if TYPE_CHECKING:
    from questdeck_runtime.vm.machine import Machine
    from questdeck_runtime.vm.state import State

EXPECTED = "expect"


def modifier_mark(modifier: g.Modifier) -> str:
    return f"modifier:{modifier.origin[0]}:{modifier.origin[1]}"


def behaviour_marks(behaviour: g.Behaviour) -> set[str]:
    triggers = {f"trigger:{trigger.id}" for trigger in behaviour.triggers}
    return triggers | {modifier_mark(modifier) for modifier in behaviour.modifiers}


def watch_cards(machine: Machine, touched: set[str]) -> None:
    """Mark each card that comes into play or is turned face up."""

    def move(v: Values, things: Items, zone: Zone, index: int | None) -> None:
        operations.move(v, things, zone, index)
        if zone.in_play or zone.field.visibility == "public":
            _mark(things, touched)

    def shuffle(state: State, things: Items, zone: Zone) -> None:
        operations.shuffle(state, things, zone)
        if zone.in_play or zone.field.visibility == "public":
            _mark(things, touched)

    def set_seen(v: Values, things: Items, seats: int | None) -> None:
        operations.set_seen(v, things, seats)
        if seats == EVERYONE:
            _mark(things, touched)

    machine.program.names.update(move=move, shuffle=shuffle, set_seen=set_seen)


def watch_table(state: State, touched: set[str]) -> None:
    """Mark what is in use without lying in a zone, such as the place where someone stands."""
    world = state.machine.world
    for slot in world.card_slots:
        held = state.v[slot]
        if isinstance(held, Thing) and world.slot_fields[slot].visibility == "public":
            _mark((held,), touched)


def _mark(things: Items, touched: set[str]) -> None:
    touched.update([f"card:{thing.copies[0].key}" for thing in things])
