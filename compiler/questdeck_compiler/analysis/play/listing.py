"""Lists every play of a small game: each option, roll, pick and order of a deck."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any, NamedTuple

from questdeck_compiler.analysis.components import components
from questdeck_compiler.analysis.limits import Budget, LimitReached
from questdeck_compiler.analysis.parts import Game, Variant
from questdeck_compiler.analysis.play.evidence import Evidence, Sighting, marks_to_watch
from questdeck_compiler.analysis.play.loops import choice_lines, trap_in
from questdeck_compiler.analysis.play.luck import Draw, Luck, Outcome
from questdeck_compiler.analysis.play.order import Order
from questdeck_compiler.analysis.play.positions import Positions, Reads
from questdeck_compiler.analysis.play.scripts import Move, Script, Table
from questdeck_compiler.analysis.play.seeds import repeatable
from questdeck_compiler.analysis.play.tables import (
    Dealer,
    other_values,
    seat_counts,
    with_each_setting,
)
from questdeck_compiler.analysis.play.watcher import Mishap, Watcher
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.position import RUNS_AWAY
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, Zone

# A move costs one unit, and one more for so many slots of the state, and for so many steps.
_SLOTS_PER_UNIT = 200
_STEPS_PER_UNIT = 200


class _Observer(Luck, Watcher):
    def __init__(self, game: Game, order: Order) -> None:
        Luck.__init__(self, order)
        named = {id(node) for node in walk(game.graph.content) if type(node) is g.Named}
        Watcher.__init__(self, game, marks_to_watch(game.parts) | named)
        self.touched: set[str] = set()  # the cards that were laid anywhere, or used by name

    def value_found(self, s: State, node: g.Expression, value: Any) -> None:
        if type(node) is g.Named:
            self.touched.add(node.id)
        super().value_found(s, node, value)

    def cards_moving(self, s: State, things: tuple[Thing, ...], zone: Zone) -> None:
        self.touched.update([thing.copies[0].key for thing in things])
        Luck.cards_moving(self, s, things, zone)
        Watcher.cards_moving(self, s, things, zone)


class _Path(NamedTuple):
    """`move` is None where play only went on from a pause."""

    before: _Path | None
    move: Move | None
    rolls: tuple[int, ...]
    draws: tuple[Draw, ...]
    length: int


class _Node(NamedTuple):
    path: _Path
    unsettled: frozenset[Thing]
    key: Hashable
    lines: tuple[g.Origin, ...]  # of the choice that waits, and its callers; none at a pause
    chapter: g.Chapter | None


class Listing:
    """Of one variant, or of one story played alone in it. All that it found is so in any case.

    If it is `complete`, there is no other fault; and if also `exhaustive`, no other play at all.
    """

    def __init__(self, game: Game, variant: Variant, story: str, budget: Budget) -> None:
        edition = Edition(game.graph, variant)
        self._order, self._reads = Order(edition), Reads(edition)
        self._observer = _Observer(game, self._order)
        self._dealer = Dealer(game.graph, self._observer, self._observer)
        self._game, self._budget = game, budget
        self.evidence = Evidence(game)
        self.complete = self.exhaustive = True
        self.can_end = bool(story)
        self.touched = self._observer.touched
        self._loops: list[tuple[bool, Mishap, Sighting]] = []  # and whether within one story
        try:
            for players in seat_counts(game.graph, variant):
                self._list_tables(Table(variant, players, story=story))
        except LimitReached:
            self.complete = self.exhaustive = False
        for is_in_story, mishap, sighting in self._loops:
            if is_in_story or self.can_end:
                self.evidence.add_mishap(mishap, sighting)

    def _list_tables(self, table: Table) -> None:
        world = self._dealer.machine(table.mission, table.players).world
        self._observer.alike = self._order.alike(world)
        positions = Positions(world, self._order, self._reads)
        # A setting that holds a card brings it into play, even if no line reads the setting.
        fields = world.edition.fields.values()
        wanted = {f.name for f in fields if f.type.name == "thing" or self._reads.includes(f.id)}
        values = {name: each for name, each in other_values(world).items() if name in wanted}
        self.exhaustive &= None not in values.values()
        for each in with_each_setting(table, values):
            _Table(self, each, positions).run()


class _Table:
    """The plays from one table, fewest choices first."""

    def __init__(self, listing: Listing, table: Table, positions: Positions) -> None:
        self._listing, self._positions = listing, positions
        self._observer, self._start = listing._observer, Script(table, 0, (), ())
        evidence = listing.evidence
        self._shown = evidence.alone if table.story else evidence.in_game
        self._nodes: list[_Node] = []
        self._numbers: dict[Hashable, int] = {}
        self._successors: list[set[int]] = []
        self._exits: set[int] = set()  # from which one move can stop the game
        self._passing: set[int] = set()  # from which one move can begin a turn
        self._pending: deque[tuple[int, State]] = deque()
        self._abandoned: list[tuple[Mishap, _Path, int]] = []
        self._reading: dict[int, set[int]] = {}  # the marks of the moves from each node

    def run(self) -> None:
        try:
            self._list()
            self._listing._loops += self._closed_loops()
            self._note_abandoned()
        finally:  # Its sightings keep this table alive, and need none of these.
            for held in (
                self._nodes,
                self._numbers,
                self._successors,
                self._pending,
                self._reading,
            ):
                held.clear()

    def _list(self) -> None:
        budget = self._listing._budget
        allowed = budget.left
        start = self._listing._dealer.state(self._start)
        begin = partial(State.begin_game, story=self._start.table.story or None)
        self._follow(None, start, begin, Move())
        while self._pending:
            # A hopeless listing stops early: those that wait will cost about what the rest did,
            # and lead to at least as many again.
            done = len(self._nodes) - len(self._pending)
            if done > 100 and 2 * len(self._pending) * (allowed - budget.left) > done * budget.left:
                raise LimitReached
            number, state = self._pending.popleft()
            if state.paused_at is not None:
                self._follow(number, state, partial(State.resume, block=state.paused_at), None)
            for index, (_, item) in enumerate(state.offered):
                move = Move(state.key(index), state.letter(index))
                self._follow(number, state, partial(State.apply, index=index), move, item)

    def _follow(
        self,
        source: int | None,
        before: State,
        advance: Callable[[State], object],
        move: Move | None,
        item: object = None,
    ) -> None:
        observer, evidence = self._observer, self._listing.evidence
        node = None if source is None else self._nodes[source]
        length = (node.path.length if node else 0) + (move is not None)
        play = partial(observer.play, advance=advance, in_words=True)
        for outcome in observer.outcomes(before, node.unsettled if node else frozenset(), play):
            state = outcome.state
            steps = min(state.step_budget - state.fuel, 50 * _STEPS_PER_UNIT)
            self._listing._budget.spend(
                1 + len(state.v) // _SLOTS_PER_UNIT + max(steps, 0) // _STEPS_PER_UNIT
            )
            path = _Path(node and node.path, move, outcome.rolls, outcome.draws, length)
            if isinstance(item, Thing):
                observer.brought_in(state, item)
            for mark in observer.reached:
                if mark not in self._shown:
                    self._shown[mark] = self._sighting(path, partial(self._has_met, mark))
            target = self._number(outcome, path)
            for mishap in observer.mishaps:
                if mishap.kind != "abandoned" or mishap.detail:
                    evidence.add_mishap(mishap, self._sighting(path, partial(self._has, mishap)))
                elif target is not None:
                    self._abandoned.append((mishap, path, target))
            self._listing.can_end |= state.status not in ("waiting", "stuck")
            if source is None:
                continue
            self._reading.setdefault(source, set()).update(observer.reached)
            if target is None:
                self._exits.add(source)
            else:
                self._successors[source].add(target)
            if state.turn != before.turn:
                self._passing.add(source)

    def _number(self, outcome: Outcome, path: _Path) -> int | None:
        """None if play has stopped."""
        state = outcome.state
        if not (state.offered or state.paused_at):
            return None
        key = self._positions.key(state, outcome.unsettled)
        number = self._numbers.setdefault(key, len(self._nodes))
        if number == len(self._nodes):
            lines = choice_lines(state)
            self._nodes.append(_Node(path, outcome.unsettled, key, lines, state.chapter))
            self._successors.append(set())
            (self._pending.append if lines else self._pending.appendleft)((number, state))
        return number

    def _closed_loops(self) -> Iterator[tuple[bool, Mishap, Sighting]]:
        successors = self._successors
        for members in components(range(len(successors)), successors.__getitem__):
            inside = set(members)
            if inside & self._exits or any(successors[each] - inside for each in members):
                continue
            nodes = [self._nodes[each] for each in sorted(members)]
            waiting = [node for node in nodes if node.lines]
            if not waiting:
                self._observer.expect_runaways()
                endless = Mishap("endless", (), RUNS_AWAY)
                sighting = self._sighting(nodes[0].path, partial(self._has, endless))
                yield True, endless._replace(lines=(("", 0, 0, 0),)), sighting
                continue
            is_in_story = inside.isdisjoint(self._passing) and all(n.chapter for n in waiting)
            marks = set().union(*(self._reading[each] for each in members))
            opened = [c for s in self._listing._game.stories for c in s.chapters if id(c) in marks]
            chapters = [*opened, *(node.chapter for node in waiting if node.chapter)]
            trap = trap_in(chapters if is_in_story else [], [node.lines for node in waiting])
            yield (
                is_in_story,
                trap,
                self._sighting(waiting[0].path, partial(self._is_at, waiting[0])),
            )

    def _note_abandoned(self) -> None:
        """A story that was left midway is lost unless some play from there reads it again."""
        stories = {c.origin: s for s in self._listing._game.graph.stories for c in s.chapters}
        predecessors: list[list[int]] = [[] for _ in self._nodes] if self._abandoned else []
        for source, targets in enumerate(self._successors if self._abandoned else ()):
            for target in targets:
                predecessors[target].append(source)
        hopeful: dict[str, set[int]] = {}
        for mishap, path, target in self._abandoned:
            story = stories[mishap.lines[0]]
            if story.id not in hopeful:
                chapters = set(map(id, story.chapters))
                found = [each for each, marks in self._reading.items() if marks & chapters]
                hopeful[story.id] = seen = set(found)
                for each in found:  # grows as it goes
                    found += (more := set(predecessors[each]) - seen)
                    seen |= more
            if target not in hopeful[story.id]:
                node = self._nodes[target]
                arrived = partial(self._is_at, node) if node.lines else partial(self._has, mishap)
                self._listing.evidence.add_mishap(mishap, self._sighting(path, arrived))

    # Scripts

    def _has_met(self, mark: int, state: State) -> bool:
        return mark in self._observer.reached

    def _has(self, mishap: Mishap, state: State) -> bool:
        lines = slice(0 if mishap.kind == "endless" else None)
        return any(
            (each.kind, each.lines[lines]) == (mishap.kind, mishap.lines[lines])
            for each in self._observer.mishaps
        )

    def _is_at(self, node: _Node, state: State) -> bool:
        return self._positions.key(state, node.unsettled) == node.key

    def _sighting(self, path: _Path, arrived: Callable[[State], bool]) -> Sighting:
        table = self._start.table
        rank = bool(table.story), False, len(table.settings), path.length
        return Sighting(rank, partial(self._script, path, arrived))

    def _script(self, last: _Path, arrived: Callable[[State], bool]) -> Script:
        paths = [last]
        while paths[-1].before is not None:
            paths.append(paths[-1].before)
        moves: list[Move] = []
        for path in reversed(paths):
            move = path.move or moves.pop()
            moves.append(move._replace(rolls=move.rolls + path.rolls))
        draws = [draw for path in reversed(paths) for draw in path.draws]
        script = self._start._replace(moves=tuple(moves))
        self._observer.forget()
        return repeatable(self._listing._dealer, self._observer, script, draws, arrived)
