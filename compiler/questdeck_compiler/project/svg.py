"""Reads a designer's SVG, keeping only what draws: no script, no other file, no address."""

from __future__ import annotations

import re
from collections.abc import Callable
from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import XMLParser

from questdeck_compiler.project.assets import UnusableFile

SVG = "http://www.w3.org/2000/svg"
MAX_DEPTH = 100
MAX_ELEMENTS = 100_000

_XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
_DRAWING = re.compile(
    "svg|g|defs|symbol|use|switch|style|path|rect|circle|ellipse|line|polyline|polygon|image"
    "|text|tspan|textPath|linearGradient|radialGradient|stop|pattern|clipPath|mask|marker"
    "|filter|fe[A-Z][A-Za-z]+"
)
_LOCAL = re.compile(r"#[\w.:-]+")
_EMBEDDED = re.compile(r"data:image/(png|jpe?g|webp|gif);base64,[\w+/=\s]*")
# A backslash could spell any of the others.
_FETCHES = re.compile(r"""url\((?!\s*["']?#)|@import|(image-set|image|src)\(|\\""", re.IGNORECASE)
_SAVE_PLAIN = "Save it again as plain SVG, with its pictures embedded."
_SAVE_PNG = "Save it as a PNG."


class _Reader(TreeBuilder):
    """Notes the line of each element, and stops at a limit before reading on."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: dict[Element, int] = {}
        self._depth = 0
        self._xml = XMLParser(target=self)

    def read(self, content: bytes | str) -> Element:
        self._xml.feed(content)
        root: Element = self._xml.close()
        return root

    def start(self, tag: str, attributes: dict[str, str], /) -> Element:
        line = self._xml.parser.CurrentLineNumber
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise UnusableFile(f"nests groups more than {MAX_DEPTH} deep", _SAVE_PNG, line)
        if len(self.lines) >= MAX_ELEMENTS:
            raise UnusableFile(f"has more than {MAX_ELEMENTS:,} shapes", _SAVE_PNG, line)
        element = super().start(tag, attributes)
        self.lines[element] = line
        return element

    def end(self, tag: str, /) -> Element:
        self._depth -= 1
        return super().end(tag)


def read_svg(content: bytes | str, linked: Callable[[str], str] | None = None) -> Element:
    """The drawing, without namespaces. `linked` gives the address to use for a linked picture."""
    reader = _Reader()
    try:
        root = reader.read(content)
    except ParseError as error:
        reason = f"is not well-formed SVG ({ErrorString(error.code)})"
        fix = "Close every tag, put values in quotes, and write & as &amp;."
        raise UnusableFile(reason, fix, error.position[0]) from None
    except DefusedXmlException:
        raise UnusableFile("declares XML entities", _SAVE_PLAIN) from None
    except (ValueError, LookupError):
        raise UnusableFile("has an encoding that cannot be read", "Save it as UTF-8.") from None
    if _name(root) != "svg":
        raise UnusableFile("does not start with <svg>", _SAVE_PLAIN)
    pending = [root]
    while pending:
        element = pending.pop()
        try:
            _clean(element, linked)
        except UnusableFile as fault:
            fault.line = reader.lines[element]
            raise
        pending += reversed(element)
    return root


def view_box(root: Element) -> tuple[float, float, float, float] | None:
    """What the drawing covers in its own units, if it says."""
    box = root.get("viewBox", "").replace(",", " ").split()
    try:
        x, y, width, height = (
            map(float, box) if box else (0, 0, *(_pixels(root, s) for s in ("width", "height")))
        )
    except ValueError:
        return None
    sound = all(1e-3 < side < 1e7 for side in (width, height)) and abs(x) + abs(y) < 1e7
    return (x, y, width, height) if sound else None


def _pixels(root: Element, side: str) -> float:
    length = root.get(side, "").strip()
    per_unit = {"px": 1, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "pt": 96 / 72}
    return float(length[:-2]) * per_unit[length[-2:]] if length[-2:] in per_unit else float(length)


def _name(element: Element) -> str:
    return element.tag.removeprefix(f"{{{SVG}}}")


def _clean(element: Element, linked: Callable[[str], str] | None) -> None:
    element.tag = _name(element)
    if element.tag == "script":
        raise UnusableFile("holds a script", _SAVE_PLAIN)
    if element.tag == "a":
        element.tag, element.attrib = "g", {k: v for k, v in element.items() if "href" not in k}
    element.attrib = dict(_attributes(element, linked))
    if element.tag == "style":
        element.text = "".join(element.itertext())
        del element[:]
        _refuse_fetching(element.text)
    kept: list[Element] = []
    for child in element:
        if _name(child) in ("a", "script") or _DRAWING.fullmatch(_name(child)):
            kept.append(child)
        elif kept:
            kept[-1].tail = (kept[-1].tail or "") + (child.tail or "")
        else:
            element.text = (element.text or "") + (child.tail or "")
    element[:] = kept


def _attributes(element: Element, linked: Callable[[str], str] | None) -> list[tuple[str, str]]:
    kept = []
    for name, value in element.items():
        if name.lower().startswith("on"):
            raise UnusableFile("holds a script", _SAVE_PLAIN)
        if name == _XLINK_HREF or name.lower() == "href":
            kept.append(("href", _address(element.tag, value.strip(), linked)))
        elif not name.startswith(("{", "aria-")):
            _refuse_fetching(value)
            kept.append((name, value))
    return kept


def _address(tag: str, value: str, linked: Callable[[str], str] | None) -> str:
    if (_EMBEDDED if tag in ("image", "feImage") else _LOCAL).fullmatch(value):
        return value
    if tag == "image" and linked:
        return linked(value)
    raise UnusableFile("refers to another file or address", _SAVE_PLAIN)


def _refuse_fetching(style: str) -> None:
    if _FETCHES.search(style):
        raise UnusableFile("has a style that refers to another file or address", _SAVE_PLAIN)
