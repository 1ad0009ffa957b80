"""The steps of lowering that a cache can answer from earlier work."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from questdeck_compiler.lower.scope import Scope
from questdeck_dsl import syntax
from questdeck_dsl.parser import parse
from questdeck_dsl.source import SourceFile
from questdeck_runtime.graph import nodes as g

L = TypeVar("L", bound=syntax.Line)
N = TypeVar("N", bound=g.Node)


class Reuse:
    """This class does all `work` afresh. Each docstring says what a cache's key must cover."""

    def parsed(self, sources: Sequence[SourceFile], kinds: set[str]) -> list[syntax.Module]:
        return [parse(source, kinds) for source in sources]

    def lowered(self, scope: Scope, line: L, key: str, sort: type[N], work: Callable[[L], N]) -> N:
        """A declaration with the id `key`. It depends on its own lines, and on `scope`."""
        return work(line)

    def lone_story(
        self, scope: Scope, line: syntax.Story, key: str, work: Callable[[syntax.Story], g.Story]
    ) -> g.Story:
        """A story that stands alone depends on its own lines only."""
        return work(line)


NO_REUSE = Reuse()
