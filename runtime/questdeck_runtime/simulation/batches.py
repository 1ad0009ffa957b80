"""Splits a run into batches of games, and plays one batch in a worker."""

from __future__ import annotations

import gc
import threading
import time
from collections.abc import Iterator

import msgspec

from questdeck_runtime.simulation.games import GameRunner
from questdeck_runtime.simulation.plan import Plan
from questdeck_runtime.simulation.tally import Totals

# Long enough to make sending a batch cheap; short enough that Ctrl-C loses little.
_BATCH_SECONDS = 0.5

Batch = tuple[Totals, float]  # its counts, and the seconds that it took

# A machine records one game at a time, so each of a worker's threads has its own.
_per_thread = threading.local()


def pack(plan: Plan) -> bytes:
    return msgspec.msgpack.encode(plan)


def play_batch(packed: bytes, numbers: range) -> Batch:
    if getattr(_per_thread, "packed", None) != packed:
        _per_thread.packed = None
        _per_thread.plan = msgspec.msgpack.decode(packed, type=Plan)
        _per_thread.runners = [
            GameRunner(_per_thread.plan, graph) for graph in _per_thread.plan.graphs
        ]
        _per_thread.packed = packed
        gc.unfreeze()  # A cluster's worker may still hold the last run's machines.
        gc.collect()
        gc.freeze()  # The collector would otherwise search the whole graph again and again.
    began, totals = time.perf_counter(), Totals(_per_thread.plan)
    for number in numbers:
        totals.add([runner.play(number) for runner in _per_thread.runners])
    return totals, time.perf_counter() - began


class Batches:
    """Yields each game's number once, in batches sized by the pace so far."""

    def __init__(self, games: int) -> None:
        self._games = games
        self._size = 1
        self.workers = 1

    def __iter__(self) -> Iterator[range]:
        start = 0
        while start < self._games:
            # They shrink towards the end, so that the workers finish together.
            size = max(min(self._size, (self._games - start) // (4 * self.workers)), 1)
            yield range(start, start + size)
            start += size

    def resize(self, games: int, seconds: float) -> None:
        self._size = min(int(games * _BATCH_SECONDS / max(seconds, 1e-6)), 8 * games)
