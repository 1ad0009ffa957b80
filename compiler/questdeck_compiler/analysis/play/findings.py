"""Words what play found: the faults that it met, and the parts that a listing never did."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from questdeck_compiler.analysis.blame import in_mission
from questdeck_compiler.analysis.messages import chapter_name
from questdeck_compiler.analysis.parts import Part
from questdeck_compiler.analysis.play.culprits import Culprits
from questdeck_compiler.analysis.play.replay import Replayer
from questdeck_compiler.analysis.play.scripts import Script
from questdeck_compiler.analysis.play.shortening import shortened
from questdeck_compiler.analysis.play.survey import Survey
from questdeck_compiler.analysis.play.tables import seat_counts
from questdeck_compiler.analysis.play.watcher import Mishap
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.text import listed
from questdeck_runtime.vm.failures import DIVIDES_BY_ZERO, FOUND_NOTHING

Blame = Callable[..., Span]  # from a mission and some lines, to a place in the project's own files
_MOST_SHORTENED = 8
_ASK_FOR_LESS = "Provide what it needs, or ask for less."
_EVERY_PLAY = " Every play of the game was followed."
_EVERY_PLAY_ALONE = " The game never reads this story, so it was played alone, in every way."
_OPENINGS = {
    "score": "A bot cannot work out its score here",
    "description": "The table cannot be described to a player here",
}


class _Fault(NamedTuple):
    code: str
    message: str
    fix: str


def faults(survey: Survey, blame: Blame) -> Iterator[Diagnostic]:
    game = survey.game
    chapters = {
        chapter.origin: chapter for story in game.graph.stories for chapter in story.chapters
    }
    culprits = cache(lambda: Culprits(game))
    replayer = cache(lambda: Replayer(game))
    for count, (key, (mishap, sighting)) in enumerate(survey.evidence.mishaps.items()):
        script = sighting.script()
        if script.table.mission not in survey.listings and count < _MOST_SHORTENED:
            fewest = seat_counts(game.graph, script.table.mission)[0]
            mishap, script = shortened(replayer(), key, mishap, script, fewest)
        span = blame(script.table.mission, *mishap.lines)
        if mishap.kind in ("dead-end", "abandoned", "trap") and mishap.lines[0] in chapters:
            code, message, fix = _in_chapter(mishap, chapters[mishap.lines[0]])
        elif mishap.kind in ("no-option", "trap"):
            code, message, fix = _at_choice(mishap)
        else:
            code, message, fix = _failure(mishap, script, span, culprits)
        if span != mishap.lines[0] and mishap.lines[0][0]:
            message += f" It happens on line {mishap.lines[0][1]} of {mishap.lines[0][0]}."
        mission = in_mission(script.table.mission) if span not in mishap.lines else ""
        yield Diagnostic.error(code, span, mission + message, fix, script.witness())


def _in_chapter(mishap: Mishap, chapter: g.Chapter) -> _Fault:
    name, labels = chapter_name(chapter), mishap.detail.split(",")
    if mishap.kind == "trap":
        loop = f"chapters {listed([f'`{each}`' for each in labels])}"
        return _Fault(
            "trap",
            f"A player can be caught in {loop if len(labels) > 1 else f'chapter {name}'} for ever:"
            " no choice or roll leads out of the loop.",
            "Add a way out: an `end`, or a `goto` to a chapter outside the loop. If it has one,"
            " loosen its condition.",
        )
    if mishap.kind == "abandoned":
        return _Fault(
            "dead-end",
            f"Chapter {name} can be cut short before any `goto` or `end`, as when the turn ends in"
            " it. The story then has no ending, and nothing to wait for.",
            "Say how the story goes on before anything ends the turn, or leave that line out.",
        )
    return _Fault(
        "dead-end",
        f"A player can reach the end of chapter {name} with nowhere to go.",
        "Finish every way through the chapter with `goto` and a chapter, or with"
        " `end completed`, `end ended` or `end failed`.",
    )


def _at_choice(mishap: Mishap) -> _Fault:
    if mishap.kind == "trap":
        return _Fault(
            "trap",
            "The game can come to where it never ends: whatever is chosen or rolled, play keeps"
            " coming back to this choice.",
            "Give the players a way on from there, or end the game when nobody can win any more.",
        )
    return _Fault(
        "no-option",
        "A player can reach this choice with no option on offer.",
        "Add an option without an `if`, or loosen one of the conditions.",
    )


def _failure(
    mishap: Mishap, script: Script, span: Span, culprits: Callable[[], Culprits]
) -> _Fault:
    code = "setup-fails" if mishap.in_setup and mishap.kind not in _OPENINGS else "play-fails"
    opening = _OPENINGS.get(
        mishap.kind, "Setup fails here" if mishap.in_setup else "Play stops here"
    )
    if mishap.kind == "word":
        fix = "Add that word to its list, or test the value first."
        return _Fault("play-fails", f"This stores a value out of range: {mishap.detail}.", fix)
    if mishap.detail not in (FOUND_NOTHING, DIVIDES_BY_ZERO):
        problem, _, fix = mishap.detail.partition(". ")
        return _Fault(code, f"{opening}. {problem.rstrip('.')}.", fix)
    named = culprits().sentence(mishap, script, span)
    if mishap.detail == DIVIDES_BY_ZERO:
        fix = "Test for zero first, with an `if`."
        return _Fault(
            code, f"{opening}, as it divides by zero{f': {named}' if named else '.'}", fix
        )
    fix = "Test for that first, with an `if`; or offer the option only when there is something."
    if mishap.kind in _OPENINGS:
        fix = "This is worked out from the first decision of the setup on. Test the value first."
    unnamed = "it needs a card, a player or a number, and finds nothing."
    return _Fault(code, f"{opening}: {named or unnamed}", fix)


def never_met(survey: Survey) -> Iterator[Diagnostic]:
    """Inside what is never reached, nothing more is reported: that would bury the cause."""
    game = survey.game
    for part in game.parts:
        is_judged = part.story or all(map(game.has_turns, part.variants))
        if not (is_judged and survey.is_exhausted(part)) or survey.sighting(part):
            continue
        if any(map(survey.sighting, game.copies(part))):
            continue
        if part.fork is not None and not survey.sighting(part, id(part.fork)):
            continue
        if found := _never(part, survey):
            code, message, fix = found
            how = _EVERY_PLAY_ALONE if id(part.story) in survey.unread else _EVERY_PLAY
            make = Diagnostic.error if code == "no-victory" else Diagnostic.warning
            yield make(code, Span(*part.node.origin), message + how, fix)


def never_ending(survey: Survey) -> Iterator[Diagnostic]:
    """For a game that has a line to end it, but names no winners and so has no victory."""
    game = survey.game
    with_victory = {part.variants[0] for part in game.parts if part.kind == "victory"}
    for variant, listing in survey.listings.items():
        is_base = variant is None and game.graph.missions
        # Where plays go wrong before the end, that is the cause to report.
        is_cut_short = any(m.kind != "trap" for m, _ in listing.evidence.mishaps.values())
        if (
            listing.can_end
            or not listing.exhaustive
            or variant in with_victory
            or is_base
            or is_cut_short
        ):
            continue
        ends = (
            node.origin
            for node in walk(tuple(replace(layer, tests=()) for layer in game.layers(variant)[1:]))
            if isinstance(node, g.Do) and node.action == g.Call("end the game", ())
        )
        if origin := next(filter(game.is_own, ends), None):
            message = f"{in_mission(variant)}The game can never end.{_EVERY_PLAY}"
            yield Diagnostic.error("no-victory", Span(*origin), message, _ASK_FOR_LESS)


def _never(part: Part, survey: Survey) -> _Fault | None:
    loosen = "Loosen its condition, make it come true earlier, or remove it."
    match part.node:
        case g.Chapter() as chapter:
            fix = "Look at the conditions on the way to it, or remove the chapter."
            return _Fault(
                "unreachable-chapter",
                f"No player ever reaches chapter {chapter_name(chapter)}.",
                fix,
            )
        case g.Option(text=text):
            return _Fault("dead-option", f'No player is ever offered "{text.source}".', loosen)
        case g.Branch() as branch if isinstance(part.fork, g.Check):
            verb, change = (
                ("succeed", "easier") if branch is part.fork.success else ("fail", "harder")
            )
            message = f"This block never runs: the check cannot {verb}, whatever is rolled."
            return _Fault("dead-branch", message, f"Make the check {change}, or remove the block.")
        # An `if` in an action often guards against what other cards or missions might bring.
        case g.Branch() if not isinstance(part.holder, g.Procedure):
            return _Fault("dead-branch", "This block never runs.", loosen)
        case g.Trigger() if not survey.game.is_a_mark(part.node.moment):
            fix = "Wait for a moment that does reach it, loosen its condition, or remove it."
            return _Fault("dead-trigger", "This trigger can never fire.", fix)
        case g.Card() as card if not any(card.id in each.touched for each in survey.every_listing):
            fix = "Have a rule, card or story bring it in, or take it out of the game."
            return _Fault("unused-card", f"{card.title or card.id} can never enter play.", fix)
        case g.Assign():
            message = f"{in_mission(part.variants[0])}Nobody can ever win."
            return _Fault("no-victory", message, _ASK_FOR_LESS)
    return None
