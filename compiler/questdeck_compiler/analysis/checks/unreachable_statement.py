"""`unreachable-statement`: something is written after a `goto` or an `end`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g


def unreachable_statements(blocks: Sequence[g.Block]) -> Iterator[Diagnostic]:
    for block in blocks:
        for statement, following in pairwise(block):
            if type(statement) in (g.Goto, g.End):
                word = "goto" if isinstance(statement, g.Goto) else "end"
                yield Diagnostic.warning(
                    "unreachable-statement",
                    Span(*following.origin),
                    f"No player gets to this line: the `{word}` on line {statement.origin[1]}"
                    " leaves the chapter first.",
                    f"Move it above the `{word}`, check its indentation, or remove it.",
                )
                break
            if type(statement) is g.Choice and (option := _cut_off(statement, block)):
                yield Diagnostic.warning(
                    "unreachable-statement",
                    Span(*following.origin),
                    "No player gets to this line: each option above it leaves the chapter. It also"
                    f' parts them from "{option.text.source}", which is never offered.',
                    "Move it above the first option, or indent it under one.",
                )
                break


def _cut_off(choice: g.Choice, block: g.Block) -> g.Option | None:
    """The first option below a choice that nobody comes out of."""
    if not all(each.body and type(each.body[-1]) in (g.Goto, g.End) for each in choice.options):
        return None
    below = (line for line in block if type(line) is g.Choice and line.origin > choice.origin)
    following = next(below, None)
    return following.options[0] if following and not following.explicit else None
