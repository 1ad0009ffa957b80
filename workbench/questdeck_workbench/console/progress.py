"""Shows how far long work has got, on standard error. Quick work shows nothing."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from typing import Self, TextIO

from questdeck_workbench.console.screen import Screen

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.1
_LOG_SECONDS = 5.0
_BAR_CELLS = 24


class Progress:
    """Call it with the number done and the total, inside `with`.

    A terminal gets one bar, wiped at the end. A log gets a line every few seconds.
    """

    def __init__(
        self,
        label: str,
        total: int = 0,
        *,
        stream: TextIO | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        stream = stream or sys.stderr
        self.label = label
        self.total = total
        self.done = 0
        self._screen = Screen(stream)
        self._redraws = stream.isatty() and os.environ.get("TERM") != "dumb"
        self._clock = clock
        self._due = clock() + _QUIET_SECONDS
        self._drawn = 0  # columns

    def __call__(self, done: int, total: int | None = None) -> None:
        self.done = done
        self.total = self.total if total is None else total
        now = self._clock()
        if now < self._due:
            return
        self._due = now + (_REDRAW_SECONDS if self._redraws else _LOG_SECONDS)
        count = f"{done:,} of {self.total:,}" if self.total else f"{done:,}"
        if self._redraws:
            self._draw(count)
        else:
            self._screen.say(f"{self.label}: {count}")
        self._screen.flush()

    def advance(self, steps: int = 1) -> None:
        self(self.done + steps)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._drawn:
            self._screen.line("\r", " " * self._drawn, end="\r")
            self._screen.flush()
            self._drawn = 0

    def _draw(self, count: str) -> None:
        screen = self._screen
        text = f"{self.label} {count}"
        cells = min(_BAR_CELLS, screen.width - screen.width_of(text) - 3)
        if self.total and cells > 0:
            filled = cells * min(self.done, self.total) // self.total
            text = f"{self.label} [{'#' * filled:-<{cells}}] {count}"
        # A line that wraps cannot be drawn over.
        while text and screen.width_of(text) > screen.width:
            text = text[1:]
        width = screen.width_of(text)
        screen.line("\r", screen.paint(text), " " * (self._drawn - width), end="")
        self._drawn = width


def progress(label: str, total: int = 0) -> Progress:
    """For `with progress("Drawing cards") as report: work(report)`."""
    return Progress(label, total)
