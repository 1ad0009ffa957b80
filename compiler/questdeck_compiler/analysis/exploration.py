"""What an engine found out about a story, in terms of the steps of its flow."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from questdeck_compiler.analysis.flow import Ask, Flow, Fork, Step
from questdeck_runtime.graph.nodes import Expression, Origin


class Route(Struct, frozen=True):
    """A play from the start to the first arrival at `goal` after its last decision.

    A decision is a step and its result: the exit taken at a choice or at a check that rolls, or
    the value stored by an update that rolls. An update whose value is of no account is left out.
    """

    decisions: Sequence[tuple[int, int]]
    goal: int
    is_shortest: bool = True  # No play gets there in fewer choices.


class Fault(Struct, frozen=True):
    """Somewhere that play cannot get out of. Routes can be long, so they are made on demand."""

    step: int
    route: Callable[[], Route]


class Trap(Fault, frozen=True):
    """`step` enters the loop's first chapter in the file; `loop` has its chapters and choices.

    With `waits_for`, the loop is a wait for that goal, which can never be met.
    """

    loop: frozenset[int]
    waits_for: str = ""


class Exploration(Struct, frozen=True):
    """Faults are proved even when there is a `limit`. Absences are proved only when there is none.

    `taken` has every fork and choice that is reached, with the positions of the exits that play
    can take. `ranges(step)` gives the least and greatest value there of each variable it reads.
    `doubts` are faults that could be neither ruled out nor made to happen.
    """

    flow: Flow
    limit: str
    entered: frozenset[int]
    taken: Mapping[int, frozenset[int]]
    ranges: Callable[[int], Mapping[str, tuple[int, int]]]
    dead_ends: Sequence[Fault]
    empty_choices: Sequence[Fault]
    traps: Sequence[Trap]
    doubts: Sequence[Fault] = ()
    reasons: Callable[[Expression], Sequence[str]] | None = None  # what the rules settle about it
    # A play that gets to a step and takes the exit at a position, for a story that stands alone.
    way: Callable[[int, int], Route] | None = None
    # Exits, by step and position, that are in `taken` only because nothing ruled them out. One
    # that no finding depends on is not listed.
    open_exits: Sequence[tuple[int, int]] = ()

    def lines_run(self) -> set[Origin]:
        """Those of the options and branches that play takes, in any copy of their scene."""
        steps = self.flow.steps
        return {
            x for at, taken in self.taken.items() for n in taken if (x := line_of(steps[at], n))
        }

    @property
    def complete(self) -> bool:
        return not self.limit


def line_of(step: Step, position: int) -> Origin | None:
    """That of the option or branch that an exit stands for, if the writer wrote one."""
    if isinstance(step, Ask):
        return step.choice.options[position].origin
    branch = step.branches[position] if isinstance(step, Fork) else None
    return branch.origin if branch and not branch.is_implied else None
