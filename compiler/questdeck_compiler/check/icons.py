"""`unknown-icon`: a text names an icon that has no picture. A broken picture is `art`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from questdeck_compiler.cache.reuse import NO_CACHE, CheckReuse
from questdeck_compiler.check.art import art_warning, fault_of
from questdeck_compiler.project.icons import BUILT_IN, FOLDER, WRITTEN_ICON, IconFiles, icon_key
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_dsl.spelling import did_you_mean
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import children
from questdeck_runtime.text import counted

if TYPE_CHECKING:
    from questdeck_compiler.lower.compilation import Compilation


def icon_faults(compilation: Compilation, reuse: CheckReuse = NO_CACHE) -> Iterator[Diagnostic]:
    """One finding for each icon, where it is first used."""
    texts = [*(each.text for each in compilation.sources.values()), *compilation.converted.values()]
    if not any(map(WRITTEN_ICON.search, texts)):  # This spares most projects the walk.
        return
    files = IconFiles(*filter(None, (compilation.root, *compilation.bases)))
    uses: dict[str, dict[g.Origin, g.Icon]] = {}
    for origin, icon in _icons(compilation):
        if not icon.may_be_badge or files.get(icon.name):
            uses.setdefault(icon_key(icon.name), {})[origin] = icon
    for key, places in uses.items():
        origin = min(places)
        name = places[origin].name
        if file := files.get(key):
            if fault := fault_of(*file, reuse):
                yield art_warning(file[1], _span(compilation, origin, name), fault)
        elif key not in BUILT_IN:
            again = f" It is used in {counted(len(places), 'place')}." if len(places) > 1 else ""
            fix = did_you_mean(key, [*files.by_name, *BUILT_IN]) or (
                f"Put its picture in the project as `{FOLDER}/{name}.svg` or `.png`, or write "
                f"`{{badge: {name}}}` to show its name until there is one."
            )
            message = f"There is no icon called `{name}`.{again}"
            yield Diagnostic.warning("unknown-icon", _span(compilation, origin, name), message, fix)


def _icons(compilation: Compilation) -> Iterator[tuple[g.Origin, g.Icon]]:
    """Each with the line that it belongs to."""
    pending: list[tuple[g.Node, g.Origin | None]] = [(x, None) for x in compilation.own_layers]
    while pending:
        node, origin = pending.pop()
        origin = getattr(node, "origin", origin)
        if isinstance(node, g.Icon) and origin:
            yield origin, node
        pending += ((child, origin) for child in children(node))


def _span(compilation: Compilation, origin: g.Origin, name: str) -> Span:
    """The name itself, which may be some lines into its paragraph or block. A cell stays whole."""
    file, first = origin[:2]
    if file in compilation.sources and file not in compilation.converted:
        lines = compilation.sources[file].text.split("\n")
        for number, line in enumerate(lines[first - 1 :], first):
            for found in WRITTEN_ICON.finditer(line):
                if found[1] == name:
                    return Span(file, number, found.start(1) + 1, found.end(1) + 1)
    return Span(*origin)
