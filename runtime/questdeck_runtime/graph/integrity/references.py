"""Each statement and expression of a layer: what it names exists, and it stands where it may."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import assert_never

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.builtins import BUILTINS
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.integrity.shapes import misshapen
from questdeck_runtime.graph.walk import depth, is_code, walk

# Above what the compiler makes of its deepest blocks and longest line, and within Python's stack.
_DEEPEST = 400
_HOLES = {
    name: len(re.findall(r"<\w+>", phrase.wordings[0]))
    if phrase.wordings
    else len({*re.findall(r"\{\d\}", phrase.code)})
    for name, phrase in BUILTINS.items()
}


class References:
    def __init__(self, layer: g.Layer, edition: Edition) -> None:
        self._layer, self._edition = layer, edition
        stories = edition.stories.values()
        self._variables = edition.fields | {f.id: f for story in stories for f in story.variables}
        self._members = {field.id for kind in edition.kinds.values() for field in kind.fields}
        self._things = {*edition.cards}
        for story in (each for each in stories if not each.stands_alone):
            self._things |= {f"story:{story.id}", *(f"chapter:{c.id}" for c in story.chapters)}

    def damage(self) -> Iterator[str]:
        layer = self._layer
        for declared in (
            *(layer.kinds, layer.cards, layer.stories, layer.fields, layer.procedures),
            *(layer.moments, layer.rules, layer.requirements, layer.changes, layer.tests),
        ):
            for each in declared:
                name = f"`{each.id}`" if hasattr(each, "id") else "at {}:{}".format(*each.origin)
                subject = f"the {type(each).__name__.lower()} {name}"
                yield from (f"{subject} {damage}" for damage in self._within(each))

    def _within(self, owner: g.Node) -> Iterator[str]:
        nodes = list(walk(owner))
        if len(nodes) > _DEEPEST and depth(owner) > _DEEPEST:
            yield "is nested too deeply"
        for node in nodes:
            if damage := self._missing(node) or misshapen(node) or self._misplaced(node, owner):
                yield damage
        loops = (node.body for node in nodes if isinstance(node, g.Repeat | g.ForEach))
        breaks = {id(node) for node in nodes if isinstance(node, g.Break)}
        if breaks and breaks - {id(node) for node in walk(tuple(loops))}:
            yield "stops a loop where there is none"
        used = {node.name for node in nodes if isinstance(node, g.Local)}
        if unknown := used and used - {g.YOU, g.THIS, *self._locals(owner, nodes)}:
            yield f"uses a name `{min(unknown)}` that nothing gives a value"

    def _locals(self, owner: g.Node, nodes: list[g.Node]) -> Iterator[str]:
        if isinstance(owner, g.Procedure | g.Moment):
            yield from (each.name for each in owner.signature.parameters)
        for node in nodes:
            match node:
                case g.Assign(target=g.Local(name), operator="="):
                    yield name
                case g.Each() | g.ForEach() | g.Option() | g.Pick():
                    yield node.name
                case g.Trigger():
                    details = self._edition.moments[node.moment].signature.parameters
                    yield from (each.name for each in details)

    def _missing(self, node: g.Node) -> str | None:
        edition = self._edition
        if not (is_code(node) or isinstance(node, g.Trigger)):
            return None
        match node:
            case (
                g.Local()
                | g.Constant()
                | g.Binary()
                | g.Unary()
                | g.Text()
                | g.Dice()
                | g.Items()
                | g.Each()
                | g.Deferred()
            ):
                return None  # `_within` checks locals, and the rest name no declaration.
            case g.Variable(name):
                what, is_known = "variable", name in self._variables
            case g.Member(field=name):
                what, is_known = "field", name in self._members
            case g.Named(name):
                what, is_known = "card, story or chapter", name in self._things
            case g.OfKind(name):
                what, is_known = "kind", name in edition.kinds
            case g.Builtin(name, given):
                what, is_known = "built-in phrase", _HOLES.get(name) == len(given)
            case g.Call(name, given):
                versions = edition.procedures.get(name)
                what, is_known = "phrase", _takes(versions[-1] if versions else None, len(given))
            case g.Announce(moment=name, arguments=given) | g.Responds(_, name, given):
                what, is_known = "moment", _takes(edition.moments.get(name), len(given))
            case g.Trigger(moment=name, filters=filters):
                what, is_known = "moment", _takes(edition.moments.get(name), len(filters))
            case (
                g.Prose()
                | g.Assign()
                | g.Do()
                | g.If()
                | g.Check()
                | g.Choice()
                | g.Pick()
                | g.Return()
                | g.Repeat()
                | g.ForEach()
                | g.Break()
                | g.As()
                | g.Phase()
                | g.Leave()
                | g.Cite()
                | g.Expect()
            ):
                return None
            case g.Goto() | g.End():
                return None  # `story_damage` checks their chapters.
            case _:
                assert_never(node)
        holes = ", with those holes" if what.endswith(("phrase", "moment")) else ""
        return None if is_known else f"uses a {what} `{name}` that the graph lacks{holes}"

    def _misplaced(self, node: g.Node, owner: g.Node) -> str | None:
        match node:
            case g.Goto() | g.End() if not isinstance(owner, g.Story):
                return "holds something that only a story can"
            case g.Call(usual=True) if (
                not isinstance(owner, g.Procedure)
                or owner.id != node.procedure
                or self._edition.procedures[owner.id][0] is owner
            ):
                return "says `as usual`, but replaces nothing"
            case g.Assign(target=g.Variable(name)) if name in self._variables:
                is_kept = self._variables[name].role != "value"
                return None if is_kept else f"changes `{name}`, which is worked out"
        return None


def _takes(phrase: g.Procedure | g.Moment | None, count: int) -> bool:
    return phrase is not None and len(phrase.signature.parameters) == count
