"""`unset-flag`: a story reads a flag that nothing ever sets."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

_CLEAR = g.Constant(False)


def unset_flags(
    story: g.Story, blocks: Sequence[g.Block], graph: g.Graph, found: Sequence[Diagnostic]
) -> Iterator[Diagnostic]:
    """`found` has the other findings. One that the flag causes already tells of it."""
    flags = {
        field.id: field
        for field in story.variables
        if field.type.name == "flag" and field.initial in (None, _CLEAR)
    }
    _drop_those_set(flags, (statement for block in blocks for statement in block))
    if flags and not story.stands_alone:
        _drop_those_set(flags, walk(graph.content))
    if not flags:
        return
    found = [each for each in found if each.span.file == story.origin[0]]
    if not story.stands_alone:  # An endless wait says little of its cause, so that is named too.
        found = [each for each in found if each.code in ("dead-option", "dead-branch")]
    faulted = {each.span[:2] for each in found}
    for flag, lines in _readings(story, flags).items():
        name = flags[flag].name
        told = any(f"`{name}`" in each.message for each in found)
        if not told and faulted.isdisjoint(origin[:2] for origin in lines):
            yield Diagnostic.warning(
                "unset-flag",
                Span(*flags[flag].origin),
                f"The flag `{name}` is read on line {min(lines)[1]}, but nothing ever sets it.",
                f"Add `set {name}` where it should come true, or remove it.",
            )


def _drop_those_set(flags: dict[str, g.Field], nodes: Iterator[g.Node]) -> None:
    for node in nodes:
        if isinstance(node, g.Assign | g.Modifier) and isinstance(node.target, g.Variable):
            if node.value != _CLEAR:
                flags.pop(node.target.id, None)
            if not flags:
                return


def _readings(story: g.Story, flags: dict[str, g.Field]) -> dict[str, list[g.Origin]]:
    """The lines that read each flag, with the other branches of an `if` or `check` that does.

    Showing a flag in a text does not count, and nor does a further guard: `… and not flag`.
    """
    readings: dict[str, list[g.Origin]] = {}
    siblings: dict[g.Origin, list[g.Origin]] = {}
    passed_over: set[int] = set()
    line = story.origin
    for node in walk((story.chapters, story.behaviour)):
        line = getattr(node, "origin", line)
        if isinstance(node, g.If):
            origins = [branch.origin for branch in node.branches]
            siblings |= {origin: origins[at:] for at, origin in enumerate(origins)}
        elif isinstance(node, g.Check):
            siblings[line] = [line, *[b.origin for b in (node.success, node.failure) if b]]
        elif isinstance(node, g.Assign):
            passed_over.add(id(node.target))
        elif isinstance(node, g.Text):
            passed_over.update(map(id, walk(node)))
        elif isinstance(node, g.Binary) and node.operator == "and":
            guards = tuple(side for side in (node.left, node.right) if isinstance(side, g.Unary))
            passed_over.update(map(id, walk(guards)))
        elif isinstance(node, g.Variable) and node.id in flags and id(node) not in passed_over:
            readings.setdefault(node.id, []).extend(siblings.get(line, [line]))
    return readings
