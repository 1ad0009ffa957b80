"""Plays one game of a plan between bots, and records what happened."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

from msgspec import Struct, field

from questdeck_runtime.bots import BOTS, LEARNED
from questdeck_runtime.bots.autoplay import MOST_DECISIONS, is_stalled
from questdeck_runtime.errors import RuleError
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.nodes import Origin
from questdeck_runtime.simulation.characters import Dealer
from questdeck_runtime.simulation.ends import Cause
from questdeck_runtime.simulation.measures import END, Course, measures_of
from questdeck_runtime.simulation.offers import Offered, Offers
from questdeck_runtime.simulation.piles import Piles, piles_of
from questdeck_runtime.simulation.plan import Plan
from questdeck_runtime.simulation.recorder import Reached, Recorder, Use, turn_changes
from questdeck_runtime.simulation.results import Trouble
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.seats import played_by, winners
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing

_STUCK = {
    "dead-end": "This chapter runs out, with no `goto` or `end`.",
    "no-option": "No option is on offer here.",
    "loop": "The story goes round for ever from here, and asks nothing.",
}


class Failure(Struct, frozen=True, order=True):
    """Why a game did not finish. `line` is 0 where no line is to blame."""

    status: Trouble
    file: str
    line: int
    message: str


class Seat(Struct, frozen=True):
    character: str | None
    bot: str
    won: bool


class GameRecord(Struct, kw_only=True):
    """One game. Of one that did not finish, only what it reached and offered is kept."""

    number: int  # from 0
    choices: list[int]  # the last may be the one that went wrong
    reached: frozenset[Reached] = frozenset()
    failure: Failure | None = None
    length: int = 0
    seats: tuple[Seat, ...] = ()
    cards: frozenset[str] = frozenset()  # those that were in the game
    uses: dict[tuple[Use, str, int | None], int] = {}  # by card and seat
    offered: Counter[Offered] = field(default_factory=Counter)
    taken: Counter[Offered] = field(default_factory=Counter)
    decisions: int = 0  # that had several options
    course: Course | None = None
    end: Cause | None = None


class GameRunner:
    """Plays games of one version of the content, on one machine."""

    def __init__(self, plan: Plan, version: int) -> None:
        self._plan, self._version, self._graph = plan, version, plan.graphs[version]
        self._bots = BOTS | ({LEARNED: plan.policy} if plan.policy else {})
        edition = Edition(self._graph, plan.mission)
        self._measures = measures_of(edition)
        pattern = Recorder(Piles(set(), set()), Course([]))
        pattern.watched = turn_changes(edition)
        self._machine = plan.machine(self._graph, pattern)
        self._piles = piles_of(self._machine.world)

    @cached_property
    def unwatched(self) -> Machine:
        return self._plan.machine(self._graph)

    def play(self, number: int) -> GameRecord:
        game = GameRecord(number=number, choices=[])
        self._recorder = Recorder(self._piles, Course(self._measures))
        self._offers = Offers()
        try:
            self._record_outcome(game, self._run(game))
        except RuleError as error:
            game.failure = _failure("failed", error.origin, error.message)
        game.reached = frozenset(self._recorder.reached)
        game.offered, game.taken = self._offers.counted()
        return game

    def _run(self, game: GameRecord) -> State:
        plan, recorder = self._plan, self._recorder
        seed, dealer = plan.seed_of(game.number), Dealer(plan.seed, game.number)
        bots = [self._bots[name] for name in plan.bots_of(game.number, self._version)]
        state = State(self._machine, seed, (), False)
        state.observer = recorder
        state.begin_game(plan.story)
        in_setup = bool(self._machine.world.players)
        while state.status == "waiting" and not is_stalled(state, plan.max_turns):
            state.observer = None  # What a bot tries out does not count.
            in_setup = in_setup and not state.turn
            index = dealer.deal(state) if in_setup else None
            if index is None:
                index = bots[state.seat](state, seed)
                self._offers.note(state, index)
            state.observer, recorder.chosen = recorder, state.offered[index][1]
            game.choices.append(index)
            state.apply(index)
        state.observer = None
        return state

    def _record_outcome(self, game: GameRecord, state: State) -> None:
        if state.stuck:
            game.failure = _failure("stuck", state.stuck_at, _STUCK[state.stuck])
        elif state.status == "waiting":
            by_turns = state.turn > self._plan.max_turns
            limit = f"{self._plan.max_turns:,} turns" if by_turns else f"{MOST_DECISIONS:,} choices"
            game.failure = _failure("stalled", None, f"Play was not over after {limit}.")
        else:
            self._record_result(game, state)

    def _record_result(self, game: GameRecord, state: State) -> None:
        bots = self._plan.bots_of(game.number, self._version)
        if state.story is None:
            game.length, won = state.turn, winners(state)
        else:
            bots = bots[:1]  # A story played alone has one reader, in seat 0.
            game.length, won = state.decisions, [0] * (state.status == "completed")
        cast = [played_by(state, seat) for seat in range(len(bots))]
        game.seats = tuple(
            Seat(_card(who) if who else None, bot, seat in won)
            for seat, (who, bot) in enumerate(zip(cast, bots, strict=True))
        )
        seats: dict[Thing | None, int] = {who: seat for seat, who in enumerate(cast) if who}
        seats |= {player: seat for seat, player in enumerate(self._machine.world.players)}
        uses: Counter[tuple[Use, str, int | None]] = Counter()
        for (use, thing, who), times in self._recorder.uses.items():
            if times and thing not in seats:
                uses[use, _card(thing), seats.get(who)] += times
        game.uses, game.decisions = uses, self._offers.decisions
        game.course, game.end = self._recorder.course, self._recorder.cause_of_end
        game.course.read(state, END)
        game.cards = frozenset(map(_card, self._recorder.placed - seats.keys()))


def _card(thing: Thing) -> str:
    return thing.copies[0].key


def _failure(status: Trouble, origin: Origin | None, message: str) -> Failure:
    return Failure(status, origin[0] if origin else "", origin[1] if origin else 0, message)
