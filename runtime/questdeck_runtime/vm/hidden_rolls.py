"""Finds the lines whose dice are rolled out of sight."""

from __future__ import annotations

from collections import Counter

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.world import World


def visibility_of(world: World, target: g.Expression) -> str:
    """Of the variable that an expression names. Where kinds differ, the most secret counts."""
    fields = []
    if isinstance(target, g.Variable):
        fields = [world.variables[target.id]]
    elif isinstance(target, g.Member):
        fields = world.members.get(target.field, [])
    found = {field.visibility for field in fields}
    return next((each for each in ("hidden", "private") if each in found), "public")


def is_hidden_roll(world: World, line: g.Assign, body: g.Block) -> bool:
    """It sets a variable that is not public, or a local of `body` that goes only into such."""
    if not _may_roll(world, line.value):
        return False
    if not isinstance(line.target, g.Local):
        return visibility_of(world, line.target) != "public"
    uses = Counter[bool]()
    for node in walk(body):
        uses[False] += node == line.target
        if isinstance(node, g.Assign):
            uses[False] -= node.target == line.target
            if visibility_of(world, node.target) != "public":
                uses[True] += sum(each == line.target for each in walk(node.value))
    return 0 < uses[True] == uses[False]


def _may_roll(world: World, value: g.Expression) -> bool:
    procedures = world.edition.procedures
    return any(
        isinstance(node, g.Dice)
        or (isinstance(node, g.Call) and not procedures[node.procedure][-1].pure)
        for node in walk(value)
    )
