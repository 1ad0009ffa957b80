"""A designer's art, made ready for a page or a printer."""

from __future__ import annotations

import io
from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from xml.etree.ElementTree import tostring

from questdeck_compiler.check import art
from questdeck_compiler.project.svg import SVG
from questdeck_runtime.text import digest
from questdeck_site.faces.model import Picture
from questdeck_site.faces.shapes import CROPPED

# Over 400 dpi along the longest card.
MAX_SIDE = 2000
_JPEG_QUALITY = 92
_MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png", "jpg": "image/jpeg"}


class Pictures:
    """A project's pictures, each read once."""

    def __init__(self, root: Path | None, href: Callable[[Picture], str] | None) -> None:
        self._root = root
        self._href = href or _embedded
        self._addresses: dict[tuple[Path | None, str], str] = {}

    def address(self, name: str, root: Path | None = None) -> str:
        """`root` is the folder that names it, if not the project's. Raises `UnusableFile`."""
        key = root or self._root, name
        if key not in self._addresses:
            content = art.read_art(*key)
            ending, data = _drawing(content) if art.is_svg(name) else _image(content)
            stem = digest(data, 20)
            picture = Picture(f"{stem}.{ending}", _MEDIA_TYPES[ending], data)
            self._addresses[key] = self._href(picture)
        return self._addresses[key]


def _embedded(picture: Picture) -> str:
    return f"data:{picture.media_type};base64,{b64encode(picture.data).decode()}"


def _drawing(content: bytes) -> tuple[str, bytes]:
    drawing = art.open_drawing(content)
    drawing.set("xmlns", SVG)
    # Chromium takes the cropping from the picture, and other renderers from its `<image>`.
    drawing.set("preserveAspectRatio", CROPPED)
    return "svg", tostring(drawing, encoding="unicode").encode()


def _image(content: bytes) -> tuple[str, bytes]:
    """The picture turned upright, in plain RGB, and without EXIF data such as its location."""
    from PIL import ImageOps

    opened = art.open_image(content)
    see_through = opened.has_transparency_data
    image = ImageOps.exif_transpose(opened)
    if image.mode.startswith("I"):
        image = image.point(lambda level: level / 257)  # 16-bit grey would clip to white
    image = image.convert("RGBA" if see_through else "RGB")
    image.thumbnail((MAX_SIDE, MAX_SIDE))
    image.info.clear()
    saved = io.BytesIO()
    if see_through or opened.format == "PNG":
        image.save(saved, "PNG", compress_level=3)
        return "png", saved.getvalue()
    image.save(saved, "JPEG", quality=_JPEG_QUALITY, subsampling=0)
    return "jpg", saved.getvalue()
