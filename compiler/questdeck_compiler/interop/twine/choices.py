"""The one choice at the foot of a chapter, made of all the links on its page."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce

from msgspec import Struct

from questdeck_compiler.interop.quest_text import quoted
from questdeck_compiler.interop.twine.drafts import Draft
from questdeck_compiler.interop.twine.guesses import Guess
from questdeck_compiler.interop.twine.prose import literal
from questdeck_runtime.graph import nodes as g


class Offer(Struct, frozen=True):
    """An option. `is_own` if it is surely in the passage itself, not in a header or footer."""

    words: str
    test: g.Expression | None
    body: tuple[str, ...]
    is_own: bool = False
    is_guess: bool = False


def indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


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
        test = f" if {draft.write(offer.test)}" if offer.test else ""
        remark = "  # a guess" if offer.is_guess else ""
        lines += [f"option {quoted(offer.words)}{test}{remark}", *indented(offer.body)]
    return lines


def any_of(offers: Sequence[Offer]) -> g.Expression | None:
    """The condition under which some option is offered; `None` if one always is."""
    tests = list(dict.fromkeys(offer.test for offer in offers if offer.test))
    if not all(offer.test for offer in offers) or any(g.Unary("not", t) in tests for t in tests):
        return None
    return reduce(lambda one, other: g.Binary("or", one, other), tests)
