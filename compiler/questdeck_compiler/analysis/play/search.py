"""Directed play: keeps the positions that did something new, and goes on from those near a target.

Deals come from real seeds, and dice are chosen, so each play repeats with `--seed` and `--rolls`.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from random import Random
from typing import Any, NamedTuple

from questdeck_compiler.analysis.parts import Game, Part
from questdeck_compiler.analysis.play.archive import Cell, blurred, keep
from questdeck_compiler.analysis.play.card_routes import CardRoutes
from questdeck_compiler.analysis.play.evidence import Evidence, Sighting, mark_of, marks_to_watch
from questdeck_compiler.analysis.play.frontier import Frontier
from questdeck_compiler.analysis.play.guide import Guide, Index
from questdeck_compiler.analysis.play.loops import Loops
from questdeck_compiler.analysis.play.policy import Dice, Policy, pick
from questdeck_compiler.analysis.play.pursuit import Pursuit
from questdeck_compiler.analysis.play.replay import index_of, make_move, note, rank_of, steps
from questdeck_compiler.analysis.play.scripts import Move, Script, Table, Trail
from questdeck_compiler.analysis.play.stacking import recast, stacked, with_draws
from questdeck_compiler.analysis.play.tables import Dealer, other_values
from questdeck_runtime.errors import PlayError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.state import State

_SETUP_COST = 30  # in moves
_MODEL_DISTANCE = 4  # A play that met a sign this near is tried again with the wanted cards.
_LED_LENGTH = 80
_LENGTHS = (8, 15, 25, 25, 50, 50, 120)  # of a stretch, in moves
_KEPT_PER_SIGN = 8
_WANDERING = 0.4  # the share of a long search that has no target
# `play` stops a game after 1,000 turns, and a witness must fit on a command line.
_MOST_TURNS = 900
_LONGEST = 3_000
_LONGEST_TRY = 2_000
_FIRST_TRY = 60  # moves for each target; each round over the targets doubles it


class Style(NamedTuple):
    """No one style finds everything, so a long search takes several in turn."""

    words_share: float  # of stretches that are also put into words
    bot_share: float  # of stretches that the game's own score steers
    horizon: float  # as for a `Guide`
    ambition: float = 0  # how much nearer a position with a high score is taken to be
    stacking: float = 0  # the share of stretches that begin by putting wanted cards on top


_QUICK = Style(1, 0, 3)


class Search:
    def __init__(self, game: Game, seed: int, style: Style = _QUICK) -> None:
        self._random = Random(seed)
        self._index = Index(game)
        self._guides: dict[int, Guide] = {}
        self._watcher = CardRoutes(game, marks_to_watch(game.parts))
        self._dice = Dice(self._random)
        self._dealer = Dealer(game.graph, self._dice, self._watcher)
        self._loops = Loops()
        self.evidence = Evidence(game)
        self._pools: dict[int, list[Cell]] = defaultdict(list)  # by sign
        self._met: Counter[int] = Counter()
        self._taken: Counter[Any] = Counter()
        self._frontiers: dict[str, Frontier] = defaultdict(partial(Frontier, self._random))
        self._facts: set[Hashable] = set()
        self._avoided: set[int] = set()
        self.spent = 0
        self._style = style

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
            self._guides[id(target)] = Guide(self._index, target, self._style.horizon)
        return self._guides[id(target)]

    def begin_with(self, scripts: Iterable[Script]) -> None:
        """Go on from the positions in these plays too."""
        path: list[Cell] = []  # after each move of the play
        for before, state, trail in steps(self._dealer, self._watcher, scripts, in_words=False):
            if trail.length == 1:
                path = [Cell(before, trail.before or trail)]
            path[trail.length :] = [self._keep(path[trail.length - 1], state, trail)]

    def finished(self, script: Script) -> Script:
        """One of this search's plays, as `questdeck play` can repeat it."""
        return with_draws(self._dealer, self._watcher, script)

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
                        pursuits[id(target)] = Pursuit(
                            target,
                            self._guide(target),
                            self._watcher,
                            self._random,
                            self._style.ambition,
                        )
                    stop = min(end, self.spent + allowance)
                    self._attempt(target, pursuits[id(target)], tables, stop)
            if not all(self.is_shown(target, tables) for target in targets):
                self.wander(tables, min(end, self.spent + int((self.spent - start) * _WANDERING)))
            allowance = min(allowance * 2, _LONGEST_TRY)

    def _attempt(self, target: Part, pursuit: Pursuit, tables: Sequence[Table], end: int) -> None:
        guide, story = self._guide(target), tables[0].story
        tables = [each for each in tables if each.mission in target.variants] or tables
        if guide.settings:
            tables = [*tables, *self._with_settings(tables, guide.settings) * 3]
        fitting = {(table.mission, story) for table in tables}
        known = [(cell, sign) for sign in guide.signs for cell in self._pools.get(sign, ())]
        frontier, random = self._frontiers[story], self._random
        sources = () if guide.steps else (frontier.archive.sample, frontier.leader) * 12
        samples = [(cell, None) for source in sources if (cell := source())]
        for cell, sign in (*known, *samples):
            if (cell.trail.start.table.mission, cell.trail.start.table.story) in fitting:
                pursuit.offer(cell, sign)
        models = [cell for cell, sign in known if guide.signs[sign] < _MODEL_DISTANCE]
        while self.spent < end and not self.is_shown(target, tables):
            group, start = pursuit.archive.next()
            policy, length = self.new_policy(guide), pick(random, _LENGTHS)
            first: Sequence[Move] = ()
            if random.random() < 0.5:
                policy.favour(pursuit.helpful)
            if models and random.random() < self._style.stacking / 2:
                model = pick(random, models)
                if script := recast(model, pursuit.cards_to_draw(model.state)):
                    start, first, length = self._start(script._replace(moves=())), script.moves, 15
            elif start and random.random() < self._style.stacking:
                start = stacked(start, pursuit.cards_to_draw(start.state), random)
            start = start or self._new_game(tables)
            pursuit.aim(policy, start.state, group.step)
            moves = self.stretch(start, policy, length, first)
            until_shown = takewhile(lambda _: not self.is_shown(target, tables), moves)
            pursuit.follow(group, policy, until_shown)

    def _with_settings(self, tables: Sequence[Table], names: list[str]) -> list[Table]:
        found = []
        for table in tables:
            values = other_values(self._dealer.machine(table.mission, table.players).world)
            chosen = [
                (name, pick(self._random, values[name])) for name in names if values.get(name)
            ]
            found.append(table._replace(settings=tuple(chosen)))
        return found

    def wander(self, tables: Sequence[Table], end: int) -> None:
        """With no target: go on from whatever was new, or let the game's score lead on."""
        random, frontier = self._random, self._frontiers[tables[0].story]
        while self.spent < end:
            policy, length = self.new_policy(None), pick(random, _LENGTHS)
            cell = frontier.archive.next()[1]
            if random.random() < self._style.bot_share:
                cell = frontier.leader() if random.random() < 0.85 else None
                policy.bot_share, length = 0.95, _LED_LENGTH
            if cell and random.random() < 0.5:
                policy.aim(cell.state, ())
            for _ in self.stretch(cell or self._new_game(tables), policy, length):
                pass

    def new_policy(self, guide: Guide | None) -> Policy:
        policy = Policy(self._random, self._taken, guide)
        if self._random.random() < self._style.bot_share:
            policy.bot_share = pick(self._random, (0.5, 0.9))
        return policy

    def _new_game(self, tables: Sequence[Table]) -> Cell:
        random = self._random
        table: Table = pick(random, tables)
        world = self._dealer.machine(table.mission, table.players).world
        values = [(name, each) for name, each in other_values(world).items() if each]
        if values and not table.settings and random.random() < 0.1:
            name, each = pick(random, values)
            table = table._replace(settings=((name, pick(random, each)),))
        return self._start(Script(table, int(random.random() * 10_000), (), ()))

    def _start(self, start: Script) -> Cell:
        return Cell(self._dealer.state(start), Trail(start))

    def stretch(
        self, before: Cell, policy: Policy, length: int, first: Sequence[Move] = ()
    ) -> Iterator[tuple[Cell, Cell]]:
        """Make the `first` moves, play on, and yield the positions before and after each move."""
        dice, story = self._dice, before.trail.start.table.story
        in_words = self._random.random() < self._style.words_share
        dice.high, dice.low = policy.high, policy.low
        asked: Counter[object] = Counter()
        self.spent += 1 if before.trail.length else _SETUP_COST
        for move in (*first, *[None] * length):
            state, trail = before.state, before.trail
            if trail.length > _LONGEST or state.turn > _MOST_TURNS:
                return
            index = None
            if trail.length:
                if not state.offered:
                    return
                index = policy.choose(state) if move is None else index_of(state, move)
                if index is None:
                    return
            dice.begin(move.rolls if move else (), trail.start.swaps, len(before.shuffles))
            state = state.copy()
            try:
                trail = make_move(self._watcher, state, trail, index, in_words=in_words)
            except PlayError:  # The draws of an earlier play do not fit where this one went.
                return
            self.spent += 1 + policy.cost + (state.step_budget - state.fuel) // 500
            policy.cost = 0
            if story and not self._avoided.isdisjoint(self._watcher.reached):
                return
            yield before, (after := self._keep(before, state, trail))
            asked[state.site, state.turn] += 1
            if asked[state.site, state.turn] == 5 and (trap := self._loops.trap_at(state)):
                rank = rank_of(trail.start, trail.length)
                self.evidence.add_mishap(trap, Sighting(rank, trail.script))
                return
            before = after

    def _keep(self, before: Cell, state: State, trail: Trail) -> Cell:
        """Note what the last move showed, and give the position that it led to."""
        watcher, met, random = self._watcher, self._met, self._random.random
        note(self.evidence, watcher, state, trail)
        latest, frontier = before.latest, self._frontiers[trail.start.table.story]
        if watcher.handled:
            latest = {**latest, **{card.kind: card for card in watcher.handled}}
            watcher.handled.clear()
        after = Cell(state, trail, before.shuffles + self._dice.shuffles, latest, before.standing)
        if state.turn != before.state.turn and state.offered and self._style.bot_share:
            after = frontier.ranked(after)
        for sign in dict.fromkeys(watcher.reached):
            met[sign] += 1
            # Each position that meets a sign has the same chance to be among those kept.
            if random() * met[sign] < _KEPT_PER_SIGN // 2:
                self._pool(sign, before, after)
            if met[sign] == 1:
                frontier.archive.add(sign, 0, after)
        for sign, value in dict.fromkeys(watcher.values):
            if (found := (sign, blurred(value))) not in self._facts:
                self._facts.add(found)
                self._pool(sign, before, after)
        return after

    def _pool(self, sign: int, *cells: Cell) -> None:
        for cell in cells:
            if cell.state.offered:
                keep(self._random, self._pools[sign], cell, _KEPT_PER_SIGN)
