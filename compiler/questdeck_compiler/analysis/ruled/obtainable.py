"""Questions about a card that can never lie in the zone asked about, and so have one answer."""

from __future__ import annotations

from questdeck_compiler.analysis.machines import table
from questdeck_compiler.analysis.ruled.cast import missions_of
from questdeck_compiler.analysis.ruled.effects import Surroundings, key_of
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g


def why_never(around: Surroundings, story: g.Story, question: g.Expression) -> str:
    """A sentence if the simplified question can never be answered yes, and otherwise nothing."""
    match question:
        case g.Builtin("contains", (g.Named(card), source)):
            pass
        case g.Builtin("any", (g.Each(name, source, test),)) if card := _sought(name, test):
            pass
        case _:
            return ""
    if isinstance(source, g.Builtin) and source.name == "contents":
        source = source.arguments[0]
    if not isinstance(source, g.Variable | g.Member) or card not in around.cards:
        return ""
    fields = around.fields[key_of(source)]
    if not fields or any(field.role != "zone" for field in fields):
        return ""
    if _may_lie_in(around.graph, story, card, fields[0].id):
        return ""
    title = around.cards[card][0].title
    return f"Nothing in the game, nor in this story, can put {title} in `{fields[0].name}`."


def _sought(item: str, test: g.Expression | None) -> str:
    """The card that the test picks out, if that is all it does."""
    match test:
        case g.Builtin("same-card", (one, other)) | g.Binary("==", one, other):
            for named, local in ((one, other), (other, one)):
                if isinstance(named, g.Named) and local == g.Local(item):
                    return named.id
    return ""


def _may_lie_in(graph: g.Graph, story: g.Story, card: str, zone: str) -> bool:
    from questdeck_compiler.analysis.reach.whole_game import reach

    try:
        for mission in missions_of(graph, story):
            thing = table(graph, mission).world.things.get(card)
            copies = thing.copies if thing else ()
            if any(reach(graph, mission).may_lie_in(copy.key, zone) for copy in copies):
                return True
    except (QuestdeckError, KeyError):
        return True  # Errors elsewhere in the project can leave no game to lay out.
    return False
