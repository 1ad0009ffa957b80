"""Tells the lines that decide a game from those that only show it, or advise a bot."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.display import TOOL_PHRASES, measure_name
from questdeck_runtime.graph.walk import children, walk

_WORDS = (g.Text, g.Lesson, g.Requirement)


def is_only_words(statement: g.Statement) -> bool:
    if isinstance(statement, g.If):
        return all(is_only_words(line) for branch in statement.branches for line in branch.body)
    return isinstance(statement, g.Prose | g.Cite)


def only_shown(graph: g.Graph) -> set[str]:
    """The phrases that tools ask for, and those that only they or texts use."""
    used: dict[str, set[str]] = defaultdict(set)
    shown, played = set(TOOL_PHRASES), set[str]()
    for node in (node for layer in graph.content for node in children(layer)):
        if isinstance(node, g.Procedure) and measure_name(node):
            shown.add(node.id)
        if not isinstance(node, g.Test):
            calls = set(_played_calls(node))
            (used[node.id] if isinstance(node, g.Procedure) else played).update(calls)
            shown |= {
                each.procedure for each in walk(node) if type(each) is g.Call and not each.usual
            } - calls
    shown = _with_those_used(shown, used)
    return shown - _with_those_used(played | (used.keys() - shown), used)


def _played_calls(node: g.Node) -> Iterator[str]:
    if type(node) is g.Call and not node.usual:
        yield node.procedure
    if not isinstance(node, _WORDS) and not (type(node) is g.If and is_only_words(node)):
        for child in children(node):
            yield from _played_calls(child)


def _with_those_used(phrases: Iterable[str], used: dict[str, set[str]]) -> set[str]:
    found = set(pending := list(phrases))
    while pending:
        new = used.get(pending.pop(), set()) - found
        found |= new
        pending += new
    return found
