"""Intervals and tests. Every interval is for 95%, and every test is two-sided."""

from __future__ import annotations

from collections.abc import Mapping
from math import erfc, hypot, sqrt
from typing import NamedTuple, TypeVar

LEVEL = 0.05
_Z = 1.959963984540054
_Key = TypeVar("_Key")


class Estimate(NamedTuple):
    low: float
    high: float
    p: float


def tidy(number: float) -> float:
    """Few enough digits to read, and to be the same with any maths library."""
    return round(number, 4) + 0.0


def wilson(wins: int, games: int) -> tuple[float, float]:
    centre = (wins + _Z**2 / 2) / (games + _Z**2)
    reach = _Z * sqrt(wins * (games - wins) / games + _Z**2 / 4) / (games + _Z**2)
    return max(centre - reach, 0.0), min(centre + reach, 1.0)


def against_share(wins: int, games: int, share: float) -> float:
    """The p of the score test, with a continuity correction for small samples."""
    return _normal_p(abs(wins - games * share) - 0.5, games * share * (1 - share))


def between_groups(wins: int, games: int, other_wins: int, other_games: int) -> Estimate:
    """Of one rate less another: Newcombe's interval, and the chi-squared test as Yates has it."""
    rate, other = wins / games, other_wins / other_games
    (low, high), (other_low, other_high) = wilson(wins, games), wilson(other_wins, other_games)
    pooled, weight = (wins + other_wins) / (games + other_games), 1 / games + 1 / other_games
    return Estimate(
        rate - other - hypot(rate - low, other_high - other),
        rate - other + hypot(high - rate, other - other_low),
        _normal_p(abs(rate - other) - weight / 2, pooled * (1 - pooled) * weight),
    )


def paired_rates(pairs: int, gained: int, lost: int) -> Estimate:
    """Agresti and Min's interval, and McNemar's exact test."""
    from scipy.special import bdtr

    padded, net = pairs + 2, gained - lost
    reach = _Z * sqrt(gained + lost + 1 - net**2 / padded) / padded
    p = min(2 * float(bdtr(min(gained, lost), gained + lost, 0.5)), 1.0)
    return Estimate(max(net / padded - reach, -1.0), min(net / padded + reach, 1.0), p)


def paired_means(pairs: int, total: int, squares: int) -> Estimate:
    """Student's paired t, from the sums of two or more differences and of their squares."""
    from scipy.special import stdtr, stdtrit

    mean = total / pairs
    error = sqrt((pairs * squares - total**2) / (pairs - 1)) / pairs
    if not error:  # Every pair differs alike, which leaves only the sign test.
        return Estimate(mean, mean, 0.5 ** (pairs - 1) if total else 1.0)
    reach = float(stdtrit(pairs - 1, 1 - LEVEL / 2)) * error
    return Estimate(mean - reach, mean + reach, 2 * float(stdtr(pairs - 1, -abs(mean) / error)))


def holm(ps: Mapping[_Key, float]) -> dict[_Key, float]:
    """Each p, raised so that a false alarm among them all is no likelier than one alone."""
    corrected, floor = {}, 0.0
    for rank, key in enumerate(sorted(ps, key=ps.__getitem__)):
        corrected[key] = floor = max(floor, min((len(ps) - rank) * ps[key], 1.0))
    return corrected


def _normal_p(distance: float, variance: float) -> float:
    return erfc(distance / sqrt(2 * variance)) if distance > 0 and variance else 1.0
