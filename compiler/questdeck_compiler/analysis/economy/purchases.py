"""Options that ask for a least amount of something, and whether they take it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from questdeck_compiler.analysis.blocks import block_owners
from questdeck_compiler.analysis.economy.ledger import Ledger, Minimum, field_of, may_lower
from questdeck_runtime.graph import nodes as g


class Purchase(NamedTuple):
    choice: g.Choice
    option: g.Option
    price: Minimum
    body: g.Block  # what runs once the test has passed
    around: g.Block  # the lines before and after the choice, in each block that it stands in
    gives: bool  # whether `body` does more than tell, move on and take
    is_paid: bool  # whether `body` gives, and takes some of the price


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
