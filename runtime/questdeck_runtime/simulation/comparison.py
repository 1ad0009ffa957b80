"""Tests which differences between two versions are statistically significant."""

from __future__ import annotations

from collections import Counter

from questdeck_runtime.graph.nodes import ENDINGS
from questdeck_runtime.simulation.results import Difference, Findings
from questdeck_runtime.simulation.statistics import (
    LEVEL,
    Estimate,
    holm,
    paired_means,
    paired_rates,
    tidy,
)
from questdeck_runtime.simulation.tally import Measure, Totals, ending_id


def differences(totals: Totals, before: Findings, after: Findings) -> tuple[Difference, ...]:
    names = _names(before) | _names(after)
    sums = {key: totals.paired[key].copy() for key in names if key in totals.paired}
    for (topic, _), each in sums.items():
        if topic == "ending":  # Pairs in which neither game reached it were not counted.
            each["pairs"] = totals.games
    estimates = {
        key: _estimate(key, each) for key, each in sums.items() if _has_enough_pairs(key, each)
    }
    corrected = holm({key: each.p for key, each in estimates.items()})
    return tuple(
        Difference(
            topic=key[0],
            id=key[1],
            name=names[key],
            pairs=(pairs := sums[key]["pairs"]),
            before=tidy(sums[key]["before"] / pairs),
            after=tidy(sums[key]["after"] / pairs),
            change=tidy((sums[key]["after"] - sums[key]["before"]) / pairs),
            low=tidy(estimate.low),
            high=tidy(estimate.high),
            p=float(f"{corrected[key]:.3g}"),
            significant=corrected[key] <= LEVEL,
        )
        for key, estimate in estimates.items()
    )


def _names(found: Findings) -> dict[Measure, str]:
    names: dict[Measure, str] = {("character", each.id): each.name for each in found.characters}
    if len(found.seats) > 1:
        shown = found.seats[:1] if found.cooperative else found.seats
        names |= {("seat", s.id): "Games won" if found.cooperative else s.name for s in shown}
    names |= {("bot", each.id): f"Games won by {each.name}" for each in found.bots}
    if found.length is not None:
        names["length", "length"] = f"Length in {found.length.unit}"
    names |= {("outcome", each.status): f"Games {each.status}" for each in found.faults}
    for story in found.stories:
        names |= {("ending", ending_id(story.id, e)): f"{story.name}: {e}" for e in ENDINGS}
    return names


def _has_enough_pairs(key: Measure, sums: Counter[str]) -> bool:
    return key[0] != "length" or sums["pairs"] > 1


def _estimate(key: Measure, sums: Counter[str]) -> Estimate:
    net = sums["after"] - sums["before"]
    if key[0] == "length":
        return paired_means(sums["pairs"], net, sums["squares"])
    # A rate's differences are -1, 0 or 1, so the squares count the pairs that differ.
    gained = (sums["squares"] + net) // 2
    return paired_rates(sums["pairs"], gained, gained - net)
