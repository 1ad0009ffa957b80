"""Sums up the search of a story that uses a ruleset, in the form that the checks read."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

from questdeck_compiler.analysis import ranges as r
from questdeck_compiler.analysis.exploration import Exploration, Fault, Route, Trap
from questdeck_compiler.analysis.flow import Ask, FallOff, Flow, Variable, depths
from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.analysis.ruled.effects import Surroundings, key_of
from questdeck_compiler.analysis.ruled.names import name_of
from questdeck_compiler.analysis.ruled.search import Leg, Search
from questdeck_compiler.analysis.ruled.steps import Lowered, Wait
from questdeck_compiler.analysis.ruled.terms import quantities_in
from questdeck_compiler.analysis.witnesses import Evidence
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

if TYPE_CHECKING:
    from questdeck_compiler.analysis.ruled.replay import Goal, Replay

_ROUTES_TRIED = 4  # for each fault


class RuledProofs:
    """`seen` has the faults that were replayed, and as its `doubts` those that could not be."""

    def __init__(
        self,
        story: g.Story,
        around: Surroundings,
        mission: str | None,
        limits: Limits,
        *,
        is_read: bool = True,
    ) -> None:
        self._lowered = lowered = Lowered(story, around, is_read=is_read)
        self._search = search = Search(lowered, limits)
        self._mission = mission or around.graph.default_mission
        self._evidence: dict[int, Evidence] = {}
        self._doubts: list[Fault] = []
        self._variables = self._wordable()
        steps = lowered.steps
        stops = [fault for at in list(search.stops) if (fault := self._stop(at))]
        traps = self._traps()
        depth = depths(steps, [lowered.start, *lowered.side_doors])
        named = {
            condition: tuple(dict.fromkeys(map(str, quantities_in(formula))))
            for condition, formula in lowered.written.items()
        }
        self.seen = Exploration(
            flow=Flow(story, self._variables, steps, depth, named),
            limit=search.limit,
            entered=frozenset(at for at, _ in search.states if at < len(story.chapters)),
            taken={at: frozenset(taken) for at, taken in search.taken.items()},
            ranges=self._ranges,
            dead_ends=[stop for stop in stops if isinstance(steps[stop.step], FallOff)],
            empty_choices=[stop for stop in stops if isinstance(steps[stop.step], Ask)],
            traps=traps,
            doubts=self._doubts,
            reasons=self._reasons,
        )

    def evidence(self, fault: Fault) -> Evidence:
        return self._evidence[fault.step]

    @cached_property
    def _replay(self) -> Replay | None:
        # A story without suspects never needs the interpreter, so it is not imported for one.
        from questdeck_compiler.analysis.ruled.replay import Replay

        try:
            return Replay(self._search, self._mission)
        except (QuestdeckError, KeyError):
            return None  # Errors elsewhere in the project can leave no game to play.

    def _reasons(self, condition: g.Expression) -> list[str]:
        from questdeck_compiler.analysis.ruled.reasons import reasons

        return list(reasons(self._lowered, self._search.knowledge.early, condition))

    def _wordable(self) -> dict[str, Variable]:
        """The flags and bounded numbers among the quantities, by their index."""
        found, around = {}, self._lowered.around
        for index, quantity in enumerate(self._lowered.terms.quantities):
            node, low, high = quantity.expression, quantity.bounds[0][0], quantity.bounds[-1][1]
            if isinstance(node, g.Variable | g.Member) and max(-low, high) < 10**20:
                is_flag = around.fields[key_of(node)][0].type.name == "flag"
                found[str(index)] = Variable(name_of(node, around), is_flag, low, high, low)
        return found

    def _ranges(self, step: int) -> dict[str, tuple[int, int]]:
        there = [facts for at, facts in self._search.states if at == step]
        ranges = {}
        for index in self._search.reads(step):
            if str(index) in self._variables:
                values = r.union(self._search.knowledge.range_of(index, facts) for facts in there)
                ranges[str(index)] = (values[0][0], values[-1][1])
        return ranges

    def _confirmed(self, fault: Fault, routes: list[list[Leg]], goal: Goal) -> bool:
        witness = self._replay and self._replay.witness(routes, goal)
        if witness:
            self._evidence[fault.step] = Evidence(witness, {}, {})
        return witness is not None

    def _stop(self, at: int) -> Fault | None:
        suspects = self._search.stops[at][:_ROUTES_TRIED]
        if not suspects:
            return None
        fault = Fault(at, lambda: Route((), at))
        if self._confirmed(fault, [self._search.route(*suspect) for suspect in suspects], "stop"):
            return fault
        self._doubts.append(fault)
        return None

    def _traps(self) -> list[Trap]:
        lowered, search = self._lowered, self._search
        if any(_ends_story(node) for node in walk(lowered.story.behaviour.triggers)):
            return []
        by_chapter: dict[int, list[list[int]]] = defaultdict(list)
        for members in sorted(search.closed_loops()):
            by_chapter[min(lowered.home[search.states[s][0]] for s in members)].append(members)
        traps = []
        for first, loops in by_chapter.items():
            suspects = [(self._trap(first, members), members) for members in loops[:_ROUTES_TRIED]]
            for trap, members in suspects:
                marked = self._replay.marked if self._replay else ()
                entries = [state for state in members if search.states[state][0] in marked][:2]
                routes = [search.route(state, search.states[state][1]) for state in entries]
                steps = {search.states[state][0] for state in members}
                waits = len(steps) > 1 and any(isinstance(lowered.steps[at], Wait) for at in steps)
                if self._confirmed(trap, routes, "loop through a wait" if waits else "loop"):
                    traps.append(trap)
                    break
            else:
                self._doubts.append(suspects[0][0])
        return traps

    def _trap(self, first: int, members: list[int]) -> Trap:
        steps = {self._search.states[state][0] for state in members}
        lone = self._lowered.steps[min(steps)] if len(steps) == 1 else None
        loop = frozenset(self._lowered.home[at] for at in steps)
        waits_for = lone.written.wording if isinstance(lone, Wait) and lone.written else ""
        return Trap(first, lambda: Route((), first), loop, waits_for)


def _ends_story(node: g.Node) -> bool:
    return isinstance(node, g.End | g.Goto) or (
        isinstance(node, g.Call) and node.procedure.startswith(("end <", "goto <"))
    )
