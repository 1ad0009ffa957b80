"""Visits a story's blocks without going into its expressions."""

from __future__ import annotations

from questdeck_runtime.graph import nodes as g

_WRAPPERS = (g.Repeat, g.ForEach, g.As, g.Phase)
# Most statements are of these types, and `isinstance` is slow to reject a Struct.
_PLAIN = frozenset({g.Prose, g.Assign, g.Goto, g.End})


def blocks_of(story: g.Story) -> list[g.Block]:
    blocks = [chapter.body for chapter in story.chapters]
    blocks += [trigger.body for trigger in story.behaviour.triggers]
    for block in blocks:  # grows as it goes
        for statement in block:
            if type(statement) is g.Choice:
                blocks += [option.body for option in statement.options]
            elif type(statement) is g.If:
                blocks += [branch.body for branch in statement.branches]
            elif type(statement) is g.Check:
                blocks += [each.body for each in (statement.success, statement.failure) if each]
            elif type(statement) not in _PLAIN and isinstance(statement, _WRAPPERS):
                blocks.append(statement.body)
    return blocks
