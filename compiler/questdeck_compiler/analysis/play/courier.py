"""A policy that hurries one story along, since a game's end leaves its last chapters few turns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from random import Random
from typing import Any

from questdeck_compiler.analysis.play.guide import Guide
from questdeck_compiler.analysis.play.habits import Habits
from questdeck_compiler.analysis.play.policy import Policy, pick
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing

_URGENT, _USEFUL, _WASTEFUL = 3_000.0, 100.0, 0.01  # beside 1 for any other option
_LUCKY, _UNLUCKY = (1.0, 0.0), (0.0, 1.0)


class Courier(Policy):
    """Whoever the story names makes for its marker and keeps its cards, and the others pass."""

    def __init__(self, random: Random, taken: Counter[Any], habits: Habits, guide: Guide) -> None:
        super().__init__(random, taken, habits, guide)
        self._guide = guide
        self._readers: set[Thing] = set()
        self._story: Thing | None = None
        self._openers: set[str] = set()
        self._words: set[object] = set()
        self._whereabouts: dict[Thing | None, list[int]] = {}  # the slots that may hold a place
        self._idling = pick(random, (0.1, 1.0, 30.0))  # how readily a reader ends a turn

    def aim(
        self, state: State, keys: Iterable[str], urgent: Iterable[str] = (), step: int = 0
    ) -> None:
        super().aim(state, keys, urgent)
        world, guide, places = state.machine.world, self._guide, state.machine.board.exits
        self.high, self.low = _LUCKY
        self._story = world.things.get(guide.story)
        self._readers = {t for key in guide.cast if (t := world.things.get(key)) and t.acts}
        self._whereabouts = {}
        for slot in world.card_slots:
            self._whereabouts.setdefault(world.slot_owners[slot], []).append(slot)
        held = (state.v[slot] for slot in self._whereabouts.get(self._story, ()))
        self._destination = next((place for place in held if place in places), None)
        wait = guide.wait_at(step)
        self._openers = self._habits.openers(wait) if wait else set()
        self._words = {a.value for a in (wait.arguments if wait else ()) if type(a) is g.Constant}

    def choose(self, state: State) -> int:
        index = super().choose(state)
        if state.offered[index][0].id in self._guide.story_options:
            self.high, self.low = pick(self._random, (_LUCKY, _LUCKY, _UNLUCKY))
        return index

    def _weights(self, state: State) -> list[float]:
        offered, habits, v = state.offered, self._habits, state.v
        if not state.turn or offered[0][0].id in self._guide.story_options:
            return super()._weights(state)
        you = state.frames[-1][1]
        if self._readers and you not in self._readers:
            return self._passing(state)
        goal = self._destination
        is_away = goal is not None and all(v[s] is not goal for s in self._whereabouts.get(you, ()))
        steps = self._steps(state)
        closest = min(steps.values(), default=0)
        sizes = Counter([option for option, _ in offered])
        weights = []
        for option, item in offered:
            if item is not None and (item is self._story or item in self._words):
                weight = _URGENT
            elif item in steps:
                weight = _URGENT if is_away and steps[item] == closest else _WASTEFUL
            elif item in self._wanted and v[item.at] and v[item.at].actor is you:
                weight = _WASTEFUL
            elif option.id in self._openers or (is_away and habits.sets_out(option.id)):
                weight = _USEFUL
            elif option.id in self._options:
                weight = self._pull / sizes[option]
            else:
                weight = (self._idling if habits.passes(option.id) else 1) / sizes[option]
            weights.append(weight)
        return weights
