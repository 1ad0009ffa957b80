"""Questions about a card that the story itself only gives out afterwards."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from questdeck_compiler.analysis.components import components
from questdeck_compiler.analysis.ranges import Range
from questdeck_compiler.analysis.ruled.steps import Lowered, Wait
from questdeck_compiler.analysis.ruled.terms import quantities_in
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

_MOST_TRIED = 8  # for one story, since each means working the whole game out again


class Early(NamedTuple):
    """At `step`, a quantity has these `values`, because `giver` cannot have run."""

    step: int
    quantity: int
    values: Range
    card: str
    giver: g.Origin


def asked_too_early(lowered: Lowered) -> Iterator[Early]:
    if not lowered.outside.is_read_once:
        return
    steps, quantities = lowered.steps, lowered.terms.quantities
    givers: dict[str, list[g.Do]] = defaultdict(list)
    for statement in lowered.deeds:
        for card in _cards(lowered, statement):
            givers[card].append(statement)
    after: dict[str, set[int]] = {}  # the steps that may follow a giver of each card
    tried: set[str] = set()
    for at, step in enumerate(steps):
        formulas = (step.goal,) if isinstance(step, Wait) else lowered.formulas.get(at, ())
        for index in dict.fromkeys(each for f in formulas for each in quantities_in(f)):
            quantity = quantities[index]
            for card in filter(givers.__contains__, _cards(lowered, quantity.expression)):
                if card not in after:
                    starts = [lowered.marks[id(each)] for each in givers[card]]
                    after[card] = set().union(*components(starts, lambda n: steps[n].exits))
                if at in after[card] or len(tried | {card}) > _MOST_TRIED:
                    continue
                tried.add(card)
                later = frozenset(map(id, givers[card]))
                values = lowered.outside.values_before(quantity.expression, later)
                if values != quantity.bounds:
                    yield Early(at, index, values, card, givers[card][0].origin)


def _cards(lowered: Lowered, root: g.Node) -> list[str]:
    named = (node.id for node in walk(root) if type(node) is g.Named)
    return [card for card in dict.fromkeys(named) if card in lowered.around.cards]
