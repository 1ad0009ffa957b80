"""A graph's layers merged into the one set of declarations that a game is played with."""

from __future__ import annotations

from msgspec.structs import replace

from questdeck_runtime.errors import PlayError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.terms import Speech


class Edition:
    """The layers that one mission is played with; later layers win.

    `tests` names a layer of tests, whose cards and stories then join the game. A card that is
    `removed` stays among the `cards`, with no copies, since lines that never run may name it.
    """

    def __init__(self, graph: g.Graph, mission: str | None = None, tests: str = "") -> None:
        missions = [layer.id for layer in graph.missions]
        if mission is not None and mission not in missions:
            known = f"The missions are: {', '.join(missions)}." if missions else "It has none."
            raise PlayError(f"{graph.name} has no mission called `{mission}`. {known}")
        self.mission = mission
        self.layers = graph.layers_of(mission, tests)
        self.speech = Speech(graph.translation)
        self.you = "player"
        self.players = (1, 1)
        self.kinds: dict[str, g.Kind] = {}
        self.cards: dict[str, g.Card] = {}
        self.stories: dict[str, g.Story] = {}
        self.fields: dict[str, g.Field] = {}
        self.moments: dict[str, g.Moment] = {}
        self.rules: dict[str, g.Rule] = {}
        # Oldest first: the last is in force, and `as usual` runs the one before the caller.
        self.procedures: dict[str, list[g.Procedure]] = {}
        self.borders: list[g.Border] = []
        self.board_kind = ""
        for layer in self.layers:
            self._add(layer)
        self.removed = {each.id: each for layer in self.layers for each in layer.removals}
        for key in self.removed.keys() & self.cards.keys():
            self.cards[key] = _without_copies(self.cards[key], self.removed[key])

    def _add(self, layer: g.Layer) -> None:
        self.you = layer.you or self.you
        self.players = layer.players or self.players
        for kind in layer.kinds:
            old = self.kinds.get(kind.id)
            self.kinds[kind.id] = _extended_kind(old, kind) if old else kind
        for card in layer.cards:
            before = self.cards.get(card.id)
            self.cards[card.id] = _changed_card(before, card) if before else card
        self.stories |= {story.id: story for story in layer.stories}
        self.fields |= {field.id: field for field in layer.fields}
        self.moments |= {moment.id: moment for moment in layer.moments}
        self.rules |= {rule.id: rule for rule in layer.rules}
        for procedure in layer.procedures:
            self.procedures.setdefault(procedure.id, []).append(procedure)
        for board in layer.boards:
            self.board_kind = board.kind
            self.borders += board.borders

    def heading(self, story: g.Story | None) -> str:
        """The title of a story that is played alone, or else of the game and its mission."""
        headed = [
            layer
            for layer in self.layers
            if layer.role == "ruleset" or (layer.role, layer.id) == ("mission", self.mission)
        ]
        return ": ".join(each.title or each.id for each in ([story] if story else headed))

    def lineage(self, kind: str) -> list[g.Kind]:
        """The kind and those it descends from, the most general first."""
        line: list[g.Kind] = []
        while kind and len(line) <= len(self.kinds):
            line.insert(0, self.kinds[kind])
            kind = line[0].parent
        return line

    def fields_of(self, kind: str) -> dict[str, g.Field]:
        return {field.id: field for each in self.lineage(kind) for field in each.fields}


def _joined(first: g.Behaviour, second: g.Behaviour) -> g.Behaviour:
    return g.Behaviour(first.triggers + second.triggers, first.modifiers + second.modifiers)


def _extended_kind(old: g.Kind, new: g.Kind) -> g.Kind:
    fields = {field.id: field for field in old.fields + new.fields}
    behaviour = _joined(old.behaviour, new.behaviour)
    return replace(old, fields=tuple(fields.values()), behaviour=behaviour)


def _without_copies(card: g.Card, removal: g.Removal) -> g.Card:
    none = g.Property(removal.origin, "copies", g.Constant(0))
    return _changed_card(card, g.Card(removal.origin, card.id, card.kind, "", (none,)))


def _changed_card(old: g.Card, new: g.Card) -> g.Card:
    properties = {each.name: each for each in old.properties + new.properties}
    return replace(
        old,
        properties=tuple(properties.values()),
        flavour=new.flavour or old.flavour,
        behaviour=_joined(old.behaviour, new.behaviour),
    )
