"""Turns a play whose picks and shuffles were chosen into one that `questdeck play` can repeat."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from questdeck_compiler.analysis.play.luck import Draw, Picked, Shuffled
from questdeck_compiler.analysis.play.replay import LoadedDice, index_of, make_move
from questdeck_compiler.analysis.play.scripts import Script, Trail
from questdeck_compiler.analysis.play.tables import Dealer
from questdeck_compiler.analysis.play.watcher import Watcher
from questdeck_runtime.vm.position import Position
from questdeck_runtime.vm.state import State

_MOVES_TRIED = 3_000  # in looking for a seed, for one play


class _Stacked(LoadedDice):
    """Makes the picks and shuffles that a listing chose, and writes them down as `--draws`."""

    def __init__(self, draws: Sequence[Draw]) -> None:
        super().__init__()
        results: list[list[Any]] = []
        last_shuffled: dict[object, list[Any]] = {}  # the pile that each card was in
        for draw in draws:
            if isinstance(draw, Picked):
                results.append([draw.item])
            elif isinstance(draw, Shuffled):
                results.append(list(draw.pile))
                last_shuffled |= dict.fromkeys(draw.pile if draw.is_zone else (), results[-1])
            else:
                pile = last_shuffled[draw.one]
                one, other = pile.index(draw.one), pile.index(draw.other)
                pile[one], pile[other] = draw.other, draw.one
        self._results = iter(results)
        self.numbers: list[int] = []

    def pick(self, s: Position, items: Sequence[Any]) -> Any:
        return self._take(list(items), next(self._results, items)[0])

    def shuffle(self, s: Position, pile: list[Any]) -> None:
        left = pile.copy()
        pile[:] = [self._take(left, wanted) for wanted in next(self._results, pile.copy())]

    def _take(self, items: list[Any], wanted: Any) -> Any:
        index = items.index(wanted)
        if len(items) > 1:
            self.numbers.append(index + 1)
        return items.pop(index)


def repeatable(
    dealer: Dealer,
    watcher: Watcher,
    script: Script,
    draws: Sequence[Draw],
    arrived: Callable[[State], bool],
) -> Script:
    """With a seed that leads where `arrived` says, if one is found; or else with its draws."""

    def play(seed: int, chance: LoadedDice) -> tuple[State, Trail]:
        trail = Trail(script._replace(seed=seed, moves=()))
        state = dealer.state(trail.start)
        state.chance, state.observer = chance, watcher
        for move in script.moves:
            index = index_of(state, move) if trail.length else None
            if trail.length and index is None:
                break
            chance.load(move.rolls)
            trail = make_move(watcher, state, trail, index)
        return state, trail

    for seed in range(max(_MOVES_TRIED // len(script.moves), 1)):
        state, trail = play(seed, LoadedDice())
        if arrived(state):
            return trail.script()
        if not draws:
            break
    _, trail = play(0, stacked := _Stacked(draws))
    return trail.script()._replace(draws=tuple(stacked.numbers))
