"""The steps of a game: a choice, or the designer forcing rolls, setting a variable or jumping."""

from __future__ import annotations

from typing import assert_never

from msgspec import Struct

from questdeck_runtime.errors import PlayError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.narration import Secret, Words, plainly, put_in_words
from questdeck_runtime.vm.seats import played_by
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.world import World

Plain = bool | int | str | None
_LARGEST = 2**53 - 1  # the largest whole number that JavaScript holds exactly


class _Step(Struct, frozen=True, tag_field="do", forbid_unknown_fields=True, omit_defaults=True):
    pass


class ChoiceStep(_Step, frozen=True, tag="choose"):
    """Takes the option with this key."""

    key: str
    text: str = ""  # as an onlooker read it, to name the choice if an edit removes it
    seat: int | None = None  # that answered, if it did so before a seat that was asked first


class RollStep(_Step, frozen=True, tag="roll"):
    """Says what the next dice show."""

    rolls: tuple[int, ...]


class AssignStep(_Step, frozen=True, tag="set"):
    """Sets a variable."""

    key: str
    value: Plain


class JumpStep(_Step, frozen=True, tag="jump"):
    """Opens a chapter."""

    story: str
    chapter: str


Step = ChoiceStep | RollStep | AssignStep | JumpStep


def after(before: State, step: Step) -> tuple[State, Words]:
    """The next position, and what the log says of a designer's step. `before` is not changed."""
    state = before.copy()
    match step:
        case ChoiceStep():
            state = question_of(state, step.seat)
            state.apply(_index(state, step))
            return state, ()
        case RollStep(rolls=rolls):
            state.rolls = rolls
            said = (
                f"The next dice will show {plainly(rolls)}." if rolls else "The dice roll freely."
            )
            return state, (said,)
        case AssignStep():
            return state, _assign(state, step)
        case JumpStep():
            return state, _jump(state, step)
    assert_never(step)


def question_of(state: State, seat: int | None) -> State:
    """The game with that seat's question on offer; for None, with whichever is."""
    asked = state if seat is None else state.asking(seat)
    if asked is None:
        raise PlayError(f"Player {(seat or 0) + 1} has nothing to decide just now.")
    return asked


def allowed_values(world: World, field: g.Field) -> dict[str, object]:
    """What a word or a thing may be, by its key."""
    if field.type.name != "thing":
        return {word: word for word in field.type.words}
    things = world.of_kind(field.type.kind) if field.type.kind else world.things.values()
    return {thing.key: thing for thing in things}


def is_settable(field: g.Field) -> bool:
    simple = field.type.name in ("flag", "number", "word", "text", "thing")
    return simple and field.role in ("state", "setting")


def _index(state: State, step: ChoiceStep) -> int:
    for index in range(len(state.offered)):
        if state.key(index) == step.key:
            return index
    choice = f"The choice “{step.text}”" if step.text else "That choice"
    where = f" in chapter {state.chapter.label}" if state.chapter else ""
    raise PlayError(f"{choice} is no longer on offer{where}.")


def _assign(state: State, step: AssignStep) -> Words:
    world = state.machine.world
    if step.key not in world.slots:
        raise PlayError(f"There is no variable `{step.key}`.")
    slot = world.slots[step.key]
    field, owner = world.slot_fields[slot], world.slot_owners[slot]
    value = state.v[slot] = checked_value(world, field, step.value)
    whose = (*put_in_words(state, (owner,)), "’s ") if owner else ()
    shown = put_in_words(state, (value,))
    if field.visibility != "public":
        shown = (Secret(0, plainly(value), "a secret value"),)
    if state.status == "waiting" or state.stuck == "no-option":
        state.stuck = state.stuck_at = None
        state.resume(state.frames[-1][0])  # Ask again: other options may now be on offer.
    return ("Set ", *whose, f"{field.name} to ", *shown, ".")


def checked_value(world: World, field: g.Field, value: Plain) -> object:
    sort = field.type.name
    if not is_settable(field):
        raise PlayError(f"`{field.name}` cannot be set from the table.")
    if sort == "number":
        low = -_LARGEST if field.low is None else field.low
        high = _LARGEST if field.high is None else field.high
        if type(value) is int and low <= value <= high:
            return value
        raise PlayError(f"`{field.name}` takes a whole number from {low} to {high}.")
    if sort in ("flag", "text"):
        if type(value) is (bool if sort == "flag" else str):
            return value
        raise PlayError(f"`{field.name}` takes {'true or false' if sort == 'flag' else 'text'}.")
    allowed = allowed_values(world, field)
    if value is None or value in allowed:
        return value and allowed[str(value)]
    raise PlayError(f"`{field.name}` cannot be `{value}`. Pick one of the values listed for it.")


def _jump(state: State, step: JumpStep) -> Words:
    machine = state.machine
    story = machine.edition.stories.get(step.story)
    if story is None or story.faulty:
        raise PlayError(f"This game has no story `{step.story}` that can be played.")
    if all(chapter.label != step.chapter for chapter in story.chapters):
        raise PlayError(f"The story `{story.id}` has no chapter {step.chapter}.")
    if story.stands_alone != (state.story is not None and state.story.stands_alone):
        raise PlayError(f"The story `{story.id}` is no part of this game. Start a new game of it.")
    state.stuck = state.stuck_at = None
    if story.stands_alone:
        state.story = story
        state.begin(machine.program.chapter(story, step.chapter), (None,))
    else:
        _read_within_game(state, story, step.chapter)
    return (f"Jumped to chapter {step.chapter} of {story.title or story.id}.",)


def _read_within_game(state: State, story: g.Story, label: str) -> None:
    """Open the chapter in place of this story's open one, or else before the waiting decision."""
    if state.status not in ("waiting", "stuck"):
        raise PlayError("This game is over, so no chapter can be read in it.")
    world = state.machine.world
    reader = played_by(state, state.seat) or world.players[state.seat]
    for depth, frame in enumerate(state.frames):
        routine = getattr(frame[0], "routine", None)
        if routine is not None and routine.chapter is not None and routine.story is story:
            reader = frame[1]
            del state.frames[depth:]
            state.phases = tuple(phase for phase in state.phases if phase[1] <= depth)
            break
    entry, tale = state.machine.program.opening(world.things[f"chapter:{story.id}/{label}"])
    state.frames.append([None, reader, tale, tale])
    state.resume(entry)
