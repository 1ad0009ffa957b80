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
