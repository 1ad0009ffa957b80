"""Notes what happens to cards and stories in one game, whatever the ruleset.

No rule says "this is a draw", so it is read from where a card goes: see docs/simulate.md.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any, Literal

from questdeck_runtime.graph.nodes import Ending
from questdeck_runtime.vm import operations
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.operations import Items
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, Values, Zone, holder
from questdeck_runtime.vm.visibility import EVERYONE

Use = Literal["drawn", "played", "discarded"]
Reached = tuple[str, Ending | None]  # a chapter's id, and None for its opening


def story_of(chapter: str) -> str:
    return chapter.partition("/")[0]


class Recorder:
    """Stands in for some of the machine's operations, except while a bot tries out its options."""

    def __init__(self, machine: Machine) -> None:
        machine.program.marks_stories = True
        self._names = machine.program.names
        self._names["reach"] = id  # The cheapest function that does nothing.
        self._active_slot = machine.world.slots.get("active-player", 0)
        self.reached: set[Reached] = set()
        self.placed: set[Thing] = set()
        self.uses: Counter[tuple[Use, Thing, Thing | None]] = Counter()  # what, and by whom
        self._drawn: set[Thing] = set()  # since they were last put away
        self._played: set[Thing] = set()
        self._ended: set[str] = set()  # stories
        self._noting: dict[str, Callable[..., Any]] = {
            "move": self._move,
            "shuffle": self._shuffle,
            "set_seen": self._set_seen,
            "next_listener": self._next_listener,
            "reach": self._reach,
        }
        self._plain = {name: self._names[name] for name in self._noting}

    def begin(self) -> None:
        for notes in (self.reached, self.placed, self.uses, self._drawn, self._played, self._ended):
            notes.clear()
        self.resume()

    def pause(self) -> None:
        self._names.update(self._plain)

    def resume(self) -> None:
        self._names.update(self._noting)

    def _reach(self, reached: Reached) -> None:
        if reached[1] is not None:
            story = story_of(reached[0])
            if story in self._ended:  # An epilogue says its story's ending again.
                return
            self._ended.add(story)
        self.reached.add(reached)

    def _move(self, v: Values, things: Items, zone: Zone, index: int | None) -> None:
        for thing in things:
            self._note_move(v, thing, zone)
        operations.move(v, things, zone, index)

    def _shuffle(self, state: State, things: Items, zone: Zone) -> None:
        for thing in things:
            self._note_move(state.v, thing, zone)
        operations.shuffle(state, things, zone)

    def _set_seen(self, v: Values, things: Items, seats: int | None) -> None:
        for thing in things if seats == EVERYONE else ():
            if v[thing.at] is not None and v[thing.at].field.visibility == "hidden":
                self._draw(v, thing, None)
        operations.set_seen(v, things, seats)

    def _next_listener(self, state: State, *arguments: Any) -> object:
        found = heard, _, who = operations.next_listener(state, *arguments)
        if heard is not None and heard.thing is not None:
            self._play(state.v, heard.thing, who)
        return found

    def _note_move(self, v: Values, thing: Thing, to: Zone) -> None:
        source: Zone | None = v[thing.at]
        if source is to:
            return
        if source is None:
            self.placed.add(thing)
        came_from, goes_to = source.field.visibility if source else "", to.field.visibility
        giver, taker = source.actor if source else None, holder(v, to.owner)
        is_common = to.owner is None and not to.in_play
        if came_from == "private" and is_common:
            if thing not in self._played:
                self.uses["discarded", thing, giver] += 1
            self._put_away(thing)
        elif (came_from == "private" and goes_to != "private") or (
            giver and to.owner and not taker and goes_to == "public"
        ):
            self._play(v, thing, giver)
        elif goes_to == "hidden":
            self._put_away(thing)
        else:
            if source and source.owner is None and came_from == "public" and taker:
                self._put_away(thing)  # It is taken afresh, from a row or a discard pile.
            if came_from == "hidden" or taker:
                self._draw(v, thing, taker)
            if to.in_play:
                self._play(v, thing, taker)
            elif goes_to == "private":
                self._played.discard(thing)

    def _draw(self, v: Values, thing: Thing, who: Thing | None) -> None:
        if thing not in self._drawn:
            self._drawn.add(thing)
            self.uses["drawn", thing, who or v[self._active_slot]] += 1

    def _play(self, v: Values, thing: Thing, who: Thing | None) -> None:
        if thing not in self._played:
            self._played.add(thing)
            self.uses["played", thing, who or v[self._active_slot]] += 1

    def _put_away(self, thing: Thing) -> None:
        self._drawn.discard(thing)
        self._played.discard(thing)
