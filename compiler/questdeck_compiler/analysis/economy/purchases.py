"""Options that ask for a least amount of something, and whether they take it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from questdeck_compiler.analysis.blocks import block_owners
from questdeck_compiler.analysis.economy.ledger import Ledger, Minimum, field_of, may_lower, name_of
from questdeck_runtime.graph import nodes as g

# A price that is never taken looks just like a threshold, except in the option's words.
_PAYING = re.compile(
    r"\W*(buy(?! (some |more )?time\b)|purchase|bribe"
    r"|pay(?! ((\w+ ){0,2})(respects?|attention|heed|homage|visit|call|compliment|mind)\b))\b",
    re.IGNORECASE,
)
_NUMBERS = ("a|an|one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


class Purchase(NamedTuple):
    choice: g.Choice
    option: g.Option
    price: Minimum
    body: g.Block  # what runs once the test has passed
    around: g.Block  # the lines before and after the choice, in each block that it stands in
    gives: bool  # whether `body` does more than tell, move on and take
    is_paid: bool  # whether `body` gives, and takes some of the price

    def speaks_of_paying(self, amount: int | None) -> bool:
        """Whether its words open with a verb for that, or name this sum as what is given."""
        words = self.option.text.source
        stem = re.escape(name_of(self.price.field).removesuffix("s"))
        sums = [r"\{[^}]*\}"]
        if amount is not None:
            sums += [str(amount), *_NUMBERS[amount - 1 : amount]]
        verbs = r"spend|pay|for|costs?:?|(give|hand|offer)( \w+){0,2}"
        named = re.search(rf"\b({verbs}) ({'|'.join(sums)}) {stem}", words, re.IGNORECASE)
        return bool(named or _PAYING.match(words))


def purchases(ledger: Ledger, body: g.Block) -> Iterator[Purchase]:
    """The test is the option's condition, or that of an `if` directly inside it."""
    pending: list[tuple[g.Block, tuple[tuple[g.Block, int], ...]]] = [(body, ())]
    for block, outer in pending:  # grows as it goes
        for index, line in enumerate(block):
            if not (owners := block_owners(line)):
                continue
            path = (*outer, (block, index))
            pending += [(owner.body, path) for owner in owners]
            if type(line) is g.Choice:
                for option in line.options:
                    for price, inside in _tests(ledger, option):
                        around = tuple(x for b, at in path for x in (*b[:at], *b[at + 1 :]))
                        gives = any(_gives(ledger, each, price.field) for each in inside)
                        is_paid = gives and price.field in ledger.lowered(inside, depth=1)
                        yield Purchase(line, option, price, inside, around, gives, is_paid)


def _tests(ledger: Ledger, option: g.Option) -> Iterator[tuple[Minimum, g.Block]]:
    tests = [(option.condition, option.body)] if option.condition else []
    for line in option.body:
        if type(line) is g.If:
            tests.append((line.branches[0].condition or g.Constant(True), line.branches[0].body))
    for condition, body in tests:
        for price in ledger.minimums(condition):
            if price.amount is None or price.amount > 0:
                yield price, body


def _gives(ledger: Ledger, line: g.Statement, price: str) -> bool:
    if type(line) is g.Assign:
        return field_of(line.target) not in ("", price) and not may_lower(line)
    if type(line) is g.Do:
        return price not in ledger.lowered(line, depth=1)
    return type(line) is g.End and line.ending == "completed"
