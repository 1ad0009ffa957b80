"""Finds the words that a project's generated text needs, by generating all of it once."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_compiler.english import card_lines
from questdeck_compiler.english.cards import headed
from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.pieces import Line, words
from questdeck_compiler.lower.properties import EVERY_CARD_HAS
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import declared
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.terms import Speech


class TermCollector(Speech):
    """An empty translation that records every term that is looked up in it."""

    def __init__(self, graph: g.Graph) -> None:
        super().__init__(g.Translation(""))
        self.terms: dict[tuple[g.TermSort, str], None] = {}
        self.phrases: set[str] = set()
        for mission in ("", *(layer.id for layer in graph.missions)):
            edition = Edition(graph, mission or None)
            edition.speech = self
            for layer in (each for each in edition.layers if each.home == mission):
                self._names(layer)
                lines = _lines(layer, edition)
                self.phrases.update(piece.phrase for line in lines for piece in line.words)

    def look_up(self, sort: g.TermSort, source: str) -> str:
        self.terms[sort, source] = None
        return source

    def _names(self, layer: g.Layer) -> None:
        for kind in layer.kinds:
            self.name(kind.id)
        for field in (*layer.fields, *(each for kind in layer.kinds for each in kind.fields)):
            self.name(field.name)
        for card in layer.cards:
            for stated in card.properties:
                if stated.name not in EVERY_CARD_HAS:
                    self.name(stated.name)
        for story in layer.stories:
            for name in [v.name for v in declared(story)] + [p.name for p in story.properties]:
                self.name(name)


def _lines(layer: g.Layer, edition: Edition) -> Iterator[Line]:
    for card in (edition.cards[each.id] for each in layer.cards):
        yield from card_lines(edition, card.behaviour, card)
    for owners in (layer.kinds, layer.stories):
        for owner in owners:
            yield from card_lines(edition, owner.behaviour)
    for story in layer.stories:
        for chapter in () if story.faulty else story.chapters:
            yield from headed(words("-"), chapter.body, Phrasing(edition))
