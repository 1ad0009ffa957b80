"""A game in progress, and the one loop that plays it: run until a player must decide."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, NoReturn

from questdeck_runtime.errors import ExpectationFailed, PlayError, RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.letters import letter
from questdeck_runtime.vm.endless_loops import endless_loop
from questdeck_runtime.vm.narration import Entry, EntryKind, Words, plainly, put_in_words, read
from questdeck_runtime.vm.routines import Block, ChoiceSite, Frame, Offer, OptionSite, Routine
from questdeck_runtime.vm.things import Handle, Thing

if TYPE_CHECKING:
    from questdeck_runtime.vm.machine import Machine

# Steps between two decisions. A bundled game needs thousands; a story that counts, many more.
STEP_BUDGET = 2_000_000
# Actions inside actions. Only one that calls itself comes near.
DEEPEST = 1000
# Lines logged between two decisions; nobody reads on past this, and they would fill the memory.
LONGEST_LOG = 50_000
_LOGGED_LINE = 200  # characters; a longer entry counts as several lines
MOST_OPTIONS = 10_000  # in one choice
_MASK = 2**64 - 1
FOUND_NOTHING = (
    "This line needs a card, a player or a number, and found nothing, or a card of"
    " a kind that lacks the field. Test for that first, with `if`."
)
_MISSING = (AttributeError, TypeError, KeyError, ValueError)
# Only a damaged graph leads to these: not all that the compiler promises is checked on loading.
_UNSOUND = (NameError, IndexError, SyntaxError, AssertionError, OverflowError)
UNSOUND = "This line cannot be run as it stands. If it is from a built graph, build that again."
_FAILURES = (RuleError, RecursionError, ZeroDivisionError, *_MISSING, *_UNSOUND)

Status = Literal["waiting", "completed", "ended", "failed", "stuck", "finished"]
Stuck = Literal["dead-end", "no-option", "loop"]
# Newest first, as (older entries, how many in all, kind, words, cause, who chose): copies share it.
Log = tuple[Any, int, EntryKind, Words, Words, int | None] | None


def _halt(state: State, values: object, frame: object) -> None:
    state.status = state.ended[0] if state.ended else "finished"


def mixed(seed: int) -> int:
    """SplitMix64, so that neighbouring seeds give unrelated games."""
    seed = (seed + 0x9E3779B97F4A7C15) & _MASK
    seed = (seed ^ seed >> 30) * 0xBF58476D1CE4E5B9 & _MASK
    seed = (seed ^ seed >> 27) * 0x94D049BB133111EB & _MASK
    return seed ^ seed >> 31


class State:
    """After the ending nothing is on offer. After an error, go on from a copy made before it."""

    def __init__(self, machine: Machine, seed: int, rolls: tuple[int, ...], logging: bool) -> None:
        self.machine = machine
        self.v = machine.world.initial.copy()
        self.frames: list[Frame] = [[_halt]]
        self.phases: tuple[tuple[str, int, Block], ...] = ()  # name, depth of frames, exit
        self.status: Status = "waiting"
        self.stuck: Stuck | None = None
        self.stuck_at: g.Origin | None = None
        self.story: g.Story | None = None  # when one story is played alone
        self.ended: tuple[g.Ending, str] | None = None  # how and where, if it uses a ruleset
        self.seat = 0
        self.site: ChoiceSite | None = None
        self.offered: list[tuple[OptionSite, Any]] = []  # replaced, never changed
        self.decisions = 0
        self.turn_began = 0  # how many decisions had been made by then
        self.chance = mixed(seed)
        self.rolls = rolls
        self.script: tuple[tuple[str, Any], ...] = ()  # a test's answers and demands
        self.fallback: tuple[str, ...] = ()
        self.logging = logging
        self.log: Log = None
        self.log_limit = LONGEST_LOG
        self.fuel = STEP_BUDGET
        self.result: Any = None
        self.memory: dict[object, Any] | None = None  # only while a question is being answered

    # What players and bots use

    def choices(self) -> list[Offer]:
        """What is on offer, in the order written."""
        fixed = self.site is not None and self.site.fixed
        return [
            (fixed and option.offer) or self._offer(index, fixed)
            for index, (option, _) in enumerate(self.offered)
        ]

    def _offer(self, index: int, fixed: bool) -> Offer:
        option = self.offered[index][0]
        text = read(self.option_words(index), self.seat)
        offer = Offer(letter(option.position if fixed else index), self.key(index), text)
        if fixed and not option.describe:
            option.offer = offer
        return offer

    def key(self, index: int) -> str:
        option, item = self.offered[index]
        if not option.slot:
            return option.id
        return f"{option.id}={item.key if isinstance(item, Handle) else plainly(item)}"

    def apply(self, index: int) -> None:
        """Take `choices()[index]`, and run to the next decision or the end."""
        if not 0 <= index < len(self.offered):
            raise PlayError(f"There are {len(self.offered)} options on offer, not {index + 1}.")
        option, item = self.offered[index]
        if self.logging:
            self._record("choice", self.option_words(index), self.frames[-1][2])
        if option.slot:
            self.frames[-1][option.slot] = item
        self.decisions += 1
        v, slot = self.v, self.machine.turn_slot
        turn = v[slot]
        self.resume(self.machine.program.names[option.block])
        if v[slot] != turn:
            self.turn_began = self.decisions

    def copy(self) -> State:
        twin = object.__new__(State)
        twin.__dict__ = self.__dict__.copy()
        twin.v = self.v.copy()
        twin.frames = [frame.copy() for frame in self.frames]
        return twin

    @property
    def turn(self) -> int:
        """The number of the turn: 0 during setup, and where there is no ruleset."""
        turn: int = self.v[self.machine.turn_slot]
        return turn

    @property
    def prompt(self) -> str:
        if self.site is None or not self.site.describe:
            return ""
        return read(self._words(self.site.describe, self.frames[-1]), self.seat)

    @property
    def chapter(self) -> g.Chapter | None:
        """The chapter being read; in a story played alone, also the one it stopped in."""
        for frame in reversed(self.frames):
            routine: Routine | None = getattr(frame[0], "routine", None)
            if routine is not None and routine.chapter is not None:
                return routine.chapter
        if self.story is not None and self.ended is not None:
            return next(each for each in self.story.chapters if each.label == self.ended[1])
        return None

    @property
    def variables(self) -> dict[str, bool | int]:
        slots = self.machine.world.slots
        fields = self.story.variables if self.story else ()
        return {field.name: self.v[slots[field.id]] for field in fields}

    def read_log(self, seat: int | None = None, start: int = 0) -> list[Entry]:
        """The log from entry `start` on, as that seat (or an onlooker) may read it."""
        entries, log = [], self.log
        while log is not None and log[1] > start:
            log, _, kind, words, cause, chooser = log
            entries.append(Entry(kind, read(words, seat), read(cause, seat), chooser))
        return entries[::-1]

    def option_words(self, index: int) -> Words:
        option, item = self.offered[index]
        if not option.describe:
            return (option.text,)
        frame = self.frames[-1].copy()
        frame[option.slot] = item
        return self._words(option.describe, frame)

    def _words(self, function: str, frame: Frame) -> Words:
        parts = self.guarded(self.machine.program.names[function], self, self.v, frame)
        return put_in_words(self, parts)

    # The loop

    def begin(self, routine: Routine, arguments: tuple[Any, ...]) -> State:
        self.frames = [[_halt], [None, None, None, *arguments]]
        # On a copy of a game under way, `during` still holds; leaving such a phase just stops.
        self.phases = tuple((name, 1, _halt) for name, _, _ in self.phases)
        if not routine.suspends:
            self.offered, self.site, self.fuel = [], None, STEP_BUDGET
            entry = self.machine.program.names[routine.name]
            self.guarded(entry, self, self.v, None, None, *arguments)
        self.resume(self.machine.program.names[routine.name] if routine.suspends else _halt)
        return self

    def resume(self, block: Block) -> None:
        self.status, self.offered, self.site, self.fuel = "waiting", [], None, STEP_BUDGET
        if self.logging:
            self.log_limit = LONGEST_LOG + (self.log[1] if self.log else 0)
        try:
            self._run(block)
        except _FAILURES as error:
            self._explain(error)

    def _run(self, block: Block) -> None:
        v, frames, stretch, log = self.v, self.frames, 256, self.log
        while True:
            for _ in range(stretch):
                block = block(self, v, frames[-1])
                if block is None:
                    return
            self.fuel -= stretch
            if self.story and self.story.stands_alone and endless_loop(self, block, stretch):
                self._forget_repeats(log)
                return
            if self.fuel < 0 or len(frames) > DEEPEST:
                self.run_away()
            stretch = min(stretch * 2, STEP_BUDGET // 8 if self.story else DEEPEST)

    def _forget_repeats(self, before: Log) -> None:
        """Keep one round of an endless loop in the log, not the hundreds run to recognise it."""
        recent, log = [], self.log
        while log is not None and log is not before:
            recent.append(log[2:])
            log = log[0]
        self.log = before
        for kind, words, cause, chooser in dict.fromkeys(reversed(recent)):
            self.log = (self.log, self.log[1] + 1 if self.log else 1, kind, words, cause, chooser)

    def guarded(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Call generated code, and turn its failures into errors that name the rule."""
        try:
            return function(*arguments)
        except _FAILURES as error:
            self._explain(error)

    def _explain(self, error: Exception) -> NoReturn:
        match error:
            case RuleError(origin=None):
                message = error.message
            case RecursionError():
                message = "This rule uses itself without end. Give it a way to stop."
            case ZeroDivisionError():
                message = "This divides by zero. Test for zero first."
            case _ if isinstance(error, _MISSING) and self.machine.program.origins(
                error.__traceback__
            ):
                raise self._located(error, FOUND_NOTHING) from error
            case _ if isinstance(error, _UNSOUND):
                raise self._located(error, UNSOUND) from error
            case _:
                raise error
        raise self._located(error, message) from None

    def _located(self, error: Exception, message: str) -> RuleError:
        origins = self.machine.program.origins(error.__traceback__)
        resting = getattr(self.frames[-1][0], "routine", None)
        origins = self.machine.program.callers(self.frames) + (
            origins or ([resting.origin] if resting else [])
        )
        # However deep it went, the outermost line says what began it.
        callers = origins[:-1][:1] + origins[1:-1][-6:]
        return RuleError(message, origins[-1] if origins else None, tuple(callers))

    # What generated code uses

    def below(self, limit: int) -> int:
        """Knuth's 64-bit linear congruential generator, of which only the high bits are used."""
        self.chance = chance = (self.chance * 6364136223846793005 + 1442695040888963407) & _MASK
        return chance * limit >> 64

    one_of = below  # for `random`, so that odds can follow it without following every shuffle

    def roll(self, count: int, sides: int) -> int:
        faces = []
        for _ in range(count):
            if not self.rolls:
                faces.append(self.below(sides) + 1)
            elif 1 <= self.rolls[0] <= sides:
                faces.append(self.rolls[0])
                self.rolls = self.rolls[1:]
            else:
                raise PlayError(f"A d{sides} cannot roll {self.rolls[0]}: it rolls 1 to {sides}.")
        if self.logging:
            shown = " + ".join(map(str, faces)) + (f" = {sum(faces)}" if count > 1 else "")
            self._record("roll", (f"{count if count > 1 else ''}d{sides}: {shown}",), None)
        return sum(faces)

    def say(self, kind: EntryKind, parts: tuple[Any, ...], cause: Thing | str | None) -> None:
        if not self.log or self.log[1] < self.log_limit:
            words = put_in_words(self, parts)
            self._record(kind, words, cause)
            self.log_limit -= (len(words) + sum(map(len, words))) // _LOGGED_LINE

    def _record(self, kind: EntryKind, words: Words, cause: Thing | str | None) -> None:
        count = self.log[1] + 1 if self.log else 1
        if count <= self.log_limit or kind == "choice":
            chooser = self.seat if kind == "choice" else None
            why = put_in_words(self, (cause,)) if cause else ()
            self.log = (self.log, count, kind, words, why, chooser)

    def ask(self, site: ChoiceSite, seat: int, offered: list[tuple[OptionSite, Any]]) -> None:
        self.site, self.seat, self.offered = site, seat, offered
        if not offered:
            self.stick("no-option", site.origin)
        elif len(offered) > MOST_OPTIONS:
            raise RuleError(f"A choice may offer {MOST_OPTIONS:,} options at most.")

    def stick(self, why: Stuck, origin: g.Origin) -> None:
        self.status, self.stuck, self.stuck_at = "stuck", why, origin

    def leave(self, phase: str) -> Block:
        for index in range(len(self.phases) - 1, -1, -1):
            name, depth, after = self.phases[index]
            if name == phase:
                self.phases = self.phases[:index]
                del self.frames[depth:]
                return after
        # A test may try one rule outside any turn; leaving then just comes back to the test.
        test: Block = self.frames[1][0]
        if len(self.frames) < 3 or not test.routine.is_test:  # type: ignore[attr-defined]
            raise RuleError(f"This leaves the phase `{phase}`, which is not under way.")
        self.phases = tuple(each for each in self.phases if each[1] <= 2)
        del self.frames[2:]
        return test

    def run_away(self) -> NoReturn:
        raise RuleError(
            "This goes on and on without asking anyone anything. Give it a way to stop."
        )

    def disappoint(self, expectation: g.Expect, sides: tuple[Any, ...]) -> NoReturn:
        found = f" The two sides are {' and '.join(map(plainly, sides))}." if sides else ""
        raise ExpectationFailed(f"Expected {expectation.wording}.{found}", expectation.origin)
