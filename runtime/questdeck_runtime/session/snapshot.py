"""Captures a game's state as plain data keyed by stable ids, and restores it on a machine.

That machine's content may have been edited since. The game moves on to it only if every id that
the state needs still means the same thing.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.session.resume_point import moved_choice, only_words_differ
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.markup import Mark, Run, Spliced, marks_of
from questdeck_runtime.vm.narration import Entry, EntryKind, Secret, plainly
from questdeck_runtime.vm.routines import Frame, Routine
from questdeck_runtime.vm.state import State, Status, Stuck
from questdeck_runtime.vm.things import Handle, Thing


class Incompatible(QuestdeckError):
    """The state does not fit this content; the message says which part."""


class SavedFrame(Struct, frozen=True, forbid_unknown_fields=True):
    routine: str
    point: str
    locals: dict[str, Any]


class SavedPhase(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    frame: int
    point: str


class SavedMarkup(Struct, frozen=True, forbid_unknown_fields=True):
    line: int  # of the recap, from 0
    runs: tuple[tuple[str, tuple[g.Style, ...], str], ...]
    picture: str


class SavedCover(Struct, frozen=True, forbid_unknown_fields=True):
    """How an onlooker reads a line of the recap that only some seats may read whole."""

    line: int
    seats: int  # one bit for each that reads it whole
    text: str
    cause: str


class Snapshot(Struct, frozen=True, forbid_unknown_fields=True):
    """A value is JSON's own, a list, or `{"ref": KEY}` for a card, player or zone."""

    status: Status
    stuck: Stuck | None
    story: str | None
    values: dict[str, Any]
    seen: dict[str, int]
    frames: tuple[SavedFrame, ...]
    phases: tuple[SavedPhase, ...]
    options: tuple[str, ...]  # of the choice that waits
    chance: str  # in hexadecimal: too large for many JSON readers as a number
    rolls: tuple[int, ...]
    decisions: int
    recap: tuple[tuple[EntryKind, str, str], ...]  # what was told since the last choice
    ended: tuple[g.Ending, str] | None = None
    turn_began: int = 0
    draws: tuple[int, ...] = ()
    recap_markup: tuple[SavedMarkup, ...] = ()
    recap_covers: tuple[SavedCover, ...] = ()
    # The parts of each text among the values and locals that names a card, which may be face down.
    texts: dict[str, tuple[Any, ...]] = {}


def capture(state: State) -> Snapshot:
    world = state.machine.world
    alone = state.story is not None and state.story.stands_alone
    keys = [field.id for field in state.story.variables] if state.story and alone else world.slots
    recap = state.read_log(state.seat, _last_choice(state))
    held = (*state.v, *(value for frame in state.frames for value in frame))
    return Snapshot(
        status=state.status,
        stuck=state.stuck,
        story=state.story.id if state.story else None,
        values={key: _stored(state.v[world.slots[key]]) for key in keys},
        seen={t.key: state.v[t.seen] for t in world.things.values() if state.v[t.seen] is not None},
        frames=tuple(_saved_frame(frame) for frame in state.frames[1:] if frame[0] is not None),
        phases=tuple(
            SavedPhase(name, depth - 2, _place(at)[1]) for name, depth, at in state.phases
        ),
        options=tuple(option.id for option in state.site.options) if state.site else (),
        chance=f"{state.generator:x}",
        rolls=state.rolls,
        decisions=state.decisions,
        ended=state.ended,
        turn_began=state.turn_began,
        draws=state.draws,
        recap=tuple((entry.kind, entry.text, entry.cause) for entry in recap),
        recap_markup=tuple(
            SavedMarkup(line, tuple((*run,) for run in entry.runs), entry.picture)
            for line, entry in enumerate(recap)
            if entry.runs or entry.picture
        ),
        recap_covers=tuple(_covers(state, recap)),
        texts={
            plainly(text): tuple(map(_stored, _parts(text)))
            for text in held
            if type(text) is Spliced and any(isinstance(part, Thing) for part in _parts(text))
        },
    )


def _covers(state: State, recap: list[Entry]) -> Iterator[SavedCover]:
    start = _last_choice(state)
    onlooker = state.read_log(None, start)
    if onlooker == recap:
        return
    logs = [state.read_log(seat, start) for seat in range(state.machine.players)]
    for line, seen in enumerate(onlooker):
        if seen != recap[line]:
            readers = (seat for seat, log in enumerate(logs) if log[line] == recap[line])
            yield SavedCover(line, sum(1 << seat for seat in readers), seen.text, seen.cause)


def _parts(value: object) -> Iterator[str | Thing]:
    """Together they read as `plainly` does."""
    if type(value) is Spliced:
        for part in value.parts:
            yield from _parts(part)
    elif type(value) is tuple and value:
        for at, item in enumerate(value):
            yield from (", " * bool(at), *_parts(item))
    else:
        yield value if isinstance(value, Thing) else plainly(value)


def same_position(one: Snapshot, other: Snapshot) -> bool:
    """The words of the log, and the forced rolls still to come, may differ."""
    free = ("recap", "recap_markup", "recap_covers", "texts", "rolls")
    return one == replace(other, **{name: getattr(one, name) for name in free})


def restore(machine: Machine, snapshot: Snapshot, saved_on: Machine | None = None) -> State:
    """`saved_on` is the machine that the snapshot was taken on, if its content was different."""
    state = State(machine, 0, snapshot.rolls, True)
    state.observer = None  # A witness's premises count chapters from the start of the game.
    try:
        if not re.fullmatch("[0-9a-f]{1,16}", snapshot.chance):
            raise Incompatible("`chance` is not a hexadecimal number of up to 16 digits")
        state.generator = int(snapshot.chance, 16)
        state.story = machine.story(snapshot.story) if snapshot.story else None
        state.ended, state.draws = snapshot.ended, snapshot.draws
        labels = [chapter.label for chapter in state.story.chapters] if state.story else None
        if state.ended and labels and state.ended[1] not in labels:
            raise Incompatible(f"the chapter `{state.ended[1]}` that it ended in is gone")
        _restore_values(state, snapshot)
        _restore_frames(state, snapshot, saved_on)
        _restore_texts(state, snapshot)
        _restore_recap(state, snapshot)
        if snapshot.status == "waiting":
            state.resume(state.frames[-1][0])
            if not state.offered:
                raise Incompatible("the choice that was waiting now has nothing on offer")
        else:
            state.status, state.stuck = snapshot.status, snapshot.stuck
    except Incompatible:
        raise
    except QuestdeckError as error:
        raise Incompatible(str(error).rstrip(".")) from None
    except (LookupError, TypeError, ValueError, AttributeError):
        raise Incompatible("the saved position is damaged") from None
    state.decisions, state.turn_began = snapshot.decisions, snapshot.turn_began
    return state


def _restore_texts(state: State, snapshot: Snapshot) -> None:
    for values in (state.v, *state.frames) if snapshot.texts else ():
        for at, value in enumerate(values):
            if type(value) is str and value in snapshot.texts:
                values[at] = Spliced(_from_stored(state.machine, snapshot.texts[value]))


def _restore_recap(state: State, snapshot: Snapshot) -> None:
    marked = {each.line: each for each in snapshot.recap_markup}
    covers = {each.line: each for each in snapshot.recap_covers}
    for line, (kind, text, cause) in enumerate(snapshot.recap):
        if cover := covers.get(line):
            words, why = (
                Secret(cover.seats, text, cover.text),
                Secret(cover.seats, cause, cover.cause),
            )
            state.log = (
                state.log,
                state.log[1] + 1 if state.log else 1,
                kind,
                (words,),
                (why,),
                None,
            )
            continue
        markup = marked.get(line) or SavedMarkup(line, (), "")
        parts = tuple(marks_of(map(Run._make, markup.runs))) or (text,)
        state.say(
            kind, (*parts, Mark("picture", markup.picture)) if markup.picture else parts, cause
        )


def _last_choice(state: State) -> int:
    log = state.log
    while log is not None and log[2] != "choice":
        log = log[0]
    return log[1] if log else 0


def _place(block: Any) -> tuple[Routine, str]:
    return block.routine, block.point


def _stored(value: object) -> Any:
    if isinstance(value, Handle):
        return {"ref": value.key}
    if isinstance(value, Spliced):
        return plainly(value)
    return [_stored(item) for item in value] if isinstance(value, tuple) else value


def _from_stored(machine: Machine, value: Any) -> Any:
    if isinstance(value, dict):
        if value["ref"] not in machine.world.handles:
            raise Incompatible(f"`{value['ref']}` is gone")
        return machine.world.handles[value["ref"]]
    if isinstance(value, (list, tuple)):
        return tuple(_from_stored(machine, item) for item in value)
    return value


def _saved_frame(frame: Frame) -> SavedFrame:
    routine, point = _place(frame[0])
    held = zip(routine.slots[1:], frame[1:], strict=True)
    values = {name: _stored(value) for name, value in held if value is not None}
    return SavedFrame(routine.id, point, values)


def _fits(value: Any, wanted: g.Type) -> bool:
    match wanted.name:
        case "flag":
            return type(value) is bool
        case "list" | "zone" if type(value) is tuple:
            return wanted.item is None or all(_fits(item, wanted.item) for item in value)
        case "number":
            return value is None or type(value) is int
        case "word":
            return value is None or value in wanted.words
        case "thing":
            return value is None or isinstance(value, Thing)
    return wanted.name != "list"


def _restore_values(state: State, snapshot: Snapshot) -> None:
    world = state.machine.world
    for key, stored in snapshot.values.items():
        if key not in world.slots:
            if stored and isinstance(stored, list):
                raise Incompatible(f"`{key}` held cards, and is gone")
            continue  # Nothing can read a variable that is gone.
        value, slot = _from_stored(state.machine, stored), world.slots[key]
        field = world.slot_fields[slot]
        bounds = (field.low, field.high)
        if not _fits(value, field.type) or (
            None not in bounds and not bounds[0] <= value <= bounds[1]
        ):
            raise Incompatible(f"`{field.name}` can no longer be {plainly(value)}")
        state.v[slot] = value
    for zone in world.zones.values():
        for thing in state.v[zone.slot]:
            if state.v[thing.at] is not None:
                raise Incompatible(f"`{thing.key}` is in two places")
            state.v[thing.at] = zone
    world.note_what_is_in_play(state.v)
    for key, seats in snapshot.seen.items():
        state.v[_from_stored(state.machine, {"ref": key}).seen] = seats


def _restore_frames(state: State, snapshot: Snapshot, saved_on: Machine | None) -> None:
    names = state.machine.program.names
    if snapshot.status == "waiting" and not snapshot.frames:
        raise Incompatible("it is waiting for a choice, but `frames` does not say which")
    routines = []
    for depth, saved in enumerate(snapshot.frames):
        routine = _routine(state.machine, saved)
        if depth == len(snapshot.frames) - 1 and snapshot.status != "waiting":
            block = names[routine.points.get(saved.point, routine.name)]  # It will not run.
        else:
            old = _routine(saved_on, saved) if saved_on else routine
            block = names[routine.points[_resting_point(old, routine, snapshot, depth)]]
        values = [_from_stored(state.machine, saved.locals.get(name)) for name in routine.slots[1:]]
        state.frames.append([block, *values])
        routines.append(routine)
    for phase in snapshot.phases:
        if not 0 <= phase.frame < len(routines) or phase.point not in routines[phase.frame].points:
            raise Incompatible(f"the phase `{phase.name}` is not where it was")
        after = names[routines[phase.frame].points[phase.point]]
        state.phases += ((phase.name, phase.frame + 2, after),)


def _routine(machine: Machine, saved: SavedFrame) -> Routine:
    try:
        routine = machine.program.routine(saved.routine)
    except KeyError:
        raise Incompatible(f"{_routine_title(saved)} is gone") from None
    machine.program.written(routine)
    return routine


def _routine_title(saved: SavedFrame) -> str:
    sort, _, name = saved.routine.partition(":")
    return f"the {sort} `{name}`"


def _resting_point(old: Routine, new: Routine, snapshot: Snapshot, depth: int) -> str:
    saved, asks = snapshot.frames[depth], depth == len(snapshot.frames) - 1
    if saved.point not in ({site.id for site in old.choices} if asks else old.points):
        raise Incompatible(f"{_routine_title(saved)} cannot wait at `{saved.point}`")
    if old is new or (only_words_differ(old, new) and saved.point in new.points):
        return saved.point
    if not asks or any(phase.frame == depth for phase in snapshot.phases):
        raise Incompatible(f"{_routine_title(saved)} was changed part-way")
    if point := moved_choice(old, new, saved.point, saved.locals):
        return point
    title = _routine_title(saved)
    raise Incompatible(f"the choice that was waiting in {title} is gone, or much changed")
