"""What one PDF holds, and gathering the parts of a box for it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TypeVar

from msgspec import Struct, field

from questdeck_runtime.graph import nodes as g
from questdeck_site.books.text import Book
from questdeck_site.box.canvas import Studio
from questdeck_site.box.cutouts import MARGIN, Cutout, packed
from questdeck_site.box.kit import Kit
from questdeck_site.box.leaflets import Leaflet, Leaflets
from questdeck_site.box.story_cards import Deck, deck_of
from questdeck_site.catalogue import Catalogue
from questdeck_site.faces import SIZES, Face
from questdeck_site.pdf.layout import PAPERS
from questdeck_site.pdf.selection import Counted
from questdeck_site.pdf.settings import Settings

BOX_PARTS = ("rules", "board", "tokens", "story-cards")

_Card = tuple[Face, Face | None]
_Item = TypeVar("_Item")


class Contents(Struct):
    cards: Counted = field(default_factory=list)
    booklets: list[Book] = field(default_factory=list)
    story_cards: list[_Card] = field(default_factory=list)
    leaflets: list[Leaflet] = field(default_factory=list)
    sheets: dict[str, list[Face]] = field(default_factory=dict)  # whole ones, by part
    tokens: int = 0
    map: Face | None = None  # for the rulebook
    grid: tuple[int, int] = (1, 1)  # the columns and rows of the map's sheets
    origin: g.Origin = ("", 1, 1, 1)  # to blame for a fault in the rules
    box: Leaflets | None = None  # if it is to have a first page

    def __bool__(self) -> bool:
        return any((self.cards, self.booklets, self.story_cards, self.leaflets, self.sheets))


class Box:
    """The parts of one version of a game. With no `mission`, the rulebook is the base game's."""

    def __init__(
        self, catalogue: Catalogue, mission: str | None, stories: Sequence[Book], settings: Settings
    ) -> None:
        self._catalogue, self._stories, self._settings = catalogue, stories, settings
        self._studio = Studio(catalogue, saves_ink=settings.ink_saver)
        self._is_named = mission is not None
        self._kit = self._kit_of(mission)
        self._paper = PAPERS[settings.paper]

    def fill(self, contents: Contents, parts: Collection[str], before: Box | None) -> None:
        """With all that these parts have, or with what differs from `before`."""
        kit, paper = self._kit, self._paper
        if "story-cards" in parts:
            contents.story_cards = _new(self._story_cards, before._story_cards if before else [])
        if "rules" in parts:
            contents.leaflets = _new(self._leaflets, before._leaflets if before else [])
            contents.map, contents.origin = kit.map.whole() if kit.map else None, kit.origin
        sheets: dict[str, list[Face]] = {}
        if "board" in parts:
            tiles = _added(self._tiles, before._tiles if before else [])
            mats = _added(kit.table, before._kit.table if before else [])
            sheets |= {"map": [t.face for t in tiles], "mats": packed(mats, paper[::-1], 0.5)}
            if kit.map and not self._settings.one_sheet:
                contents.grid = kit.map.grid(paper)[:2]
        if "tokens" in parts:
            boards = _added(kit.player_boards, before._kit.player_boards if before else [])
            tokens = _added(kit.tokens, before._kit.tokens if before else [])
            sheets |= {"boards": packed(boards, paper[::-1], 2), "tokens": packed(tokens, paper, 0)}
            contents.tokens = sum(each.copies for each in tokens)
        contents.sheets = {part: faces for part, faces in sheets.items() if faces}

    @cached_property
    def words(self) -> Leaflets:
        return self._words_of(self._kit)

    def _kit_of(self, mission: str | None) -> Kit:
        return Kit(self._studio, mission, SIZES[self._settings.size])

    def _words_of(self, kit: Kit) -> Leaflets:
        own = [deck for deck in self._decks if deck.book.story in kit.edition.stories.values()]
        return Leaflets(kit, own, two_sided=self._settings.duplex)

    @cached_property
    def _decks(self) -> list[Deck]:
        size, bleed = SIZES[self._settings.size], self._settings.bleed
        return [deck_of(book, self._studio, size, bleed) for book in self._stories]

    @property
    def _story_cards(self) -> list[_Card]:
        return [
            card for deck in self._decks for card in deck.cards(two_sided=self._settings.duplex)
        ]

    @property
    def _tiles(self) -> list[Cutout]:
        if self._kit.map is None:
            return []
        if self._settings.one_sheet:
            return [Cutout("", self._kit.map.whole(MARGIN))]
        return list(self._kit.map.tiles(self._paper))

    @property
    def _leaflets(self) -> list[Leaflet]:
        graph, own = self._catalogue.graph, self._kit.mission
        if not graph.has_rules:
            return []
        base = self._words_of(self._kit_of("")) if own else self.words
        missions = [own] * bool(own) if self._is_named else [each.id for each in graph.missions]
        told = (self.words if m == own else self._words_of(self._kit_of(m)) for m in missions)
        sheets = [each.mission_sheet(base, is_whole=not self._is_named) for each in told]
        book = (self.words if self._is_named else base).rulebook()
        return [book, *sheets, *filter(None, [self.words.aid()])]


def _look(item: object) -> object:
    """Without where it is written, which a warning has."""
    if isinstance(item, tuple):
        return tuple(side and side.svg for side in item)
    return item


def _new(now: list[_Item], then: list[_Item]) -> list[_Item]:
    old = set(map(_look, then))
    return [each for each in now if _look(each) not in old]


def _added(now: list[Cutout], then: list[Cutout]) -> list[Cutout]:
    """Every copy of one that looks different, and the added copies of one that does not."""
    old: Counter[str] = Counter()
    for each in then:
        old[each.face.svg] += each.copies
    added = []
    for each in now:
        kept = min(each.copies, old[each.face.svg])
        old[each.face.svg] -= kept
        added += [each._replace(copies=each.copies - kept)] * (each.copies > kept)
    return added
