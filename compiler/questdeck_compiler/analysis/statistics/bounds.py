"""For each step, one box that holds every state that play can have there."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container

from questdeck_compiler.analysis.statistics.boxes import Boxes, hull
from questdeck_compiler.analysis.statistics.course import Agenda, Course

# A counter that still grows after this many jumps back to a step is taken to its bound.
_MOST_LAPS = 40
_COST = 4


def bounds_from(
    course: Course, start: int, box: int, inside: Container[int] | None = None
) -> dict[int, int]:
    """A step that is left out cannot be reached. Play is followed only from those `inside`."""
    bounds, agenda, laps = {start: box}, Agenda(course), Counter[int]()
    agenda.add(start)
    for index in agenda:
        if inside is not None and index not in inside:
            continue
        change = course.changes.get(index)
        box = change.after(bounds[index]) if change else bounds[index]
        for _, target, guard in course.exits(index):
            course.budget.spend(_COST * course.cost)
            passed = hull(guard.cases(box, box)) if guard else box
            if guard and course.boxes.is_empty(passed):
                continue
            known = bounds.get(target)
            grown = passed if known is None else known | passed
            if grown == known:
                continue
            if known and course.rank[target] <= course.rank[index]:
                laps[target] += 1
                if laps[target] > _MOST_LAPS:
                    grown = _widened(course.boxes, known, grown)
            bounds[target] = grown
            agenda.add(target)
    return bounds


def _widened(boxes: Boxes, known: int, grown: int) -> int:
    for name in boxes.names_in(grown ^ known):
        old, new, variable = (
            boxes.values(name, known),
            boxes.values(name, grown),
            boxes.variables[name],
        )
        low = variable.low if new[0][0] < old[0][0] else old[0][0]
        high = variable.high if new[-1][1] > old[-1][1] else old[-1][1]
        grown |= boxes.bits(name, ((low, high),))
    return grown
