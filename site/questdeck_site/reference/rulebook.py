"""The rules of a game and of its missions, in reading order."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from questdeck_runtime.graph import nodes as g
from questdeck_site.missions import whole_layers
from questdeck_site.teaching.lessons import in_number_order


class Chapter(Struct, frozen=True):
    """The rules of one layer. A rule whose id came earlier is not `anchored` again."""

    layer: g.Layer
    rules: tuple[tuple[g.Rule, bool], ...]


def rulebook(graph: g.Graph) -> Iterator[Chapter]:
    seen: set[str] = set()
    for layer in sorted(whole_layers(graph), key=lambda layer: bool(layer.home)):
        rules = sorted(layer.rules, key=lambda rule: in_number_order(rule.id))
        if rules:
            yield Chapter(layer, tuple((rule, rule.id not in seen) for rule in rules))
        seen |= {rule.id for rule in rules}
