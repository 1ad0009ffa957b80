"""The warnings about what was not carried over, as `import` words them and as `check` does."""

from __future__ import annotations

from typing import NamedTuple

from questdeck_compiler.interop.quest_text import plain
from questdeck_compiler.interop.twine import pieces as p
from questdeck_runtime.text import truncated

_LONGEST_QUOTE = 60


class Advice(NamedTuple):
    on_import: str
    on_check: str = ""  # none if it has no bearing on a verdict


class Remark(NamedTuple):
    at: p.Place
    message: str
    advice: Advice


_KEPT = "It is kept as a comment"
UNKNOWN = Advice(f"{_KEPT}.", "As a guess, it leads nowhere, and may change what it names.")
LEADS = Advice(
    f"{_KEPT}. Each passage that it may lead to is offered as an option.",
    "As a guess, it links to each passage that it may lead to.",
)
SCRIPT = Advice(
    f"{_KEPT}. The first chapter offers each passage that it may lead to.",
    "As a guess, the first passage links to each that it may lead to.",
)
ROLLED = Advice(
    f"{_KEPT}, and a roll decides what cannot be worked out.",
    "As a guess, it may be true or false.",
)
INEXACT = Advice(
    "The option that stands for it may not do quite the same.",
    "As a guess, it is followed like a plain link.",
)
UNPLAYED = Advice("It is not played, and is kept as a comment.", "It is not played.")
NOWHERE = Advice("It has no passage to go to.", "It has no passage to go to.")
UNSHOWN = Advice("Its value cannot be shown in a text.")
ALL_WORDS = Advice("The option shows the words of each branch.")
UNCOUNTED = Advice(f"{_KEPT}.", "As a guess, the number stays as it was.")


def not_understood(at: p.Place, advice: Advice) -> Remark:
    quote, name = truncated(plain(at.source), _LONGEST_QUOTE), plain(at.passage.name)
    where = f'in "{name}"' if name else "above the first passage"
    return Remark(at, f"`{quote}` {where} is not understood.", advice)


def missing(target: str, at: p.Place) -> Remark:
    advice = Advice(
        "An empty chapter that ends the story stands in for it.",
        "Add the passage, or correct the name.",
    )
    return Remark(at, f'There is no passage called "{plain(target)}".', advice)


def left_out(name: str, at: p.Place, is_tested: bool) -> Remark:
    message = (
        f"`{plain(name)}` is left out: it may hold what no flag, counter or text can, "
        "or be changed by code that is not understood."
    )
    advice = Advice(
        "Each line that sets or shows it is kept as a comment.",
        "As a guess, each condition on it may be true or false." * is_tested,
    )
    return Remark(at, message, advice)


def unbounded(name: str, at: p.Place, low: int, high: int, is_guess: bool) -> Remark:
    advice = Advice(
        f"It is kept from {low} to {high}. Change that to suit.",
        f"As a guess, it is followed only from {low} to {high}." * is_guess,
    )
    return Remark(at, f"`{plain(name)}` has no bounds in Twine, and the proofs need some.", advice)


def read_early(name: str, at: p.Place, is_zero: bool, sort: str) -> Remark:
    value = "0" if is_zero else "undefined" + ", and a sum with it is NaN" * (sort == "number")
    test = " As a condition, that is an error in Harlowe, and false here."
    test *= is_zero and sort == "flag"
    advice = f"It is then {value}, here as in Twine.{test} Set it when the story starts."
    return Remark(at, f"`{plain(name)}` may be read before it is set.", Advice(advice, advice))
