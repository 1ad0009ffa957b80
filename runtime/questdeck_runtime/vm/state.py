"""A game in progress, and the one loop that plays it: run until a player must decide."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, NoReturn

from questdeck_runtime.errors import ExpectationFailed, PlayError, RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import declared
from questdeck_runtime.letters import letter
from questdeck_runtime.vm.codegen.namespace import NOWHERE
from questdeck_runtime.vm.endless_loops import endless_loop, first_chapter_of_loop
from questdeck_runtime.vm.failures import FAILURES, explain
from questdeck_runtime.vm.machine import MAIN, Machine
from questdeck_runtime.vm.markup import Run, Spliced
from questdeck_runtime.vm.narration import (
    Entry,
    EntryKind,
    Secret,
    Words,
    hides_from,
    picture_in,
    plainly,
    put_in_words,
    read,
    read_runs,
    without_first_space,
)
from questdeck_runtime.vm.operations import firsts, move, set_seen
from questdeck_runtime.vm.position import STEP_BUDGET, Position
from questdeck_runtime.vm.routines import Block, ChoiceSite, Frame, Offer, OptionSite, Routine
from questdeck_runtime.vm.size_limits import visited
from questdeck_runtime.vm.things import Handle, Thing, Zone
from questdeck_runtime.vm.together import unanswered
from questdeck_runtime.vm.visibility import EVERYONE, seen_by

# Actions inside actions. Only one that calls itself comes near.
DEEPEST = 1000
# Lines logged between two decisions; nobody reads on past this, and they would fill the memory.
LONGEST_LOG = 50_000
_LOGGED_LINE = 200  # characters; a longer entry counts as several lines
# A paragraph is copied each time that it grows, so an endless loop must not go on adding to one.
_LONGEST_JOIN = 2000  # parts
_FURTHEST_JOIN = 100  # rolls and headings
_FIRST_STRETCH = range(256)  # blocks that run before any is counted
MOST_OPTIONS = 10_000  # in one choice
Status = Literal["waiting", "completed", "ended", "failed", "stuck", "finished"]
Stuck = Literal["dead-end", "no-option", "loop"]
# Newest first, as (older entries, how many in all, kind, words, cause, who chose): copies share it.
Log = tuple[Any, int, EntryKind, Words, Words, int | None] | None


def _halt(state: State, values: object, frame: object) -> None:
    state.status = state.ended[0] if state.ended else "finished"


class State(Position):
    """After the ending nothing is on offer. After an error, go on from a copy made before it."""

    machine: Machine

    def __init__(self, machine: Machine, seed: int, rolls: tuple[int, ...], logging: bool) -> None:
        super().__init__(machine, seed, rolls)
        self.chance, self.observer = machine.chance, machine.observer
        self.frames = [[_halt]]
        self.status: Status = "waiting"
        self.stuck: Stuck | None = None
        self.stuck_at: g.Origin | None = None
        self.paused_at: Block | None = None  # where to `resume`, if `chance` paused the game
        self.seat = 0
        self.site: ChoiceSite | None = None
        self.offered: list[tuple[OptionSite, Any]] = []  # replaced, never changed
        # If set, play may stop at a decision with nothing in `offered`, until `list_options`.
        self.is_glancing = False
        self.decisions = 0
        self.turn_began = 0  # how many decisions had been made by then
        self.logging = logging
        self.log: Log = None
        self.run_on: str | None = None  # of the last paragraph
        self.log_limit = LONGEST_LOG
        self.result: Any = None

    # What players and bots use

    def choices(self) -> list[Offer]:
        """What is on offer, in the order written."""
        fixed = self.site is not None and self.site.fixed and not self.is_asked_unseen()
        return [
            (fixed and option.offer) or self._offer(index, fixed)
            for index, (option, _) in enumerate(self.offered)
        ]

    def _offer(self, index: int, fixed: bool) -> Offer:
        option = self.offered[index][0]
        words, seat = self.option_words(index), self.seat
        offer = Offer(
            self.letter(index), self.shown_key(index), read(words, seat), read_runs(words, seat)
        )
        if fixed and not option.describe:
            option.offer = offer
        return offer

    def letter(self, index: int) -> str:
        fixed = self.site is not None and self.site.fixed
        return letter(self.offered[index][0].position if fixed else index)

    def shown_key(self, index: int) -> str:
        """`key`, unless that names a card which the seat cannot see."""
        option, item = self.offered[index]
        if self.is_asked_unseen():
            return f"face-down:{index + 1}"
        named = item.owner if isinstance(item, Zone) else item
        if option.slot and hides_from(put_in_words(self, (named,)), self.seat):
            return f"{option.id}=face-down:{index + 1}"
        return self.key(index)

    def is_asked_unseen(self) -> bool:
        """Whether the choice is in a trigger of a card that the seat cannot see."""
        frame = self.frames[-1]
        card = frame[3] if self.site and frame[0].routine.trigger else None
        return card is not None and not seen_by(self, card) >> self.seat & 1

    def key(self, index: int) -> str:
        """As saves store it. It may name a face-down card, so it is not for a seat to read."""
        option, item = self.offered[index]
        if not option.slot:
            return option.id
        return f"{option.id}={item.key if isinstance(item, Handle) else plainly(item)}"

    def apply(self, index: int) -> None:
        """Take `choices()[index]`, and run to the next decision or the end."""
        if not 0 <= index < len(self.offered):
            raise PlayError(f"There are {len(self.offered)} options on offer, not {index + 1}.")
        option, item = self.offered[index]
        if self.logging and self.site and not self.site.gathering:
            self.log_choice(self.site, option, item)
        if option.slot:
            self.frames[-1][option.slot] = item
        self.decisions += 1
        v, slot = self.v, self.machine.turn_slot
        turn = v[slot]
        self.resume(self.machine.program.names[option.block])
        if v[slot] != turn:
            self.turn_began = self.decisions

    def list_options(self) -> None:
        if self.status == "waiting" and not self.offered:
            glancing, self.is_glancing = self.is_glancing, False
            self.resume(self.frames[-1][0])
            self.is_glancing = glancing

    @property
    def waiting_for(self) -> tuple[int, ...]:
        """The seats that can decide now, `seat` first. There are several if they choose at once."""
        if self.status != "waiting" or self.site is None:
            return ()
        if self.site.gathering is None:
            return (self.seat,)
        questions = unanswered(self, self.frames[-1].copy(), self.site.gathering)
        return tuple(dict.fromkeys((self.seat, *(seat for seat, _ in questions))))

    def asking(self, seat: int) -> State | None:
        """This game if the seat is asked, or a copy with its question on offer if it has one."""
        if self.status != "waiting" or self.site is None:
            return None
        if seat == self.seat:
            return self
        if self.site.gathering is not None:
            twin = self.copy()
            for asked, offered in unanswered(twin, twin.frames[-1], self.site.gathering):
                if asked == seat:
                    twin.ask(self.site, seat, offered)
                    return twin
        return None

    def copy(self) -> State:
        twin = object.__new__(State)
        twin.__dict__ = self.__dict__.copy()
        twin.v = self.v.copy()
        twin.frames = [*map(list.copy, self.frames)]
        return twin

    @property
    def turn(self) -> int:
        """The number of the turn: 0 during setup, and where there is no ruleset."""
        turn: int = self.v[self.machine.turn_slot]
        return turn

    @property
    def prompt(self) -> str:
        return read(self.prompt_words(), self.seat)

    @property
    def prompt_runs(self) -> tuple[Run, ...]:
        return read_runs(self.prompt_words(), self.seat)

    def prompt_words(self) -> Words:
        if self.site is None or not self.site.describe:
            return ()
        return self._words(self.site.describe, self.frames[-1])

    @property
    def variables(self) -> dict[str, bool | int | str]:
        slots = self.machine.world.slots
        values = {f.name: self.v[slots[f.id]] for f in (declared(self.story) if self.story else ())}
        return {name: v if isinstance(v, int) else self.told(v, None) for name, v in values.items()}

    def told(self, value: object, seat: int | None) -> str:
        """As `plainly`, but naming no card that the seat, or an onlooker, cannot see."""
        if type(value) is Spliced:
            return "".join(self.told(part, seat) for part in value.parts)
        if type(value) is tuple and value:
            return ", ".join(self.told(item, seat) for item in value)
        is_card = isinstance(value, Thing)
        return read(put_in_words(self, (value,)), seat) if is_card else plainly(value)

    def read_log(self, seat: int | None = None, start: int = 0) -> list[Entry]:
        """The log from entry `start` on, as that seat (or an onlooker) may read it."""
        entries, log = [], self.log
        while log is not None and log[1] > start:
            log, _, kind, words, cause, chooser = log
            marked = read_runs(words, seat), picture_in(words)
            entries.append(Entry(kind, read(words, seat), read(cause, seat), chooser, *marked))
        return entries[::-1]

    def option_words(self, index: int) -> Words:
        return self._option_words(*self.offered[index])

    def answer_words(self, index: int) -> Words:
        """The option as the others may hear of it when it is taken."""
        words = self.option_words(index)
        is_open = self.site is None or not (self.site.secret or self.site.gathering)
        return words if is_open else self._in_secret(words)

    def _in_secret(self, words: Words) -> Words:
        _ = self.machine.edition.speech.fixed
        return (Secret(1 << self.seat, read(words, self.seat), _("something in secret")),)

    def _option_words(self, option: OptionSite, item: object) -> Words:
        if not option.describe:
            return (option.text,)
        frame = self.frames[-1].copy()
        if self.site and type(self.site.node) is g.Pick and isinstance(item, Thing):
            caption = seen_by(self, item) == EVERYONE and self.machine.caption(self, item, frame[1])
            if caption:
                return put_in_words(self, (caption,))
        frame[option.slot] = item
        return self._words(option.describe, frame)

    def _words(self, function: str, frame: Frame) -> Words:
        parts = self.machine.call(function, self, frame)
        return put_in_words(self, parts)

    # The loop

    def begin_game(self, story: str | None) -> State:
        machine, program = self.machine, self.machine.program
        if story is None and machine.graph.has_rules:
            return self.begin(program.actions[MAIN], ())
        self.story = machine.story(story)
        if self.story.stands_alone:
            return self.begin(program.chapter(self.story, self.story.chapters[0].label), (None,))
        tale = machine.world.things[f"story:{self.story.id}"]
        return self.begin(program.actions["try <story> alone"], (tale,))

    def begin_test(self, body: g.Block, name: str) -> State:
        """Run statements as a test does, in place of what the game was doing."""
        program = self.machine.program
        routine = program.routines.get(f"test:{name}")
        if routine is None:
            routine = Routine(f"test:{name}", body[0].origin if body else NOWHERE, (), body)
            routine.is_test = True
            program.register(routine)
        return self.begin(routine, ())

    def begin(self, routine: Routine, arguments: tuple[Any, ...]) -> State:
        self.frames = [[_halt], [None, None, None, *arguments]]
        # On a copy of a game under way, `during` still holds; leaving such a phase just stops.
        self.phases = tuple((name, 1, _halt) for name, _, _ in self.phases)
        if not routine.suspends:
            self.offered, self.site, self.fuel = [], None, self.step_budget
            self.machine.call(routine.name, self, None, None, *arguments)
        self.resume(self.machine.program.names[routine.name] if routine.suspends else _halt)
        return self

    def resume(self, block: Block) -> None:
        self.status, self.offered = "waiting", []
        self.site, self.fuel = None, self.step_budget
        if self.logging:
            self.log_limit = LONGEST_LOG + (self.log[1] if self.log else 0)
        v, frames, log = self.v, self.frames, self.log
        try:
            if self.chance.may_pause:
                self._run_or_pause(block)
                return
            for _ in _FIRST_STRETCH:  # Nearly every move ends here, so it is spared a call.
                block = block(self, v, frames[-1])
                if block is None:
                    return
            self._run_on(block, log)
        except FAILURES as error:
            explain(self.machine.program, frames, error)

    def _run_or_pause(self, block: Block) -> None:
        v, frames, is_pausing = self.v, self.frames, self.chance.is_pausing
        self.paused_at = None
        while not is_pausing():
            block = block(self, v, frames[-1])
            if block is None:
                return
            self.fuel -= 1
            if self.fuel < 0 or len(frames) > DEEPEST:
                self.run_away()
        self.paused_at = block

    def _run_on(self, block: Block, log: Log) -> None:
        """After the first stretch of a long move, which began with this log."""
        v, frames, stretch = self.v, self.frames, len(_FIRST_STRETCH)
        while True:
            self.fuel -= stretch
            is_alone = self.story is not None and self.story.stands_alone
            if is_alone and (length := endless_loop(self, block, stretch)):
                self.stick("loop", first_chapter_of_loop(self, block, length))
                self._forget_repeats(log)
                return
            if self.fuel < 0 or len(frames) > DEEPEST:
                self.run_away()
            stretch = min(stretch * 2, STEP_BUDGET // 8 if self.story else DEEPEST)
            for _ in range(stretch):
                block = block(self, v, frames[-1])
                if block is None:
                    return

    def _forget_repeats(self, before: Log) -> None:
        """Keep one round of an endless loop in the log, not the hundreds run to recognise it."""
        recent, log = [], self.log
        while log is not None and log is not before:
            recent.append(log[2:])
            log = log[0]
        self.log = before
        for kind, words, cause, chooser in dict.fromkeys(reversed(recent)):
            self.log = (self.log, self.log[1] + 1 if self.log else 1, kind, words, cause, chooser)

    # What generated code uses

    def roll(self, count: int, sides: int) -> int:
        faces = self.chance.roll(self, count, sides)
        if self.logging:
            shown = " + ".join(map(str, faces)) + (f" = {sum(faces)}" if count > 1 else "")
            dice, _ = f"{count if count > 1 else ''}d{sides}: ", self.machine.edition.speech.fixed
            if self.veils:
                self._record("roll", (dice, Secret(self.veils[-1], shown, _("in secret"))), None)
            else:
                self._record("roll", (dice + shown,), None)
        return sum(faces)

    def random_item(self, items: tuple[Any, ...]) -> Any:
        return self.chance.pick(self, items) if items else None

    def shuffled(self, items: tuple[Any, ...]) -> tuple[Any, ...]:
        self.chance.shuffle(self, pile := visited(self, list(items)))
        return tuple(pile)

    def shuffle(self, things: tuple[Thing, ...], zone: Zone) -> None:
        v = self.v
        move(v, things, zone, None)
        self.chance.shuffle_zone(self, zone, pile := visited(self, list(v[zone.slot])))
        v[zone.slot] = tuple(pile)
        set_seen(v, v[zone.slot], None)

    def take(self, count: int, items: tuple[Any, ...]) -> tuple[Any, ...]:
        """The first few of a list, for a machine whose observer hears of shortages."""
        if self.observer and len(items) < count:
            self.observer.ran_short(self, count, len(items))
        return firsts(count, items)

    def top(self, count: int, zone: Zone) -> tuple[Thing, ...]:
        """This and `contents` are for a machine whose observer hears of zones being read."""
        if self.observer:
            self.observer.top_read(self, zone, count)
        return firsts(count, self.v[zone.slot])

    def contents(self, zone: Zone, node: g.Builtin) -> tuple[Thing, ...]:
        if self.observer:
            self.observer.zone_read(self, zone, node)
        held: tuple[Thing, ...] = self.v[zone.slot]
        return held

    def watched(self, node: g.Expression, value: Any) -> Any:
        if self.observer:
            self.observer.value_found(self, node, value)
        return value

    def say(self, kind: EntryKind, parts: tuple[Any, ...], cause: Thing | str | None) -> None:
        has_room = not self.log or self.log[1] < self.log_limit
        if self.run_on is not None and kind == "prose":
            self.say_more(parts, cause)
        elif has_room and (words := put_in_words(self, parts)):
            self._record(kind, words, cause)
            self.log_limit -= (len(words) + sum(map(len, words))) // _LOGGED_LINE

    def say_more(self, parts: tuple[Any, ...], cause: Thing | str | None) -> None:
        """Add to the last paragraph, unless a choice or a chapter's title has come since."""
        words, log = put_in_words(self, parts), self.log
        if self.run_on is not None and (first := read(words, None)[:1]):
            words = words if first == " " else (self.run_on, *words)
            self.run_on = None
        between: list[Any] = []
        while log and log[2] != "prose" and len(between) < _FURTHEST_JOIN:
            if log[2] == "choice" or log[3][0] in self.machine.chapter_titles:
                break
            between.append(log[1:])
            log = log[0]
        if log and log[2] == "prose" and len(log[3]) < _LONGEST_JOIN:
            self.log = (*log[:3], log[3] + words, *log[4:])
            for count, kind, said, why, chooser in reversed(between):
                self.log = (self.log, count, kind, said, why, chooser)
        elif words := without_first_space(words):
            self._record("prose", words, cause)

    def log_choice(self, site: ChoiceSite, option: OptionSite, item: object) -> None:
        words = self._option_words(option, item)
        self._record("choice", self._in_secret(words) if site.secret else words, self.frames[-1][2])

    def _record(self, kind: EntryKind, words: Words, cause: Thing | str | None) -> None:
        count = self.log[1] + 1 if self.log else 1
        if count <= self.log_limit or kind == "choice":
            chooser = self.seat if kind == "choice" else None
            why = put_in_words(self, (cause,)) if cause else ()
            self.log = (self.log, count, kind, words, why, chooser)

    def ask(self, site: ChoiceSite, seat: int, offered: list[tuple[OptionSite, Any]]) -> None:
        self.site, self.seat, self.offered = site, seat, offered
        if self.veils:
            self.veils = ()
        if not offered:
            self.stick("no-option", site.origin)
        elif len(offered) > MOST_OPTIONS:
            raise RuleError(f"A choice may offer {MOST_OPTIONS:,} options at most.")

    def stick(self, why: Stuck, origin: g.Origin) -> None:
        self.status, self.stuck, self.stuck_at = "stuck", why, origin

    def leave(self, phase: str) -> Block:
        if self.veils:
            self.veils = ()
        for index in range(len(self.phases) - 1, -1, -1):
            name, depth, after = self.phases[index]
            if name == phase:
                if self.observer:
                    self.observer.phase_leaving(self, phase, depth)
                self.phases = self.phases[:index]
                del self.frames[depth:]
                return after
        # A test may try one rule outside any turn; leaving then just comes back to the test.
        test: Block = self.frames[1][0]
        if len(self.frames) < 3 or not test.routine.is_test:  # type: ignore[attr-defined]
            if self.observer:
                self.observer.phase_leaving(self, phase, 0)
            raise RuleError(f"This leaves the phase `{phase}`, which is not under way.")
        self.phases = tuple(each for each in self.phases if each[1] <= 2)
        del self.frames[2:]
        return test

    def disappoint(self, expectation: g.Expect, sides: tuple[Any, ...]) -> NoReturn:
        found = f" The two sides are {' and '.join(map(plainly, sides))}." if sides else ""
        raise ExpectationFailed(f"Expected {expectation.wording}.{found}", expectation.origin)


def start_game(
    machine: Machine,
    *,
    story: str | None = None,
    seed: int = 0,
    rolls: Iterable[int] = (),
    draws: Iterable[int] = (),
    log: bool = True,
) -> State:
    """Begin a story, or the whole game if there is a ruleset, and run to the first decision."""
    state = State(machine, seed, tuple(rolls), log)
    state.draws = tuple(draws)
    return state.begin_game(story)
