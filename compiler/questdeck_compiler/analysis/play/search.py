"""Directed play: keeps the positions that did something new, and goes on from those near a target.

Deals come from real seeds, and dice are chosen, so each play repeats with `--seed` and `--rolls`.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import takewhile
from random import Random
from typing import Any

from questdeck_compiler.analysis.parts import Game, Part, Variant
from questdeck_compiler.analysis.play.archive import Archive, Cell, blurred, keep
from questdeck_compiler.analysis.play.evidence import Evidence, Sighting, mark_of, marks_to_watch
from questdeck_compiler.analysis.play.guide import Guide, Index
from questdeck_compiler.analysis.play.loops import Loops
from questdeck_compiler.analysis.play.policy import Dice, Policy, pick
from questdeck_compiler.analysis.play.pursuit import Pursuit
from questdeck_compiler.analysis.play.replay import make_move, note, rank_of, steps
from questdeck_compiler.analysis.play.scripts import Script, Table, Trail
from questdeck_compiler.analysis.play.tables import Dealer, other_values
from questdeck_compiler.analysis.play.watcher import SELDOM, Watcher
from questdeck_runtime.errors import RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.seats import score

_SETUP_COST = 30  # in moves
_LENGTHS = (6, 20, 20, 60, 60, 200)  # of a stretch, in moves
_KEPT_PER_SIGN = 8
_WANDERING = 0.25  # the share of a long search that has no target
# `play` stops a game after 1,000 turns, and a witness must fit on a command line.
_MOST_TURNS = 900
_LONGEST = 3_000
_LONGEST_TRY = 2_000
_FIRST_TRY = 60  # moves for each target; each round over the targets doubles it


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
        self._gauges: dict[Machine, list[tuple[int, str]]] = {}
        self._records: dict[Variant, set[tuple[str, Any]]] = defaultdict(set)
        self._taken: Counter[Any] = Counter()
        self._frontiers: dict[str, Archive] = defaultdict(partial(Archive, self._random))
        self._facts: set[Hashable] = set()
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
        pursuits: dict[int, Pursuit] = {}
        while self.spent < end and (
            targets := [t for t in targets if not self.is_shown(t, tables)]
        ):
            start = self.spent
            pursuits = {id(each): pursuits[id(each)] for each in targets if id(each) in pursuits}
            for target in sorted(targets, key=lambda _: self._random.random()):
                if self.spent < end and not self.is_shown(target, tables):
                    if id(target) not in pursuits:
                        pursuits[id(target)] = Pursuit(target, self._guide(target), self._random)
                    stop = min(end, self.spent + allowance)
                    self._attempt(target, pursuits[id(target)], tables, stop)
            if not all(self.is_shown(target, tables) for target in targets):
                self.wander(tables, min(end, self.spent + int((self.spent - start) * _WANDERING)))
            allowance = min(allowance * 2, _LONGEST_TRY)

    def _attempt(self, target: Part, pursuit: Pursuit, tables: Sequence[Table], end: int) -> None:
        guide, story = self._guide(target), tables[0].story
        tables = [each for each in tables if each.mission in target.variants] or tables
        fitting = {(table.mission, story) for table in tables}
        known = [(cell, sign) for sign in guide.signs for cell in self._pools.get(sign, ())]
        samples = (self._frontiers[story].sample() for _ in range(0 if guide.steps else 30))
        for cell, sign in (*known, *((each, None) for each in samples if each)):
            if (cell.trail.start.table.mission, cell.trail.start.table.story) in fitting:
                pursuit.offer(cell, sign)
        while self.spent < end and not self.is_shown(target, tables):
            group, cell = pursuit.archive.next()
            policy = self.new_policy(guide)
            if cell:
                pursuit.aim(policy, cell.state, group.step)
            moves = self.stretch(cell, policy, tables, pick(self._random, _LENGTHS))
            until_shown = takewhile(lambda _: not self.is_shown(target, tables), moves)
            pursuit.follow(group, policy, self._watcher, until_shown)

    def wander(self, tables: Sequence[Table], end: int) -> None:
        """With no target: go on from whatever was new, as the depths of a game hold most parts."""
        random, frontier = self._random, self._frontiers[tables[0].story]
        frontier.add(None, 0, None)
        while self.spent < end:
            _, cell = frontier.next()
            policy = self.new_policy(None)
            if cell and random.random() < 0.5:
                policy.aim(cell.state, ())
            for _ in self.stretch(cell, policy, tables, pick(random, _LENGTHS)):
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
    ) -> Iterator[tuple[Cell, Cell]]:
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
        watcher, met, random = self._watcher, self._met, self._random.random
        note(self.evidence, watcher, *after)
        for sign in dict.fromkeys(watcher.reached):
            met[sign] += 1
            # Each position that meets a sign has the same chance to be among those kept.
            if random() * met[sign] < _KEPT_PER_SIGN // 2:
                self._pool(sign, before, after)
            if met[sign] == 1:
                self._frontiers[after.trail.start.table.story].add(sign, 0, after)
        for sign, value in dict.fromkeys(watcher.values):
            if (found := (sign, blurred(value))) not in self._facts:
                self._facts.add(found)
                self._pool(sign, before, after)
        if after.state.turn != before.state.turn and after.state.offered:
            self._note_progress(after)

    def _note_progress(self, cell: Cell) -> None:
        """Once a turn: keep a position with a record score, count or size of pile."""
        state, table = cell.state, cell.trail.start.table
        v, machine = state.v, state.machine
        if machine not in self._gauges:
            fields = machine.world.slot_fields.items()
            counts = ("number", "flag", "zone")
            self._gauges[machine] = [
                (s, f.id) for s, f in fields if f.type.name in counts and s != machine.turn_slot
            ]
        facts = {
            (name, len(x) if type(x := v[slot]) is tuple else x)
            for slot, name in self._gauges[machine]
        }
        with suppress(RuleError):
            twin = state.copy()
            twin.observer = None
            facts.add(("#score", blurred(score(twin, state.seat))))
        known = self._records[table.mission]
        if new := facts - known:
            known |= new
            name, value = min(new, key=str)
            if type(value) is not int or value < 64:
                self._frontiers[table.story].add((table.mission, name, value), 0, cell)

    def _pool(self, sign: int, *cells: Cell) -> None:
        for cell in cells:
            if cell.state.offered:
                keep(self._random, self._pools[sign], cell, _KEPT_PER_SIGN)
