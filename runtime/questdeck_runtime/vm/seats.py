"""What the prelude's phrases say about each seat: whom it plays, its score, what it is told."""

from __future__ import annotations

from questdeck_runtime.errors import RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.display import COVERED, DESCRIPTION, MOMENT, NOTES, SCORE, STANDING
from questdeck_runtime.vm.narration import Entry
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing

_PLAYED = g.Call("whoever <player> plays", (g.Local(g.THIS),))


def score(state: State, seat: int) -> int:
    machine = state.machine
    if not machine.world.players:
        return 0
    function = machine.program.actions[SCORE].name
    return machine.work_out(function, state, None, None, machine.world.players[seat]) or 0


def played_by(state: State, seat: int) -> Thing | None:
    """The character that the seat plays, where the ruleset has such and it has been chosen."""
    machine = state.machine
    if not machine.world.players:
        return None
    player = machine.world.players[seat]
    played: Thing | None = machine.evaluate(state, _PLAYED, this=player)
    return None if played is player else played


def winners(state: State) -> list[int]:
    world = state.machine.world
    won = state.v[world.slots["winners"]] if world.players else ()
    return [seat for seat, player in enumerate(world.players) if player in won]


def table_description(state: State, seat: int) -> list[str]:
    return [entry.text for entry in table_paragraphs(state, seat)]


def table_paragraphs(state: State, seat: int) -> list[Entry]:
    """The ruleset's own account of the table. The game is not changed."""
    return _told(state, DESCRIPTION, seat, seat)


def standing(state: State, seat: int, reader: int | None) -> list[Entry]:
    """The short facts that the ruleset gives of a seat, as `reader` may read them."""
    return _told(state, STANDING, seat, reader)


def moment(state: State, seat: int) -> list[Entry]:
    """The short facts that the ruleset keeps in a seat's sight."""
    return _told(state, MOMENT, seat, seat)


def notes_on(state: State, card: Thing, reader: int | None) -> list[Entry]:
    return _told(state, NOTES, card, reader)


def is_covered(state: State, card: Thing) -> bool:
    """Whether players must be shown the card without its rules text."""
    question = g.Call(COVERED, (g.Local(g.THIS),))
    return state.machine.replaces(COVERED) and state.machine.evaluate(state, question, this=card)


def _told(state: State, phrase: str, about: int | Thing, reader: int | None) -> list[Entry]:
    machine = state.machine
    if not machine.world.players or phrase not in machine.edition.procedures:
        return []
    twin = state.copy()
    twin.log, twin.logging = None, True
    routine = machine.program.actions[phrase]
    twin.begin(routine, (machine.world.players[about] if isinstance(about, int) else about,))
    if twin.status == "waiting":
        raise RuleError("Describing the table must not ask anyone anything.", routine.origin)
    return twin.read_log(reader)
