"""Drawings that share sheets of paper, and are cut apart."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from questdeck_site.box.canvas import WHITE, moved
from questdeck_site.faces import Face
from questdeck_site.faces.shapes import Box, rect

MARGIN = 6.0  # Home printers cannot reach the edge, and crop marks need some room.

Paper = tuple[float, float]


class Cutout(NamedTuple):
    name: str
    face: Face
    copies: int = 1


def inner(face: Face) -> str:
    """Its drawing, for a face whose units are millimetres."""
    return face.svg[face.svg.index(">") + 1 :].removesuffix("</svg>")


def joined(width: float, height: float, body: str, faces: Iterable[Face]) -> Face:
    """A face that `body` makes of these."""
    faces = list(faces)
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}mm" height="{height:g}mm" '
        f'viewBox="0 0 {width:g} {height:g}" text-rendering="geometricPrecision">'
        f"{rect(Box(0, 0, width, height), WHITE)}{body}</svg>"
    )
    problems = dict.fromkeys(each for face in faces for each in face.problems)
    return Face(svg, width, height, tuple(problems), faces[0].fonts)


def packed(cutouts: Iterable[Cutout], paper: Paper, gap: float) -> list[Face]:
    """In rows, in the order given."""
    width, height = paper
    sheets: list[list[tuple[Face, complex]]] = []
    x = y = bottom = float("inf")
    for face in (each.face for each in cutouts for _ in range(each.copies)):
        if x + face.width > width - MARGIN + 0.01:
            x, y = MARGIN, bottom + gap
        if y + face.height > height - MARGIN + 0.01:
            sheets.append([])
            x = y = bottom = MARGIN
        sheets[-1].append((face, complex(x, y)))
        x, bottom = x + face.width + gap, max(bottom, y + face.height)
    return [
        joined(*paper, "".join(moved(inner(f), at) for f, at in sheet), (f for f, _ in sheet))
        for sheet in sheets
    ]
