"""The plain data of a game in progress. `state.py` adds the loop that plays it."""

from __future__ import annotations

from random import Random
from typing import Any, NoReturn, Protocol

from questdeck_runtime.errors import RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.routines import Block, Frame, Routine
from questdeck_runtime.vm.things import Thing
from questdeck_runtime.vm.world import World

# Steps between two decisions. A bundled game needs thousands; a story that counts, many more.
STEP_BUDGET = 2_000_000
RUNS_AWAY = "This goes on and on without asking anyone anything. Give it a way to stop."
_MASK = 2**64 - 1
_MULTIPLIER, _INCREMENT = 6364136223846793005, 1442695040888963407


class Code(Protocol):
    names: dict[str, Any]  # the generated functions


class Rules(Protocol):
    """The part of a `Machine` that the built-in phrases use."""

    world: World

    @property
    def program(self) -> Code: ...

    def read(self, state: Position, thing: Thing | None, field_id: str) -> Any: ...


def mixed(seed: int) -> int:
    """SplitMix64, so that neighbouring seeds give unrelated games."""
    seed = (seed + 0x9E3779B97F4A7C15) & _MASK
    seed = (seed ^ seed >> 30) * 0xBF58476D1CE4E5B9 & _MASK
    seed = (seed ^ seed >> 27) * 0x94D049BB133111EB & _MASK
    return seed ^ seed >> 31


class Position:
    # While a hidden roll is under way, the seats that see its dice; the innermost is last.
    veils: tuple[int, ...] = ()

    def __init__(self, machine: Rules, seed: int, rolls: tuple[int, ...]) -> None:
        self.machine = machine
        self.v = machine.world.initial.copy()
        self.frames: list[Frame] = []
        self.phases: tuple[tuple[str, int, Block], ...] = ()  # name, depth of frames, exit
        self.story: g.Story | None = None  # when one story is played alone
        self.ended: tuple[g.Ending, str] | None = None  # how and where, if it uses a ruleset
        self.generator = mixed(seed)
        self.rolls = rolls  # what the next dice show
        self.draws: tuple[int, ...] = ()  # what the next picks and shuffles take, each from 1
        self.script: tuple[tuple[str, Any], ...] = ()  # a test's answers and demands
        self.fallback: tuple[str, ...] = ()
        self.fuel = self.step_budget = STEP_BUDGET
        self.memory: dict[object, Any] | None = None  # only while an expression is evaluated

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

    def below(self, limit: int) -> int:
        """Knuth's 64-bit linear congruential generator, of which only the high bits are used."""
        self.generator = bits = (self.generator * _MULTIPLIER + _INCREMENT) & _MASK
        return bits * limit >> 64

    def wording(self, occasion: int, limit: int) -> int:
        """For a text that varies at random. It leaves the generator alone, so no roll changes."""
        return Random(self.generator + (occasion << 64)).randrange(limit)

    def shuffle_by_seed(self, pile: list[Any]) -> None:
        """Fisher and Yates's shuffle. `below` is written out, as decks are long."""
        bits = self.generator
        for last in range(len(pile) - 1, 0, -1):
            bits = (bits * _MULTIPLIER + _INCREMENT) & _MASK
            other = bits * (last + 1) >> 64
            pile[last], pile[other] = pile[other], pile[last]
        self.generator = bits

    def run_away(self) -> NoReturn:
        raise RuleError(RUNS_AWAY)
