"""What the links of seats and watchers are not sent, beyond the cards that they cannot see."""

from __future__ import annotations

from msgspec.structs import replace

from questdeck_runtime.session.session import Session
from questdeck_runtime.session.steps import JumpStep
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.access import Access

RULE_FAILED = "A rule went wrong, so nothing has changed. The designer has been told."


def seat_of(access: Access, game: Session | None) -> str:
    """A seat's link only watches a game that has no such seat, or a bot in it."""
    return str(access.seat) if game and access.seat in game.people else "none"


def pulse(whole: m.Pulse) -> m.Pulse:
    return m.Pulse(whole.table, whole.content, 0)


def trim_table(table: m.Table, game: Session | None) -> None:
    """Takes out the luck, the files, the designer's doings, and a story's names and flags."""
    table.pulse, table.notice, table.errors = pulse(table.pulse), None, []
    table.ahead, table.can_undo, table.rolls, table.story, table.chapter = 0, False, (), "", ""
    if game is None or table.setup is None:
        return
    table.setup = m.Setup(mission=table.setup.mission, seats=table.setup.seats)
    story, _ = game.state.story, game.state.machine.edition.speech.fixed
    own = {field.id for field in story.variables} if story else set()
    table.counters = [x for x in table.counters if x.key not in own or x.type == "number"]
    if game.state.stuck:
        table.outcome = _("Play cannot go on.")
    for line in table.log:
        if line.kind == "designer" and not isinstance(game.steps[line.step - 1], JumpStep):
            line.text = _("The designer changed something.")


def trim_project(project: m.Project, mission: str) -> m.Project:
    """Without the stories and their chapters."""
    missions = [replace(each, settings=[]) for each in project.missions if each.id == mission]
    return replace(project, stories=[], missions=missions or [m.Mission(mission, "", 1, 1, [])])
