"""Settles whether play can reach a goal, with more work at each attempt."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from itertools import combinations
from math import prod
from typing import NamedTuple

from questdeck_compiler.analysis.dice import Roller
from questdeck_compiler.analysis.flow import Flow
from questdeck_compiler.analysis.limits import Budget, Limits
from questdeck_compiler.analysis.statistics.backward import Arrival, Backward, Goal
from questdeck_compiler.analysis.statistics.bounds import bounds_from
from questdeck_compiler.analysis.statistics.course import Course
from questdeck_compiler.analysis.statistics.joint import MOST_COMBINATIONS, Joint, partners
from questdeck_compiler.analysis.statistics.samples import Samples


class _Attempt(NamedTuple):
    """Suspects are the variables that the attempt before it kept asking for."""

    width: int
    share: int  # It may do this part of all the work.
    together: int = 0  # suspects that are followed together, besides each with its partner
    alone: int = 0  # If there are any, all variables but so many suspects are ignored.
    by_lap: bool = False


# A narrow search goes far, and a wide one is thorough.
_ATTEMPTS = (
    _Attempt(2, 1_500),
    _Attempt(3, 60),
    _Attempt(8, 100),
    _Attempt(24, 100),
    _Attempt(8, 50, together=2),
    _Attempt(48, 50, together=2, alone=3),
    _Attempt(6, 12),
    _Attempt(6, 12, together=2, by_lap=True),
    _Attempt(32, 20, together=4),
    _Attempt(200, 20, together=4, alone=6),
    _Attempt(200, 8, together=5),
    _Attempt(2_000, 3, together=5),
)
ATTEMPTS = len(_ATTEMPTS)
_SHARE_OF_JOINT = 15
_MOST_PARTNERS = 4
_MOST_FLAGS = 2
_SHARE_OF_SAMPLES = 5
_WORK_AFTER_ARRIVAL = 8_000


class Question:
    """Its answer is an `arrival`, or that it `is_impossible`."""

    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self.attempts = 0
        self.suspects: list[str] = []
        self.arrival: Arrival | None = None
        self.is_impossible = not any(goal.values())
        self.is_whole = True
        self.too_narrow = 0  # the widest search that ran its course and still left it open

    def narrow(self, goal: Goal) -> None:
        """Look for just a part of the goal, which can then no longer be found impossible."""
        self.goal, self.arrival, self.is_whole, self.too_narrow = goal, None, False, 0

    @property
    def is_open(self) -> bool:
        return not (self.arrival or self.is_impossible) and self.attempts < ATTEMPTS


class Inquiry:
    def __init__(self, flow: Flow, limits: Limits, also: Collection[str] = ()) -> None:
        self._work = limits.for_chapters(len(flow.story.chapters)).search
        budget = Budget(self._work, f"searching it takes more than {self._work:,} steps")
        self.course = course = Course(flow, budget, also)
        self.bounds = bounds_from(course, 0, course.boxes.start & course.boxes.full)
        self.samples = Samples(course, Roller(limits.dice, budget))
        self._partners = partners(course)
        self._joints: dict[tuple[str, ...], Joint] = {}

    def play_on(self, arrival: Arrival | None = None, share: int = _SHARE_OF_SAMPLES) -> None:
        """Briefly from an arrival; or from the start, with this part of the work that is left."""
        if arrival:
            self.samples.spread(*arrival, _WORK_AFTER_ARRIVAL)
        else:
            work = self.course.budget.left // share
            self.samples.spread(0, self.course.boxes.start, None, work)

    def tighten(self) -> None:
        """Work the bounds out again, without the exits that were closed since."""
        course = self.course
        self.bounds = bounds_from(course, 0, course.boxes.start & course.boxes.full)

    def allow(self, share: int) -> None:
        """Start a stage, which may do at least this part of all the work."""
        self.course.budget.left = max(self.course.budget.left, self._work // share)

    def settle(self, goal: Goal, attempts: int = ATTEMPTS) -> Question:
        question = Question(goal)
        while question.is_open and question.attempts < attempts:
            self.attempt(question)
        return question

    def attempt(self, question: Question) -> None:
        width, share, together, alone, by_lap = _ATTEMPTS[question.attempts]
        question.attempts += 1
        if width <= question.too_narrow and not together:
            return
        boxes, suspects = self.course.boxes, question.suspects
        depth = max(map(self.course.flow.depth.__getitem__, question.goal))
        joints = [
            joint
            for joint in map(self._joint, self._groups(suspects, together))
            if joint.fill(depth, self._work // _SHARE_OF_JOINT)
        ]
        ignored = boxes.full & ~boxes.mask(suspects[:alone]) if alone else 0
        flags = [name for name in suspects[:_MOST_FLAGS] if boxes.fields[name].size == 2]
        search = Backward(self.course, self.bounds, self.samples, joints, width, ignored, by_lap)
        question.arrival = search.run(question.goal, self._work // share, flags)
        question.is_impossible = search.is_exhausted and question.is_whole
        if question.is_open and not alone:
            question.suspects = search.suspects()
            question.too_narrow = max(question.too_narrow, width * search.is_finished)

    def _groups(self, suspects: list[str], together: int) -> Iterator[tuple[str, ...]]:
        """Suspects with their partners; then the first few, or else each two of their counters."""
        fields, first = self.course.boxes.fields, suspects[:together]

        def fit(names: Iterable[str]) -> bool:
            return prod(fields[name].size for name in names) <= MOST_COMBINATIONS

        pairs = [{name, self._partners[name]} for name in suspects if name in self._partners]
        counters = [name for name in first if fields[name].size > 2]
        groups = pairs[:_MOST_PARTNERS]
        groups += [set(first)] if fit(first) else map(set, combinations(counters[:3], 2))
        yield from dict.fromkeys(tuple(sorted(g)) for g in groups if len(g) > 1 and fit(g))

    def _joint(self, names: tuple[str, ...]) -> Joint:
        if names not in self._joints:
            self._joints[names] = Joint(self.course, self.bounds, names)
        return self._joints[names]
