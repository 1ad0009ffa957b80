"""The rules text of a card: its standing modifiers, then its triggers."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import assert_never

from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.idioms import CardPhrasing
from questdeck_compiler.english.pieces import (
    Line,
    Words,
    capitalised,
    joined,
    sentence,
    without_full_stop,
    words,
)
from questdeck_compiler.english.rule_notes import RuleNotes
from questdeck_compiler.english.statements import Step, block_steps, case_steps
from questdeck_compiler.english.styles import Style
from questdeck_compiler.english.subject import Subject
from questdeck_compiler.english.triggers import (
    goal_counter,
    trigger_heading,
    with_holes,
    without_bookkeeping,
)
from questdeck_compiler.english.usage import costs
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition


def card_text(graph: g.Graph, card_id: str, mission: str | None = None) -> list[str]:
    return [str(line) for line in printed_lines(graph, card_id, mission)]


def printed_lines(graph: g.Graph, card_id: str, mission: str | None = None) -> list[Line]:
    edition = Edition(graph, mission)
    card = edition.cards[card_id]
    return [*card_lines(edition, card.behaviour, card), *RuleNotes(graph).lines(card_id, mission)]


def card_lines(edition: Edition, behaviour: g.Behaviour, card: g.Card | None = None) -> list[Line]:
    """With its `card`, the text also has what the rules make of that card's kind and values."""
    return [line for _, lines in paragraphs(edition, behaviour, card) for line in lines]


def paragraphs(
    edition: Edition, behaviour: g.Behaviour, card: g.Card | None
) -> Iterator[tuple[g.Origin, list[Line]]]:
    """The lines of each `while` and `when` block, with where it is written."""
    if not (behaviour.modifiers or behaviour.triggers):
        return
    subject = Subject(edition, card, counter=goal_counter(card, edition)) if card else None
    phrasing = CardPhrasing(edition, subject)
    reminded: set[g.Expression] = set()
    for condition, group in groupby(behaviour.modifiers, lambda each: each.condition):
        modifiers = list(group)
        said = sentence(joined([_modifier(each, phrasing, reminded) for each in modifiers]))
        heading = phrasing.say("While {0}", phrasing.condition(condition)) if condition else ()
        yield modifiers[0].origin, [Line(0, words(heading, ": ", said) if heading else said)]
    for trigger, period in without_bookkeeping(behaviour):
        subject = subject and subject._replace(moment=trigger.moment)
        phrasing = with_holes(trigger, CardPhrasing(edition, subject))
        heading, cost = (
            trigger_heading(trigger, phrasing, period),
            costs(subject) if subject else (),
        )
        if trigger.says is None:
            yield trigger.origin, headed(heading, (*cost, *trigger.body), phrasing)
        else:
            own = Step("effect", sentence(phrasing.text(trigger.says)))
            yield trigger.origin, _under(heading, (*block_steps(cost, phrasing, Style()), own))


def headed(heading: Words, body: g.Block, phrasing: Phrasing) -> list[Line]:
    """A block under a heading, as a card prints it. Nothing, if the block prints nothing."""
    return _lines(tuple(case_steps(heading, body, phrasing, Style())))


def _lines(steps: tuple[Step, ...]) -> list[Line]:
    """Instructions that follow one another share a line."""
    lines: list[Line] = []
    for index, step in enumerate(steps):
        match step.sort:
            case "prose" | "effect" | "goto" | "end":
                if index and not _has_block(steps[index - 1]):
                    lines[-1] = Line(0, words(lines[-1].words, " ", step.words))
                else:
                    lines.append(Line(0, step.words))
            case "choice" | "check":
                lines += [Line(0, step.words), *_lines(step.steps)]
            case "group":
                lines += _lines(step.steps)
            case "case" | "outcome":
                lines += _under(step.words, step.steps)
            case "option":
                heading = words(step.words, " (", step.note, ")") if step.note else step.words
                first, *rest = _under(heading, step.steps)
                lines += [Line(0, words("• ", first.words)), *rest]
            case _:
                assert_never(step.sort)
    return lines


def _under(heading: Words, steps: tuple[Step, ...]) -> list[Line]:
    """`Heading: One step. Another.` on one line where the block is flat, and indented otherwise."""
    heading, lines = words(without_full_stop(capitalised(heading)), ":"), _lines(steps)
    if any(map(_has_block, steps)):
        return [Line(0, heading), *(Line(line.depth + 1, line.words) for line in lines)]
    return [Line(0, words(heading, " ", lines[0].words))]


def _has_block(step: Step) -> bool:
    return bool(step.steps) or step.sort == "check"  # Its outcomes may all be omitted.


def _modifier(modifier: g.Modifier, phrasing: CardPhrasing, reminded: set[g.Expression]) -> Words:
    """`reminded` gathers the keywords that the card has explained."""
    target, value = modifier.target, modifier.value
    yours = isinstance(target, g.Member) and target.owner == g.Local(g.YOU)
    name = words(phrasing.speech.name(target.field).title()) if isinstance(target, g.Member) else ()
    if isinstance(value, g.Constant) and isinstance(value.value, bool):
        keyword = name if value.value else phrasing.say("no {0}", name)
        if value.value and target not in reminded and (reminder := phrasing.reminder(target)):
            keyword = words(keyword, " (", without_full_stop(reminder), ")")
            reminded.add(target)
        return keyword if yours else phrasing.condition(target, not value.value)
    if modifier.operator == "=":
        return phrasing.say("{0} is {1}", phrasing.of(target), phrasing.of(value))
    amount = (
        phrasing.of(value) if isinstance(value, g.Constant) else words("(", phrasing.of(value), ")")
    )
    change = words(modifier.operator[0], amount)
    if yours:
        return words(change, " ", name)
    return phrasing.say("{0} to {1}", change, phrasing.of(target))
