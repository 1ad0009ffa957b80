"""Plays a witness that assumes something, by bringing that about as each chapter opens."""

from __future__ import annotations

from typing import Any

from msgspec.structs import replace

from questdeck_runtime.errors import PlayError
from questdeck_runtime.session.setup import Premise, Setup
from questdeck_runtime.session.steps import checked_value
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.narration import EntryKind
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, Zone


def start_assuming(machine: Machine, setup: Setup) -> State:
    state = Assuming(machine, setup.seed, setup.rolls, True)
    state.premises = setup.premises
    return machine.start_from(state, setup.story)


class Assuming(State):
    premises: tuple[Premise, ...] = ()
    opened = 0  # chapters

    def copy(self) -> State:
        twin = super().copy()
        twin.__class__ = Assuming
        return twin

    def say(self, kind: EntryKind, parts: tuple[Any, ...], cause: Thing | str | None) -> None:
        super().say(kind, parts, cause)
        self.opened += kind == "chapter"
        for premise in self.premises if kind == "chapter" else ():
            if premise.opening == self.opened:
                try:
                    self._bring_about(premise)
                except (KeyError, AttributeError):
                    raise PlayError(f"It can no longer be assumed that {premise.text}.") from None
                super().say("prose", (f"(Assuming that {premise.text}.)",), None)

    def _bring_about(self, premise: Premise) -> None:
        world = self.machine.world
        for key, value in premise.values:
            if isinstance(value, tuple):
                self._fill(world.zones[key], tuple(world.things[each] for each in value))
            elif key in world.slots:
                slot = world.slots[key]
                self.v[slot] = checked_value(world, world.slot_fields[slot], value)
            else:  # What is printed on a card. No other game shares this one's cards.
                owner, _, name = key.rpartition(".")
                thing, attribute = world.things[owner], world.attribute(name)
                field = getattr(thing, f"{attribute}_field")
                if field.role != "printed":
                    raise KeyError(key)
                setattr(thing, attribute, checked_value(world, replace(field, role="state"), value))
        world.note_what_is_in_play(self.v)

    def _fill(self, zone: Zone, things: tuple[Thing, ...]) -> None:
        v = self.v
        for thing in v[zone.slot]:
            if v[thing.at] is zone:
                v[thing.at] = None
        v[zone.slot] = things
        for thing in things:
            v[thing.at] = zone
