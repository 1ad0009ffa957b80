"""Holds a report's figures to the ranges that a project states."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from questdeck_runtime.simulation import results as r
from questdeck_runtime.simulation.series import mean
from questdeck_runtime.simulation.statistics import tidy, wilson
from questdeck_runtime.simulation.summary import table_wins
from questdeck_runtime.simulation.tally import Tally

_Figure = tuple[str, float, float, float]  # a name, a value and its interval


def judged(
    topic: Any, least: float, most: float, found: r.Findings, tally: Tally
) -> Iterator[r.Bound]:
    """A figure that no finished game gave cannot be in its range."""
    figures = list(_figures(topic, found, tally))
    for name, value, low, high in figures or [(f"No game gave `{topic}`", 0.0, 0.0, 0.0)]:
        fails = not figures or high < least or low > most
        yield r.Bound(
            topic=topic,
            name=name,
            least=least,
            most=most,
            value=value,
            low=low,
            high=high,
            verdict="fails" if fails else "holds" if least <= low and high <= most else "unsure",
        )


def _figures(topic: str, found: r.Findings, tally: Tally) -> Iterator[_Figure]:
    if topic == "finished" and found.games:
        low, high = map(tidy, wilson(found.finished, found.games))
        yield "Games finished", tidy(found.finished / found.games), low, high
    if topic == "length" and found.length and (length := mean(tally.counts["length"])):
        yield f"Length in {found.length.unit}", length.mean, length.low, length.high
    rates = {
        "character-wins": found.characters,
        "seat-wins": found.seats,
        "table-wins": filter(None, [table_wins(found)]),
    }
    yield from ((each.name, each.rate, each.low, each.high) for each in rates.get(topic, ()))
