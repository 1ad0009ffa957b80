"""A story in reading order, as plain data for a page or a booklet. Nothing here is markup."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from questdeck_compiler.english.cards import card_lines
from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.pieces import (
    Words,
    capitalised,
    filled,
    joined,
    plain,
    words,
)
from questdeck_compiler.english.statements import Step, block_steps, case_steps
from questdeck_compiler.english.styles import BookStyle
from questdeck_compiler.english.triggers import trigger_heading
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import declared
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.terms import Speech
from questdeck_site.books.scenes import with_scenes
from questdeck_site.catalogue import Catalogue

_ROMAN = re.compile("C{0,3}(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})")


class Chapter(Struct, frozen=True):
    label: str
    number: str  # what a reader turns to
    title: str
    steps: tuple[Step, ...]


class Book(Struct, frozen=True):
    id: str
    title: str
    mission: str
    description_words: tuple[Words, ...]
    facts: tuple[tuple[str, Words], ...]  # the story's properties, each after its name
    notes: tuple[str, ...]  # what the reader keeps track of
    standing: tuple[Step, ...]  # what holds at any time
    chapters: tuple[Chapter, ...]
    story: g.Story

    @property
    def description(self) -> tuple[str, ...]:
        return tuple(map(plain, self.description_words))

    @property
    def key(self) -> str:
        return f"{self.mission}/{self.id}" if self.mission else self.id


def books(catalogue: Catalogue) -> list[Book]:
    """Every story without faults: the base game's, then each mission's."""
    made: dict[tuple[str, str], Book] = {}
    for layer in catalogue.graph.content:
        mission = layer.home
        for story in layer.stories:
            if not story.faulty:
                made[mission, story.id] = _book(story, mission, catalogue.edition(mission))
    return [made[key] for key in sorted(made)]


def books_of(catalogue: Catalogue, mission: str | None) -> list[Book]:
    """The stories as this mission has them. With None, those of every mission."""
    found = books(catalogue)
    if mission is None:
        return found
    homes = [*catalogue.graph.lineage(mission), ""]
    nearest = {b.id: b for home in reversed(homes) for b in found if b.mission == home}
    return [book for book in found if nearest.get(book.id) is book]


def flattened(steps: tuple[Step, ...], depth: int = 0) -> Iterator[tuple[int, Step]]:
    """Each step in reading order, with the number of headings above it."""
    for step in steps:
        yield depth, step
        yield from flattened(step.steps, depth + bool(step.words))


def chapter_numbers(story: g.Story) -> dict[str, str]:
    """What a reader turns to, by label. The writer's numbers and roman numerals are kept.

    Other chapters are numbered on from the highest, but an opening is 0 or 1 if it can be.
    """
    labels = [chapter.label for chapter in story.chapters]
    taken = {int(label) for label in labels if label.isdecimal()}
    # `li` and `xi` are numerals too, so small letters count only where no label is a word.
    has_words = not all(each.isdecimal() or _ROMAN.fullmatch(each.upper()) for each in labels)
    later = count(max(taken, default=0) + 1)
    numbers = {}
    for label in labels:
        if label.isdecimal() or _ROMAN.fullmatch(label if has_words else label.upper()):
            numbers[label] = label
        elif not numbers and taken and min(taken):
            numbers[label] = str(min(min(taken) - 1, 1))
        else:
            numbers[label] = str(next(later))
    return numbers


def chapter_name(number: str, title: str, speech: Speech) -> str:
    return speech.chapter(number) + (f": {title}" if title else "")


def _book(story: g.Story, mission: str, edition: Edition) -> Book:
    numbers = chapter_numbers(story)
    phrasing, style = Phrasing(edition, notes=story.variables), BookStyle(numbers)
    modifiers = card_lines(edition, g.Behaviour(modifiers=story.behaviour.modifiers))
    standing = [Step("effect", line.words) for line in modifiers]
    told = with_scenes(story, edition)
    for trigger in told.behaviour.triggers:
        standing += case_steps(trigger_heading(trigger, phrasing), trigger.body, phrasing, style)

    def chapter(each: g.Chapter) -> Chapter:
        steps = _laid_out(block_steps(each.body, phrasing, style))
        return Chapter(each.label, numbers[each.label], each.title, steps)

    return Book(
        id=story.id,
        title=story.title or story.id,
        mission=mission,
        description_words=tuple(phrasing.text_with_blanks(p.text) for p in story.description),
        facts=tuple(
            (edition.speech.name(each.name).capitalize(), phrasing.of(each.value))
            for each in story.properties
        ),
        notes=notes_on(declared(story), phrasing),
        standing=_laid_out(standing),
        chapters=tuple(map(chapter, told.chapters)),
        story=story,
    )


def _laid_out(steps: Iterable[Step]) -> tuple[Step, ...]:
    """Puts a colon after the heading of each `case`, and each `group`'s steps in its place."""
    made: list[Step] = []
    for step in steps:
        inner = _laid_out(step.steps)
        heading = capitalised(words(step.words, ":")) if step.sort == "case" else step.words
        made += inner if step.sort == "group" else [replace(step, words=heading, steps=inner)]
    return tuple(made)


def notes_on(variables: Iterable[g.Field], phrasing: Phrasing) -> tuple[str, ...]:
    """How each starts, for a reader who keeps track of them."""
    return tuple(map(plain, _notes(variables, phrasing)))


def _notes(variables: Iterable[g.Field], phrasing: Phrasing) -> Iterator[Words]:
    _ = phrasing.speech.fixed
    ticks: dict[bool, list[Words]] = {False: [], True: []}
    for field in variables:
        name = phrasing.of(g.Variable(field.id))
        start = phrasing.of(field.initial or g.Constant(field.low or 0))
        if field.type.name == "flag":
            ticks[field.initial == g.Constant(True)].append(name)
        elif field.low is None:
            yield filled(_("{0} starts as {1}."), name, start)
        else:
            template = _("{0} starts at {1}, and stays from {2} to {3}.")
            yield filled(template, name, start, str(field.low), str(field.high))
    for ticked, template in ((False, _("Not yet ticked: {0}.")), (True, _("Ticked: {0}."))):
        if ticks[ticked]:
            yield filled(template, joined(ticks[ticked]))
