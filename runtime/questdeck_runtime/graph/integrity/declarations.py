"""The stack of layers, and the kinds, cards, fields and boards in each."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.display import DESCRIPTION, SCORE
from questdeck_runtime.graph.edition import Edition

# What the interpreter itself looks for in a game with rules.
_PRELUDE_KINDS = ("player", "story", "chapter")
_PRELUDE_ACTIONS = (
    *("play the game", "try <story> alone", DESCRIPTION, SCORE),
    *("whoever <player> plays", "whoever may read <story>", "whoever may rehearse <story>"),
    *(
        "the top level",
        "what a rehearsal assumes",
        "rehearse <story> with <thing> at level <number>",
    ),
)
_PRELUDE_FIELDS = ("active-player", "turn-number", "winners", "game-over")


def stack_damage(graph: g.Graph) -> Iterator[str]:
    if len({layer.id for layer in graph.layers}) < len(graph.layers):
        yield "two layers have the same id"
    preludes = [layer for layer in graph.layers if layer.role == "prelude"]
    if preludes != list(graph.layers[:1] if graph.has_rules else ()):
        yield "a prelude is its first layer if it has a ruleset, and is nowhere else"
    for prelude in preludes:
        declared = {kind.id for kind in prelude.kinds} | {field.id for field in prelude.fields}
        declared |= {procedure.id for procedure in prelude.procedures}
        for name in (*_PRELUDE_KINDS, *_PRELUDE_ACTIONS, *_PRELUDE_FIELDS):
            if name not in declared:
                yield f"its prelude lacks `{name}`"
    missions = {"", *(layer.id for layer in graph.missions)}
    earlier: set[tuple[str, str]] = set()
    for layer in graph.layers:
        if layer.base and not (layer.home == layer.id or layer.role == "tests"):
            yield f"`{layer.id}` has a base, but is no mission"
        if layer.base and (layer.role, layer.base) not in earlier:
            yield f"`{layer.id}` is based on `{layer.base}`, which does not come before it"
        if layer.role == "extension" and ("mission", layer.mission) not in earlier:
            yield f"`{layer.id}` extends a mission that does not come before it"
        earlier.add((layer.role, layer.id))
        if layer.role == "tests" and layer.mission not in missions:
            yield f"the tests `{layer.id}` are for a mission that it does not have"
        if layer.players and not 1 <= layer.players[0] <= layer.players[1] <= g.MOST_PLAYERS:
            yield f"`{layer.id}` is for an impossible number of players"
        if not graph.has_rules and (layer.role != "project" or layer.fields or layer.procedures):
            yield f"`{layer.id}` has rules, but there is no ruleset"
        for story in layer.stories:
            if story.faulty:
                yield f"the story `{story.id}` is marked as having errors"
            if not (graph.has_rules or story.stands_alone):
                yield f"the story `{story.id}` needs a ruleset, and there is none"


def declaration_damage(layer: g.Layer, edition: Edition) -> Iterator[str]:
    boards = (board.kind for board in layer.boards)
    named = (layer.you, *(kind.parent for kind in layer.kinds))
    for name in (*filter(None, named), *boards, *(card.kind for card in layer.cards)):
        if name not in edition.kinds:
            yield f"`{layer.id}` names a kind `{name}` that it does not have"
    for kind in layer.kinds:
        if _has_no_first_ancestor(kind, edition):
            yield f"the kind `{kind.id}` descends from itself, or from a kind that is gone"
    for board in layer.boards:
        for place in (end for border in board.borders for end in (border.start, border.end)):
            if place not in edition.cards:
                yield f"the board names a place `{place}` that it does not have"
    for removal in layer.removals:
        if removal.id not in edition.cards:
            yield f"`{layer.id}` removes a card `{removal.id}` that it does not have"
    for card in layer.cards:
        if not all(_is_a_count(each.value) for each in card.properties if each.name == "copies"):
            yield f"the card `{card.id}` has an impossible number of copies"
    for procedure in layer.procedures:
        if len({len(each.signature.parameters) for each in edition.procedures[procedure.id]}) > 1:
            yield f"`{procedure.id}` is replaced by a phrase with other holes"
    for field in layer.fields:
        if field.role == "printed":
            yield f"`{field.name}` is printed, but on no kind of card"
    held = (*(kind.fields for kind in layer.kinds), *(story.variables for story in layer.stories))
    for field in (field for fields in (layer.fields, *held) for field in fields):
        if (field.low is None) != (field.high is None) or (field.low or 0) > (field.high or 0):
            yield f"`{field.name}` has impossible bounds"
        if field.role == "zone" and field.type.name != "zone":
            yield f"`{field.name}` is a zone, but its type is not"
        is_default_count = field.id == "copies" and field.role == "printed" and field.initial
        if is_default_count and not _is_a_count(field.initial):
            yield "a kind has an impossible number of copies"
        if field.role == "value" and field.initial is None:
            yield f"`{field.name}` is worked out, but has no formula"


def _has_no_first_ancestor(kind: g.Kind, edition: Edition) -> bool:
    name, met = kind.id, set()
    while name in edition.kinds and name not in met:
        met.add(name)
        name = edition.kinds[name].parent
    return bool(name) or not kind.id


def _is_a_count(value: g.Expression | None) -> bool:
    count = value.value if isinstance(value, g.Constant) else None
    return type(count) is int and 0 <= count <= g.MOST_COPIES
