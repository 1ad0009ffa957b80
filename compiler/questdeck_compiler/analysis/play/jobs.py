"""One job of a long search, as plain data that can be sent to another process, and its result."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.analysis.parts import Game
from questdeck_compiler.analysis.play.archive import Cell
from questdeck_compiler.analysis.play.evidence import Evidence, Sighting, mark_of
from questdeck_compiler.analysis.play.replay import Replayer, rank_of
from questdeck_compiler.analysis.play.scripts import Script, Table
from questdeck_compiler.analysis.play.search import Search
from questdeck_compiler.analysis.play.stretches import Style
from questdeck_compiler.analysis.play.watcher import Mishap
from questdeck_compiler.gc_pause import collector_paused
from questdeck_runtime.graph import nodes as g

_WORTH_SHARING = 10_000  # moves; with fewer, starting processes would take longer
_MENDING_WORK = 3  # times `Limits.play`
_MENDING = Style(0, 0, 3, stacking=0.5)
_MOST_LED = 15  # targets, in one job
# A play to go on from: one near the part at that place, or with None one that scored well.
Lead = tuple[int | None, Script]


class Hunt(NamedTuple):
    """Parts go by their places in `Game.parts`."""

    targets: Sequence[int]
    known: frozenset[int]  # those that need no further play
    tables: Sequence[Table]
    seed: int
    work: int
    style: Style


class Stale(NamedTuple):
    """Plays from before an edit.

    If only chapters were edited, `in_doubt` has each part that needs a play, with its last one.
    """

    scripts: Sequence[Script]
    in_doubt: Mapping[int, Script | None] = {}


class Job(NamedTuple):
    """It goes on from its scripts. Or it replays stale ones, and hunts for what they have lost."""

    scripts: Sequence[Script]
    hunt: Hunt | None = None
    stale: Stale | None = None

    @property
    def size(self) -> int:
        scripts = self.stale.scripts if self.stale else self.scripts
        return (self.hunt.work if self.hunt else 0) + sum(len(each.moves) for each in scripts)


class Result(NamedTuple):
    shown: list[tuple[int, Script]]
    mishaps: list[tuple[Mishap, Script]]
    leads: Sequence[Lead] = ()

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
    own = [n for n, layer in enumerate(game.graph.layers) if any(layer is x for x in game.own)]
    if sum(job.size for job in jobs) <= _WORTH_SHARING:
        return Batch((done(game.graph, own, job) for job in jobs), len(jobs))
    from joblib import Parallel, delayed

    parallel = Parallel(-1, return_as="generator", batch_size=1)
    return Batch(parallel(delayed(done)(game.graph, own, job) for job in jobs), len(jobs))


def replays(game: Game, stale: Stale, limits: Limits) -> list[Job]:
    """After an edit to chapters there is little to do, and one job writes the game's code once."""
    ordered = sorted(stale.scripts, key=lambda each: (str(each[:3]), each.moves))
    if ordered and stale.in_doubt and limits.play:
        known = frozenset(range(len(game.parts))).difference(stale.in_doubt)
        hunt = Hunt(list(stale.in_doubt), known, (), 0, _MENDING_WORK * limits.play, _MENDING)
        return [Job((), hunt, stale)]
    half = len(ordered) // 2
    return [Job((), None, Stale(each)) for each in (ordered[:half], ordered[half:]) if each]


def _sighting(script: Script) -> Sighting:
    return Sighting(rank_of(script, len(script.moves)), lambda: script)


def done(graph: g.Graph, own: list[int], job: Job) -> Result:
    """`own` has the places of the project's layers. Only what replays is in the result."""
    game = Game(graph, [graph.layers[index] for index in own])
    with collector_paused():
        replayer, evidence = Replayer(game), Evidence(game)
        if job.stale:
            evidence = replayer.evidence(job.stale.scripts, are_stale=True)
            job = _for_the_lost(job, job.stale, Result.of(game, evidence))
        if not job.hunt:
            return Result.of(game, evidence)
        scripts, leads = _hunted(game, job.hunt, job.scripts)
        evidence.add(replayer.evidence(scripts))
        return Result.of(game, evidence)._replace(leads=leads)


def _for_the_lost(job: Job, stale: Stale, replayed: Result) -> Job:
    """It goes on from the plays that showed them, at the same tables."""
    shown = {place for place, _ in replayed.shown}
    lost = [place for place in stale.in_doubt if place not in shown]
    scripts = [script for place in lost if (script := stale.in_doubt[place])]
    tables = sorted(
        {each.table for each in scripts or stale.scripts if not each.table.story}, key=str
    )
    if not (job.hunt and lost and tables):
        return Job(())
    return Job(
        scripts, job.hunt._replace(targets=lost, known=job.hunt.known | shown, tables=tables)
    )


def _hunted(game: Game, hunt: Hunt, earlier: Sequence[Script]) -> tuple[list[Script], list[Lead]]:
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
    left = [p for p in hunt.targets if not search.is_shown(game.parts[p], hunt.tables)]
    cells: list[tuple[int | None, Cell]] = [
        (place, cell) for place in left[:_MOST_LED] for cell in search.leads(game.parts[place])
    ]
    cells += ((None, cell) for cell in search.play.frontiers[""].furthest())
    finished = cache(search.play.finished)
    leads = [(place, finished(cell.trail.script())) for place, cell in cells]
    return list(map(finished, dict.fromkeys(scripts))), leads
