"""Lines that ask the impossible of a ruleset: a place cut off, or a breach of a `require`."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_compiler.analysis.blame import in_mission
from questdeck_compiler.analysis.checks.places import places_out_of_reach
from questdeck_compiler.analysis.machines import table
from questdeck_compiler.analysis.ruled.cast import missions_of
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.errors import PlayError, RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.narration import plainly
from questdeck_runtime.vm.state import State


class Errands:
    def __init__(self, graph: g.Graph) -> None:
        self._graph = graph
        self._cut_off: dict[str | None, dict[str, frozenset[str]]] = {}
        self._verdicts: dict[object, str] = {}

    def findings(self, story: g.Story) -> Iterator[Diagnostic]:
        calls: list[tuple[g.Origin, g.Call]] = []
        gates: list[tuple[g.Origin, g.Call]] = []
        line = story.origin
        for node in walk((story.chapters, story.behaviour)):
            line = getattr(node, "origin", line)
            if isinstance(node, g.Call):
                calls.append((line, node))
            elif isinstance(node, g.Goto | g.End) and node.gate:
                gates.append((line, node.gate))
        # The story may put its reader there by some means other than walking.
        given = [a for each in calls if each not in gates for a in each[1].arguments]
        given += [each.value for each in story.properties]
        visited = {each.id for each in given if isinstance(each, g.Named)}
        found: dict[tuple[Span, str], Diagnostic] = {}
        for mission in missions_of(self._graph, story):
            try:
                machine = table(self._graph, mission)
            except PlayError:  # Too large to lay out, which is no fault of this story.
                continue
            for each in (*self._markers(machine, gates, visited), *self._breaches(machine, calls)):
                found.setdefault((each.span, each.code), each)
        yield from found.values()

    def _markers(
        self, machine: Machine, gates: list[tuple[g.Origin, g.Call]], visited: set[str]
    ) -> Iterator[Diagnostic]:
        if machine.mission not in self._cut_off:
            self._cut_off[machine.mission] = places_out_of_reach(machine)
        cut_off = self._cut_off[machine.mission]
        for line, gate in gates if cut_off else ():
            for place in (each.id for each in gate.arguments if isinstance(each, g.Named)):
                if place in cut_off and visited.isdisjoint(cut_off[place]):
                    yield Diagnostic.warning(
                        "unreachable-place",
                        Span(*line),
                        f"{in_mission(machine.mission)}The story goes on at"
                        f" {machine.world.things[place].title}, but no steps lead there from the"
                        " main part of the board.",
                        "Send the story somewhere else, or add a border that leads in.",
                    )

    def _breaches(
        self, machine: Machine, calls: list[tuple[g.Origin, g.Call]]
    ) -> Iterator[Diagnostic]:
        for line, call in calls:
            for procedure in machine.edition.procedures.get(call.procedure, [])[-1:]:
                for requirement in procedure.requirements:
                    if says := self._breach(machine, procedure, requirement, call):
                        file, number = requirement.origin[:2]
                        fix = f"Change it to meet the `require` on line {number} of {file}."
                        message = in_mission(machine.mission) + says
                        yield Diagnostic.error("requirement", Span(*line), message, fix)

    def _breach(
        self, machine: Machine, procedure: g.Procedure, requirement: g.Requirement, call: g.Call
    ) -> str:
        parts = walk((requirement.condition, requirement.says))
        mentioned = {node.name for node in parts if isinstance(node, g.Local)}
        holes = zip(procedure.signature.parameters, call.arguments, strict=True)
        given = tuple([(hole.name, value) for hole, value in holes if hole.name in mentioned])
        if not all(_is_plain(value) for _, value in given):
            return ""
        key = (machine.mission, requirement.origin, given)
        if key not in self._verdicts:
            state = State(machine, 0, (), False)
            try:
                (holds,) = machine.evaluate(state, _with(given, requirement.condition))
                (says,) = (
                    ("",) if holds else machine.evaluate(state, _with(given, requirement.says))
                )
                self._verdicts[key] = plainly(says)
            except RuleError as error:
                self._verdicts[key] = f"A requirement cannot be worked out. {error.message}"
        return self._verdicts[key]


def _is_plain(value: g.Expression) -> bool:
    return all(isinstance(part, g.Constant | g.Named | g.Unary | g.Items) for part in walk(value))


def _with(given: tuple[tuple[str, g.Expression], ...], value: g.Expression) -> g.Expression:
    """A list of just the value, worked out with each hole's name standing for what fills it."""
    for name, filling in given:
        value = g.Builtin("first", (g.Each(name, g.Items((filling,)), None, value),))
    return g.Items((value,))
