"""What the rules of a game, or of its missions, say about a card by name."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.pieces import (
    Line,
    Words,
    joined,
    plain,
    sliced,
    unlinked,
    words,
)
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import walk


class RuleNotes:
    """A rule that has a card's title is quoted whole. Any other whose title or lines name the
    card is quoted for the sentences that have the card's title.
    """

    def __init__(self, graph: g.Graph) -> None:
        self._graph = graph
        self._notes: dict[str, list[tuple[g.Layer, Words]]] = defaultdict(list)
        self._titles = {layer.id: layer.title or layer.id for layer in graph.missions}
        self._versions = {(x.home, card.id) for x in graph.content if x.home for card in x.cards}
        for layer in graph.content:
            if any(rule.description for rule in layer.rules):
                self._read(layer)

    def lines(self, card: str, mission: str | None) -> Iterator[Line]:
        """Also the notes of each mission that is played with this version of the card."""
        by_layer: dict[str, list[Words]] = defaultdict(list)
        for layer, note in self._notes.get(card, ()):
            is_played = layer.home in self._graph.lineage(mission)
            is_own = (layer.home, card) in self._versions
            if not layer.home or (is_played and is_own):
                by_layer[""].append(note)
            elif is_played or not (is_own or (mission and mission not in self._bases(layer))):
                by_layer[f"{self._titles[layer.home]}: "].append(note)
        for heading, notes in by_layer.items():
            yield Line(0, words(heading, joined(notes, " ")))

    def _bases(self, layer: g.Layer) -> list[str]:
        return self._graph.lineage(layer.home)[1:]

    def _read(self, layer: g.Layer) -> None:
        edition = Edition(self._graph, layer.home or None)
        phrasing = Phrasing(edition)
        titles = {
            key: _bare(card.title)
            for key, card in edition.cards.items()
            if card.title and all(kind.id != "piece" for kind in edition.lineage(card.kind))
        }
        procedures = defaultdict(list)
        for procedure in layer.procedures:
            procedures[procedure.rule].append(procedure)
        for rule in (each for each in layer.rules if each.description):
            prose = unlinked(joined([phrasing.text(each.text) for each in rule.description], " "))
            code = walk((rule.behaviour, *(each.body for each in procedures[rule.id])))
            named = {each.id for each in code if isinstance(each, g.Named)}
            for key, title in titles.items():
                if title == _bare(rule.title):
                    if not _uses(edition.cards[key], procedures[rule.id]):
                        self._notes[key].append((layer, prose))
                elif key in named or title in rule.title:
                    longer = [each for each in titles.values() if title in each and each != title]
                    self._notes[key] += ((layer, each) for each in _naming(prose, title, longer))


def _uses(card: g.Card, phrases: list[g.Procedure]) -> bool:
    """If so, the card's own text already says what their rule does."""
    called = {each.procedure for each in walk(card.behaviour) if isinstance(each, g.Call)}
    return any(each.id in called for each in phrases)


def _bare(title: str) -> str:
    return title.removeprefix("The ")


def _naming(prose: Words, title: str, longer: list[str]) -> Iterator[Words]:
    """The sentences that have the title, and not only as a part of a `longer` one."""
    start = 0
    for sentence in re.split(r"(?<=[.!?]) (?=[^a-z])", plain(prose)):
        rest = sentence
        for other in longer:
            rest = rest.replace(other, "")
        if re.search(rf"(?<!\w){re.escape(title)}(?!\w)", rest):
            yield sliced(prose, start, start + len(sentence))
        start += len(sentence) + 1
