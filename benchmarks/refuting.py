"""Holds findings in a large game against play: witnesses must replay, and the dead stay dead."""

from __future__ import annotations

import sys
from pathlib import Path

from questdeck_dsl.diagnostics import Diagnostic
from questdeck_runtime.bots.autoplay import play_unattended
from questdeck_runtime.bots.random_bot import choose_at_random
from questdeck_runtime.errors import PlayError, RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.vm.machine import Machine

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

from random_games.expected import NEVERS, refuting_mark
from random_games.marks import Recorder, marked
from random_games.plays import TooBig
from random_games.replay import Replay, Tables
from random_games.truth import Reading

MOST_DECISIONS = 400


def replays(graph: g.Graph, finding: Diagnostic) -> bool:
    """A trap counts only if every play onward from its witness is listed, and none gets out."""
    try:
        return bool(Replay(Tables(graph), finding.witness).shows(finding))
    except (PlayError, TooBig):
        return False


class Watch:
    """Plays random games, and notes each finding that one of them contradicts."""

    def __init__(self, graph: g.Graph, mission: str | None, findings: list[Diagnostic]) -> None:
        self.mission = mission or graph.default_mission
        self.accused = {f: refuting_mark(f, graph) for f in findings if f.code in NEVERS}
        self.graph = marked(graph) if self.accused else graph
        self.refuted: set[Diagnostic] = set()
        self.crashes = 0

    def play(self, seeds: range) -> None:
        fewest, most = Edition(self.graph, self.mission).players
        machines: dict[int, Machine] = {}
        recorder, reading = Recorder(), Reading(self.graph)
        for seed in seeds:
            players = fewest + seed % (most - fewest + 1)
            if players not in machines:
                machines[players] = Machine(
                    self.graph, mission=self.mission, players=players, observer=recorder
                )
            marks = recorder.marks = []
            try:
                result = play_unattended(
                    machines[players],
                    choose_at_random,
                    seed,
                    max_decisions=MOST_DECISIONS,
                    watch=lambda state: recorder.marks.extend(reading.position(state)),
                )
                marks += [("victory", self.mission, 0)] * bool(result.winners)
            except RuleError:
                self.crashes += 1
            seen = set(marks)
            self.refuted.update(each for each, mark in self.accused.items() if mark in seen)
