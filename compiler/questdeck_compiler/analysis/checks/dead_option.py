"""`dead-option`: a choice is reached, but one of its options is never offered."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_compiler.analysis.exploration import Exploration
from questdeck_compiler.analysis.flow import Ask
from questdeck_compiler.analysis.messages import (
    values_there,
)
from questdeck_dsl.diagnostics import Diagnostic, Span


def dead_options(seen: Exploration) -> Iterator[Diagnostic]:
    if not seen.complete:
        return  # The next state might have offered it.
    for index, offered in seen.taken.items():
        step = seen.flow.steps[index]
        if not isinstance(step, Ask):
            continue
        for position, option in enumerate(step.choice.options):
            if position not in offered:
                yield Diagnostic.warning(
                    "dead-option",
                    Span(*option.origin),
                    f'No player is ever offered "{option.text.source}".'
                    + values_there(seen, index, [option.condition]),
                    "Loosen its condition, make it come true earlier in the story, or remove the"
                    " option.",
                )
