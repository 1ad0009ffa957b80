"""The map, mats, boards, tokens and story decks of a box, as objects for Tabletop Simulator."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from questdeck_dsl.diagnostics import Diagnostic
from questdeck_runtime.text import counted
from questdeck_site.books.text import books_of
from questdeck_site.box.canvas import Studio, moved
from questdeck_site.box.cutouts import inner, joined
from questdeck_site.box.kit import Kit
from questdeck_site.box.story_cards import Deck, deck_of
from questdeck_site.box.tokens import token_face
from questdeck_site.catalogue import Catalogue
from questdeck_site.exports import deck_sheets
from questdeck_site.exports.tabletop import Images, game_object
from questdeck_site.faces import SIZES, Face, to_png
from questdeck_site.faces.model import MM_PER_INCH

# In the game's units, a poker card is about 3.1 long and a tile's shorter side is 2.
_MM_PER_UNIT, _TILE = SIZES["poker"].height / 3.1, 2.0
_DPI, _TOKEN_DPI = 150, 400
_ROW, _GAP = 24.0, 0.4  # units
_FIRST_SHEET = 1000  # Those of the cards are numbered from 1.

_Object = dict[str, Any]


class BoxObjects:
    """They lie in rows, on the far side of the piles of cards."""

    def __init__(self, kit: Kit, decks: Sequence[Deck]) -> None:
        self._kit, self._decks = kit, decks
        self.problems: list[Diagnostic] = []
        self._sheets = _FIRST_SHEET
        self._x, self._z, self._far = 0.0, 3.0, 3.0

    @property
    def summary(self) -> str:
        kit = self._kit
        counts = {
            "map": int(bool(kit.map)),
            "mat": len(kit.table),
            "player board": len(kit.player_boards),
            "token": sum(each.copies for each in kit.tokens),
            "story deck": len(self._decks),
        }
        return ", ".join(counted(count, name) for name, count in counts.items() if count)

    def __call__(self, images: Images) -> Iterator[_Object]:
        kit = self._kit
        yield from (self._deck(deck, images) for deck in self._decks)
        for token in kit.components.tokens if kit.components and kit.tokens else ():
            face, name = token_face(token, kit.studio), token.name
            made = self._tile(name, face, images, _TOKEN_DPI)
            if token.form == "figure":
                address = made["CustomImage"]["ImageURL"]
                made["Transform"] |= dict.fromkeys(("scaleX", "scaleY", "scaleZ"), 0.5)
                picture = {"ImageURL": address, "ImageSecondaryURL": address}
                made |= {"Name": "Figurine_Custom", "CustomImage": picture}
            if token.copies > 1:
                upright = made["Transform"] | dict.fromkeys(("scaleX", "scaleY", "scaleZ"), 0.4)
                made = game_object("Bag", name, upright) | {
                    "ContainedObjects": [made] * token.copies
                }
            yield made
        if kit.map:
            yield self._tile(kit.studio.catalogue.title, kit.map.whole(), images) | {"Locked": True}
        yield from (self._tile(x.name, x.face, images) for x in (*kit.table, *kit.player_boards))

    def _tile(self, name: str, face: Face, images: Images, dpi: int = _DPI) -> _Object:
        scale = min(face.width, face.height) / _MM_PER_UNIT / _TILE
        shape = {"Type": 0, "Thickness": 0.1, "Stackable": False, "Stretch": True}
        picture = {"ImageURL": self._image("tile", face, images, dpi), "CustomTile": shape}
        return game_object("Custom_Tile", name, self._place(face, scale)) | {
            "ColorDiffuse": {"r": 1.0, "g": 1.0, "b": 1.0},
            "HideWhenFaceDown": False,
            "CustomImage": picture,
        }

    def _deck(self, deck: Deck, images: Images) -> _Object:
        """Face up, with its record card on top. Each card has a back of its own."""
        cards = [(front, back or front) for front, back in deck.cards(two_sided=True)]
        first, names = cards[0][0], deck.card_names
        transform = self._place(first, first.height / SIZES["poker"].height)
        made: list[_Object] = []
        sheets: _Object = {}
        for start in range(0, len(cards), deck_sheets.CARDS_PER_SHEET):
            batch = cards[start : start + deck_sheets.CARDS_PER_SHEET]
            grid = deck_sheets.grid_for(len(batch), first.width, first.height)
            fronts, backs = (
                self._image("story", _sheet(faces, grid), images)
                for faces in zip(*batch, strict=True)
            )
            self._sheets += 1
            sheet = {str(self._sheets): deck_sheets.described(grid, fronts, backs, own_backs=True)}
            sheets |= sheet
            for slot in range(len(batch)):
                card = game_object("Card", f"{deck.book.title} {names[start + slot]}", transform)
                own = {"CardID": self._sheets * 100 + slot, "CustomDeck": sheet}
                made.append(card | own | {"HideWhenFaceDown": False})
        made.reverse()  # The game lists a deck from the card whose back is outermost.
        return game_object("DeckCustom", deck.book.title, transform) | {
            "HideWhenFaceDown": False,
            "DeckIDs": [card["CardID"] for card in made],
            "CustomDeck": sheets,
            "ContainedObjects": made,
        }

    def _image(self, stem: str, face: Face, images: Images, dpi: float = _DPI) -> str:
        self.problems += face.problems
        dpi = min(dpi, deck_sheets.LONGEST_SIDE * MM_PER_INCH / max(face.width, face.height))
        return images.add(stem, to_png(face, dpi))

    def _place(self, face: Face, scale: float) -> _Object:
        width, depth = (max(side / _MM_PER_UNIT, 1) for side in (face.width, face.height))
        if self._x and self._x + width > _ROW:
            self._x, self._z = 0, self._far + _GAP
        x, z = self._x + width / 2, self._z + depth / 2
        self._x, self._far = self._x + width + _GAP, max(self._far, self._z + depth)
        where = {"posX": round(x, 3), "posY": 1.0, "posZ": round(z, 3)}
        size = {"scaleX": round(scale, 3), "scaleY": 1.0, "scaleZ": round(scale, 3)}
        return where | {"rotX": 0.0, "rotY": 180.0, "rotZ": 0.0} | size


def box_objects(catalogue: Catalogue, mission: str | None, size: str) -> BoxObjects | None:
    """None if the game has nothing but cards. With no `mission`, it has every story."""
    studio, card = Studio(catalogue), SIZES[size]
    decks = [deck_of(book, studio, card) for book in books_of(catalogue, mission)]
    found = BoxObjects(Kit(studio, mission, card), decks)
    return found if found.summary else None


def _sheet(faces: Sequence[Face], grid: deck_sheets.Grid) -> Face:
    width, height = faces[0].width, faces[0].height
    spots = (divmod(slot, grid.columns) for slot in range(len(faces)))
    body = "".join(
        moved(inner(face), complex(column * width, row * height))
        for face, (row, column) in zip(faces, spots, strict=True)
    )
    return joined(width * grid.columns, height * grid.rows, body, faces)
