"""Cards and flags that would be provided, if only someone had them already."""

from __future__ import annotations

from questdeck_compiler.analysis.reach.atoms import ANY_NUMBER, YES, union
from questdeck_compiler.analysis.reach.reasons import Site
from questdeck_compiler.analysis.reach.statements import Flow
from questdeck_compiler.analysis.reach.whole_game import Reach
from questdeck_runtime.graph import nodes as g


def lock_on_card(possible: Reach, card_id: str) -> Site | None:
    """A line that runs once the card is anywhere it could lie, and that alone brings it in."""
    sites = possible.reasons.never_run(("card", card_id))
    if not sites:
        return None

    def have_it(flow: Flow) -> None:
        bit = flow.atoms.things[card_id]
        for pile in flow.piles.values():
            kind = pile.field.type.item.kind if pile.field.type.item else ""
            if flow.atoms.kinds.get(kind, bit) & bit:
                flow.put(bit, pile)
                owners = flow.atoms.members.get(pile.field.id, ())
                flow.open(pile, union(things for field, things in owners if field is pile.field))

    supposed = Reach(possible.graph, possible.mission, suppose=have_it)
    if not supposed.complete:
        return None
    opened = (site for site in sites if id(site.statement) in supposed.flow.reached)
    return next((site for site in opened if _provides(site, supposed, card_id)), None)


def _provides(site: Site, supposed: Reach, card_id: str) -> bool:
    """A line that names the card may only discard it."""
    # Things have the same bits in every reading of an edition; other values may not.
    things = supposed.atoms.all_things
    names = {
        name: value if name.startswith("#") or not value & ~things else _portable(value, supposed)
        for name, value in supposed.flow.reached[id(site.statement)].items()
    }
    forced = Reach(
        supposed.graph, supposed.mission, suppose=lambda flow: flow.also_run(site.statement, names)
    )
    return forced.complete and forced.enters_play(card_id)


def _portable(value: int, supposed: Reach) -> int:
    atoms = supposed.atoms
    lasting = (1 << atoms.all_things.bit_length()) - 1
    return value & lasting | (ANY_NUMBER if value & atoms.numbers else 0)


def lock_on_flag(possible: Reach, flag: g.Field) -> Site | None:
    """A line that sets the flag, and that runs once the flag is set."""
    sites = possible.reasons.never_run(("field", flag.id))
    if not sites:
        return None

    def set_it(flow: Flow) -> None:
        if flow.atoms.variables.get(flag.id) is flag:
            flow.set_variable(flag.id, YES)
        else:
            flow.set_member(flag.id, union(t for _, t in flow.atoms.members[flag.id]), YES)

    supposed = Reach(possible.graph, possible.mission, suppose=set_it)
    opened = (site for site in sites if id(site.statement) in supposed.flow.reached)
    return next(opened, None) if supposed.complete else None
