"""The longer search of `--coverage`: rounds of independent jobs, on as many cores as there are.

Jobs, their seeds and their work are fixed beforehand, so the cores change only how long it takes.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.analysis.parts import Game, Part, Variant
from questdeck_compiler.analysis.play.evidence import Evidence, Sighting, mark_of
from questdeck_compiler.analysis.play.replay import Replayer, rank_of
from questdeck_compiler.analysis.play.scripts import Script, Table
from questdeck_compiler.analysis.play.search import Search, Style
from questdeck_compiler.analysis.play.survey import Survey
from questdeck_compiler.analysis.play.tables import seat_counts
from questdeck_compiler.analysis.play.watcher import Mishap
from questdeck_compiler.gc_pause import collector_paused
from questdeck_runtime.graph import nodes as g

# For each round: its jobs, and the work of all together, in multiples of `Limits.play`. The early
# rounds are short, since play is quicker once fewer conditions need watching.
_ROUNDS = ((2, 10), (4, 30), (4, 60), (4, 80), (4, 80), (4, 80), (4, 80))
_MENDING = ((2, 4), (2, 8))  # after an edit, with the plays that are left to go on from
# A stacked deck makes a long witness, so the first rounds keep to the deals of real seeds.
_ROUNDS_UNSTACKED = 2
_MOST_PER_TARGET = 12  # in one round, likewise
_EARLIER_MOVES = 8_000  # of plays already known, that a job goes on from
_STYLES = (
    Style(0.1, 0.05, 3),
    Style(0.1, 0.15, 8, 3),
    Style(0.1, 0.15, 3, 1.5),
    Style(0.1, 0.05, 8),
)


class _Job(NamedTuple):
    """With no targets, it only replays its scripts. Parts go by their place in `Game.parts`."""

    scripts: Sequence[Script]
    targets: Sequence[int] = ()
    tables: Sequence[Table] = ()
    seed: int = 0
    work: int = 0
    style: Style = _STYLES[0]
    known: frozenset[int] = frozenset()  # parts that need no play


class _Result(NamedTuple):
    shown: list[tuple[int, Script]]
    mishaps: list[tuple[Mishap, Script]]


class Campaign:
    """Adds to the survey's evidence. `progress` hears of each job that is done, and of how many."""

    def __init__(
        self, survey: Survey, limits: Limits, progress: Callable[[int, int], None] | None = None
    ) -> None:
        self.survey, self._game, self._limits = survey, survey.game, limits
        self._progress = progress

    def replay(self, scripts: Sequence[Script]) -> None:
        groups: dict[object, list[Script]] = {}
        for script in scripts:
            groups.setdefault(script.table[:2], []).append(script)
        ordered = [
            script for _, group in sorted(groups.items(), key=str) for script in sorted(group)
        ]
        half = len(ordered) // 2
        self._run([_Job(each) for each in (ordered[:half], ordered[half:]) if each])

    def search(self, targets: Sequence[Part], *, is_mending: bool = False) -> None:
        rounds = _MENDING if is_mending else _ROUNDS
        for number, (most, work) in enumerate(rounds):
            if targets := [part for part in targets if not self.survey.sighting(part)]:
                self._run(
                    self._jobs(
                        targets,
                        most,
                        min(work, _MOST_PER_TARGET * len(targets)) * self._limits.play,
                        number,
                    )
                )

    def scripts(self) -> list[Script]:
        """All that would have to be played again to know as much."""
        survey = self.survey
        sightings = [
            survey.sighting(part) for part in self._game.parts if not survey.is_listed(part)
        ]
        sightings += [sighting for _, sighting in survey.evidence.mishaps.values()]
        return list(dict.fromkeys(each.script() for each in sightings if each))

    def _jobs(self, targets: list[Part], most: int, work: int, number: int) -> list[_Job]:
        game, survey = self._game, self.survey
        groups: dict[tuple[str, Variant], list[Part]] = {}
        for part in targets:
            alone = part.story.id if part.story and id(part.story) in survey.unread else ""
            groups.setdefault(
                (alone, game.home(part.story) if alone and part.story else None), []
            ).append(part)
        places = {id(part): place for place, part in enumerate(game.parts)}
        known = frozenset(n for n, part in enumerate(game.parts) if survey.sighting(part))
        jobs: list[_Job] = []
        for (alone, home), group in groups.items():
            count = max(most * len(group) // len(targets), 1)
            variants = [home] if alone else [v for v in survey.playable if v not in survey.listings]
            for share in range(count):
                first = share * len(group) // count
                parts = group[first : max((share + 1) * len(group) // count, first + 1)]
                tables = [
                    Table(variant, players, story=alone)
                    for variant in variants
                    if any(variant in part.variants for part in parts)
                    for players in _mostly_small(seat_counts(game.graph, variant))
                ]
                wanted = [places[id(part)] for part in parts]
                seed, amount = (
                    1001 * number + len(jobs) + 1,
                    work * len(group) // len(targets) // count,
                )
                stacking = 0.5 if number >= _ROUNDS_UNSTACKED else 0
                style = _STYLES[seed % len(_STYLES)]._replace(stacking=stacking)
                amount = max(amount, self._limits.play)
                jobs.append(_Job(self._near(parts), wanted, tables, seed, amount, style, known))
        return [job for job in jobs if job.tables]

    def _near(self, targets: list[Part]) -> list[Script]:
        """The plays of the parts that are written nearest to the targets."""
        parts = self._game.parts
        wanted = set(map(id, targets))
        places = [place for place, part in enumerate(parts) if id(part) in wanted]
        scripts, moves = [], 0
        for place in sorted(range(len(parts)), key=partial(_gap, places)):
            if moves < _EARLIER_MOVES and (sighting := self.survey.sighting(parts[place])):
                scripts.append(script := sighting.script())
                moves += len(script.moves)
        return scripts

    def _run(self, jobs: list[_Job]) -> None:
        from joblib import Parallel, delayed

        game, evidence = self._game, self.survey.evidence
        is_worth_sharing = len(jobs) > 1 and sum(map(_size, jobs)) > 10_000
        parallel = Parallel(-1 if is_worth_sharing else 1, return_as="generator", batch_size=1)
        own = [
            index
            for index, layer in enumerate(game.graph.layers)
            if any(layer is x for x in game.own)
        ]
        for done, result in enumerate(
            parallel(delayed(_do)(game.graph, own, job) for job in jobs), 1
        ):
            found = Evidence(game)
            for place, script in result.shown:
                shown = found.alone if script.table.story else found.in_game
                shown[mark_of(game.parts[place])] = _sighting(script)
            for mishap, script in result.mishaps:
                found.add_mishap(mishap, _sighting(script))
            evidence.add(found)
            if self._progress:
                self._progress(done, len(jobs))


def _gap(places: list[int], place: int) -> int:
    after = bisect(places, place)
    return min(abs(place - each) for each in places[max(after - 1, 0) : after + 1])


def _size(job: _Job) -> int:
    return job.work + sum(len(script.moves) for script in job.scripts)


def _sighting(script: Script) -> Sighting:
    return Sighting(rank_of(script, len(script.moves)), lambda: script)


def _mostly_small(counts: range) -> list[int]:
    """Small tables give short plays, and the largest is where cards run out."""
    return [
        min(count, counts[-1])
        for count in (counts[0], counts[0], *[counts[0] + 1] * 2, counts[0] + 2, counts[-1])
    ]


def _do(graph: g.Graph, own: list[int], job: _Job) -> _Result:
    game = Game(graph, [graph.layers[index] for index in own])
    scripts = job.scripts
    with collector_paused():
        if job.targets:
            targets = [game.parts[place] for place in job.targets]
            search = Search(game, job.seed, job.style)
            search.watch_conditions(targets)
            search.begin_with(job.scripts)
            search.pursue(targets, job.tables, job.work)
            search.wander(job.tables, min(job.work, search.spent * 5 // 4))
            found = _listed(game, search.evidence)
            wanted = [script for place, script in found.shown if place not in job.known]
            wanted += [script for _, script in found.mishaps]
            scripts = [search.finished(script) for script in dict.fromkeys(wanted)]
        return _listed(game, Replayer(game).evidence(scripts))


def _listed(game: Game, evidence: Evidence) -> _Result:
    shown = [
        (place, sightings[mark_of(part)].script())
        for place, part in enumerate(game.parts)
        for sightings in (evidence.in_game, evidence.alone)
        if mark_of(part) in sightings
    ]
    return _Result(shown, [(mishap, each.script()) for mishap, each in evidence.mishaps.values()])
