"""Lowers a designer's claims, which stay out of the chapters that are played."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from questdeck_compiler import types
from questdeck_compiler.lower import expressions, texts
from questdeck_compiler.lower.context import Context
from questdeck_dsl import syntax
from questdeck_dsl.spacing import spaced_line
from questdeck_runtime.graph import nodes as g


def condition_claim(context: Context, line: syntax.Claim) -> g.Claim:
    # With an owner of its own, a claim uses up none of the chapter's numbered ids.
    owner, context.owner = context.owner, f"{context.owner}/claim:{line.span.line}"
    condition = expressions.lower(context, line.condition, types.FLAG)
    context.owner = owner
    holds = condition if line.sign == "always" else g.Unary("not", condition)
    return g.Claim(line.span, spaced_line(line), holds)


def extract_claims(context: Context, run: Sequence[syntax.Line]) -> list[syntax.Line]:
    """The lines that are not claims. The claims go to `context.claims`."""
    others = []
    for line in run:
        if not isinstance(line, syntax.Claim):
            others.append(line)
        elif context.in_chapter:
            context.claims.append(condition_claim(context, line))
        else:
            message = f"`{line.sign}` belongs in a chapter, or directly in a story."
            context.fault("syntax", line.span, message, "Move it there. A test uses `expect`.")
    return others


def placed(context: Context, chapter: syntax.Chapter) -> Iterator[g.Claim]:
    """The chapter's claims, each with the block that it stands in."""
    if not context.claims:
        return
    openers: dict[int, int] = {}
    assert context.story is not None
    for opener in texts.every_line([chapter, *context.story.scenes.values()]):
        _refuse_split_choices(context, opener.body)
        openers |= {line.span.line: opener.span.line for line in opener.body}
    for claim in context.claims:
        yield replace(claim, within=openers[claim.origin[1]])


def refuse_in_a_scene_that_stops(context: Context, scene: syntax.Scene) -> None:
    """What follows a `stop` moves into a block of its own, where a claim would lose its place."""
    for line in texts.every_line(scene.body):
        if isinstance(line, syntax.Claim):
            message = "A scene that has a `stop` cannot hold a claim."
            context.fault("syntax", line.span, message, "Move it to the chapter that plays it.")


def _refuse_split_choices(context: Context, lines: Sequence[syntax.Line]) -> None:
    in_choice, between = False, None
    for line in lines:
        if isinstance(line, syntax.Claim):
            between = line if in_choice else None
            continue
        if between and isinstance(line, syntax.Option | syntax.Otherwise):
            message = "A claim cannot stand between the options of a choice."
            fix = "Move it above the choice, or indent it under one option."
            context.fault("syntax", between.span, message, fix)
        in_choice, between = isinstance(line, syntax.Option | syntax.Choose), None


def odds_claim(context: Context, line: syntax.OddsClaim) -> g.OddsClaim:
    share = line.share
    part, whole = int(share.part.text), int(share.whole.text) if share.whole else 100
    if (share.whole is None) == (share.sign is None) or not whole or part > whole:
        message = f"`{context.report.quote(share.span)}` is not a chance."
        context.fault("syntax", share.span, message, "Write it like `60%` or `2 in 3`.")
    character = None
    if context.core_only and (extra := line.character or line.level):
        message = "A story that stands alone has no characters or levels."
        context.fault("syntax", extra.span, message, "Leave out `for` and `at level`.")
    elif line.character:
        found = expressions.checked(context, line.character, types.THING)
        if isinstance(found.value, g.Named):
            character = found.value.id
        elif found.type != types.UNKNOWN:
            message = f"`{line.character.text}` is not a card."
            context.fault("type", line.character.span, message, "Name a character's card.")
    ending: Any = line.ending
    player: Any = line.skill.split()[1] if line.skill else "best"
    level = int(line.level.text) if line.level else 0
    at_least = line.limit == "at least"
    return g.OddsClaim(line.span, ending, at_least, part, whole, player, character, level)
