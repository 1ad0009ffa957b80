"""Works back from a goal, through the boxes of states that lead to it, until it meets a real play.

Each step keeps only its likeliest boxes. If it drops none and meets no play, there is none.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from math import log2
from typing import NamedTuple

from questdeck_compiler.analysis.flow import Enter, Fork
from questdeck_compiler.analysis.statistics.boxes import hull
from questdeck_compiler.analysis.statistics.course import Agenda, Course
from questdeck_compiler.analysis.statistics.formulas import COARSE, Grain
from questdeck_compiler.analysis.statistics.joint import Joint
from questdeck_compiler.analysis.statistics.samples import Samples, Trail

Goal = Mapping[int, Sequence[int]]  # boxes, by step

_PIECES_PER_BOX = 2
_SURE_PIECES = 5
# Unlikelihood is counted in hundredths of a halving.
_UNSEEN = 400  # for a variable that no play has had in the box
_PER_GAP = 15  # and for each value that lies between the two
_EAGER = 7
_COST = 6


class Arrival(NamedTuple):
    step: int
    state: int
    trail: Trail | None


class Backward:
    """Keeps `width` boxes at a step. Ignoring the variables with `ignored` bits, it can only prove.
    `by_lap` gives each lap of a loop that much room, for a way round that looks worse at first.

    After `run`, `is_finished` says that no box was left, and `is_exhausted` that none was dropped
    either: no play reaches the goal.
    """

    def __init__(
        self,
        course: Course,
        bounds: Mapping[int, int],
        samples: Samples,
        joints: Sequence[Joint],
        width: int,
        ignored: int,
        by_lap: bool,
    ) -> None:
        self._course, self._boxes, self._bounds = course, course.boxes, bounds
        self._samples, self._joints, self._width, self._ignored = samples, joints, width, ignored
        self._by_lap = by_lap
        self._kept: dict[int, list[int]] = {}
        self._rivals: dict[int, tuple[int, list[int]]] = {}  # the last lap, and its boxes
        self._found: dict[int, list[tuple[int, int]]] = defaultdict(list)  # each with its time
        self._asked = 0  # the bits of the variables that the goal is about
        self._measures: dict[tuple[int, int, int], tuple[int, list[int]]] = {}
        self._places: dict[tuple[int, int], list[int]] = {}
        self._has_dropped = self.is_finished = self.is_exhausted = False

    def run(self, goal: Goal, work: int, suspects: Sequence[str]) -> Arrival | None:
        """`suspects` count as variables of the goal itself."""
        course, agenda = self._course, Agenda(self._course, -1)
        waiting = defaultdict(list, {step: list(boxes) for step, boxes in goal.items()})
        for step in goal:
            agenda.add(step)
        asked = hull(self._bounds[step] & ~box for step, boxes in goal.items() for box in boxes)
        self._asked = self._boxes.mask([*self._boxes.names_in(asked), *suspects])
        stop_at = course.budget.left - work
        for time, step in enumerate(agenda):
            if course.budget.left < stop_at or (self._ignored and self._has_dropped):
                return None
            new = self._new(step, waiting.pop(step))
            self._found[step] += [(time, box) for box in new]
            for state, trail in self._plays_in(step, new):
                if self._ignored:
                    return None
                if arrival := self._played(Arrival(step, state, trail), time, goal):
                    return arrival
                self._has_dropped |= step == 0
            new = self._likeliest(step, new, agenda.lap if self._by_lap else 0)
            for source, position in course.entries[step] if new else ():
                is_open = source in self._bounds and (source, position) not in course.closed
                if is_open and (earlier := self._before(source, position, new)):
                    waiting[source] += earlier
                    agenda.add(source)
        self.is_finished, self.is_exhausted = True, not self._has_dropped
        return None

    def suspects(self) -> list[str]:
        """The variables that the search kept asking for, the most often first."""
        counts = Counter[str]()
        for step, boxes in self._kept.items():
            for box in boxes[:2]:
                counts.update(self._boxes.names_in(self._bounds[step] & ~box))
        return [name for name, _ in counts.most_common()]

    def _new(self, step: int, boxes: list[int]) -> list[int]:
        within, kept, new = self._bounds[step], self._kept.get(step, ()), []
        each = _COST + len(kept) // 8 + sum(2 * joint.cost for joint in self._joints)
        self._course.budget.spend((len(boxes) * each + _COST) * self._course.cost)
        for box in dict.fromkeys(boxes):
            box |= self._ignored
            real = box & within
            if self._boxes.is_empty(real) or any(real & old == real for old in kept):
                continue
            if all(joint.allows(step, box) for joint in self._joints):
                new.append(box)
        if len(new) < 2:
            return new
        self._course.budget.spend(len(new) ** 2 // 8 * self._course.cost)
        return self._boxes.simplified(new, within)

    def _plays_in(self, step: int, boxes: list[int]) -> Iterator[tuple[int, Trail | None]]:
        if type(self._course.flow.steps[step]) is not Enter:
            return
        plays, seen = self._samples.plays[step], self._samples.seen.get(step, 0)
        for box in boxes:
            if plays and not self._boxes.is_empty(box & seen):
                self._course.budget.spend(len(plays) // 8 * self._course.cost)
                outside = self._boxes.full ^ box
                if inside := [state for state in plays if not state & outside]:
                    yield inside[0], plays[inside[0]]

    def _likeliest(self, step: int, new: list[int], lap: int) -> list[int]:
        """Keep as many as there is room for, and give the new ones among them."""
        if not new:
            return new
        within, (last, rivals) = self._bounds[step], self._rivals.get(step, (lap, []))
        older = self._kept.get(step, [])[len(rivals) if last == lap else 0 :]
        kept = [old for old in rivals if last == lap and all(old & within & ~box for box in new)]
        kept += new
        if len(kept) > self._width:
            kept = self._ranked(step, kept)
            dropped, kept = set(kept[self._width :]), kept[: self._width]
            self._has_dropped |= not dropped.isdisjoint(new)
            new = [box for box in new if box not in dropped]
        self._rivals[step], self._kept[step] = (lap, kept), kept + older
        return new

    def _ranked(self, step: int, boxes: list[int]) -> list[int]:
        """No one measure suits every gate, so three take turns; and so do the goal's flags."""
        scores = [self._scores(step, box) for box in boxes]
        columns = (dict(zip(boxes, each, strict=True)) for each in zip(*scores, strict=True))
        orders = [sorted(boxes, key=column.__getitem__) for column in columns]
        turns, met = {}, Counter[int]()
        for box in dict.fromkeys(chain.from_iterable(zip(*orders, strict=True))):
            flags = box & self._asked & self._boxes.flags & self._bounds[step]
            met[flags] += 1
            turns[box] = met[flags]
        return sorted(turns, key=turns.__getitem__)

    def _scores(self, step: int, box: int) -> tuple[int, int, int]:
        """How far it is from the nearest play, how rare it is, and how rare in the goal's terms."""
        within, chapter = self._bounds[step], self._course.chapter_of[step]
        rarity, asked, gaps = 0, 0, []
        for name in self._boxes.names_in(within & ~box):
            mask = self._boxes.fields[name].mask
            if (key := (chapter, within & mask, box & within & mask)) not in self._measures:
                self._measures[key] = self._measure(*key)
            each, distances = self._measures[key]
            rarity, asked = rarity + each, asked + each * bool(mask & self._asked)
            gaps.append(distances)
        self._course.budget.spend((2 + 2 * len(gaps)) * self._course.cost)
        nearest = min(map(sum, zip(*gaps, strict=True)), default=0)
        return nearest + rarity // 2, rarity, rarity + _EAGER * asked

    def _measure(self, chapter: int, possible: int, wanted: int) -> tuple[int, list[int]]:
        """How rare some values of one variable are, and how far each play is from them."""
        if (chapter, possible) not in self._places:
            plays = self._samples.plays[chapter]
            (name,) = self._boxes.names_in(possible)
            mask = self._boxes.fields[name].mask
            self._places[chapter, possible] = [(state & mask).bit_length() for state in plays]
        places = self._places[chapter, possible]
        self._course.budget.spend(4 * self._course.cost + len(places) // 4)
        low, high = (wanted & -wanted).bit_length(), wanted.bit_length()
        miss = _UNSEEN if wanted & self._boxes.flags else 0
        gaps = [
            miss + _PER_GAP * (low - at if at < low else at - high) if at < low or at > high else 0
            for at in places
        ]
        rarity = _halvings(possible.bit_count()) - _halvings(wanted.bit_count())
        if gaps and (least := min(gaps)):
            rarity += _UNSEEN + least - miss
        elif miss:
            rarity = _halvings(len(gaps) + 2) - _halvings(1 + gaps.count(0))
        return rarity, gaps

    def _before(self, source: int, position: int, boxes: list[int]) -> list[int]:
        course, within = self._course, self._bounds[source]
        # Once nothing can be proved, a few pieces that surely pass are better than many that may.
        pieces = max(self._width * _PIECES_PER_BOX // len(boxes), COARSE.pieces)
        grain = Grain(_SURE_PIECES, sure=True) if self._has_dropped else Grain(pieces)
        if change := course.changes.get(source):
            return [each for box in boxes for each in change.before(box, within, grain)]
        guard = course.guards[source][position] if source in course.guards else None
        if guard is None:
            return boxes
        step, earlier = course.flow.steps[source], []
        if type(step) is not Fork:
            return [case for box in boxes for case in guard.cases(box, within, grain)]
        others = [self._kept.get(to, ()) for to in step.exits if to != step.exits[position]]
        for box in boxes:
            # Where every exit of a fork will do, its conditions are beside the point.
            real = box & within
            if all(any(real & each == real for each in kept) for kept in others):
                earlier.append(box)
            else:
                earlier += guard.cases(box, within, grain)
        return earlier

    def _played(self, start: Arrival, time: int, goal: Goal) -> Arrival | None:
        """Always move into a box that was found earlier. None if a box held too much."""
        (step, state, trail), course, full = start, self._course, self._boxes.full
        while not any(state & box == state & full for box in goal.get(step, ())):
            exits, best = course.flow.steps[step].exits, None
            for move in self._samples.moves(step, state):
                found, after = self._found.get(exits[move[0]], ()), move[1] & full
                course.budget.spend((_COST + len(found) // 8) * course.cost)
                when = next((when for when, box in found if after & box == after), time)
                if when < time:
                    time, best = when, move
            if best is None:
                return None
            position, state, result = best
            self._samples.first.setdefault(step, trail)
            self._samples.taken.setdefault((step, position), trail)
            step, trail = exits[position], trail if result is None else Trail(step, result, trail)
        return Arrival(step, state, trail)


@cache
def _halvings(count: int) -> int:
    return round(100 * log2(count))
