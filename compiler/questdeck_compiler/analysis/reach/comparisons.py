"""Words for a comparison or a check that always comes out the same way."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from questdeck_compiler.analysis import ranges as r
from questdeck_compiler.analysis.reach.atoms import NO, NOTHING, YES
from questdeck_compiler.analysis.reach.facts import Locals
from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.pieces import plain
from questdeck_runtime.graph import nodes as g

if TYPE_CHECKING:
    from questdeck_compiler.analysis.reach.questions import Questions

_MOST_LISTED = 4


def parts_of(condition: g.Expression) -> Iterator[g.Expression]:
    """The simple conditions that `and`, `or` and `not` put together."""
    pending = [condition]
    while pending:
        match node := pending.pop():
            case g.Unary("not", operand):
                pending.append(operand)
            case g.Binary("and" | "or", left, right):
                pending += (right, left)
            case _:
                yield node


def why_settled(questions: Questions, test: g.Expression, names: Locals, who: str = "") -> str:
    """A sentence, or nothing. `who` is whoever may make a check."""
    if questions.answer(test, names) not in (YES, NO):
        return ""
    match test:
        case g.Call(name) if not questions.atoms.edition.procedures[name][-1].pure:
            return _totals(questions.last_total(test, names), who)
        case g.Binary(operator, left, right) if operator in r.COMPARISONS:
            if isinstance(left, g.Constant | g.Named):
                left, right = right, left
            return _extent(questions, left, right, names)
        case g.Builtin("contains", (item, g.Items() as items)):
            return _extent(questions, item, items, names)
    return ""


def _totals(total: r.Range, who: str) -> str:
    ends = zip(("worst", "best"), r.ends(total or r.ANYTHING), strict=True)
    totals = [f"the {word} total is {end}" for word, end in ends if abs(end) < r.FAR]
    opening = f"For {who}, with" if who else "With"
    return f"{opening} all that the game can give, {' and '.join(totals)}." if totals else ""


def _extent(questions: Questions, node: g.Expression, other: g.Expression, names: Locals) -> str:
    atoms, values = questions.atoms, questions.answer(node, names)
    say = Phrasing(atoms.edition)
    subject = plain(say.of(node))
    wanted = atoms.numbers.range(questions.answer(other, names))
    if (numbers := atoms.numbers.range(values)) and wanted:
        low, high = r.ends(numbers)
        if low == high:
            return f"In every play, {subject} is {low}."
        if high <= wanted[0][0]:
            return f"With all that the game can give, {subject} is {high} at most."
        return f"In every play, {subject} is at least {low}." if low >= wanted[-1][1] else ""
    if values & ~(atoms.words | atoms.all_things | NOTHING) or values.bit_count() > _MOST_LISTED:
        return f"Nothing ever makes {subject} {plain(say.of(other))}."
    held = sorted(f"`{word}`" for word in atoms.meanings(values & atoms.words))
    cards = map(atoms.edition.cards.get, atoms.meanings(values & atoms.all_things))
    held += sorted({card.title or card.id if card else "someone" for card in cards})
    held += ["nothing"] if values & NOTHING else []
    return f"In every play, {subject} can only be {' or '.join(held)}."
