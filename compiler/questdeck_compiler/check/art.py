"""`art`: a picture is missing, broken, too large, or outside the project."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from questdeck_compiler.cache.reuse import NO_CACHE, CheckReuse
from questdeck_compiler.project.assets import UnusableFile, read_inside
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    from PIL.Image import Image

    from questdeck_compiler.lower.compilation import Compilation

MAX_BYTES = 25 * 2**20
MAX_PIXELS = 50_000_000
_FORMATS = ("PNG", "JPEG", "WEBP")
_SAVE_AGAIN = "Save it again as PNG, JPEG, WebP or SVG."


def art_faults(compilation: Compilation, reuse: CheckReuse = NO_CACHE) -> Iterator[Diagnostic]:
    faults: dict[str, UnusableFile | None] = {}
    for name, origin in _named_art(compilation):
        if name not in faults:
            faults[name] = fault_of(compilation.root, name, reuse)
        if fault := faults[name]:
            yield art_warning(name, origin, fault)


def art_warning(name: str, origin: g.Origin, fault: UnusableFile) -> Diagnostic:
    return Diagnostic.warning("art", Span(*origin), f"The art `{name}` {fault.reason}.", fault.fix)


def read_art(root: Path | None, name: str) -> bytes:
    if root is None:
        raise UnusableFile("is not part of a built graph", "Name the project's folder instead.")
    return read_inside(root, name, MAX_BYTES)


def is_svg(name: str) -> bool:
    return name.lower().endswith(".svg")


def open_drawing(content: bytes) -> Element:
    from questdeck_compiler.project.svg import read_svg, view_box

    drawing = read_svg(content)
    box = view_box(drawing)
    if box is None:
        raise UnusableFile("does not state its size", "Give its <svg> tag a viewBox.")
    drawing.set("viewBox", " ".join(f"{each:g}" for each in box))
    drawing.set("width", f"{box[2]:g}")
    drawing.set("height", f"{box[3]:g}")
    return drawing


def open_image(content: bytes) -> Image:
    """Decoded in full, since a file that was cut short has a sound header."""
    from PIL import Image, UnidentifiedImageError

    too_large = UnusableFile(
        f"has more than {MAX_PIXELS // 10**6} million pixels", "Save a smaller copy."
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            image.load()
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise UnusableFile("is not a picture that questdeck can read", _SAVE_AGAIN) from None
    except (OSError, SyntaxError, ValueError, EOFError):
        raise UnusableFile("is damaged or cut short", _SAVE_AGAIN) from None
    return image


def _named_art(compilation: Compilation) -> Iterator[tuple[str, g.Origin]]:
    """What cards and chapters state, and what a kind with an `art` field gives to its cards."""
    for layer in compilation.own_layers:
        given = [
            *((p.value, p.origin) for c in layer.cards for p in c.properties if p.name == "art"),
            *((f.initial, f.origin) for k in layer.kinds for f in k.fields if f.name == "art"),
        ]
        pictured = (each for story in layer.stories for each in story.chapters if each.picture)
        given += ((p.value, p.origin) for c in pictured for p in c.properties if p.name == "art")
        for value, origin in given:
            if isinstance(value, g.Constant) and isinstance(value.value, str) and value.value:
                yield value.value, origin


def fault_of(root: Path | None, name: str, reuse: CheckReuse) -> UnusableFile | None:
    try:
        content, svg = read_art(root, name), is_svg(name)
    except UnusableFile as fault:
        return fault
    flaw = reuse.of_picture(content, svg, lambda: _flaw(content, svg))
    return UnusableFile(flaw[0], flaw[1]) if flaw else None


def _flaw(content: bytes, svg: bool) -> tuple[str, ...]:
    """The reason and the fix, or nothing."""
    try:
        (open_drawing if svg else open_image)(content)
    except UnusableFile as fault:
        return fault.reason, fault.fix
    return ()
