"""Does one piece of work on another core, for a caller that can also do without it."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

T = TypeVar("T")


def has_second_core() -> bool:
    """Only a fork starts quickly enough to be worth it, and only Linux forks safely."""
    return sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1


@contextmanager
def meanwhile(work: Callable[[], T]) -> Iterator[Callable[[], T | None]]:
    """Gives a way to wait for the result, which is None if the work failed."""
    from multiprocessing import get_context

    context = get_context("fork")
    ours, theirs = context.Pipe(duplex=False)

    def run() -> None:
        with suppress(BaseException):  # The caller meets the same fault, and reports it.
            theirs.send(work())

    def result() -> T | None:
        with suppress(EOFError):
            found: T = ours.recv()
            return found
        return None

    process = context.Process(target=run)
    with ours, theirs:
        process.start()
        theirs.close()
        try:
            yield result
        finally:
            process.kill()
            process.join()
