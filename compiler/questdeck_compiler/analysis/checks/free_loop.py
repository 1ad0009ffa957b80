"""`free-loop`: a player can go round and round, gaining each time and giving nothing up."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache

from questdeck_compiler.analysis.economy.free_ways import AGAIN, ONWARD, FreeWays, Gain, Way
from questdeck_compiler.analysis.economy.ledger import Ledger, field_of, locals_of, name_of
from questdeck_compiler.analysis.economy.prizes import story_prizes
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

# The search for a way back looks at this many chapters, so that a long story takes linear time.
_FURTHEST = 32


def free_loops_in_story(
    story: g.Story, blocks: Sequence[g.Block], ledger: Ledger, game_prizes: Collection[str]
) -> Iterator[Diagnostic]:
    if not _goes_back(story, blocks):
        return
    prizes = {*game_prizes, *story_prizes(ledger, story, blocks)}
    if not prizes:
        return
    free = FreeWays(ledger, prizes, story)
    bodies = {chapter.label: chapter.body for chapter in story.chapters}

    @cache
    def ways_from(label: str) -> list[Way]:
        body = bodies[label]
        ways = free.through(body, {} if story.stands_alone else locals_of(walk(body)))
        return [way for way in ways if way.exit in bodies]

    found: dict[Gain, str] = {}
    for label in _paying_chapters(story, blocks, prizes):
        for way in ways_from(label):
            if way.gain and way.gain not in found and _comes_back(way, label, ways_from):
                found[way.gain] = label
    for gain, label in found.items():
        yield _finding(
            gain,
            f"play comes back to chapter `{label}` at no cost",
            "Offer it once, with a flag that the option tests and sets; or give it a cost.",
        )
    if not story.stands_alone:
        yield from _in_repeats(free, [*bodies.values()])


def free_loops_in_rules(
    ledger: Ledger, prizes: Collection[str], triggers: Sequence[g.Trigger]
) -> Iterator[Diagnostic]:
    free = FreeWays(ledger, prizes)
    actions = [each for versions in ledger.edition.procedures.values() for each in versions]
    actions = [each for each in actions if not each.pure]
    yield from _in_repeats(free, [each.body for each in actions])
    yield from _in_repeats(free, [each.body for each in triggers])
    for action in actions:
        if any(type(n) is g.Call and n.procedure == action.id for n in ledger.contents(action.id)):
            yield from _offered_again(free.through_action(action), AGAIN)


def _goes_back(story: g.Story, blocks: Sequence[g.Block]) -> bool:
    """Every loop has a `repeat`, or a plain `goto` to a chapter that starts above it."""
    starts = {chapter.label: chapter.origin[1] for chapter in story.chapters}
    return any(
        type(line) is g.Repeat
        or (type(line) is g.Goto and not line.gate and starts[line.chapter] <= line.origin[1])
        for block in blocks
        for line in block
    )


def _paying_chapters(
    story: g.Story, blocks: Sequence[g.Block], prizes: Collection[str]
) -> list[str]:
    starts = [chapter.origin[1] for chapter in story.chapters]
    paying = {
        bisect(starts, line.origin[1]) - 1
        for block in blocks
        for line in block
        if type(line) is g.Do
        or (type(line) is g.Assign and line.operator != "-=" and field_of(line.target) in prizes)
    }
    return [story.chapters[index].label for index in sorted(paying) if index >= 0]


def _comes_back(first: Way, home: str, ways_from: Callable[[str], list[Way]]) -> bool:
    seen = {(first.exit, first.chosen)}
    routes = [first] if first.repeats else []
    for route in routes:  # grows as it goes
        if route.exit == home:
            if route.chosen:  # With no choice on it, the loop is a `trap`.
                return True
            continue
        for way in map(route.then, ways_from(route.exit)):
            if way.repeats and (way.exit, way.chosen) not in seen and len(seen) < _FURTHEST:
                seen.add((way.exit, way.chosen))
                routes.append(way)
    return False


def _in_repeats(free: FreeWays, bodies: Sequence[g.Block]) -> Iterator[Diagnostic]:
    for body in bodies:
        nodes = list(walk(body))
        for loop in nodes:
            if type(loop) is g.Repeat and loop.times is None:
                stop = g.Branch(loop.origin, loop.condition, (g.Break(loop.origin),))
                test = (g.If(loop.origin, (stop,)),) if loop.condition else ()
                ways = free.through((*test, *loop.body), locals_of(nodes))
                yield from _offered_again(ways, ONWARD)


def _offered_again(ways: list[Way], exit_: str) -> Iterator[Diagnostic]:
    paying = (way.gain for way in ways if way.exit == exit_ and way.chosen and way.repeats)
    for gain in dict.fromkeys(filter(None, paying)):
        yield _finding(
            gain,
            "the same choice is then offered again, at no cost",
            "Make it use something up that the option tests, or end the turn after it.",
        )


def _finding(gain: Gain, how: str, fix: str) -> Diagnostic:
    message = (
        f"This line adds to `{name_of(gain.field)}`, and {how}."
        " A player can take it again and again."
    )
    return Diagnostic.warning("free-loop", Span(*gain.origin), message, fix)
