"""Drawing in millimetres, with the typesetting and the warnings of a card's face."""

from __future__ import annotations

from collections.abc import Iterable

from questdeck_dsl.diagnostics import Span
from questdeck_runtime.graph import nodes as g
from questdeck_site.catalogue import Catalogue
from questdeck_site.faces import Size
from questdeck_site.faces.fonts import Fonts
from questdeck_site.faces.palette import INK
from questdeck_site.faces.pictures import Pictures
from questdeck_site.faces.shapes import Box
from questdeck_site.faces.surface import Surface
from questdeck_site.faces.tints import Tint, Tints
from questdeck_site.faces.typesetting import Align, Typesetter, plain

WHITE, FAINT, HAIRLINE = "#ffffff", "#6b635c", "#a59d94"
_LEAST_POINTS = 4.5


class Studio:
    """What all the drawings of one box share."""

    def __init__(self, catalogue: Catalogue, *, saves_ink: bool = False) -> None:
        self.catalogue = catalogue
        self.saves_ink = saves_ink
        self.pictures = Pictures(catalogue, None)
        self.setter = Typesetter(Fonts(*catalogue.roots), self.pictures.icon)
        self.tints = Tints(catalogue)

    def surface(
        self, width: float, height: float, name: str, origin: g.Origin, bleed: float = 0
    ) -> Surface:
        size = Size(width, height, _LEAST_POINTS, _LEAST_POINTS)
        return Surface(size, bleed, self.setter, name, Span(*origin), width)

    def fill(self, colour: str) -> str:
        """For a large area."""
        return WHITE if self.saves_ink else colour

    def ink(self, tint: Tint) -> str:
        """For words on `fill(tint.frame)`."""
        return INK if self.saves_ink else tint.ink


def brief_label(
    surface: Surface, text: str, box: Box, size: float, font: str, ink: str, align: Align = "centre"
) -> str:
    """For a name that is whole somewhere else. If it is too long it is cut, with no warning."""
    words = surface.measure(plain(text, font))
    block = surface.setter.fit(words, box.width, box.height, size, surface.least)
    return block.svg(box.x, box.y + (box.height - block.height) / 2, ink, align)


def circle(centre: complex, radius: float, fill: str, stroke: str = INK, width: float = 0.3) -> str:
    return (
        f'<circle cx="{centre.real:.2f}" cy="{centre.imag:.2f}" r="{radius:.2f}" fill="{fill}" '
        f'stroke="{stroke}" stroke-width="{width:g}"/>'
    )


def line(
    points: Iterable[complex],
    stroke: str = INK,
    width: float = 0.3,
    dashes: str = "",
    fill: str = "",
) -> str:
    """With a `fill`, it is a closed shape."""
    path = "L".join(f"{point.real:.2f} {point.imag:.2f}" for point in points) + "Z" * bool(fill)
    broken = f' stroke-dasharray="{dashes}"' if dashes else ""
    return (
        f'<path d="M{path}" fill="{fill or "none"}" stroke="{stroke}" stroke-width="{width:g}" '
        f'stroke-linejoin="round"{broken}/>'
    )


def moved(svg: str, to: complex, turn: int = 0) -> str:
    turned = f" rotate({turn})" if turn else ""
    return f'<g transform="translate({to.real:.2f} {to.imag:.2f}){turned}">{svg}</g>'
