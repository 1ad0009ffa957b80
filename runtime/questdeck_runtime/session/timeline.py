"""The decisions of a game, and just enough of its past states to step back quickly."""

from __future__ import annotations

from collections.abc import Iterable

from questdeck_runtime.errors import PlayError
from questdeck_runtime.session.saves import Decision
from questdeck_runtime.vm.state import State


class Timeline:
    """Past states are kept ever more sparsely: about 25 of them after 10,000 decisions.

    The ones between are replayed when needed. No state held here is ever changed.
    """

    def __init__(self, first: State, earlier: Iterable[Decision] = ()) -> None:
        """`earlier` are the decisions that led to `first`; they cannot be taken back."""
        self.decisions = list(earlier)
        self._floor = len(self.decisions)
        self._seats: list[int] = []  # who made each decision that can be taken back
        self._states = {self._floor: first}  # by the number of decisions made

    @property
    def latest(self) -> State:
        return self._states[len(self.decisions)]

    def advance(self, decision: Decision) -> None:
        """Play a decision. If that fails, nothing has changed."""
        seat = self.latest.seat
        self._keep(len(self.decisions) + 1, _after(self.latest, decision))
        self.decisions.append(decision)
        self._seats.append(seat)

    def decisions_since(self, seat: int) -> int:
        """How many must be taken back to undo the seat's last, or 0 if that cannot be done."""
        return self._seats[::-1].index(seat) + 1 if seat in self._seats else 0

    def retreat(self) -> Decision | None:
        """Take back the last decision and return it, if there is one to take back."""
        if len(self.decisions) == self._floor:
            return None
        del self._states[len(self.decisions)]
        undone = self.decisions.pop()
        self._seats.pop()
        for made in range(max(self._states), len(self.decisions)):
            self._keep(made + 1, _after(self._states[made], self.decisions[made]))
        return undone

    def _keep(self, now: int, state: State) -> None:
        self._states[now] = state
        # A state lasts in proportion to the largest power of two that divides its number.
        self._states = {
            made: kept
            for made, kept in self._states.items()
            if made == self._floor or now - made < 4 * (made & -made)
        }


def _after(state: State, decision: Decision) -> State:
    for index in range(len(state.offered)):
        if state.key(index) == decision.key:
            following = state.copy()
            if decision.rolls is not None:
                following.rolls = decision.rolls
            following.apply(index)
            return following
    raise PlayError(f"`{decision.key}` is not on offer.")
