"""A story as a deck: a record card, and then each chapter's passages on numbered sides."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from questdeck_compiler.english.cards import card_lines
from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.pieces import Words, plain, words
from questdeck_compiler.english.styles import BookStyle
from questdeck_compiler.english.triggers import trigger_heading
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_site.books.scenes import with_scenes
from questdeck_site.books.text import Book, chapter_numbers
from questdeck_site.box.canvas import Studio
from questdeck_site.box.passages import Cutter, Passage, Row
from questdeck_site.box.records import on_paper
from questdeck_site.box.story_sides import Design, Strip, side_name
from questdeck_site.box.wording import Wording
from questdeck_site.faces import Face, Size
from questdeck_site.teaching.lessons import in_number_order

RECORD = "*"  # in place of a chapter's number
REAL_DICE = (4, 6, 8, 10, 12, 20, 100)
_SCALES = (1, 0.94, 0.88)  # of the text, tried in turn to save a side


class Section(NamedTuple):
    """The sides of one chapter, or of the record. With two to a card, `spare` is the last back."""

    number: str
    sides: list[Face]
    spare: Face


class Deck(NamedTuple):
    book: Book
    sections: list[Section]
    facts: list[tuple[str, Words]]

    @property
    def card_names(self) -> list[str]:
        """With two sides to a card, the number on each front."""
        return [side_name(n, at) for n, sides, _ in self.sections for at in range(0, len(sides), 2)]

    def cards(self, *, two_sided: bool) -> list[tuple[Face, Face | None]]:
        """Each chapter starts on the front of a card."""
        if not two_sided:
            return [(side, None) for section in self.sections for side in section.sides]
        return [
            card
            for _, sides, spare in self.sections
            for card in zip(sides[::2], [*sides[1::2], spare], strict=False)
        ]


def deck_of(book: Book, studio: Studio, size: Size, bleed: float = 0) -> Deck:
    edition = studio.catalogue.edition(book.mission)
    numbers = chapter_numbers(book.story)
    story = on_paper(with_scenes(book.story, edition), numbers, edition.speech)
    phrasing = Phrasing(edition, notes=story.variables)
    cutter, _ = Cutter(phrasing, BookStyle(numbers)), Wording(edition.speech)
    tint = studio.tints.of_story(story, book.mission)

    def section(number: str, title: str, rows: list[Row], origin: g.Origin, art: str) -> Section:
        passages = cutter.in_order(Passage("", rows))
        tried = []
        for scale in _SCALES:
            design = Design(studio, size, bleed, tint, book.title, (number, title, origin), scale)
            strips = {passage: design.strips(passage) for passage in passages}
            if number == RECORD:
                standing = design.strips(Passage("", rows[len(opening) :]))[1:]
                own = design.strips(Passage("", opening))
                strips[passages[0]] = [*own, *design.record(story.variables, phrasing), *standing]
            whole = design.long_title(book.title if number == RECORD else title)
            strips[passages[0]][1:1] = [*whole, *design.picture(art)]
            tried.append((design, _paged(design, strips)))
            if len(tried[-1][1]) <= 1 + (len(passages) > 1):
                break
        design, sides = min(tried, key=lambda each: len(each[1]))
        places = {s.opens: at for at, side in enumerate(sides) for s in side if s.opens}
        drawn = [design.side(at, side, places) for at, side in enumerate(sides)]
        return Section(number, drawn, design.spare())

    first = numbers[story.chapters[0].label]
    facts = list(_facts(story, phrasing))
    opening = list(_opening_rows(book, facts, first, _))
    record = [*opening, *_standing_rows(story, phrasing, cutter)]
    sections = [section(RECORD, _("Record card"), record, story.origin, "")]
    for each in sorted(story.chapters, key=lambda each: _order(numbers[each.label])):
        art = "" if studio.saves_ink else studio.pictures.of_chapter(each)
        number = numbers[each.label]
        title = each.title or edition.speech.chapter(number)
        sections.append(section(number, title, cutter.rows(each.body), each.origin, art))
    return Deck(book, sections, facts)


def odd_dice(code: object, _: Wording) -> Iterator[str]:
    """How to roll those in it that nobody owns."""
    sides = {node.sides for node in walk(code) if isinstance(node, g.Dice)}
    for each in sorted(sides.difference(REAL_DICE)):
        if each < max(REAL_DICE):
            yield _("For a d{0}, roll a larger die until it shows {0} or less.", each)


def _facts(story: g.Story, phrasing: Phrasing) -> Iterator[tuple[str, Words]]:
    """Its properties, and the words that its ruleset gives it by default."""
    edition = phrasing.edition
    fields = () if story.stands_alone else edition.fields_of("story").values()
    values = {f.name: f.initial for f in fields if f.role == "printed" and f.type.name == "word"}
    values |= {each.name: each.value for each in story.properties if each.name != "source"}
    for name, value in values.items():
        if value is not None:
            yield Wording(edition.speech).name(name), phrasing.of(value)


def _order(number: str) -> list[tuple[int, str]]:
    """Numbers by size, and then roman numerals as they were written."""
    return in_number_order(number if number.isdecimal() else "~")


def _opening_rows(
    book: Book, facts: list[tuple[str, Words]], first: str, _: Wording
) -> Iterator[Row]:
    yield from (Row("prose", paragraph) for paragraph in book.description_words)
    for name, value in facts:
        yield Row("fact", words(f"{name}:"), note=words(" ", value))
    yield Row("goto", words(_("Begin at {0}.", first)))
    yield from (Row("effect", words(each)) for each in odd_dice(book.story, _))


def _standing_rows(story: g.Story, phrasing: Phrasing, cutter: Cutter) -> Iterator[Row]:
    for each_line in card_lines(phrasing.edition, g.Behaviour(modifiers=story.behaviour.modifiers)):
        yield Row("effect", each_line.words)
    for trigger in story.behaviour.triggers:
        yield Row("case", words(trigger_heading(trigger, phrasing), ":"))
        if trigger.says and plain(said := phrasing.text(trigger.says)):
            yield Row("effect", said, 1)
        else:
            yield from (row._replace(depth=row.depth + 1) for row in cutter.rows(trigger.body))


def _paged(design: Design, passages: dict[Passage, list[Strip]]) -> list[list[Strip]]:
    """The strips on each side. No passage shares one with a passage that leads to it."""
    sides: list[list[Strip]] = [[]]
    here: list[Passage] = []  # those with a strip on the last side
    for passage, strips in passages.items():
        height, used = sum(s.height for s in strips), sum(s.height for s in sides[-1])
        spoils = any(passage in each.targets or each in passage.targets for each in here)
        repeats = any(each.mark == passage.mark for each in here)
        is_long = height > design.room and used < design.room / 2
        if here and (spoils or repeats or (used + height > design.room and not is_long)):
            sides.append([])
            here, used = [], 0
        here.append(passage)
        for at, strip in enumerate(strips):
            is_last = used + sum(each.height for each in strips[at : at + 40]) <= design.room
            needed = _kept_together(strips, at, design.room / 2) + design.carry_height
            if not is_last and used + needed > design.room and at > 1:
                sides[-1].append(design.carry(passage, len(sides), strip.is_option))
                sides.append([design.heading(passage, is_carried=True)])
                here, used = [passage], sides[-1][0].height
            sides[-1].append(strip)
            used += strip.height
    return sides


def _kept_together(strips: list[Strip], start: int, most: float) -> float:
    height = 0.0
    for strip in strips[start:]:
        height += strip.height
        if not strip.sticks or height > most:
            break
    return height if height <= most else strips[start].height
