"""Whole games between bots, and an audit of where the cards are."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

from msgspec import Struct

from questdeck_runtime.bots import Bot
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.seats import winners
from questdeck_runtime.vm.state import State, start_game

MOST_TURNS = 1000
MOST_DECISIONS = 50_000


class Result(Struct, frozen=True):
    """`status` is `finished`, `stalled` (cut off), `stuck`, or the ending of a story alone."""

    status: str
    winners: tuple[int, ...]  # seats, from 0
    turns: int
    decisions: int
    state: State


def is_stalled(
    state: State, max_turns: int = MOST_TURNS, max_decisions: int = MOST_DECISIONS
) -> bool:
    overdue = state.v[state.machine.turn_slot] > max_turns or state.decisions >= max_decisions
    return overdue and state.status == "waiting"


def play_unattended(
    machine: Machine,
    bots: Bot | Sequence[Bot],
    seed: int,
    *,
    story: str | None = None,
    max_turns: int = MOST_TURNS,
    max_decisions: int = MOST_DECISIONS,
    watch: Callable[[State], object] | None = None,
) -> Result:
    """Play with one bot in every seat, or one for each. `watch` sees every position.

    It is the game that `Session` plays with the same seed. A `RuleError` is left to the caller.
    """
    seated = [bots] * machine.players if callable(bots) else bots
    state = start_game(machine, story=story, seed=seed, log=False)
    while True:
        if watch is not None:
            watch(state)
        if state.status != "waiting" or is_stalled(state, max_turns, max_decisions):
            break
        state.apply(seated[state.seat](state, seed))
    status = "stalled" if state.status == "waiting" else state.status
    return Result(status, tuple(winners(state)), min(state.turn, max_turns), state.decisions, state)


def misplaced_cards(state: State) -> list[str]:
    """A line for each card that is lost or doubled. One taken out with `remove` is neither."""
    v, world = state.v, state.machine.world
    lying = [(thing, zone) for zone in world.zones.values() for thing in v[zone.slot]]
    counts = Counter(thing for thing, _ in lying)
    faults = [f"{thing.key} is in {n} places" for thing, n in counts.items() if n > 1]
    faults += [f"{t.key} has strayed into {zone.key}" for t, zone in lying if v[t.at] is not zone]
    faults += [
        f"{thing.key} is missing from {v[thing.at].key}"
        for thing in world.things.values()
        if v[thing.at] is not None and thing not in counts
    ]
    return faults
