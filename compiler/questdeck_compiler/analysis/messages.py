"""Phrases that the checks share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from questdeck_compiler.analysis.exploration import Exploration
from questdeck_compiler.analysis.flow import Flow
from questdeck_compiler.analysis.witnesses import Evidence
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.text import listed


def chapter_name(chapter: g.Chapter) -> str:
    return f'`{chapter.label}` ("{chapter.title}")' if chapter.title else f"`{chapter.label}`"


def when(flow: Flow, values: Mapping[str, int], names: Iterable[str]) -> str:
    """Such as " when `key` is not set and `coins` is 0", or nothing if no variable matters."""
    facts = []
    for name in names:
        if name in values:
            variable, value = flow.variables[name], values[name]
            shown = ("set" if value else "not set") if variable.is_flag else value
            facts.append(f"`{variable.name}` is {shown}")
    return f" when {listed(facts)}" if facts else ""


def missing_witness(evidence: Evidence) -> str:
    return "" if evidence.witness else " The play that shows it is too long to give here."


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
        if not variable.is_flag:
            extent = f"always {low}" if low == high else f"between {low} and {high}"
            facts.append(f"`{variable.name}` is {extent}")
        elif low == high:
            facts.append(f"`{variable.name}` is {'always' if low else 'never'} set")
        else:
            either.append(f"`{variable.name}`")
    if facts:
        return f" At this point {listed(facts)}."
    if len(either) > 1:
        return f" No play gets here with the right combination of {listed(either)}."
    return ""
