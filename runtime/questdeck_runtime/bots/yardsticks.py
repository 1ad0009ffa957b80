"""The ways in which the learned bot judges an option by the ruleset's score."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import fsum, inf

from questdeck_runtime.bots.lookahead import Lookahead, Outcome, rank
from questdeck_runtime.bots.passes import may_pass, passed_out
from questdeck_runtime.graph.display import SCORE
from questdeck_runtime.vm.seats import score
from questdeck_runtime.vm.state import State

Results = Sequence[Sequence[Outcome]]  # for each option, in each guess
_LARGEST = 10**15


def active_seat(state: State) -> int:
    """Whose turn it is; before the first, the seat that is asked."""
    slot = state.machine.world.slots.get("active-player")
    player = state.v[slot] if slot else None
    return state.seat if player is None else player.seat


def looks_ahead(state: State, luck: int, guesses: int) -> tuple[list[Lookahead], Results]:
    """It stops at two guesses if they agree on every score, and no dice or passes are to come."""
    has_score, looks, found = state.machine.replaces(SCORE), [], []
    for number in range(guesses):
        looks.append(look := Lookahead(state, luck + number, has_score))
        found.append(outcomes := look.outcomes())
        if number == 1 and has_score and [*map(rank, outcomes)] == [*map(rank, found[0])]:
            states = [each.state for each in outcomes if each.state]
            if not any(may_pass(each) or each.generator != look.root.generator for each in states):
                break
    return looks, [*zip(*found, strict=True)]


def settled(results: Results) -> tuple[list[list[State]], int]:
    """Where each outcome gets to if everyone passes, and the passes tried. None may be possible."""
    ends = [[passed_out(each.state) for each in outcomes if each.state] for outcomes in results]
    passes = sum(count for outcomes in ends for _, count in outcomes)
    return [[state for state, _ in outcomes] for outcomes in ends] if passes else [], passes


def yardsticks(root: State, results: Results, ends: list[list[State]]) -> dict[str, list[float]]:
    """For each option: its score now and once settled, and its lead over the active seat."""
    seat, active = root.seat, active_seat(root)
    sound = [[each for each in outcomes if each.state is not None] for outcomes in results]
    found = {"score": [_mean(each.score for each in outcomes) for outcomes in sound]}
    if not root.machine.replaces(SCORE):
        return found
    if ends:
        found["settled"] = [
            _mean(
                x.score if end is x.state else score(end, seat)
                for x, end in zip(*pair, strict=True)
            )
            for pair in zip(sound, ends, strict=True)
        ]
    if active != seat:
        found["lead"] = [
            _mean(own - score(state, active) for _, own, state in outcomes if state)
            for outcomes in sound
        ]
    return found


def _mean(scores: Iterable[float]) -> float:
    bounded = [max(-_LARGEST, min(each, _LARGEST)) for each in scores]
    return fsum(bounded) / len(bounded) if bounded else -inf
