"""The statements and expressions of a story that stands alone, which are all that is exported.

A node that such a story gains goes into a union here, and mypy then names the writers.
"""

from __future__ import annotations

from typing import assert_never

from questdeck_runtime.graph import nodes as g

CoreStatement = g.Prose | g.Assign | g.If | g.Check | g.Choice | g.Goto | g.End
CoreExpression = g.Constant | g.Variable | g.Dice | g.Unary | g.Binary | g.Builtin | g.Text


def core_statement(node: g.Statement) -> CoreStatement:
    match node:
        case g.Prose() | g.Assign() | g.If() | g.Check() | g.Choice() | g.Goto() | g.End():
            return node
        case (
            g.Do() | g.Pick() | g.Repeat() | g.ForEach() | g.Break() | g.Return() | g.As()
            | g.Cite() | g.Phase() | g.Leave() | g.Announce() | g.Expect()
        ):  # fmt: skip
            raise AssertionError(f"Only a ruleset has {node}.")
        case _:
            assert_never(node)


def core_expression(node: g.Expression) -> CoreExpression:
    match node:
        case (
            g.Constant() | g.Variable() | g.Dice() | g.Unary() | g.Binary() | g.Builtin() | g.Text()
        ):
            return node
        case (
            g.Local() | g.Named() | g.Member() | g.Items() | g.Each() | g.OfKind()
            | g.Call() | g.Responds() | g.Deferred()
        ):  # fmt: skip
            raise AssertionError(f"Only a ruleset has {node}.")
        case _:
            assert_never(node)
