"""Puts together the whole table that one viewer is sent."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.session.session import Session
from questdeck_runtime.text import counted
from questdeck_runtime.vm.narration import Entry
from questdeck_runtime.vm.seats import moment, standing, table_paragraphs
from questdeck_runtime.vm.state import State
from questdeck_workbench.passing import pass_option
from questdeck_workbench.picking import several
from questdeck_workbench.presentation import (
    WHY_STUCK,
    ending,
    has_glance,
    verdict,
)
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.content import Content
from questdeck_workbench.table.log_view import LogView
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


def show(table: m.Table, game: Session, log: LogView, lines: int) -> None:
    """As `log.viewer` sees it."""
    content, viewer = log.content, log.viewer

    def facts(tell: Callable[[], list[Entry]]) -> list[m.Fact]:
        """If the ruleset's words fail, whoever may read its files is shown the error instead."""
        try:
            return [m.Fact(each.text, content.runs(each.runs)) for each in tell()]
        except QuestdeckError as error:
            return [m.Fact(content.explain(error))] if table.role in ("open", "designer") else []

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
    table.waiting_for = list(game.waiting_for) if waiting else []
    reader = state.seat if seen.sees_all else seen.seat
    if waiting and reader is not None and (asked := game.question(reader)):
        _ask(table, asked, seen, content)
    table.seats, table.counters = list(seen.seats(table.setup.seats)), seen.counters(None)
    table.has_board, table.pieces = bool(seen.places), list(seen.pieces())
    table.zones, table.covered = list(seen.zones()), seen.covered
    if not seen.is_lone_story:
        table.has_glance = has_glance(state.machine.world)
        for number, seat in enumerate(table.seats):
            seat.glance = facts(partial(standing, state, number, reader))
        if reader is not None:
            told = facts(partial(table_paragraphs, state, reader))
            table.description = [each.text for each in told]
            table.description_runs = [each.runs for each in told]
            table.moment = facts(partial(moment, state, reader)) if waiting else []
    table.outcome = "" if waiting else _outcome(game)
    table.log, table.earlier = log.lines(game, seen, lines)


def _ask(table: m.Table, asked: State, seen: SeatView, content: Content) -> None:
    table.prompt, table.choices = asked.prompt, list(seen.choices(asked, content))
    table.prompt_runs = content.runs(asked.prompt_runs)
    table.can_pass = pass_option(asked) is not None and not seen.sees_all
    if offer := several(asked):
        table.most_picks, table.finish = offer.most, offer.finish
        for index, row in offer.rows.items():
            choice = table.choices[index]
            choice.copies, choice.then = row.copies, list(row.following.values())


def _outcome(game: Session) -> str:
    state = game.state
    if state.stuck:
        where = f" in chapter {state.chapter.label}" if state.chapter else ""
        return f"Play is stuck{where}: {WHY_STUCK[state.stuck]}."
    if game.status == "stalled":
        return f"The game was stopped, unfinished, after {counted(state.decisions, 'decision')}."
    if state.story:
        return ending(state)
    _ = state.machine.edition.speech.fixed
    if state.machine.edition.speech.is_translated:  # A fixed text has no plural forms.
        return f"{_('The game is over.')} {verdict(state)}"
    return f"The game is over after {counted(state.turn, 'turn')}. {verdict(state)}"
