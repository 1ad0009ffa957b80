"""Lists every play of one table: each option, die, random pick and order of a shuffle."""

from fractions import Fraction
from functools import partial
from itertools import permutations
from math import factorial, prod
from typing import NamedTuple

import networkx as nx

from questdeck_runtime.errors import RuleError
from questdeck_runtime.vm.chance import Chance
from questdeck_runtime.vm.state import State

# Play pauses after so much luck or so many blocks, so that a loop with no decision meets itself.
_DRAWS_BEFORE_PAUSE = 3
_BLOCKS_BEFORE_PAUSE = 60
_MOST_DRAWS = 12
_MOST_SHUFFLED = 5
_DEEPEST_DECISION = 40


class TooBig(Exception):
    """The oracle gives up on this game."""


class Allowance:
    """Stretches of play that may still be tried."""

    def __init__(self, left):
        self.left = left

    def spend(self, amount=1):
        self.left -= amount
        if self.left < 0:
            raise TooBig


class _Scripted(Chance):
    """Gives the outcomes in `script`, and after those the first of each."""

    may_pause = True

    def __init__(self, script):
        self.script, self.ways, self.blocks = script, [], 0

    def draw(self, ways):
        if len(self.ways) == _MOST_DRAWS:
            raise TooBig
        self.ways.append(ways)
        return self.script[len(self.ways) - 1] if len(self.ways) <= len(self.script) else 0

    def roll(self, s, count, sides):
        return [self.draw(sides) + 1 for _ in range(count)]

    def pick(self, s, items):
        return items[self.draw(len(items))]

    def shuffle(self, s, pile):
        if len(pile) > _MOST_SHUFFLED:
            raise TooBig
        pile[:] = list(permutations(pile))[self.draw(factorial(len(pile)))]

    def is_pausing(self):
        self.blocks += 1
        return len(self.ways) >= _DRAWS_BEFORE_PAUSE or self.blocks > _BLOCKS_BEFORE_PAUSE


class Outcome(NamedTuple):
    """Its state's log holds only what this stretch of play added."""

    state: State
    chance: Fraction
    error: RuleError | None
    marks: tuple


def outcomes(before, step, allowance):
    """Every way that luck can fall during `step`."""
    scripts = [()]
    while scripts:
        allowance.spend()
        script, state, error = scripts.pop(), before.copy(), None
        luck = state.chance = _Scripted(script)
        state.log = None
        if state.observer:
            state.observer.marks = []
        try:
            step(state)
        except RuleError as failure:
            error = failure
        for index in range(len(script), len(luck.ways)):
            start = script + (0,) * (index - len(script))
            scripts += [(*start, other) for other in range(1, luck.ways[index])]
        if state.offered and len(state.frames) > _DEEPEST_DECISION:
            raise TooBig
        marks = tuple(state.observer.marks) if state.observer else ()
        yield Outcome(state, Fraction(1, prod(luck.ways)), error, marks)


def steps_from(state):
    if state.paused_at is not None:
        return [partial(State.resume, block=state.paused_at)]
    return [partial(State.apply, index=index) for index in range(len(state.offered))]


def identity(state, reads_clock=True):
    """All of a position. The number of the turn counts only in a game that mentions it."""
    values = state.v.copy()
    for name, slot in state.machine.world.slots.items():
        if "/#showings:" in name:  # It only chooses between two words.
            values[slot] %= 2
    if not reads_clock:
        values[state.machine.turn_slot] = min(state.turn, 1)
    return (
        *(tuple(values), tuple(map(tuple, state.frames)), state.phases, state.paused_at),
        *(state.site, tuple(state.offered), state.seat, state.result),
        *(state.status, state.stuck_at, state.ended),
    )


def failure_in_words(state):
    """What stops a decision from being put to a player. With no option, nobody is asked."""
    try:
        state.choices() and state.prompt
    except RuleError as error:
        return error
    return None


class Plays:
    """A graph of positions. Node 0 is before `first`, and each edge has the marks on its way."""

    def __init__(self, start, first, allowance, reads_clock):
        self.states, self.errors, self.edges = [start], {}, []
        self.in_words = set()  # the marks in definitions that prompts and options use
        numbers, pending = {}, [(0, [first])]
        while pending:
            source, steps = pending.pop()
            for step in steps:
                for state, _, error, marks in outcomes(self.states[source], step, allowance):
                    key = (error.args, error.callers) if error else identity(state, reads_clock)
                    target = numbers.setdefault(key, len(self.states))
                    self.edges.append((source, target, marks))
                    if target < len(self.states):
                        continue
                    self.states.append(state)
                    if error := error or failure_in_words(state):
                        self.errors[target] = error
                    else:
                        pending.append((target, steps_from(state)))
                    self.in_words.update(state.observer.marks[len(marks) :])
        self.graph = nx.DiGraph([edge[:2] for edge in self.edges])

    def resting(self):
        """Each position that is no failure and no pause, with its number."""
        return [
            (number, state)
            for number, state in enumerate(self.states)
            if number and number not in self.errors and state.paused_at is None
        ]

    def closed_sets(self):
        """The smallest sets of positions that play goes round in and never leaves."""
        sets = nx.attracting_components(self.graph)
        return [each for each in sets if self.graph.out_degree(min(each))]

    def leading_to(self, is_wanted):
        """The positions from which some play still passes a wanted mark."""
        found = {source for source, _, marks in self.edges if any(map(is_wanted, marks))}
        layers = nx.bfs_layers(self.graph.reverse(copy=False), list(found))
        return {number for layer in layers for number in layer}
