"""A seat's view as a row of whole numbers, of one length for the whole game."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.seat_view import hidden_from, shown, view
from questdeck_runtime.vm.state import State

LARGEST = 2**31 - 1
_LIST_ITEMS = 8
_OTHER_TEXT = 1
_NUMBER = re.compile(r"(?<!\w)-?\d{1,9}")


class ObservationEncoder:
    """`features` names each place in a row. What is not a number is its index in `symbols`."""

    def __init__(self, machine: Machine, max_options: int) -> None:
        world = machine.world
        self.symbols = _symbols(machine)
        self._codes = {symbol: code for code, symbol in enumerate(self.symbols)}
        names = ["seat", "deciding", "phase", "prompt:number"]
        self._fields: dict[str, int] = {}
        self._lists: set[str] = set()
        for key, slot in world.slots.items():
            self._fields[key] = len(names)
            field = world.slot_fields[slot]
            if field.role == "zone":
                names.append(f"{key}:count")
            elif field.type.name == "list":
                self._lists.add(key)
                names += [f"{key}:count", *(f"{key}:{n}" for n in range(_LIST_ITEMS))]
            else:
                names.append(key)
        self._zones = {key: self._codes[zone.key] for key, zone in world.zones.items()}
        self._cards: dict[str, int] = {}
        for key in world.things:
            self._cards[key] = len(names)
            names += [f"{key}:zone", f"{key}:position"]
        self._options = len(names)
        for index in range(max_options):
            names += [f"option:{index}:{part}" for part in ("id", "item", "number")]
        self.features = tuple(names)

    def observe(self, state: State, seat: int) -> NDArray[np.int32]:
        """Whatever the seat may not see is 0."""
        seen = view(state, seat)
        row = [0] * len(self.features)
        row[0] = seat + 1
        row[1] = 0 if seen["deciding"] is None else seen["deciding"] + 1
        row[2] = self._code(seen["phases"][-1] if seen["phases"] else None)
        for key, value in seen["fields"].items():
            at = self._fields[key]
            if key in self._zones:
                row[at] = len(value)
                for position, card in enumerate(value, 1):
                    if isinstance(card, str):
                        place = self._cards[card]
                        row[place : place + 2] = self._zones[key], position
            elif key in self._lists:
                items = [self._code(item) for item in (value or ())[:_LIST_ITEMS]]
                row[at : at + 1 + len(items)] = len(value or ()), *items
            else:
                row[at] = self._code(value)
        if seen["choices"]:
            row[3] = _number_in(state.prompt)
            offers = self._offers(state, seat, seen["choices"])
            row[self._options : self._options + len(offers)] = offers
        return np.array(row, dtype=np.int32)

    def _offers(self, state: State, seat: int, texts: list[str]) -> list[int]:
        hidden, numbers = set(hidden_from(state, seat)), list[int]()
        is_unseen = state.is_asked_unseen()
        for (option, item), text in zip(state.offered, texts, strict=True):
            subject = self._code(shown(state, item, seat, hidden))
            numbers += (
                _OTHER_TEXT if is_unseen else self._code(option.id),
                subject,
                _number_in(text),
            )
        return numbers

    def _code(self, value: Any) -> int:
        if isinstance(value, dict):
            value = f"back:{value['back']}"
        if isinstance(value, str):
            return self._codes.get(value, _OTHER_TEXT)
        if isinstance(value, list | tuple):
            return len(value)
        return max(-LARGEST, min(LARGEST, int(value or 0)))


def _number_in(text: str) -> int:
    """The first number in a prompt or an option: a roll or a price often appears only there."""
    found = _NUMBER.search(text)
    return int(found[0]) if found else 0


def _symbols(machine: Machine) -> tuple[str, ...]:
    world = machine.world
    found = {*world.things, *(zone.key for zone in world.zones.values())}
    found |= {f"back:{thing.back}" for thing in world.things.values()}
    for node in walk(tuple(machine.edition.layers)):
        if isinstance(node, g.Option | g.Pick):
            found.add(node.id)
        elif isinstance(node, g.Phase):
            found.add(node.name)
        elif isinstance(node, g.Field):
            found.update(node.type.words, node.type.item.words if node.type.item else ())
    return ("", "?", *sorted(found))
