"""Gathers a designer's usual slips, in stories and in rules. They are found by reading."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from questdeck_compiler.analysis.blame import blame
from questdeck_compiler.analysis.blocks import blocks_in, blocks_of
from questdeck_compiler.analysis.checks.duplicate_option import duplicate_options
from questdeck_compiler.analysis.checks.epilogue_ending import epilogue_endings
from questdeck_compiler.analysis.checks.free_loop import free_loops_in_rules, free_loops_in_story
from questdeck_compiler.analysis.checks.open_secret import open_secrets
from questdeck_compiler.analysis.checks.same_cards import same_cards_dealt
from questdeck_compiler.analysis.checks.same_outcome import same_outcomes
from questdeck_compiler.analysis.checks.unpaid_price import (
    unpaid_prices_in_rules,
    unpaid_prices_in_story,
)
from questdeck_compiler.analysis.economy.ledger import Ledger
from questdeck_compiler.analysis.economy.prizes import game_prizes
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition

if TYPE_CHECKING:
    from questdeck_compiler.cache.reuse import CheckReuse
    from questdeck_compiler.lower.compilation import Compilation


def lone_story_slips(story: g.Story, blocks: Sequence[g.Block]) -> Iterator[Diagnostic]:
    yield from _copies(blocks)
    yield from _story_economy(story, blocks, Ledger(Edition(g.Graph(story.id, ()))), ())


def game_slips(compilation: Compilation, reuse: CheckReuse) -> Iterator[Diagnostic]:
    """In the project's own rules, cards, and stories that use a ruleset."""
    if not compilation.graph.has_rules:
        return
    # A faulty line is left out of its rule, and may be the one that differs or takes the cost.
    sound = not compilation.failed
    # These read prose, which `of_play` does not cover.
    for layer in _own(compilation):
        owners: list[g.Procedure | g.Trigger] = [*layer.procedures, *_triggers(layer)]
        blocks = blocks_in([each.body for each in owners if sound])
        for story in _ruled_stories(layer):
            blocks += (own := blocks_of(story))
            yield from epilogue_endings(story, own)
        yield from _copies(blocks)
        yield from same_cards_dealt(blocks)
        if sound:
            yield from open_secrets(Edition(compilation.graph, layer.home or None), blocks)
    if sound:
        yield from reuse.of_play(compilation, "economy", partial(_game_economy, compilation))


def _copies(blocks: Sequence[g.Block]) -> Iterator[Diagnostic]:
    yield from duplicate_options(blocks)
    yield from same_outcomes(blocks)


def _story_economy(
    story: g.Story, blocks: Sequence[g.Block], ledger: Ledger, prizes: Collection[str]
) -> Iterator[Diagnostic]:
    yield from free_loops_in_story(story, blocks, ledger, prizes)
    yield from unpaid_prices_in_story(story, ledger)


def _game_economy(compilation: Compilation) -> Iterator[Diagnostic]:
    found: dict[tuple[object, str], Diagnostic] = {}
    for layer in _own(compilation):
        mission = layer.home or None
        ledger = Ledger(Edition(compilation.graph, mission))
        prizes = game_prizes(ledger)
        triggers = [each for played in ledger.edition.layers for each in _triggers(played)]
        here = [
            *free_loops_in_rules(ledger, prizes, triggers),
            *unpaid_prices_in_rules(ledger, triggers),
        ]
        for story in _ruled_stories(layer):
            here += _story_economy(story, blocks_of(story), ledger, prizes)
        for each in here:
            if blame(compilation, mission, each.span) == each.span:
                found.setdefault((each.span, each.code), each)
    return iter(found.values())


def _own(compilation: Compilation) -> list[g.Layer]:
    return [layer for layer in compilation.own_layers if layer.role != "tests"]


def _ruled_stories(layer: g.Layer) -> list[g.Story]:
    return [story for story in layer.stories if not story.stands_alone and not story.faulty]


def _triggers(layer: g.Layer) -> list[g.Trigger]:
    owners: list[g.Rule | g.Kind | g.Card] = [*layer.rules, *layer.kinds, *layer.cards]
    return [trigger for owner in owners for trigger in owner.behaviour.triggers]
