"""What the terminal and the table both show of a game: names, endings, and who stands where."""

from __future__ import annotations

from itertools import groupby

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.display import STANDING
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.timeline import Record
from questdeck_runtime.vm.markup import Mark
from questdeck_runtime.vm.narration import put_in_words, read
from questdeck_runtime.vm.routines import ChoiceSite
from questdeck_runtime.vm.seats import played_by, winners
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.world import World

WHY_STUCK = {
    "dead-end": "the chapter runs out with no `goto` or `end`",
    "no-option": "none of the options at this choice is on offer",
    "loop": "it goes round a loop for ever, with no choice to make",
}


def ending(state: State) -> str:
    _ = state.machine.world.edition.speech.fixed
    endings = {
        "completed": _("The end: you completed the story."),
        "ended": _("The end: the story is over."),
        "failed": _("The end: you failed."),
    }
    return endings.get(state.status, _("The game is over."))


def verdict(state: State) -> str:
    """Who won a finished game."""
    names = [seat_name(state, seat) for seat in winners(state)]
    _ = state.machine.world.edition.speech.fixed
    if not names:
        return _("Nobody wins.")
    said = _("{names} win.") if len(names) > 1 else _("{names} wins.")
    return said.replace("{names}", f" {_('and')} ".join(names))


def seat_name(state: State, seat: int) -> str:
    """The name that an onlooker knows, since a game may keep secret who plays whom."""
    played, player = played_by(state, seat), player_name(state, seat)
    words = put_in_words(state, (played,))
    return f"{read(words, None)} ({player})" if played and words == (played.title,) else player


def player_name(state: State, seat: int) -> str:
    _ = state.machine.world.edition.speech.fixed
    return _("Player {number}").replace("{number}", str(seat + 1))


def is_bare(site: ChoiceSite) -> bool:
    """Whether its options are mere names, which say nothing without their question."""
    texts = [each.text for each in site.node.options] if isinstance(site.node, g.Choice) else []
    return not any(isinstance(part, str) for text in texts for part in text.parts)


def answered(game: Session, step: int, seat: int | None) -> Record | None:
    """The seat's last choice by that step: one made all at once is logged when all are in."""
    records = (game.records[at] for at in reversed(range(game.earliest, step)))
    return next((record for record in records if record.seat == seat), None)


def question(state: State, record: Record, *, is_own: bool) -> str:
    """What a seat was asked. Others do not learn the values in it, which may be private."""
    site, seat = record.site, record.seat
    if site is None or seat is None or site.node.prompt is None:
        return ""
    if is_own:
        return read(record.question, seat)
    texts = (node for node in walk(site.node.prompt) if isinstance(node, g.Text))
    public = {part for text in texts for part in text.parts if isinstance(part, str)}
    if state.machine.world.players:
        chooser = state.machine.world.players[seat], played_by(state, seat)
        public |= {word for word in put_in_words(state, chooser) if isinstance(word, str)}
    # Marks are left out, since a value may bring its own.
    words = [word for word in record.question if not isinstance(word, Mark)]
    fills = any(type(part) is not str and part != g.Local(g.YOU) for part in site.node.prompt.parts)
    if not record.is_open or (fills and not is_bare(site)):
        return ""
    runs = groupby(words, lambda word: isinstance(word, str) and word in public)
    return "".join(read(tuple(run), None) if is_public else "…" for is_public, run in runs)


def has_glance(world: World) -> bool:
    """Whether the ruleset says what is seen at a glance. Its variables are then its own affair."""
    return len(world.edition.procedures.get(STANDING, ())) > 1


def is_position(world: World, slot: int) -> bool:
    """Whether this variable says where its owner stands: of several places, only the first does."""
    owner, edition = world.slot_owners[slot], world.edition
    if owner is None:
        return not has_glance(world)
    places = (
        field
        for field in edition.fields_of(owner.kind).values()
        if field.role == "state"
        and edition.board_kind in {kind.id for kind in edition.lineage(field.type.kind)}
    )
    return next(places, world.slot_fields[slot]) is world.slot_fields[slot]
