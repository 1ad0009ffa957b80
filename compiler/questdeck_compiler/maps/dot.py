"""A map in the language of Graphviz."""

from __future__ import annotations

from questdeck_compiler.maps.model import Links, StoryMap, lines_of


def to_dot(story: StoryMap, links: Links | None = None) -> str:
    rows = [
        "digraph story {",
        f'  graph [label={_quoted(story.caption)}, labelloc=t, fontname="sans-serif"];',
        '  node [shape=box, fontname="sans-serif"];',
        '  edge [fontname="sans-serif", fontsize=11];',
    ]
    for index, node in enumerate(story.nodes):
        settings = [f"label={_quoted(*lines_of(node))}"]
        settings += ["shape=oval"] * (node.sort == "ending") + ["style=dashed"] * node.dead
        settings += ["penwidth=3", "color=firebrick"] * bool(node.faults)
        if link := node.link(links):
            settings.append(f"URL={_quoted(link)}")
        rows.append(f"  n{index} [{', '.join(settings)}];")
    for edge in story.edges:
        style = ", style=dashed" * edge.dead
        rows.append(f"  n{edge.source} -> n{edge.target} [label={_quoted(*edge.lines)}{style}];")
    return "\n".join([*rows, "}\n"])


def _quoted(*lines: str) -> str:
    """Graphviz obeys backslashes and HTML entities even between quotes."""
    safe = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
    return '"' + "\\n".join(safe) + '"'
