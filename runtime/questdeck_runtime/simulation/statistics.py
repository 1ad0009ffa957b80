"""Intervals and tests. Every interval is for 95%, and every test is two-sided."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from itertools import count
from math import erfc, exp, hypot, lgamma, log, sqrt
from typing import NamedTuple, TypeVar

LEVEL = 0.05
_Z = 1.959963984540054
_Key = TypeVar("_Key")


class Estimate(NamedTuple):
    low: float
    high: float
    p: float


def tidy(number: float) -> float:
    """Round to four decimals, so that reports are the same with any maths library."""
    return round(number, 4) + 0.0


def wilson(wins: int, games: int) -> tuple[float, float]:
    centre = (wins + _Z**2 / 2) / (games + _Z**2)
    reach = _Z * sqrt(wins * (games - wins) / games + _Z**2 / 4) / (games + _Z**2)
    return max(centre - reach, 0.0), min(centre + reach, 1.0)


def against_share(wins: int, games: int, share: float) -> float:
    """The p of the score test, with a continuity correction for small samples."""
    return _normal_p(abs(wins - games * share) - 0.5, games * share * (1 - share))


def between_groups(wins: int, games: int, other_wins: int, other_games: int) -> Estimate:
    """The difference of two rates: Newcombe's interval, and Yates's chi-squared test."""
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
    padded, net = pairs + 2, gained - lost
    reach = _Z * sqrt(gained + lost + 1 - net**2 / padded) / padded
    fewer, more = sorted((gained, lost))
    p = min(2 * _incomplete_beta(more, fewer + 1, 0.5, 0.5), 1.0) if more else 1.0
    return Estimate(max(net / padded - reach, -1.0), min(net / padded + reach, 1.0), p)


def paired_means(pairs: int, total: int, squares: int) -> Estimate:
    """Student's paired t, from the sums of two or more differences and of their squares."""
    mean = total / pairs
    error = sqrt((pairs * squares - total**2) / (pairs - 1)) / pairs
    if not error:  # Every pair differs alike, which leaves only the sign test.
        return Estimate(mean, mean, 0.5 ** (pairs - 1) if total else 1.0)
    reach = _critical_t(pairs - 1) * error
    return Estimate(mean - reach, mean + reach, _student_p(mean / error, pairs - 1))


def mean_of(games: int, total: int, squares: int) -> tuple[float, float, float]:
    """A mean and its interval, from the sums of some numbers and of their squares."""
    mean = total / games
    low, high, _ = paired_means(games, total, squares) if games > 1 else (mean, mean, 1)
    return mean, low, high


def between_differences(one: Estimate, other: Estimate) -> float:
    """The p that two independent differences are the same, going by their intervals."""
    apart = abs(one.low + one.high - other.low - other.high) / 2
    variance = sum(((each.high - each.low) / 2 / _Z) ** 2 for each in (one, other))
    return _normal_p(apart, variance)


def holm(ps: Mapping[_Key, float]) -> dict[_Key, float]:
    """Holm's correction for multiple tests: each p, adjusted for how many there are."""
    corrected, floor = {}, 0.0
    for rank, key in enumerate(sorted(ps, key=ps.__getitem__)):
        corrected[key] = floor = max(floor, min((len(ps) - rank) * ps[key], 1.0))
    return corrected


def _normal_p(distance: float, variance: float) -> float:
    return erfc(distance / sqrt(2 * variance)) if distance > 0 and variance else 1.0


def _student_p(t: float, freedom: int) -> float:
    whole = freedom + t * t
    return _incomplete_beta(freedom / 2, 0.5, freedom / whole, t * t / whole)


@cache
def _critical_t(freedom: int) -> float:
    """The t whose p is `LEVEL`, by bisection. One degree of freedom gives the largest, 12.7."""
    low, high = _Z, 13.0
    while high - low > 1e-13:
        middle = (low + high) / 2
        low, high = (middle, high) if _student_p(middle, freedom) > LEVEL else (low, middle)
    return low


def _incomplete_beta(a: float, b: float, x: float, rest: float) -> float:
    """The regularised function, which gives the tails of the binomial and t distributions.

    `rest` is 1 - x, given separately because the subtraction would lose its digits.
    """
    if not x:
        return 0.0
    if x * (b + 1) > rest * (a + 1):  # The continued fraction converges only slowly there.
        return 1 - _incomplete_beta(b, a, rest, x)
    # Lentz's method: `upper` and `lower` are ratios of successive numerators and denominators.
    fraction, upper, lower = 1.0, 1.0, 0.0
    for step in count(1):
        m = step // 2
        term = -(a + m) * (a + b + m) if step % 2 else m * (b - m)
        term *= x / ((a + step - 1) * (a + step))
        upper, lower = 1 + term / upper, 1 / (1 + term * lower)
        fraction *= upper * lower
        if step % 2 and abs(upper * lower - 1) < 1e-14:
            break
    scale = exp(a * log(x) + b * log(rest) + lgamma(a + b) - lgamma(a) - lgamma(b))
    return scale / (a * fraction)
