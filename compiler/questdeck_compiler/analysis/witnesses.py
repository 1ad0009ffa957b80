"""Turns a route into letters and rolls, and has the interpreter confirm where they lead."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from questdeck_compiler.analysis.dice import Roller
from questdeck_compiler.analysis.evaluation import evaluate, first_true
from questdeck_compiler.analysis.exploration import Fault, Route, Trap
from questdeck_compiler.analysis.flow import Ask, Enter, FallOff, Flow, Fork, Update
from questdeck_compiler.analysis.limits import Budget, LimitReached, Limits
from questdeck_dsl.diagnostics import Witness
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.letters import letter

if TYPE_CHECKING:
    from questdeck_runtime.vm.machine import Machine
    from questdeck_runtime.vm.state import State


class Evidence(Struct, frozen=True):
    """`witness` is missing if the play was too long to confirm; the fault is proved regardless."""

    witness: Witness | None
    values: dict[str, int]  # of every variable, where the play stops
    tested: dict[str, int]  # what the forks of its last chapter read, as they read it
    is_shortest: bool = True  # or else it is not known to be


class Witnesses(Protocol):
    def evidence(self, fault: Fault) -> Evidence: ...


class Replayer:
    def __init__(self, flow: Flow, limits: Limits) -> None:
        self._flow = flow
        self._budget = Budget(limits.replay, "its witnesses are too long")
        self._roller = Roller(limits.dice, self._budget)

    @cached_property
    def _machine(self) -> Machine:
        # A story without faults never needs the interpreter, so it is not imported for one.
        from questdeck_runtime.vm.machine import Machine

        story = self._flow.story
        return Machine(g.Graph(story.id, (g.Layer(story.id, "project", stories=(story,)),)))

    def evidence(self, fault: Fault) -> Evidence:
        try:
            self._budget.spend(len(self._flow.variables) // 8)
            evidence = self._follow(fault.route())
        except LimitReached:
            return Evidence(None, {}, {})
        assert evidence.witness is not None
        if self.confirms(evidence.witness, fault):
            return evidence
        return Evidence(None, evidence.values, evidence.tested)

    def play_through(self, route: Route, position: int) -> Witness:
        """A play along the route that then takes an exit. The interpreter has not confirmed it."""
        step = self._flow.steps[route.goal]
        if isinstance(step, Ask) or (step.inputs.rolls and len(step.exits) > 1):
            route = Route([*route.decisions, (route.goal, position)], step.exits[position])
        witness = self._follow(route).witness
        assert witness is not None
        return witness

    def confirms(self, witness: Witness, fault: Fault) -> bool:
        from questdeck_runtime.vm.state import start_game

        try:
            state = start_game(self._machine, story=witness.story, rolls=witness.rolls, log=False)
            for chosen in witness.choices:
                offered = [offer.letter for offer in state.choices()]
                if chosen not in offered:
                    return False
                state.apply(offered.index(chosen))
        except QuestdeckError:
            return False
        return not state.rolls and self._shows(state, fault)

    def _shows(self, state: State, fault: Fault) -> bool:
        steps = self._flow.steps
        if isinstance(fault, Trap):
            loop = [steps[index] for index in fault.loop]
            choices = {step.choice.id for step in loop if isinstance(step, Ask)}
            if choices:
                return state.site is not None and state.site.id in choices and not state.stuck
            origins = {step.chapter.origin for step in loop if isinstance(step, Enter)}
            return state.stuck == "loop" and state.stuck_at in origins
        step = steps[fault.step]
        if isinstance(step, Ask):
            return (state.stuck, state.stuck_at) == ("no-option", step.choice.origin)
        assert isinstance(step, FallOff)
        return (state.stuck, state.stuck_at) == ("dead-end", step.chapter.origin)

    def _follow(self, route: Route) -> Evidence:
        """Play with every variable, since even a forgotten one can decide if a die is rolled."""
        flow, roller = self._flow, self._roller
        values = {name: variable.initial for name, variable in flow.variables.items()}
        pending = list(reversed(route.decisions))
        choices: list[str] = []
        rolls: list[int] = []
        tested: dict[str, int] = {}
        index = 0
        while pending or index != route.goal:
            step, position, rolled = flow.steps[index], 0, len(rolls)
            result = pending.pop()[1] if pending and pending[-1][0] == index else None
            if isinstance(step, Enter):
                tested = {}
            elif isinstance(step, Ask):
                assert result is not None
                position = result
                choices.append(letter(position))
            elif isinstance(step, Fork):
                tested.update({name: values[name] for name in step.inputs.reads})
                if result is None:
                    position = first_true(step.conditions, values)
                else:
                    position = result
                    rolls += roller.faces(step.conditions[0], values, position == 0)
            elif isinstance(step, Update):
                clamp = flow.variables[step.variable].clamp
                if result is None:
                    result = clamp(evaluate(step.value, values, rolls))
                else:
                    total = next(t for t in roller.spread(step.value, values) if clamp(t) == result)
                    rolls += roller.faces(step.value, values, total)
                values[step.variable] = result
            self._budget.spend(1 + len(rolls) - rolled)
            index = step.exits[position]
        witness = Witness(flow.story.id, tuple(choices), tuple(rolls))
        return Evidence(witness, values, tested, route.is_shortest or not choices)
