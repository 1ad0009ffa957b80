"""Trains the learned bot for the table, on a thread of its own, while the pages go on working."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial

from questdeck_runtime.bots import LEARNED
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.simulation.plan import Plan
from questdeck_runtime.simulation.workers import Workers
from questdeck_workbench.console.training import trained, training_plan
from questdeck_workbench.table.table import Table, lesson_of


class Tutor:
    """`ask` has the table's own thread do something."""

    def __init__(self, table: Table, ask: Callable[[Callable[[], object]], object]) -> None:
        self._table, self._ask = table, ask
        self._lesson = ""  # that is being learnt; training for any other stops
        self._has_failed = False

    def look(self) -> None:
        """Call it on the table's thread, after anything that may have changed the game."""
        table, game = self._table, self._table.game
        lesson = lesson_of(game) if game and LEARNED in game.setup.bots.values() else ""
        before, self._lesson = self._lesson, lesson
        if self._has_failed and not table.paused:  # Someone has set the bots going again.
            before, self._has_failed = "", False
        if game and lesson not in ("", before, *table.policies):
            work = partial(self._train, lesson, training_plan(game))
            threading.Thread(target=work, daemon=True).start()

    def _train(self, lesson: str, plan: Plan) -> None:
        table = self._table

        def report(percent: int) -> None:
            if lesson != self._lesson:
                raise CancelledError
            self._ask(partial(table.tell, f"The learned bot is training: {percent}% done."))

        with suppress(CancelledError, RuntimeError):  # The second comes once the table has stopped.
            try:
                policy = trained(plan, table.latest.opened.root, Workers(), report=report)
            except QuestdeckError as error:
                self._ask(partial(self._fail, f"The learned bot could not be trained. {error}"))
            else:
                self._ask(partial(table.seat_policy, lesson, policy))

    def _fail(self, reason: str) -> None:
        self._has_failed = True
        self._table.halt(reason)
