"""The longer search of `--coverage`: rounds of independent jobs, on as many cores as there are.

Jobs, their seeds and their work are fixed beforehand, so the cores change only how long it takes.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise

from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.analysis.parts import Game, Part, Variant
from questdeck_compiler.analysis.play.jobs import Batch, Hunt, Job, Lead, started
from questdeck_compiler.analysis.play.scripts import Script, Table
from questdeck_compiler.analysis.play.stretches import Style
from questdeck_compiler.analysis.play.survey import Survey
from questdeck_compiler.analysis.play.tables import seat_counts

# For each round: its jobs, and the work of all together, in multiples of `Limits.play`. The early
# rounds are short, since play is quicker once fewer conditions need watching. The last one picks up
# what lies just beyond a late find.
_ROUNDS = ((2, 20), (4, 60), (4, 110), (4, 110), (4, 110), (4, 100), (2, 10))
_MENDING = ((2, 12), (2, 40))  # after an edit, with the plays that are left to go on from
# A stacked deck makes a long witness, so the first rounds keep to the deals of real seeds.
_ROUNDS_UNSTACKED = 2
_PARTS_PER_UNIT = 1_400  # A move takes longer in a larger game, which so gets fewer.
_STACKING = 0.5
_PLAYING_OUT = 0.04  # in the same rounds, by when the parts that are left lie deep
_MOST_PER_TARGET = 20  # in one round, in multiples of `Limits.play`
_EARLIER_MOVES = 6_000  # of leads, and again of plays already known, that a job goes on from
_STYLES = (
    Style(0.1, 0.05, 3),
    Style(0.1, 0.15, 8, 3),
    Style(0.1, 0.15, 3, 1.5),
    Style(0.1, 0.05, 8),
)


class Campaign:
    """Adds to the survey's evidence. `progress` hears of each job that is done, and of how many."""

    def __init__(
        self, survey: Survey, limits: Limits, progress: Callable[[int, int], None] | None = None
    ) -> None:
        self.survey, self._game, self._limits = survey, survey.game, limits
        self._progress = progress
        self._leads: list[Lead] = []  # from the last round
        self._size = len(Game(survey.game.graph, survey.game.graph.layers).parts)

    def search(
        self, targets: Sequence[Part], *, is_mending: bool = False, needed: Sequence[Part] = ()
    ) -> None:
        """If only some of the targets are `needed`, it stops once those are shown."""
        self._leads = []  # A whole search must owe nothing to cached plays.
        for number, (most, work) in enumerate(_MENDING if is_mending else _ROUNDS):
            targets = [part for part in targets if not self.survey.sighting(part)]
            if not all(map(self.survey.sighting, needed or targets)):
                moves = min(work, _MOST_PER_TARGET * len(targets)) * self._limits.play
                moves = moves * _PARTS_PER_UNIT // (_PARTS_PER_UNIT + self._size)
                is_late = is_mending or number >= _ROUNDS_UNSTACKED
                jobs = self._jobs(self._shares(targets, most), moves, number, is_late)
                self.add(started(self._game, jobs))

    def _shares(self, targets: Sequence[Part], most: int) -> list[list[Part]]:
        """Neighbours go together. With fewer targets than jobs, each has several."""
        groups: dict[int, list[Part]] = {}
        for part in targets:
            is_alone = id(part.story) in self.survey.unread
            groups.setdefault(id(part.story) if is_alone else 0, []).append(part)
        shares = []
        for group in groups.values():
            count = max(most * len(group) // len(targets), 1)
            ends = [share * len(group) // count for share in range(count + 1)]
            shares += [group[first : max(last, first + 1)] for first, last in pairwise(ends)]
        return shares

    def _jobs(self, shares: list[list[Part]], work: int, number: int, is_late: bool) -> list[Job]:
        parts = self._game.parts
        places = {id(part): place for place, part in enumerate(parts)}
        known = frozenset(place for place, part in enumerate(parts) if self.survey.sighting(part))
        jobs = []
        for seed, share in enumerate(shares, 1001 * number + 1):
            style = _STYLES[seed % len(_STYLES)]
            if is_late:
                style = style._replace(stacking=_STACKING, playing_out=_PLAYING_OUT)
            moves = max(work // len(shares), self._limits.play)
            targets = [places[id(part)] for part in share]
            if tables := self._tables(share):
                scripts = self._near(targets, {table.mission for table in tables})
                jobs.append(Job(scripts, Hunt(targets, known, tables, seed, moves, style)))
        return jobs

    def _tables(self, share: list[Part]) -> list[Table]:
        survey, story = self.survey, share[0].story
        alone = story.id if story and id(story) in survey.unread else ""
        return [
            Table(variant, players, story=alone)
            for variant in survey.playable
            if (alone or variant not in survey.listings)
            and any(variant in p.variants for p in share)
            for players in _mostly_small(seat_counts(self._game.graph, variant))
        ]

    def _near(self, places: list[int], variants: set[Variant]) -> list[Script]:
        """The leads for the parts at these places, and the plays of those written nearest."""
        parts = self._game.parts
        leads = [
            script
            for place, script in self._leads
            if place in places or (place is None and script.table.mission in variants)
        ]
        nearest = (parts[n] for n in sorted(range(len(parts)), key=partial(_gap, places)))
        plays = (sighting.script() for part in nearest if (sighting := self.survey.sighting(part)))
        return [*_as_many_as_fit(leads), *_as_many_as_fit(plays)]

    def add(self, batch: Batch) -> None:
        self._leads = []
        for count, result in enumerate(batch.results, 1):
            self.survey.evidence.add(result.evidence(self._game))
            self._leads += result.leads
            if self._progress:
                self._progress(count, batch.size)


def _as_many_as_fit(scripts: Iterable[Script]) -> Iterator[Script]:
    moves = 0
    for script in scripts:
        yield script
        if (moves := moves + len(script.moves)) >= _EARLIER_MOVES:
            return


def _gap(places: list[int], place: int) -> int:
    after = bisect(places, place)
    return min(abs(place - each) for each in places[max(after - 1, 0) : after + 1])


def _mostly_small(counts: range) -> list[int]:
    """Small tables give short plays, and the largest is where cards run out."""
    return [
        min(count, counts[-1])
        for count in (counts[0], counts[0], *[counts[0] + 1] * 2, counts[0] + 2, counts[-1])
    ]
