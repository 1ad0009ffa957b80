"""One job of a long search, as plain data that can be sent to another process, and its result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from questdeck_compiler.analysis.parts import Game
from questdeck_compiler.analysis.play.evidence import Evidence, Sighting, mark_of
from questdeck_compiler.analysis.play.replay import Replayer, rank_of
from questdeck_compiler.analysis.play.scripts import Script, Table
from questdeck_compiler.analysis.play.search import Search
from questdeck_compiler.analysis.play.stretches import Style
from questdeck_compiler.analysis.play.watcher import Mishap
from questdeck_compiler.gc_pause import collector_paused
from questdeck_runtime.graph import nodes as g

_WORTH_SHARING = 10_000  # moves; with fewer, starting processes would take longer


class Hunt(NamedTuple):
    """Parts go by their places in `Game.parts`."""

    targets: Sequence[int]
    known: frozenset[int]  # those that need no further play
    tables: Sequence[Table]
    seed: int
    work: int
    style: Style


class Job(NamedTuple):
    """It goes on from its scripts; or, with no hunt, only replays them."""

    scripts: Sequence[Script]
    hunt: Hunt | None = None

    @property
    def size(self) -> int:
        return (self.hunt.work if self.hunt else 0) + sum(len(each.moves) for each in self.scripts)


class Result(NamedTuple):
    shown: list[tuple[int, Script]]
    mishaps: list[tuple[Mishap, Script]]

    @staticmethod
    def of(game: Game, evidence: Evidence) -> Result:
        shown = [
            (place, sightings[mark_of(part)].script())
            for place, part in enumerate(game.parts)
            for sightings in (evidence.in_game, evidence.alone)
            if mark_of(part) in sightings
        ]
        return Result(shown, [(mishap, s.script()) for mishap, s in evidence.mishaps.values()])

    def evidence(self, game: Game) -> Evidence:
        evidence = Evidence(game)
        for place, script in self.shown:
            shown = evidence.alone if script.table.story else evidence.in_game
            shown[mark_of(game.parts[place])] = _sighting(script)
        for mishap, script in self.mishaps:
            evidence.add_mishap(mishap, _sighting(script))
        return evidence


class Batch(NamedTuple):
    results: Iterator[Result]
    size: int


def started(game: Game, jobs: list[Job]) -> Batch:
    """If they are worth sharing out, they run from now on, and not only once they are asked for."""
    if not jobs:
        return Batch(iter(()), 0)
    from joblib import Parallel, delayed

    own = [n for n, layer in enumerate(game.graph.layers) if any(layer is x for x in game.own)]
    is_worth_sharing = len(jobs) > 1 and sum(job.size for job in jobs) > _WORTH_SHARING
    parallel = Parallel(-1 if is_worth_sharing else 1, return_as="generator", batch_size=1)
    return Batch(parallel(delayed(done)(game.graph, own, job) for job in jobs), len(jobs))


def replays(scripts: Sequence[Script]) -> list[Job]:
    ordered = sorted(scripts, key=lambda each: (str(each[:3]), each.moves))
    half = len(ordered) // 2
    return [Job(each) for each in (ordered[:half], ordered[half:]) if each]


def _sighting(script: Script) -> Sighting:
    return Sighting(rank_of(script, len(script.moves)), lambda: script)


def done(graph: g.Graph, own: list[int], job: Job) -> Result:
    """`own` has the places of the project's layers. Only what replays is in the result."""
    game = Game(graph, [graph.layers[index] for index in own])
    with collector_paused():
        scripts = _hunted(game, job.hunt, job.scripts) if job.hunt else job.scripts
        return Result.of(game, Replayer(game).evidence(scripts))


def _hunted(game: Game, hunt: Hunt, earlier: Sequence[Script]) -> list[Script]:
    targets = [game.parts[place] for place in hunt.targets]
    # Chapters mark progress, and a trap is named after them.
    watched = [p for n, p in enumerate(game.parts) if n not in hunt.known or p.kind == "chapter"]
    search = Search(game, watched, hunt.seed, hunt.style)
    search.watch_conditions(targets)
    search.play.begin_with(earlier)
    search.pursue(targets, hunt.tables, hunt.work)
    search.wander(hunt.tables, min(hunt.work, search.play.spent * 5 // 4))
    found = Result.of(game, search.play.evidence)
    scripts = [script for place, script in found.shown if place not in hunt.known]
    scripts += [script for _, script in found.mishaps]
    return [search.play.finished(script) for script in dict.fromkeys(scripts)]
