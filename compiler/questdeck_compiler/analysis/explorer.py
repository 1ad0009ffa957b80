"""Chooses among the engines for a story that stands alone."""

from __future__ import annotations

from collections.abc import Collection

from msgspec import structs

from questdeck_compiler.analysis.exploration import Exploration
from questdeck_compiler.analysis.flow import Flow
from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.analysis.listing import summary
from questdeck_compiler.analysis.state_space import StateSpace

# Listing gets this far, plus the allowance for each chapter, before another engine takes over.
_TRIAL_STATES = 10_000
_TRIAL_WORK = 300_000
# Sets seldom finish if the counters that matter at one step have more values together than this.
_MOST_FOR_SETS = 10**8


def explore(flow: Flow, limits: Limits, stops: Collection[int] | None = None) -> Exploration:
    """Given some choices, it need only be right about whether play `stops` at any of them."""
    trial = structs.replace(
        limits, states=min(limits.states, _TRIAL_STATES), work=min(limits.work, _TRIAL_WORK)
    )
    space = StateSpace(flow, trial)
    listed = summary(space)
    # A roll too wide to list is a vast circuit too, so sets would not help with that alone.
    if not space.cut_short or _meets(listed, stops):
        return listed
    from questdeck_compiler.analysis.statistics.engine import explore_sides

    exact, values = None, space.moves.packing.most_values
    if values <= _MOST_FOR_SETS and (exact := _exactly(flow, limits, listed)).complete:
        return exact
    sides = explore_sides(flow, limits, stops)
    if _meets(sides, stops) or (sides.complete and not sides.doubts and not sides.open_exits):
        return _with_faults_of(exact or listed, sides)
    exact = exact or _exactly(flow, limits, listed)
    if exact.complete:
        return exact
    return _with_faults_of(exact, sides) if sides.complete else _with_faults_of(sides, exact)


def _meets(seen: Exploration, stops: Collection[int] | None) -> bool:
    return stops is not None and any(fault.step in stops for fault in seen.empty_choices)


def _exactly(flow: Flow, limits: Limits, trial: Exploration) -> Exploration:
    from questdeck_compiler.analysis.symbolic.engine import explore_sets

    as_sets, states = explore_sets(flow, limits)
    if as_sets.complete:
        return as_sets
    # Few states may still be hard ones for sets: a long count in steps of one, or a product.
    listed = trial if states > limits.states else summary(StateSpace(flow, limits))
    return listed if listed.complete else _with_faults_of(listed, as_sets)


def _with_faults_of(other: Exploration, seen: Exploration) -> Exploration:
    """Adds what an unfinished search proved. Where both have a fault, its witness is kept."""
    ends = {f.step: f for f in (*seen.dead_ends, *other.dead_ends)}
    choices = {f.step: f for f in (*seen.empty_choices, *other.empty_choices)}
    traps = {f.step: f for f in (*seen.traps, *other.traps)}
    return structs.replace(
        seen,
        entered=seen.entered | other.entered,
        dead_ends=[*ends.values()],
        empty_choices=[*choices.values()],
        traps=[*traps.values()],
        doubts=[f for f in seen.doubts if not any(f.step in d for d in (ends, choices, traps))],
    )
