"""`--set` and `--sweep`: a graph with one value changed."""

from __future__ import annotations

import re
from collections.abc import Collection

from msgspec.structs import replace

from questdeck_dsl.spelling import did_you_mean
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import rebuilt, walk

_FLAGS = {"yes": True, "true": True, "no": False, "false": False}
_MOST_LISTED = 12


def changed(graph: g.Graph, mission: str | None, target: str, text: str) -> g.Graph:
    edition = Edition(graph, mission)
    card_id, _, name = target.rpartition(".")
    if card_id in edition.removed:
        raise QuestdeckError(f"`{card_id}` is taken out of this game, so it cannot be changed.")
    if card_id not in edition.cards:
        raise QuestdeckError(
            f"There is no card called `{card_id}`. {_hint(card_id, edition.cards)}"
        )
    card = edition.cards[card_id]
    fields = {"copies": g.Field(card.origin, "copies", "copies", "printed", g.Type("number"))}
    fields |= {f.name: f for f in edition.fields_of(card.kind).values() if f.role == "printed"}
    if name not in fields:
        raise QuestdeckError(f"`{card_id}` has no printed field `{name}`. {_hint(name, fields)}")
    field = fields[name]
    if field.type.name == "list" and field.type.item is not None:
        items = (word.strip() for word in text.split(",") if text != "nothing")
        value: g.Expression = g.Items(
            tuple(_value(edition, target, field.type.item, item) for item in items)
        )
    else:
        value = _value(edition, target, field.type, text)
    if name == "copies":
        _check_copies(graph, card_id, int(text))
    # As `extend` does: a later card with the same id changes the first.
    change = g.Card(
        card.origin, card.id, card.kind, card.title, (g.Property(card.origin, field.id, value),)
    )
    last = edition.layers[-1]
    layers = (replace(x, cards=(*x.cards, change)) if x is last else x for x in graph.layers)
    return replace(graph, layers=tuple(layers))


def with_start(graph: g.Graph, mission: str | None, name: str, text: str) -> g.Graph:
    """With another value for a setting or `value`, or another start for a counter or flag."""
    edition = Edition(graph, mission)
    declared = [*edition.fields.values(), *(f for k in edition.kinds.values() for f in k.fields)]
    declared += (field for story in edition.stories.values() for field in story.variables)
    common = {
        field.id for layer in graph.layers if layer.role == "prelude" for field in layer.fields
    }
    known = [f for f in declared if f.role in ("setting", "state", "value") and f.id not in common]
    fields = [field for field in known if field.name == name]
    if not fields:
        hint = _hint(name, sorted({field.name for field in known}))
        raise QuestdeckError(f"There is no setting, value or counter called `{name}`. {hint}")
    starts = {id(field): _value(edition, name, field.type, text) for field in fields}
    for field in fields:
        low, high = field.low, field.high
        if low is not None and high is not None and not low <= int(text) <= high:
            raise QuestdeckError(f"`{name}` goes from {low} to {high}, so it cannot be {text}.")

    def change(node: g.Node) -> g.Node | None:
        return replace(node, initial=starts[id(node)]) if id(node) in starts else None

    return replace(graph, layers=rebuilt(graph.layers, change))


def _value(edition: Edition, target: str, wanted: g.Type, text: str) -> g.Expression:
    if wanted.name == "number":
        if not re.fullmatch(r"-?[0-9]{1,9}", text):
            raise QuestdeckError(f"`{target}` takes a whole number, not `{text}`.")
        return g.Constant(int(text))
    allowed: dict[str, g.Expression]
    if wanted.name == "flag":
        allowed = {word: g.Constant(flag) for word, flag in _FLAGS.items()}
    elif wanted.name == "thing":
        allowed = {
            key: g.Named(key)
            for key, card in edition.cards.items()
            if wanted.kind in ("", *(kind.id for kind in edition.lineage(card.kind)))
        }
    else:
        allowed = {word: g.Constant(word) for word in wanted.words or (text,)}
    if text not in allowed:
        raise QuestdeckError(f"`{target}` cannot be `{text}`. {_hint(text, allowed)}")
    return allowed[text]


def _check_copies(graph: g.Graph, card: str, copies: int) -> None:
    if not 0 <= copies <= g.MOST_COPIES:
        raise QuestdeckError(f"A card may have 0 to {g.MOST_COPIES:,} copies.")
    if not copies and any(node == g.Named(card) for node in walk(graph.content)):
        raise QuestdeckError(f"Other content names `{card}`, so it needs at least one copy.")


def _hint(word: str, known: Collection[str]) -> str:
    if 0 < len(known) <= _MOST_LISTED:
        return f"Choose from: {', '.join(known)}."
    return did_you_mean(word, known) or "Write it as the content does."
