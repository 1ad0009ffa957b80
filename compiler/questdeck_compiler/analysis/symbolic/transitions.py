"""Moves sets of states along the exits of a flow, forwards and backwards."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct
from oxidd.bcdd import BCDDFunction, BCDDSubstitution
from oxidd.util import BooleanOperator

from questdeck_compiler.analysis.components import components
from questdeck_compiler.analysis.flow import Ask, Flow, Fork, Update
from questdeck_compiler.analysis.limits import LimitReached
from questdeck_compiler.analysis.liveness import find_liveness
from questdeck_compiler.analysis.symbolic.arithmetic import Arithmetic, Number, constant
from questdeck_compiler.analysis.symbolic.diagrams import Diagrams, States
from questdeck_compiler.analysis.symbolic.order import conditions_of, variable_groups
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

_AND = BooleanOperator.AND
# The library recurses once for each bit, on a stack that may be as small as a megabyte.
_MOST_BITS = 2_000


class Slot(Struct, frozen=True):
    """A variable's bits before and after an update, and the renamings between the two."""

    now: Number
    after: Number
    now_bits: States
    after_bits: States
    to_now: BCDDSubstitution
    to_after: BCDDSubstitution


class Edge(Struct, frozen=True):
    """One exit. With a `slot`, the guard also ties that variable's next value to the present."""

    source: int
    position: int
    target: int
    guard: States
    slot: Slot | None
    dropped: States  # the bits that stop mattering, or are overwritten
    added: States  # the bits that start to matter
    starting: States  # their starting values

    def image(self, states: States) -> States:
        moved = states.apply_exists(_AND, self.guard, self.dropped)
        if self.slot:
            moved = moved.substitute(self.slot.to_now)
        return moved & self.starting

    def preimage(self, states: States) -> States:
        states = states.apply_exists(_AND, self.starting, self.added)
        if not self.slot:
            return states & self.guard
        renamed = states.substitute(self.slot.to_after)
        return renamed.apply_exists(_AND, self.guard, self.slot.after_bits)


class Transitions:
    """`rank` orders the steps so that only an exit that closes a loop leads to a smaller one."""

    def __init__(self, flow: Flow, diagrams: Diagrams) -> None:
        self.flow, self.diagrams = flow, diagrams
        liveness = find_liveness(flow)
        self.before, self._needed = liveness.before, liveness.needed
        order = [i for part in components([0], lambda i: flow.steps[i].exits) for i in part]
        self.rank = {index: rank for rank, index in enumerate(reversed(order))}
        self._lasting = liveness.everywhere
        self._live: dict[int, set[str]] = {index: set() for index in flow.depth}
        for name, indexes in liveness.live.items():
            for index in indexes:
                self._live[index].add(name)
        self.arithmetic = Arithmetic(diagrams, self._leaf)
        self._dice = [diagrams.manager.var(v) for v in diagrams.manager.add_vars(self._dice_bits())]
        self._rolled: list[Number] = []  # by the expression being worked out
        self.slots: dict[str, Slot] = {}
        for group in variable_groups(flow, liveness):
            self._place(group)
        if max(map(self.width, flow.depth)) > _MOST_BITS:
            raise LimitReached("too many of its variables matter at once")
        self._edges: dict[int, list[Edge]] = {}
        self._guards: dict[tuple[g.Expression, str | bool], States] = {}
        self.start = self._starting({*self._live[0], *self._lasting})

    def names(self, index: int) -> list[str]:
        """The variables that matter at a step."""
        return sorted([*self._live[index], *self._lasting])

    def width(self, index: int) -> int:
        """How many bits matter at a step."""
        return sum(len(self.slots[name].now.bits) for name in (*self._live[index], *self._lasting))

    def edges(self, index: int) -> list[Edge]:
        if index not in self._edges:
            self._edges[index] = list(self._build(index))
        return self._edges[index]

    def edges_into(self, index: int) -> Iterator[Edge]:
        """Only from the steps that a search has left already."""
        for source in dict.fromkeys(self.before[index]):
            yield from (edge for edge in self._edges.get(source, ()) if edge.target == index)

    def blocked(self, index: int) -> States:
        """The states with no way on from a step."""
        if isinstance(self.flow.steps[index], Ask):
            return self.diagrams.all_of(~edge.guard for edge in self.edges(index))
        return self.diagrams.false if self.flow.steps[index].exits else self.diagrams.true

    def one_state(self, index: int, states: States) -> States:
        for name in self.names(index):
            states = extreme(states, self.slots[name].now)[1]
        return states

    def _dice_bits(self) -> int:
        most = 0
        for step in self.flow.steps:
            if step.inputs.rolls:
                parts = [step.value] if isinstance(step, Update) else conditions_of(step)
                dice = [n for part in parts if part for n in walk(part) if isinstance(n, g.Dice)]
                most = max(most, sum((n.count * (n.sides - 1)).bit_length() for n in dice))
        return most

    def _place(self, group: list[str]) -> None:
        manager, variables = self.diagrams.manager, self.flow.variables
        widths = {name: (variables[name].high - variables[name].low).bit_length() for name in group}
        pairs: dict[str, list[range]] = {name: [] for name in group}
        for place in reversed(range(max(widths.values()))):
            for name in group:
                if place < widths[name]:
                    pairs[name].insert(0, manager.add_vars(2))
        for name, numbers in pairs.items():
            low, high = variables[name].low, variables[name].high
            now, after = ([manager.var(pair[side]) for pair in numbers] for side in (0, 1))
            self.slots[name] = Slot(
                Number(now, low, high),
                Number(after, low, high),
                self.diagrams.all_of(now),
                self.diagrams.all_of(after),
                BCDDFunction.make_substitution([(b, manager.var(a)) for a, b in numbers]),
                BCDDFunction.make_substitution([(a, manager.var(b)) for a, b in numbers]),
            )

    def _leaf(self, node: g.Variable | g.Dice) -> Number:
        if isinstance(node, g.Variable):
            return self.slots[node.id].now
        low, high = node.count, node.count * node.sides
        used = sum(len(total.bits) for total in self._rolled)
        self._rolled.append(Number(self._dice[used : used + (high - low).bit_length()], low, high))
        return self._rolled[-1]

    def _guard(self, node: g.Expression, outcome: str | bool) -> States:
        """Where some roll gives a condition that truth, or the variable named its next value."""
        if (node, outcome) not in self._guards:
            arithmetic, self._rolled = self.arithmetic, []
            if isinstance(outcome, str):
                guard = arithmetic.stores(self.slots[outcome].after, arithmetic.number(node))
            else:
                guard = arithmetic.holds(node) if outcome else ~arithmetic.holds(node)
            for total in self._rolled:
                possible = arithmetic.less(total, constant(total.high + 1))
                guard = guard.apply_exists(_AND, possible, self.diagrams.all_of(total.bits))
            self.diagrams.charge(guard)
            self._guards[node, outcome] = guard
        return self._guards[node, outcome]

    def _starting(self, names: set[str]) -> States:
        return self.diagrams.all_of(
            self.arithmetic.equal(self.slots[n].now, constant(self.flow.variables[n].initial))
            for n in sorted(names)
        )

    def _bits(self, names: set[str]) -> States:
        return self.diagrams.all_of(self.slots[name].now_bits for name in sorted(names))

    def _build(self, index: int) -> Iterator[Edge]:
        step, true = self.flow.steps[index], self.diagrams.true
        guards, slot, written = [true] * len(step.exits), None, set()
        if isinstance(step, Update) and index in self._needed:
            guards = [self._guard(step.value, step.variable)]
            slot, written = self.slots[step.variable], {step.variable}
        elif isinstance(step, Ask):
            guards = [self._guard(each, True) if each else true for each in conditions_of(step)]
        elif isinstance(step, Fork):
            guards, rest = [], true
            for condition in step.conditions:
                guards.append(rest & self._guard(condition, True))
                rest &= self._guard(condition, False)
                self.diagrams.charge(rest)
            guards.append(rest)
        for position, (target, guard) in enumerate(zip(step.exits, guards, strict=True)):
            here, there = self._live[index], self._live[target]
            added = there - here - written
            dropped, starting = self._bits(here - there | written), self._starting(added)
            yield Edge(index, position, target, guard, slot, dropped, self._bits(added), starting)


def extreme(states: States, number: Number, *, greatest: bool = False) -> tuple[int, States]:
    """The least or greatest value of a variable among some states, and those that have it."""
    value = 0
    for bit in reversed(number.bits):
        preferred = states & (bit if greatest else ~bit)
        possible = preferred.satisfiable()
        value = value * 2 + (possible == greatest)
        if possible:
            states = preferred
    return number.low + value, states
