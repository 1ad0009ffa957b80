"""Pauses Python's garbage collector while a project is compiled."""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def collector_paused(*, until_exit: bool = False) -> Iterator[None]:
    """Compiling makes many objects that all stay alive, so looking for cycles is wasted time.

    `until_exit` is for a whole command, after which what it made need not be searched either.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if until_exit:  # Together, these count every object as old.
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()
