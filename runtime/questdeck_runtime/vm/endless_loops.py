"""Tells a loop that never ends from one that is merely long, in a story that stands alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import EXACT_COUNTS, sort_of
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.chance import Chance, Odometer
from questdeck_runtime.vm.position import Position
from questdeck_runtime.vm.routines import Block

# How many values the search may hold; past that the step budget has the last word.
_MOST_VALUES = 4_000_000


class _EveryTotal(Chance):
    def __init__(self) -> None:
        self.odometer = Odometer()

    def roll(self, s: Position, count: int, sides: int) -> Sequence[int]:
        """Nothing is logged in the search, so the total can stand for the faces."""
        return [count + self.odometer.outcome(count * sides - count + 1)]


def endless_loop(state: Position, block: Block, effort: int) -> int:
    """The length of the loop if no roll can lead from here to a choice or an end, or else 0.

    The search is no longer than the play so far, so a long loop costs twice its length at most.
    """
    effort = min(effort, _MOST_VALUES // (len(state.v) + 20))
    if any(sort_of(key) in EXACT_COUNTS for key in state.machine.world.slots):
        return _loop_that_only_counts(state, block, effort)
    length = _closed_loop(state, block, effort, range(len(state.v)), {})
    if not length and state.fuel < 0:
        length = _loop_that_only_counts(state, block, effort)
    return length


def _loop_that_only_counts(state: Position, block: Block, effort: int) -> int:
    """A counter too large to fill up makes each round new, though the loop may never test it."""
    slots = state.machine.world.slots
    steering: set[str] = set()
    chapters = {state.chapter.id: state.chapter} if state.chapter else {}
    while True:
        length = _closed_loop(state, block, effort, [slots[name] for name in steering], chapters)
        found = _steering(tuple(chapters.values()), steering)
        if found == steering:
            return length
        steering = found


def _steering(chapters: tuple[g.Chapter, ...], known: set[str]) -> set[str]:
    """Adds the variables that these chapters test, or work the `known` ones out from."""
    read: list[g.Expression | None] = []
    for node in walk(chapters):
        match node:
            case g.Branch() | g.Check() | g.Option():
                read.append(node.condition)
            case g.Assign(target=g.Variable(name)) if name in known:
                read.append(node.value)
    return known | {node.id for node in walk(tuple(read)) if isinstance(node, g.Variable)}


def _closed_loop(
    state: Position, block: Block, effort: int, slots: Sequence[int], chapters: dict[str, g.Chapter]
) -> int:
    """How many positions play can reach, told apart by `slots`; 0 if it may leave them.

    Notes in `chapters` each one that it passes through.
    """
    seen: set[tuple[Any, ...]] = {(block, *(state.v[slot] for slot in slots))}
    queue: list[tuple[Block | None, tuple[Any, ...]]] = [(block, tuple(state.v))]
    for here, values in queue:
        if here is None:
            return 0
        for onward, probe in _successors(state, here, values):
            if chapter := probe.chapter:
                chapters[chapter.id] = chapter
            effort -= 1
            if effort < 0:
                return 0
            key = (onward, *(probe.v[slot] for slot in slots))
            if key not in seen:
                seen.add(key)
                queue.append((onward, tuple(probe.v)))
    return len(seen)


def _successors(
    state: Position, block: Block, values: tuple[Any, ...]
) -> Iterator[tuple[Block | None, Position]]:
    """Run the block once for every combination of totals."""
    chance = _EveryTotal()
    for _ in chance.odometer:
        probe: Any = copy(state)
        probe.v, probe.frames = list(values), [frame.copy() for frame in state.frames]
        probe.chance, probe.observer, probe.logging = chance, None, False
        yield block(probe, probe.v, probe.frames[-1]), probe


def first_chapter_of_loop(state: Position, block: Block, length: int) -> g.Origin:
    """Play on to the loop's first chapter in the file, which is where `check` reports it."""
    visits = {}
    for step in range(2 * length):
        block = block(state, state.v, state.frames[-1])
        if step >= length and state.chapter is not None:
            visits[state.chapter.origin] = (state.v.copy(), state.frames[-1].copy())
    origin = min(visits)
    state.v[:], state.frames[-1] = visits[origin]
    return origin
