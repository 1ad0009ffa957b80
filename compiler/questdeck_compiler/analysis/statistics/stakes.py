"""Which exits a finding depends on. A line of a scene need be shown in only one of its copies."""

from __future__ import annotations

from collections import defaultdict

from questdeck_compiler.analysis.exploration import line_of
from questdeck_compiler.analysis.flow import Enter, FallOff
from questdeck_compiler.analysis.statistics.course import Course
from questdeck_compiler.analysis.statistics.samples import Samples
from questdeck_runtime.graph.nodes import Origin


class Stakes:
    def __init__(self, course: Course, samples: Samples) -> None:
        self._course, self._samples = course, samples
        # For each line that no play is known to run, the exits that stand for it.
        self._unshown: dict[Origin, list[tuple[int, int]]] = defaultdict(list)
        for step, guards in course.guards.items():
            for position in range(len(guards)):
                if line := line_of(course.flow.steps[step], position):
                    self._unshown[line].append((step, position))

    def matters(self, step: int, position: int) -> bool:
        """Whether it, or a step behind it that no play has reached, could change a finding."""
        course, pending, met = self._course, [(step, position)], set[int]()
        for source, at in pending:  # grows as it goes
            if self.is_unshown(source, at):
                return True
            target = course.flow.steps[source].exits[at]
            if target in self._samples.first or target in met:
                continue
            if type(course.flow.steps[target]) in (Enter, FallOff) or course.without_options(
                target
            ):
                return True
            met.add(target)
            pending += [(target, at) for at, _, _ in course.exits(target)]
        return False

    def is_unshown(self, step: int, position: int) -> bool:
        line = line_of(self._course.flow.steps[step], position)
        if line in self._unshown and not self._samples.taken.keys().isdisjoint(self._unshown[line]):
            del self._unshown[line]
        return line in self._unshown
