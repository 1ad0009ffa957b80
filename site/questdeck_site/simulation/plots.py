"""The figures of a report, laid out for `templates/simulation-parts.html` to draw."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from questdeck_site.simulation.scales import Scale, place, round_step

Data = Mapping[str, Any]

# A win rate counts as fair within this part of the fair share, on either side.
_LEEWAY = 1 / 3
_CARDS_EACH_WAY = 6
_MOST_LENGTH_LABELS = 8


class Row(Struct, frozen=True):
    """`sign` is 1 or -1 if the value is above or below the mark by more than noise."""

    of: Data
    value: float
    low: float
    high: float
    sign: int


class Intervals(Struct, frozen=True):
    """Values with their intervals on one axis, against a `mark` and perhaps a `band` around it."""

    rows: Sequence[Row]
    scale: Scale
    mark: float
    band: tuple[float, float] | None = None

    @property
    def outside_band(self) -> list[Row]:
        low, high = self.band or (-math.inf, math.inf)
        return [row for row in self.rows if not low - 1e-9 <= row.value <= high + 1e-9]


class Bar(Struct, frozen=True):
    of: Data
    x: str
    y: str
    width: str
    height: str


class Histogram(Struct, frozen=True):
    bars: Sequence[Bar]
    counts: Scale
    labels: Sequence[tuple[int, str]]  # a length, and where it is
    median: str


def _intervals(
    rows: Sequence[Row], mark: float, band: tuple[float, float] | None = None
) -> Intervals:
    ends = [end for row in rows for end in (row.low, row.value, row.high)]
    return Intervals(rows, Scale([*ends, mark, *(band or ())], 0.01), mark, band)


def is_contest(data: Data) -> bool:
    return len(data["seats"]) > 1 and not data["cooperative"] and data["fair_share"] > 0


def win_rates(data: Data, group: str) -> Intervals:
    """The rates of `characters`, `seats` or `bots`. All but seats are sorted, highest first."""
    signs, fair = {"high": 1, "low": -1, "even": 0}, data["fair_share"]
    rows = [
        Row(each, each["rate"], each["low"], each["high"], signs[each["verdict"]])
        for each in data[group]
        if each["games"]
    ]
    if group != "seats":
        rows.sort(key=lambda row: -row.value)
    band = fair * (1 - _LEEWAY), min(1, fair * (1 + _LEEWAY))
    return _intervals(rows, fair, band if is_contest(data) and group != "bots" else None)


def _change(of: Data, figures: Data, name: str) -> Row:
    value = figures[name]
    sign = (1 if value > 0 else -1) if figures["significant"] else 0
    return Row(of, value, figures["low"], figures["high"], sign)


def card_shifts(data: Data, when: str) -> Intervals:
    """The most certain shifts up and down. The largest are mostly of cards seldom seen."""
    rows = [_change(card, card[when], "shift") for card in data["cards"] if card[when]]
    up = sorted((row for row in rows if row.value > 0), key=lambda row: -row.low)
    down = sorted((row for row in rows if row.value < 0), key=lambda row: row.high)
    shown = up[:_CARDS_EACH_WAY] + down[:_CARDS_EACH_WAY]
    return _intervals(sorted(shown, key=lambda row: -row.value), 0)


def differences(data: Data, topics: Sequence[str]) -> Intervals:
    listed = data["comparison"]["differences"]
    return _intervals([_change(d, d, "change") for d in listed if d["topic"] in topics], 0)


def histogram(length: Data) -> Histogram | None:
    """None where there is no spread to show."""
    bins = length["histogram"]
    if not bins or length["shortest"] == length["longest"]:
        return None
    first = bins[0]["first"]
    span = max(1, bins[-1]["last"] + 1 - first)
    counts = Scale((each["games"] for each in bins), 1)
    bars = [
        Bar(
            each,
            x=place((each["first"] - first) / span),
            y=place(1 - counts.share(each["games"])),
            width=place(max(1, each["last"] + 1 - each["first"]) / span),
            height=counts.at(each["games"]),
        )
        for each in bins
    ]

    def middle(value: int) -> str:
        return place((value + 0.5 - first) / span)

    step = round(round_step(max(1, span / _MOST_LENGTH_LABELS)))
    labelled = range(-(-first // step) * step, first + span, step)
    return Histogram(bars, counts, [(n, middle(n)) for n in labelled], middle(length["median"]))


def untaken(data: Data) -> list[tuple[Data, list[Data]]]:
    """Options that were never taken, and those with cards that never were; the commonest first."""
    rows = [
        (option, [card for card in option["cards"] if not card["taken"]] if option["taken"] else [])
        for option in data["options"]
    ]
    rows = [(option, cards) for option, cards in rows if cards or not option["taken"]]
    return sorted(rows, key=lambda row: (bool(row[1]), -row[0]["offered"]))
