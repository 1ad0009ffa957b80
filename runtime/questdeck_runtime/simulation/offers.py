"""Counts what was on offer and what was taken, by option and by card."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from questdeck_runtime.bots.learned import Policy
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.simulation import results as r
from questdeck_runtime.vm.routines import OptionSite
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing

Offered = tuple[str, str]  # the ids of an option and of a card; or "", for the option as a whole


class Offers:
    """Those of one game."""

    def __init__(self) -> None:
        self.decisions = 0
        self._options: Counter[OptionSite] = Counter()
        self._items: Counter[tuple[OptionSite, Any]] = Counter()
        self._taken: Counter[tuple[OptionSite, Any]] = Counter()

    def note(self, state: State, index: int) -> None:
        if len(offered := state.offered) > 1:
            self.decisions += 1
            self._options.update({option for option, _ in offered})
            self._items.update(offered)
            self._taken[offered[index]] += 1

    def counted(self) -> tuple[Counter[Offered], Counter[Offered]]:
        offered, taken = _by_card(self._items), _by_card(self._taken)
        for option, times in self._options.items():
            offered[option.id, ""] += times
        for (option, _), times in self._taken.items():
            taken[option.id, ""] += times
        return offered, taken


def _by_card(counts: Counter[tuple[OptionSite, Any]]) -> Counter[Offered]:
    found: Counter[Offered] = Counter()
    for (option, item), times in counts.items():
        if isinstance(item, Thing) and "piece" not in item.kinds:
            found[option.id, item.copies[0].key] += times
    return found


def option_uses(
    edition: Edition, offered: Mapping[Offered, int], taken: Counter[Offered], policy: Policy | None
) -> Iterator[r.OptionUse]:
    """A `pick` is left out: one of its items is always taken."""
    cards: dict[str, list[r.Offer]] = {}
    for (option, card), times in sorted(offered.items()):
        if card in edition.cards:
            name, chosen = edition.cards[card].title, taken[option, card]
            tried = policy.times_tried(option, card) if policy else None
            cards.setdefault(option, []).append(
                r.Offer(id=card, name=name, offered=times, taken=chosen, tried=tried)
            )
    homes = {
        id(node): story.id for story in edition.stories.values() for node in walk(story.chapters)
    }
    nodes = walk(tuple(replace(layer, tests=()) for layer in edition.layers))
    for node in {node.id: node for node in nodes if isinstance(node, g.Option)}.values():
        if (node.id, "") in offered:
            yield r.OptionUse(
                id=node.id,
                text=node.text.source,
                file=node.origin[0],
                line=node.origin[1],
                story=homes.get(id(node)),
                offered=offered[node.id, ""],
                taken=taken[node.id, ""],
                cards=tuple(cards.get(node.id, ())),
                tried=policy.times_tried(node.id) if policy else None,
            )
