"""`--sweep`: the values that are asked for, and a version of the game for each."""

from __future__ import annotations

import re
from typing import NamedTuple

from questdeck_compiler.project.overrides import changed, with_start
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph.nodes import Graph
from questdeck_runtime.simulation.plan import Plan

MOST_VALUES = 25
_NUMBER = r"\s*(-?[0-9]{1,9})\s*"
_RANGE = re.compile(rf"{_NUMBER}(?:\.\.|to){_NUMBER}(?:(?::|by)\s*([0-9]{{1,9}})\s*)?")
_FORMS = "Write --sweep hand-size=3..7, hand-size=0..20:5 for every fifth, or hand-size=3,4,8."


class Sweep(NamedTuple):
    name: str
    values: tuple[str, ...]

    def graphs(self, plan: Plan) -> list[Graph]:
        if self.name in plan.settings:
            raise QuestdeckError(f"`{self.name}` cannot be both fixed by --set and swept.")
        change = changed if "." in self.name else with_start
        return [change(plan.graphs[0], plan.mission, self.name, value) for value in self.values]


def read_sweep(text: str) -> Sweep:
    name, _, listed = (part.strip() for part in text.partition("="))
    values = [*dict.fromkeys(filter(None, map(str.strip, listed.split(","))))]
    if found := _RANGE.fullmatch(listed):
        low, high = sorted((int(found[1]), int(found[2])))
        values = [*map(str, range(low, high + 1, int(found[3] or 1) or 1)[: MOST_VALUES + 1])]
    if not name or len(values) < 2:
        raise QuestdeckError(f"A sweep needs a name and two values or more. {_FORMS}")
    if len(values) > MOST_VALUES:
        raise QuestdeckError(f"A sweep may have {MOST_VALUES} values at most. {_FORMS}")
    return Sweep(name, tuple(values))
