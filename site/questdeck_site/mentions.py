"""Where each card comes from and what refers to it, read from the graph."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from questdeck_compiler.analysis.reach.whole_game import reach
from questdeck_compiler.english.pieces import spaced
from questdeck_compiler.types import plain_name
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_site.books.text import chapter_name, chapter_numbers
from questdeck_site.catalogue import Catalogue, Entry
from questdeck_site.missions import whole_layers
from questdeck_site.providers import Providers

Sort = Literal["deck", "mission", "card", "kind", "story", "rule", "phrase"]
_ORDER = get_args(Sort)


class Mention(Struct, frozen=True):
    """Something that names a card. One that `provides` it can hand it out or put it in play."""

    sort: Sort
    id: str
    title: str
    mission: str = ""
    detail: str = ""  # the field, or the title of the chapter, that names the card
    chapter: str = ""  # its label
    provides: bool = False
    is_spoiler: bool = False


class Mentions:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._spoken = catalogue.speech.name
        self._found: dict[str, dict[Mention, bool]] = defaultdict(dict)
        self._providers: dict[str, Providers] = {}
        self._add_decks()
        for layer in whole_layers(catalogue.graph):
            mission = layer.id if layer.role == "mission" else ""
            for mention, nodes in self._sources(layer, mission):
                self._add(replace(mention, mission=mission), nodes)

    def of(self, entry: Entry) -> list[Mention]:
        """A mission's card is not mentioned by the other missions."""
        found = (
            replace(mention, provides=provides)
            for mention, provides in self._found.get(entry.id, {}).items()
            if (not (entry.mission and mention.mission) or self._share_cards(entry, mention))
            and (mention.sort, mention.id) != ("card", entry.id)
        )
        return sorted(found, key=lambda each: (each.mission, _ORDER.index(each.sort), each.id))

    def _share_cards(self, entry: Entry, mention: Mention) -> bool:
        lineage = self._catalogue.graph.lineage
        return mention.mission in lineage(entry.mission) or entry.mission in lineage(
            mention.mission
        )

    def _add(self, mention: Mention, nodes: object) -> None:
        mission = mention.mission
        if mission not in self._providers:
            self._providers[mission] = Providers(self._catalogue.edition(mission))
        for node in walk(nodes):
            if isinstance(node, g.Named):
                self._found[node.id].setdefault(mention, False)
            elif isinstance(node, g.Call | g.Builtin):
                for card in self._providers[mission].cards_provided(node):
                    self._found[card][mention] = True

    def _sources(self, layer: g.Layer, mission: str) -> Iterator[tuple[Mention, object]]:
        edition = self._catalogue.edition(mission)
        for card in (each for each in layer.cards if each.id not in edition.removed):
            yield from self._parts(Mention("card", card.id, edition.cards[card.id].title), card)
        for kind in layer.kinds:
            name = plain_name(kind.id)
            yield Mention("kind", name, self._spoken(name)), kind
        for story in layer.stories:
            told = Mention("story", story.id, story.title)
            yield from self._parts(told, story, is_spoiler=True)
            numbers = chapter_numbers(story)
            for chapter in story.chapters:
                detail = chapter_name(numbers[chapter.label], chapter.title, edition.speech)
                yield replace(told, detail=detail, chapter=chapter.label, is_spoiler=True), chapter
        for rule in layer.rules:
            yield Mention("rule", rule.id, rule.title or rule.id), rule
        for procedure in layer.procedures:
            if credited := edition.rules.get(procedure.rule):
                yield Mention("rule", credited.id, credited.title or credited.id), procedure.body
            elif mission:
                yield Mention("mission", mission, layer.title or mission), procedure.body
            else:
                yield Mention("phrase", procedure.id, spaced(procedure.id)), procedure.body
        if mission:
            yield Mention("mission", mission, layer.title or mission), layer.fields

    def _add_decks(self) -> None:
        """The face-down piles, on the table or the board, that can hold each card."""
        graph = self._catalogue.graph
        missions = [layer.id for layer in graph.missions] or [""]
        held: dict[tuple[str, str], set[str]] = defaultdict(set)
        for mission in missions if graph.has_rules else ():
            found = reach(graph, mission or None)
            for pile in found.flow.piles.values() if found.complete else ():
                if pile.field.visibility == "hidden":
                    for card, bit in found.atoms.things.items():
                        if pile.cards & bit:
                            held[card, pile.field.name].add(mission)
        for (card, deck), within in held.items():
            for mission in [""] if within == set(missions) else sorted(within):
                self._found[card][
                    Mention("deck", deck, self._spoken(deck).capitalize(), mission)
                ] = True

    def _parts(
        self, mention: Mention, owner: g.Card | g.Story, *, is_spoiler: bool = False
    ) -> Iterator[tuple[Mention, object]]:
        for each in owner.properties:
            if not isinstance(each.value, g.Constant):
                yield replace(mention, detail=self._spoken(each.name)), each
        yield replace(mention, is_spoiler=is_spoiler), owner.behaviour
