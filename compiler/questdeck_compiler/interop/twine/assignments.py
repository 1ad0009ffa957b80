"""Twine's assignments, as statements."""

from __future__ import annotations

from collections.abc import Callable

from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine import values as v
from questdeck_compiler.interop.twine.conditions import GIVEN
from questdeck_compiler.interop.twine.drafts import GUESS, Draft, string
from questdeck_compiler.interop.twine.lines import placed
from questdeck_compiler.interop.twine.prose import template
from questdeck_compiler.interop.twine.remarks import UNCOUNTED

Decide = Callable[[v.Value, p.Place, list[str]], v.Value]


def assignment(piece: p.Set, draft: Draft, decide: Decide) -> list[str]:
    """`decide` gives a test, and adds the lines that must come before it."""
    key, value, lines = piece.name, piece.value, list[str]()
    if (sort := draft.sorts.get(key)) is None:
        draft.lost.setdefault(key, piece.at)
        return draft.comment(piece.at, is_lost=True)
    name, is_set = draft.name(key), v.const(value != v.UNSET)
    if sort == "flag":
        lines.append(_flag(name, decide(value, piece.at, lines), draft))
        if isinstance(value, v.Var) and key in draft.test.asked and value.name in draft.test.asked:
            return [*lines, f"{draft.name(key + GIVEN)} = {draft.name(value.name + GIVEN)}"]
    elif sort == "choice":
        lines += _choice(piece, draft, decide)
    elif sort == "text":
        words = None if value == v.UNSET else template(value, draft)
        lines.append(f"{name} = {draft.code(key, v.UNSET) if words is None else string(words)}")
    elif number := draft.test.number(v.ZERO if value == v.UNSET else value):
        lines.append(_number(key, number, draft))
        if key in draft.test.asked and (
            given := v.op("and", is_set, draft.test.given(value))
        ) != v.Var(key + GIVEN):
            lines.append(_flag(draft.name(key + GIVEN), given, draft))
        return lines
    else:
        guess = placed(f"{GUESS}: it stays as it was", piece.at, is_own=False)
        return [*draft.comment(piece.at, UNCOUNTED), guess]
    if key in draft.test.asked:
        lines.append(_flag(draft.name(key + GIVEN), is_set, draft))
    return lines


def _flag(name: str, test: v.Value, draft: Draft) -> str:
    if isinstance(test, v.Const):
        return f"{'set' if test.value else 'clear'} {name}"
    return f"{name} = {draft.write(test)}"


def _number(key: str, value: v.Value, draft: Draft) -> str:
    match value:
        case v.Op("clamp", [inner, v.Const(low), v.Const(high)]) if (
            low,
            high,
        ) == draft.bounds.ranges[key]:
            value = inner  # The counter does that itself.
    match value:
        case v.Op("+" | "-" as sign, [v.Var(own), amount]) if own == key:
            return f"{draft.name(key)} {sign}= {draft.write(amount)}"
    return f"{draft.name(key)} = {draft.write(value)}"


def _choice(piece: p.Set, draft: Draft, decide: Decide) -> list[str]:
    key, value, name = piece.name, piece.value, draft.name(piece.name)
    cases = draft.variables.values(value) or [v.UNSET]
    if isinstance(value, v.Var):
        cases = draft.test.domain(value.name) or cases
        if draft.sorts.get(value.name) == "choice" and all(
            draft.code(key, each) == draft.code(value.name, each) for each in cases
        ):
            return [f"{name} = {draft.name(value.name)}"]
    lines, chain = list[str](), list[str]()
    for each in cases[:-1]:
        test = decide(v.op("==", value, each), piece.at, lines)
        chain += [
            f"{'elif' if chain else 'if'} {draft.write(test)}",
            f"  {name} = {draft.code(key, each)}",
        ]
    last = f"{name} = {draft.code(key, cases[-1])}"
    return [*lines, *chain, "else", f"  {last}"] if chain else [last]
