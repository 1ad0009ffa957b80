"""Notes what happens to cards and stories in one game, whatever the ruleset.

No rule says "this is a draw", so it is read from where a card goes: see docs/simulate.md.
"""

from __future__ import annotations

from collections import Counter
from typing import Any, Literal

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.nodes import Ending
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.simulation.ends import Cause, cause_of_end
from questdeck_runtime.simulation.measures import Course
from questdeck_runtime.simulation.piles import Piles
from questdeck_runtime.vm.observer import Observer
from questdeck_runtime.vm.operations import Items
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, Zone, holder

Use = Literal["drawn", "played", "discarded"]
Reached = tuple[str, Ending | None]  # a chapter's id, and None for its opening


def story_of(chapter: str) -> str:
    return chapter.partition("/")[0]


def turn_changes(edition: Edition) -> set[int]:
    """The lines that begin a turn, for a recorder to watch."""
    lines = walk(tuple(each for versions in edition.procedures.values() for each in versions))
    counter = g.Variable("turn-number")
    return {id(line) for line in lines if isinstance(line, g.Assign) and line.target == counter}


class Recorder(Observer):
    def __init__(self, piles: Piles, course: Course) -> None:
        self._piles, self.course = piles, course
        self.chosen: object = None  # what the last option that was taken was for
        self.cause_of_end: Cause | None = None
        self.reached: set[Reached] = set()
        self.placed: set[Thing] = set()
        self.uses: Counter[tuple[Use, Thing, Thing | None]] = Counter()  # what, and by whom
        self._drawn: dict[Thing, Thing | None] = {}  # by whom, since they were last put away
        self._played: set[Thing] = set()
        self._ended: set[str] = set()  # stories

    def chapter_opened(self, s: State, chapter: g.Chapter, you: Thing | None) -> None:
        self.reached.add((chapter.id, None))

    def ending_reached(self, s: State, node: g.End, chapter: g.Chapter) -> None:
        story = story_of(chapter.id)
        if story not in self._ended:  # An epilogue says its story's ending again.
            self._ended.add(story)
            self.reached.add((chapter.id, node.ending))

    def node_reached(self, s: State, node: g.Node) -> None:
        if s.turn:
            self.course.read(s, s.turn)

    def phase_leaving(self, s: State, phase: str, depth: int) -> None:
        if phase == "game":
            self.cause_of_end = cause_of_end(s)

    def cards_moving(self, s: State, things: Items, zone: Zone) -> None:
        for thing in things:
            self._note_move(s, thing, zone)

    def cards_turning_up(self, s: State, things: Items) -> None:
        for thing in things:
            if s.v[thing.at] is not None and s.v[thing.at].field.visibility == "hidden":
                self._draw(s, thing, None)

    def trigger_fired(self, s: State, trigger: g.Trigger, card: Thing | None, you: Any) -> None:
        if card is not None:
            self._play(s, card, you)

    def _note_move(self, s: State, thing: Thing, to: Zone) -> None:
        source: Zone | None = s.v[thing.at]
        if source is to:
            return
        if source is None:
            self.placed.add(thing)
        came_from, goes_to = source.field.visibility if source else "", to.field.visibility
        giver, taker = source.actor if source else None, holder(s.v, to.owner)
        is_common = to.owner is None and not to.in_play
        if came_from == "private" and (is_common or self._is_discarded(thing, to)):
            if thing not in self._played:
                self.uses["discarded", thing, giver] += 1
            self._put_away(thing)
        elif (came_from == "private" and goes_to != "private") or (
            giver and to.owner and not taker and goes_to == "public"
        ):
            self._play(s, thing, giver)
        elif goes_to == "hidden":
            self._put_away(thing)
        else:
            if source and source.owner is None and came_from == "public" and taker:
                self._take_from_the_table(thing)
            if came_from == "hidden" or taker:
                self._draw(s, thing, taker)
            if to.in_play:
                self._play(s, thing, taker)
            elif goes_to == "private":
                self._played.discard(thing)

    def _is_discarded(self, thing: Thing, to: Zone) -> bool:
        """A card that nobody chose, on a pile that no rule reads, cannot have been played."""
        if to.in_play or to.field.visibility != "public":
            return False
        is_idle = to.field.id not in self._piles.read and thing is not self.chosen
        return is_idle or to.field.id in self._piles.discards

    def _draw(self, s: State, thing: Thing, who: Thing | None) -> None:
        if thing not in self._drawn:
            self._drawn[thing] = who = who or _active_player(s)
            self.uses["drawn", thing, who] += 1

    def _take_from_the_table(self, thing: Thing) -> None:
        """One that was only dealt into a row is drawn by its taker, and not by the dealer too."""
        if thing in self._drawn and thing not in self._played:
            self.uses["drawn", thing, self._drawn[thing]] -= 1
        self._put_away(thing)

    def _play(self, s: State, thing: Thing, who: Thing | None) -> None:
        if thing not in self._played:
            self._played.add(thing)
            self.uses["played", thing, who or _active_player(s)] += 1

    def _put_away(self, thing: Thing) -> None:
        self._drawn.pop(thing, None)
        self._played.discard(thing)


def _active_player(s: State) -> Thing | None:
    player: Thing | None = s.v[s.machine.world.slots["active-player"]]
    return player
