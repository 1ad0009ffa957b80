"""Counts over finished games. They add up to the same in any order, so batches can merge."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import Any, get_args

from questdeck_runtime.graph.nodes import Ending
from questdeck_runtime.simulation.games import Failure, GameRecord
from questdeck_runtime.simulation.measures import Course
from questdeck_runtime.simulation.plan import Plan
from questdeck_runtime.simulation.recorder import story_of
from questdeck_runtime.simulation.results import Topic, Trouble

Measure = tuple[Topic, str]
Example = tuple[int, list[int]]  # a game's number and its choices


class Tally:
    """The counts for one version of the content."""

    def __init__(self, max_replays: int) -> None:
        self._max_replays = max_replays
        self.counts: defaultdict[str, Counter[Any]] = defaultdict(Counter)
        self.examples: dict[Failure, list[Example]] = {}  # the earliest games of each

    def add(self, game: GameRecord) -> None:
        counts = self.counts
        counts["status"][_status(game)] += 1
        counts["total"]["decisions"] += len(game.choices)
        counts["reached"].update(game.reached)
        counts["offered"].update(game.offered)
        counts["taken"].update(game.taken)
        counts["story"].update({story_of(chapter) for chapter, _ in game.reached})
        if game.failure is not None:
            counts["failure"][game.failure] += 1
            self._keep(game.failure, [(game.number, game.choices)])
            return
        counts["length"][game.length] += 1
        counts["winners"][sum(seat.won for seat in game.seats)] += 1
        for (topic, key), won in _results(game):
            counts[topic][key, won] += 1
        counts["decisions"][game.decisions] += 1
        counts["end"].update([game.end] if game.end else [])
        counts["bot and character"].update((s.bot, s.character, s.won) for s in game.seats)
        if game.course is not None:
            self._add_course(game.course, [seat.won for seat in game.seats])
        counts["in the game"].update(game.cards)
        counts["used"].update({card for _, card, _ in game.uses})
        for (use, card, seat), times in game.uses.items():
            counts[use][card] += times
            if seat is not None and seat < len(game.seats):
                counts[f"when {use}"][card, game.seats[seat].won] += 1

    def _add_course(self, course: Course, won: list[bool]) -> None:
        counts, sums = self.counts, self.counts["measure"]
        counts["lead changes"][course.lead_changes] += 1
        counts["measure failure"].update(course.failures)
        for key, values in course.readings.items():
            total = sum(values)
            sums[key, "games"] += 1
            sums[key, "total"] += total
            sums[key, "squares"] += total * total
            sums[key, "winners"] += sum(won)
            sums[key, "total of winners"] += sum(compress(values, won))

    def merge(self, other: Tally) -> None:
        for name, counter in other.counts.items():
            self.counts[name].update(counter)
        for failure, examples in other.examples.items():
            self._keep(failure, examples)

    def _keep(self, failure: Failure, more: Iterable[Example]) -> None:
        kept = sorted([*self.examples.get(failure, ()), *more])
        self.examples[failure] = kept[: self._max_replays]


class Totals:
    """A tally for each version, and sums over the pairs of games that share a seed."""

    def __init__(self, plan: Plan) -> None:
        self.games = 0
        self._is_paired = len(plan.graphs) == 2 and not plan.is_sweep
        self.tallies = [Tally(plan.max_replays) for _ in plan.graphs]
        self.paired: defaultdict[Measure, Counter[str]] = defaultdict(Counter)

    def add(self, versions: Sequence[GameRecord]) -> None:
        self.games += 1
        for tally, game in zip(self.tallies, versions, strict=True):
            tally.add(game)
        if self._is_paired:
            self._pair(*versions)

    def merge(self, other: Totals) -> None:
        self.games += other.games
        for mine, theirs in zip(self.tallies, other.tallies, strict=True):
            mine.merge(theirs)
        for measure, sums in other.paired.items():
            self.paired[measure].update(sums)

    def _pair(self, after: GameRecord, before: GameRecord) -> None:
        now, then = _measures(after), _measures(before)
        for measure in now.keys() | then.keys():
            # An ending that is missing was not reached; anything else that is missing is unknown.
            if measure[0] == "ending" or (measure in now and measure in then):
                old, new = then.get(measure, 0), now.get(measure, 0)
                self.paired[measure].update(
                    pairs=1, before=old, after=new, squares=(new - old) ** 2
                )


def ending_id(chapter: str, ending: Ending) -> str:
    return f"{story_of(chapter)}:{ending}"


def seat_id(seat: int) -> str:
    return f"seat-{seat + 1}"


def _status(game: GameRecord) -> str:
    return game.failure.status if game.failure else "finished"


def _results(game: GameRecord) -> Iterator[tuple[Measure, bool]]:
    for number, seat in enumerate(game.seats):
        yield ("seat", seat_id(number)), seat.won
        yield ("bot", seat.bot), seat.won
        if seat.character is not None:
            yield ("character", seat.character), seat.won


def _measures(game: GameRecord) -> dict[Measure, int]:
    """Each measure but `length` is 0 or 1. A bot in several seats wins if any of them does."""
    found: dict[Measure, int] = {
        ("outcome", status): status == _status(game) for status in get_args(Trouble)
    }
    found |= {("ending", ending_id(at, ending)): 1 for at, ending in game.reached if ending}
    if game.failure is None:
        found["length", "length"] = game.length
    for measure, won in _results(game):
        found[measure] = max(found.get(measure, 0), won)
    return found
