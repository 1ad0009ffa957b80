"""Splits a run into batches of games, and plays one batch in a worker."""

from __future__ import annotations

import gc
import threading
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

import msgspec

from questdeck_runtime.simulation.games import GameRunner
from questdeck_runtime.simulation.plan import Plan
from questdeck_runtime.simulation.tally import Totals

# Long enough to make sending a batch cheap; short enough that Ctrl-C loses little.
_BATCH_SECONDS = 0.5

Result = TypeVar("Result")
Job = Callable[[bytes, range], Result]  # from a packed plan and the numbers of some games
Timed = tuple[Result, int, float]  # and how many games took how many seconds

# A machine records one game at a time, so each of a worker's threads has its own.
_per_thread = threading.local()


def pack(plan: Plan) -> bytes:
    return msgspec.msgpack.encode(plan)


def runners_for(packed: bytes) -> tuple[Plan, list[GameRunner]]:
    if getattr(_per_thread, "packed", None) != packed:
        _per_thread.packed = None
        _per_thread.plan = plan = msgspec.msgpack.decode(packed, type=Plan)
        _per_thread.runners = [GameRunner(plan, version) for version in range(len(plan.graphs))]
        _per_thread.packed = packed
        gc.unfreeze()  # A cluster's worker may still hold the last run's machines.
        gc.collect()
        gc.freeze()  # The collector would otherwise search the whole graph again and again.
    return _per_thread.plan, _per_thread.runners


def play_batch(packed: bytes, numbers: range) -> Totals:
    plan, runners = runners_for(packed)
    totals = Totals(plan)
    for number in numbers:
        totals.add([runner.play(number) for runner in runners])
    return totals


def timed(job: Job[Result], packed: bytes, numbers: range) -> Timed[Result]:
    runners_for(packed)
    began = time.perf_counter()
    return job(packed, numbers), len(numbers), time.perf_counter() - began


class Batches:
    """Yields each game's number once, in batches sized by the pace so far."""

    def __init__(self, games: int, first: int = 0) -> None:
        self.games = games
        self._first = first
        self._size = 1
        self.workers = 1

    def __iter__(self) -> Iterator[range]:
        start, end = self._first, self._first + self.games
        while start < end:
            # They shrink towards the end, so that the workers finish together.
            size = max(min(self._size, (end - start) // (4 * self.workers)), 1)
            yield range(start, start + size)
            start += size

    def resize(self, games: int, seconds: float) -> None:
        self._size = min(int(games * _BATCH_SECONDS / max(seconds, 1e-6)), 8 * games)
