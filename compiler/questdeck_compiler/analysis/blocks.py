"""Visits a story's blocks without going into its expressions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never

from questdeck_runtime.graph import nodes as g

# A node inside a chapter or an action that has a `body`.
BlockOwner = g.Branch | g.Option | g.Repeat | g.ForEach | g.As | g.Phase


def blocks_of(story: g.Story) -> list[g.Block]:
    blocks = [chapter.body for chapter in story.chapters]
    return blocks_in(blocks + [trigger.body for trigger in story.behaviour.triggers])


def blocks_in(bodies: Sequence[g.Block]) -> list[g.Block]:
    """The bodies, and all the blocks inside them."""
    blocks = list(bodies)
    for block in blocks:  # grows as it goes
        for statement in block:
            if owners := block_owners(statement):
                blocks += [owner.body for owner in owners]
    return blocks


def block_owners(node: g.Statement) -> Sequence[BlockOwner]:
    """A statement's branches or options, or the statement itself if it has one block."""
    # The story core is tested by `type`, because `match` is slow to reject a Struct.
    if type(node) is g.Prose or type(node) is g.Goto or type(node) is g.Assign:
        return ()
    if type(node) is g.Choice:
        return node.options
    if type(node) is g.If:
        return node.branches
    if type(node) is g.Check:
        return [branch for branch in (node.success, node.failure) if branch]
    match node:
        case g.End() | g.Do() | g.Pick() | g.Announce() | g.Cite() | g.Expect():
            return ()
        case g.Break() | g.Return() | g.Leave():
            return ()
        case g.Repeat() | g.ForEach() | g.As() | g.Phase():
            return (node,)
        case _:
            assert_never(node)


def is_implied(node: object) -> bool:
    """Whether it is a branch that the writer did not write as one."""
    return type(node) is g.Branch and node.is_implied
