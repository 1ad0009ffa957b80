"""`requirement`: content that breaks one of its ruleset's `require` lines."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from questdeck_compiler.analysis.blame import blame, in_mission
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.errors import PlayError, RuleError
from questdeck_runtime.graph import nodes as g

if TYPE_CHECKING:
    from questdeck_compiler.lower.compilation import Compilation
    from questdeck_runtime.vm.machine import Machine
    from questdeck_runtime.vm.state import State
    from questdeck_runtime.vm.things import Thing

Breach = tuple[str, Diagnostic]  # the key of the card at fault, if any


def broken_requirements(compilation: Compilation) -> Iterator[Diagnostic]:
    """Judge the base game and each mission on a bare table, and report each breach once."""
    graph = compilation.graph
    requirements = [each for layer in graph.content for each in layer.requirements]
    if compilation.failed or not requirements:
        return
    from questdeck_compiler.analysis.machines import table

    reported: set[tuple[g.Origin, str]] = set()
    for mission in (None, *(layer.id for layer in graph.missions)):
        try:
            machine = table(graph, mission)
        except PlayError as error:
            message = f"The rules' requirements cannot be judged. {error}"
            yield Diagnostic.error("limit", Span(*requirements[0].origin), message, "Use fewer.")
            return
        for requirement in (r for layer in machine.edition.layers for r in layer.requirements):
            for key, fault in _breaches(machine, requirement, compilation):
                if (requirement.origin, key) not in reported:
                    reported.add((requirement.origin, key))
                    yield fault


def _breaches(
    machine: Machine, requirement: g.Requirement, compilation: Compilation
) -> Iterator[Breach]:
    from questdeck_runtime.vm.narration import plainly
    from questdeck_runtime.vm.position import STEP_BUDGET
    from questdeck_runtime.vm.state import State

    state, world = State(machine, 0, (), False), machine.world
    setting = in_mission(machine.mission)
    name, line = requirement.origin[:2]
    fix = f"Change it to meet the `require` on line {line} of {compilation.sources[name].path}."
    if requirement.kind and _holds_for_all(machine, state, requirement):
        return
    cards = [thing for thing in world.of_kind(requirement.kind) if thing is thing.copies[0]]
    for thing in cards if requirement.kind else [None]:
        state.fuel = STEP_BUDGET
        try:
            if machine.evaluate(state, requirement.condition, this=thing):
                continue
            says = plainly(machine.evaluate(state, requirement.says, this=thing))
        except RuleError as error:
            # The fault is the requirement's, so one card is enough to show it.
            yield "#unjudged", _unjudged(requirement, thing, error, setting)
            return
        if thing is None or thing.seat is not None:
            span = blame(compilation, machine.mission, requirement.origin)
            advice = "Change the content so that this holds." if span == requirement.origin else fix
            yield "", Diagnostic.error("requirement", span, setting + says, advice)
        else:
            span = blame(compilation, machine.mission, _written_at(machine, thing))
            yield thing.key, Diagnostic.error("requirement", span, setting + says, fix)


def _holds_for_all(machine: Machine, state: State, requirement: g.Requirement) -> bool:
    """As one question, so that what is the same for every card is worked out once."""
    fails = g.Unary("not", requirement.condition)
    failing = g.Each(g.THIS, g.OfKind(requirement.kind), fails, g.Local(g.THIS))
    try:
        return not machine.evaluate(state, failing)
    except RuleError:
        return False


def _written_at(machine: Machine, thing: Thing) -> g.Origin:
    """The card, or the last `extend card` that gives it other fields."""
    cards = (card for layer in machine.edition.layers for card in layer.cards)
    changes = [card.origin for card in cards if card.id == thing.key and card.properties]
    return changes[-1] if changes else thing.origin


def _unjudged(
    requirement: g.Requirement, thing: Thing | None, error: RuleError, setting: str
) -> Diagnostic:
    subject = f" for {thing.title}" if thing else ""
    message = f"{setting}This requirement cannot be worked out{subject}. {error.message}"
    fix = "It is judged on a bare table: nothing is dealt, and `you` is nobody."
    if error.origin and error.origin[0]:
        fix += f" It stops on line {error.origin[1]} of {error.origin[0]}."
    return Diagnostic.error("requirement", Span(*requirement.origin), message, fix)
