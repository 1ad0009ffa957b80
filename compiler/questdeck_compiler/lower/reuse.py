"""The places where earlier work could be reused. Here none is; see `caching/`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from questdeck_compiler.lower.compilation import Compilation
    from questdeck_compiler.lower.scope import Scope
    from questdeck_dsl import syntax
    from questdeck_dsl.diagnostics import Diagnostic
    from questdeck_dsl.source import SourceFile
    from questdeck_runtime.graph import nodes as g

L = TypeVar("L", bound="syntax.Line")
N = TypeVar("N", bound="g.Node")
Findings = Callable[[], Iterable["Diagnostic"]]


class Reuse:
    """Each method is handed the work, and says what that work may depend on."""

    lowers_all = True  # If not, the graph has gaps, and no table can be laid out from it.

    def parsed(self, sources: Sequence[SourceFile], kinds: set[str]) -> list[syntax.Module]:
        from questdeck_dsl.parser import parse

        return [parse(source, kinds) for source in sources]

    def lowered(self, scope: Scope, line: L, key: str, sort: type[N], work: Callable[[L], N]) -> N:
        """A declaration with the id `key`. It depends on its own lines, and on `scope`."""
        return work(line)

    def lone_story(
        self, scope: Scope, line: syntax.Story, key: str, work: Callable[[syntax.Story], g.Story]
    ) -> g.Story:
        """A story that stands alone depends on its own lines only."""
        return work(line)

    def of_story(self, story: g.Story, check: str, work: Findings) -> Iterable[Diagnostic]:
        """Depends on one story that stands alone."""
        return work()

    def of_play(self, compilation: Compilation, check: str, work: Findings) -> Iterable[Diagnostic]:
        """Whether it finds anything depends on the game, but not on tests, prose or lines."""
        return work()

    def of_sources(
        self, compilation: Compilation, check: str, work: Findings
    ) -> Iterable[Diagnostic]:
        """Depends on all that has been read into the compilation's sources."""
        return work()

    def of_picture(
        self, content: bytes, is_svg: bool, work: Callable[[], tuple[str, ...]]
    ) -> tuple[str, ...]:
        return work()


AFRESH = Reuse()
