"""Turns a play whose picks and shuffles were chosen into one that `questdeck play` can repeat."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from questdeck_compiler.analysis.play.luck import Draw, Picked, Shuffled
from questdeck_compiler.analysis.play.replay import (
    LoadedDice,
    Recorder,
    play_once,
)
from questdeck_compiler.analysis.play.scripts import Script
from questdeck_compiler.analysis.play.tables import Dealer
from questdeck_compiler.analysis.play.watcher import Watcher
from questdeck_runtime.vm.position import Position
from questdeck_runtime.vm.state import State

_MOVES_TRIED = 3_000  # in looking for a seed, for one play


class _Chosen(Recorder):
    """Makes the picks and shuffles that a listing chose."""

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

    def pick(self, s: Position, items: Sequence[Any]) -> Any:
        self.write_down(items, drawn := next(self._results, items)[:1])
        return drawn[0]

    def shuffle(self, s: Position, pile: list[Any]) -> None:
        self.write_down(pile, drawn := next(self._results, pile))
        pile[:] = drawn


def repeatable(
    dealer: Dealer,
    watcher: Watcher,
    script: Script,
    draws: Sequence[Draw],
    arrived: Callable[[State], bool],
) -> Script:
    """With a seed that leads where `arrived` says, if one is found; or else with its draws."""
    for seed in range(max(_MOVES_TRIED // len(script.moves), 1) if draws else 1):
        state, trail = play_once(dealer, watcher, script._replace(seed=seed), LoadedDice())
        if arrived(state):
            return trail.script()
    _, trail = play_once(dealer, watcher, script, chosen := _Chosen(draws))
    return trail.script()._replace(draws=tuple(chosen.numbers))
