"""`setup-fails` and `short-deck`: what goes wrong when each mission is set up."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from questdeck_compiler.analysis.blame import blame, in_mission
from questdeck_compiler.analysis.machines import table
from questdeck_compiler.analysis.setups import Mishap, mishaps
from questdeck_dsl.diagnostics import Diagnostic, Span, Witness
from questdeck_dsl.spelling import closest
from questdeck_runtime.errors import PlayError
from questdeck_runtime.graph import nodes as g

if TYPE_CHECKING:
    from questdeck_compiler.lower.compilation import Compilation

# A game with fewer things is so quick to set up that it gets more seeds, at every size of table.
_SMALL = 100
_SEEDS_IF_SMALL = 8
_MOST_COUNTS = 12
_DEFAULT_MISSION = re.compile(r"\s+default-mission\s*:\s*([^\s#]+)")

Trouble = dict[tuple[str, g.Origin], dict[int, Mishap]]  # for each fault, by number of players


def setup_faults(compilation: Compilation) -> Iterator[Diagnostic]:
    reported: set[tuple[str, g.Origin]] = set()
    for mission in _playable(compilation.graph):
        try:
            trouble = _trouble(compilation.graph, mission)
        except PlayError:  # Too large to lay out, which is no fault of its setup.
            continue
        for key, by_players in trouble.items():
            if key not in reported:
                reported.add(key)
                yield _finding(compilation, mission, by_players)


def missing_default(compilation: Compilation) -> Iterator[Diagnostic]:
    """No error of the compiler, since the game can still be played with `--mission`."""
    name, missions = compilation.graph.default_mission, [x.id for x in compilation.graph.missions]
    for source in compilation.sources.values() if name and name not in missions else ():
        for number, line in enumerate(source.text.split("\n"), 1):
            if found := _DEFAULT_MISSION.match(line):
                span = Span(source.name, number, found.start(1) + 1, found.end(1) + 1)
                message = f"No game can start, since there is no mission called `{name}`."
                meant = closest(found[1], missions)
                fix = f"Did you mean `{meant}`?" if meant else "Name a mission, or remove the line."
                yield Diagnostic.error("setup-fails", span, message, fix)


def _playable(graph: g.Graph) -> list[str | None]:
    """A mission that changes nothing is set up like the game without it."""
    if graph.default_mission is not None:
        return [layer.id for layer in graph.missions]
    changing = (
        layer.home
        for layer in graph.content
        if layer.home
        and replace(layer, title="", description=(), tests=()) != g.Layer(layer.id, "mission")
    )
    return [None, *dict.fromkeys(changing)]


def _trouble(graph: g.Graph, mission: str | None) -> Trouble:
    smallest = table(graph, mission)
    fewest, most = smallest.edition.players
    is_small = len(smallest.world.things) < _SMALL
    trouble: Trouble = {}

    def try_with(players: int) -> None:
        for seed in range(_SEEDS_IF_SMALL if is_small else 1):
            for mishap in mishaps(table(graph, mission, players), seed):
                by_players = trouble.setdefault((mishap.kind, mishap.origins[0]), {})
                by_players.setdefault(players, mishap)

    for players in sorted({fewest, most}):
        try_with(players)
    if trouble or is_small:
        for players in range(fewest + 1, most)[:_MOST_COUNTS]:
            try_with(players)
    return trouble


def _finding(
    compilation: Compilation, mission: str | None, by_players: dict[int, Mishap]
) -> Diagnostic:
    *fewer, last = counts = sorted(by_players)
    mishap = by_players[counts[0]]
    numbers = f"{', '.join(map(str, fewer))} or {last}" if fewer else str(last)
    table_size = f"with {numbers} {'player' if counts == [1] else 'players'}"
    span = blame(compilation, mission, *mishap.origins)
    detail = mishap.message
    if span != mishap.origins[0]:
        name, line = mishap.origins[0][:2]
        detail = f"On line {line} of {name}: {detail}"
    setting = in_mission(mission)
    if mishap.kind == "undecided":
        message = f"{setting}Setup may never finish {table_size}. {detail}"
        return Diagnostic.warning("unknown", span, message, "See that some answer ends it.")
    play = Witness(
        "", mishap.choices, (), mission=mission or "", players=counts[0], seed=mishap.seed
    )
    if mishap.kind == "failure":
        message = f"{setting}Setup fails {table_size}. {detail}"
        fix = "Give setup all that it needs, or allow other numbers of players."
        return Diagnostic.error("setup-fails", span, message, fix, play)
    message = f"{setting}Setup runs short {table_size}. {detail}"
    fix = (
        "Add cards, or deal fewer. If fewer will do, test first with `if any …`, or take"
        " `top (lowest of (3, count of …)) of …`."
    )
    return Diagnostic("short-deck", "warning", span, message, fix, play)
