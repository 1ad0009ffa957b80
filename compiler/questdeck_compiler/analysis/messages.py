"""Phrases that the checks share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from questdeck_compiler.analysis.exploration import Exploration
from questdeck_compiler.analysis.flow import Flow, Variable
from questdeck_compiler.analysis.witnesses import Evidence
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import ROLL, sort_of
from questdeck_runtime.text import counted, listed


def chapter_name(chapter: g.Chapter) -> str:
    return f'`{chapter.label}` ("{chapter.title}")' if chapter.title else f"`{chapter.label}`"


def when(flow: Flow, values: Mapping[str, int], names: Iterable[str]) -> str:
    """Such as " when `key` is not set and `coins` is 0", or nothing if no variable matters."""
    facts = []
    for name in names:
        if name in values:
            facts += _fact(name, flow.variables[name], values[name], values[name], False)
    return f" when {listed(facts)}" if facts else ""


def missing_witness(evidence: Evidence) -> str:
    if not evidence.witness:
        return " The play that shows it is too long to give here."
    return "" if evidence.is_shortest else " The play that shows it may not be the shortest."


def values_there(seen: Exploration, step: int, conditions: Iterable[g.Expression | None]) -> str:
    """Sentences, each with a space before it, on what the conditions meet at a step."""
    written = [each for each in conditions if each is not None]
    explain = seen.reasons or (lambda _: ())
    reasons = dict.fromkeys(reason for each in written for reason in explain(each))
    return "".join(f" {reason}" for reason in reasons) + _values(seen, step, written)


def _values(seen: Exploration, step: int, conditions: Iterable[g.Expression]) -> str:
    names = seen.flow.reads(conditions)
    if not names:
        return ""
    ranges, facts, either = seen.ranges(step), [], []
    for name in filter(ranges.__contains__, names):
        variable, (low, high) = seen.flow.variables[name], ranges[name]
        if variable.is_flag and low != high:
            either.append(f"`{variable.name}`")
        else:
            facts += _fact(name, variable, low, high, True)
    if facts:
        return f" At this point {listed(facts)}."
    if len(either) > 1:
        return f" No play gets here with the right combination of {listed(either)}."
    return ""


def _fact(key: str, variable: Variable, low: int, high: int, in_every_play: bool) -> list[str]:
    """What is known of a variable, if it can be said in the writer's terms."""
    name, sort, always = variable.name, sort_of(key), "always " * in_every_play
    if sort in ("visits", "visited", "choices", "chosen"):
        subject, verb = f'"{name}"', "chosen"
        if sort in ("visits", "visited"):
            subject, verb = f"chapter `{name}`", "visited"
        if not high:
            return [f"{subject} has {'never' if in_every_play else 'not'} been {verb}"]
        if low == variable.high:  # It counts no further.
            times = f" at least {low} times" * (low > 1)
        elif high == variable.high:
            times = f" at least {counted(low, 'time')}"
        else:
            times = f" {counted(low, 'time')}" if low == high else f" {low} to {high} times"
        return [f"{subject} has {always}been {verb}{times}"] if low or high < variable.high else []
    if variable.words:
        return [f'`{name}` is {always}"{variable.words[low]}"'] if low == high else []
    if variable.is_flag:
        unset = "never set" if in_every_play else "not set"
        return [f"`{name}` is {f'{always}set' if low else unset}"]
    extent = f"{always}{low}" if low == high else f"between {low} and {high}"
    return [] if name == ROLL else [f"`{name}` is {extent}"]
