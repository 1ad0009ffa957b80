"""The events that a game reports as it is played."""

from __future__ import annotations

from collections.abc import Container
from typing import Any

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.routines import Routine
from questdeck_runtime.vm.things import Thing, Zone


class Observer:
    """Give a subclass to `Machine`. Only the events that it overrides are written into the code.

    `s` is the `State`. A state's `observer` may be changed to another of that class, or to None.
    """

    # The `id` of each node to be told of, by `node_reached` or `value_found`.
    watched: Container[int] = ()

    def node_reached(self, s: Any, node: g.Node) -> None:
        """A watched statement, branch, option, chapter or trigger is about to run."""

    def value_found(self, s: Any, node: g.Expression, value: Any) -> None:
        """A watched expression was worked out. Constants and lists written out are not reported."""

    def phase_leaving(self, s: Any, phase: str, depth: int) -> None:
        """The frames from `depth` on are about to be dropped; 0 if the phase is not under way."""

    def zone_read(self, s: Any, zone: Zone, node: g.Builtin) -> None:
        """Before its cards are listed, or counted down to slip one in. Override `top_read` too."""

    def top_read(self, s: Any, zone: Zone, count: int) -> None:
        """In place of `zone_read`, where only so many of its top cards are wanted."""

    def routine_began(self, s: Any, routine: Routine) -> None:
        """A chapter, action, definition, trigger or test."""

    def chapter_opened(self, s: Any, chapter: g.Chapter, you: Thing | None) -> None:
        """After its heading is logged."""

    def chapter_statement(self, s: Any, node: g.Statement, you: Thing | None) -> None:
        """Before each statement of a chapter."""

    def chapter_ran_out(self, s: Any, chapter: g.Chapter, you: Thing | None) -> None:
        """It met no `goto` or `end`."""

    def ending_reached(self, s: Any, node: g.End, chapter: g.Chapter) -> None:
        """Before the ruleset hears of it."""

    def trigger_fired(self, s: Any, trigger: g.Trigger, card: Thing | None, you: Any) -> None:
        """`card` is None for a rule's trigger."""

    def modifier_applied(self, s: Any, modifier: g.Modifier) -> None:
        """Each time that it counts towards a value."""

    def rule_cited(self, s: Any, rule: str) -> None:
        """By a `cite` line."""

    def expectation_reached(self, s: Any, node: g.Expect) -> None:
        """Before it is judged."""

    def cards_moving(self, s: Any, things: tuple[Thing, ...], zone: Zone) -> None:
        """Before they are moved or shuffled into the zone."""

    def cards_leaving(self, s: Any, things: tuple[Thing, ...]) -> None:
        """Before they are removed from every zone."""

    def cards_turning_up(self, s: Any, things: tuple[Thing, ...]) -> None:
        """Before they are turned face up."""

    def ran_short(self, s: Any, wanted: int, held: int) -> None:
        """A line takes more from the top or bottom of a list than it holds."""


def events_of(observer: Observer | None) -> frozenset[str]:
    if observer is None:
        return frozenset()
    events = (name for name in vars(Observer) if not name.startswith(("_", "watched")))
    return frozenset(e for e in events if getattr(type(observer), e) is not getattr(Observer, e))
