"""`no-dice`: a `check` that rolls nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

# A ruleset's phrases bring their own dice, and a local may hold a condition that does.
_MAY_ROLL = (g.Dice, g.Call, g.Builtin, g.Deferred, g.Local)


def checks_without_dice(blocks: Sequence[g.Block]) -> Iterator[Diagnostic]:
    for block in blocks:
        for statement in block:
            if type(statement) is g.Check and not any(
                type(node) in _MAY_ROLL for node in walk(statement.condition)
            ):
                yield Diagnostic.warning(
                    "no-dice",
                    Span(*statement.origin),
                    "This check rolls no dice, so luck plays no part in it.",
                    "Add a die, as in `check d6 >= 4`, or write it with `if` and `else`.",
                )
