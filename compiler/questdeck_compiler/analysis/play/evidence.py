"""What plays have shown so far."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import NamedTuple

from questdeck_compiler.analysis.parts import Game, Part
from questdeck_compiler.analysis.play.scripts import Script
from questdeck_compiler.analysis.play.watcher import Mishap
from questdeck_runtime.graph import nodes as g


class Sighting(NamedTuple):
    """Making the script can take a search for its seed, so it is put off."""

    rank: tuple[int, ...]  # of two plays, the lower is the better to show
    script: Callable[[], Script]


def mark_of(part: Part) -> int:
    """What a `Watcher` reports when the part is shown."""
    return id(part) if part.kind == "victory" else id(part.node)


def marks_to_watch(parts: list[Part]) -> set[int]:
    return {id(node) for part in parts if part.kind != "victory" for node in (part.node, part.fork)}


class Evidence:
    def __init__(self, game: Game) -> None:
        self._game = game
        self.in_game: dict[int, Sighting] = {}  # by mark
        self.alone: dict[int, Sighting] = {}  # in a story played alone
        self.mishaps: dict[Hashable, tuple[Mishap, Sighting]] = {}

    def line_of(self, mishap: Mishap) -> g.Origin:
        """The nearest line of the project's own; or else the one at fault."""
        return next(filter(self._game.is_own, mishap.lines), mishap.lines[0])

    def key_of(self, mishap: Mishap) -> Hashable:
        # Where in its loop a runaway rule is stopped is an accident, so one is enough.
        return mishap.kind, None if mishap.kind == "endless" else self.line_of(mishap)

    def add_mishap(self, mishap: Mishap, sighting: Sighting) -> None:
        key = self.key_of(mishap)
        if key not in self.mishaps or sighting.rank < self.mishaps[key][1].rank:
            self.mishaps[key] = mishap, sighting

    def add(self, other: Evidence) -> None:
        for mine, theirs in ((self.in_game, other.in_game), (self.alone, other.alone)):
            for mark, sighting in theirs.items():
                if mark not in mine or sighting.rank < mine[mark].rank:
                    mine[mark] = sighting
        for mishap, sighting in other.mishaps.values():
            self.add_mishap(mishap, sighting)
