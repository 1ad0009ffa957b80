"""What the compiler promises about a graph, checked again for one that comes from a file.

- Whatever the compiler makes passes, also from content with errors: a save may hold such a graph.
- Names and shapes are checked. The types of a ruleset's expressions are not: a wrong one is a
  `RuleError` when its line runs.
"""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.integrity.declarations import declaration_damage, stack_damage
from questdeck_runtime.graph.integrity.references import References
from questdeck_runtime.graph.integrity.stories import story_damage


def find_damage(graph: g.Graph) -> str | None:
    """Describe the first thing that no compiled graph can hold."""
    return next(_damage(graph), None)


def _damage(graph: g.Graph) -> Iterator[str]:
    """Each stage relies on those before it, so only the first result means anything."""
    if not graph.has_errors:
        yield from stack_damage(graph)
    for story in graph.stories:
        if not story.faulty:
            yield from (f"the story `{story.id}` {damage}" for damage in story_damage(story))
    if graph.has_errors:  # The compiler left the faulty lines out, and promises nothing more.
        return
    base = Edition(graph)
    for layer in graph.layers:
        if layer.role == "tests":
            edition = Edition(graph, layer.mission or None, layer.id)
        elif layer.home:
            edition = Edition(graph, layer.home)
        else:
            edition = base
        yield from declaration_damage(layer, edition)
        yield from References(layer, edition).damage()
