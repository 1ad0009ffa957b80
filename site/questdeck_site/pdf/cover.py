"""The first page of a box: what to print, on what, and how to cut it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from questdeck_runtime.graph.terms import Speech
from questdeck_site.box.leaflets import Block, Leaflet, text
from questdeck_site.box.wording import Wording
from questdeck_site.faces import SIZES
from questdeck_site.pdf.contents import Contents
from questdeck_site.pdf.settings import Settings


class Listed(NamedTuple):
    start: int  # the index of its first page, before any cover is added
    pages: int
    sheets: int


def part_titles(speech: Speech) -> dict[str, str]:
    _ = speech.fixed
    return {
        "rules": _("Rules"),
        "aids": _("Player aids"),
        "map": _("Map"),
        "mats": _("Table mats"),
        "boards": _("Player boards"),
        "tokens": _("Figures and tokens"),
        "cards": _("Cards"),
        "story-cards": _("Story cards"),
        "stories": _("Stories"),
    }


def cover(
    contents: Contents, parts: Mapping[str, Listed], length: int, settings: Settings
) -> Leaflet:
    """`length` is its own number of pages."""
    box = contents.box
    assert box is not None
    _, titles = Wording(box.speech), part_titles(box.speech)
    advice = _advice(contents, settings, _)
    rows = [(_("Part"), _("Pages"), _("Sheets"), _("Print on"), _("Then"))]
    for part, (start, pages, sheets) in parts.items():
        first, last = length + start + 1, length + start + pages
        stock, *steps = advice[part]
        span = f"{first}–{last}" if last > first else str(first)
        rows.append((titles[part], span, str(sheets), stock, " ".join(filter(None, steps))))
    sides = _("Print on one side only.")
    if settings.duplex:
        is_long = settings.flip == "long"
        sides = _("Print on both sides, flipped on the long edge.")
        sides = sides if is_long else _("Print on both sides, flipped on the short edge.")
    scale = _("Use {0} sheets, at actual size: not “fit to page”.", settings.paper.title())
    others = ", ".join(box.other_missions())
    blocks = [
        text(f"{scale} {sides}"),
        Block("table", rows=tuple(rows)),
        *box.to_bring(),
        *[text(_("Missions whose own rules and parts are not here: {0}.", others))] * bool(others),
        *(() if "rules" in parts else box.story_help()),
        Block("ruler", _("If this line is 100 mm long, the size is right.")),
    ]
    subtitle = " · ".join(filter(None, (_("Print and play"), box.players)))
    return Leaflet("cover", box.title, subtitle, tuple(blocks))


def _advice(contents: Contents, settings: Settings, _: Wording) -> dict[str, tuple[str, ...]]:
    """For each part, what to print it on, and then what to do."""
    paper, card, size = _("paper"), _("card, 200 g/m² or more"), SIZES[settings.size]
    cut = _("Cut at the marks in the margins.") if settings.crop_marks else _("Cut them apart.")
    cut += " " + _("Each is {0} × {1} mm.", f"{size.width:g}", f"{size.height:g}")
    joining: tuple[str, ...] = (paper, _("Trim its white margin."))
    if contents.grid != (1, 1):
        joining = (
            _("paper or thin card"),
            _(
                "Lay the sheets out {0} across and {1} down, with A1 at the top left.",
                *contents.grid,
            ),
            _("Where a sheet has a neighbour to its left or above, cut off that margin."),
            _("Glue it over the neighbour, so that the ticks and the small targets meet."),
        )
    elif settings.one_sheet and "map" in contents.sheets:
        sheet = contents.sheets["map"][0]
        joining = (f"{sheet.width:g} × {sheet.height:g} mm", _("Take this page to a print shop."))
    return {
        "rules": (paper, _("Staple the rulebook. Its list of components has the counts.")),
        "aids": (paper, _("One is for each player.")),
        "map": joining,
        "mats": (paper, _("Use the sheets whole, or cut the places apart.")),
        "boards": (card, _("Cut round each.")),
        "tokens": (
            card,
            _("Cut along the solid lines."),
            _("Fold a figure back on its dotted lines, and glue one end flat over the other."),
        ),
        "cards": (card, cut, "" if settings.duplex else _("They have no backs: use sleeves.")),
        "story-cards": (card, cut, _("Keep each story's cards in the order of their numbers.")),
    }
