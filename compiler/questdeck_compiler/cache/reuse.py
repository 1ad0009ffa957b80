"""The steps of `check` that a cache can answer from earlier work."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from questdeck_compiler.cache.plays import Plays
from questdeck_compiler.lower.compilation import Compilation
from questdeck_compiler.lower.reuse import Reuse
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_runtime.graph import nodes as g

Findings = Callable[[], Iterable[Diagnostic]]


class GameResult(NamedTuple):
    """What was found in the play of a game, and how many of its parts were decided."""

    findings: tuple[Diagnostic, ...]
    decided: int
    parts: int


class CheckReuse(Reuse):
    """This class does all `work` afresh. Each docstring says what a cache's key must cover."""

    def of_story(self, story: g.Story, check: str, work: Findings) -> Iterable[Diagnostic]:
        """Depends on one story that stands alone."""
        return work()

    def of_play(self, compilation: Compilation, check: str, work: Findings) -> Iterable[Diagnostic]:
        """Whether it finds anything depends on the game, but not on tests, prose or lines."""
        return work()

    def of_game(self, compilation: Compilation, work: Callable[[], GameResult]) -> GameResult:
        """As `of_play`."""
        return work()

    def earlier_plays(self) -> Plays:
        """Those last kept for the project. They carry their own digests, so they need no key."""
        return Plays()

    def keep_plays(self, plays: Plays) -> None:
        pass

    def of_sources(
        self, compilation: Compilation, check: str, work: Findings
    ) -> Iterable[Diagnostic]:
        """Depends on all that has been read into the compilation's sources."""
        return work()

    def of_picture(
        self, content: bytes, is_svg: bool, work: Callable[[], tuple[str, ...]]
    ) -> tuple[str, ...]:
        """Depends on the picture's bytes."""
        return work()


NO_CACHE = CheckReuse()
