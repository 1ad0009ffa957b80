"""Copies into a story the scenes that it calls as actions, so that they are printed with it."""

from __future__ import annotations

from msgspec.structs import replace

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import rebuilt, walk

SCENE = "scene"  # the phase that holds a copy, and that its `stop` leaves
_MOST_COPIES = 2_000  # in one story; actions that use actions multiply


def with_scenes(story: g.Story, edition: Edition) -> g.Story:
    """A scene is an action that tells or asks something, and has no `says` to stand for it."""
    return story if story.stands_alone else _Copier(edition).unfolded(story)


class _Copier:
    def __init__(self, edition: Edition) -> None:
        self._procedures = edition.procedures
        self._is_scene: dict[int, bool] = {}
        self._within: list[g.Procedure] = []
        self._copies = 0

    def unfolded(self, story: g.Story) -> g.Story:
        return rebuilt(story, self._change)

    def _change(self, node: g.Node) -> g.Node | None:
        if isinstance(node, g.Return) and self._within:
            return g.Leave(node.origin, SCENE)
        if not (isinstance(node, g.Do) and isinstance(node.action, g.Call)):
            return None
        action = self._called(node.action, self._within[-1] if self._within else None)
        if action in self._within or self._copies >= _MOST_COPIES or not self._tells(action):
            return node
        self._copies += 1
        self._within.append(action)
        body = rebuilt(_given(action, node.action.arguments, node.origin), self._change)
        self._within.pop()
        return g.Phase(node.origin, SCENE, body)

    def _called(self, call: g.Call, caller: g.Procedure | None) -> g.Procedure:
        versions = self._procedures[call.procedure]
        return versions[versions.index(caller) - 1 if call.usual and caller in versions else -1]

    def _tells(self, action: g.Procedure) -> bool:
        if id(action) not in self._is_scene:
            self._is_scene[id(action)] = False  # for an action that uses itself
            self._is_scene[id(action)] = action.says is None and any(
                isinstance(node, g.Prose | g.Choice)
                or (isinstance(node, g.Call) and self._tells(self._called(node, action)))
                for node in walk(action.body)
            )
        return self._is_scene[id(action)]


def _given(action: g.Procedure, arguments: tuple[g.Expression, ...], origin: g.Origin) -> g.Block:
    """Its body, with plain values in their holes, after lines that name the other values."""
    changed = {node.target for node in walk(action.body) if isinstance(node, g.Assign)}
    plain: dict[g.Node, g.Node] = {}
    named = []
    for hole, value in zip(action.signature.parameters, arguments, strict=True):
        local = g.Local(hole.name)
        if local not in changed and isinstance(value, g.Constant | g.Named):
            plain[local] = value
        elif value != local:
            named.append(g.Assign(origin, local, "=", value))

    def change(node: g.Node) -> g.Node | None:
        if isinstance(node, g.Call) and node.usual and not node.arguments:
            return replace(node, arguments=arguments)
        return plain.get(node) if isinstance(node, g.Local) else None

    return (*named, *rebuilt(action.body, change))
