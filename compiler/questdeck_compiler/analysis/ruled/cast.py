"""Who plays a story and under which missions, as its ruleset defines it."""

from __future__ import annotations

from typing import Any

from questdeck_compiler.analysis.machines import table
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import State

_READERS = "whoever may read <story>"


def home_mission(graph: g.Graph, story: g.Story) -> str | None:
    return graph.home_of(story) or None


def missions_of(graph: g.Graph, story: g.Story) -> list[str | None]:
    home = home_mission(graph, story)
    having = [layer.id for layer in graph.missions if not home or home in graph.lineage(layer.id)]
    return [*having] if home else [None, *having]


def defined(machine: Machine, phrase: str, story: g.Story | None = None) -> Any:
    """What one of the prelude's definitions answers on a bare table."""
    state = State(machine, 0, (), False)
    if story is None:
        return machine.evaluate(state, g.Call(phrase, ()))
    tale = machine.world.things[f"story:{story.id}"]
    return machine.evaluate(state, g.Call(phrase, (g.Local(g.THIS),)), this=tale)


def readers(graph: g.Graph, story: g.Story) -> frozenset[str]:
    """The cards that can be `you` in the story; none if that is not known."""
    if sum(each.id == _READERS for layer in graph.content for each in layer.procedures) < 2:
        return frozenset()
    try:
        casts = [defined(table(graph, m), _READERS, story) for m in missions_of(graph, story)]
    except (QuestdeckError, KeyError):
        return frozenset()  # Errors elsewhere in the project can leave no game to lay out.
    if not all(casts) or any(who is None for cast in casts for who in cast):
        return frozenset()
    return frozenset(who.copies[0].key for cast in casts for who in cast)
