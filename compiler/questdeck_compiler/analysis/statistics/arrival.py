"""The least and greatest value that each counter can have when a chapter opens."""

from __future__ import annotations

from contextlib import suppress

from msgspec import Struct

from questdeck_compiler.analysis import ranges as r
from questdeck_compiler.analysis.flow import lower
from questdeck_compiler.analysis.limits import LimitReached, Limits
from questdeck_compiler.analysis.statistics.inquiry import Inquiry
from questdeck_runtime.graph import nodes as g

_ATTEMPTS = (1, 4, 8)  # Every end has its cheap attempts before any has dear ones.


class Extent(Struct, frozen=True):
    """No play is outside it. If it is `exact`, some play has each end."""

    name: str
    low: int
    high: int
    exact: bool

    @property
    def words(self) -> str:
        span = f"{self.low} to {self.high}" if self.low < self.high else f"always {self.low}"
        return span if self.exact else f"within {self.low} to {self.high} (bounds)"


def on_arrival(story: g.Story, label: str, limits: Limits, work: int) -> list[Extent]:
    """For a story that stands alone. Nothing if no play gets there.

    Once it has bounds, it does only so much `work` to make them exact.
    """
    flow = lower(story)
    chapter = [each.label for each in story.chapters].index(label)
    counters = {k: v for k, v in flow.variables.items() if not (v.is_flag or v.words or v.is_added)}
    if not counters or chapter not in flow.depth:
        return []
    earlier = {step for step, depth in flow.depth.items() if depth <= flow.depth[chapter]}
    try:
        inquiry = Inquiry(flow.only(earlier), limits, counters)
    except LimitReached:
        return [Extent(each.name, each.low, each.high, False) for each in counters.values()]
    if chapter not in inquiry.bounds:
        return []
    ends = {name: [_End(inquiry, chapter, name, sign) for sign in (-1, 1)] for name in counters}
    inquiry.course.budget.left = min(inquiry.course.budget.left, work)
    with suppress(LimitReached):
        inquiry.play_on(share=2)
        anything = {chapter: [inquiry.course.boxes.full]}
        if not inquiry.samples.plays[chapter] and inquiry.settle(anything).is_impossible:
            return []
        for attempts in _ATTEMPTS:
            for end in [end for pair in ends.values() for end in pair]:
                end.close_in(attempts)
    return [
        Extent(counters[name].name, -low.bound, high.bound, low.is_exact and high.is_exact)
        for name, (low, high) in ends.items()
    ]


class _End:
    """The greatest that a counter times `sign` can be. It is at most `bound`."""

    def __init__(self, inquiry: Inquiry, chapter: int, name: str, sign: int) -> None:
        self._inquiry, self._chapter, self._name, self._sign = inquiry, chapter, name, sign
        self._boxes = inquiry.course.boxes
        self._found: list[int] = []  # states
        self.bound = self._values(inquiry.bounds[chapter])[-1][1]

    @property
    def is_exact(self) -> bool:
        return self._shown() == self.bound

    def close_in(self, attempts: int) -> None:
        """Ask for the bound itself, which play often has, and then by halves."""
        target, within = self.bound, self._inquiry.bounds[self._chapter]
        while not self.is_exact:
            wanted = r.solved(r.between(target, self.bound), 0, self._sign)
            goal = self._boxes.narrowed(self._boxes.full, self._name, wanted)
            question = self._inquiry.settle({self._chapter: [goal]}, attempts)
            self._found += [question.arrival.state] if question.arrival else []
            shown = self._shown()
            if question.is_impossible:
                lower = r.common(self._values(within), r.between(None, target - 1))
                self.bound = lower[-1][1] if lower else self.bound
            if shown is None or shown < target <= self.bound:
                return
            target = (shown + self.bound + 1) // 2

    def _values(self, box: int) -> r.Range:
        return r.added(r.ZERO, self._boxes.values(self._name, box), self._sign)

    def _shown(self) -> int | None:
        states = [*self._inquiry.samples.plays[self._chapter], *self._found]
        return max((self._sign * self._boxes.value(self._name, s) for s in states), default=None)
