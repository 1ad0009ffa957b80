"""Plays scripts again with real luck, as `questdeck play` would, and gathers what they show."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from questdeck_compiler.analysis.parts import Game
from questdeck_compiler.analysis.play.evidence import Evidence, Sighting, marks_to_watch
from questdeck_compiler.analysis.play.loops import Loops
from questdeck_compiler.analysis.play.realigning import Realigner
from questdeck_compiler.analysis.play.scripts import Move, Script, Trail
from questdeck_compiler.analysis.play.tables import Dealer
from questdeck_compiler.analysis.play.watcher import SELDOM, Watcher, is_lasting
from questdeck_runtime.errors import PlayError
from questdeck_runtime.vm.chance import Chance
from questdeck_runtime.vm.position import Position
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing

_MOST_SKIPPED = 12  # moves in a row, after which a stale play has lost its way


class LoadedDice(Chance):
    """Shows `faces`, and then `spare`. Like `--rolls`, it leaves the seed to picks and shuffles."""

    def __init__(self) -> None:
        self.load(())

    def load(self, faces: Sequence[int]) -> None:
        self._faces = iter(faces)
        self.rolled: list[int] = []

    def roll(self, s: Position, count: int, sides: int) -> Sequence[int]:
        faces = [min(next(self._faces, 0) or self.spare(sides), sides) for _ in range(count)]
        self.rolled += faces
        return faces

    def spare(self, sides: int) -> int:
        # Not always one face, or a loop that waits for another would never end.
        return 1 + (len(self.rolled) * 7919 + sum(self.rolled[-3:])) % sides


class Recorder(LoadedDice):
    """Writes each pick and shuffle down in `numbers`, as `--draws` takes them."""

    def __init__(self) -> None:
        super().__init__()
        self.numbers: list[int] = []

    def pick(self, s: Position, items: Sequence[Any]) -> Any:
        self.write_down(items, [item := super().pick(s, items)])
        return item

    def shuffle(self, s: Position, pile: list[Any]) -> None:
        before = pile.copy()
        super().shuffle(s, pile)
        self.write_down(before, pile)

    def write_down(self, items: Sequence[Any], drawn: Sequence[Any]) -> None:
        left = list(items)
        for item in drawn:
            self.numbers += [left.index(item) + 1] if len(left) > 1 else []
            left.remove(item)


def make_move(
    watcher: Watcher, state: State, trail: Trail, index: int | None, *, in_words: bool = True
) -> Trail:
    """Take an option, or with None set the game up. The state's chance must be `LoadedDice`."""
    dice = state.chance
    assert isinstance(dice, LoadedDice)
    advance: Callable[[State], object]
    if index is None:
        key, letter, item = "", "", None
        advance = partial(State.begin_game, story=trail.start.table.story or None)
    else:
        key, letter, item = state.key(index), state.letter(index), state.offered[index][1]
        advance = partial(State.apply, index=index)
    watcher.play(state, advance, in_words=in_words)
    if isinstance(item, Thing):
        watcher.brought_in(state, item)
    return trail.then(Move(key, letter, tuple(dice.rolled), watcher.chapters))


def index_of(state: State, move: Move) -> int | None:
    """The option that the move names, or else the one with its letter."""
    if (index := move.place_in(state)) is not None:
        return index
    letters = [state.letter(index) for index in range(len(state.offered))]
    return letters.index(move.letter) if move.letter in letters else None


def play_once(
    dealer: Dealer, watcher: Watcher, script: Script, chance: LoadedDice
) -> tuple[State, Trail]:
    """As far as the script fits."""
    trail = Trail(script._replace(moves=()))
    state = dealer.state(script)
    state.chance, state.observer = chance, watcher
    for move in script.moves:
        index = index_of(state, move) if trail.length else None
        if trail.length and index is None:
            break
        chance.load(move.rolls)
        with suppress(PlayError):
            trail = make_move(watcher, state, trail, index)
    return state, trail


def steps(
    dealer: Dealer,
    watcher: Watcher,
    scripts: Iterable[Script],
    *,
    in_words: bool = True,
    are_stale: bool = False,
) -> Iterator[tuple[State, State, Trail]]:
    """Each move's state before and after, and the play so far. What scripts share is played once.

    A script stops where it does not fit, unless it is stale and can be realigned. The dealer's
    chance must be `LoadedDice`.
    """
    last: Script | None = None
    realigner = Realigner(dealer.graph)
    path: list[tuple[State, Trail]] = []  # after each move of `last`
    for script in sorted(set(scripts), key=lambda each: (str(each[:3]), each.moves)):
        shared = 0
        if last is not None and last[:3] == script[:3]:
            limit = min(len(path) - 1, len(script.moves))
            while shared < limit and last.moves[shared] == script.moves[shared]:
                shared += 1
            del path[shared + 1 :]
        else:
            try:
                path = [(dealer.state(script), Trail(script._replace(moves=())))]
            except PlayError:  # An edit took its mission, its table or a setting away.
                last = None
                continue
        last = script
        for at in range(shared, len(script.moves)):
            state, trail = path[-1]
            if at > _MOST_SKIPPED and path[-_MOST_SKIPPED][0] is state:
                break
            moves = [script.moves[at]]
            if are_stale and at:
                moves = realigner.in_place_of(state, script.moves[at:])
            made = 0
            for before, state, trail in _made(watcher, *path[-1], moves, in_words):
                made += 1
                yield before, state, trail
            if made < len(moves):
                break
            path.append((state, trail))


def _made(
    watcher: Watcher, state: State, trail: Trail, moves: list[Move], in_words: bool
) -> Iterator[tuple[State, State, Trail]]:
    """As far as they fit."""
    for move in moves:
        index = index_of(state, move) if trail.length else None
        if trail.length and index is None:
            return
        before, state = state, state.copy()
        assert isinstance(state.chance, LoadedDice)
        state.chance.load(move.rolls)
        try:
            trail = make_move(watcher, state, trail, index, in_words=in_words)
        except PlayError:
            return
        yield before, state, trail


def rank_of(start: Script, length: int) -> tuple[int, ...]:
    """A whole game before a story alone, and one that needs few options of `play` before others."""
    table = start.table
    return bool(table.story), bool(start.draws), len(table.settings), table.players, length


def without_spare_draws(state: State, trail: Trail) -> Trail:
    """For a play that stops here, and so never uses the draws that the state still holds."""
    if not state.draws:
        return trail
    return trail._replace(start=trail.start._replace(draws=trail.start.draws[: -len(state.draws)]))


def note(evidence: Evidence, watcher: Watcher, state: State, trail: Trail) -> None:
    """Add what the last move showed."""
    trail = without_spare_draws(state, trail)
    sighting = Sighting(rank_of(trail.start, trail.length), trail.script)
    shown = evidence.alone if trail.start.table.story else evidence.in_game
    for mark in watcher.reached:
        if mark not in shown or sighting.rank < shown[mark].rank:
            shown[mark] = sighting
    for mishap in watcher.mishaps:
        if is_lasting(mishap, state):
            evidence.add_mishap(mishap, sighting)


class Replayer:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._watcher = Watcher(game, marks_to_watch(game.parts), SELDOM)
        self._dealer = Dealer(game.graph, LoadedDice(), self._watcher)

    def evidence(self, scripts: Sequence[Script], *, are_stale: bool = False) -> Evidence:
        evidence, watcher, loops = Evidence(self._game), self._watcher, Loops()
        ends = {(each[:3], len(each.moves)) for each in scripts}
        for _, state, trail in steps(self._dealer, watcher, scripts, are_stale=are_stale):
            if (trail.start[:3], trail.length) in ends:  # It may have been kept to show a fault.
                watcher.try_tools(state)
                watcher.mishaps += filter(None, [loops.trap_at(state)])
            note(evidence, watcher, state, trail)
        return evidence
