"""The one choice at the foot of a chapter, made of all the links on its page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec import Struct

from questdeck_compiler.interop.quest_text import quoted
from questdeck_compiler.interop.twine import values as v
from questdeck_compiler.interop.twine.conditions import LONGEST, negated, size
from questdeck_compiler.interop.twine.drafts import GUESS, Draft, literal
from questdeck_compiler.interop.twine.guesses import Guess
from questdeck_compiler.interop.twine.lines import indented, like


class Offer(Struct, frozen=True):
    """An option. It `leads_on` if it is surely a way out that the passage itself gives."""

    words: str
    test: v.Value
    body: tuple[str, ...]
    leads_on: bool = False
    is_guess: bool = False
    lasts: bool = True  # whether it is still on offer once it has been chosen


def guessed(guess: Guess, page: str, draft: Draft) -> Iterator[tuple[str, str]]:
    """The words and the label of each way that unknown code may open."""
    targets = dict(guess.targets)
    if guess.back and page:
        targets |= {name: f"Back to {name}" for name in draft.book.before(page)}
    for name, words in targets.items():
        yield literal(words), draft.labels[name]
    if guess.anywhere:
        draft.anywhere = draft.anywhere or draft.new_label("anywhere")
        yield "Go elsewhere", draft.anywhere


def options(offers: Sequence[Offer], draft: Draft) -> list[str]:
    lines: list[str] = []
    for offer in offers:
        test = f" if {draft.write(offer.test)}" if offer.test != v.TRUE else ""
        remark = f"  {GUESS}" if offer.is_guess else ""
        header = like(offer.words, f"option {quoted(offer.words or '…')}{test}{remark}")
        lines += [header, *indented(offer.body)]
    return lines


def choice(offers: Sequence[Offer], ending: str | None, draft: Draft) -> list[str]:
    """A page with no link on offer ends the story. One with no way on lets the reader stop."""
    end, sure = (
        f"end {ending or 'ended'}",
        {x.body for x in offers if x.test == v.TRUE and not x.is_guess},
    )
    offers = [x for x in dict.fromkeys(offers) if not (x.is_guess and x.body in sure)]
    if not offers:
        return [end]
    if ending or (not any(x.leads_on for x in offers) and any(x.lasts for x in offers)):
        offers.append(Offer("The end", v.TRUE, (end,)))
    tests = list(dict.fromkeys(offer.test for offer in offers))
    if v.TRUE in tests or any(negated(test) in tests for test in tests):
        return options(offers, draft)
    if sum(map(size, tests)) + len(tests) > LONGEST:
        return [*options(offers, draft), "otherwise", f"  {end}"]
    return [f"if {draft.write(v.any_of(tests))}", *indented(options(offers, draft)), end]
