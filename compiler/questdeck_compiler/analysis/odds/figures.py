"""What is known of a chance: an exact fraction, or bounds and perhaps an estimate."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import ceil, floor

from msgspec import Struct, structs

from questdeck_runtime.graph.nodes import Ending
from questdeck_runtime.text import describe_chance, percent

PLAYERS = ("best", "worst", "random")


class Estimate(Struct, frozen=True):
    """The share of seeded plays that reached an ending, with its 95% interval.

    For `best` and `worst` it is what one honest strategy achieves; another may do better.
    """

    share: float
    low: float
    high: float
    plays: int


class Bounds(Struct, frozen=True):
    """The chance is proved to be from `low` to `high`. `reason` says why it is not exact."""

    low: Fraction
    high: Fraction
    reason: str = ""
    estimate: Estimate | None = None

    def rounded(self, parts: int) -> tuple[Fraction, Fraction]:
        """Outwards, so that they still hold."""
        return Fraction(floor(self.low * parts), parts), Fraction(ceil(self.high * parts), parts)


Figure = Fraction | Bounds


class Odds(Struct, frozen=True):
    """For a player who seeks the ending, one who avoids it, and one who picks evenly."""

    best: Figure
    worst: Figure
    random: Figure

    def by_player(self) -> dict[str, Figure]:
        return structs.asdict(self)


Table = dict[Ending, Odds]


def between(low: Fraction, high: Fraction, reason: str) -> Figure:
    return low if low == high else Bounds(low, high, reason)


def lowest(figure: Figure) -> Fraction:
    return figure.low if isinstance(figure, Bounds) else figure


def highest(figure: Figure) -> Fraction:
    return figure.high if isinstance(figure, Bounds) else figure


def narrowed(one: Figure, other: Figure) -> Figure:
    """Both hold of one chance. If it is still not exact, the reason is that of the second."""
    low, high = max(lowest(one), lowest(other)), min(highest(one), highest(other))
    return between(low, high, other.reason if isinstance(other, Bounds) else "")


def inexact(table: Mapping[Ending, Odds]) -> Iterator[Bounds]:
    for odds in table.values():
        yield from (each for each in odds.by_player().values() if isinstance(each, Bounds))


def describe_bounds(bounds: Bounds) -> str:
    low, high = bounds.rounded(1000)
    return f"{percent(low, int(0 < low < 1))} to {percent(high, int(0 < high < 1))}"


def describe_figure(figure: Figure) -> str:
    """With no estimate, and so only what is proved."""
    if isinstance(figure, Bounds):
        return f"not exact: {describe_bounds(figure)}"
    return describe_chance(figure)
