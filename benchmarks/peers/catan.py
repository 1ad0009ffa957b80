"""Whole bundled games between random bots, and copies of their states, beside catanatron."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.metadata import version
from itertools import count
from timeit import timeit
from typing import Any

from bot_games import graph_of, tables
from catanatron import Color, Game, RandomPlayer

from peers.lines import Bench, Line
from questdeck_compiler.project.discovery import bundled_names
from questdeck_runtime.bots import BOTS
from questdeck_runtime.bots.autoplay import play_unattended
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import State

PEER = f"catanatron {version('catanatron')}"
PLAYERS = len(Color)
# Plays the game with a seed, from setting up to the end, and counts its decisions.
Play = Callable[[int], int]


def _machines() -> Iterator[tuple[str, Machine]]:
    for game in bundled_names():
        graph = graph_of(game)
        for _, mission, players in tables(game) if graph.has_rules else ():
            if players == PLAYERS:
                machine = Machine(graph, mission=mission, players=players)
                yield f"{game} {mission or ''}".strip(), machine


def _catan(seed: int) -> Game:
    return Game([RandomPlayer(colour) for colour in Color], seed=seed + 1)  # 0 would be no seed


def _play_catan(seed: int) -> int:
    game = _catan(seed)
    game.play()
    return len(game.state.actions)


def _play(machine: Machine, seed: int) -> int:
    return play_unattended(machine, BOTS["random"], seed).decisions


def _rates(sides: Sequence[Play], seconds: float) -> list[float]:
    """Decisions a second. The side that has had less time plays next, to share any load."""
    spent, decisions = [0.0 for _ in sides], [0 for _ in sides]
    for seed in count():
        if min(spent) >= seconds:
            break
        side, began = spent.index(min(spent)), time.process_time()
        decisions[side] += sides[side](seed)
        spent[side] += time.process_time() - began
    return [made / taken for made, taken in zip(decisions, spent, strict=True)]


def games(bench: Bench) -> Iterator[Line]:
    for name, machine in _machines():
        sides = partial(_play, machine), _play_catan
        # Questdeck writes each rule's code on first use, and catanatron fills its caches.
        _rates(sides, 1 if bench.quick else 2)
        ours, theirs = _rates(sides, bench.repeats * (1 if bench.quick else 2))
        yield Line(f"Decisions, {name}", "a second", ours, PEER, theirs, 2)


def _half_played(machine: Machine, seed: int) -> State:
    half = _play(machine, seed) // 2
    return play_unattended(machine, BOTS["random"], seed, max_decisions=half).state


def _half_played_catan(seed: int) -> Any:
    half, game = _play_catan(seed) // 2, _catan(seed)
    while len(game.state.actions) < half and game.winning_color() is None:
        game.play_tick()
    return game.state


def _microseconds_to_copy(states: Sequence[Any]) -> float:
    copies = 1_000
    seconds = sum(timeit(state.copy, timer=time.process_time, number=copies) for state in states)
    return seconds / copies / len(states) * 1e6


def copies(bench: Bench) -> Iterator[Line]:
    """One line, for the game that is slowest to copy."""
    seeds = range(2 if bench.quick else 5)
    states = {name: [_half_played(each, seed) for seed in seeds] for name, each in _machines()}
    sides = [*states.values(), [_half_played_catan(seed) for seed in seeds]]
    *ours, theirs = bench.in_turn(*[partial(_microseconds_to_copy, side) for side in sides])
    slowest, name = max(zip(ours, states, strict=True))
    yield Line(f"A copy of the state, {name}", "µs", slowest, PEER, theirs, 1)
