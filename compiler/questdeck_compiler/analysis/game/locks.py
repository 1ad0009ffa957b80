"""Cards and flags that would be provided, if only someone had them already."""

from __future__ import annotations

from questdeck_compiler.analysis.reach.atoms import ANY_TEXT, YES, union
from questdeck_compiler.analysis.reach.sites import Site
from questdeck_compiler.analysis.reach.statements import Statements
from questdeck_compiler.analysis.reach.whole_game import Reach
from questdeck_runtime.graph import nodes as g


def lock_on_card(possible: Reach, card_id: str) -> Site | None:
    """A line that runs once the card is anywhere it could lie, and that alone brings it in."""
    sites = possible.reasons.never_run(("card", card_id))
    if not sites:
        return None

    supposed = possible.supposing(lambda flow: flow.put_everywhere(flow.atoms.things[card_id]))
    if not supposed.complete:
        return None
    opened = (site for site in sites if supposed.runs(site.statement))
    return next((site for site in opened if _provides(site, supposed, card_id)), None)


def _provides(site: Site, supposed: Reach, card_id: str) -> bool:
    """A line that names the card may only discard it."""
    # Things and numbers have the same bits in every reading of an edition; other values may not.
    things = supposed.atoms.all_things
    lasting = (1 << things.bit_length()) - 1
    known = supposed.flow.notes.reached[id(site.statement)]
    names = {name: value & lasting or ANY_TEXT for name, value in known.items()}
    names |= {name: value for name, value in known.items() if name.startswith("#")}
    forced = supposed.supposing(lambda flow: flow.also_run(site.statement, names))
    return forced.complete and forced.enters_play(card_id)


def lock_on_flag(possible: Reach, flag: g.Field) -> Site | None:
    """A line that sets the flag, and that runs once the flag is set."""
    sites = possible.reasons.never_run(("field", flag.id))
    if not sites:
        return None

    def set_it(flow: Statements) -> None:
        if flow.atoms.variables.get(flag.id) is flag:
            flow.set_variable(flag.id, YES)
        else:
            flow.set_member(flag.id, union(t for _, t in flow.atoms.members[flag.id]), YES)

    supposed = possible.supposing(set_it)
    opened = (site for site in sites if supposed.runs(site.statement))
    return next(opened, None) if supposed.complete else None
