"""Every card of a project as it is printed: the one list that faces, pages and tables read."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from questdeck_compiler.english import card_lines
from questdeck_compiler.english.descriptions import described, printed
from questdeck_compiler.english.pieces import Line, Words, plain, spaced, words
from questdeck_compiler.english.rule_notes import RuleNotes
from questdeck_compiler.lower.properties import EVERY_CARD_HAS
from questdeck_compiler.types import plain_name
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.terms import Speech

Plain = bool | int | str | None


class Value(Struct, frozen=True):
    """One printed field. `items` has one entry, or any number for a list; a card is its id."""

    name: str
    type: g.Type
    items: tuple[Plain, ...]
    shown: tuple[str, ...]  # each item in words: a card's title, `yes`, `no`
    is_default: bool = False
    spoken: str = ""  # the name in the catalogue's language
    formatted: tuple[Words, ...] = ()  # `shown` again, if it has markup

    @property
    def label(self) -> str:
        return (self.spoken or spaced(self.name)).capitalize()

    @property
    def text(self) -> str:
        return ", ".join(self.shown)

    @property
    def words(self) -> tuple[Words, ...]:
        return self.formatted or tuple(map(words, self.shown))


class Entry(Struct, frozen=True):
    """A card. One that a mission changes has an entry of its own for that mission."""

    key: str  # the id, after `mission/` if a mission adds or changes the card
    id: str
    title: str
    kind: str
    kinds: tuple[str, ...]  # the most general first, ending in `kind`
    origin: g.Origin
    mission: str = ""
    values: tuple[Value, ...] = ()  # in the kind's order, without those that hold nothing
    lines: tuple[Line, ...] = ()  # the generated rules text
    flavour_words: tuple[Words, ...] = ()
    ruling_words: tuple[Words, ...] = ()
    copies: int = 1
    number: str = ""
    art: str = ""  # as written, and not yet known to be safe
    source: str = ""
    back: str = ""  # the kind whose back it has
    kind_names: tuple[str, ...] = ()  # `kinds` as they are read, in the catalogue's language
    is_piece: bool = False  # a space, marker or token, which no deck holds

    @property
    def text(self) -> str:
        return "\n".join(map(str, self.lines))

    @property
    def flavour(self) -> tuple[str, ...]:
        return tuple(map(plain, self.flavour_words))

    @property
    def rulings(self) -> tuple[str, ...]:
        return tuple(map(plain, self.ruling_words))


class Catalogue:
    """`root` is the project's folder, for art and templates; a built graph has none.

    `bases` has the folders of the rulesets that it builds on, by name and the nearest first.
    """

    def __init__(
        self,
        graph: g.Graph,
        *,
        title: str = "",
        description: str = "",
        root: Path | None = None,
        bases: Mapping[str, Path] | None = None,
        language: str = "en",
    ) -> None:
        self.graph = graph
        self.title = title or graph.name
        self.description = description
        self.root = root
        self._bases = bases or {}
        self.roots = (root, *self._bases.values()) if root else ()
        self.language = language
        self.speech = Speech(graph.translation)
        self._editions: dict[str, Edition] = {}

    def root_of(self, origin: g.Origin) -> Path | None:
        """The folder from which a line names its files."""
        ruleset, colon, _ = origin[0].partition(":")
        return self._bases.get(ruleset, self.root) if colon else self.root

    def edition(self, mission: str = "") -> Edition:
        if mission not in self._editions:
            self._editions[mission] = Edition(self.graph, mission or None)
        return self._editions[mission]

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        """The base game's cards, then each mission's, by id."""
        made: list[Entry] = []
        for mission in self._homes:
            edition = self.edition(mission)
            own = {card.id for x in edition.layers if x.home == mission for card in x.cards}
            values, ids = _Values(edition), sorted(own - edition.removed.keys())
            made += (self._entry(card, mission, values.of(edition.cards[card])) for card in ids)
        return tuple(made)

    @cached_property
    def by_key(self) -> dict[str, Entry]:
        return {entry.key: entry for entry in self.entries}

    def find(self, card: str, mission: str = "") -> Entry | None:
        """The card as the mission has it, unless it is taken out."""
        if mission in self._homes and card in self.edition(mission).removed:
            return None
        versions = (self.by_key.get(f"{home}/{card}") for home in self._homes.get(mission, ()))
        return next(filter(None, versions), None) or self.by_key.get(card)

    @cached_property
    def _homes(self) -> dict[str, list[str]]:
        """For the base game and for each mission, the missions whose cards it has."""
        return {"": [], **{each.id: self.graph.lineage(each.id) for each in self.graph.missions}}

    def rule_of(self, phrase: str, mission: str = "") -> str:
        """The id of the rule that an action, definition or moment belongs to, if any."""
        edition = self.edition(mission)
        if phrase in edition.moments:
            return edition.moments[phrase].rule
        versions = edition.procedures.get(phrase, ())
        return next((each.rule for each in reversed(versions) if each.rule), "")

    def in_mission(self, mission: str) -> list[Entry]:
        return [entry for entry in self.entries if self.find(entry.id, mission) is entry]

    @cached_property
    def _rule_notes(self) -> RuleNotes:
        return RuleNotes(self.graph)

    def _entry(self, card_id: str, mission: str, values: list[Value]) -> Entry:
        edition = self.edition(mission)
        card = edition.cards[card_id]
        lineage = edition.lineage(card.kind)
        common = {each.name: each.shown for each in values if each.name in EVERY_CARD_HAS}
        declared = edition.fields_of(card.kind) if common else {}
        kinds = tuple(plain_name(kind.id) for kind in lineage)
        copies = "".join(common.get("copies", ()))
        back = next((kind for kind in reversed(lineage) if kind.own_back), lineage[0])
        return Entry(
            key=f"{mission}/{card.id}" if mission else card.id,
            id=card.id,
            title=card.title,
            kind=kinds[-1],
            kinds=kinds,
            kind_names=tuple(map(self.speech.name, kinds)),
            origin=card.origin,
            mission=mission,
            values=tuple(
                each
                for each in values
                if each.name not in EVERY_CARD_HAS
                or (each.name in declared and each.name != "copies")
            ),
            lines=(
                *card_lines(edition, card.behaviour, card),
                *self._rule_notes.lines(card.id, mission or None),
            ),
            flavour_words=described(card.flavour, edition),
            ruling_words=next((each.words for each in values if each.name == "ruling"), ()),
            copies=int(copies) if copies.isdecimal() else 1,
            number=", ".join(common.get("number", ())),
            art="".join(common.get("art", ())),
            source=", ".join(common.get("source", ())),
            back=plain_name(back.id),
            is_piece=self.graph.has_rules and "piece" in kinds,
        )


class _Values:
    """Cards share each `Value`, since most recur across a large set."""

    def __init__(self, edition: Edition) -> None:
        self._edition = edition
        self._made: dict[object, Value | None] = {}
        self._printed: dict[str, dict[str, g.Field]] = {}

    def of(self, card: g.Card) -> list[Value]:
        kind, made = card.kind, self._made
        if kind not in self._printed:
            fields = self._edition.fields_of(kind)
            self._printed[kind] = {k: f for k, f in fields.items() if f.role == "printed"}
        fields, stated = self._printed[kind], {each.name: each for each in card.properties}
        found = []
        for name, each in (dict.fromkeys(fields) | stated).items():
            value, texts = (each.value, each.formatted) if each else (None, ())
            # `yes` equals 1.
            key = kind, name, value, texts, type(value) is g.Constant and type(value.value) is bool
            if key not in made:
                made[key] = self._value(name, fields.get(name), value, texts)
            if shared := made[key]:
                found.append(shared)
        return found

    def _value(
        self,
        key: str,
        field: g.Field | None,
        stated: g.Expression | None,
        texts: tuple[g.Text, ...],
    ) -> Value | None:
        value, edition = stated or (field.initial if field else None), self._edition
        items = [
            item
            for item in (value.items if isinstance(value, g.Items) else (value,))
            if isinstance(item, g.Named)
            or (isinstance(item, g.Constant) and item.value is not None)
        ]
        if not items:
            return None
        formatted = tuple(printed(t, edition) for t in texts) if len(texts) == len(items) else ()
        return Value(
            name=field.name if field else key,
            type=field.type if field else g.Type("any"),
            items=tuple(i.id if isinstance(i, g.Named) else i.value for i in items),
            shown=tuple(map(plain, formatted)) or tuple(_shown(i, edition) for i in items),
            formatted=formatted,
            is_default=stated is None,
            spoken=edition.speech.name(field.name if field else key),
        )


def _shown(item: g.Constant | g.Named, edition: Edition) -> str:
    if isinstance(item, g.Named):
        named = edition.cards.get(item.id) or edition.stories.get(item.id.removeprefix("story:"))
        return named.title if named else item.id
    if isinstance(item.value, bool):
        return edition.speech.fixed("yes") if item.value else edition.speech.fixed("no")
    return str(edition.speech.value(item.value))
