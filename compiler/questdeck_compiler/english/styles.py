"""The wording of statements on a card, and the differences in a book and in a diff.

A template is also the `msgid` of its translation, so rewording one outdates translators' work.
An empty template prints nothing.
"""

from __future__ import annotations

import re
from collections.abc import Mapping

from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.pieces import (
    Words,
    capitalised,
    joined,
    plain,
    sentence,
    without_full_stop,
    words,
)
from questdeck_compiler.english.pieces import gettext_noop as _
from questdeck_runtime.graph import nodes as g


class Style:
    """A card's text: what changes the game, as briefly as possible."""

    inlines_aliases = True  # `let me = you` is left out, and `me` prints as "you"
    omits_empty_blocks = True
    lists_missing_outcomes = False  # a `success` or `failure` block that was not written
    gate_is_note = False  # what a ruleset adds to a `goto` goes in the step's note

    if_ = "if {0}"
    else_if = "otherwise, if {0}"
    else_ = "otherwise"
    for_each = "for each {0} among {1}"
    at_once = "{0}, all at once"
    repeat = "repeat"
    repeat_times = "{0} times"
    repeat_while = "while {0}"
    as_ = "as {0}"
    phase = ""
    success = "Success"
    failure = "Failure"
    goto = gated_goto = "Go to chapter {0}."
    completed = "The story is completed"
    ended = "The story is ended"
    failed = "The story is failed"
    epilogue = ""
    announce = ""
    answer = ""  # without one, `answer` is worded like `stop`
    empty_block = "Nothing happens."
    empty_option = "Nothing happens."  # also for an outcome
    option_condition = "only if {0}"
    between_notes = "; "
    once = "only once"
    in_secret = "In secret:"
    otherwise = "if there is nothing to choose"
    joins = ""  # before prose that goes on with the last paragraph
    runs_on = ""  # after prose that the next paragraph goes on with

    def chapter(self, label: str) -> str:
        return label

    def local(self, name: str, phrasing: Phrasing) -> str:
        return phrasing.speech.name(name)

    def prose(self, text: g.Text, phrasing: Phrasing) -> list[Words]:
        return []

    def check(self, condition: g.Expression, phrasing: Phrasing) -> Words:
        said = phrasing.condition(condition)
        verb = plain(phrasing.say("check {0}", "")).strip().lower()
        has_verb = plain(said).lower().startswith(verb)
        return sentence(said if has_verb else phrasing.say("check {0}", said))

    def choice(self, prompt: g.Text | None, who: Words, phrasing: Phrasing) -> Words:
        """`who` is empty if you choose."""
        asks = phrasing.say("{0} chooses one:", who) if who else phrasing.say("choose one:")
        return capitalised(asks)

    def option(self, text: g.Text, phrasing: Phrasing) -> Words:
        return without_full_stop(phrasing.text(text))

    def option_source(self, name: str, source: Words, phrasing: Phrasing) -> Words:
        return phrasing.say("one of {0}", source)


class BookStyle(Style):
    """A story for a reader with a pencil. `numbers` has the number of each chapter, by label."""

    inlines_aliases = False
    omits_empty_blocks = False
    lists_missing_outcomes = True
    gate_is_note = True

    if_ = _("If {0}")
    else_if = _("Otherwise, if {0}")
    else_ = _("Otherwise")
    for_each = _("For each {0} among {1}")
    at_once = _("{0}, all at once")
    repeat = _("Repeat")
    repeat_times = _("{0} times")
    repeat_while = _("While {0}")
    as_ = _("As {0}")
    success = _("Success")
    failure = _("Failure")
    goto = _("Turn to {0}.")
    gated_goto = _("Next is chapter {0}.")
    completed = _("The story is completed.")
    ended = _("The story is ended.")
    failed = _("The story is failed.")
    epilogue = _("The epilogue is chapter {0}.")
    empty_block = _("Nothing happens.")
    empty_option = _("Read on below.")
    option_condition = _("only if {0}")
    once = _("only once")
    in_secret = _("In secret:")
    otherwise = _("If there is nothing to choose")
    joins = runs_on = "…"

    def __init__(self, numbers: Mapping[str, str]) -> None:
        self._numbers = numbers

    def chapter(self, label: str) -> str:
        return self._numbers[label]

    def prose(self, text: g.Text, phrasing: Phrasing) -> list[Words]:
        return [phrasing.text_with_blanks(text)]

    def check(self, condition: g.Expression, phrasing: Phrasing) -> Words:
        said = phrasing.condition(condition)
        if not isinstance(condition, g.Call):
            said = phrasing.say(_("Check whether {0}"), said)
        elif not plain(said)[:1].isupper():  # A `says` text with a capital is a whole instruction.
            said = phrasing.say(_("Check {0}"), said)
        return sentence(said)

    def choice(self, prompt: g.Text | None, who: Words, phrasing: Phrasing) -> Words:
        parts = [phrasing.text_with_blanks(prompt)] if prompt else []
        if who:
            parts.append(sentence(phrasing.say(_("{0} chooses"), who)))
        return joined(parts, " ")

    def option(self, text: g.Text, phrasing: Phrasing) -> Words:
        return phrasing.text_with_blanks(text)

    def option_source(self, name: str, source: Words, phrasing: Phrasing) -> Words:
        return phrasing.say(_("for any {0} among {1}"), self.local(name, phrasing), source)


class DiffStyle(Style):
    """For a reviewer: texts and names stay as they were typed, and little is left out."""

    inlines_aliases = False
    omits_empty_blocks = False

    if_ = "If {0}"
    else_if = "Otherwise, if {0}"
    else_ = "Otherwise"
    for_each = "For each {0} among {1}"
    repeat = "Repeat"
    repeat_times = "Repeat {0} times"
    repeat_while = "Repeat while {0}"
    as_ = "As {0}"
    phase = "Phase {0}"
    announce = "Announce {0}."
    answer = "Answer {0}."
    empty_block = empty_option = ""
    option_condition = "if {0}"
    between_notes = ", "
    once = "once"
    otherwise = "If no option is on offer"
    joins, runs_on = "and ", " {and}"

    def local(self, name: str, phrasing: Phrasing) -> str:
        return name

    def prose(self, text: g.Text, phrasing: Phrasing) -> list[Words]:
        return [words(line) for line in quoted_sentences(text)]

    def check(self, condition: g.Expression, phrasing: Phrasing) -> Words:
        return words(f"Check {re.sub('^[Cc]heck ', '', plain(phrasing.condition(condition)))}.")

    def choice(self, prompt: g.Text | None, who: Words, phrasing: Phrasing) -> Words:
        if not (who or prompt):
            return ()
        return words("Ask ", who or "the player", f': "{prompt.source}"' if prompt else ":")

    def option(self, text: g.Text, phrasing: Phrasing) -> Words:
        return words(f'Option "{text.source}"')

    def option_source(self, name: str, source: Words, phrasing: Phrasing) -> Words:
        return words("for each of ", source)


def quoted_sentences(text: g.Text) -> list[str]:
    """A paragraph's source with one sentence to a line, so that a diff marks only that sentence."""
    return [f"> {each}" for each in re.split(r"(?<=[.!?]) (?=[^a-z])", text.source)]
