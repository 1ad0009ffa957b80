"""What the terminal and the table both show of a game: names, endings, and who stands where."""

from __future__ import annotations

from questdeck_runtime.vm.narration import put_in_words, read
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
    return f"{' and '.join(names) or 'Nobody'} {'win' if len(names) > 1 else 'wins'}."


def seat_name(state: State, seat: int) -> str:
    """The name that an onlooker knows, since a game may keep secret who plays whom."""
    played, player = played_by(state, seat), f"Player {seat + 1}"
    words = put_in_words(state, (played,))
    return f"{read(words, None)} ({player})" if played and words == (played.title,) else player


def is_position(world: World, slot: int) -> bool:
    """Whether this variable says where its owner stands: of several places, only the first does."""
    owner, edition = world.slot_owners[slot], world.edition
    if owner is None:
        return True
    places = (
        field
        for field in edition.fields_of(owner.kind).values()
        if field.role == "state"
        and edition.board_kind in {kind.id for kind in edition.lineage(field.type.kind)}
    )
    return next(places, world.slot_fields[slot]) is world.slot_fields[slot]
