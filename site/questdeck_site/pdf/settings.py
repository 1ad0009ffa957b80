"""How to print. Lengths are millimetres."""

from __future__ import annotations

from msgspec import Struct

from questdeck_site.pdf.layout import Edge


class Settings(Struct, frozen=True, kw_only=True):
    paper: str = "a4"
    size: str = "poker"
    bleed: float = 0.0
    crop_marks: bool = True
    duplex: bool = False
    flip: Edge = "long"  # the edge that the printer turns a sheet on
    offset: tuple[float, float] = (0.0, 0.0)  # moves the backs right and down their page
    fold: bool = False  # booklets have half-size pages, in the order for folding
    ink_saver: bool = False
    one_sheet: bool = False  # the map is one page of its own size
