"""A position as one viewer may see it: its cards, variables, pieces and choices."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import filterfalse
from typing import Any, Literal

from questdeck_runtime.errors import RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import sort_of
from questdeck_runtime.graph.display import COVERED, NOTES
from questdeck_runtime.session.steps import allowed_values, is_settable
from questdeck_runtime.vm.guessed_frames import is_offered_by_name
from questdeck_runtime.vm.markup import Run
from questdeck_runtime.vm.narration import (
    Words,
    as_variable,
    plainly,
    put_in_words,
    read,
    read_runs,
    uncovered,
)
from questdeck_runtime.vm.seat_view import hidden_from, view
from questdeck_runtime.vm.seats import is_covered, notes_on, played_by, score, winners
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, Zone, holder
from questdeck_runtime.vm.world import World
from questdeck_workbench.presentation import is_position, player_name, seat_name
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.content import Content
from questdeck_workbench.table.markers import labels, owner_of, seat_colours

Viewer = int | Literal["all", "none"]
_COUNTED = ("number", "flag", "word")


def variable(world: World, key: str, field: g.Field, value: Any, listed: bool = True) -> m.Variable:
    """A variable with nothing hidden. `listed` adds the values that it may be set to."""
    plain = value.key if isinstance(value, Thing) else value
    options = allowed_values(world, field) if listed and is_settable(field) else {}
    return m.Variable(
        key=key,
        name=field.name,
        owner="",
        type=field.type.name,
        value=plain if isinstance(plain, int | str) else None,
        text=as_variable(value),
        settable=is_settable(field),
        low=field.low,
        high=field.high,
        options=[m.Named(name, plainly(each)) for name, each in options.items()],
    )


def _subject_of(state: State, index: int) -> object:
    """What an option is offered for, or else the one thing that its words name."""
    option, item = state.offered[index]
    if option.slot or not option.describe:
        return item
    parts = state.machine.call(option.describe, state, state.frames[-1].copy())
    named = {part for part in parts if isinstance(part, Thing | Zone)}
    return named.pop() if len(named) == 1 else None


class SeatView:
    def __init__(self, state: State, viewer: Viewer) -> None:
        self._state, self._world = state, state.machine.world
        self.sees_all = viewer == "all"
        self.seat = viewer if isinstance(viewer, int) else None
        world = self._world
        # An onlooker sees what a seat with nothing of its own would.
        seat = state.machine.players if self.seat is None else self.seat
        self._hidden = set() if self.sees_all else set(hidden_from(state, seat))
        keys = list(world.slots if self.sees_all else view(state, seat)["fields"])
        self.is_lone_story = state.story is not None and state.story.stands_alone
        if state.story is not None and self.is_lone_story:
            keys = [field.id for field in state.story.variables]
        self._keys: dict[Thing | None, list[str]] = defaultdict(list)  # of variables, by owner
        self._zones: list[Zone] = []
        for key in filterfalse(sort_of, keys):
            if key in world.zones:
                self._zones.append(world.zones[key])
            else:
                self._keys[world.slot_owners[world.slots[key]]].append(key)
        has_board = bool(world.edition.board_kind) and not self.is_lone_story
        self.places = set(state.machine.board.exits) if has_board else set()
        self._played = [played_by(state, number) for number in range(len(world.players))]
        self._seats = {player: number for number, player in enumerate(world.players)}
        self._seats |= {t: n for n, t in enumerate(self._played) if t and t not in self._hidden}

    @cached_property
    def covered(self) -> list[str]:
        """The cards in sight whose outcomes are not to be read yet."""
        if self.sees_all or not self._state.machine.replaces(COVERED):
            return []
        lying = (card for zone in self._zones for card in self._state.v[zone.slot])
        seen = filterfalse(self._hidden.__contains__, lying)
        return sorted({card.copies[0].key for card in seen if is_covered(self._state, card)})

    def can_see(self, card: str) -> bool:
        """Whether any copy of the card with this id is in sight."""
        thing = self._world.things.get(card)
        return thing is not None and not self._hidden.issuperset(thing.copies)

    def read(self, words: Words) -> str:
        return read(uncovered(words) if self.sees_all else words, self.seat)

    def read_runs(self, words: Words) -> tuple[Run, ...]:
        return read_runs(uncovered(words) if self.sees_all else words, self.seat)

    def card(self, thing: Thing) -> m.Card:
        if thing in self._hidden:
            return m.Card(thing.back)
        face = thing.copies[0].key if thing.copies[0].key in self._world.edition.cards else ""
        return m.Card(thing.back, thing.key, face, thing.title, thing.kind, self._notes(thing))

    def _notes(self, thing: Thing) -> list[str]:
        state, world, notes = self._state, self._world, []
        slots = {key: world.slots[key] for key in self._keys.get(thing, ())}
        changed = {k: state.v[at] for k, at in slots.items() if state.v[at] != world.initial[at]}
        if changed and not self.sees_all and state.machine.replaces(NOTES):
            with suppress(RuleError):  # The variables are better than nothing.
                return [entry.text for entry in notes_on(state, thing, self.seat)]
        for key, value in changed.items():
            # The title of a chapter that is still to come may give it away.
            if self.sees_all or not (isinstance(value, Thing) and "chapter" in value.kinds):
                shown = self._variable(key)
                name = world.edition.speech.name(shown.name)
                notes.append(name if value is True else f"{name}: {shown.text}")
        return notes

    def variables(self, fixed: Container[str] = ()) -> list[m.Variable]:
        """Those that are `fixed` cannot be set any more."""
        stories = self._world.edition.stories.values()
        story_titles = {
            field.id: story.title or story.id for story in stories for field in story.variables
        }
        owners = sorted(self._keys, key=lambda owner: (owner is not None, owner not in self._seats))
        found = [self._variable(key, listed=True) for owner in owners for key in self._keys[owner]]
        for each in found:
            each.settable = each.settable and each.key not in fixed
            each.owner = each.owner or story_titles.get(each.key, "")
        return found

    def counters(self, owner: Thing | None) -> list[m.Variable]:
        keys, edition = self._keys.get(owner, []), self._world.edition
        if owner is None and not self.is_lone_story:
            common = {field.id for field in edition.layers[0].fields}  # as the turn, shown apart
            own = {key for key, f in edition.fields.items() if f.role == "state"} - common
            own |= (
                {field.id for field in self._state.story.variables} if self._state.story else set()
            )
            keys = [key for key in keys if key in own]
        return [each for each in map(self._variable, keys) if each.type in _COUNTED]

    def seats(self, occupants: tuple[str, ...]) -> Iterator[m.Seat]:
        state, won = self._state, winners(self._state)
        colours = seat_colours(state, [None if x in self._hidden else x for x in self._played])
        for number, who in enumerate(occupants):
            bot = "" if who == m.PERSON else who
            if self.is_lone_story:
                yield m.Seat(player_name(state, number), bot, None, False, None, [])
                continue
            played = self._played[number]
            yield m.Seat(
                name=seat_name(state, number),
                bot=bot,
                score=score(state, number) if self.sees_all else None,
                winner=number in won,
                character=self.card(played) if played else None,
                counters=self.counters(self._world.players[number])
                + (self.counters(played) if played else []),
                colour=colours[number],
            )

    def zones(self) -> Iterator[m.Zone]:
        v = self._state.v
        for zone in self._zones:
            owner = zone.owner
            if v[zone.slot] or owner is None or owner in self._seats:
                keeper = owner if owner in self._seats else holder(v, owner)
                yield m.Zone(
                    key=zone.key,
                    name=plainly(zone),
                    owner=owner.key if owner else "",
                    owner_title=self._caption(owner) if owner else "",
                    seat=self._seats.get(keeper) if keeper else None,
                    place=owner.key if owner in self.places and owner else "",
                    visibility=zone.field.visibility,
                    cards=[self.card(thing) for thing in v[zone.slot]],
                    label=self._label(v[zone.slot]) if owner in self.places else "",
                )

    def _caption(self, thing: Thing) -> str:
        state, you = self._state, None
        if self.seat is not None and self._world.players:
            you = self._played[self.seat] or self._world.players[self.seat]
        caption = state.machine.caption(state, thing, you)
        return self.read(put_in_words(state, (caption,))) if caption else thing.title

    def _label(self, pile: tuple[Thing, ...]) -> str:
        is_up = pile and pile[0] not in self._hidden
        return labels(self._world).get(pile[0].title, "") if is_up else ""

    def pieces(self) -> Iterator[m.Piece]:
        world, v = self._world, self._state.v
        for owner, keys in self._keys.items():
            for slot in map(world.slots.__getitem__, keys):
                field, place = world.slot_fields[slot], v[slot]
                stands = place in self.places and place not in self._hidden
                if not (stands and field.role == "state" and is_position(world, slot)):
                    continue
                title = owner.title if owner else field.name.replace("-", " ")
                piece = m.Piece(place.key, title, None, None, labels(world).get(title, title[:2]))
                if owner is not None:
                    piece.seat, piece.card = self._seats.get(owner), self.card(owner)
                    piece.owner = owner_of(self._state, owner, self._seats)
                yield piece

    def choices(self, state: State, content: Content) -> Iterator[m.Choice]:
        """`state` is this position, with the viewer's question on offer."""
        for index, offer in enumerate(state.choices()):
            words = state.option_words(index)
            choice = m.Choice(index, offer.letter, self.read(words))
            choice.runs = content.runs(self.read_runs(words))
            item = _subject_of(state, index)
            if isinstance(item, Zone) and item.owner not in self._hidden:
                choice.zone = item.key
            elif isinstance(item, Thing) and item not in self._hidden:
                choice.card, choice.face = item.key, self.card(item).id
                choice.place = item.key if item in self.places else ""
            elif isinstance(item, Thing) and state.v[item.at] in self._zones:
                choice.zone = "" if is_offered_by_name(state, index, item) else state.v[item.at].key
            yield choice

    def _variable(self, key: str, listed: bool = False) -> m.Variable:
        world = self._world
        slot = world.slots[key]
        value, owner = self._state.v[slot], world.slot_owners[slot]
        shown = variable(world, key, world.slot_fields[slot], value, listed)
        shown.owner = owner.title if owner else ""
        if value is not None and not isinstance(value, int | str):
            shown.text = self.read(put_in_words(self._state, (value,)))
            shown.value = None if value in self._hidden else shown.value
        return shown
