"""Runs `test` blocks: answers their decisions from the script, and says why one failed."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from questdeck_runtime.errors import PlayError, RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.testing.touches import EXPECTED, Touches, watch_table
from questdeck_runtime.vm.failures import FOUND_NOTHING
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.narration import Entry, plainly
from questdeck_runtime.vm.position import STEP_BUDGET
from questdeck_runtime.vm.state import State

# Several times what a whole game asks.
MOST_DECISIONS = 20_000
LOG_LINES = 10

STUCK = {
    "dead-end": "Play is stuck: this chapter runs out without a `goto` or an `end`.",
    "no-option": "Play is stuck: this choice has nothing on offer.",
    "loop": "Play is stuck: this goes round for ever.",
}
_NOBODY = "In a test, `you` is nobody until a line such as `as first of players`."
_SCRIPT_WORDS = {
    "choose": "will choose",
    "offered": "will be offered",
    "not-offered": "will not be offered",
    "ask": "will ask",
}


class Case(NamedTuple):
    layer: g.Layer
    test: g.Test


class Terms(NamedTuple):
    """The most that a test may take, and the values that some variables start with."""

    steps: int = STEP_BUDGET
    decisions: int = MOST_DECISIONS
    values: tuple[tuple[str, Any], ...] = ()


USUAL_TERMS = Terms()


class Failure(Struct, frozen=True):
    message: str
    origin: g.Origin
    callers: tuple[g.Origin, ...] = ()  # what led there, from the test's own line inwards
    asked: str = ""  # who was deciding, if anyone
    prompt: str = ""
    offered: tuple[str, ...] = ()
    log: tuple[Entry, ...] = ()


def cases_of(layers: Iterable[g.Layer]) -> list[Case]:
    """In order of file and line."""
    cases = (Case(layer, test) for layer in layers for test in layer.tests)
    return sorted(cases, key=lambda case: case.test.origin)


class Runner:
    """Tests at the same table share a machine. `touched` collects all that they ran."""

    def __init__(self, graph: g.Graph, observer: Touches | None = None) -> None:
        self.graph, self._observer = graph, observer or Touches()
        self.touched = self._observer.touched
        self.decisions = 0  # of the last test that passed
        self._machines: dict[object, Machine] = {}

    def run(self, case: Case, terms: Terms = USUAL_TERMS) -> Failure | None:
        try:
            stated = _stated(case)
            state = State(self._table(case, stated), stated.get("seed", 0), (), True)
        except RuleError as error:
            return Failure(error.message, error.origin or case.test.origin)
        state.step_budget = terms.steps
        for name, value in terms.values:
            state.v[state.machine.world.slots[name]] = value
        try:
            self._play(state, case.test, terms.decisions)
        except (RuleError, PlayError) as error:
            failure = failure_of(state, error, case.test.origin)
            if FOUND_NOTHING in failure.message and not _takes_a_seat(case.test):
                return replace(failure, message=f"{failure.message} {_NOBODY}")
            return failure
        self.decisions = state.decisions
        return None

    def machine(
        self, mission: str | None, players: int | None, tests: str = "", /, **settings: Any
    ) -> Machine:
        key = (mission, players, tests, repr(sorted(settings.items())))
        if key not in self._machines:
            self._machines[key] = Machine(
                self.graph,
                mission=mission,
                players=players,
                settings=settings,
                tests=tests,
                observer=self._observer,
            )
        return self._machines[key]

    def _table(self, case: Case, stated: dict[str, Any]) -> Machine:
        def machine(names: Iterable[str]) -> Machine:
            rest = {name: stated[name] for name in names if name != "seed"}
            mission = rest.pop("mission", None) or case.layer.home or None
            tests = case.layer.id if case.layer.role == "tests" else ""
            return self.machine(mission, rest.pop("players", None), tests, **rest)

        try:
            return machine(stated)
        except PlayError as error:
            problem = str(error)
        # Find the line to blame. The mission comes first, as it decides what the others may be.
        lines = sorted(case.test.properties, key=lambda line: line.name != "mission")
        for count in range(len(lines) + 1):
            try:
                machine(line.name for line in lines[:count])
            except PlayError as error:
                raise RuleError(str(error), lines[count - 1].origin if count else None) from None
        raise RuleError(problem)

    def _play(self, state: State, test: g.Test, most: int) -> None:
        self.touched.discard(EXPECTED)
        state.begin_test(test.body, test.id)
        demanded = False
        while state.status == "waiting":
            watch_table(state, self.touched)
            if state.decisions >= most:
                raise PlayError(
                    f"This test is still being asked after {most:,} decisions. "
                    "Let `otherwise choose` name an option that moves play on."
                )
            texts = [offer.text for offer in state.choices()]
            demanded |= _meet_demands(state, texts)
            state.apply(_answer(state, texts))
        watch_table(state, self.touched)
        if state.stuck is not None:
            raise PlayError(STUCK[state.stuck])
        _refuse_leftovers(state)
        if not demanded and EXPECTED not in self.touched:
            raise PlayError(
                "This test checks nothing: it reached no `expect`, `will be offered`, "
                "`will not be offered` or `will ask`. Add one."
            )


def failure_of(state: State, error: RuleError | PlayError, start: g.Origin) -> Failure:
    """What a designer needs to know about a play, begun at `start`, that went wrong."""
    count = state.log[1] if state.log else 0
    log = tuple(state.read_log(state.seat, max(count - LOG_LINES, 0)))
    if isinstance(error, RuleError):
        origin = error.origin or start
        return Failure(error.message, origin, _distinct(error.callers, origin), log=log)
    program = state.machine.program
    lines = [*program.callers(state.frames), *program.origins(error.__traceback__)]
    if state.stuck_at or state.site:
        lines.append(state.stuck_at or (state.site.origin if state.site else start))
    origin = lines[-1] if lines else start
    if not state.offered:
        return Failure(str(error), origin, _distinct(lines, origin), log=log)
    asked = state.machine.world.players[state.seat].title
    offered = tuple(offer.text for offer in state.choices())
    return Failure(str(error), origin, _distinct(lines, origin), asked, state.prompt, offered, log)


def _takes_a_seat(test: g.Test) -> bool:
    return any(isinstance(node, g.As) for node in walk(test))


def _distinct(lines: Iterable[g.Origin], origin: g.Origin) -> tuple[g.Origin, ...]:
    return tuple({line[:2]: line for line in lines if line[:2] != origin[:2]}.values())


def _stated(case: Case) -> dict[str, Any]:
    stated: dict[str, Any] = {}
    for line in case.test.properties:
        if not isinstance(line.value, g.Constant):
            raise RuleError(f"`{line.name}` takes one value.", line.origin)
        value = stated[line.name] = line.value.value
        if line.name in ("players", "seed") and type(value) is not int:
            raise RuleError(f"`{line.name}` takes a whole number, not `{value}`.", line.origin)
        if line.name == "mission" and case.layer.home not in ("", value):
            message = f"This test lies in the mission `{case.layer.home}`, so it plays that"
            raise RuleError(f"{message}. Remove this line, or move the test.", line.origin)
    return stated


def _find(wanted: str, texts: Sequence[str]) -> int | None:
    if wanted in texts:
        return texts.index(wanted)
    return next((index for index, text in enumerate(texts) if wanted in text), None)


def _meet_demands(state: State, texts: Sequence[str]) -> bool:
    """Judge the demands that stand before the next answer, and say whether there were any."""
    waiting = len(state.script)
    while state.script and state.script[0][0] != "choose":
        (what, item), state.script = state.script[0], state.script[1:]
        wanted = plainly(item)
        if what == "ask":
            asked = state.machine.world.players[state.seat]
            if item is not asked:
                raise PlayError(f"Expected {wanted} to be asked, but {asked.title} is.")
        elif (found := _find(wanted, texts)) is None and what == "offered":
            raise PlayError(f'Expected "{wanted}" to be offered, but it is not.')
        elif found is not None and what == "not-offered":
            raise PlayError(f'Expected "{wanted}" not to be offered, but "{texts[found]}" is.')
    return len(state.script) < waiting


def _answer(state: State, texts: Sequence[str]) -> int:
    if state.script:
        wanted, state.script = plainly(state.script[0][1]), state.script[1:]
        found = _find(wanted, texts)
        if found is None:
            raise PlayError(f'The next answer is "{wanted}", which is not on offer.')
        return found
    for wanted in map(plainly, state.fallback):
        if (found := _find(wanted, texts)) is not None:
            return found
    if state.fallback:
        raise PlayError("No answer is left, and nothing after `otherwise choose` is on offer.")
    raise PlayError("This decision has no answer. Put a `will choose` before the line that asks.")


def _refuse_leftovers(state: State) -> None:
    left = [
        f"{_SCRIPT_WORDS[what]} " + (plainly(item) if what == "ask" else f'"{plainly(item)}"')
        for what, item in state.script
    ]
    left += [f"will roll {plainly(state.rolls)}"] if state.rolls else []
    if left:
        hint = " A `pick` with only one item asks nobody." if state.script else ""
        raise PlayError(f"The test ended with these unused: {'; '.join(left)}.{hint}")
