"""A designer's art, made ready for a page or a printer."""

from __future__ import annotations

import io
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from xml.etree.ElementTree import tostring

from questdeck_compiler.check import art
from questdeck_compiler.project.assets import UnusableFile
from questdeck_compiler.project.icons import BUILT_IN, IconFiles, icon_key
from questdeck_compiler.project.svg import SVG
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.text import digest
from questdeck_site.catalogue import Catalogue
from questdeck_site.faces.model import Icon, Picture
from questdeck_site.faces.shapes import CROPPED

# Over 400 dpi along the longest card.
MAX_SIDE = 2000
_ICON_SIDE = 256  # A face may embed an icon many times.
_JPEG_QUALITY = 92
_MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png", "jpg": "image/jpeg"}


class Pictures:
    """A project's pictures, each read once."""

    def __init__(self, catalogue: Catalogue, href: Callable[[Picture], str] | None) -> None:
        self._catalogue = catalogue
        self._href = href or _embedded
        self._published: dict[tuple[Path | None, str, int, bool], tuple[str, float]] = {}
        self._icons: dict[str, Icon] = {}

    def address(self, name: str, root: Path | None = None, *, is_whole: bool = False) -> str:
        """`root` is the folder that names it, if not the project's. Raises `UnusableFile`."""
        return self._publish(root or self._catalogue.root, name, MAX_SIDE, is_whole)[0]

    def of_chapter(self, chapter: g.Chapter) -> str:
        """Empty if it has no picture, or one that `check` has a warning about."""
        name, root = chapter.picture, self._catalogue.root_of(chapter.origin)
        try:
            return name and self.address(name, root, is_whole=True)
        except UnusableFile:
            return ""

    def icon(self, name: str) -> Icon:
        """The project's own if it is usable, or else the built-in one, or else a badge."""
        if name not in self._icons:
            label = name.replace("_", " ").replace("-", " ")
            self._icons[name] = Icon(label, BUILT_IN.get(icon_key(name), ""))
            if file := self._icon_files.get(name):
                with suppress(UnusableFile):
                    self._icons[name] = Icon(label, "", *self._publish(*file, _ICON_SIDE, True))
        return self._icons[name]

    @cached_property
    def _icon_files(self) -> IconFiles:
        return IconFiles(*self._catalogue.roots)

    def _publish(
        self, root: Path | None, name: str, side: int, is_whole: bool
    ) -> tuple[str, float]:
        key = root, name, side, is_whole
        if key not in self._published:
            content = art.read_art(root, name)
            ending, data, aspect = (
                _drawing(content, is_whole) if art.is_svg(name) else _image(content, side)
            )
            picture = Picture(f"{digest(data, 20)}.{ending}", _MEDIA_TYPES[ending], data)
            self._published[key] = self._href(picture), aspect
        return self._published[key]


def _embedded(picture: Picture) -> str:
    return f"data:{picture.media_type};base64,{b64encode(picture.data).decode()}"


def _drawing(content: bytes, is_whole: bool) -> tuple[str, bytes, float]:
    drawing = art.open_drawing(content)
    drawing.set("xmlns", SVG)
    # Chromium takes the cropping from the picture, and other renderers from its `<image>`.
    drawing.set("preserveAspectRatio", "xMidYMid meet" if is_whole else CROPPED)
    aspect = float(drawing.attrib["width"]) / float(drawing.attrib["height"])
    return "svg", tostring(drawing, encoding="unicode").encode(), aspect


def _image(content: bytes, side: int) -> tuple[str, bytes, float]:
    """The picture turned upright, in plain RGB, and without EXIF data such as its location."""
    from PIL import ImageOps

    opened = art.open_image(content)
    see_through = opened.has_transparency_data
    image = ImageOps.exif_transpose(opened)
    if image.mode.startswith("I"):
        image = image.point(lambda level: level / 257)  # 16-bit grey would clip to white
    image = image.convert("RGBA" if see_through else "RGB")
    image.thumbnail((side, side))
    image.info.clear()
    saved = io.BytesIO()
    if see_through or opened.format == "PNG":
        image.save(saved, "PNG", compress_level=3)
        return "png", saved.getvalue(), image.width / image.height
    image.save(saved, "JPEG", quality=_JPEG_QUALITY, subsampling=0)
    return "jpg", saved.getvalue(), image.width / image.height
