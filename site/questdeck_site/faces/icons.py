"""Draws an icon, and picks one for a number."""

from __future__ import annotations

from html import escape

from questdeck_compiler.project.icons import BUILT_IN
from questdeck_site.faces.model import Icon
from questdeck_site.faces.shapes import Box

# For a field whose name suggests no picture.
ABSTRACT = ("diamond", "hexagon", "spark", "triangle", "moon", "tiles")

_SUGGESTED_BY = {
    "heart": "health life lives hp hearts vitality stamina",
    "sword": "attack strength power damage might combat fight force",
    "shield": "defence defense armour armor resistance toughness block guard",
    "arrows": "speed movement move moves agility range steps",
    "coin": "cost price gold coins money value worth",
    "star": "points score reward victory fame glory vp",
    "eye": "search sight perception vision clues stealth",
    "book": "cleverness wisdom intellect intelligence knowledge lore wits",
    "bolt": "energy mana magic charge charges actions capacity",
    "weight": "weight load bulk size",
    "hourglass": "time turns rounds duration delay",
    "peak": "level difficulty rank tier danger threat",
    "drop": "water chill cold blood poison",
    "cards": "cards hand draw slots",
}
_BY_WORD = {word: name for name, words in _SUGGESTED_BY.items() for word in words.split()}


def suggested_icon(field: str) -> str | None:
    words = field.lower().replace("_", "-").split("-")
    return next((_BY_WORD[word] for word in reversed(words) if word in _BY_WORD), None)


def icon(name: str, x: float, y: float, size: float, fill: str) -> str:
    return drawn(Icon(name, BUILT_IN[name]), Box(x, y, size, size), fill)


def drawn(icon: Icon, box: Box, fill: str) -> str:
    """A project's picture keeps its own colours, and is shown whole."""
    if icon.address:
        return (
            f'<image x="{box.x:.5g}" y="{box.y:.5g}" width="{box.width:.5g}" '
            f'height="{box.height:.5g}" href="{escape(icon.address)}"/>'
        )
    return (
        f'<path transform="translate({box.x:.5g} {box.y:.5g}) scale({box.height / 24:.4g})" '
        f'fill="{escape(fill)}" fill-rule="evenodd" d="{icon.path}"/>'
    )
