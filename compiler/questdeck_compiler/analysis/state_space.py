"""Lists every state that play can reach, in order of the fewest choices that reach it.

A state is a step and the variables that matter there. States are stored only where a chapter
starts, where a choice or a roll is made, and where play stops; the steps between are run through.
"""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_compiler.analysis.dice import Roller, TooManyTotals
from questdeck_compiler.analysis.flow import Ask, Flow, Fork, Update
from questdeck_compiler.analysis.limits import LimitReached, Limits, too_many_situations
from questdeck_compiler.analysis.moves import Move, Moves

# A state with this many bits of variables takes about twice the memory of one with none.
_BITS_PER_STATE = 1024


class StateSpace:
    """States are numbered from 0, the start.

    `successors[state]` matches `moves_from(state)` in order. It is empty where play stops, and
    also where the search gave up, in which case `limit` says why.
    """

    def __init__(
        self, flow: Flow, limits: Limits, *, weighted: bool = False, start: int = 0
    ) -> None:
        limits = limits.for_chapters(len(flow.story.chapters))
        self.flow = flow
        self._budget = limits.work_budget()
        self.moves = Moves(flow, Roller(limits.dice, self._budget, weighted=weighted), self._budget)
        self._most = limits.states // (1 + self.moves.packing.width // _BITS_PER_STATE)
        self._passing = [
            type(step) in (Fork, Update) and (not step.inputs.rolls or index in self.moves.idle)
            for index, step in enumerate(flow.steps)
        ]
        self._numbers: list[dict[int, int]] = [{} for _ in flow.steps]
        self._numbers[start][0] = 0
        self.step, self.packed, self.parent = [start], [0], [0]
        self.successors: list[tuple[int, ...]] = [()]
        self.first_empty: dict[int, int] = {}  # for each step, the first state with no way on
        self.limit = ""
        self.cut_short = False  # as opposed to having skipped a roll that was too wide
        try:
            self._search()
        except LimitReached as reached:
            self.limit, self.cut_short = str(reached), True
        self._numbers.clear()

    def moves_from(self, state: int) -> tuple[Move, ...]:
        step = self.step[state]
        return self.moves.known[step][self.packed[state] & self.moves.reads[step]]

    def passed(self, state: int, move: Move) -> Iterator[tuple[int, int]]:
        """The steps between a move and the next state, each with its result."""
        known, reads = self.moves.known, self.moves.reads
        step, keep, bits, _, _ = move
        packed = self.packed[state] & keep | bits
        while self._passing[step] and (moves := known[step].get(packed & reads[step])):
            yield step, moves[0][3]
            step, keep, bits, _, _ = moves[0]
            packed = packed & keep | bits

    def _search(self) -> None:
        known, reads, steps = self.moves.known, self.moves.reads, self.step
        asks = [type(step) is Ask for step in self.flow.steps]
        too_wide: set[int] = set()
        state = 0
        while state < len(steps):
            # Choices wait until all that needs no further choice has been found.
            waiting = []
            while state < len(steps):
                step = steps[state]
                reading = self.packed[state] & reads[step]
                moves = known[step].get(reading)
                if moves is None and step not in too_wide:
                    try:
                        moves = self.moves.learn(step, reading)
                    except TooManyTotals as reached:
                        too_wide.add(step)
                        self.limit = str(reached)
                if moves and asks[step]:
                    waiting.append((state, moves))
                elif moves:
                    self._expand(state, moves)
                elif moves is not None:
                    self.first_empty.setdefault(step, state)
                state += 1
            for chooser, offered in waiting:
                self._expand(chooser, offered)

    def _expand(self, state: int, moves: tuple[Move, ...]) -> None:
        known, reads, passing = self.moves.known, self.moves.reads, self._passing
        numbers, budget = self._numbers, self._budget
        start, successors, work = self.packed[state], [], len(moves)
        for step, keep, bits, _, _ in moves:
            packed = start & keep | bits
            while passing[step]:
                reading = packed & reads[step]
                only = known[step].get(reading) or self.moves.learn(step, reading)
                step, keep, bits, _, _ = only[0]
                packed = packed & keep | bits
                work += 1
            number = numbers[step].get(packed)
            if number is None:
                number = numbers[step][packed] = len(self.step)
                if number >= self._most:
                    raise too_many_situations(self._most)
                self.step.append(step)
                self.packed.append(packed)
                self.parent.append(state)
                self.successors.append(())
            successors.append(number)
            if work > budget.left:
                break
        budget.spend(work)
        self.successors[state] = tuple(successors)
