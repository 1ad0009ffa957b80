"""A run cut into batches of games, and what a worker does with one."""

from __future__ import annotations

import gc
import threading
import time
from collections.abc import Iterator

import msgspec

from questdeck_runtime.simulation.games import Table
from questdeck_runtime.simulation.plan import Plan
from questdeck_runtime.simulation.tally import Totals

# Long enough to make sending a batch cheap; short enough that Ctrl-C loses little.
_BATCH_SECONDS = 0.5

Batch = tuple[Totals, float]  # and the seconds that it took

# A machine records one game at a time, so each of a worker's threads has its own.
_mine = threading.local()


def pack(plan: Plan) -> bytes:
    return msgspec.msgpack.encode(plan)


def play_batch(packed: bytes, numbers: range) -> Batch:
    if getattr(_mine, "packed", None) != packed:
        _mine.packed = None
        _mine.plan = msgspec.msgpack.decode(packed, type=Plan)
        _mine.tables = [Table(_mine.plan, graph) for graph in _mine.plan.graphs]
        _mine.packed = packed
        gc.unfreeze()  # A cluster's worker may still hold the last run's machines.
        gc.collect()
        gc.freeze()  # The collector would otherwise search the whole graph again and again.
    began, totals = time.perf_counter(), Totals(_mine.plan)
    for number in numbers:
        totals.add([table.play(number) for table in _mine.tables])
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

    def note_pace(self, games: int, seconds: float) -> None:
        self._size = min(int(games * _BATCH_SECONDS / max(seconds, 1e-6)), 8 * games)
