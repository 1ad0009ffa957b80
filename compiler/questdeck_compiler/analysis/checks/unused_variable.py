"""`unused-variable`: a flag or counter that nothing reads."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from questdeck_compiler.analysis.flow import inputs_of
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import declared
from questdeck_runtime.graph.walk import walk


def unused_variables(
    story: g.Story, blocks: Sequence[g.Block], graph: g.Graph
) -> Iterator[Diagnostic]:
    # Most variables are read by a condition. Ruling those out spares a walk of every word.
    tested = set(inputs_of(_conditions(blocks)).reads)
    doubtful = [field for field in declared(story) if field.id not in tested]
    if not doubtful:
        return
    mentions, changes = _uses(story)
    if not story.stands_alone and any(mentions[f.id] == changes[f.id] for f in doubtful):
        mentions, changes = _uses(graph)
    for field in doubtful:
        if mentions[field.id] == changes[field.id]:
            kind = {"flag": "flag", "number": "counter"}.get(field.type.name, "variable")
            fate = "is changed but never read" if changes[field.id] else "is never used"
            yield Diagnostic.warning(
                "unused-variable",
                Span(*field.origin),
                f"The {kind} `{field.name}` {fate}, so it makes no difference to the story.",
                f"Test it in a condition, show it in prose as `{{{field.name}}}`, or remove it.",
            )


def _uses(root: g.Story | g.Graph) -> tuple[Counter[str], Counter[str]]:
    """How often each variable is mentioned, and how many of those mentions change it."""
    mentions: Counter[str] = Counter()
    changes: Counter[str] = Counter()
    for node in walk(root):
        if isinstance(node, g.Variable):
            mentions[node.id] += 1
        elif isinstance(node, g.Assign | g.Modifier) and isinstance(node.target, g.Variable):
            changes[node.target.id] += 1
    return mentions, changes


def _conditions(blocks: Sequence[g.Block]) -> Iterator[g.Expression | None]:
    for block in blocks:
        for statement in block:
            if type(statement) is g.Choice:
                yield from [option.condition for option in statement.options]
            elif type(statement) is g.If:
                yield from [branch.condition for branch in statement.branches]
            elif type(statement) is g.Check:
                yield statement.condition
