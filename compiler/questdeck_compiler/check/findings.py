"""Everything that `check` reports: the compiler's faults, the proofs, and likely slips."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from questdeck_compiler.analysis.blocks import blocks_of
from questdeck_compiler.analysis.checks.dead_branch import dead_branches
from questdeck_compiler.analysis.checks.dead_end import dead_ends
from questdeck_compiler.analysis.checks.dead_option import dead_options
from questdeck_compiler.analysis.checks.duplicate_number import duplicate_numbers
from questdeck_compiler.analysis.checks.lone_option import lone_options
from questdeck_compiler.analysis.checks.no_dice import checks_without_dice
from questdeck_compiler.analysis.checks.no_option import empty_choices
from questdeck_compiler.analysis.checks.requirement import broken_requirements
from questdeck_compiler.analysis.checks.trap import traps
from questdeck_compiler.analysis.checks.unknown import undecided
from questdeck_compiler.analysis.checks.unreachable_chapter import unreachable_chapters
from questdeck_compiler.analysis.checks.unreachable_statement import unreachable_statements
from questdeck_compiler.analysis.checks.unset_flag import unset_flags
from questdeck_compiler.analysis.checks.unused_variable import unused_variables
from questdeck_compiler.analysis.exploration import Exploration
from questdeck_compiler.analysis.explorer import explore
from questdeck_compiler.analysis.flow import lower
from questdeck_compiler.analysis.limits import DEFAULT_LIMITS, Limits
from questdeck_compiler.analysis.witnesses import Replayer, Witnesses
from questdeck_compiler.cache.reuse import NO_CACHE, CheckReuse
from questdeck_compiler.check.art import art_faults
from questdeck_compiler.check.silencing import sift
from questdeck_compiler.check.slips import game_slips, lone_story_slips
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_runtime.graph.nodes import Block, Graph, Story

if TYPE_CHECKING:
    from questdeck_compiler.analysis.ruled.effects import Surroundings
    from questdeck_compiler.lower.compilation import Compilation


def check_compilation(
    compilation: Compilation, limits: Limits = DEFAULT_LIMITS
) -> list[Diagnostic]:
    """The findings that are not silenced, in order of file and line."""
    return sift(all_findings(compilation, limits), compilation).reported


def all_findings(
    compilation: Compilation, limits: Limits = DEFAULT_LIMITS, reuse: CheckReuse = NO_CACHE
) -> list[Diagnostic]:
    found = [*compilation.diagnostics]
    found += reuse.of_play(compilation, "requirements", partial(broken_requirements, compilation))
    found += _table_faults(compilation, reuse)
    found += art_faults(compilation, reuse)
    found += game_slips(compilation, reuse)
    stories = [(story, blocks_of(story)) for story, _ in _sound_stories(compilation)]
    for story, blocks in stories:
        if story.stands_alone:
            found += reuse.of_story(story, "play", partial(_lone_findings, story, blocks, limits))
        else:
            found += _slips(story, blocks, compilation.graph)
    found += _ruled_proofs(compilation, limits, reuse)
    earlier = tuple(found)
    for story, blocks in stories:
        if story.stands_alone or not compilation.failed:
            found += unset_flags(story, blocks, compilation.graph, earlier)
    found += _false_claims(compilation, limits, reuse)
    return sorted(found, key=lambda diagnostic: (diagnostic.span, diagnostic.code))


def lone_findings(story: Story, limits: Limits) -> list[Diagnostic]:
    """The slips and the faults in play of a story that stands alone."""
    return _lone_findings(story, blocks_of(story), limits)


def _lone_findings(story: Story, blocks: list[Block], limits: Limits) -> list[Diagnostic]:
    alone = Graph(story.id, ())
    slips = [*_slips(story, blocks, alone), *lone_story_slips(story, blocks)]
    return [*slips, *story_findings(story, alone, limits)]


def _sound_stories(compilation: Compilation) -> Iterator[tuple[Story, str | None]]:
    """The project's own that compiled and are not for tests, each with its mission."""
    for layer in compilation.own_layers:
        if layer.role != "tests":
            mission = layer.id if layer.role == "mission" else None
            yield from ((story, mission) for story in layer.stories if not story.faulty)


def _table_faults(compilation: Compilation, reuse: CheckReuse) -> Iterator[Diagnostic]:
    yield from duplicate_numbers(compilation)
    if compilation.graph.has_rules and not compilation.failed:
        from questdeck_compiler.analysis.checks.places import cut_off_places
        from questdeck_compiler.analysis.checks.setup import setup_faults
        from questdeck_compiler.analysis.game.findings import game_faults

        for check in (setup_faults, cut_off_places, game_faults):
            yield from reuse.of_play(compilation, check.__name__, partial(check, compilation))


def story_findings(story: Story, graph: Graph, limits: Limits = DEFAULT_LIMITS) -> list[Diagnostic]:
    """The faults in play of one of a sound graph's stories, silenced or not."""
    if story.stands_alone:
        seen = explore(lower(story), limits)
        return list(_proofs(seen, Replayer(seen.flow, limits)))
    from questdeck_compiler.analysis.ruled.effects import Surroundings

    mission = next((layer.id for layer in graph.missions if story in layer.stories), None)
    return list(_ruled_findings(story, Surroundings(graph), mission, limits))


def _ruled_findings(
    story: Story, around: Surroundings, mission: str | None, limits: Limits
) -> Iterator[Diagnostic]:
    from questdeck_compiler.analysis.ruled.proofs import RuledProofs

    proofs = RuledProofs(story, around, mission, limits)
    return _proofs(proofs.seen, proofs)


def _ruled_proofs(
    compilation: Compilation, limits: Limits, reuse: CheckReuse
) -> Iterator[Diagnostic]:
    stories = [each for each in _sound_stories(compilation) if not each[0].stands_alone]
    if not stories or _has_faulty_rules(compilation):
        return
    from questdeck_compiler.analysis.ruled.demands import Errands
    from questdeck_compiler.analysis.ruled.effects import Surroundings

    around, errands = cache(lambda: Surroundings(compilation.graph)), Errands(compilation.graph)

    def findings(story: Story, mission: str | None) -> Iterator[Diagnostic]:
        if not compilation.failed:
            yield from errands.findings(story)
        yield from _ruled_findings(story, around(), mission, limits)

    for index, (story, mission) in enumerate(stories):
        yield from reuse.of_play(compilation, f"story {index}", partial(findings, story, mission))


def _false_claims(
    compilation: Compilation, limits: Limits, reuse: CheckReuse
) -> Iterator[Diagnostic]:
    for story, mission in _sound_stories(compilation):
        if story.claims and (story.stands_alone or not _has_faulty_rules(compilation)):
            from questdeck_compiler.analysis.queries.claims import false_claims
            from questdeck_compiler.analysis.queries.probes import Setting

            work = partial(false_claims, story, Setting(compilation.graph, mission, limits))
            if story.stands_alone:
                yield from reuse.of_story(story, "claims", work)
            else:
                yield from reuse.of_sources(compilation, f"claims {story.origin}", work)


def _has_faulty_rules(compilation: Compilation) -> bool:
    """With a faulty line left out, rules would do less than their author means them to."""
    graph = compilation.graph
    errors = {each.span.file for each in compilation.errors}
    errors -= {story.origin[0] for story in graph.stories if story.faulty}
    return any(
        each.origin[0] in errors
        for layer in graph.content
        for declared in (layer.kinds, layer.procedures, layer.rules, layer.stories)
        for each in declared
    )


def _proofs(seen: Exploration, replayer: Witnesses) -> Iterator[Diagnostic]:
    yield from traps(seen, replayer)
    yield from empty_choices(seen, replayer)
    yield from dead_ends(seen, replayer)
    yield from unreachable_chapters(seen)
    yield from dead_options(seen)
    yield from dead_branches(seen)
    yield from undecided(seen)


def _slips(story: Story, blocks: list[Block], graph: Graph) -> Iterator[Diagnostic]:
    yield from checks_without_dice(blocks)
    yield from unreachable_statements(blocks)
    yield from lone_options(blocks)
    yield from unused_variables(story, blocks, graph)
