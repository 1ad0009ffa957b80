"""Directed play: keeps the positions that did something new, and goes on from those near a target.

Deals come from real seeds, and dice are chosen, so each play repeats with `--seed` and `--rolls`.
"""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from random import Random
from typing import Any, NamedTuple

from questdeck_compiler.analysis.parts import Game, Part
from questdeck_compiler.analysis.play.evidence import Evidence, Sighting, mark_of, marks_to_watch
from questdeck_compiler.analysis.play.guide import Guide, Index, named_in
from questdeck_compiler.analysis.play.loops import Loops
from questdeck_compiler.analysis.play.policy import Dice, Policy, pick
from questdeck_compiler.analysis.play.replay import make_move, note, rank_of, steps
from questdeck_compiler.analysis.play.scripts import Script, Table, Trail
from questdeck_compiler.analysis.play.tables import Dealer, other_values
from questdeck_compiler.analysis.play.watcher import SELDOM, Watcher
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Handle, Thing

_SETUP_COST = 30  # in moves
_LENGTHS = (6, 20, 20, 60, 60, 200)  # of a stretch, in moves
_KEPT_PER_SIGN = 6
_FAR = 12.0  # the distance of a new game
# `play` stops a game after 1,000 turns, and a witness must fit on a command line.
_MOST_TURNS = 900
_LONGEST = 3_000
_FIRST_TRY = 60  # moves for each target; each round over the targets doubles it


class Cell(NamedTuple):
    """A position to go on from. The state is never changed."""

    state: State
    trail: Trail


class _Entry(NamedTuple):
    priority: float
    newness: int
    tries: int
    distance: float
    cell: Cell | None  # None starts a new game
    step: int  # the last of the story's chapters and jumps that was met


class Search:
    def __init__(self, game: Game, seed: int, words_share: float = 1, bot_share: float = 0) -> None:
        """The shares are of stretches that are put into words, and that the game's score steers."""
        self._random = Random(seed)
        self._index = Index(game)
        self._guides: dict[int, Guide] = {}
        self._watcher = Watcher(game, marks_to_watch(game.parts), SELDOM)
        self._dice = Dice(self._random)
        self._dealer = Dealer(game.graph, self._dice, self._watcher)
        self._loops = Loops()
        self.evidence = Evidence(game)
        self._pools: dict[int, list[Cell]] = defaultdict(list)  # by sign
        self._met: Counter[int] = Counter()
        self._values: set[Hashable] = set()
        self._taken: Counter[Any] = Counter()
        self._avoided: set[int] = set()
        self.spent = 0
        self._words_share, self._bot_share = words_share, bot_share

    def watch_conditions(self, targets: Iterable[Part]) -> None:
        """Before any play. It makes the search sharper, and each move slower."""
        for target in targets:
            self._watcher.watched.update(self._guide(target).signs)

    def avoid(self, lines: Iterable[g.Statement]) -> None:
        """Before any play. A story that is played alone is not followed past these."""
        self._avoided.update(map(id, lines))
        self._watcher.watched |= self._avoided

    def _guide(self, target: Part) -> Guide:
        if id(target) not in self._guides:
            self._guides[id(target)] = Guide(self._index, target)
        return self._guides[id(target)]

    def begin_with(self, scripts: Iterable[Script]) -> None:
        """Go on from the positions in these plays too."""
        for before, state, trail in steps(self._dealer, self._watcher, scripts, in_words=False):
            self._keep(Cell(before, trail.before or trail), Cell(state, trail))

    def is_shown(self, target: Part, tables: Sequence[Table]) -> bool:
        shown = self.evidence.alone if tables[0].story else self.evidence.in_game
        return mark_of(target) in shown

    def pursue(self, targets: Sequence[Part], tables: Sequence[Table], end: int) -> None:
        """Until every target is shown, or `spent` reaches `end`."""
        allowance = _FIRST_TRY
        while self.spent < end and (
            targets := [t for t in targets if not self.is_shown(t, tables)]
        ):
            for target in sorted(targets, key=lambda _: self._random.random()):
                if self.spent < end and not self.is_shown(target, tables):
                    _Pursuit(self, target, tables).run(min(end, self.spent + allowance))
            allowance *= 2

    def wander(self, tables: Sequence[Table], end: int) -> None:
        """With no target, in case something goes wrong."""
        random = self._random
        while self.spent < end:
            cell = (
                pick(random, pick(random, list(self._pools.values())) or [None])
                if self._pools
                else None
            )
            if cell and (random.random() < 0.3 or cell.trail.start.table.story != tables[0].story):
                cell = None
            for _ in self.stretch(cell, self.new_policy(None), tables, pick(random, _LENGTHS)):
                pass

    def new_policy(self, guide: Guide | None) -> Policy:
        policy = Policy(self._random, self._taken, guide)
        if self._random.random() < self._bot_share:
            policy.bot_share = pick(self._random, (0.5, 0.9))
        return policy

    def _new_game(self, tables: Sequence[Table]) -> Cell:
        random = self._random
        table: Table = pick(random, tables)
        world = self._dealer.machine(table.mission, table.players).world
        values = [(name, each) for name, each in other_values(world).items() if each]
        if values and random.random() < 0.1:
            name, each = pick(random, values)
            table = table._replace(settings=((name, pick(random, each)),))
        start = Script(table, int(random.random() * 10_000), (), ())
        self.spent += _SETUP_COST
        return Cell(self._dealer.state(start), Trail(start))

    def stretch(
        self, cell: Cell | None, policy: Policy, tables: Sequence[Table], length: int
    ) -> Iterable[tuple[Cell, Cell]]:
        """Play on, and yield the positions before and after each move."""
        watcher, dice = self._watcher, self._dice
        before = cell or self._new_game(tables)
        in_words = self._random.random() < self._words_share
        dice.high, dice.low = policy.high, policy.low
        asked: Counter[object] = Counter()
        self.spent += 1
        for _ in range(length):
            state, trail = before
            if trail.length and not state.offered:
                break
            if trail.length > _LONGEST or state.turn > _MOST_TURNS:
                break
            index = policy.choose(state) if trail.length else None
            dice.load(())
            state = state.copy()
            after = Cell(state, make_move(watcher, state, trail, index, in_words=in_words))
            self.spent += 1 + policy.cost + (state.step_budget - state.fuel) // 500
            policy.cost = 0
            if trail.start.table.story and not self._avoided.isdisjoint(watcher.reached):
                break
            self._keep(before, after)
            yield before, after
            asked[state.site, state.turn] += 1
            if asked[state.site, state.turn] == 5 and (trap := self._loops.trap_at(state)):
                self.evidence.add_mishap(
                    trap,
                    Sighting(rank_of(after.trail.start, after.trail.length), after.trail.script),
                )
                break
            before = after

    def _keep(self, before: Cell, after: Cell) -> None:
        watcher = self._watcher
        note(self.evidence, watcher, *after)
        for sign in watcher.reached:
            self._met[sign] += 1
            # Each position that meets a sign has the same chance to be among those kept.
            if self._random.random() * self._met[sign] < _KEPT_PER_SIGN // 2:
                self._pool(sign, before, after)
        for sign, value in watcher.values:
            if (found := (sign, _blurred(value))) not in self._values:
                self._values.add(found)
                self._pool(sign, before, after)

    def _pool(self, sign: int, *cells: Cell) -> None:
        pool = self._pools[sign]
        for cell in cells:
            if cell.state.offered:
                place = (
                    len(pool)
                    if len(pool) < _KEPT_PER_SIGN
                    else pick(self._random, range(1, len(pool)))
                )
                pool[place : place + 1] = [cell]


class _Pursuit:
    """One attempt on one target. It keeps each position that is new for its distance."""

    def __init__(self, search: Search, target: Part, tables: Sequence[Table]) -> None:
        self._search, self._target = search, target
        self._guide = guide = search._guide(target)
        self._tables = [each for each in tables if each.mission in target.variants] or tables
        self._queue: list[_Entry] = []
        self._seen: set[Hashable] = set()
        self._slots: dict[object, tuple[list[int], list[int]]] = {}
        self._count = 0
        fitting = {(table.mission, table.story) for table in self._tables}
        for sign, distance in guide.signs.items():
            for cell in search._pools.get(sign, ()):
                table = cell.trail.start.table
                if (table.mission, table.story) in fitting and id(cell) not in self._seen:
                    self._seen.add(id(cell))
                    self._push(distance, cell, 0, 0)
        self._push(min(_FAR, max(guide.signs.values()) + 1), None, 0, 0)

    def _push(self, distance: float, cell: Cell | None, step: int, tries: int) -> None:
        self._count += 1
        noise = 0.5 + self._search._random.random()
        cost = 1 + (tries if cell else tries / 6) + (cell.trail.length / 1000 if cell else 0)
        entry = _Entry(cost * (1 + distance) * noise, -self._count, tries, distance, cell, step)
        heapq.heappush(self._queue, entry)

    def run(self, end: int) -> None:
        search = self._search
        while search.spent < end and not search.is_shown(self._target, self._tables):
            entry = heapq.heappop(self._queue)
            self._go_on(entry)
            self._push(entry.distance, entry.cell, entry.step, entry.tries + 1)

    def _go_on(self, entry: _Entry) -> None:
        search, guide, watcher = self._search, self._guide, self._search._watcher
        distance, step, signs = max(entry.distance, 1), entry.step, guide.signs
        policy, length = search.new_policy(guide), pick(search._random, _LENGTHS)
        if entry.cell:
            self._aim(policy, entry.cell.state, step)
        mark = mark_of(self._target)
        for before, after in search.stretch(entry.cell, policy, self._tables, length):
            if mark in watcher.reached:
                return
            last_step = step
            for sign in watcher.reached:
                if sign in guide.steps:
                    step, distance = sign, signs.get(sign, distance)
                elif sign in guide.lasting and not guide.steps:
                    distance = min(distance, signs.get(sign, distance))
            for sign, value in watcher.values:
                if sign in signs and (found := (sign, _blurred(value))) not in self._seen:
                    self._seen.add(found)
                    if before.trail.length:
                        self._push(signs[sign], before, last_step, 0)
                    if after.state.offered and (not step or step in signs):
                        self._push(max(signs[sign], distance if step else 0), after, step, 0)
            if step and step not in signs:
                return  # The story has gone a way that does not lead to the target.
            if step != last_step or not before.trail.length or search._random.random() < 0.03:
                self._aim(policy, after.state, step)
            if after.state.offered and self._is_new(after.state, step or distance):
                self._push(distance, after, step, 0)

    def _aim(self, policy: Policy, state: State, step: int) -> None:
        guide = self._guide
        urgent = named_in(guide.steps[step]) if step and step in guide.signs else []
        policy.aim(state, guide.things, urgent if len(urgent) < 6 else ())

    def _is_new(self, state: State, stage: float) -> bool:
        """Whether something that the target depends on has a value not yet seen at this stage."""
        if state.machine not in self._slots:
            self._slots[state.machine] = self._relevant(state)
        slots, together = self._slots[state.machine]
        v, seen, count = state.v, self._seen, len(self._seen)
        seen.update([(stage, slot, _blurred(v[slot])) for slot in slots])
        seen.add((stage, *[v[slot] for slot in together]))
        return len(seen) > count

    def _relevant(self, state: State) -> tuple[list[int], list[int]]:
        """Slots to tell apart one by one, and the story's own, to tell apart as a whole."""
        world, guide, story = state.machine.world, self._guide, self._target.story
        slots = [slot for slot, field in world.slot_fields.items() if field.id in guide.fields]
        things = [world.things[key] for key in sorted(guide.things) if key in world.things]
        own = (
            [world.slots.get(f.id, 0) for f in story.variables if f.id in guide.fields]
            if story
            else []
        )
        return slots[:60] + [copy.at for thing in things for copy in thing.copies[:3]], own


def _blurred(value: Any) -> Hashable:
    """Lists by their length, copies by their card, and large numbers by their size."""
    if type(value) is int:
        return value if -24 < value < 24 else (value.bit_length(), value >> value.bit_length() - 3)
    if isinstance(value, tuple):
        return min(len(value), 12)
    if isinstance(value, Thing):
        return value.copies[0].key
    return value.key if isinstance(value, Handle) else value
