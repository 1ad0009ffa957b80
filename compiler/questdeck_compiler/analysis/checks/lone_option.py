"""`lone-option`: an option inside an `if`, which looks like part of the choice beside it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g

_FIRST, _LAST = 0, -1


def lone_options(blocks: Sequence[g.Block]) -> Iterator[Diagnostic]:
    lone: dict[g.Origin, g.Option] = {}
    for block in blocks:
        for above, below in pairwise(block):
            if not (ending := _choices_at(above, _LAST)):
                continue
            # A `choose` line says that a new choice is meant.
            opening = [choice for choice in _choices_at(below, _FIRST) if not choice.explicit]
            if not opening:
                continue
            for statement, choices in ((above, ending), (below, opening)):
                if isinstance(statement, g.If):
                    lone |= {each.origin: each.options[0] for each in choices if _is_lone(each)}
    for option in lone.values():
        yield Diagnostic.warning(
            "lone-option",
            Span(*option.origin),
            f'The option "{option.text.source}" is inside an `if`, so it is a choice of its own:'
            " the player must take it, and never sees it beside the options around it.",
            'To offer them together, put the condition on the option: `option "…" if …`. If it is'
            " meant to stand alone, write `choose` above it.",
        )


def _choices_at(statement: g.Statement, edge: int) -> list[g.Choice]:
    """The choices that a statement can begin or finish with."""
    if type(statement) is g.If and not statement.branches[0].form:
        edges = [branch.body[edge] for branch in statement.branches if branch.body]
        return [choice for each in edges for choice in _choices_at(each, edge)]
    return [statement] if type(statement) is g.Choice else []


def _is_lone(choice: g.Choice) -> bool:
    return len(choice.options) == 1 and choice.options[0].source is None and not choice.explicit
