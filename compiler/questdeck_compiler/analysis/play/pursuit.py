"""Steers directed play to one target, by keeping each position that is new for its distance."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from math import inf
from operator import itemgetter
from typing import Any, NamedTuple

from questdeck_compiler.analysis.parts import Part
from questdeck_compiler.analysis.play.archive import Archive, Cell, Group, Novelty
from questdeck_compiler.analysis.play.contests import Contests
from questdeck_compiler.analysis.play.guide import Guide, named_in
from questdeck_compiler.analysis.play.policy import Policy, pick
from questdeck_compiler.analysis.play.stretches import Stretches
from questdeck_compiler.analysis.play.watcher import Watcher
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, Values

_FAR = 4.0  # the distance of a position that has met no sign
_MOST_SLOTS = 60
_PER_TURN = 0.25


class _Relevant(NamedTuple):
    """What a target depends on, at one table."""

    slots: list[int]
    own: list[int]  # the story's variables
    near: list[int]  # those of them that the last conditions read
    cards: list[Thing]
    piles: list[Callable[[Values], Any]]  # for each zone that players have, gets all of them

    def fullest(self, v: Values) -> list[int]:
        """For each of the piles, roughly the most that anyone has."""
        return [max(map(len, each(v))).bit_length() for each in self.piles]


class Pursuit:
    def __init__(self, target: Part, guide: Guide, play: Stretches) -> None:
        self._watcher, self._habits, random = play.watcher, play.habits, play.random
        # What a story's hardest lines lack is usually a flag or a card from many chapters before.
        self._wants_change = bool(guide.steps) and random.random() < 0.8
        self._ambition = 0 if guide.steps else play.style.ambition
        self._target, self._guide, self._random = target, guide, random
        self.archive = Archive(random)
        self.contests = Contests(guide.contested, random)
        self.helpful: deque[str] = deque(maxlen=12)  # options that lately came before progress
        self._nearest: tuple[float, Cell | None] = inf, None  # with its distance
        self._newest: Cell | None = None  # to give a near sign a new value; rare ones come last
        self._values = Novelty()
        self._slot_values: dict[int, Novelty] = defaultdict(Novelty)  # by step
        self._seen: set[Hashable] = set()
        self._soonest: dict[Hashable, int] = {}  # turns
        self._relevant: dict[Machine, _Relevant] = {}
        self._far = max([guide.signs.get(step, 0) + 1 for step in guide.steps], default=_FAR)
        self.archive.add(
            None,
            self._far * (1 + self._wants_change) if guide.steps else 2.5 + 2 * self._ambition,
            None,
        )

    def offer(self, cell: Cell, sign: int | None) -> None:
        """A position found elsewhere, at which this sign was met."""
        guide = self._guide
        distance = guide.signs[sign] if sign else self._far
        if not guide.steps:  # A line that runs all the time says little about being near.
            distance = min(1 + distance / 2, _FAR / 2 + 0.5)
        self._add(cell, distance, sign if sign in guide.steps else 0)

    def _add(self, cell: Cell, distance: float, step: int, detail: Hashable = None) -> float:
        """Gives the distance with all taken into account."""
        relevant, v = self._parts_of(cell.state), cell.state.v
        places = self._places(cell.state)
        # Holding more of what the conditions read is usually progress.
        sizes = relevant.fullest(v)
        distance += sum(depth for _, depth in places) + sum(0.8 / (1 + size) for size in sizes)
        if self._wants_change:
            initial = cell.state.machine.world.initial
            lacking = [v[slot] == initial[slot] for slot in relevant.near]
            lacking += [depth > 0 for _, depth in places]
            distance += self._far * sum(lacking) / max(len(lacking), 1)
        if self._guide.settings and not cell.trail.start.table.settings:
            distance += 2
        distance += self._ambition * (1 - cell.standing)
        if step:  # The game may end before a story that has dawdled.
            distance += _PER_TURN * cell.state.turn
            detail = detail, *[v[slot] for slot in relevant.own]
        key = round(distance * 2), step, detail if step else None, *[zone for zone, _ in places]
        self.archive.add(key, distance, cell, step)
        if distance <= self._nearest[0] and cell.state.offered:
            self._nearest = distance, cell
        return distance

    def leads(self) -> list[Cell]:
        """The positions most worth going on from in another search."""
        return [cell for cell in (self._nearest[1], self._newest) if cell]

    def cards_to_draw(self, state: State) -> list[Thing]:
        things, alike = state.machine.world.things, self._guide.described
        keys = [*self._guide.cards, *([pick(self._random, alike)] if alike else [])]
        return [pick(self._random, things[key].copies) for key in keys if key in things]

    def aim(self, policy: Policy, state: State, step: int) -> None:
        guide = self._guide
        urgent = named_in(guide.steps[step]) if step and step in guide.signs else []
        policy.aim(state, guide.things, [*guide.cards, *(urgent if len(urgent) < 6 else ())], step)

    def follow(
        self, group: Group, policy: Policy, moves: Iterator[tuple[Cell, Cell]], path: list[Cell]
    ) -> None:
        """Keep what is new in a stretch of play, and stop it once it cannot lead to the target.

        The `path` has the positions before the stretch, if they are known, and is added to.
        """
        guide, signs, step = self._guide, self._guide.signs, group.step
        watcher = self._watcher
        distance = signs.get(step, self._far) if guide.steps else _FAR / 2
        recent: deque[tuple[Cell, int]] = deque(maxlen=16)
        nearest = 0.0
        for before, after in moves:
            if before.trail.length:
                recent.append((before, step))
                path.append(before)
                if watcher.values and guide.contested and self._is_at_stake(before.state):
                    self.contests.note(watcher.values, path, after.trail)
            last_step = step
            for sign in watcher.reached:
                if sign in guide.steps:
                    step, distance = sign, signs.get(sign, distance)
            if step != last_step and (wait := guide.wait_at(last_step)):
                self._habits.note_opening(wait, _last_options(recent, after))
            is_lost = bool(step) and step not in signs
            for sign, value in self._new_signs(watcher):
                if recent:
                    self._add(before, signs[sign], last_step, (sign, value))
                    earlier, its_step = pick(self._random, recent)
                    self._add(earlier, signs[sign] + 0.5, its_step, (sign, value))
                if not is_lost:
                    self._newest = after if after.state.offered else self._newest
                    self._add(after, distance if step else signs[sign], step, (sign, value))
            if is_lost:
                return
            if step != last_step or not before.trail.length or self._random.random() < 0.03:
                self.aim(policy, after.state, step)
            if after.state.offered and self._is_new(after.state, step):
                now = self._add(after, distance, step)
                if now < nearest - 0.05:
                    chosen = (cell.trail.move.option for cell, _ in list(recent)[-2:])
                    self.helpful += [*chosen, after.trail.move.option]
                nearest = now

    def _is_at_stake(self, state: State) -> bool:
        """Whether the card that the target is on, if any, is in play or named by a variable."""
        v, slots = state.v, state.machine.world.card_slots
        for card in self._parts_of(state).cards[:1]:
            held = (v[slot] for slot in slots)
            return any(each in card.copies for each in held) or any(
                v[copy.at] and v[copy.at].in_play for copy in card.copies
            )
        return True

    def _new_signs(self, watcher: Watcher) -> Iterable[tuple[int, Hashable]]:
        signs = self._guide.signs
        met = [each for each in watcher.values if each[0] in signs]
        met += [(s, None) for s in watcher.reached if s in signs and s not in self._guide.steps]
        new = self._values.new_among(met)
        most = 0.7 if self._guide.steps else 2.5
        near = [each for each in new if each[0] in self._guide.goals or signs[each[0]] < most]
        return sorted(near, key=lambda each: signs[each[0]])[:2]

    def _is_new(self, state: State, step: int) -> bool:
        """Whether what the target depends on has a value new at this step, or has it sooner."""
        relevant, places = self._parts_of(state), self._places(state)
        v, seen, count = state.v, self._seen, len(self._seen)
        held = zip(relevant.slots, map(v.__getitem__, relevant.slots), strict=True)
        new = self._slot_values[step].new_among(held)
        seen.add((step, *relevant.fullest(v), *places))
        values = step, *[v[slot] for slot in relevant.own]
        stage = values, *[zone for zone, _ in places]
        is_sooner = state.turn < self._soonest.get(stage, state.turn + 1)
        if is_sooner:
            self._soonest[stage] = state.turn
        return is_sooner or bool(new) or len(seen) > count

    def _parts_of(self, state: State) -> _Relevant:
        if state.machine not in self._relevant:
            world, guide, story = state.machine.world, self._guide, self._target.story
            slots = [slot for slot, field in world.slot_fields.items() if field.id in guide.fields]
            things = [world.things[key] for key in sorted(guide.things) if key in world.things]
            own = [f.id for f in (story.variables if story else ()) if f.id in guide.fields]
            near = {
                n: guide.near_fields[n] for n in own if n in guide.near_fields and n in world.slots
            }
            owned: dict[str, list[int]] = {}
            for zone in world.zones.values():
                if zone.actor and zone.field.id in guide.fields:
                    owned.setdefault(zone.field.id, []).append(zone.slot)
            self._relevant[state.machine] = _Relevant(
                slots[:_MOST_SLOTS] + [thing.at for thing in things],
                [world.slots[name] for name in own if name in world.slots],
                [world.slots[name] for name, far in near.items() if far == min(near.values())],
                [world.things[key] for key in guide.cards if key in world.things],
                # With one slot, `itemgetter` would give no tuple.
                [itemgetter(each[0], *each) for each in list(owned.values())[:5]],
            )
        return self._relevant[state.machine]

    def _places(self, state: State) -> list[tuple[str, float]]:
        holder = self._target.holder or self._target.node
        moment = holder.moment if isinstance(holder, g.Trigger) else ""
        return [self._watcher.place(state, card, moment) for card in self._parts_of(state).cards]


def _last_options(recent: deque[tuple[Cell, int]], after: Cell) -> set[str]:
    """Of the last two moves of one turn, but for those that name a card or a place."""
    cells = [cell for cell, _ in list(recent)[-2:]]
    moves = [cell.trail.move for cell in (*cells[1:], after)]
    things = after.state.machine.world.things
    return {
        move.option
        for cell, move in zip(cells, moves, strict=False)
        if cell.state.turn == cells[-1].state.turn and move.key.partition("=")[2] not in things
    }
