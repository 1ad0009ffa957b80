"""Grids of card faces, as Tabletop Simulator cuts them up."""

from __future__ import annotations

import io
from collections.abc import Iterable

from msgspec import Struct
from PIL import Image

from questdeck_site.exports.drawing import PRINT_DPI
from questdeck_site.faces.model import MM_PER_INCH

MOST_COLUMNS = 10
MOST_ROWS = 7
# The last slot is the face that other players see while a card is in a hand.
CARDS_PER_SHEET = MOST_COLUMNS * MOST_ROWS - 1
LONGEST_SIDE = 4096  # pixels
_FEWEST = 2  # columns or rows; the game's own import offers no fewer
_BLANK = (38, 38, 42)


class Grid(Struct, frozen=True):
    columns: int
    rows: int
    dpi: int
    cell: tuple[int, int]  # pixels


def pixels(width: float, height: float, dpi: int) -> tuple[int, int]:
    return round(width / MM_PER_INCH * dpi), round(height / MM_PER_INCH * dpi)


def grid_for(cards: int, width: float, height: float) -> Grid:
    """The sharpest grid for this many cards of this size in mm, with the fewest empty slots."""

    def grid(columns: int, rows: int) -> Grid:
        across, down = width / MM_PER_INCH, height / MM_PER_INCH
        dpi = int(min(PRINT_DPI, LONGEST_SIDE // columns / across, LONGEST_SIDE // rows / down))
        return Grid(columns, rows, dpi, pixels(width, height, dpi))

    fitting = (
        grid(columns, rows)
        for rows in range(_FEWEST, MOST_ROWS + 1)
        for columns in range(_FEWEST, MOST_COLUMNS + 1)
        if columns * rows > cards
    )
    return min(fitting, key=lambda each: (-each.dpi, each.columns * each.rows))


def sheet(grid: Grid, faces: Iterable[bytes], hidden: bytes | None) -> bytes:
    width, height = grid.cell
    picture = Image.new("RGB", (width * grid.columns, height * grid.rows), _BLANK)

    def place(slot: int, face: bytes | None) -> None:
        row, column = divmod(slot, grid.columns)
        picture.paste(_scaled(face, grid.cell), (column * width, row * height))

    for slot, face in enumerate(faces):
        place(slot, face)
    place(grid.columns * grid.rows - 1, hidden)
    return _jpeg(picture)


def described(grid: Grid, fronts: str, back: str, *, own_backs: bool = False) -> dict[str, object]:
    """A sheet, in a saved object. With `own_backs`, `back` is the address of a like sheet."""
    return {
        "FaceURL": fronts,
        "BackURL": back,
        "NumWidth": grid.columns,
        "NumHeight": grid.rows,
        "BackIsHidden": own_backs,
        "UniqueBack": own_backs,
        "Type": 0,
    }


def as_jpeg(png: bytes) -> bytes:
    return _jpeg(Image.open(io.BytesIO(png)).convert("RGB"))


def single(face: bytes | None, size: tuple[int, int]) -> bytes:
    """One face by itself, or a blank one."""
    return _jpeg(_scaled(face, size))


def thumbnail(face: bytes, side: int = 256) -> bytes:
    card = Image.open(io.BytesIO(face)).convert("RGBA")
    card.thumbnail((side, side))
    square = Image.new("RGBA", (side, side))
    square.paste(card, ((side - card.width) // 2, (side - card.height) // 2))
    data = io.BytesIO()
    square.save(data, "PNG")
    return data.getvalue()


def _scaled(face: bytes | None, size: tuple[int, int]) -> Image.Image:
    if face is None:
        return Image.new("RGB", size, _BLANK)
    return Image.open(io.BytesIO(face)).convert("RGB").resize(size)


def _jpeg(picture: Image.Image) -> bytes:
    data = io.BytesIO()
    picture.save(data, "JPEG", quality=92, subsampling=0)
    return data.getvalue()
