"""How far the analysis goes before it answers "unknown"."""

from __future__ import annotations

from msgspec import Struct, structs

# What each chapter adds to the limits, so that length alone never makes a story undecidable.
_STATES_PER_CHAPTER = 200
_WORK_PER_CHAPTER = 2_000
_SET_WORK_PER_CHAPTER = 5_000
_SEARCH_PER_CHAPTER = 20_000
MOST_EFFORT = 1_000


class Limits(Struct, frozen=True):
    """For one story or game. The defaults take a few seconds, and a few hundred megabytes."""

    states: int = 500_000  # places in the story, times the values that matter there
    work: int = 8_000_000  # steps followed; working out a new condition or sum costs several
    dice: int = 1_000_000  # totals, or pairs of totals, in one part of one roll
    replay: int = 3_000_000  # steps in all of its witnesses together
    arithmetic: int = 20_000_000  # operations on fractions, for odds; long ones cost more
    nodes: int = 4_000_000  # of decision diagrams, in use at once
    set_work: int = 10_000_000  # nodes in all the sets that one stage of that engine handles
    listing: int = 60_000  # moves tried, in listing every play of a small game
    play: int = 4_000  # moves of directed play in a large game; `--coverage` multiplies it
    search: int = 10_000_000  # steps on ranges and sample plays, in a story too large for sets

    def times(self, effort: int) -> Limits:
        return Limits(*[limit * effort for limit in structs.astuple(self)])

    def work_budget(self) -> Budget:
        return Budget(self.work, f"following it takes more than {self.work:,} steps")

    def for_chapters(self, count: int) -> Limits:
        return structs.replace(
            self,
            states=self.states + count * _STATES_PER_CHAPTER,
            work=self.work + count * _WORK_PER_CHAPTER,
            set_work=self.set_work + count * _SET_WORK_PER_CHAPTER,
            search=self.search + count * _SEARCH_PER_CHAPTER,
        )


DEFAULT_LIMITS = Limits()


class LimitReached(Exception):
    """The message completes the sentence "The story is too big, because ..."."""


def too_many_situations(most: int) -> LimitReached:
    return LimitReached(f"play can reach more than {most:,} situations")


class Budget:
    def __init__(self, amount: int, reason: str) -> None:
        self.left = amount
        self.reason = reason

    def spend(self, amount: int) -> None:
        self.left -= amount
        if self.left < 0:
            raise LimitReached(self.reason)
