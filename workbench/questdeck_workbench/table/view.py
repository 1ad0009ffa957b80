"""Puts together the whole table that one viewer is sent."""

from __future__ import annotations

from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.text import counted
from questdeck_runtime.vm.seats import table_description
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.playthrough import Playthrough
from questdeck_workbench.table.seat_view import Eyes, Sight
from questdeck_workbench.terminal.transcript import WHY_STUCK, ending


def eyes_for(game: Playthrough, asked: str | None) -> Eyes:
    if asked is None:
        people, seat = game.people, game.state.seat
        if len(people) == 1:
            return people[0]
        if game.has_secrets or not people:
            return "none"
        return seat if seat in people else people[0]
    if asked in map(str, range(len(game.setup.seats))):
        return int(asked)
    # A page may still ask for a seat of the game before this one.
    return "all" if asked == "all" else "none"


def show(table: m.Table, game: Playthrough, eyes: Eyes, lines: int) -> None:
    state, sight = game.state, Sight(game.state, eyes)
    waiting = game.status == "waiting"
    table.status, table.setup = game.status, game.setup
    table.title = state.machine.edition.heading(state.story)
    table.viewer, table.sees_all, table.has_secrets = sight.seat, sight.sees_all, game.has_secrets
    table.step, table.ahead = game.position, len(game.steps) - game.position
    table.can_undo = game.undo_position is not None
    table.turn, table.phases = state.turn, [phase[0] for phase in state.phases]
    table.deciding, table.rolls = state.seat if waiting else None, state.rolls
    if state.chapter is not None:
        table.story = state.chapter.id.removesuffix(f"/{state.chapter.label}")
        table.chapter = state.chapter.label
    if waiting and (sight.sees_all or sight.seat == state.seat):
        table.prompt, table.choices = state.prompt, list(sight.choices())
    table.seats, table.counters = list(sight.seats(game.setup.seats)), sight.counters(None)
    table.has_board, table.pieces = bool(sight.places), list(sight.pieces())
    table.zones = list(sight.zones())
    reader = state.seat if sight.sees_all else sight.seat
    if reader is not None and not sight.is_reading:
        table.description = _description(game, reader)
    table.outcome = "" if waiting else _outcome(game, table.seats)
    table.log, table.earlier = _log(game, sight, lines)


def _description(game: Playthrough, seat: int) -> list[str]:
    """A fault in it must not take the whole table away."""
    try:
        return table_description(game.state, seat)
    except QuestdeckError as error:
        return [game.content.explain(error)]


def _outcome(game: Playthrough, seats: list[m.Seat]) -> str:
    state = game.state
    if state.stuck:
        where = f" in chapter {state.chapter.label}" if state.chapter else ""
        return f"Play is stuck{where}: {WHY_STUCK[state.stuck]}."
    if game.status == "stalled":
        return f"The game was stopped, unfinished, after {counted(state.decisions, 'decision')}."
    if state.story:
        return ending(state)
    names = [seat.name for seat in seats if seat.winner]
    verdict = f"{' and '.join(names) or 'Nobody'} {'win' if len(names) > 1 else 'wins'}."
    return f"The game is over after {counted(state.turn, 'turn')}. {verdict}"


def _log(game: Playthrough, sight: Sight, most: int) -> tuple[list[m.Line], int]:
    """Read from the newest line back, so that a long game costs no more than a short one."""
    lines: list[m.Line] = []
    log, step = game.state.log, game.position
    total = (log[1] if log else 0) + sum(bool(mark.said) for mark in game.marks)
    while len(lines) < min(most, total):
        if log is not None and (step == 0 or log[1] > game.marks[step - 1].lines):
            log, _, kind, words, cause, seat = log
            lines.append(m.Line(step, kind, sight.read(words), sight.read(cause), seat))
        else:
            if said := game.marks[step - 1].said:
                lines.append(m.Line(step, "designer", sight.read(said)))
            step -= 1
    return lines[::-1], total - len(lines)
