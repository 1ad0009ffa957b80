"""The findings about how a game with rules plays, and how much of it they rest on."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from msgspec.structs import replace

from questdeck_compiler.analysis.blame import blame
from questdeck_compiler.analysis.checks.proofs import proved
from questdeck_compiler.analysis.game.findings import game_faults
from questdeck_compiler.analysis.game.ruled_out import is_never_read
from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.analysis.parts import Game, Variant
from questdeck_compiler.analysis.play.survey import Survey
from questdeck_compiler.analysis.ruled.effects import Surroundings
from questdeck_compiler.analysis.ruled.proofs import RuledProofs
from questdeck_compiler.analysis.verdicts import NEVERS, reconciled
from questdeck_compiler.cache.reuse import GameResult
from questdeck_compiler.check.second_core import has_second_core, meanwhile
from questdeck_compiler.lower.compilation import Compilation
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g

# A game with fewer parts is played in less time than a second process saves.
_MANY_PARTS = 300


class Above(NamedTuple):
    """What is proved without playing the game."""

    of_game: Sequence[Diagnostic] = ()
    of_stories: Sequence[tuple[g.Story, list[Diagnostic]]] = ()

    @staticmethod
    def of(compilation: Compilation, game: Game, limits: Limits) -> Above:
        return Above(list(game_faults(compilation)), list(from_above(game, limits)))

    @property
    def findings(self) -> list[Diagnostic]:
        return [*self.of_game, *(each for _, found in self.of_stories for each in found)]


class GameCheck:
    """For a project with rules and no errors.

    Without `above`, it takes for granted that nothing is proved, nor any story ruled out.
    """

    def __init__(
        self, compilation: Compilation, limits: Limits, game: Game, above: Above | None
    ) -> None:
        self._compilation, self._limits, self._above = compilation, limits, above or Above()
        self.survey = Survey(game, limits, _accused(self._above.findings), is_hopeful=above is None)

    def result(self) -> GameResult:
        survey, in_own_files = self.survey, partial(blame, self._compilation)
        of_stories = _hedged(survey, self._above.of_stories, self._limits)
        found = reconciled(survey, self._above.of_game, of_stories, in_own_files)
        parts = [part for part in survey.game.parts if part.variants]
        decided = sum(bool(survey.sighting(part) or survey.is_exhausted(part)) for part in parts)
        return GameResult(tuple(found), decided, len(parts))


def checked(
    compilation: Compilation,
    limits: Limits,
    *,
    all_cores: bool = False,
    while_waiting: Callable[[], object] = lambda: None,
) -> GameResult:
    """The proofs steer the play only if they find something, so it can start beside them."""
    game = Game(compilation.graph, compilation.own_layers)

    def hopefully() -> tuple[GameResult, list[Variant]]:
        check = GameCheck(compilation, limits, game, None)
        return check.result(), [v for v, each in check.survey.listings.items() if each.exhaustive]

    if all_cores and len(game.parts) >= _MANY_PARTS and has_second_core():
        with meanwhile(hopefully) as hoped:
            above = Above.of(compilation, game, limits)
            while_waiting()
            found = None if above.findings or _rules_a_story_out(game, ()) else hoped()
        if found and not _rules_a_story_out(game, found[1]):
            return found[0]
    else:
        above = Above.of(compilation, game, limits)
    return GameCheck(compilation, limits, game, above).result()


def _rules_a_story_out(game: Game, listed: Container[Variant]) -> bool:
    """Whether the side from above proves one unread in all the variants that are not `listed`."""
    left = ((s, [v for v in game.variants_of(s) if v not in listed]) for s in game.stories)
    return any(vs and all(is_never_read(game.graph, v, s) for v in vs) for s, vs in left)


def ruled_story_findings(story: g.Story, graph: g.Graph, limits: Limits) -> list[Diagnostic]:
    """The faults in play of one story, and whatever else stops the plays that lead to it."""
    game = Game.around(graph, story)
    above = list(from_above(game, limits))
    survey = Survey(game, limits, _accused([each for _, found in above for each in found]))
    return reconciled(survey, (), _hedged(survey, above, limits), lambda _, *lines: Span(*lines[0]))


def from_above(game: Game, limits: Limits) -> Iterator[tuple[g.Story, list[Diagnostic]]]:
    """What is proved of each story without playing the game."""
    around = cache(lambda: Surroundings(game.graph))
    for story in game.stories:
        yield story, _proved(story, around(), limits)


def _proved(
    story: g.Story, around: Surroundings, limits: Limits, *, is_read: bool = True
) -> list[Diagnostic]:
    mission = around.graph.home_of(story) or None
    proofs = RuledProofs(story, around, mission, limits, is_read=is_read)
    return list(proved(proofs.seen, proofs))


def _hedged(
    survey: Survey, of_stories: Sequence[tuple[g.Story, list[Diagnostic]]], limits: Limits
) -> Iterator[tuple[g.Story, list[Diagnostic]]]:
    """A story that no game reads is judged alone, where it may be let past a goal."""
    around = cache(lambda: Surroundings(survey.game.graph))
    for story, found in of_stories:
        if _accused(found) and not survey.is_read(story):
            doubtful = _accused(found) - _accused(_proved(story, around(), limits, is_read=False))
            doubts = [each for each in found if each.code in NEVERS and each.span in doubtful]
            found = [each for each in found if each not in doubts]
            found += map(_if_it_is_read, () if id(story) in survey.unread else doubts)
        yield story, found


def _if_it_is_read(finding: Diagnostic) -> Diagnostic:
    message = f"It is undecided whether the game reads this story. If it does: {finding.message}"
    return replace(finding, code="unknown", severity="warning", message=message)


def _accused(findings: list[Diagnostic]) -> set[g.Origin]:
    return {each.span for each in findings if each.code in NEVERS}
