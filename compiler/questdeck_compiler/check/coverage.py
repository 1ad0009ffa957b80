"""`check --coverage`: a verdict on every part of the content."""

from __future__ import annotations

from collections.abc import Callable

from questdeck_compiler.analysis.game.ruled_out import ruled_out, victory_ruled_out
from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.analysis.lone_coverage import lone_verdicts
from questdeck_compiler.analysis.parts import Game, Part, Verdict, one_for_each_line
from questdeck_compiler.analysis.play.campaign import Campaign
from questdeck_compiler.analysis.play.evidence import Evidence
from questdeck_compiler.analysis.play.jobs import Batch, Result, replays, started
from questdeck_compiler.analysis.play.survey import Survey
from questdeck_compiler.cache.reuse import CheckReuse, GameResult
from questdeck_compiler.check.game import Above, GameCheck
from questdeck_compiler.check.kept_plays import KeptPlays
from questdeck_compiler.lower.compilation import Compilation
from questdeck_runtime.graph import nodes as g

Progress = Callable[[int, int], None]


def covered(
    compilation: Compilation, limits: Limits, reuse: CheckReuse, progress: Progress | None = None
) -> tuple[list[Verdict], GameResult | None]:
    """The verdicts; and what was found in the game, if there is one that can be played."""
    game = Game(compilation.graph, compilation.own_layers)
    alone = [s for layer in game.own for s in layer.stories if s.stands_alone and not s.faulty]
    verdicts = [each for story in alone for each in lone_verdicts(story, limits)]
    in_game = [part for part in game.parts if not (part.story and part.story.stands_alone)]
    if compilation.failed or not compilation.graph.has_rules:
        verdicts += (Verdict(part, None, False) for part in in_game)
        return one_for_each_line(verdicts), None
    kept = KeptPlays(game, reuse.earlier_plays())
    untouched, stale = kept.sorted_out()
    replayed = started(game, replays(game, stale, limits))  # Other cores need not wait for proofs.
    check = GameCheck(compilation, limits, game, Above.of(compilation, game, limits))
    survey = check.survey
    impossible = {id(p) for p in in_game if not survey.sighting(p) and _is_impossible(survey, p)}
    targets = [
        part for part in in_game if id(part) not in impossible and not survey.is_listed(part)
    ]
    if not (targets and limits.play):
        list(replayed.results)  # Or joblib warns that they were never asked for.
    else:
        campaign = Campaign(survey, limits, progress)
        _play_on(campaign, targets, kept, untouched, replayed)
        reuse.keep_plays(kept.renewed(survey))
        # More is known of a story once the game has been seen to read it.
        left = (part for part in targets if part.story and not survey.sighting(part))
        impossible |= {id(part) for part in left if _is_impossible(survey, part)}
    for part in in_game:
        sighting = survey.sighting(part)
        witness = sighting and sighting.script().witness()
        verdicts.append(Verdict(part, witness, not witness and id(part) in impossible))
    return one_for_each_line(verdicts), check.result()


def _play_on(
    campaign: Campaign, targets: list[Part], kept: KeptPlays, untouched: Result, replayed: Batch
) -> None:
    """Earlier plays only add to what is shown: if a part is still not, the whole search runs.

    It is not run again for a part that it has failed on, until its story or the rules change.
    """
    survey = campaign.survey
    cold = Evidence(survey.game)
    cold.add(survey.evidence)
    survey.evidence.add(untouched.evidence(survey.game))
    campaign.add(replayed)
    hopeful = [part for part in targets if not kept.is_hopeless(part)]
    if kept.earlier.scripts:
        campaign.search(hopeful, is_mending=True)
    if needed := [part for part in hopeful if not survey.sighting(part)]:
        warm, survey.evidence = survey.evidence, cold
        campaign.search(targets, needed=needed)
        survey.evidence.add(warm)


def _is_impossible(survey: Survey, part: Part) -> bool:
    if survey.is_exhausted(part):
        return True
    if id(part.story) in survey.unread:
        return False
    graph = survey.game.graph
    if isinstance(part.node, g.Chapter | g.Option | g.Branch | g.End | g.Card | g.Trigger):
        alone = part.story is not None and not survey.is_read(part.story)
        return all(
            ruled_out(graph, each, part.node, part.story, alone=alone) for each in part.variants
        )
    return all(victory_ruled_out(graph, variant) for variant in part.variants)
