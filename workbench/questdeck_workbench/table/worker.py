"""Gives the table a thread of its own, and keeps the bots, reloads and checks going beside it."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

from questdeck_compiler.cache.store import Cache, users_cache
from questdeck_compiler.diagnostics import Diagnostic
from questdeck_compiler.interop.foreign import check_files
from questdeck_runtime.errors import QuestdeckError
from questdeck_workbench.table.access import Invitations
from questdeck_workbench.table.content import Content
from questdeck_workbench.table.messages import Setup
from questdeck_workbench.table.store import Store
from questdeck_workbench.table.table import Table
from questdeck_workbench.table.tutor import Tutor
from questdeck_workbench.table.watcher import Watcher

T = TypeVar("T")
_LOOK_EVERY = 0.1  # seconds
_REST = 20  # times as long as a look took, so that a large project does not keep a core busy


def internal_error(error: Exception) -> str:
    return f"Questdeck itself went wrong ({type(error).__name__}: {error}). Please report it."


class Worker:
    """Work is done in the order asked for, so a page never waits for more than one bot's move."""

    def __init__(
        self,
        paths: Sequence[str],
        setup: Setup,
        store: Store | None = None,
        invitations: Invitations | None = None,
    ) -> None:
        self._paths, self.invitations = paths, invitations
        began = time.time_ns()
        self.table = Table(paths, setup, store, invitations)
        self.table.keep()
        self.pulse = self.table.pulse  # as far as it has been kept
        self.listeners: set[Callable[[], object]] = set()  # each is called when that changes
        self._watcher = Watcher(paths, self.table.latest.opened.root, read_at=began)
        self._executor = ThreadPoolExecutor(1, "table")
        self._bot_is_queued = False
        self._tutor = Tutor(self.table, self.ask)
        self._stopped = threading.Event()
        self._unchecked = threading.Event()

    def start(self) -> None:
        self._unchecked.set()
        for job in (self._watch, self._check):
            threading.Thread(target=partial(self._until_stopped, job), daemon=True).start()
        self.ask(self.table.play_bot)

    def stop(self) -> None:
        self._stopped.set()
        self._unchecked.set()
        self._executor.shutdown(cancel_futures=True)
        self.table.store.close()

    def ask(self, work: Callable[[], T]) -> Future[T]:
        def then_bots() -> T:
            try:
                return work()
            finally:
                self._publish()
                self._tutor.look()
                if self.table.bot_is_due and not (self._bot_is_queued or self._stopped.is_set()):
                    self._bot_is_queued = True
                    self.ask(self._play_bot)

        return self._executor.submit(then_bots)

    def _publish(self) -> None:
        self._in_background(self.table.keep)
        if self.pulse != self.table.pulse:
            self.pulse = self.table.pulse
            for listener in list(self.listeners):
                listener()

    def _play_bot(self) -> None:
        self._bot_is_queued = False
        self._in_background(self.table.play_bot)

    def _in_background(self, work: Callable[[], None]) -> None:
        """No request is waiting for this work, so a failure becomes the table's notice."""
        try:
            work()
        except Exception as error:
            self.table.halt(internal_error(error))

    def _until_stopped(self, job: Callable[[], None]) -> None:
        with suppress(CancelledError, RuntimeError):  # raised once the executor has shut down
            job()

    def _watch(self) -> None:
        took = 0.0
        while not self._stopped.wait(max(_LOOK_EVERY, _REST * took)):
            began = time.thread_time()
            if self._watcher.has_changed():
                self.ask(partial(self._in_background, self.table.reload)).result()
                self._unchecked.set()
            took = time.thread_time() - began

    def _check(self) -> None:
        cache = users_cache() or Cache()
        while self._unchecked.wait() and not self._stopped.is_set():
            self._unchecked.clear()
            content = self.table.latest
            self.ask(partial(self.table.checked, content, self._findings(content, cache)))

    def _findings(self, content: Content, cache: Cache) -> Sequence[Diagnostic]:
        try:
            if content.opened.root is not None:
                return check_files(self._paths, cache=cache).diagnostics
        except QuestdeckError:
            pass  # The files have become unreadable, which the reload reports.
        except Exception as error:
            self.ask(partial(self.table.halt, internal_error(error)))
        return content.opened.errors
