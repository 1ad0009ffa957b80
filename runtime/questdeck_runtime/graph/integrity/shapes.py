"""What can be wrong with one node, whatever stands around it."""

from __future__ import annotations

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import opening_of

# Above what the compiler allows: it only stops one roll from taking for ever.
_MOST_DICE, _MOST_SIDES = 1000, 1_000_000


def misshapen(node: g.Node) -> str | None:
    match node:
        case g.Dice(count, sides) if not (1 <= count <= _MOST_DICE and 1 <= sides <= _MOST_SIDES):
            return f"rolls the impossible dice {count}d{sides}"
        case g.Choice(options=()) | g.If(branches=()) | g.Plural(forms=()):
            return "has a choice, an `if` or a plural with nothing in it"
        case g.Alternatives(manner, _, forms) if (
            not 0 < len(forms) <= (2 if manner == "if" else 200)
        ):
            return "has too few or too many alternatives in a text"
        case g.If(_, branches) if not all(b.condition for b in branches[:-1] or branches):
            return "has an `else` that does not follow an `if`"
        case g.Plural(picks=picks) if min(picks, default=0) < 0:
            return "has a plural that lacks one of its forms"
        case g.Choice(options=options) if len({each.id for each in options}) < len(options):
            return "has two options with the same id"
        case g.ForEach() if node.at_once and opening_of(node) is None:
            return "has a loop that is all at once, but starts with no choice"
    return None
