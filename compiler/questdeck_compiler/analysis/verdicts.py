"""Sets what was proved from above beside what play showed. Where they differ, play is right."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from questdeck_compiler.analysis.blocks import block_owners
from questdeck_compiler.analysis.checks.trap import LOOSEN_THE_GOAL
from questdeck_compiler.analysis.parts import Part
from questdeck_compiler.analysis.play.findings import Blame, faults, never_ending, never_met
from questdeck_compiler.analysis.play.survey import Survey
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

# What each "never" denies.
NEVERS = {
    "unreachable-chapter": "chapter",
    "dead-option": "option",
    "dead-branch": "branch",
    "dead-trigger": "trigger",
    "unused-card": "card",
}
_STOPS = ("dead-end", "no-option", "trap", "unknown")


class Contradiction(AssertionError):
    """A bug: play did what was proved impossible. Users get the play's verdict, and tests this."""


def reconciled(
    survey: Survey,
    of_game: Sequence[Diagnostic],
    of_stories: Iterable[tuple[g.Story, Sequence[Diagnostic]]],
    blame: Blame,
) -> list[Diagnostic]:
    """All findings about play, given those from above on the whole game and on each story."""
    parts = {(str(part.kind), part.node.origin): part for part in survey.game.parts}
    met = list(faults(survey, blame))
    above = list(_still_standing(survey, of_game, met))
    for story, found in of_stories:
        above += _of_story(survey, story, found)
    above = [each for each in above if not _is_moot(survey, parts, each)]
    looping = any(each.code == "trigger-loop" for each in above)
    places = {(each.code, each.span): each for each in met if not (looping and _is_endless(each))}
    for each in above:
        key = each.code, each.span
        if each.code == "unknown" and any(span == each.span for _, span in places):
            continue
        # A play that assumes nothing is better evidence; otherwise the older wording says more.
        if key not in places or not (each.witness and each.witness.assumes):
            places[key] = each
    # The side from above names the cause, and so may put `no-victory` on another line.
    is_lost = any(each.code == "no-victory" for each in above)
    for each in (*never_met(survey), *never_ending(survey)):
        if not (each.code == "no-victory" and is_lost and len(survey.playable) == 1):
            places.setdefault((each.code, each.span), each)
    return list(places.values())


def _is_endless(fault: Diagnostic) -> bool:
    return fault.suggestion == "Give it a way to stop."


def _still_standing(
    survey: Survey, found: Sequence[Diagnostic], met: Sequence[Diagnostic]
) -> Iterator[Diagnostic]:
    endless = next(filter(_is_endless, met), None)
    is_listed = all(variant in survey.listings for variant in survey.playable)
    for each in found:
        if each.code != "trigger-loop":
            yield each
        elif endless:
            yield replace(each, witness=endless.witness)
        elif not is_listed:
            message = f"It is undecided whether play gets to this loop. {each.message}"
            yield replace(each, code="unknown", severity="warning", message=message)


def _of_story(survey: Survey, story: g.Story, found: Sequence[Diagnostic]) -> Iterator[Diagnostic]:
    """A listing has met every stop that is real. It does not judge a goal that cannot be met."""
    part = next((part for part in survey.game.parts if part.story is story), None)
    is_listed = part is not None and survey.is_listed(part)
    for each in found:
        is_wait = each.suggestion == LOOSEN_THE_GOAL and not (each.witness and each.witness.assumes)
        if is_wait and part and survey.is_exhausted(part):
            is_wait = any(f"`{goal}`" in each.message for goal in _goals_met_with(survey, story))
        if is_wait or not (is_listed and each.code in _STOPS):
            yield each


def _goals_met_with(survey: Survey, story: g.Story) -> Iterator[str]:
    """The wording of each goal in a block that some play has run."""
    for part in survey.game.parts:
        if part.story is story and survey.sighting(part):
            lines = [line for line in getattr(part.node, "body", ()) if not any(block_owners(line))]
            yield from (node.wording for node in walk(tuple(lines)) if type(node) is g.Deferred)


def _is_moot(survey: Survey, parts: dict[tuple[str, g.Origin], Part], finding: Diagnostic) -> bool:
    """Whether a "never" is refuted, or lies inside something that is itself never reached."""
    part = parts.get((NEVERS.get(finding.code, ""), finding.span))
    if part is None:
        return False
    copies = survey.game.copies(part)
    reached = (each for each in copies if each.fork and survey.sighting(each, id(each.fork)))
    part = next(filter(survey.sighting, copies), None) or next(reached, part)
    if survey.sighting(part) and part.kind != "card":
        if os.environ.get("QUESTDECK_DEBUG"):
            raise Contradiction(f"{finding.span}: {finding.message}")
        return True
    is_inside = part.fork is not None and not survey.sighting(part, id(part.fork))
    return bool(survey.sighting(part)) or (is_inside and survey.is_exhausted(part))
