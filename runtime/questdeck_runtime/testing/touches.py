"""Notes which rules, cards and chapters play has touched, for `test --coverage`."""

from __future__ import annotations

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.observer import Observer
from questdeck_runtime.vm.routines import Routine
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, Zone

EXPECTED = "expect"


def modifier_mark(modifier: g.Modifier) -> str:
    return f"modifier:{modifier.origin[0]}:{modifier.origin[1]}"


def behaviour_marks(behaviour: g.Behaviour) -> set[str]:
    triggers = {f"trigger:{trigger.id}" for trigger in behaviour.triggers}
    return triggers | {modifier_mark(modifier) for modifier in behaviour.modifiers}


class Touches(Observer):
    """A card is touched when it comes into play, or lies or is turned face up."""

    def __init__(self) -> None:
        self.touched: set[str] = set()

    def routine_began(self, s: State, routine: Routine) -> None:
        self.touched.add(routine.id)
        if routine.rule:
            self.rule_cited(s, routine.rule)

    def rule_cited(self, s: State, rule: str) -> None:
        self.touched.add(f"rule:{rule}")

    def modifier_applied(self, s: State, modifier: g.Modifier) -> None:
        self.touched.add(modifier_mark(modifier))

    def expectation_reached(self, s: State, node: g.Expect) -> None:
        self.touched.add(EXPECTED)

    def cards_moving(self, s: State, things: tuple[Thing, ...], zone: Zone) -> None:
        if zone.in_play or zone.field.visibility == "public":
            _mark(things, self.touched)

    def cards_turning_up(self, s: State, things: tuple[Thing, ...]) -> None:
        _mark(things, self.touched)


def watch_table(state: State, touched: set[str]) -> None:
    """Mark what is in use without lying in a zone, such as the place where someone stands."""
    world = state.machine.world
    for slot in world.card_slots:
        held = state.v[slot]
        if isinstance(held, Thing) and world.slot_fields[slot].visibility == "public":
            _mark((held,), touched)


def _mark(things: tuple[Thing, ...], touched: set[str]) -> None:
    touched.update([f"card:{thing.copies[0].key}" for thing in things])
