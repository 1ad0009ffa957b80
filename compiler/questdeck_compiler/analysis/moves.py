"""What each step does to the packed variables, worked out once for each reading of its inputs."""

from __future__ import annotations

from questdeck_compiler.analysis.dice import Roller, Spread
from questdeck_compiler.analysis.evaluation import Values, evaluate, first_true
from questdeck_compiler.analysis.flow import Ask, Flow, Fork, Update
from questdeck_compiler.analysis.limits import Budget
from questdeck_compiler.analysis.packing import Packing

# The next step, the bits to keep and to set, the result (an exit's position, or the value
# assigned) and its weight. A plain tuple, because the search unpacks millions.
Move = tuple[int, int, int, int, int]

# The cost of remembering a move, in steps followed. It is what bounds the tables' memory.
_MOVE_COST = 6
# The cost of unpacking a step's inputs and working it out, beyond the size of its expressions.
_LEARNING_COST = 6


class Moves:
    """`known[step][packed & reads[step]]` has the moves from a state, once `learn` has run."""

    def __init__(self, flow: Flow, roller: Roller, budget: Budget) -> None:
        self.packing = packing = Packing(flow)
        self._flow = flow
        self._roller = roller
        self._budget = budget
        self._cost = _MOVE_COST + packing.width // 256
        self.known: list[dict[int, tuple[Move, ...]]] = [{} for _ in flow.steps]
        self.reads = [0] * len(flow.steps)
        self.idle: set[int] = set()  # updates whose result never matters
        for index in flow.depth:
            step = flow.steps[index]
            if type(step) is Update and index not in packing.needed:
                self.idle.add(index)
                self.known[index][0] = ((step.exits[0], packing.keep[step.exits[0]], 0, 0, 1),)
            elif step.inputs.reads:
                self.reads[index] = packing.mask(step.inputs.reads)

    def learn(self, index: int, reading: int) -> tuple[Move, ...]:
        step, packing = self._flow.steps[index], self.packing
        keep, exits, inputs = packing.keep, step.exits, step.inputs
        values = packing.unpack(inputs.reads, reading)
        moves: list[Move] = []
        if type(step) is Ask or type(step) is Fork:
            for at, weight in results_of(self._flow, step, values, self._roller).items():
                moves.append((exits[at], keep[exits[at]], 0, at, weight))
        elif type(step) is Update:
            name = step.variable
            others = keep[exits[0]] & ~packing.mask([name])
            for value, weight in results_of(self._flow, step, values, self._roller).items():
                moves.append((exits[0], others, packing.pack(name, value), value, weight))
        elif exits:
            moves.append((exits[0], keep[exits[0]], 0, 0, 1))
        self._budget.spend(_LEARNING_COST + inputs.size + self._cost * len(moves))
        learnt = self.known[index][reading] = tuple(moves)
        return learnt


def results_of(flow: Flow, step: Ask | Fork | Update, values: Values, roller: Roller) -> Spread:
    """The positions of the exits that it can take, or the values that it can store."""
    if isinstance(step, Update):
        clamp = flow.variables[step.variable].clamp
        if not step.inputs.rolls:
            return {clamp(evaluate(step.value, values)): 1}
        results: Spread = {}
        spread = roller.spread(step.value, values)
        roller.budget.spend(len(spread))
        for value, weight in spread.items():
            stored = clamp(value)
            results[stored] = results.get(stored, 0) + weight
        return results
    if isinstance(step, Ask):
        conditions = enumerate([option.condition for option in step.choice.options])
        return {at: 1 for at, each in conditions if each is None or evaluate(each, values)}
    if not step.inputs.rolls:
        return {first_true(step.conditions, values): 1}
    (condition,) = step.conditions  # only a `check` rolls
    return {0 if holds else 1: w for holds, w in roller.spread(condition, values).items()}
