"""The odds of a story too large to list that are known to be 0 or 1.

An ending that no play reaches has no chance. One that a play without dice reaches is certain for
a player who seeks it, and lets a player avoid the other endings.
"""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction

from questdeck_compiler.analysis.flow import Finish, Flow
from questdeck_compiler.analysis.limits import LimitReached, Limits
from questdeck_compiler.analysis.odds.figures import Odds, Table
from questdeck_compiler.analysis.statistics.inquiry import Inquiry
from questdeck_runtime.graph.nodes import Ending

_ATTEMPTS = 7
_NEVER, _ALWAYS = Fraction(0), Fraction(1)


def with_certainties(table: Table, flow: Flow, limits: Limits) -> Table:
    endings = {s.ending: at for at in flow.depth if isinstance(s := flow.steps[at], Finish)}
    without_dice = {at for at in flow.depth if not flow.steps[at].inputs.rolls}
    verdicts = _reachable(flow.only(without_dice), endings, limits)
    sure = {ending for ending, verdict in verdicts.items() if verdict}
    if len(without_dice) < len(flow.depth):
        verdicts = _reachable(flow, {e: at for e, at in endings.items() if e not in sure}, limits)
    return {
        ending: Odds(_NEVER, _NEVER, _NEVER)
        if ending not in endings or verdicts.get(ending) is False
        else Odds(
            _ALWAYS if ending in sure else odds.best,
            _NEVER if sure - {ending} else odds.worst,
            odds.random,
        )
        for ending, odds in table.items()
    }


def _reachable(flow: Flow, endings: dict[Ending, int], limits: Limits) -> dict[Ending, bool]:
    """Leaves out what is undecided."""
    verdicts: dict[Ending, bool] = {}
    if not endings:
        return verdicts
    with suppress(LimitReached):
        inquiry = Inquiry(flow, limits)
        inquiry.play_on()
        verdicts = {e: True for e, step in endings.items() if step in inquiry.samples.first}
        for ending, step in endings.items():
            if ending not in verdicts:
                boxes = [inquiry.course.boxes.full] * (step in inquiry.bounds)
                question = inquiry.settle({step: boxes}, _ATTEMPTS)
                if question.arrival or question.is_impossible:
                    verdicts[ending] = not question.is_impossible
    return verdicts
