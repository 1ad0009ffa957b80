"""A saved object for Tabletop Simulator, with the images that it names."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, groupby
from pathlib import Path
from typing import Any

from msgspec import Struct

from questdeck_compiler.english.pieces import Words, plain, spaced
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.text import digest
from questdeck_site.addresses import file_name
from questdeck_site.catalogue import Entry
from questdeck_site.exports import deck_sheets
from questdeck_site.exports.deck_sheets import CARDS_PER_SHEET
from questdeck_site.exports.drawing import PRINT_DPI, Drawings, Report
from questdeck_site.faces import SIZES

MOST_CARDS = 20_000  # counting copies, each of which is an object in the file
_PILES_IN_A_ROW = 8
_PILE_SPACING = (3.0, 4.0)  # in the game's units, for poker cards
# The game reads these as styles and as translations in a name or a description.
_TAG_START = re.compile(r"\[(?=url=|[^\s\[\]]+\])|\{(?=[\w-]+\})", re.IGNORECASE)

_Object = dict[str, Any]


class Saved(Struct, frozen=True):
    file: str
    cards: int
    piles: int
    sheets: int


class _Placed(Struct, frozen=True):
    entry: Entry
    card_id: int  # a hundred times the sheet's number, plus the slot
    sheet: dict[str, _Object]


def write_saved_object(
    drawings: Drawings,
    entries: Sequence[Entry],
    folder: Path,
    report: Report,
    *,
    address: str,
    missions_apart: bool,
    more: Callable[[Images], Iterable[_Object]] | None = None,
) -> Saved:
    """`address` is where the game will find the files of `folder`. `more` makes other objects."""
    entries = [entry for entry in entries if entry.copies]
    cards = sum(entry.copies for entry in entries)
    if not cards and not more:
        raise QuestdeckError("Each of these cards has `copies: 0`, so there is no deck to make.")
    if cards > MOST_CARDS:
        raise QuestdeckError(
            f"With their copies these are {cards:,} cards, and a saved object may have "
            f"{MOST_CARDS:,}. Pick fewer with --only."
        )
    piles: dict[tuple[str, bool, str], list[Entry]] = {}
    for entry in entries:
        mission = entry.mission if missions_apart else ""
        piles.setdefault((mission, entry.is_piece, drawings.back_name(entry)), []).append(entry)

    images = Images(folder, address)
    sheets = _Sheets(drawings, images, report, len(entries))
    scale = round(drawings.size.height / SIZES["poker"].height, 3)
    objects = []
    for place, ((mission, _, back), pile) in enumerate(sorted(piles.items())):
        name = spaced(back).capitalize() + (f" ({spaced(mission)})" if mission else "")
        objects.append(_pile(name, list(sheets.add(pile)), _transform(place, scale)))
    objects += more(images) if more else ()

    catalogue = drawings.catalogue
    stem = file_name(catalogue.graph.name) or "cards"
    saved = {"SaveName": _plain(catalogue.title), "GameMode": "", "ObjectStates": objects}
    (folder / f"{stem}.json").write_bytes(json.dumps(saved, indent=2).encode() + b"\n")
    (folder / f"{stem}.png").write_bytes(deck_sheets.thumbnail(sheets.first_face or images.first))
    return Saved(f"{stem}.json", cards, len(piles), sheets.written)


def local_address(folder: Path) -> str:
    """A `file:` address without percent escapes, which Tabletop Simulator does not decode."""
    return f"file:///{folder.resolve().as_posix().removeprefix('/')}"


class Images:
    """Writes the images of one saved object, and gives their addresses."""

    def __init__(self, folder: Path, address: str) -> None:
        self.first = b""
        self._folder = folder
        self._address = address.rstrip("/")

    def add(self, stem: str, png: bytes) -> str:
        self.first = self.first or png
        return self.add_jpeg(stem, deck_sheets.as_jpeg(png))

    def add_jpeg(self, stem: str, image: bytes) -> str:
        # The game never fetches an address twice, so a changed image needs a new name.
        name = f"{stem}-{digest(image, 10)}.jpg"
        (self._folder / name).write_bytes(image)
        return f"{self._address}/{name}"


class _Sheets:
    """Draws and numbers the sheets of one saved object."""

    def __init__(self, drawings: Drawings, images: Images, report: Report, faces: int) -> None:
        self.written = 0
        self.first_face = b""
        self._drawings = drawings
        self._images = images
        self._report = report
        self._faces = faces
        self._drawn = count(1)

    def add(self, pile: Sequence[Entry]) -> Iterator[_Placed]:
        size = self._drawings.size
        back = self._drawings.back(pile[0])
        full_size = deck_sheets.pixels(size.width, size.height, PRINT_DPI)
        back_address = self._images.add_jpeg("back", deck_sheets.single(back, full_size))
        for start in range(0, len(pile), CARDS_PER_SHEET):
            entries = pile[start : start + CARDS_PER_SHEET]
            grid = deck_sheets.grid_for(len(entries), size.width, size.height)
            image = deck_sheets.sheet(grid, (self._face(each, grid.dpi) for each in entries), back)
            self.written += 1
            address = self._images.add_jpeg(f"sheet-{self.written}", image)
            described = deck_sheets.described(grid, address, back_address)
            for slot, entry in enumerate(entries):
                yield _Placed(entry, self.written * 100 + slot, {str(self.written): described})

    def _face(self, entry: Entry, dpi: int) -> bytes:
        face = self._drawings.front(entry, dpi)
        self.first_face = self.first_face or face
        self._report(next(self._drawn), self._faces)
        return face


def _pile(name: str, placed: Sequence[_Placed], transform: _Object) -> _Object:
    cards = [card for each in placed for card in [_card(each, transform)] * each.entry.copies]
    if len(cards) == 1:
        return cards[0]  # The game has no deck of one card.
    return game_object("DeckCustom", name, transform) | {
        "DeckIDs": [card["CardID"] for card in cards],
        "CustomDeck": {number: sheet for each in placed for number, sheet in each.sheet.items()},
        "ContainedObjects": cards,
    }


def _card(placed: _Placed, transform: _Object) -> _Object:
    entry = placed.entry
    return game_object("Card", entry.title, transform) | {
        "Description": "\n".join("  " * line.depth + _styled(line.words) for line in entry.lines),
        "Hands": True,
        "CardID": placed.card_id,
        "CustomDeck": placed.sheet,
    }


def game_object(sort: str, name: str, transform: _Object) -> _Object:
    return {
        "Name": sort,
        "Transform": transform,
        "Nickname": _plain(name),
        "Description": "",
        "ColorDiffuse": {"r": 0.713, "g": 0.713, "b": 0.713},
        "HideWhenFaceDown": True,
    }


def _transform(place: int, scale: float) -> _Object:
    """The position of a pile. Piles lie face down, in rows."""
    row, column = divmod(place, _PILES_IN_A_ROW)
    across, down = (spacing * scale for spacing in _PILE_SPACING)
    return {
        "posX": round(column * across, 3),
        "posY": 1.0,
        "posZ": round(-row * down, 3),
        "rotX": 0.0,
        "rotY": 180.0,
        "rotZ": 180.0,
        "scaleX": scale,
        "scaleY": 1.0,
        "scaleZ": scale,
    }


def _styled(said: Words) -> str:
    """Emphasis, in the game's own tags. An icon is its name."""
    parts = []
    for styles, group in groupby(said, lambda piece: piece.styles):
        text = _plain(plain(tuple(group)))
        for tag in sorted({"i" if style == "italic" else "b" for style in styles}):
            text = f"[{tag}]{text}[/{tag}]"
        parts.append(text)
    return "".join(parts)


def _plain(text: str) -> str:
    return _TAG_START.sub("\\g<0>\N{ZERO WIDTH SPACE}", text)
