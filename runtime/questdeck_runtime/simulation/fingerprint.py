"""A short digest of how a game plays, by which a stored report is known to be out of date."""

from __future__ import annotations

from msgspec.structs import replace

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.display import DISPLAY_PHRASES, measure_name
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.outline import flatten
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.text import digest

# What is only read or checked: wording, translations, places in files, tests and claims.
_UNPLAYED_FIELDS = frozenset({
    "origin", "title", "description", "flavour", "says", "wording", "prompt", "lessons", "claims",
    "tests", "form", "weight", "once", "formatted",
})  # fmt: skip
# Counted only where they are used, so that reports stored before they existed stay current.
_LATER_FIELDS = ("base", "removals", "secret", "at_once")
_UNPLAYED_PROPERTIES = ("art", "number", "ruling", "source")
# These take their ids from wording or from the name of a folder.
_UNPLAYED_IDS = (g.Layer, g.Option, g.Choice, g.Pick, g.Trigger, g.Deferred)


def fingerprint(graph: g.Graph, mission: str | None) -> str:
    """Covers the base game and `mission`, so that editing another mission leaves it the same."""
    layers = _without_wording(Edition(graph, mission).layers)
    facts = flatten(layers, _played_fields, _is_played)
    return digest("".join(f"{fact!a};" for fact in facts), 16)


def _without_wording(layers: list[g.Layer]) -> tuple[g.Layer, ...]:
    """Leaves out the definitions that no line runs, and that only lend their words to cards."""
    nodes = list(walk(tuple(layers)))
    says = tuple(each.says for each in nodes if isinstance(each, g.Procedure | g.Trigger))
    read = says, tuple(each for each in nodes if isinstance(each, g.Lesson))
    in_says = {id(each): each.procedure for each in walk(read) if isinstance(each, g.Call)}
    run = {each.procedure for each in nodes if isinstance(each, g.Call) and id(each) not in in_says}

    def is_wording(each: g.Procedure) -> bool:
        if each.id in DISPLAY_PHRASES:
            return True
        if not each.pure or each.id in run:
            return False
        if measure_name(each):
            return True
        match each.body:
            case (g.Return(value=g.Variable() | g.Member()),) if each.says:
                return not each.signature.parameters
        return each.result == g.Type("text") and each.id in in_says.values()

    return tuple(
        replace(layer, procedures=tuple(each for each in layer.procedures if not is_wording(each)))
        for layer in layers
    )


def _is_played(item: object) -> bool:
    if isinstance(item, g.Property):
        return item.name not in _UNPLAYED_PROPERTIES
    return not isinstance(item, g.Prose)


def _played_fields(node: g.Node) -> list[str]:
    if isinstance(node, g.Text):
        return []
    names = (name for name in node.__struct_fields__ if name not in _UNPLAYED_FIELDS)
    names = (name for name in names if name not in _LATER_FIELDS or getattr(node, name))
    return [name for name in names if name != "id" or not isinstance(node, _UNPLAYED_IDS)]
