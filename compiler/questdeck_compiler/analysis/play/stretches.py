"""Plays stretches of a game for a search, and keeps the positions that are worth going on from."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from random import Random
from typing import Any, NamedTuple

from questdeck_compiler.analysis.parts import Game, Part
from questdeck_compiler.analysis.play.archive import Cell, Novelty, keep
from questdeck_compiler.analysis.play.card_routes import CardRoutes
from questdeck_compiler.analysis.play.courier import Courier
from questdeck_compiler.analysis.play.evidence import Evidence, Sighting, marks_to_watch
from questdeck_compiler.analysis.play.frontier import Frontier
from questdeck_compiler.analysis.play.guide import Guide
from questdeck_compiler.analysis.play.habits import Habits
from questdeck_compiler.analysis.play.loops import Loops
from questdeck_compiler.analysis.play.policy import Dice, Policy, pick
from questdeck_compiler.analysis.play.replay import (
    index_of,
    make_move,
    note,
    rank_of,
    steps,
    without_spare_draws,
)
from questdeck_compiler.analysis.play.scripts import Move, Script, Table, Trail
from questdeck_compiler.analysis.play.stacking import with_draws
from questdeck_compiler.analysis.play.tables import Dealer, other_values
from questdeck_runtime.errors import PlayError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.state import State

_SETUP_COST = 30  # in moves
_KEPT_PER_SIGN = 8
_SOLO = 0.5  # the share of stretches that one seat has to itself, since rivals make progress slow
_HURRYING = 0.75  # the share of the stretches towards a chapter that a courier plays
# `play` stops a game after 1,000 turns, and a witness must fit on a command line.
_MOST_TURNS = 900
_LONGEST = 3_000


class Style(NamedTuple):
    """No one style finds everything, so a long search takes several in turn."""

    words_share: float  # of stretches that are also put into words
    bot_share: float  # of stretches that the game's own score steers
    horizon: float  # as for a `Guide`
    ambition: float = 0  # how much nearer a position with a high score is taken to be
    stacking: float = 0  # the share of stretches that begin by putting wanted cards on top
    playing_out: float = 0  # and of those that go on for about a whole game


class Stretches:
    """`spent` counts the moves made, and what else was done in the same unit."""

    def __init__(self, game: Game, parts: list[Part], seed: int, style: Style) -> None:
        """It notes when these `parts` are shown."""
        self.random, self.style, self.spent = Random(seed), style, 0
        self.watcher = CardRoutes(game, marks_to_watch(parts))
        self.evidence = Evidence(game)
        self.pools: dict[int, list[Cell]] = defaultdict(list)  # by the sign that was met there
        # By the story that is played alone, or "" for the whole game.
        self.frontiers: dict[str, Frontier] = defaultdict(partial(Frontier, self.random))
        self.habits = Habits()
        self._dice = Dice(self.random)
        self._dealer = Dealer(game.graph, self._dice, self.watcher)
        self._loops = Loops()
        self._met: Counter[int] = Counter()
        self._taken: Counter[Any] = Counter()
        self._facts = Novelty()
        self._avoided: set[int] = set()

    def avoid(self, lines: Iterable[g.Statement]) -> None:
        """Before any play. A story that is played alone is not followed past these."""
        self._avoided.update(map(id, lines))
        self.watcher.watched |= self._avoided

    def begin_with(self, scripts: Iterable[Script]) -> None:
        """Go on from the positions in these plays too."""
        path: list[Cell] = []  # after each move of the play
        played = steps(self._dealer, self.watcher, scripts, in_words=False, are_stale=True)
        for _, state, trail in played:
            if trail.length == 1:
                path = [self.start(trail.start._replace(draws=()))]
            if state.draws:  # They would not fit wherever else the search goes from here.
                trail, state = without_spare_draws(state, trail), state.copy()
                state.draws = ()
            path[trail.length :] = [self._keep(path[trail.length - 1], state, trail)]

    def finished(self, script: Script) -> Script:
        """One of this search's plays, as `questdeck play` can repeat it."""
        return with_draws(self._dealer, self.watcher, script)

    def with_settings(self, tables: Sequence[Table], names: list[str]) -> list[Table]:
        found = []
        for table in tables:
            values = other_values(self._dealer.machine(table.mission, table.players).world)
            chosen = [(name, pick(self.random, values[name])) for name in names if values.get(name)]
            found.append(table._replace(settings=tuple(chosen)))
        return found

    def new_policy(self, guide: Guide | None) -> Policy:
        if guide and guide.steps and self.random.random() < _HURRYING:
            return Courier(self.random, self._taken, self.habits, guide)
        policy = Policy(self.random, self._taken, self.habits, guide)
        policy.is_solo = self.random.random() < _SOLO
        if self.random.random() < self.style.bot_share:
            policy.bot_share = pick(self.random, (0.5, 0.9))
        return policy

    def new_game(self, tables: Sequence[Table]) -> Cell:
        random = self.random
        table: Table = pick(random, tables)
        world = self._dealer.machine(table.mission, table.players).world
        values = [(name, each) for name, each in other_values(world).items() if each]
        if values and not table.settings and random.random() < 0.1:
            name, each = pick(random, values)
            table = table._replace(settings=((name, pick(random, each)),))
        return self.start(Script(table, int(random.random() * 10_000), (), ()))

    def start(self, start: Script) -> Cell:
        return Cell(self._dealer.state(start), Trail(start))

    def stretch(
        self, before: Cell, policy: Policy, length: int, first: Sequence[Move] = ()
    ) -> Iterator[tuple[Cell, Cell]]:
        """Make the `first` moves, play on, and yield the positions before and after each move."""
        dice, story = self._dice, before.trail.start.table.story
        in_words = self.random.random() < self.style.words_share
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
            dice.high, dice.low = policy.high, policy.low
            dice.begin(move.rolls if move else (), trail.start.swaps, len(before.shuffles))
            state = state.copy()
            try:
                trail = make_move(self.watcher, state, trail, index, in_words=in_words)
            except PlayError:  # A play that is retold with other cards can outrun its draws.
                return
            self.spent += 1 + policy.cost + (state.step_budget - state.fuel) // 500
            policy.cost = 0
            if story and not self._avoided.isdisjoint(self.watcher.reached):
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
        watcher, met, random = self.watcher, self._met, self.random.random
        note(self.evidence, watcher, state, trail)
        self.habits.note_move(before.state, trail.move.option, state)
        latest, frontier = before.latest, self.frontiers[trail.start.table.story]
        if watcher.handled:
            latest = {**latest, **{card.kind: card for card in watcher.handled}}
            watcher.handled.clear()
        after = Cell(state, trail, before.shuffles + self._dice.shuffles, latest, before.standing)
        if state.turn != before.state.turn and state.offered and self.style.bot_share:
            after = frontier.ranked(after)
        for sign in dict.fromkeys(watcher.reached):
            met[sign] += 1
            # Each position that meets a sign has the same chance to be among those kept.
            if random() * met[sign] < _KEPT_PER_SIGN // 2:
                self._pool(sign, before, after)
            if met[sign] == 1:
                frontier.archive.add(sign, 0, after)
        for sign, _ in self._facts.new_among(watcher.values):
            self._pool(sign, before, after)
        return after

    def _pool(self, sign: int, *cells: Cell) -> None:
        for cell in cells:
            if cell.state.offered:
                keep(self.random, self.pools[sign], cell, _KEPT_PER_SIGN)
