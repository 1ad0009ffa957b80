"""Plays a witness that assumes something, by bringing that about as each chapter opens."""

from __future__ import annotations

from msgspec.structs import replace

from questdeck_runtime.errors import PlayError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.session.setup import Premise
from questdeck_runtime.session.steps import checked_value
from questdeck_runtime.vm.observer import Observer
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, Zone


class Premises(Observer):
    """Never changes, since copies of a state share it. `opened` counts the chapters so far."""

    def __init__(self, premises: tuple[Premise, ...], opened: int = 0) -> None:
        self._premises, self._opened = premises, opened

    def chapter_opened(self, s: State, chapter: g.Chapter, you: Thing | None) -> None:
        opened = self._opened + 1
        s.observer = Premises(self._premises, opened)
        for premise in self._premises:
            if premise.opening == opened:
                try:
                    _bring_about(s, premise)
                except (KeyError, AttributeError):
                    raise PlayError(f"It can no longer be assumed that {premise.text}.") from None
                s.say("prose", (f"(Assuming that {premise.text}.)",), None)


def _bring_about(state: State, premise: Premise) -> None:
    world = state.machine.world
    for key, value in premise.values:
        if isinstance(value, tuple):
            _fill(state, world.zones[key], tuple(world.things[each] for each in value))
        elif key in world.slots:
            slot = world.slots[key]
            state.v[slot] = checked_value(world, world.slot_fields[slot], value)
        else:  # What is printed on a card. No other game shares this one's cards.
            owner, _, name = key.rpartition(".")
            thing, attribute = world.things[owner], world.attribute(name)
            field = getattr(thing, f"{attribute}_field")
            if field.role != "printed":
                raise KeyError(key)
            setattr(thing, attribute, checked_value(world, replace(field, role="state"), value))
    world.note_what_is_in_play(state.v)


def _fill(state: State, zone: Zone, things: tuple[Thing, ...]) -> None:
    v = state.v
    for thing in v[zone.slot]:
        if v[thing.at] is zone:
            v[thing.at] = None
    v[zone.slot] = things
    for thing in things:
        v[thing.at] = zone
