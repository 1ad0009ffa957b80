"""What the rest of the game settles about a story's condition, in plain words."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_compiler.analysis.reach.atoms import field_key
from questdeck_compiler.analysis.reach.comparisons import parts_of, why_settled
from questdeck_compiler.analysis.ruled.outside import Outside
from questdeck_compiler.analysis.ruled.steps import Lowered
from questdeck_compiler.analysis.ruled.terms import ALWAYS, quantities_in
from questdeck_compiler.analysis.ruled.too_early import Early
from questdeck_runtime.graph import nodes as g


def reasons(lowered: Lowered, early: list[Early], condition: g.Expression) -> Iterator[str]:
    outside, cards = lowered.outside, lowered.around.cards
    titles = [cards[card][0].title for card in outside.readers if card in cards]
    who = titles[0] if len(titles) == len(outside.readers) == 1 else ""
    asked = quantities_in(lowered.written.get(condition, ALWAYS))
    for each in (each for each in early if each.quantity in asked):
        title, line = cards[each.card][0].title, each.giver[1]
        yield f"{title} cannot be had before line {line}, and no play gets there first."
    for part in parts_of(lowered.simple.get(condition, condition)):
        if nowhere := _never_there(outside, part):
            yield nowhere
    for part in parts_of(condition):
        found = [
            why_settled(game.questions, part, names, who or "anyone who can read this")
            for game, names in outside.each_game()
        ]
        if found and all(found) and not _is_worded(outside, part):
            yield found[0]
            if who and isinstance(part, g.Binary) and _is_yours(part.left):
                yield f"Only {who} reads this story."


def _is_yours(node: g.Expression) -> bool:
    return g.Local(g.YOU) in (node, getattr(node, "owner", None))


def _is_worded(outside: Outside, test: g.Expression) -> bool:
    """A message gives the range of a field's number anyway, for that point in the story."""
    if not (isinstance(test, g.Binary) and isinstance(test.left, g.Variable | g.Member)):
        return False
    return outside.values(test.left)[-1][1] < outside.code(g.Constant(None))


def _never_there(outside: Outside, question: g.Expression) -> str:
    match question:
        case g.Builtin("contains", (g.Named(card), source)):
            pass
        case g.Builtin("any", (g.Each(name, source, test),)) if card := _sought(name, test):
            pass
        case _:
            return ""
    zone = source.arguments[0] if isinstance(source, g.Builtin) and source.arguments else source
    if not isinstance(zone, g.Variable | g.Member):
        return ""
    edition, fields = (
        outside.games[0].edition,
        outside.games[0].atoms.fields_called(field_key(zone)),
    )
    if card not in edition.cards or {field.role for field in fields} != {"zone"}:
        return ""
    if any(game.may_lie_in(card, fields[0].id) for game in outside.games):
        return ""
    title = edition.cards[card].title
    return f"Nothing in the game, nor in this story, can put {title} in `{fields[0].name}`."


def _sought(item: str, test: g.Expression | None) -> str:
    """The card that the test picks out, if that is all it does."""
    match test:
        case g.Builtin("same-card", (one, other)) | g.Binary("==", one, other):
            for named, local in ((one, other), (other, one)):
                if isinstance(named, g.Named) and local == g.Local(item):
                    return named.id
    return ""
