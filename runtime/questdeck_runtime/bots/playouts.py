"""Information-set Monte Carlo tree search for a win, where the end of the game is in reach.

It is the single-observer kind: one tree for every seat's choices, a fresh guess at what is hidden
for each playout, and random play below the tree.
"""

from __future__ import annotations

from math import sqrt

from questdeck_runtime.errors import RuleError
from questdeck_runtime.vm.guesses import resample
from questdeck_runtime.vm.position import mixed
from questdeck_runtime.vm.seats import winners
from questdeck_runtime.vm.state import State

# Fewer playouts than this say nothing, so none may take more than its share of the moves.
_FEWEST = 12
_CURIOSITY = 0.6


class Tally:
    """How an option has done for the seat that chose it."""

    __slots__ = ("below", "offers", "visits", "wins")

    def __init__(self) -> None:
        self.offers = self.visits = 0
        self.wins = 0.0
        self.below: dict[tuple[int, str], Tally] = {}

    @property
    def rate(self) -> float:
        return (self.wins + 0.5) / (self.visits + 1)

    def promise(self) -> float:
        # Square roots round alike on every machine, which the usual logarithm need not.
        return self.rate + _CURIOSITY * sqrt(sqrt(self.offers) / self.visits)


def play_out(state: State, luck: int, moves: int) -> list[Tally]:
    """A tally for each option. It gives up once playouts fail to finish more often than not."""
    options = [Tally() for _ in state.offered]
    longest, number, lead = moves // _FEWEST, 0, 0
    while moves > 0 and lead >= 0:
        number += 1
        guess = resample(state, state.seat, luck + number)
        lead += 1 if _playout(guess, options, mixed(luck - number), longest) else -1
        moves -= guess.decisions - state.decisions + 1
    return options


def _playout(state: State, options: list[Tally], luck: int, longest: int) -> bool:
    """Play one game on, and count its result. Says whether it finished."""
    path: list[tuple[int, Tally]] = []
    in_tree = True
    for _ in range(longest):
        luck = mixed(luck)
        index = luck * len(state.offered) >> 64
        if in_tree:
            if path:
                below, seat = path[-1][1].below, state.seat
                keys = map(state.key, range(len(state.offered)))
                options = [below.setdefault((seat, key), Tally()) for key in keys]
            index = _select(options, luck)
            path.append((state.seat, options[index]))
            in_tree = options[index].visits > 0
        try:
            state.apply(index)
        except RuleError:  # As good as lost for everyone.
            break
        if state.status != "waiting":
            break
    else:
        return False
    won = winners(state)
    for seat, tally in path:
        tally.visits += 1
        tally.wins += _reward(state, seat, won)
    return True


def _select(options: list[Tally], luck: int) -> int:
    for tally in options:
        tally.offers += 1
    if untried := [index for index, tally in enumerate(options) if not tally.visits]:
        return untried[luck * len(untried) >> 64]
    return max(range(len(options)), key=lambda index: options[index].promise())


def _reward(state: State, seat: int, won: list[int]) -> float:
    """A shared win is worth less than one's own, but always more than a loss."""
    if seat in won:
        return 0.5 + 0.5 / len(won)
    return float(state.status == "completed")
