"""Where to report a fault of a whole game, so that it lands in a file the designer can change."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from questdeck_dsl.diagnostics import Span
from questdeck_runtime.graph import nodes as g

if TYPE_CHECKING:
    from questdeck_compiler.lower.compilation import Compilation


def blame(compilation: Compilation, mission: str | None, *suspects: g.Origin) -> Span:
    """The first suspect in the project's own files; or else its mission's or its `use` line."""
    own = {layer.id for layer in compilation.own_layers}
    borrowed = tuple(f"{layer.id}:" for layer in compilation.graph.layers if layer.id not in own)
    for origin in suspects:
        if origin[0] and not origin[0].startswith(borrowed):
            return Span(*origin)
    headings = [rf"(extend +)?mission +{re.escape(mission)}(?![\w-])"] if mission else []
    for heading in (*headings, r"(ruleset|use) +[\w-]+"):
        for name, source in sorted(compilation.sources.items()):
            found = re.search(f"^{heading}", source.text, re.MULTILINE)
            if found and not name.startswith(borrowed):
                line = source.text.count("\n", 0, found.start()) + 1
                return Span(name, line, 1, len(found[0]) + 1)
    return Span(*suspects[0])


def in_mission(mission: str | None) -> str:
    return f"In the mission `{mission}`: " if mission else ""
