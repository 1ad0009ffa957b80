"""A story in reading order, as plain data for a page or a booklet. Nothing here is markup."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from questdeck_compiler.english.cards import card_lines, trigger_heading
from questdeck_compiler.english.pieces import (
    Words,
    capitalised,
    filled,
    joined,
    plain,
    sentence,
    words,
)
from questdeck_compiler.english.statements import decider, simple_step
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.letters import letter
from questdeck_site.books.wording import ReaderPhrasing, Translate
from questdeck_site.catalogue import Catalogue

Sort = Literal["prose", "effect", "goto", "end", "choice", "option", "check", "outcome", "case"]


class Step(Struct, frozen=True):
    """A paragraph, an instruction, or the heading of the `steps` under it.

    A `choice` holds `option`s and has words only if it has a prompt. A `check` holds `outcome`s.
    A `case` is an `if`, a loop or a trigger.
    """

    sort: Sort
    words: Words
    note: Words = ()  # an option's condition, or what a ruleset adds to a `goto` or an `end`
    mark: str = ""  # an option's letter, `success` or `failure`, or the ending
    chapter: str = ""  # the label of the chapter that it leads to
    steps: tuple[Step, ...] = ()

    @property
    def text(self) -> str:
        return plain(self.words)

    @property
    def note_text(self) -> str:
        return plain(self.note)


class Chapter(Struct, frozen=True):
    label: str
    number: str  # what a reader turns to: the label if all are numbers, or else the position
    title: str
    steps: tuple[Step, ...]


class Book(Struct, frozen=True):
    id: str
    title: str
    mission: str
    description: tuple[str, ...]
    facts: tuple[tuple[str, Words], ...]  # the story's properties, each after its name
    notes: tuple[str, ...]  # what the reader keeps track of
    standing: tuple[Step, ...]  # what holds at any time
    chapters: tuple[Chapter, ...]
    story: g.Story

    @property
    def key(self) -> str:
        return f"{self.mission}/{self.id}" if self.mission else self.id


def books(catalogue: Catalogue, _: Translate | None = None) -> list[Book]:
    """Every sound story: the base game's, then each mission's. `_` translates fixed words."""
    _ = _ or catalogue.speech.fixed
    made: dict[tuple[str, str], Book] = {}
    for layer in catalogue.graph.content:
        mission = layer.id if layer.role == "mission" else ""
        for story in layer.stories:
            if not story.faulty:
                made[mission, story.id] = _Writer(catalogue.edition(mission), story, _).book(
                    mission
                )
    return [made[key] for key in sorted(made)]


def flattened(steps: tuple[Step, ...], depth: int = 0) -> Iterator[tuple[int, Step]]:
    """Each step in reading order, after how many headings stand over it."""
    for step in steps:
        yield depth, step
        yield from flattened(step.steps, depth + bool(step.words))


class _Writer:
    def __init__(self, edition: Edition, story: g.Story, _: Translate) -> None:
        self.edition, self.story, self._ = edition, story, _
        self.say = ReaderPhrasing(edition, story, _)
        labels = [chapter.label for chapter in story.chapters]
        numbered = all(label.isdecimal() for label in labels)
        self.numbers = {label: label if numbered else str(n) for n, label in enumerate(labels, 1)}

    def book(self, mission: str) -> Book:
        story, say = self.story, self.say
        return Book(
            id=story.id,
            title=story.title or story.id,
            mission=mission,
            description=tuple(plain(say.prose(each.text)) for each in story.description),
            facts=tuple(
                (say.speech.name(p.name).capitalize(), say.of(p.value)) for p in story.properties
            ),
            notes=tuple(self._notes()),
            standing=tuple(self._standing()),
            chapters=tuple(
                Chapter(each.label, self.numbers[each.label], each.title, self._block(each.body))
                for each in story.chapters
            ),
            story=story,
        )

    def _notes(self) -> Iterator[str]:
        _ = self._
        ticks: dict[bool, list[str]] = {False: [], True: []}
        for field in self.story.variables:
            name = self.say.own[field.id]
            start = plain(self.say.of(field.initial or g.Constant(field.low or 0)))
            if field.type.name == "flag":
                ticks[field.initial == g.Constant(True)].append(name)
            elif field.low is None:
                yield plain(filled(_("{0} starts as {1}."), name, start))
            else:
                wording = _("{0} starts at {1}, and stays from {2} to {3}.")
                yield plain(filled(wording, name, start, str(field.low), str(field.high)))
        for ticked, wording in ((False, _("Not yet ticked: {0}.")), (True, _("Ticked: {0}."))):
            if ticks[ticked]:
                yield plain(filled(wording, ", ".join(ticks[ticked])))

    def _standing(self) -> Iterator[Step]:
        behaviour = self.story.behaviour
        for line in card_lines(self.edition, g.Behaviour(modifiers=behaviour.modifiers)):
            yield Step("effect", line.words)
        for trigger in behaviour.triggers:
            yield self._case(trigger_heading(trigger, self.say), trigger.body)

    def _block(self, body: g.Block) -> tuple[Step, ...]:
        return tuple(step for statement in body for step in self._steps(statement))

    def _case(self, heading: Words, body: g.Block) -> Step:
        return Step("case", capitalised(words(heading, ":")), steps=self._told(body))

    def _told(self, body: g.Block) -> tuple[Step, ...]:
        return self._block(body) or (Step("effect", words(self._("Nothing happens."))),)

    def _steps(self, statement: g.Statement) -> Iterator[Step]:
        _, say = self._, self.say
        match statement:
            case g.Prose():
                yield Step("prose", say.prose(statement.text))
            case g.Assign(target=g.Variable(name), value=g.Constant(bool(on))) if name in say.own:
                wording = _("Tick {0}.") if on else _("Untick {0}.")
                yield Step("effect", filled(wording, say.own[name]))
            case g.Goto(chapter=label, gate=gate):
                wording = _("Next is chapter {0}.") if gate else _("Turn to {0}.")
                yield Step(
                    "goto", filled(wording, self.numbers[label]), self._gate(gate), "", label
                )
            case g.End():
                yield from self._ending(statement)
            case g.Choice():
                yield self._choice(statement)
            case g.Check():
                yield self._check(statement)
            case g.If():
                yield from map(self._branch, range(len(statement.branches)), statement.branches)
            case g.Phase():
                yield from self._block(statement.body)
            case g.ForEach() | g.Repeat() | g.As():
                yield self._case(self._heading(statement), statement.body)
            case _:
                if said := simple_step(statement, say):
                    yield Step("effect", sentence(said))

    def _heading(self, block: g.ForEach | g.Repeat | g.As) -> Words:
        _, say = self._, self.say
        if isinstance(block, g.ForEach):
            return filled(
                _("For each {0} among {1}"), say.speech.name(block.name), say.of(block.source)
            )
        if isinstance(block, g.As):
            return filled(_("As {0}"), say.of(block.who))
        if block.condition is not None:
            return filled(_("While {0}"), say.condition(block.condition))
        return filled(_("{0} times"), say.of(block.times)) if block.times else words(_("Repeat"))

    def _gate(self, gate: g.Call | None) -> Words:
        return sentence(self.say.of(gate)) if gate else ()

    def _ending(self, end: g.End) -> Iterator[Step]:
        _ = self._
        usual = {
            "completed": _("The story is completed."),
            "ended": _("The story is ended."),
            "failed": _("The story is failed."),
        }
        yield Step("end", self._gate(end.gate) or words(usual[end.ending]), mark=end.ending)
        if end.epilogue is not None:
            said = filled(_("The epilogue is chapter {0}."), self.numbers[end.epilogue])
            yield Step("goto", said, chapter=end.epilogue)

    def _branch(self, index: int, branch: g.Branch) -> Step:
        _ = self._
        if branch.condition is None:
            return self._case(words(_("Otherwise")), branch.body)
        wording = _("Otherwise, if {0}") if index else _("If {0}")
        return self._case(filled(wording, self.say.condition(branch.condition)), branch.body)

    def _check(self, check: g.Check) -> Step:
        _, said = self._, self.say.condition(check.condition)
        if not isinstance(check.condition, g.Call):
            said = filled(_("Check whether {0}"), said)
        elif not plain(said)[:1].isupper():  # A phrase that starts a sentence is its own order.
            said = filled(_("Check {0}"), said)
        outcomes = (
            Step("outcome", words(name), mark=mark, steps=self._or_on(block.body if block else ()))
            for mark, name, block in (
                ("success", _("Success"), check.success),
                ("failure", _("Failure"), check.failure),
            )
        )
        return Step("check", sentence(said), steps=tuple(outcomes))

    def _or_on(self, body: g.Block) -> tuple[Step, ...]:
        return self._block(body) or (Step("effect", words(self._("Read on below."))),)

    def _choice(self, choice: g.Choice) -> Step:
        _, say = self._, self.say
        options = []
        for index, option in enumerate(choice.options):
            notes = []
            if option.source is not None:
                wording = _("for any {0} among {1}")
                notes.append(filled(wording, say.speech.name(option.name), say.of(option.source)))
            if option.condition is not None:
                notes.append(filled(_("only if {0}"), say.condition(option.condition)))
            said, body = say.prose(option.text), self._or_on(option.body)
            options.append(Step("option", said, joined(notes, "; "), letter(index), steps=body))
        prompt = [say.prose(choice.prompt)] if choice.prompt else []
        if who := decider(choice.by, say):
            prompt.append(sentence(filled(_("{0} chooses"), who)))
        return Step("choice", joined(prompt, " "), steps=tuple(options))
