"""Sets a leaflet: a rulebook, a mission's sheet, a player's aid or a box's first page."""

from __future__ import annotations

from questdeck_site.box.leaflets import Leaflet
from questdeck_site.faces import Face
from questdeck_site.pdf.prose import ProseSetter, runs


def leaflet_pdf(leaflet: Leaflet, setter: ProseSetter, board: Face | None) -> bytes:
    blocks = [
        {
            "sort": block.sort,
            "title": block.title,
            "mark": block.mark,
            "rows": block.rows,
            "paragraphs": list(map(runs, block.paragraphs)),
        }
        for block in leaflet.blocks
    ]
    said = [each for block in leaflet.blocks for each in block.paragraphs]
    _ = setter.catalogue.speech.fixed
    data = {
        "form": leaflet.form,
        "title": leaflet.title,
        "subtitle": leaflet.subtitle,
        "blocks": blocks,
        "contents": _("Contents"),
        "icons": {p.icon: setter.pictures.icon(p.icon) for each in said for p in each if p.icon},
    }
    has_map = board and any(block.sort == "map" for block in leaflet.blocks)
    return setter.pdf("leaflet", data, {"map.svg": board.svg.encode()} if board and has_map else {})
