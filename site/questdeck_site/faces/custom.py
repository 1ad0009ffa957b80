"""A face from a designer's template: what the template is given, and how its drawing is placed."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from html import escape, unescape
from math import isfinite
from typing import Any, cast, get_args
from urllib.parse import unquote
from xml.etree.ElementTree import Element, tostring

from markupsafe import Markup

from questdeck_compiler.project.assets import UnusableFile
from questdeck_compiler.project.icons import BUILT_IN
from questdeck_compiler.project.svg import view_box
from questdeck_site.catalogue import Entry, Value
from questdeck_site.faces import paragraphs as card_text
from questdeck_site.faces.icons import drawn
from questdeck_site.faces.palette import INK, Colours, seed
from questdeck_site.faces.pictures import Pictures
from questdeck_site.faces.placeholder_art import scene
from questdeck_site.faces.shapes import Box, image
from questdeck_site.faces.surface import WIDTH, Surface
from questdeck_site.faces.templates import FOLDER, Template
from questdeck_site.faces.typesetting import Align, Paragraph, plain, printable

_SLOT = re.compile(r'<g data-slot="(\d+)" />')
_COLOUR = re.compile(r"#[0-9a-fA-F]{3,8}|[a-zA-Z]+|(rgb|hsl)a?\([\d\s.,%/]+\)")
_VALIGN = {"top": 0.0, "middle": 0.5, "bottom": 1.0}
_REFERENCE = re.compile(r"""(url\(\s*["']?#)""", re.IGNORECASE)
_RULE = re.compile(r"([^{}]+)\{([^{}]*)\}")
_PLACING = ("viewBox", "width", "height", "x", "y", "preserveAspectRatio", "version")


class Canvas:
    """The helpers of one run of a template.

    Each leaves a slot that is filled afterwards, since only the finished drawing's `viewBox`
    says how large its units are.
    """

    def __init__(
        self,
        surface: Surface,
        pictures: Pictures,
        colours: Colours,
        name: str,
        art: str | None = None,
    ) -> None:
        self._surface = surface
        self._pictures = pictures
        self._colours = colours
        self._name = name
        self._art = art
        self._slots: list[tuple[Box, Callable[[Box], str]]] = []

    def draw(self, template: Template, values: dict[str, Any]) -> str:
        def linked(address: str) -> str:
            name = unquote(address)
            try:
                inside = name if ":" in name else posixpath.normpath(posixpath.join(FOLDER, name))
                return self._pictures.address(inside, template.root)
            except UnusableFile as fault:
                message = f"The picture `{name[:80]}` {fault.reason}. {fault.fix}"
                raise template.error(template.line_with(address), message) from None

        size = self._surface.size
        given = {"width": size.width, "height": size.height, "bleed": self._surface.bleed_mm}
        helpers = {"text": self.text, "art": self.art, "icon": self.icon}
        values = values | given | helpers | {"colours": self._colours._asdict()}
        drawing = template.draw(self._surface.name, values, linked)
        box = view_box(drawing)
        if box is None:
            message = 'The <svg> tag needs a size. Add viewBox="0 0 {{ width }} {{ height }}".'
            raise template.error(template.line_with("<svg"), message)
        return self._placed(drawing, Box(*box))

    def text(
        self,
        words: object,
        x: float,
        y: float,
        width: float,
        height: float,
        size: float | None = None,
        least: float | None = None,
        font: str = "text",
        fill: str = INK,
        align: str = "left",
        valign: str = "top",
    ) -> Markup:
        surface = self._surface
        _one_of("font", font, surface.setter.fonts.named)
        _one_of("align", align, get_args(Align))
        _one_of("valign", valign, _VALIGN)
        _check_colour(fill)
        start = surface.points(_number("size", surface.size.points if size is None else size, 1))
        stop = surface.least if least is None else surface.points(_number("least", least, 1))
        paragraphs = _paragraphs(words, font)

        def fill_slot(box: Box) -> str:
            block = surface.fit(
                "text", surface.measure(paragraphs), box.width, box.height, start, stop
            )
            top = box.y + max(0, box.height - block.height) * _VALIGN[valign]
            return block.svg(box.x, top, fill, cast(Align, align))

        return self._slot(x, y, width, height, fill_slot)

    def art(self, x: float, y: float, width: float, height: float) -> Markup:
        def fill_slot(box: Box) -> str:
            return image(box, self._art) if self._art else scene(box, self._name, self._colours)

        return self._slot(x, y, width, height, fill_slot)

    def icon(self, name: str, x: float, y: float, size: float, fill: str = INK) -> Markup:
        found = self._pictures.icon(str(name))
        if found.is_badge:
            _one_of("an icon", name, BUILT_IN)
        _check_colour(fill)
        return self._slot(x, y, size, size, lambda box: drawn(found, box, fill))

    def _slot(
        self, x: float, y: float, width: float, height: float, fill: Callable[[Box], str]
    ) -> Markup:
        sides = _number("width", width, 0.001), _number("height", height, 0.001)
        self._slots.append((Box(_number("x", x), _number("y", y), *sides), fill))
        return Markup('<g data-slot="{}"/>').format(len(self._slots) - 1)

    def _placed(self, drawing: Element, box: Box) -> str:
        """Scale the drawing to fit the card, and centre it. What lies beyond is the bleed."""
        scale = min(WIDTH / box.width, self._surface.height / box.height)
        left = (WIDTH - box.width * scale) / 2 - box.x * scale
        top = (self._surface.height - box.height * scale) / 2 - box.y * scale
        drawing.tag = "g"
        drawing.attrib = {key: value for key, value in drawing.items() if key not in _PLACING}
        scope = f"face-{seed(self._name + tostring(drawing, encoding='unicode')):x}"
        _scope_ids(drawing, scope)

        def filled(slot: re.Match[str]) -> str:
            if int(slot[1]) >= len(self._slots):
                return ""
            place, fill = self._slots[int(slot[1])]
            content = fill(Box(*(each * scale for each in place)))
            return f'<g transform="scale({1 / scale:.6g})">{content}</g>'

        family = escape(self._surface.setter.fonts.named["text"].family)
        return (
            f'{self._surface.background(self._colours.main)}<g class="{scope}" '
            f"font-family=\"'{family}'\" "
            f'transform="translate({left:.6g} {top:.6g}) scale({scale:.6g})">'
            f"{_SLOT.sub(filled, tostring(drawing, encoding='unicode'))}</g>"
        )


class _Styled:
    """Words that keep their bold and italic parts in `text`, and are plain anywhere else."""

    def __init__(self, paragraphs: list[Paragraph]) -> None:
        self.paragraphs = paragraphs

    def __str__(self) -> str:
        return "\n".join(printable("".join(r.text for r in p.runs)) for p in self.paragraphs)

    def __bool__(self) -> bool:
        return bool(self.paragraphs)

    def __add__(self, other: object) -> _Styled:
        return _Styled(self.paragraphs + _paragraphs(other, "text"))


class _Formatted(str):
    """A field with markup: a plain text, of which `text` still shows the markup."""

    __slots__ = ("_value",)
    _value: Value


def _paragraphs(words: object, font: str) -> list[Paragraph]:
    if isinstance(words, _Formatted):
        return card_text.field(words._value, font)
    return words.paragraphs if isinstance(words, _Styled) else plain(_text(words), font)


def card_values(entry: Entry, printed: list[Value]) -> dict[str, Any]:
    """The variables of a template. They are plain data, so that it can reach nothing else."""
    named = ("id", "title", "number", "source", "mission")
    return {name: printable(getattr(entry, name)) for name in named} | {
        "copies": entry.copies,
        "fields": {value.name: _field(value) for value in entry.values},
        "values": _Styled(card_text.facts(printed)),
        "rules": _Styled(card_text.rules(entry)),
        "flavour": _Styled(card_text.flavour(entry)),
    }


def _field(value: Value) -> object:
    if value.type.name in ("number", "flag") and not isinstance(value.items[0], str):
        return value.items[0]
    text = "\n".join(map(printable, value.text.split("\n")))
    if not value.formatted:
        return text
    marked = _Formatted(text)
    marked._value = value
    return marked


def _text(words: object) -> str:
    return unescape(words) if isinstance(words, Markup) else str(words)


def _number(name: str, value: Any, least: float = -1e7) -> float:
    if not (isinstance(value, int | float) and isfinite(value) and least <= value <= 1e7):
        above = f" of at least {least:g}" if least > 0 else ""
        raise ValueError(f"{name} must be a number{above}, not `{value}`")
    return float(value)


def _one_of(name: str, value: str, known: Any) -> None:
    if value not in known:
        raise ValueError(f"{name} must be one of {', '.join(known)}, not `{value}`")


def _check_colour(fill: str) -> None:
    if not _COLOUR.fullmatch(str(fill)):
        raise ValueError(f"fill must be a colour such as #802020, not `{fill}`")


def _scope_ids(drawing: Element, scope: str) -> None:
    """Keep a face's ids and style sheets from touching the page, or another face on it."""

    def own_references(text: str) -> str:
        return _REFERENCE.sub(rf"\g<1>{scope}-", text)

    def own_rule(selectors: str, declarations: str) -> str:
        each = (f".{scope} {s.strip().replace('#', f'#{scope}-')}" for s in selectors.split(","))
        return f"{','.join(each)}{{{own_references(declarations)}}}"

    for element in drawing.iter():
        element.attrib = {key: own_references(value) for key, value in element.items()}
        if "id" in element.attrib:
            element.set("id", f"{scope}-{element.get('id')}")
        if element.get("href", "").startswith("#"):
            element.set("href", f"#{scope}-{element.attrib['href'][1:]}")
        if element.tag == "style":
            css = re.sub(r"/\*.*?(\*/|$)", "", element.text or "", flags=re.DOTALL)
            element.text = "".join(own_rule(*rule) for rule in _RULE.findall(css))
