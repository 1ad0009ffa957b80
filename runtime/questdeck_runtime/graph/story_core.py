"""The nodes outside the story core, which a story that stands alone never holds."""

from __future__ import annotations

from questdeck_runtime.graph import nodes as g

RulesetExpression = (
    g.Local
    | g.Named
    | g.Member
    | g.Items
    | g.Each
    | g.OfKind
    | g.Builtin
    | g.Call
    | g.Responds
    | g.Deferred
)
RulesetStatement = (
    g.Do
    | g.Pick
    | g.Repeat
    | g.ForEach
    | g.Break
    | g.Return
    | g.As
    | g.Cite
    | g.Phase
    | g.Leave
    | g.Announce
    | g.Expect
)


class OutsideStoryCore(AssertionError):
    """A bug: code for stories that stand alone was given a node that it cannot work out."""

    def __init__(self, node: g.Node) -> None:
        super().__init__(f"{type(node).__name__} is not part of the story core")
