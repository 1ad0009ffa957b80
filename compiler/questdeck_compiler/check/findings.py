"""Everything that `check` reports: the compiler's faults, the proofs, and likely slips."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from questdeck_compiler.analysis.blocks import blocks_of
from questdeck_compiler.analysis.checks.duplicate_number import duplicate_numbers
from questdeck_compiler.analysis.checks.lone_option import lone_options
from questdeck_compiler.analysis.checks.no_dice import checks_without_dice
from questdeck_compiler.analysis.checks.proofs import proved
from questdeck_compiler.analysis.checks.requirement import broken_requirements
from questdeck_compiler.analysis.checks.unreachable_statement import unreachable_statements
from questdeck_compiler.analysis.checks.unset_flag import unset_flags
from questdeck_compiler.analysis.checks.unused_variable import unused_variables
from questdeck_compiler.analysis.explorer import explore
from questdeck_compiler.analysis.flow import lower
from questdeck_compiler.analysis.limits import DEFAULT_LIMITS, Limits
from questdeck_compiler.analysis.witnesses import Replayer
from questdeck_compiler.cache.reuse import NO_CACHE, CheckReuse, GameResult
from questdeck_compiler.check.art import art_faults
from questdeck_compiler.check.icons import icon_faults
from questdeck_compiler.check.internal_names import internal_names
from questdeck_compiler.check.silencing import sift
from questdeck_compiler.check.slips import game_slips, lone_story_slips
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_runtime.graph.nodes import Block, Graph, Story

if TYPE_CHECKING:
    from questdeck_compiler.lower.compilation import Compilation


def check_compilation(
    compilation: Compilation, limits: Limits = DEFAULT_LIMITS
) -> list[Diagnostic]:
    """The findings that are not silenced, in order of file and line."""
    return sift(all_findings(compilation, limits), compilation).reported


def findings_and_game(
    compilation: Compilation, limits: Limits, reuse: CheckReuse, *, all_cores: bool = False
) -> tuple[list[Diagnostic], GameResult | None]:
    """With what was found in the game, if there is one that can be played."""
    unplayed = cache(partial(_unplayed, compilation, limits, reuse))

    def work() -> GameResult:
        from questdeck_compiler.check.game import checked

        return checked(compilation, limits, all_cores=all_cores, while_waiting=unplayed)

    is_playable = compilation.graph.has_rules and not compilation.failed
    game = reuse.of_game(compilation, work) if is_playable else None
    return _with_play(unplayed(), compilation, limits, reuse, game), game


def all_findings(
    compilation: Compilation,
    limits: Limits = DEFAULT_LIMITS,
    reuse: CheckReuse = NO_CACHE,
    game: GameResult | None = None,
) -> list[Diagnostic]:
    """`game` is what was found in the game, if that is known already."""
    if game is None:
        return findings_and_game(compilation, limits, reuse)[0]
    return _with_play(_unplayed(compilation, limits, reuse), compilation, limits, reuse, game)


def _unplayed(compilation: Compilation, limits: Limits, reuse: CheckReuse) -> list[Diagnostic]:
    """Those that need not wait for the whole game to be played."""
    found = [*compilation.diagnostics]
    found += reuse.of_play(compilation, "requirements", partial(broken_requirements, compilation))
    found += _table_faults(compilation, reuse)
    found += art_faults(compilation, reuse)
    found += icon_faults(compilation, reuse)
    found += game_slips(compilation, reuse)
    found += internal_names(compilation)
    for story, _ in _sound_stories(compilation):
        blocks = blocks_of(story)
        if story.stands_alone:
            found += reuse.of_story(story, "play", partial(_lone_findings, story, blocks, limits))
        else:
            found += _slips(story, blocks, compilation.graph)
    return found


def _with_play(
    found: list[Diagnostic],
    compilation: Compilation,
    limits: Limits,
    reuse: CheckReuse,
    game: GameResult | None,
) -> list[Diagnostic]:
    of_setup = {each.span for each in found if each.code == "setup-fails"}
    ruled = _ruled_findings(compilation, limits, reuse, game)
    found += (each for each in ruled if each.span not in of_setup or each.severity != "error")
    earlier = tuple(found)
    for story, _ in _sound_stories(compilation):
        if story.stands_alone or not compilation.failed:
            found += unset_flags(story, blocks_of(story), compilation.graph, earlier)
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
            mission = layer.home or None
            yield from ((story, mission) for story in layer.stories if not story.faulty)


def _table_faults(compilation: Compilation, reuse: CheckReuse) -> Iterator[Diagnostic]:
    yield from duplicate_numbers(compilation)
    if compilation.graph.has_rules and not compilation.failed:
        from questdeck_compiler.analysis.checks.places import cut_off_places
        from questdeck_compiler.analysis.checks.setup import missing_default, setup_faults

        yield from missing_default(compilation)
        for check in (setup_faults, cut_off_places):
            yield from reuse.of_play(compilation, check.__name__, partial(check, compilation))


def story_findings(story: Story, graph: Graph, limits: Limits = DEFAULT_LIMITS) -> list[Diagnostic]:
    """The faults in play of one of a sound graph's stories, silenced or not."""
    if story.stands_alone:
        seen = explore(lower(story), limits)
        return list(proved(seen, Replayer(seen.flow, limits)))
    from questdeck_compiler.check.game import ruled_story_findings

    return ruled_story_findings(story, graph, limits)


def _ruled_findings(
    compilation: Compilation, limits: Limits, reuse: CheckReuse, game: GameResult | None
) -> Iterator[Diagnostic]:
    stories = [each for each in _sound_stories(compilation) if not each[0].stands_alone]
    if game is not None:
        from questdeck_compiler.analysis.ruled.demands import Errands

        errands = Errands(compilation.graph)
        found = (each for story, _ in stories for each in errands.findings(story))
        yield from reuse.of_play(compilation, "demands", lambda: list(found))
        yield from game.findings
    elif stories and not _has_faulty_rules(compilation):
        # A game with errors cannot be played, but its sound stories can be judged from above.
        from questdeck_compiler.analysis.parts import Game
        from questdeck_compiler.check.game import from_above

        proofs = from_above(Game(compilation.graph, compilation.own_layers), limits)
        yield from reuse.of_play(
            compilation, "stories", lambda: [f for _, fs in proofs for f in fs]
        )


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


def _slips(story: Story, blocks: list[Block], graph: Graph) -> Iterator[Diagnostic]:
    yield from checks_without_dice(blocks)
    yield from unreachable_statements(blocks)
    yield from lone_options(blocks)
    yield from unused_variables(story, blocks, graph)
