"""A map as SVG. It has no ids, and styles only its own class, so a page can hold several."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from itertools import pairwise
from unicodedata import east_asian_width

from questdeck_compiler.maps.layout import Box, Point, Route, Size, lay_out
from questdeck_compiler.maps.model import Edge, Links, Node, StoryMap, lines_of, printable, wrapped

_MARGIN, _CAPTION, _LINE, _ARROW = 20, 40, 15, 8
_KEY = "Dashed: no play gets there. Thick border: play can get stuck."
_LIGHT = {"paper": "#ffffff", "ink": "#1f2328", "line": "#57606a", "box": "#eaf1fb"}
_LIGHT |= {"end": "#f6f0dc", "faint": "#656d76", "fault": "#b3261e"}
_DARK = {"paper": "#14171c", "ink": "#e6edf3", "line": "#9aa5b1", "box": "#20304a"}
_DARK |= {"end": "#3a3320", "faint": "#9aa5b1", "fault": "#ff8a80"}
_COLOURS = {
    ".paper": "fill:{paper}",
    "text": "fill:{ink}",
    ".line": "stroke:{line}",
    ".head": "fill:{line}",
    ".box": "fill:{box};stroke:{line}",
    ".ending .box": "fill:{end}",
    ".dead .box": "fill:{paper}",
    ".dead text": "fill:{faint}",
    ".fault .box": "stroke:{fault}",
    "text.mark": "fill:{fault}",
}
_SHAPES = {
    "text": "font-family:Verdana,'DejaVu Sans',sans-serif;font-size:11px",
    ".name": "font-weight:bold",
    ".caption": "font-size:16px;font-weight:bold",
    ".line": "fill:none;stroke-width:1.2",
    ".dead .line": "stroke-dasharray:5 4",
    ".dead .box": "stroke-dasharray:5 4",
    ".fault .box": "stroke-width:3.5",
    "a .name": "text-decoration:underline",
}


def to_svg(story: StoryMap, links: Links | None = None) -> str:
    nodes = story.nodes
    layout = lay_out(
        [_size(lines_of(node), 14, 9, 1.14) for node in nodes],
        [(edge.source, edge.target, _size(edge.lines, 2, 2)) for edge in story.edges],
        [_size(_signpost(node), 12, 5) for node in nodes],
    )
    marked = any(each.dead for each in story.edges) or any(s.dead or s.faults for s in nodes)
    key = _KEY if marked else ""
    top = _CAPTION + (_LINE if key else 0)
    inner = max(layout.width, _width(story.caption) * 1.7, _width(key))
    width, height = round(inner + 2 * _MARGIN), round(layout.height + top + 2 * _MARGIN)
    name = escape(f"Map of {story.caption}")
    leaving: list[list[Edge]] = [[] for _ in nodes]
    for edge in story.edges:
        leaving[edge.source].append(edge)
    routes = list(zip(story.edges, layout.routes, strict=True))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" class="story-map" width="{width}"'
        f' height="{height}" viewBox="0 0 {width} {height}" role="group" aria-label="{name}">',
        f"<title>{name}</title>",
        f"<style>{_rules(_SHAPES, {})}{_rules(_COLOURS, _LIGHT)}"
        f"@media (prefers-color-scheme:dark){{{_rules(_COLOURS, _DARK)}}}</style>",
        f'<rect class="paper" width="{width}" height="{height}"/>',
        f'<text class="caption" x="{_MARGIN}" y="{_MARGIN + 12}">{escape(story.caption)}</text>',
        *([f'<text x="{_MARGIN}" y="{_MARGIN + 32}">{key}</text>'] if key else []),
        f'<g transform="translate({_MARGIN + (inner - layout.width) / 2:.0f} {_MARGIN + top})"'
        ' text-anchor="middle">',
        '<g aria-hidden="true">',
        *(_edge(edge, route, nodes[edge.target]) for edge, route in routes),
        '</g><g role="list">',
        *(
            _node(node, box, _described(node, edges, nodes), node.link(links))
            for node, box, edges in zip(nodes, layout.boxes, leaving, strict=True)
        ),
        "</g></g></svg>\n",
    ]
    return "\n".join(parts)


def _rules(rules: dict[str, str], colours: dict[str, str]) -> str:
    return "".join(f".story-map {part}{{{rule.format(**colours)}}}" for part, rule in rules.items())


def _width(text: str) -> float:
    """An estimate, on the wide side: the reader's font is not known."""
    width = 0.0
    for letter in text:
        if letter in "mwMW@%…" or east_asian_width(letter) in "WF":
            width += 11
        else:
            width += 4 if letter in " iljtfr.,:;'!I" else 8 if letter.isupper() else 7
    return width


def _size(lines: Sequence[str], across: int, down: int, boldness: float = 1) -> Size:
    if not lines:
        return 0, 0
    return max(map(_width, lines)) * boldness + 2 * across, len(lines) * _LINE + 2 * down


def _signpost(node: Node) -> list[str]:
    return wrapped(f"go to {node.label}")


def _described(node: Node, edges: list[Edge], nodes: Sequence[Node]) -> str:
    """All that the picture says of a node, uncut, for a screen reader or a tooltip."""
    sentences = [f"Chapter {node.heading}" if node.sort == "chapter" else node.heading, *node.marks]
    for edge in edges:
        how = f", by {'; or '.join(edge.labels)}" if edge.labels else ""
        verb = "Never leads" if edge.dead else "Leads"
        sentences.append(f"{verb} to {nodes[edge.target].label}{how}")
    return escape(printable(". ".join(sentences) + "."))


def _rectangle(box: Box, style: str, corner: float) -> str:
    return (
        f'<rect class="{style}" x="{box.x - box.width / 2:.1f}" y="{box.y - box.height / 2:.1f}"'
        f' width="{box.width:.1f}" height="{box.height:.1f}" rx="{corner:g}"/>'
    )


def _text(box: Box, lines: Sequence[str], styles: Sequence[str] = ()) -> str:
    first = box.y - (len(lines) - 1) * _LINE / 2 + 4
    styled = [f' class="{style}"' if style else "" for style in styles] or [""] * len(lines)
    return "".join(
        f'<text{style} x="{box.x:.1f}" y="{first + index * _LINE:.1f}">{escape(line)}</text>'
        for index, (line, style) in enumerate(zip(lines, styled, strict=True))
    )


def _node(node: Node, box: Box, description: str, link: str) -> str:
    styles = ["name"] * len(wrapped(node.heading))
    styles += ["" if m == "START" else "mark" for m in node.marks for _ in wrapped(m)]
    shape = _rectangle(box, "box", box.height / 2 if node.sort == "ending" else 4)
    drawn = f'{shape}<g aria-hidden="true">{_text(box, lines_of(node), styles)}</g>'
    if link:
        name = escape(printable(node.heading))
        drawn = f'<a href="{escape(link)}" aria-label="{name}">{drawn}</a>'
    classes = node.sort + " dead" * node.dead + " fault" * bool(node.faults)
    return f'<g class="{classes}" role="listitem"><title>{description}</title>{drawn}</g>'


def _edge(edge: Edge, route: Route, target: Node) -> str:
    x, y = route.points[-1]
    base = y + (_ARROW if route.boxes[-2].row > route.boxes[-1].row else -_ARROW)
    last = max(route.points[-2][1], base) if base > y else min(route.points[-2][1], base)
    drawn = f'<path class="line" d="{_path([*route.points[:-2], (x, last), (x, base)])}"/>'
    drawn += f'<path class="head" d="M{x:.1f} {y:.1f}L{x - 4:.1f} {base:.1f}h8z"/>'
    if lines := edge.lines:
        drawn += _rectangle(route.label, "paper", 3) + _text(route.label, lines)
    if route.signpost:
        drawn += _rectangle(route.signpost, "box", 0) + _text(route.signpost, _signpost(target))
    return f'<g class="{"way dead" if edge.dead else "way"}">{drawn}</g>'


def _path(points: list[Point]) -> str:
    steps = [f"M{points[0][0]:.1f} {points[0][1]:.1f}"]
    for (x0, y0), (x, y) in pairwise(points):
        if x != x0:
            middle = (y0 + y) / 2 if y != y0 else y + 8  # Level points are the foot of a loop.
            steps.append(f"C{x0:.1f} {middle:.1f} {x:.1f} {middle:.1f} {x:.1f} {y:.1f}")
        elif y != y0:
            steps.append(f"V{y:.1f}")
    return "".join(steps)
