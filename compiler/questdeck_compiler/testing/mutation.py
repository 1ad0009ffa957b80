"""`test --mutate`: breaks the rules one at a time, and finds the breaks that no test notices."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from msgspec import Struct

from questdeck_compiler.english.notation import Notation
from questdeck_compiler.testing.breaks import SWITCH, Break, with_breaks
from questdeck_compiler.testing.suite import Suite
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.testing.runner import Case, Runner, Terms
from questdeck_runtime.testing.touches import Touches
from questdeck_runtime.vm.position import STEP_BUDGET

# Many breaks make play go on for ever, so a test gets only a few times what it needs unbroken.
_MARGIN = 4
_FEW_STEPS = 40_000
_SPARE_DECISIONS = 25
_SHARE = 400  # breaks in one job; each job compiles the rules again


class Survivor(Struct, frozen=True):
    """One that is not `run` is on a line that no test gets to."""

    file: str
    line: int
    source_line: str
    change: str
    run: bool


class Mutation(Struct, frozen=True):
    project: str
    breaks: int
    survivors: tuple[Survivor, ...]

    @property
    def caught(self) -> int:
        return self.breaks - len(self.survivors)


class _Trial(NamedTuple):
    case: Case
    terms: Terms
    size: int  # how many switches it passes, as a measure of its cost


class _Tracer(Touches):
    def __init__(self, breaks: Sequence[Break]) -> None:
        super().__init__()
        self.watched = self._numbers = {id(each.switch): n for n, each in enumerate(breaks, 1)}
        self.met = Counter[int]()

    def value_found(self, s: Any, node: g.Expression, value: Any) -> None:
        self.met[self._numbers[id(node)]] += 1


def mutate(suite: Suite, cases: Sequence[Case], progress: Callable[[int, int], None]) -> Mutation:
    """The tests must pass unbroken. Only the rules in the files that were named are broken."""
    from joblib import Parallel, delayed

    graph, breaks = with_breaks(suite.compilation.graph, suite.compilation.own_layers)
    trials, reaching = _traced(graph, breaks, cases)
    numbers = [n for n, each in enumerate(breaks, 1) if each.origin[0] in suite.project.selected]
    tried = [(number, reaching[number]) for number in numbers if number in reaching]
    shares = [tried[at : at + _SHARE] for at in range(0, len(tried), _SHARE)]
    parallel = Parallel(-1 if len(shares) > 1 else 1, return_as="generator")
    caught: set[int] = set()
    for count, found in enumerate(parallel(delayed(_caught)(graph, trials, s) for s in shares), 1):
        caught |= found
        progress(min(count * _SHARE, len(tried)), len(tried))
    notation = cache(lambda mission: Notation(Edition(graph, mission or None)))
    survivors, said = [], Counter[tuple[g.Origin, str]]()
    for number in sorted(numbers, key=lambda number: breaks[number - 1].origin):
        origin, mission, change, subject, _ = breaks[number - 1]
        change = change.replace("{}", notation(mission).of(subject)) if subject else change
        said[origin, change] += 1
        change += f" (occurrence {said[origin, change]})" * (said[origin, change] > 1)
        if number not in caught:
            at = suite.place(origin)
            survivors.append(Survivor(at.file, at.line, at.source_line, change, number in reaching))
    return Mutation(graph.name, len(numbers), tuple(survivors))


def _traced(
    graph: g.Graph, breaks: Sequence[Break], cases: Sequence[Case]
) -> tuple[list[_Trial], dict[int, list[int]]]:
    """A trial for each test; and for each break, the places of the trials that get to it."""
    runner, trials = Runner(graph, tracer := _Tracer(breaks)), list[_Trial]()
    reaching = defaultdict[int, list[int]](list)
    for case in cases:
        tracer.met.clear()
        steps = _FEW_STEPS
        if runner.run(case, Terms(steps // _MARGIN)):
            steps = STEP_BUDGET
            if failure := runner.run(case):
                raise QuestdeckError(f'"{case.test.title}" fails unbroken: {failure.message}')
        for number in tracer.met:
            reaching[number].append(len(trials))
        terms = Terms(steps, _MARGIN * (runner.decisions + _SPARE_DECISIONS))
        trials.append(_Trial(case, terms, tracer.met.total()))
    return trials, reaching


def _caught(graph: g.Graph, trials: list[_Trial], share: list[tuple[int, list[int]]]) -> set[int]:
    runner, caught, last = Runner(graph), set(), -1
    for number, places in share:
        # The test that caught the break before is the likeliest, and then the smallest.
        for place in sorted(places, key=lambda place: (place != last, trials[place].size)):
            case, terms, _ = trials[place]
            if runner.run(case, terms._replace(values=((SWITCH, number),))):
                caught.add(number)
                last = place
                break
    return caught
