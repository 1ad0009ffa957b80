"""Directed play: keeps the positions that did something new, and goes on from those near a target.

Dice are chosen, and deals come from real seeds unless the style allows stacking them.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import takewhile
from random import Random

from questdeck_compiler.analysis.parts import Game, Part
from questdeck_compiler.analysis.play.archive import Cell, Group
from questdeck_compiler.analysis.play.contests import Contests
from questdeck_compiler.analysis.play.evidence import mark_of
from questdeck_compiler.analysis.play.guide import Guide, Index
from questdeck_compiler.analysis.play.policy import pick
from questdeck_compiler.analysis.play.pursuit import Pursuit
from questdeck_compiler.analysis.play.scripts import Move, Table
from questdeck_compiler.analysis.play.stacking import recast, stacked
from questdeck_compiler.analysis.play.stretches import Stretches, Style

_MODEL_DISTANCE = 4  # A play that met a sign this near is tried again with the wanted cards.
_LED_LENGTH = 80
_WHOLE_GAME = 500
_LENGTHS = (8, 15, 25, 25, 50, 50, 120)  # of a stretch, in moves
_WANDERING = 0.4  # the share of a long search that has no target
_RETRYING = 0.4  # the share of stretches that go back over a near miss
_RESETTING = 0.3  # and that retell a play with the settings that the target reads
_LONGEST_TRY = 2_000
_FIRST_TRY = 60  # moves for each target; each round over the targets doubles it
_FRESH_TRY = 200  # moves that a try must have, to begin again from the setup
_AFRESH = 0.5  # the share of such tries at a story that do
_MOST_OFFERED = 250  # positions found elsewhere, for one try


class Search:
    def __init__(self, game: Game, parts: list[Part], seed: int, style: Style) -> None:
        self.play = Stretches(game, parts, seed, style)
        self._random, self._style = self.play.random, style
        self._index = Index(game)
        self._guides: dict[int, Guide] = {}
        self._pursuits: dict[int, Pursuit] = {}  # by the `id` of their targets

    def watch_conditions(self, targets: Iterable[Part]) -> None:
        """Before any play. It makes the search sharper, and each move slower."""
        for target in targets:
            self.play.watcher.watched.update(self._guide(target).signs)
            contests = Contests(self._guide(target).contested, self._random)
            self.play.watcher.watched.update(contests.watched)

    def _guide(self, target: Part) -> Guide:
        if id(target) not in self._guides:
            self._guides[id(target)] = Guide(self._index, target, self._style.horizon)
        return self._guides[id(target)]

    def is_shown(self, target: Part, tables: Sequence[Table]) -> bool:
        shown = self.play.evidence.alone if tables[0].story else self.play.evidence.in_game
        return mark_of(target) in shown

    def leads(self, target: Part) -> list[Cell]:
        """Of the positions that the last `pursue` found for it."""
        return self._pursuits[id(target)].leads() if id(target) in self._pursuits else []

    def pursue(self, targets: Sequence[Part], tables: Sequence[Table], end: int) -> None:
        """Until every target is shown, or `spent` reaches `end`."""
        allowance = _FIRST_TRY
        self._pursuits = {}
        while self.play.spent < end and (
            targets := [t for t in targets if not self.is_shown(t, tables)]
        ):
            start = self.play.spent
            self._pursuits = {
                key: self._pursuits[key] for key in map(id, targets) if key in self._pursuits
            }
            for target in sorted(targets, key=lambda _: self._random.random()):
                if self.play.spent < end and not self.is_shown(target, tables):
                    stop = min(end, self.play.spent + allowance)
                    self._attempt(target, tables, stop)
            if not all(self.is_shown(target, tables) for target in targets):
                self.wander(
                    tables, min(end, self.play.spent + int((self.play.spent - start) * _WANDERING))
                )
            allowance = min(allowance * 2, _LONGEST_TRY)

    def _attempt(self, target: Part, tables: Sequence[Table], end: int) -> None:
        guide, random = self._guide(target), self._random
        tables = [each for each in tables if each.mission in target.variants] or tables
        if guide.steps:  # Other seats' turns seldom help a story along.
            fewest = min(table.players for table in tables)
            tables = [table for table in tables if table.players <= fewest + 1]
        if guide.settings:
            tables = [*tables, *self.play.with_settings(tables, guide.settings) * 3]
        if guide.steps and end - self.play.spent >= _FRESH_TRY and random.random() < _AFRESH:
            # The known plays may all share a past that bars the way.
            pursuit, models, tables = Pursuit(target, guide, self.play), [], [pick(random, tables)]
        else:
            if id(target) not in self._pursuits:
                self._pursuits[id(target)] = Pursuit(target, guide, self.play)
            pursuit = self._pursuits[id(target)]
            models = self._offer_known(pursuit, guide, tables)
        self._go_on(target, pursuit, models, tables, end)

    def _offer_known(self, pursuit: Pursuit, guide: Guide, tables: Sequence[Table]) -> list[Cell]:
        """Gives those that came near, the nearest first."""
        story = tables[0].story
        fitting = {(table.mission, story) for table in tables}
        known = [(cell, sign) for sign in guide.signs for cell in self.play.pools.get(sign, ())]
        frontier = self.play.frontiers[story]
        sources = () if guide.steps else (frontier.archive.sample, frontier.leader) * 12
        samples = [(cell, None) for source in sources if (cell := source())]
        offers = [*known, *samples]
        if len(offers) > _MOST_OFFERED:
            offers.sort(key=lambda each: guide.signs.get(each[1] or 0, 0) * self._random.random())
        for cell, sign in offers[:_MOST_OFFERED]:
            if (cell.trail.start.table.mission, cell.trail.start.table.story) in fitting:
                pursuit.offer(cell, sign)
        known.sort(key=lambda each: guide.signs[each[1]])
        return [cell for cell, sign in known if guide.signs[sign] < _MODEL_DISTANCE]

    def _go_on(
        self, target: Part, pursuit: Pursuit, models: list[Cell], tables: Sequence[Table], end: int
    ) -> None:
        guide, random = self._guide(target), self._random
        while self.play.spent < end and not self.is_shown(target, tables):
            group, start = pursuit.archive.next()
            policy, length = self.play.new_policy(guide), pick(random, _LENGTHS)
            first: Sequence[Move] = ()
            if random.random() < 0.5:
                policy.favour(pursuit.helpful)
            path, later = pursuit.contests.retry() if random.random() < _RETRYING else ([], [])
            if script := pursuit.contests.to_retrace():
                start, first, path = self.play.start(script._replace(moves=())), script.moves, []
            elif path:
                policy.vary(later)
                group, start, length = Group(0, 0), path.pop(), _LED_LENGTH
            elif models and guide.settings and not guide.steps and random.random() < _RESETTING:
                script = _early_in(random, models).trail.script()
                (table,) = self.play.with_settings([script.table], guide.settings)
                start, first = self.play.start(script._replace(table=table, moves=())), script.moves
            elif models and random.random() < self._style.stacking / 2:
                model = _early_in(random, models)
                if script := recast(model, pursuit.cards_to_draw(model.state), random):
                    start, first, length = (
                        self.play.start(script._replace(moves=())),
                        script.moves,
                        15,
                    )
            elif not guide.steps and random.random() < self._style.playing_out:
                # What lies near the end of a game is far from all that short stretches find.
                policy.bot_share, length = pick(random, (0.95, 0.95, 0)), _WHOLE_GAME
            elif start and random.random() < self._style.stacking:
                start = stacked(start, pursuit.cards_to_draw(start.state), random)
            start = start or self.play.new_game(tables)
            pursuit.aim(policy, start.state, group.step)
            moves = self.play.stretch(start, policy, length, first)
            until_shown = takewhile(lambda _: not self.is_shown(target, tables), moves)
            pursuit.follow(group, policy, until_shown, path)

    def wander(self, tables: Sequence[Table], end: int) -> None:
        """With no target: go on from whatever was new, or let the game's score lead on."""
        random, frontier = self._random, self.play.frontiers[tables[0].story]
        while self.play.spent < end:
            policy, length = self.play.new_policy(None), pick(random, _LENGTHS)
            cell = frontier.archive.next()[1]
            if random.random() < self._style.bot_share:
                cell = frontier.leader() if random.random() < 0.85 else None
                policy.bot_share, length = 0.95, _LED_LENGTH
            if cell and random.random() < 0.5:
                policy.aim(cell.state, ())
            for _ in self.play.stretch(cell or self.play.new_game(tables), policy, length):
                pass


def _early_in(random: Random, cells: list[Cell]) -> Cell:
    return cells[int(random.random() ** 3 * len(cells))]
