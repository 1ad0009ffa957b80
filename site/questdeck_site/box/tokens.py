"""Draws figures, markers and counters at their true sizes. All are square, to be easy to cut."""

from __future__ import annotations

from contextlib import suppress

from questdeck_compiler.project.assets import UnusableFile
from questdeck_site.box.canvas import HAIRLINE, WHITE, Studio, brief_label, line, moved
from questdeck_site.box.components import Token
from questdeck_site.box.cutouts import Cutout
from questdeck_site.faces import Face
from questdeck_site.faces.icons import icon
from questdeck_site.faces.palette import INK
from questdeck_site.faces.placeholder_art import rosette
from questdeck_site.faces.shapes import Box, image, rect
from questdeck_site.faces.surface import Surface

FIGURE, FIGURE_HEIGHT, BASE = 18.0, 30.0, 11.0  # A folded figure stands on `FIGURE` by `BASE`.
MARKER, TOKEN, TRACK_MARKER = 20.0, 15.0, 9.0


def token_cutout(token: Token, studio: Studio) -> Cutout:
    if token.form != "figure":
        return Cutout(token.name, token_face(token, studio), token.copies)
    surface = studio.surface(FIGURE, 2 * (FIGURE_HEIGHT + BASE), token.title, token.origin)
    side, middle = _figure(token, studio, surface), FIGURE_HEIGHT + BASE
    folds = (
        line((y * 1j, FIGURE + y * 1j), INK, 0.2, "0.8 0.8")
        for y in (BASE, middle, middle + FIGURE_HEIGHT)
    )
    body = moved(side, middle * 1j) + moved(side, FIGURE + middle * 1j, 180) + "".join(folds)
    outline = rect(Box(0, 0, FIGURE, 2 * middle), "none", 0, INK, 0.2)
    return Cutout(token.name, surface.finish(body + outline), token.copies)


def token_face(token: Token, studio: Studio) -> Face:
    """One side of it."""
    side = {"figure": FIGURE, "marker": MARKER, "token": TOKEN, "track marker": TRACK_MARKER}
    width = side[token.form]
    height = FIGURE_HEIGHT if token.form == "figure" else width
    surface = studio.surface(width, height, token.title, token.origin)
    if token.form == "figure":
        return surface.finish(_figure(token, studio, surface))
    box, tint, ink = Box(0, 0, width, height), token.tint, studio.ink(token.tint)
    parts = [_ground(token, studio, box)]
    if token.form == "track marker":
        parts.append(tint.badge(width / 2, width / 2, width * 0.34))
    else:
        has_mark = bool(tint.mark) and token.form == "marker"
        foot = Box(1, height - 4.2, width - 2, 3.2) if token.caption else Box(0, height - 1, 0, 0)
        top = 5.4 if has_mark else 1.0
        title = Box(1, top, width - 2, foot.y - top)
        is_number = token.title.lstrip("-").isdecimal()
        if token.icon and len(token.title) == 1:
            parts.append(icon(token.icon, 1.8, 3.4, 5.4, ink))
            title = title._replace(x=7, width=width - 8)
        size = 7.5 if is_number else 3.3
        parts += (
            tint.badge(width / 2, 3.2, 2.1) if has_mark else "",
            brief_label(
                surface,
                token.title.replace("-", "−") if is_number else token.title,
                title,
                size,
                "bold",
                ink,
            ),
            brief_label(surface, token.caption, foot, 2.2, "text", ink) if token.caption else "",
        )
    return surface.finish("".join(parts) + rect(box, "none", 0, HAIRLINE, 0.2))


def _ground(token: Token, studio: Studio, box: Box) -> str:
    if studio.saves_ink:
        return rect(box, WHITE) + rect(box.inset(0.5), "none", 0, token.tint.colours.mid, 0.6)
    return rect(box, token.tint.frame)


def _figure(token: Token, studio: Studio, surface: Surface) -> str:
    tint, window = token.tint, Box(1.2, 1.2, FIGURE - 2.4, 17)
    picture = ""
    if token.art and not studio.saves_ink:
        with suppress(UnusableFile):  # The card's own face reports it.
            root = studio.catalogue.root_of(token.origin)
            picture = image(window, studio.pictures.address(token.art, root))
    if picture:
        picture += tint.badge(FIGURE - 3.6, window.bottom - 2.4, 2)
    elif tint.mark or studio.saves_ink:
        picture = tint.badge(FIGURE / 2, 10, 6)
    else:
        picture = rect(window, tint.colours.pale) + rosette(
            FIGURE / 2, 9.7, 7, token.title, tint.colours
        )
    name = Box(0.8, window.bottom, FIGURE - 1.6, FIGURE_HEIGHT - window.bottom - 0.6)
    label = brief_label(surface, token.title, name, 3.4, "bold", studio.ink(tint))
    return _ground(token, studio, Box(0, 0, FIGURE, FIGURE_HEIGHT)) + picture + label
