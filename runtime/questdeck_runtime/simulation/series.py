"""Turns the sums of what was measured into means with their intervals."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from questdeck_runtime.simulation import results as r
from questdeck_runtime.simulation.measures import END, measures_of
from questdeck_runtime.simulation.statistics import mean_of, tidy
from questdeck_runtime.vm.machine import Machine

_MOST_READINGS = 60
_FEWEST_LEFT = 0.1  # of the games; the turns after that are those of a few odd ones


def mean(games: Mapping[int, int], seats: int = 1) -> r.Mean | None:
    """From how many games had each total, which is shared among `seats`."""
    if not games:
        return None
    count, total, squares = (sum(n**power * g for n, g in games.items()) for power in range(3))
    middle, low, high = (tidy(each / seats) for each in mean_of(count, total, squares))
    return r.Mean(games=count, mean=middle, low=low, high=high)


def series(machine: Machine, sums: Counter[Any]) -> Iterator[r.MeasureSeries]:
    for number, measure in enumerate(measures_of(machine.edition)):
        games = {
            key[1]: n for (key, what), n in sums.items() if key[0] == number and what == "games"
        }
        fewest = _FEWEST_LEFT * max(games.values(), default=0)
        turns = sorted(turn for turn, count in games.items() if turn != END and count >= fewest)
        if len(turns) > _MOST_READINGS:  # Whole rounds, so that no seat is always ahead.
            step = machine.players * -(-len(turns) // (_MOST_READINGS * machine.players))
            turns = [turn for turn in turns if turn % step == 0]
        seats = machine.players if measure.by_seat else 0
        yield r.MeasureSeries(
            name=measure.name,
            by_seat=measure.by_seat,
            turns=tuple(_reading(sums, (number, turn), seats) for turn in turns),
            end=_reading(sums, (number, END), seats) if END in games else None,
        )


def _reading(sums: Counter[Any], key: tuple[int, int], seats: int) -> r.Reading:
    games, winners = sums[key, "games"], sums[key, "winners"]
    figures = mean_of(games, sums[key, "total"], sums[key, "squares"])
    middle, low, high = (tidy(each / max(seats, 1)) for each in figures)
    return r.Reading(
        games=games,
        mean=middle,
        low=low,
        high=high,
        turn=None if key[1] == END else key[1],
        winners=tidy(sums[key, "total of winners"] / winners) if seats > 1 and winners else None,
    )
