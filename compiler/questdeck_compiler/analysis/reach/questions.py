"""All that an expression may come to at any time in play, once the facts are final."""

from __future__ import annotations

from contextlib import suppress
from copy import copy

from questdeck_compiler.analysis import ranges as r
from questdeck_compiler.analysis.reach.atoms import (
    ANY_TEXT,
    EITHER,
    LIST,
    NESTED,
    NOTHING,
    REPEATS,
    union,
)
from questdeck_compiler.analysis.reach.facts import Locals, OutOfWork
from questdeck_compiler.analysis.reach.notes import Notes
from questdeck_compiler.analysis.reach.statements import Statements
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

_WORK = 50_000  # for one question


class Questions:
    """Each use of a routine is followed apart from the others, which makes the answers sharper."""

    def __init__(self, flow: Statements) -> None:
        self.atoms = atoms = flow.atoms
        self._facts = flow
        self._flow: Statements | None = None
        self._answers: dict[object, int] = {}
        self._anything = atoms.all_things | atoms.numbers.all | flow.zones | EITHER | NOTHING
        self._anything |= ANY_TEXT | LIST | REPEATS | NESTED | union(flow.goals.values())

    def answer(self, question: g.Expression, names: Locals) -> int:
        """0 if it is not known. A local that is not among the names may be anything."""
        mentioned = (node.name for node in walk(question) if type(node) is g.Local)
        given = {name: names.get(name, self._anything) for name in (g.YOU, *mentioned)}
        key = (repr(question), *given.values())  # Equality would take `yes` for 1.
        if key not in self._answers:
            self._answers[key] = self._work_out(question, given)
        return self._answers[key]

    def _work_out(self, question: g.Expression, names: Locals) -> int:
        flow, self._flow = self._flow or self._afresh(), None
        flow.work = _WORK
        with suppress(OutOfWork, RecursionError):
            values, self._flow = flow.run(question, names), flow
            return values
        return 0

    def last_total(self, question: g.Expression, names: Locals) -> r.Range:
        """What it last compares with a single number, on the way to its answer."""
        self._flow = flow = self._afresh()
        self._answers.clear()
        self.answer(question, names)
        return flow.notes.compared

    def _afresh(self) -> Statements:
        flow = copy(self._facts)
        flow.forget_routines()
        flow.final, flow.notes = True, Notes()
        return flow
