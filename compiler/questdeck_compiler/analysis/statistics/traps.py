"""Finds traps, and proves that there are no others.

A trap is a set of states that lead to each other and to nothing else. `Held` closes in on those
from above, and each chapter that it cannot clear is put to the search.
"""

from __future__ import annotations

from functools import partial

from msgspec.structs import replace

from questdeck_compiler.analysis.exploration import Route, Trap
from questdeck_compiler.analysis.flow import Ask, Enter
from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.analysis.listing import listed_traps
from questdeck_compiler.analysis.state_space import StateSpace
from questdeck_compiler.analysis.statistics.backward import Arrival
from questdeck_compiler.analysis.statistics.bounds import bounds_from
from questdeck_compiler.analysis.statistics.held import Held
from questdeck_compiler.analysis.statistics.inquiry import Inquiry
from questdeck_compiler.analysis.statistics.samples import route

_MOST_TRIES = 12  # states of one chapter that may turn out not to be in a trap
_LISTING = Limits(states=20_000, work=300_000)


class Traps:
    """`doubtful` has the chapters that may be the first of a trap that was not `found`."""

    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry, self._course = inquiry, inquiry.course
        self._held = Held(inquiry)
        self.found: dict[int, Trap] = {}
        self._undecided: list[int] = []

    @property
    def doubtful(self) -> list[int]:
        return [s for s in (*self._undecided, *self._held.chapters()) if s not in self.found]

    def settle(self) -> None:
        self._held.shrink()
        while chapters := self._held.chapters():
            if not self._is_settled(chapters[0]):
                self._undecided.append(chapters[0])
            # A loop is reported at its first chapter, so any other one leaves this chapter out.
            self._held.release(chapters[0])

    def _is_settled(self, chapter: int) -> bool:
        for _ in range(_MOST_TRIES):
            if chapter in self.found or chapter not in self._held.boxes:
                return True
            question = self._inquiry.settle({chapter: self._held.boxes[chapter]})
            if not question.arrival:
                return question.is_impossible
            if not self._list_from(question.arrival):
                return self._is_closed(question.arrival)
        return chapter in self.found

    def _list_from(self, arrival: Arrival) -> bool:
        """Note the traps that play can get into from there. False if that leaves it open."""
        flow, boxes = self._course.flow.only(self._held.boxes, arrival.step), self._course.boxes
        variables = flow.variables | {
            name: replace(variable, initial=boxes.value(name, arrival.state))
            for name, variable in boxes.variables.items()
        }
        story = replace(flow.story, chapters=())  # so that its length does not raise the limits
        part = replace(flow, story=story, variables=variables)
        space = StateSpace(part, _LISTING, start=arrival.step)
        self._course.budget.spend(len(flow.steps) + 8 * len(space.step))
        for trap in listed_traps(space):
            self.found.setdefault(trap.step, replace(trap, route=partial(_onward, arrival, trap)))
        if arrival.step not in self.found and not space.limit:
            read = {name for at in flow.depth for name in flow.steps[at].inputs.reads}
            self._held.clear(arrival, [name for name in boxes.fields if name in read])
        return arrival.step in self.found or not space.limit

    def _is_closed(self, arrival: Arrival) -> bool:
        """For a loop with too many states to list, ranges may show that nothing leads out."""
        course, inside = self._course, self._held.boxes
        bounds = bounds_from(course, arrival.step, arrival.state & course.boxes.full, inside)
        for step, box in bounds.items():
            stop = course.without_options(step)
            if step not in inside or (stop and stop.cases(box, box)):
                return False
        loop = frozenset(s for s in bounds if isinstance(course.flow.steps[s], Enter | Ask))
        self.found[arrival.step] = Trap(
            arrival.step, partial(route, arrival.trail, arrival.step), loop
        )
        return True


def _onward(arrival: Arrival, trap: Trap) -> Route:
    first, rest = route(arrival.trail, arrival.step), trap.route()
    return replace(first, decisions=[*first.decisions, *rest.decisions], goal=rest.goal)
