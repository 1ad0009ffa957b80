"""Puts together the whole table that one viewer is sent."""

from __future__ import annotations

from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.session.session import Session
from questdeck_runtime.text import counted
from questdeck_runtime.vm.narration import Entry, picture_in
from questdeck_runtime.vm.seats import table_paragraphs
from questdeck_workbench.presentation import WHY_STUCK, ending, verdict
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.content import Content
from questdeck_workbench.table.seat_view import SeatView, Viewer
from questdeck_workbench.table.setups import setup_form


def viewer_for(game: Session, asked: str | None) -> Viewer:
    if asked is None:
        people, seat = game.people, game.state.seat
        if len(people) == 1:
            return people[0]
        if game.has_secrets or not people:
            return "none"
        return seat if seat in people else people[0]
    if asked in map(str, range(game.state.machine.players)):
        return int(asked)
    # A page may still ask for a seat of the game before this one.
    return "all" if asked == "all" else "none"


def show(table: m.Table, game: Session, content: Content, viewer: Viewer, lines: int) -> None:
    state, seen = game.state, SeatView(game.state, viewer)
    waiting = game.status == "waiting"
    table.status, table.setup = game.status, setup_form(game.setup)
    table.title = state.machine.edition.heading(state.story)
    table.viewer, table.sees_all, table.has_secrets = seen.seat, seen.sees_all, game.has_secrets
    table.step, table.ahead = game.position, len(game.steps) - game.position
    table.can_undo = game.before_last_person is not None
    table.turn, table.phases = state.turn, [phase[0] for phase in state.phases]
    table.deciding, table.rolls = state.seat if waiting else None, state.rolls
    if state.chapter is not None:
        table.story = state.chapter.id.removesuffix(f"/{state.chapter.label}")
        table.chapter = state.chapter.label
    if waiting and (seen.sees_all or seen.seat == state.seat):
        table.prompt, table.choices = state.prompt, list(seen.choices(content))
        table.prompt_runs = content.runs(state.prompt_runs)
    table.seats, table.counters = list(seen.seats(table.setup.seats)), seen.counters(None)
    table.has_board, table.pieces = bool(seen.places), list(seen.pieces())
    table.zones = list(seen.zones())
    reader = state.seat if seen.sees_all else seen.seat
    if reader is not None and not seen.is_lone_story:
        told = _description(game, content, reader)
        table.description = [each.text for each in told]
        table.description_runs = [content.runs(each.runs) for each in told]
    table.outcome = "" if waiting else _outcome(game)
    table.log, table.earlier = _log(game, content, seen, lines)


def _description(game: Session, content: Content, seat: int) -> list[Entry]:
    """If the ruleset's description fails, its error is shown in its place."""
    try:
        return table_paragraphs(game.state, seat)
    except QuestdeckError as error:
        return [Entry("prose", content.explain(error))]


def _outcome(game: Session) -> str:
    state = game.state
    if state.stuck:
        where = f" in chapter {state.chapter.label}" if state.chapter else ""
        return f"Play is stuck{where}: {WHY_STUCK[state.stuck]}."
    if game.status == "stalled":
        return f"The game was stopped, unfinished, after {counted(state.decisions, 'decision')}."
    if state.story:
        return ending(state)
    return f"The game is over after {counted(state.turn, 'turn')}. {verdict(state)}"


def _log(game: Session, content: Content, seen: SeatView, most: int) -> tuple[list[m.Line], int]:
    """Read from the newest line back, so that a long game costs no more than a short one."""
    lines: list[m.Line] = []
    log, step = game.state.log, game.position
    total = (log[1] if log else 0) + sum(bool(each.description) for each in game.records)
    while len(lines) < min(most, total):
        if log is not None and (step == 0 or log[1] > game.records[step - 1].log_length):
            log, _, kind, words, cause, seat = log
            line = m.Line(step, kind, seen.read(words), seen.read(cause), seat)
            line.runs = content.runs(seen.read_runs(words))
            line.picture = content.picture(picture_in(words), line.cause)
            lines.append(line)
        else:
            if said := game.records[step - 1].description:
                lines.append(m.Line(step, "designer", seen.read(said)))
            step -= 1
    return lines[::-1], total - len(lines)
