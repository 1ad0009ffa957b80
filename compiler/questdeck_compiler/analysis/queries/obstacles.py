"""The fewest conditions that keep every play from a place.

A condition is waived by letting the player decide it. That only adds plays, so whatever is still
out of reach is barred by the conditions that are left.
"""

from __future__ import annotations

from collections.abc import Set
from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace

from questdeck_compiler.analysis.queries.probes import Setting, may_be_met, offer, rewritten
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

_MOST_SEARCHES = 150
_MOST_UNDECIDED = 3  # searches that run to their limit, which are the slow ones


class Obstacles(Struct, frozen=True):
    """If `minimal`, none of the conditions bars the way without all the others."""

    conditions: tuple[g.Origin, ...]
    minimal: bool


def obstacles(story: g.Story, setting: Setting) -> Obstacles:
    """No play of the story may meet its probes."""
    waiver = _Waiver(frozenset())
    waiver.applied_to(story)
    kept = set(waiver.met)
    groups, searches, undecided = [sorted(kept)], 0, 0
    while groups and searches < _MOST_SEARCHES and undecided < _MOST_UNDECIDED:
        group = groups.pop()
        met = may_be_met(_Waiver(kept.difference(group)).applied_to(story), setting)
        searches, undecided = searches + 1, undecided + (met is None)
        if met is False:
            kept.difference_update(group)
        elif len(group) > 1:
            groups += [group[len(group) // 2 :], group[: len(group) // 2]]
    return Obstacles(tuple(sorted(kept)), minimal=not groups and not undecided)


class _Waiver:
    """Waives all conditions but the `kept`, and notes those it has `met`."""

    def __init__(self, kept: Set[g.Origin]) -> None:
        self._kept = kept
        self.met: list[g.Origin] = []

    def applied_to(self, story: g.Story) -> g.Story:
        return rewritten(story, lambda _, body, __: [n for s in body for n in self._statement(s)])

    def _waives(self, origin: g.Origin) -> bool:
        self.met.append(origin)
        return origin not in self._kept

    def _statement(self, node: g.Statement) -> g.Block:
        match node:
            case g.Choice():
                return (replace(node, options=tuple(map(self._option, node.options))),)
            case g.If():
                return self._branches(node)
            case g.Check() if self._waives(node.origin):
                ways = [each.body if each else () for each in (node.success, node.failure)]
                return (*_effects(node), _either(node.origin, *ways))
            case g.Goto(gate=g.Call() as gate) | g.End(gate=g.Call() as gate):
                waits = any(isinstance(each, g.Deferred) for each in gate.arguments)
                if waits and self._waives(node.origin):
                    arguments = [
                        replace(a, condition=g.Constant(True)) if isinstance(a, g.Deferred) else a
                        for a in gate.arguments
                    ]
                    return (replace(node, gate=replace(gate, arguments=tuple(arguments))),)
                return (node,)
            case g.Check() | g.Goto() | g.End():
                return (node,)  # Its condition is kept, or it has none.
            case (
                g.Prose()
                | g.Assign()
                | g.Do()
                | g.Pick()
                | g.Repeat()
                | g.ForEach()
                | g.Break()
                | g.Return()
                | g.As()
                | g.Cite()
                | g.Phase()
                | g.Leave()
                | g.Announce()
                | g.Expect()
            ):
                return (node,)
            case _:
                assert_never(node)

    def _option(self, option: g.Option) -> g.Option:
        is_probe = option.id.startswith("#")
        if option.condition is None or is_probe or not self._waives(option.origin):
            return option
        return replace(option, condition=None)

    def _branches(self, node: g.If) -> g.Block:
        rest: list[g.Branch] = []
        for branch in reversed(node.branches):
            if branch.condition is not None and self._waives(branch.origin):
                choice = _either(branch.origin, branch.body, _chain(rest))
                rest = [g.Branch(branch.origin, None, (choice,))]
            else:
                rest.insert(0, branch)
        return _chain(rest)


def _chain(branches: list[g.Branch]) -> g.Block:
    if not branches:
        return ()
    first = branches[0]
    return first.body if first.condition is None else (g.If(first.origin, tuple(branches)),)


def _either(origin: g.Origin, *ways: g.Block) -> g.Choice:
    return offer(origin, f"#either:{origin[1]}", *[(None, way) for way in ways])


def _effects(check: g.Check) -> g.Block:
    """A check may call on an action, which still does what it does."""
    acts = any(isinstance(node, g.Call) for node in walk(check.condition))
    return (replace(check, success=None, failure=None),) if acts else ()
