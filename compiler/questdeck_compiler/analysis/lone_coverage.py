"""Accounts for each part of a story that stands alone, from the engines that explore it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from questdeck_compiler.analysis.exploration import line_of
from questdeck_compiler.analysis.explorer import explore
from questdeck_compiler.analysis.flow import Enter, lower
from questdeck_compiler.analysis.limits import LimitReached, Limits
from questdeck_compiler.analysis.parts import Part, Verdict, parts_of_story
from questdeck_compiler.analysis.play.replay import LoadedDice
from questdeck_compiler.analysis.queries.probes import Setting, probe, rewritten, search
from questdeck_compiler.analysis.witnesses import Replayer
from questdeck_dsl.diagnostics import Witness
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.observer import Observer
from questdeck_runtime.vm.state import start_game

# Every part has a play of its own, so they get more steps than the witnesses of faults do.
_MORE_STEPS = 20


class _Recorder(Observer):
    def __init__(self, parts: list[Part]) -> None:
        self.watched = {id(part.node) for part in parts}
        self.reached: list[int] = []

    def node_reached(self, s: Any, node: g.Node) -> None:
        self.reached.append(id(node))


def lone_verdicts(story: g.Story, limits: Limits) -> Iterator[Verdict]:
    parts = list(parts_of_story(story, ()))
    setting = Setting(g.Graph(story.id, ()), None, limits)
    recorder = _Recorder(parts)
    machine = Machine(setting.graph_with(story), chance=(dice := LoadedDice()), observer=recorder)
    shown: dict[int, Witness] = {}

    def credit(witness: Witness) -> None:
        """Each part that the play meets is shown by as much of the play as leads to it."""
        recorder.reached = []
        dice.load(witness.rolls)
        with suppress(QuestdeckError, ValueError):
            state = start_game(machine, story=story.id, log=False)
            for count in range(len(witness.choices) + 1):
                if count:
                    letters = [state.letter(index) for index in range(len(state.offered))]
                    state.apply(letters.index(witness.choices[count - 1]))
                if new := [mark for mark in recorder.reached if mark not in shown]:
                    rolls = tuple(dice.rolled)
                    shown.update(
                        dict.fromkeys(new, Witness(story.id, witness.choices[:count], rolls))
                    )
                recorder.reached = []

    seen = explore(lower(story), limits)
    replayer = Replayer(seen.flow, replace(limits, replay=limits.replay * _MORE_STEPS))
    exits = defaultdict[g.Origin, list[tuple[int, int]]](list)  # that play takes, by their lines
    for index, step in enumerate(seen.flow.steps):
        if isinstance(step, Enter) and index in seen.entered:
            exits[step.chapter.origin].append((index, 0))
        for position in seen.taken.get(index, ()):
            if line := line_of(step, position):
                exits[line].append((index, position))
    for part in parts:
        for index, position in exits.get(part.node.origin, ()):
            if id(part.node) not in shown and seen.way:
                with suppress(LimitReached):
                    credit(replayer.play_through(seen.way(index, position), position))
    for part in parts:
        is_impossible = seen.complete and part.node.origin not in exits
        if part.kind == "ending" and id(part.node) not in shown:
            answer = search(_with_probe(story, part.node), setting)
            is_impossible = not (answer.evidence or answer.doubt)
            if answer.evidence and answer.evidence.witness:
                credit(answer.evidence.witness)
        witness = shown.get(id(part.node))
        yield Verdict(part, witness, is_impossible and not witness)


def _with_probe(story: g.Story, end: g.Node) -> g.Story:
    return rewritten(story, lambda _, body, __: [probe(s.origin) if s is end else s for s in body])
