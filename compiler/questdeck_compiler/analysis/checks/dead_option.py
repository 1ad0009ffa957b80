"""`dead-option`: a choice is reached, but one of its options is never offered."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

from questdeck_compiler.analysis.exploration import Exploration
from questdeck_compiler.analysis.flow import Ask, Fork, Step
from questdeck_compiler.analysis.messages import (
    values_there,
)
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import written_condition


def dead_options(seen: Exploration) -> Iterator[Diagnostic]:
    if not seen.complete:
        return  # The next state might have offered it.
    alive = cache(seen.lines_run)
    for index, taken in seen.taken.items():
        for option in _left_out(seen.flow.steps[index], taken):
            if option.origin not in alive():
                alive().add(option.origin)  # One finding serves every copy of a scene.
                yield Diagnostic.warning(
                    "dead-option",
                    Span(*option.origin),
                    f'No player is ever offered "{option.text.source}".'
                    + values_there(seen, index, [written_condition(option)]),
                    "Loosen its condition, make it come true earlier in the story, or remove the"
                    " option.",
                )


def _left_out(step: Step, taken: frozenset[int]) -> Sequence[g.Option]:
    if isinstance(step, Ask):
        return [option for at, option in enumerate(step.choice.options) if at not in taken]
    if isinstance(step, Fork) and 1 not in taken:
        match step.branches:
            case (_, g.Branch(form="options", body=body)):  # `otherwise` always runs in its place.
                return [option for x in body if type(x) is g.Choice for option in x.options]
    return ()
