"""Follows the comparisons that lead to a target, and keeps the play that nearly turned one."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

from questdeck_compiler.analysis.evaluation import OPERATORS
from questdeck_compiler.analysis.play.archive import Cell, blurred
from questdeck_compiler.analysis.play.policy import pick
from questdeck_compiler.analysis.play.scripts import Script, Trail
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.things import Thing

_KEPT = 60  # positions before the comparison


class _Record(NamedTuple):
    outcome: bool
    gap: int
    path: Sequence[Cell]
    end: Trail


class Contests:
    """One comparison is a contest for each set of things that it is made between."""

    def __init__(self, comparisons: Iterable[g.Binary], random: Random) -> None:
        self._random = random
        # By the side that is worked out last. Nothing is heard of a constant.
        self._by_last = {
            id(each.left if type(each.right) is g.Constant else each.right): each
            for each in comparisons
        }
        self._subjects = {
            last: [id(node) for node in walk(each) if type(node) is g.Local]
            for last, each in self._by_last.items()
        }
        self._records: dict[Hashable, _Record] = {}
        self._turned: set[Hashable] = set()
        self._traced: set[Hashable] = set()

    @property
    def watched(self) -> Iterator[int]:
        for last, comparison in self._by_last.items():
            yield from (id(comparison.left), last, *self._subjects[last])

    def note(self, values: Iterable[tuple[int, Any]], path: Sequence[Cell], end: Trail) -> None:
        """After the move from the last position of the path, with the values that it worked out."""
        latest: dict[int, Any] = {}
        for node, value in values:
            latest[node] = value
            if (comparison := self._by_last.get(node)) is None:
                continue
            left, right = (
                side.value if type(side) is g.Constant else latest.get(id(side))
                for side in (comparison.left, comparison.right)
            )
            subjects = (latest.get(each) for each in self._subjects[node])
            key = node, *(blurred(each) for each in subjects if isinstance(each, Thing))
            if type(left) is int and type(right) is int and key not in self._turned:
                outcome, gap = OPERATORS[comparison.operator](left, right), abs(left - right)
                record = self._records.get(key)
                if record and record.outcome != outcome:
                    self._turned.add(key)
                    del self._records[key]
                elif not record or (gap, -min(len(path), _KEPT)) <= (record.gap, -len(record.path)):
                    self._records[key] = _Record(bool(outcome), gap, path[-_KEPT:], end)

    def to_retrace(self) -> Script | None:
        """A near miss that began in mid-play, so that its earlier positions are not known yet."""
        for key, record in self._records.items():
            trail = record.path[-1].trail
            if (
                len(record.path) < min(_KEPT, trail.length)
                and (key, record.gap) not in self._traced
            ):
                self._traced.add((key, record.gap))
                return record.end.script()
        return None

    def retry(self) -> tuple[list[Cell], list[str]]:
        """A near miss, cut at a move to make in another way, and the moves made from there on."""
        if not self._records:
            return [], []
        *_, path, end = pick(self._random, list(self._records.values()))
        cut = len(path) - int(self._random.random() ** 1.5 * len(path))
        return list(path[:cut]), [*(cell.trail.move.key for cell in path[cut:]), end.move.key]
