"""People's decisions at the table: who may make one, whether a click is stale, and passing."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_runtime.errors import PlayError, QuestdeckError
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.steps import question_of
from questdeck_workbench.passing import Passers
from questdeck_workbench.picking import Plan
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.access import Access
from questdeck_workbench.table.seat_view import Viewer

_MOVED_ON = "Play has moved on since that choice was offered. Choose again."


class Outdated(QuestdeckError):
    """The request was made from a page that had not caught up."""


class Decisions:
    def __init__(self) -> None:
        self.epoch = 1  # rises whenever anything but a choice may have changed a decision
        self._passers = Passers()
        self._passed: set[int] = set()  # the steps that were taken for a seat that is passing

    def unsettle(self, position: int) -> None:
        """Outdates every ticket, and ends all passing. The steps up to `position` stand."""
        self.epoch += 1
        self._passers = Passers()
        self._passed = {at for at in self._passed if at <= position}

    def ticket(self, game: Session, seat: int) -> str:
        return f"{self.epoch}-{seat}-{next(_steps_of(game, seat), 0)}"

    def show(self, table: m.Table, game: Session) -> None:
        seat, passers = table.viewer, self._passers
        if seat == game.state.seat and self.is_pass_due(game):
            table.choices, table.prompt, table.prompt_runs = [], "", []
        if table.choices:
            table.ticket = self.ticket(game, game.state.seat if seat is None else seat)
        if seat is not None:
            table.since = next((at for at in _steps_of(game, seat) if at not in self._passed), None)
            if passers.is_always(seat):
                table.passing = "always"
            elif passers.is_passing(seat) and not table.choices:
                table.passing = "concerned"

    def choose(self, game: Session, choice: m.Choose, viewer: Viewer, access: Access) -> None:
        if choice.step not in (None, game.position):
            raise Outdated(_MOVED_ON)
        if access.is_guest and choice.step is None and choice.ticket is None:
            raise PlayError("Say which decision this answers, with its `ticket`.")
        seat = self._chooser(game, choice.ticket, viewer, access)
        if choice.before:
            picks = [(each.index, each.then) for each in choice.before]
            Plan(question_of(game.state, seat), [*picks, (choice.index, choice.then)]).play(game)
        else:
            game.choose_index(choice.index, seat)
        self._passers.chose(seat)

    def order_passing(self, game: Session, order: m.Pass, viewer: Viewer, access: Access) -> None:
        if not isinstance(viewer, int):
            raise PlayError("Only a seat can pass.")
        if order.until == "off":
            self._passers.stop(viewer)
        else:
            self._chooser(game, order.ticket, viewer, access)
            self._passers.begin(game, viewer, always=order.until == "always")

    def is_pass_due(self, game: Session) -> bool:
        return self._passers.due(game) is not None

    def pass_if_due(self, game: Session) -> bool:
        if has_passed := self._passers.play(game):
            self._passed.add(game.position)
        return has_passed

    def before_last_person(self, game: Session) -> int | None:
        """A pass that was made for a seat counts as a bot's move."""
        position = game.before_last_person
        while position is not None and position + 1 in self._passed:
            position = game.at(position).before_last_person
        return position

    def _chooser(self, game: Session, ticket: str | None, viewer: Viewer, access: Access) -> int:
        """Anyone but a guest may also decide for the seat that is asked."""
        waiting = game.waiting_for if game.status == "waiting" else ()
        is_asked = isinstance(viewer, int) and viewer in waiting
        seat = int(viewer) if is_asked else game.state.seat
        if access.is_guest and not is_asked:
            raise Outdated("It is not your decision just now.")
        if ticket is not None and (not waiting or ticket != self.ticket(game, seat)):
            raise Outdated(_MOVED_ON)
        if not waiting:
            raise PlayError("That choice is not on offer.")
        return seat


def _steps_of(game: Session, seat: int) -> Iterator[int]:
    """The newest first."""
    records = game.records
    return (at for at in range(len(records), 0, -1) if records[at - 1].seat == seat)
