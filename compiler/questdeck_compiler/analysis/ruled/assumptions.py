"""Gives the table the values that a route assumes, as a chapter opens, and says what it did."""

from __future__ import annotations

from typing import Any

from questdeck_compiler.analysis import ranges as r
from questdeck_compiler.analysis.ranges import Range
from questdeck_compiler.analysis.ruled.effects import key_of
from questdeck_compiler.analysis.ruled.knowledge import Knowledge
from questdeck_compiler.analysis.ruled.names import name_of
from questdeck_compiler.analysis.ruled.outside import Place
from questdeck_compiler.analysis.ruled.steps import Lowered
from questdeck_compiler.analysis.ruled.terms import NOTHING
from questdeck_dsl.diagnostics import Premise
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm import operations
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, Zone

# A printed field is no part of a game's state, so changes to them are listed, to be undone.
Reprints = dict[tuple[Thing, str], Any]

_MOST_CARDS_MOVED = 40


class Table:
    """A game in progress, seen by one reader, in terms of a story's quantities."""

    def __init__(self, lowered: Lowered, known: Knowledge, state: State, you: Thing | None) -> None:
        self._lowered, self._known, self._state, self._you = lowered, known, state, you
        self._world = state.machine.world
        self.reprints: Reprints = {}  # what was printed there before

    def code(self, index: int) -> int | None:
        """The quantity's value, or None if it cannot be worked out from here."""
        try:
            value = self._value(self._known.quantities[index].expression)
        except QuestdeckError:
            return None
        if isinstance(value, Thing):
            return self._lowered.terms.code(g.Named(value.key))
        if value is None or isinstance(value, int | str):
            return self._lowered.terms.code(g.Constant(value))
        return None

    def has(self, index: int, wanted: Range) -> bool:
        code = self.code(index)
        return code is not None and bool(r.common(r.only(code), wanted))

    def can_judge(self, goal: g.Expression) -> bool:
        """A goal that fails stops play with an error, and so leaves nobody waiting."""
        try:
            self._value(goal)
        except QuestdeckError:
            return False
        return True

    def assume(self, index: int, wanted: Range) -> list[str]:
        """Bring the quantity within the range if that can be done, and describe each change."""
        quantity, now = self._known.quantities[index], self.code(index)
        if now is None or self.has(index, wanted):
            return []
        node = quantity.expression
        for part, times in quantity.parts:
            held = self.code(part)
            if held is not None and held < NOTHING:
                allowed = r.solved(wanted, now - held * times, times)
                allowed = r.common(allowed, self._known.quantities[part].usual)
                if allowed and (changes := self.assume(part, allowed)):
                    return changes
        if not isinstance(node, g.Variable | g.Member):
            return self._move_cards(index, wanted)
        owner = self._value(node.owner) if isinstance(node, g.Member) else None
        field = self._field(owner, node)
        if field.role == "state":
            wanted = r.common(wanted, self._brought_about(index, node, now))
            if not wanted:
                return []
        goal = r.nearest(wanted, now)
        for value in self._candidates(field, wanted, goal):
            if self._put(owner, field, value) and self.has(index, wanted):
                return [f"{name_of(node, self._lowered.around)} is {_shown(value)}"]
        return []

    def premise(self, opening: int, changes: list[str], before: list[Any]) -> Premise:
        """All that differs from the values `before`."""
        v = self._state.v
        values = {key: v[at] for key, at in self._world.slots.items() if v[at] != before[at]}
        for thing, attribute in self.reprints:
            field = getattr(thing, f"{attribute}_field")
            values[f"{thing.key}.{field.id}"] = getattr(thing, attribute)
        keyed = tuple((key, _keyed(value)) for key, value in values.items())
        return Premise(opening, " and ".join(changes), keyed)

    def _value(self, node: g.Expression) -> Any:
        if any(
            isinstance(part, g.Local) and part.name != g.YOU and not part.name.startswith("#each")
            for part in walk(node)
        ):
            raise QuestdeckError("A chapter's locals are out of reach.")
        return self._state.machine.evaluate(self._state, node, you=self._you)

    def _brought_about(self, index: int, place: Place, now: int) -> Range:
        """The values that the rest of the game can give a field, whatever else holds."""
        outside, own_lines = self._lowered.outside, self._lowered.stores.get(index, ())
        variables = {g.Variable(field.id) for field in self._lowered.story.variables}
        for game, write in outside.writes(place, own_lines) if place in variables else ():
            # A story's variables must change in single steps, and with no regard to each other.
            change, holder = write.statement, game.sites[id(write.statement)].holder
            mentions = [n for n in walk(holder) if isinstance(n, g.Variable) and n in variables]
            is_simple = (
                change.value == g.Constant(1) if write.adds else type(change.value) is g.Constant
            )
            if len(mentions) > 1 or not is_simple:
                return ()
        return outside.drift(place, own_lines).after(r.only(now))

    def _field(self, owner: Thing | None, node: g.Variable | g.Member) -> g.Field:
        if isinstance(node, g.Variable):
            return self._world.variables[node.id]
        field: g.Field = getattr(owner, f"{self._world.attribute(node.field)}_field")
        return field

    def _candidates(self, field: g.Field, wanted: Range, goal: int) -> list[Any]:
        if field.type.name in ("flag", "number"):
            return [bool(goal) if field.type.name == "flag" else goal] if goal < NOTHING else []
        code = self._lowered.terms.code
        codes: dict[Any, int] = {word: code(g.Constant(word)) for word in field.type.words}
        if field.type.name == "thing":
            codes = {t: code(g.Named(t.key)) for t in self._world.of_kind(field.type.kind)}
        return [value for value, each in codes.items() if r.common(r.only(each), wanted)][:1]

    def _put(self, owner: Thing | None, field: g.Field, value: Any) -> bool:
        attribute = self._world.attribute(field.id)
        if field.role in ("state", "setting"):
            if field.low is not None and field.high is not None:
                value = min(max(value, field.low), field.high)
            slot = getattr(owner, attribute) if owner else self._world.slots[field.id]
            self._state.v[slot] = value
        elif field.role == "printed" and owner is not None:
            self.reprints.setdefault((owner, attribute), getattr(owner, attribute))
            setattr(owner, attribute, value)
        else:
            return self._put_through_inputs(owner, field, value)
        return True

    def _put_through_inputs(self, owner: Thing | None, field: g.Field, value: Any) -> bool:
        """A `value` is worked out afresh, so change one of the fields that it is made from."""
        read = self._state.machine.read
        for node in walk(field.initial) if field.type.name == "number" else ():
            if isinstance(node, g.Member) and node.owner == g.Local(g.THIS) and owner is not None:
                source = self._field(owner, node)
                if source.type.name == "number" and source.role != "value":
                    gap = value - read(self._state, owner, field.id)
                    self._put(owner, source, read(self._state, owner, source.id) + gap)
        return bool(read(self._state, owner, field.id) == value)

    def _move_cards(self, index: int, wanted: Range) -> list[str]:
        """Try cards in and out of the zone that the question is about: those it names, or any."""
        parts = list(walk(self._known.quantities[index].expression))
        named = [self._world.things[part.id] for part in parts if isinstance(part, g.Named)]
        before = self._state.v.copy()
        for part in parts:
            if not isinstance(part, g.Variable | g.Member):
                continue
            if any(field.role != "zone" for field in self._lowered.around.fields[key_of(part)]):
                continue
            try:
                zone = self._zone(part)
            except (QuestdeckError, AttributeError):
                continue
            kind = zone.field.type.item.kind if zone.field.type.item else ""
            cards = [card for card in named if kind in card.kinds] or self._world.of_kind(kind)
            games = self._lowered.outside.games
            cards = [c for c in cards if any(n.may_lie_in(c.key, zone.field.id) for n in games)]
            for adding in (True, False):
                moved = []
                movable = [card for card in cards if (before[card.at] is zone) != adding]
                for card in movable[:_MOST_CARDS_MOVED]:
                    if adding:
                        operations.move(self._state.v, (card,), zone, None)
                    else:
                        operations.remove(self._state.v, (card,))
                    place = name_of(part, self._lowered.around)
                    moved.append(f"{card.title} is {'in' if adding else 'not in'} {place}")
                    if self.has(index, wanted):
                        return moved
                self._state.v[:] = before
        return []

    def _zone(self, node: g.Variable | g.Member) -> Zone:
        if isinstance(node, g.Variable):
            return self._world.zones[node.id]
        zone: Zone = getattr(self._value(node.owner), self._world.attribute(node.field))
        return zone


def _keyed(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_keyed, value))
    return value.key if isinstance(value, Thing) else value


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "set" if value else "not set"
    return value.title if isinstance(value, Thing) else str(value)
