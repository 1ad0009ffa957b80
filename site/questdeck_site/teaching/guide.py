"""How to set up, take a turn and win, as plain data for a page or a printed rulebook."""

from __future__ import annotations

import re
from collections.abc import Iterable

from msgspec import Struct

from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.pieces import Words, filled, joined, plain, unlinked, words
from questdeck_runtime.graph import nodes as g
from questdeck_site.teaching.lessons import Lessons, Taught
from questdeck_site.teaching.setups import on_the_board, plain_instructions
from questdeck_site.teaching.trials import Trials


class Step(Struct, frozen=True):
    title: str  # empty for a step that nobody wrote
    paragraphs: tuple[Words, ...]
    rule: g.Rule | None = None
    only: str = ""  # the numbers of players that it is for, unless it is for all


class Guide(Struct, frozen=True):
    mission: str
    setup: tuple[Step, ...]
    counts: tuple[str, ...]  # beside steps of setup that may not give them
    on_the_board: dict[str, str]  # by the id of a place, what always starts there
    turn: tuple[Step, ...]
    winning: tuple[Step, ...]


def guide_of(trials: Trials) -> Guide:
    edition = trials.edition
    lessons, mission = Lessons(edition), edition.mission or ""
    taught = lessons.steps("setup")
    setup = steps_of(taught, trials)
    counts = () if any(each.is_written for each in taught) else tuple(plain_instructions(trials))
    return Guide(
        mission=mission,
        setup=setup or tuple(Step("", (words(each),)) for each in counts),
        counts=counts if setup else (),
        on_the_board=on_the_board(trials),
        turn=steps_of(lessons.steps("turn"), trials) or _options(lessons, trials),
        winning=steps_of(lessons.winning(), trials),
    )


def steps_of(taught: Iterable[Taught], trials: Trials) -> tuple[Step, ...]:
    """Without those whose condition never holds."""
    steps = []
    for each in taught:
        condition = each.lesson.condition
        seen = trials.values(condition) if condition else {}
        sizes = [players for players, values in seen.items() if True in values]
        if sizes or not seen:
            only = trials.players(sizes) if len(sizes) < len(seen) else ""
            told = (for_players(trials.words(paragraph.text)) for paragraph in each.description)
            steps.append(Step(each.lesson.title, tuple(filter(None, told)), each.rule, only))
    return tuple(steps)


def for_players(paragraph: Words) -> Words:
    """Without the sentences that quote code, which are meant for designers."""
    if "`" not in plain(paragraph):
        return paragraph
    sentences = re.split(r"(?<=[.!?]) (?=[^a-z])", plain(paragraph))
    kept = " ".join(each for each in sentences if "`" not in each)
    return words(kept) if kept else ()


def _options(lessons: Lessons, trials: Trials) -> tuple[Step, ...]:
    """Options are worded for players, even in rules that have no prose."""
    if (choice := lessons.first_choice()) is None:
        return ()
    phrasing = Phrasing(trials.edition)
    _ = phrasing.speech.fixed
    offered = [unlinked(phrasing.text_with_blanks(each.text)) for each in choice.options]
    said = filled(_("In your turn, choose from: {0}."), joined(offered, " · "))
    return (Step("", (said,)),)
