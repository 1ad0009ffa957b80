"""A map as a Mermaid flowchart."""

from __future__ import annotations

import re
from urllib.parse import quote

from questdeck_compiler.maps.model import Links, StoryMap, lines_of

# Mermaid reads HTML, Markdown, maths, icons and directives inside a label. It takes any line
# that has words like `direction TB`, even between quotes, for a change of direction.
_MEANINGFUL = re.compile(r"""[^\w ,.!?'/=“”›•…-]|_|^-|(?<=\d)\.|(?<=direction) """)


def to_mermaid(story: StoryMap, links: Links | None = None) -> str:
    rows = ["flowchart TD", f"  accTitle: Map of {_escaped(story.caption)}"]
    if story.undecided:
        rows.append(f"  note>{_quoted(story.caption)}]")
    for index, node in enumerate(story.nodes):
        label = _quoted(*lines_of(node))
        shape = f"([{label}])" if node.sort == "ending" else f"[{label}]"
        style = ":::dead" if node.dead else ":::fault" if node.faults else ""
        rows.append(f"  n{index}{shape}{style}")
        if link := node.link(links):
            rows.append(f'  click n{index} href "{quote(link, safe="/:#?=&%")}"')
    for edge in story.edges:
        label = f"|{_quoted(*edge.lines)}|" if edge.lines else ""
        rows.append(f"  n{edge.source} {'-.->' if edge.dead else '-->'}{label} n{edge.target}")
    rows.append("  classDef dead stroke-dasharray:5 4")
    rows.append("  classDef fault stroke:#d33,stroke-width:4px")
    return "\n".join(rows) + "\n"


def _escaped(text: str) -> str:
    return _MEANINGFUL.sub(lambda found: f"#{ord(found[0])};", text)


def _quoted(*lines: str) -> str:
    return '"' + "<br>".join(map(_escaped, lines)) + '"'
