"""Works out once, for every card, a definition that reads only what is printed on its card."""

from __future__ import annotations

from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from questdeck_runtime.errors import RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.codegen.writer import Writer
from questdeck_runtime.vm.position import STEP_BUDGET
from questdeck_runtime.vm.routines import Routine
from questdeck_runtime.vm.things import Thing

_ARITHMETIC = (g.Constant, g.Unary, g.Binary, g.Items)
_PHRASES = {"either", "highest", "lowest", "is-a", "divide-up", "divide-down", "remainder"}
_FEWEST_NODES = 12  # A shorter definition is as quick to work out as to look up.
_DEEPEST = 4  # definitions inside one another


def printed_answers(w: Writer, routine: Routine) -> dict[Thing, Any]:
    """Cards are left out for which it fails, or whose fields a modifier can change."""
    program = w.program
    if routine not in program.answers:
        answers = program.answers[routine] = {}
        if sum(1 for _ in walk(routine.formula)) >= _FEWEST_NODES and (read := _read(w, routine)):
            work_out = program.written(routine)
            for card in program.world.things.values():
                if all(w.fields.is_fixed(card, field) for field in read):
                    no_game = SimpleNamespace(fuel=STEP_BUDGET, observer=None)
                    with suppress(RuleError, ArithmeticError, TypeError):
                        answers[card] = work_out(no_game, None, None, None, card)
    return program.answers[routine]


def _read(w: Writer, routine: Routine, depth: int = 0) -> set[str]:
    """The fields of its one card that it reads; none if it reads anything else."""
    if routine.formula is None or len(routine.parameters) != 1 or depth > _DEEPEST:
        return set()
    card, fields = g.Local(routine.parameters[0]), set[str]()
    for node in walk(routine.formula):
        if id(node) in w.program.watched:
            return set()
        if isinstance(node, g.Member) and node.owner == card:
            fields.add(node.field)
        elif isinstance(node, g.Call) and node.arguments == (card,):
            if not (inner := _read(w, w.program.actions[node.procedure], depth + 1)):
                return set()
            fields |= inner
        elif not (node == card or isinstance(node, _ARITHMETIC) or _is_arithmetic(node)):
            return set()
    return fields


def _is_arithmetic(node: g.Node) -> bool:
    return isinstance(node, g.Builtin) and node.name in _PHRASES
