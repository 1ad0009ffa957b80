"""Sets of whole numbers, as sorted stretches with both ends included."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

Range = tuple[tuple[int, int], ...]

FAR = 10**40  # stands for no bound at all
_MOST_PAIRS = 400
ANYTHING: Range = ((-FAR, FAR),)
ZERO: Range = ((0, 0),)
YES_OR_NO: Range = ((0, 1),)
NOTHING = 10**30  # the first of the codes for what is not a number
# What each comparison wants of its left side less its right.
COMPARISONS: dict[str, Range] = {
    "==": ((0, 0),),
    "!=": ((-FAR, -1), (1, FAR)),
    "<": ((-FAR, -1),),
    "<=": ((-FAR, 0),),
    ">": ((1, FAR),),
    ">=": ((0, FAR),),
}


def between(low: int | None, high: int | None) -> Range:
    low = -FAR if low is None else max(low, -FAR)
    high = FAR if high is None else min(high, FAR)
    return ((low, high),) if low <= high else ()


def only(value: int) -> Range:
    return ((value, value),)


def single(values: Range) -> int | None:
    return values[0][0] if values[0][0] == values[-1][1] else None


def size(values: Range) -> int:
    return sum(high - low + 1 for low, high in values)


def each(values: Range) -> Iterator[int]:
    return (value for low, high in values for value in range(low, high + 1))


def runs_of_bits(bits: int) -> Iterator[tuple[int, int]]:
    """The first and last place of each run of ones."""
    while bits:
        lowest = bits & -bits
        beyond = (bits + lowest) & ~bits
        yield lowest.bit_length() - 1, beyond.bit_length() - 2
        bits &= -beyond


def union(ranges: Iterable[Range]) -> Range:
    merged: list[tuple[int, int]] = []
    for low, high in sorted(stretch for values in ranges for stretch in values):
        if merged and low <= merged[-1][1] + 1:
            merged[-1] = (merged[-1][0], max(high, merged[-1][1]))
        else:
            merged.append((low, high))
    return tuple(merged)


def common(one: Range, other: Range) -> Range:
    return tuple([(max(a, c), min(b, d)) for a, b in one for c, d in other if a <= d and c <= b])


def opposite(values: Range) -> Range:
    lows = [-FAR, *[high + 1 for _, high in values]]
    highs = [*[low - 1 for low, _ in values], FAR]
    return tuple([(low, high) for low, high in zip(lows, highs, strict=True) if low <= high])


def clamped(values: Range, bounds: Range) -> Range:
    least, most = bounds[0][0], bounds[-1][1]
    return union(((min(max(a, least), most), min(max(b, least), most)),) for a, b in values)


def added(one: Range, other: Range, times: int = 1) -> Range:
    """At least every `a + times * b`."""
    sums = []
    for a, b in one:
        for c, d in other:
            low, high = sorted((c * times, d * times))
            sums.append(
                (-FAR if -FAR in (a, low) else a + low, FAR if FAR in (b, high) else b + high)
            )
    if len(sums) == 1 and sums[0][0] >= -FAR and sums[0][1] <= FAR:
        return (sums[0],)
    return clamped(tuple(sums), ANYTHING)


def multiplied(one: Range, other: Range) -> Range:
    corners = [a * b for a in ends(one) for b in ends(other)]
    return clamped(((min(corners), max(corners)),), ANYTHING)


def divided(one: Range, other: Range) -> Range:
    """At least every quotient, rounded either way."""
    (low, high), (least, most) = ends(one), ends(other)
    if least <= 0 or low == -FAR:
        return ANYTHING
    up = FAR if high == FAR else max(-(-high // least), -(-high // most))
    return between(min(low // least, low // most), up)


def repeated(amounts: Range, times: int) -> Range:
    """At least every total of up to so many of the amounts."""
    low, high = ends(amounts)
    return between(min(low, 0) * times, max(high, 0) * times)


def solved(wanted: Range, offset: int, times: int) -> Range:
    """Every `x` for which `offset + times * x` is wanted."""
    found = []
    for low, high in wanted:
        ends = [None if abs(end) == FAR else end - offset for end in (low, high)]
        if times < 0:
            ends = [None if end is None else -end for end in reversed(ends)]
        least, most = ends
        step = abs(times)
        found.append(between(least and -(-least // step), most and most // step))
    return union(found)


def nearest(values: Range, to: int) -> int:
    return min((min(max(to, low), high) for low, high in values), key=lambda x: abs(x - to))


def ends(values: Range) -> tuple[int, int]:
    return values[0][0], values[-1][1]


def tested(values: Range, wanted: Range) -> Range:
    """1 if some value is wanted, and 0 if some is not."""
    return ((0 if common(values, opposite(wanted)) else 1, 1 if common(values, wanted) else 0),)


def remainders(left: Range, right: Range) -> Range:
    """Exact where there are few pairs. A divisor of 0 gives no value."""
    divisors = common(right, COMPARISONS["!="]) or only(1)
    if size(left) * size(divisors) <= _MOST_PAIRS and FAR not in map(
        abs, (*ends(left), *ends(right))
    ):
        return union(only(a % b) for a in each(left) for b in each(divisors))
    return between(min(divisors[0][0] + 1, 0), max(divisors[-1][1] - 1, 0))
