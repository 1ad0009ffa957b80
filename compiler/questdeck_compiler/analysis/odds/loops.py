"""The chances within one loop of states, given the chances of all that it leads to."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from gmpy2 import mpq

from questdeck_compiler.analysis.limits import Budget
from questdeck_compiler.analysis.odds.equations import ONE, ZERO, Row, add, cost, solve

# Where a state leads, and how likely each is if the dice or a random player decide.
Shares = Mapping[int, mpq]
Chances = Mapping[int, mpq]

# Rounds of floating-point estimates. They only pick the first strategy to try.
_ESTIMATES = 12


class Loop:
    """`shares` has the loop's states, most of them after their successors."""

    def __init__(self, shares: dict[int, Shares], choices: set[int], budget: Budget) -> None:
        self._shares = shares
        self._choices = choices
        self._budget = budget
        self.exits = {target for each in shares.values() for target in each if target not in shares}
        self._stalling = self._find_stalling()

    def at_random(self, outside: Sequence[Chances], wanted: Iterable[int]) -> list[Chances]:
        return self._solve(self._shares, outside, wanted)

    def played(self, outside: Chances, *, seeking: bool) -> Chances:
        """Policy iteration: work out one strategy exactly, and improve it until nothing does.

        A seeker changes an option only for a strictly better one, and so never starts to circle.
        An avoider circles wherever that is possible; elsewhere every strategy leaves the loop.
        """
        if not any(outside.values()):
            return dict.fromkeys(self._shares, ZERO)
        shares = self._shares
        if not seeking:
            shares = {state: {} if state in self._stalling else shares[state] for state in shares}
        strategy = self._estimate(shares, outside, seeking)
        while True:
            fixed = {**shares, **{state: {target: ONE} for state, target in strategy.items()}}
            (inside,) = self._solve(fixed, [outside], fixed)
            if not self._improve(strategy, shares, {**outside, **inside}, seeking):
                return inside

    def _improve(
        self,
        strategy: dict[int, int],
        shares: dict[int, Shares],
        chances: dict[int, mpq],
        seeking: bool,
    ) -> bool:
        """Gains are passed on within the pass, so a long chain of them takes one round."""
        pick = max if seeking else min
        changed: set[int] = set()
        for state, onward in shares.items():
            self._budget.spend(len(onward) * cost(chances[state]))
            if state in strategy:
                best = pick(onward, key=chances.__getitem__)
                if chances[best] != chances[strategy[state]]:
                    strategy[state] = best
                    changed.add(state)
                elif strategy[state] in changed:
                    changed.add(state)
                chances[state] = chances[best]
            elif not changed.isdisjoint(onward):
                chances[state] = sum([chances[to] * share for to, share in onward.items()], ZERO)
                changed.add(state)
        return bool(changed)

    def _estimate(
        self, shares: dict[int, Shares], outside: Chances, seeking: bool
    ) -> dict[int, int]:
        strategy = {state: next(iter(shares[state])) for state in self._choices if shares[state]}
        if not strategy:
            return strategy
        pick, greatest = max if seeking else min, max(outside.values())
        guess = dict.fromkeys(shares, 0.0)
        guess.update({state: float(chance / greatest) for state, chance in outside.items()})
        rough = {
            state: [(target, float(share)) for target, share in onward.items()]
            for state, onward in shares.items()
            if state not in strategy
        }
        for _ in range(min(_ESTIMATES, len(shares))):
            self._budget.spend(len(shares))
            for state, onward in shares.items():
                if state in strategy:
                    best = pick(onward, key=guess.__getitem__)
                    if guess[best] != guess[strategy[state]]:
                        strategy[state] = best
                    guess[state] = guess[best]
                else:
                    guess[state] = sum([guess[target] * share for target, share in rough[state]])
        return strategy

    def _find_stalling(self) -> set[int]:
        """The states from which a player can stay in the loop for ever, whatever is rolled."""
        sources: dict[int, list[int]] = {}
        for state, onward in self._shares.items():
            for target in onward:
                sources.setdefault(target, []).append(state)
        # A roll is lost with any one of its results; a choice, with the last of its options.
        spare = {
            state: len(onward) if state in self._choices else 1
            for state, onward in self._shares.items()
        }
        lost = list(self.exits)
        for target in lost:  # grows as it goes
            for state in sources.get(target, ()):
                spare[state] -= 1
                if spare[state] == 0:
                    lost.append(state)
        return self._shares.keys() - lost

    def _solve(
        self, shares: Mapping[int, Shares], outside: Sequence[Chances], wanted: Iterable[int]
    ) -> list[Chances]:
        rows: dict[int, Row] = {}
        for state, onward in shares.items():
            rows[state] = row = {}
            for target, share in onward.items():
                if target in shares:
                    row[target] = share
                else:
                    known = [(~n, each[target]) for n, each in enumerate(outside) if each[target]]
                    add(row, [(key, chance * share) for key, chance in known])
        answers = solve(rows, wanted, self._budget)
        return [
            {state: answer.get(~question, ZERO) for state, answer in answers.items()}
            for question in range(len(outside))
        ]
