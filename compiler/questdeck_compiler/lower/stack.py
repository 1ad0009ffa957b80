"""The layers that have been lowered so far, and the names that a new one sees on top of them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from questdeck_compiler.lower.missions import File
from questdeck_compiler.lower.report import Report
from questdeck_compiler.lower.scope import Scope
from questdeck_dsl import syntax
from questdeck_runtime.graph import nodes as g


class Lowered(NamedTuple):
    """A layer, with the files beside it that are for tests only."""

    layer: g.Layer
    scope: Scope
    for_tests: list[File]

    @property
    def name(self) -> str:
        return self.layer.home or self.scope.layer


class Stack:
    def __init__(self, report: Report) -> None:
        self._report = report
        self.lowered: list[Lowered] = []

    @property
    def graph(self) -> g.Graph:
        return g.Graph("", tuple(each.layer for each in self.lowered))

    def scope_of(self, missions: Iterable[str]) -> Scope:
        """The names that these missions have, with those of the game that they are played in."""
        graph = self.graph
        homes = {"", *(home for mission in missions for home in graph.lineage(mission))}
        return Scope.merged([each.scope for each in self.lowered if each.layer.home in homes])

    def fixtures_for(self, user: Lowered) -> list[Lowered]:
        """Those whose fixtures `user` asks for, and those that they ask for, in the order made."""
        wanted, pending = set[int](), [user]
        while pending:
            for each in self._asked_by(pending.pop()):
                if id(each) not in wanted:
                    wanted.add(id(each))
                    pending.append(each)
        return [each for each in self.lowered if id(each) in wanted]

    def _asked_by(self, user: Lowered) -> list[Lowered]:
        lines = (x for file in user.for_tests for x in file.lines if isinstance(x, syntax.Fixtures))
        beneath = [each for each in self.lowered if each.scope in user.scope.beneath]
        having = [each for each in beneath if each.for_tests]
        names = [line.name for line in lines]
        for name in names:
            if all(each.name != name.text for each in having):
                self._refuse(name, user, beneath)
        return [each for each in having if any(each.name == name.text for name in names)]

    def _refuse(self, name: syntax.Label, user: Lowered, beneath: list[Lowered]) -> None:
        word, known = name.text, [*dict.fromkeys(x.name for x in beneath if x.for_tests)]
        fix = (
            f"Name {' or '.join(f'`{each}`' for each in known)}." if known else "Remove this line."
        )
        if any(each.name == word for each in beneath):
            message = f"`{word}` has no fixtures: none of its files says `for tests only`."
        elif word == user.name:
            message, fix = f"These tests belong to `{word}`, so they have its fixtures already.", ""
        elif any(each.layer.home == word for each in self.lowered):
            message = f"The fixtures of `{word}` work only in that mission, and this file is not."
            fix = f"Add `extend mission {word}` to it, or put it in a mission based on `{word}`."
        else:
            message = f"These tests build on no ruleset or mission called `{word}`."
            self._report.unknown(name.span, word, message, known, fix)
            return
        self._report.error("unknown-name", name.span, message, fix or "Remove this line.")
