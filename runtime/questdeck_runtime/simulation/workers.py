"""Runs the batches: in this process, on the machine's cores, or on a Dask cluster."""

from __future__ import annotations

import signal
import threading
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from types import FrameType
from typing import NamedTuple

from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.simulation.batches import (
    Batches,
    Job,
    Result,
    Timed,
    pack,
    play_batch,
    timed,
)
from questdeck_runtime.simulation.plan import Plan
from questdeck_runtime.simulation.tally import Totals


class Workers(NamedTuple):
    jobs: int | None = None  # one for each core, unless given
    scheduler: str | None = None

    def results(
        self, job: Job[Result], packed: bytes, batches: Batches
    ) -> Generator[Result, None, None]:
        """In the order that they finish."""
        if self.scheduler is not None:
            from questdeck_runtime.simulation.cluster import on_cluster

            finished = on_cluster(job, packed, batches, self.scheduler)
        else:
            batches.workers = min(self.jobs or _cores(), batches.games)
            finished = (_in_process if batches.workers == 1 else _on_cores)(job, packed, batches)
        with closing(finished):
            for result, games, seconds in finished:
                batches.resize(games, seconds)
                yield result


def run(plan: Plan, games: int, report: Callable[[int], object], workers: Workers) -> Totals:
    """Play the games. After Ctrl-C, return the totals of those that had finished."""
    totals, finished = Totals(plan), workers.results(play_batch, pack(plan), Batches(games))
    pressed = []
    try:
        with closing(finished):
            for batch in finished:
                # Half a merge would leave counts that disagree.
                with _on_interrupt(lambda *_: pressed.append(True)):
                    totals.merge(batch)
                if pressed:
                    break
                report(totals.games)
    except KeyboardInterrupt:
        pass
    return totals


def _cores() -> int:
    from joblib import cpu_count  # It knows a container's limits.

    return int(cpu_count())


def _in_process(
    job: Job[Result], packed: bytes, batches: Batches
) -> Generator[Timed[Result], None, None]:
    for numbers in batches:
        yield timed(job, packed, numbers)


def _on_cores(
    job: Job[Result], packed: bytes, batches: Batches
) -> Generator[Timed[Result], None, None]:
    from concurrent.futures import BrokenExecutor

    from joblib import Parallel, delayed

    parallel = Parallel(
        batches.workers,
        return_as="generator_unordered",
        batch_size=1,
        max_nbytes=None,
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )
    # A terminal sends Ctrl-C to the workers too. Inheriting this covers them while they start.
    with _on_interrupt(signal.SIG_IGN):
        finished = parallel(delayed(timed)(job, packed, numbers) for numbers in batches)
    with warnings.catch_warnings(), closing(finished):
        warnings.filterwarnings("ignore", module="joblib")  # It warns of the batches left undone.
        try:
            yield from finished
        except BrokenExecutor:
            raise QuestdeckError(
                "A worker was stopped from outside, perhaps for lack of memory. "
                "Try again with fewer --jobs."
            ) from None


@contextmanager
def _on_interrupt(
    handler: Callable[[int, FrameType | None], object] | signal.Handlers,
) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # Only it gets signals.
        yield
        return
    usual = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
