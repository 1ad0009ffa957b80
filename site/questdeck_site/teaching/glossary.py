"""What the words of a game mean, for players."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from questdeck_compiler.english.idioms import CardPhrasing
from questdeck_compiler.english.pieces import Words, sentence, unlinked
from questdeck_compiler.types import plain_name
from questdeck_runtime.graph import nodes as g
from questdeck_site.catalogue import Catalogue, Entry
from questdeck_site.teaching.guide import for_players, steps_of
from questdeck_site.teaching.lessons import Lessons
from questdeck_site.teaching.trials import Trials


class Word(Struct, frozen=True):
    text: str
    meaning: tuple[Words, ...]
    rule: g.Rule | None = None
    mission: str = ""  # that brings it in
    kind: str = ""  # of the cards that it names
    cards: int = 0  # of that kind

    @property
    def key(self) -> str:
        return self.text.casefold()


class Glossary:
    """From `teach term` blocks, keywords and kinds, in that order of preference.

    `trials` are by mission, with "" for the base game.
    """

    def __init__(self, catalogue: Catalogue, trials: Mapping[str, Trials]) -> None:
        self._catalogue = catalogue
        self._counts = Counter(name for entry in catalogue.entries for name in entry.kinds)
        self._printed = {
            piece.phrase
            for entry in catalogue.entries
            for line in entry.lines
            for piece in line.words
        }
        found: dict[tuple[str, str], Word] = {}
        for each in trials.values():
            kinds = {word.key: word for word in self._kinds(each)}
            for word in (*self._taught(each), *self._keywords(each), *kinds.values()):
                if word.meaning and (word.rule or (word.key, "") not in found):
                    kind = kinds.get(word.key, word)
                    word = replace(word, kind=kind.kind, cards=kind.cards)
                    found.setdefault((word.key, word.mission), word)
        self.words = [found[key] for key in sorted(found)]
        self._by_key = {word.key: word for word in reversed(self.words)}
        longest = sorted(self._by_key, key=len, reverse=True)
        self._pattern = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, longest))})s?(?!\w)")

    def on(self, entry: Entry) -> list[Word]:
        """Those that the card prints, each by its first entry."""
        if not self.words:
            return []
        printed = "\n".join((*entry.kind_names, *(v.label for v in entry.values), entry.text))
        keys = sorted({*self._pattern.findall(printed.casefold())})
        return [self._by_key[key] for key in keys]

    def _taught(self, trials: Trials) -> Iterator[Word]:
        edition, lessons = trials.edition, Lessons(trials.edition)
        taught = lessons.anywhere("term")
        for key in sorted(self._printed):
            phrase = edition.procedures.get(key, [None])[-1] or edition.moments.get(key)
            taught += lessons.term_for(phrase) if phrase else ()
        for each in taught:
            for step in steps_of([each], trials):
                yield Word(step.title, step.paragraphs, step.rule, each.layer.home)

    def _keywords(self, trials: Trials) -> Iterator[Word]:
        phrasing = CardPhrasing(trials.edition)
        for layer in trials.edition.layers:
            for field in (field for kind in layer.kinds for field in kind.fields):
                keyword = g.Member(g.Local(g.YOU), field.id)
                if phrasing.is_keyword(keyword) and (reminder := phrasing.reminder(keyword)):
                    name = phrasing.speech.name(field.name).title()
                    yield Word(name, (sentence(unlinked(reminder)),), mission=layer.home)

    def _kinds(self, trials: Trials) -> Iterator[Word]:
        for layer in trials.edition.layers:
            for kind in layer.kinds:
                name = plain_name(kind.id)
                if self._counts[name] and kind.origin == trials.edition.kinds[kind.id].origin:
                    told = (for_players(trials.words(each.text)) for each in kind.description)
                    meaning = () if layer.role == "prelude" else tuple(filter(None, told))
                    text = trials.edition.speech.name(name).capitalize()
                    yield Word(text, meaning, None, layer.home, name, self._counts[name])
