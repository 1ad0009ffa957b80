"""Takes what a seat does not know out of the frames of a guess: its locals, and held answers."""

from __future__ import annotations

from collections.abc import Container, Iterator, Set
from functools import lru_cache
from typing import Any, NamedTuple

from questdeck_runtime.errors import RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.naming import offers_by_name
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.doubts import Doubts, Need, Value
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.markup import Spliced
from questdeck_runtime.vm.routines import Block, Frame, Gathering, OptionSite, Routine
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Listener, Thing, Zone
from questdeck_runtime.vm.together import question
from questdeck_runtime.vm.visibility import audience

_MOST_STACKS = 2000
_NESTED = frozenset({tuple, Spliced})


class _Formula(NamedTuple):
    """An expression on the frame at `depth`. With no `function`, it is just that `slot`."""

    depth: int
    function: str
    slot: int  # otherwise of `you`


class _Test(NamedTuple):
    sort: str  # of a `Need`
    formula: _Formula | None = None
    slots: tuple[int, ...] = ()  # of a field


class _Doubt(NamedTuple):
    depth: int
    slot: int
    tests: tuple[_Test, ...]
    redo: _Formula | None


class _Plan(NamedTuple):
    """What to do about the frames that wait at one series of places."""

    named: list[tuple[int, int]]  # the depth and slot of each local that has cards by name
    doubts: list[_Doubt]
    gatherings: list[tuple[int, Gathering]]
    offers_by_name: set[OptionSite]


class _Planner:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._doubts: dict[Routine, Doubts] = {}
        self._functions: dict[tuple[Routine, g.Expression], str] = {}
        self.plans: dict[tuple[Block, ...], _Plan] = {}

    def plan(self, blocks: tuple[Any, ...]) -> _Plan:
        if len(self.plans) > _MOST_STACKS:
            self.plans.clear()
        plan = _Plan([], [], [], set())
        given: list[tuple[Value, set[_Test], _Formula | None]] = []  # by the frame before
        for depth, block in enumerate(blocks):
            routine: Routine | None = getattr(block, "routine", None)
            if routine is None:
                continue
            if routine not in self._doubts:
                self._doubts[routine] = Doubts(self._machine.world, routine)
            doubts, rest = self._doubts[routine], id(routine.rests.get(block.point))
            passed = dict(zip(reversed(routine.parameters), reversed(given), strict=False))
            scope = doubts.at.get(rest, {})
            names = {name: each for name, each in doubts.spare.items() if name not in scope} | scope
            named = {name for name, value in scope.items() if value.by_name}
            named |= {name for name, (value, _, _) in passed.items() if value.by_name}
            plan.named.extend(
                (depth, routine.slots.index(name)) for name in named & {*routine.slots}
            )
            plan.gatherings.extend((depth, each) for each in routine.gatherings.values())
            sites = (site for site in routine.choices if site.id == block.point)
            options = (option for site in sites for option in site.options)
            plan.offers_by_name.update(o for o in options if offers_by_name(o.node, named))
            for name, value in names.items():
                if name in routine.slots and (tests := self._tests(depth, routine, value, passed)):
                    redo = self._redo(depth, routine, value)
                    redo = redo or (passed[name][2] if name in passed else None)
                    plan.doubts.append(_Doubt(depth, routine.slots.index(name), (*tests,), redo))
            given = [
                (each, self._tests(depth, routine, each, passed), self._redo(depth, routine, each))
                for each in doubts.passed.get(rest, ())
            ]
        self.plans[blocks] = plan
        return plan

    def _tests(self, depth: int, routine: Routine, value: Value, passed: Any) -> set[_Test]:
        if Need("never") in value.needs:
            return {_Test("never")}
        world, tests = self._machine.world, set[_Test]()
        for sort, subject in value.needs:
            if sort == "passed":
                tests |= passed[subject][1] if subject in passed else set()
            elif isinstance(subject, str):
                slots = (slot for slot, field in world.slot_fields.items() if field.id == subject)
                tests.add(_Test(sort, slots=tuple(slots)))
            else:
                tests.add(_Test(sort, self._formula(depth, routine, subject, g.YOU)))
        return tests

    def _redo(self, depth: int, routine: Routine, value: Value) -> _Formula | None:
        return self._formula(depth, routine, value.redo, value.you) if value.redo else None

    def _formula(self, depth: int, routine: Routine, value: g.Expression, you: str) -> _Formula:
        if isinstance(value, g.Local):
            name = you if value.name == g.YOU else value.name
            return _Formula(depth, "", routine.slots.index(name))
        if (routine, value) not in self._functions:
            asked = self._machine.program.question(value, routine.origin, (*routine.slots[3:],))
            self._functions[routine, value] = asked
        return _Formula(depth, self._functions[routine, value], routine.slots.index(you))


_planner = lru_cache(maxsize=4)(_Planner)


def _plan_of(state: State) -> _Plan:
    planner, blocks = _planner(state.machine), tuple([frame[0] for frame in state.frames])
    return planner.plans.get(blocks) or planner.plan(blocks)


def is_offered_by_name(state: State, index: int, card: Thing) -> bool:
    """Whether the seat knows which card the option is for, and so must not learn where it lies."""
    plan, option = _plan_of(state), state.offered[index][0]
    if option.slot:
        return option in plan.offers_by_name
    named = (state.frames[depth][slot] for depth, slot in plan.named)
    return card in named or g.Named(card.key) in walk(getattr(option.node, "text", None))


def guess_frames(state: State, guess: State, seat: int, swaps: dict[Thing, Thing]) -> None:
    """`guess` is a copy of `state`, in which `swaps` has been dealt."""

    def swapped(value: Any) -> Any:
        if type(value) is Spliced:
            return Spliced(swapped(value.parts))
        if type(value) is not tuple:
            return swaps.get(value, value)
        if value and type(value[0]) is Listener:  # Those that wait would tell whose they are.
            return tuple([each for each in value if each.thing not in swaps])
        return tuple(map(swapped, value)) if names_any(value, swaps) else value

    plan = _plan_of(state)
    for frame in guess.frames:
        for slot, value in enumerate(frame):
            if value and (value in swaps or isinstance(value, tuple)):
                frame[slot] = swapped(value)
    for depth, slot in plan.named:
        guess.frames[depth][slot] = state.frames[depth][slot]
    guess.offered = offered = state.offered.copy()
    for index, (option, item) in enumerate(offered):
        if (item in swaps or isinstance(item, tuple)) and option not in plan.offers_by_name:
            offered[index] = option, swapped(item)
    _redo_locals(guess, plan, seat, swaps.keys())
    _guess_answers(guess, plan, seat)


def _redo_locals(guess: State, plan: _Plan, seat: int, hidden: Set[Thing]) -> None:
    """Each local that the seat cannot be sure of is worked out again, from the guess alone."""
    frames, verdicts = guess.frames, dict[_Test, bool]()
    for depth, slot, tests, redo in plan.doubts:
        if redo is None and frames[depth][slot] is None:
            continue
        for test in tests:
            if test not in verdicts:
                verdicts[test] = _passes(guess, test, seat, hidden)
            if not verdicts[test]:
                try:
                    frames[depth][slot] = redo and _work_out(guess, redo)
                except RuleError:  # It cannot be worked out in this guess.
                    frames[depth][slot] = None
                break


def _work_out(guess: State, formula: _Formula) -> Any:
    frame = guess.frames[formula.depth]
    if not formula.function:
        return frame[formula.slot]
    guess.fuel = guess.step_budget
    return guess.machine.call(formula.function, guess, frame[formula.slot], None, *frame[3:])


def _passes(guess: State, test: _Test, seat: int, hidden: Set[Thing]) -> bool:
    if test.sort == "never":
        return False
    try:
        values = [_work_out(guess, test.formula)] if test.formula else []
    except RuleError:
        return False
    if test.sort == "owner":
        return bool(audience(guess, "private", values[0]) >> seat & 1)
    for value in _flat((*values, *(guess.v[slot] for slot in test.slots))):
        if isinstance(value, Zone):
            may_look = audience(guess, value.field.visibility, value.owner) >> seat & 1
            if not (may_look and hidden.isdisjoint(guess.v[value.slot])):
                return False
        elif value in hidden:
            return False
    return True


def names_any(items: tuple[Any, ...], cards: Container[Thing]) -> bool:
    """Also true if there is a list or a text among the items."""
    return any(map(cards.__contains__, items)) or not _NESTED.isdisjoint(map(type, items))


def _flat(values: tuple[Any, ...]) -> Iterator[Any]:
    for value in values:
        if type(value) is tuple or type(value) is Spliced:
            yield from _flat(value)
        else:
            yield value


def _guess_answers(guess: State, plan: _Plan, seat: int) -> None:
    """Has the other seats answer at random, wherever their answers have not been shown.

    Those still to answer do so too, and so the seat sees at once what each of its options leads to.
    """
    for depth, gathering in plan.gatherings:
        frame, is_open = guess.frames[depth], guess.site is gathering.site
        if frame[gathering.answers] is not None and (is_open or gathering.site.secret):
            places = range(len(frame[gathering.answers]))
            answers = [_answer(guess, frame.copy(), gathering, place, seat) for place in places]
            frame[gathering.answers] = tuple(answers)


def _answer(guess: State, frame: Frame, gathering: Gathering, place: int, seat: int) -> Any:
    try:
        asked, offered = question(guess, frame, gathering, place)
    except RuleError:
        return None
    if not offered:
        return None
    if asked == seat:
        return frame[gathering.answers][place]
    option, item = offered[guess.below(len(offered))]
    return option.position, item
