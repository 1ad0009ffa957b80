"""`same-cards`: a loop deals the very same cards each time round, so the last pile gets them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from questdeck_compiler.analysis.economy.ledger import MOVES
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

# These give the same items whenever they are given the same list.
_STEADY = frozenset({"first", "last", "firsts", "nth", "just", "copies", "distinct", "reverse"})


def same_cards_dealt(blocks: Sequence[g.Block]) -> Iterator[Diagnostic]:
    for block in blocks:
        for loop in block:
            if type(loop) is not g.ForEach or not all(map(_only_deals, loop.body)):
                continue
            for line in loop.body:
                if type(line) is g.Do and line.action.arguments:
                    cards, zone = line.action.arguments[0], line.action.arguments[-1]
                    if g.Local(loop.name) in walk(zone) and _is_fixed(cards, block, loop):
                        yield Diagnostic.warning(
                            "same-cards",
                            Span(*line.origin),
                            f"This line moves the same cards for each `{loop.name}`, so the last"
                            " one gets them and the others get none.",
                            "Shuffle the cards into a zone first, and deal from the top of that.",
                        )


def _only_deals(line: g.Statement) -> bool:
    """With any other line in the loop, the cards may be meant to visit each pile in turn."""
    return type(line) is g.Prose or (
        type(line) is g.Do and type(line.action) is g.Builtin and line.action.name in MOVES
    )


def _is_fixed(cards: g.Expression, block: g.Block, loop: g.ForEach) -> bool:
    """A zone empties as it is dealt from. A list does not."""
    if type(cards) is g.Builtin and cards.name in _STEADY:
        return all(_is_fixed(each, block, loop) for each in cards.arguments)
    if type(cards) is g.Local and cards.name != loop.name:
        given = [x.value for x in block if type(x) is g.Assign and x.target == cards]
        return bool(given) and all(map(_is_list, given))
    return isinstance(cards, g.Constant | g.Named) or (type(cards) is g.OfKind and not cards.source)


def _is_list(value: g.Expression) -> bool:
    is_copied = type(value) is g.Builtin and value.name in ("shuffled", "contents")
    return is_copied or isinstance(value, g.OfKind | g.Each | g.Items)
