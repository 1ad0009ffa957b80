"""Deals the characters evenly, where a ruleset lets the players choose them.

Left to choose, a bot would take its favourite in the first seat every time, and the win rates of
characters and seats could not be told apart.
"""

from __future__ import annotations

from questdeck_runtime.errors import RuleError
from questdeck_runtime.vm.position import mixed
from questdeck_runtime.vm.routines import ChoiceSite
from questdeck_runtime.vm.seats import played_by
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing


class Dealer:
    """Picks the characters of one game. Over N games, each of N characters has each seat once."""

    def __init__(self, seed: int, game: int) -> None:
        self._seed, self._game = seed, game
        self._order: list[str] = []
        self._picks_character: dict[ChoiceSite | None, bool] = {}

    def deal(self, state: State) -> int | None:
        """The option to take, if the seat is being asked during setup whom it will play."""
        if state.site not in self._picks_character:
            self._picks_character[state.site] = _gives_a_character(state)
        if not self._picks_character[state.site]:
            return None
        names = [item.key if isinstance(item, Thing) else o.id for o, item in state.offered]
        self._order = self._order or self._rotation(names)
        # Those already dealt go to the back, for rulesets in which two may play the same.
        dealt = next((name for name in self._order if name in names), None)
        if dealt is None:
            return mixed(mixed(self._seed + state.seat) + self._game) % len(names)
        self._order.remove(dealt)
        self._order.append(dealt)
        return names.index(dealt)

    def _rotation(self, names: list[str]) -> list[str]:
        # A new order for each round, so that nobody always has the same neighbours.
        rounds, step = divmod(self._game, len(names))
        round_seed = mixed(mixed(~self._seed) + rounds)
        shuffled = sorted(
            (mixed(round_seed + index), name) for index, name in enumerate(sorted(names))
        )
        return [name for _, name in shuffled[step:] + shuffled[:step]]


def _gives_a_character(state: State) -> bool:
    if played_by(state, state.seat) is not None:
        return False
    trial = state.copy()
    try:
        trial.apply(0)
    except RuleError:  # It is reported when the real game takes this option.
        return False
    return played_by(trial, state.seat) is not None
