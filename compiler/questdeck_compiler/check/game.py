"""The findings about how a game with rules plays, and how much of it they rest on."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial

from questdeck_compiler.analysis.blame import blame
from questdeck_compiler.analysis.checks.proofs import proved
from questdeck_compiler.analysis.game.findings import game_faults
from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.analysis.parts import Game
from questdeck_compiler.analysis.play.survey import Survey
from questdeck_compiler.analysis.ruled.effects import Surroundings
from questdeck_compiler.analysis.ruled.proofs import RuledProofs
from questdeck_compiler.analysis.verdicts import NEVERS, reconciled
from questdeck_compiler.cache.reuse import GameResult
from questdeck_compiler.lower.compilation import Compilation
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g


class GameCheck:
    """For a project with rules and no errors."""

    def __init__(self, compilation: Compilation, limits: Limits, game: Game | None = None) -> None:
        self._compilation = compilation
        game = game or Game(compilation.graph, compilation.own_layers)
        self._of_game = list(game_faults(compilation))
        self._of_stories = list(from_above(game, limits))
        above = [*self._of_game, *(each for _, found in self._of_stories for each in found)]
        self.survey = Survey(game, limits, _accused(above))

    def result(self) -> GameResult:
        survey, in_own_files = self.survey, partial(blame, self._compilation)
        found = reconciled(survey, self._of_game, self._of_stories, in_own_files)
        parts = [part for part in survey.game.parts if part.variants]
        decided = sum(bool(survey.sighting(part) or survey.is_exhausted(part)) for part in parts)
        return GameResult(tuple(found), decided, len(parts))


def ruled_story_findings(story: g.Story, graph: g.Graph, limits: Limits) -> list[Diagnostic]:
    """The faults in play of one story, and whatever else stops the plays that lead to it."""
    game = Game.around(graph, story)
    above = list(from_above(game, limits))
    survey = Survey(game, limits, _accused([each for _, found in above for each in found]))
    return reconciled(survey, (), above, lambda _, *lines: Span(*lines[0]))


def from_above(game: Game, limits: Limits) -> Iterator[tuple[g.Story, list[Diagnostic]]]:
    """What is proved of each story without playing the game."""
    around = cache(lambda: Surroundings(game.graph))
    for story in game.stories:
        mission = game.graph.home_of(story) or None
        proofs = RuledProofs(story, around(), mission, limits)
        yield story, list(proved(proofs.seen, proofs))


def _accused(findings: list[Diagnostic]) -> set[g.Origin]:
    return {each.span for each in findings if each.code in NEVERS}
