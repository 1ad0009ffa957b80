"""Runs the batches on a Dask cluster. Dask plays a lost worker's batches again."""

from __future__ import annotations

from collections.abc import Generator
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any
from uuid import uuid4

from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.simulation.batches import Batches, Job, Result, Timed, timed

_TIMEOUT_SECONDS = 10


def on_cluster(
    job: Job[Result], packed: bytes, batches: Batches, address: str
) -> Generator[Timed[Result], None, None]:
    try:
        import distributed
    except ImportError:
        raise QuestdeckError(
            "--scheduler needs Dask. Install it with: pip install 'questdeck[dask]'"
        ) from None
    dask: Any = distributed  # Most of it has no types.
    try:
        client = dask.Client(address, timeout=_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError):
        raise QuestdeckError(
            f"No Dask scheduler answers at `{address}`. "
            "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_TIMEOUT_SECONDS)
        except TimeoutError:
            raise QuestdeckError(
                f"The scheduler at `{address}` has no workers. Start some with `dask worker`."
            ) from None
        try:
            yield from _gather(client, dask.as_completed(loop=client.loop), job, packed, batches)
        except (dask.KilledWorker, CancelledError, OSError, ImportError) as error:
            raise QuestdeckError(
                f"The cluster at `{address}` could not finish ({type(error).__name__}). Check that "
                "it is still running, and that it has this version of questdeck throughout."
            ) from None


def _gather(
    client: Any, running: Any, job: Job[Result], packed: bytes, batches: Batches
) -> Generator[Timed[Result], None, None]:
    # A task and not scattered data, so that it can be made again if its only worker is lost.
    plan = client.submit(bytes, packed, key=f"plan-{uuid4().hex}")
    waiting = iter(batches)
    while True:
        batches.workers = max(sum(client.nthreads().values()), 1)  # Workers come and go.
        for numbers in islice(waiting, max(2 * batches.workers - running.count(), 0)):
            running.add(client.submit(timed, job, plan, numbers, pure=False))
        if running.is_empty():
            return
        for future in running.next_batch():
            yield future.result()
