"""The expressions of every story format, worked out as far as their constants allow."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from typing import Any

from msgspec import Struct

Plain = bool | int | str | None


class Const(Struct, frozen=True):
    value: Plain
    sort: type  # keeps `true` apart from 1, and `null` from `undefined`


class Var(Struct, frozen=True):
    """`$gold`, `_temporary`, or a member such as `$hero.name`."""

    name: str


class Op(Struct, frozen=True):
    """`==` is strict and `~=` is loose. A `map` has its keys and values in turn."""

    sign: str
    operands: tuple[Value, ...] = ()


Value = Const | Var | Op


def const(value: Plain) -> Const:
    return Const(value, type(value))


TRUE, FALSE, ZERO, ONE, EMPTY = const(True), const(False), const(0), const(1), const("")
UNSET, NULL, UNKNOWN = const(None), Const(None, object), Op("unknown")
HERE, PREVIOUS = Var("%passage"), Var("%previous")
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
CASINGS: dict[str, Callable[[str], str]] = {
    "upper": str.upper,
    "lower": str.lower,
    "trim": str.strip,
    "capital": lambda text: text[:1].upper() + text[1:],
}
SUMS: dict[str, Callable[..., int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "%": lambda a, b: abs(a) % abs(b) * (-1 if a < 0 else 1),
    "modulo": operator.mod,
    "down": operator.floordiv,
    "up": lambda a, b: -(-a // b),
    "min": min,
    "max": max,
    "clamp": lambda value, low, high: max(low, min(value, high)),
}
_LARGEST, _LONGEST = 10**14, 20_000


def shown(value: Const) -> str:
    if value.value is None:
        return "undefined" if value == UNSET else "null"
    return str(value.value).lower() if value.sort is bool else str(value.value)


def text_of(value: Value | None) -> str | None:
    return value.value if isinstance(value, Const) and isinstance(value.value, str) else None


def items_of(value: Value, sign: str = "list") -> tuple[Value, ...] | None:
    return value.operands if isinstance(value, Op) and value.sign == sign else None


def parts(value: Value) -> Iterator[Value]:
    waiting = [value]
    while waiting:
        yield (each := waiting.pop())
        waiting += reversed(each.operands) if isinstance(each, Op) else ()


def names_in(value: Value) -> list[str]:
    return list(dict.fromkeys(each.name for each in parts(value) if isinstance(each, Var)))


def holds(value: Value, *signs: str) -> bool:
    return any(isinstance(each, Op) and each.sign in signs for each in parts(value))


def rewritten(value: Value, change: Callable[[Value], Value]) -> Value:
    """From the inside out."""
    if isinstance(value, Op) and value.operands:
        value = op(value.sign, *(rewritten(each, change) for each in value.operands))
    return change(value)


def given(value: Value, name: str, new: Value) -> Value:
    return rewritten(value, lambda each: new if each == Var(name) else each)


def joined(sign: str, first: Value, rest: Iterable[Value]) -> Value:
    return reduce(lambda one, other: op(sign, one, other), rest, first)


def total(numbers: Sequence[Value]) -> Value:
    return joined("+", numbers[0], numbers[1:]) if numbers else ZERO


def any_of(tests: Iterable[Value]) -> Value:
    return joined("or", FALSE, tests)


def all_of(tests: Iterable[Value]) -> Value:
    return joined("and", TRUE, tests)


def member(name: str, key: Const) -> str:
    return f"{name}.{shown(key).replace('.', '·')}"


def op(sign: str, *operands: Value) -> Value:
    if (made := _logic(sign, operands) or _structure(sign, operands)) is not None:
        return made
    known = [each for each in operands if isinstance(each, Const)]
    if known and len(known) == len(operands):
        return _worked_out(sign, known) or Op(sign, operands)
    return Op(sign, operands)


def _logic(sign: str, operands: tuple[Value, ...]) -> Value | None:
    match sign, operands:
        case "not", [Const(value)]:
            return const(not value)
        case "not", [Op("not", [Op("==" | "~=" | "not" | "defined" | "has") as inner])]:
            return inner
        case "if", [Const(test), one, other]:
            return one if test else other
        case "and" | "or", [Const(value) as left, right]:
            return left if bool(value) == (sign == "or") else right
        case "and" | "or", [left, Const(bool(value)) as right]:
            return right if value == (sign == "or") else left
    return None


def _structure(sign: str, operands: tuple[Value, ...]) -> Value | None:
    match sign, operands:
        case "get" | "nth", [Op("map", pairs), Const() as key]:
            entries = zip(pairs[::2], pairs[1::2], strict=False)
            named = {shown(k): value for k, value in entries if isinstance(k, Const)}
            return named.get(shown(key), UNSET)
        case "nth", [Op("list") as items, Const(int(place))]:
            return op("get", items, const(place - (place > 0)))
        case "get", [Op("list", items) as whole, Const(int(index))] if not holds(whole, "spread"):
            return items[index] if -len(items) <= index < len(items) else UNSET
        case "get", [array, Op("index", [looped, item])] if array == looped:
            return item
        case "get", [Var(name), Const() as key]:
            return Var(member(name, key))
        case "length", [Op("list", items)] if not any(holds(x, "spread") for x in items):
            return const(len(items))
        case "has", [Op("list" | "map" as kind, items) as whole, item] if len(
            items
        ) < 100 and not holds(whole, "spread"):
            return any_of(op("==", item, each) for each in items[:: 1 + (kind == "map")])
        case "+", [Op("list", one), Op("list", other)]:
            return Op("list", one + other)
        case "pick", [Op("list", items)] if items:
            return op("either", *items)
        case "either" | "list", _ if any(items_of(x, "spread") for x in operands):
            spread = [(items_of(x, "spread") or [Op("list", (x,))])[0] for x in operands]
            lists = [items_of(each) for each in spread]
            if None not in lists:
                return Op(sign, tuple(x for each in lists for x in each or ()))
        case "either", [Op("list", items)] if items:
            return Op("either", items)
    return None


def _worked_out(sign: str, known: list[Const]) -> Const | None:
    plain: list[Any] = [each.value for each in known]
    texts = [each for each in plain if isinstance(each, str)]
    match sign, plain:
        case "==", _:
            return const(known[0] == known[1])
        case "~=", [a, b]:
            return const(a == b or (len(texts) == 1 and number_of(a) == number_of(b) is not None))
        case "defined", _:
            return const(known[0] != UNSET)
        case "+", _ if texts:
            whole = "".join(map(shown, known))
            return const(whole) if len(whole) < _LONGEST else None
        case "has", [str(text), str(part)]:
            return const(part in text)
        case "has", [None | 0, _]:
            return FALSE
        case "length", [str(text)]:
            return const(len(text))
        case "replace", [str(text), str(old), str(new)] if len(text) * len(new) < _LONGEST:
            return const(text.replace(old, new))
        case _, [text] if sign in CASINGS:
            return const(CASINGS[sign](text)) if texts else known[0]
        case _, [a, b] if sign in ORDERS:
            a, b = plain if len(texts) == 2 else map(number_of, plain)
            return const(a is not None and b is not None and ORDERS[sign](a, b))
        case _ if sign in SUMS:
            numbers = list(map(number_of, plain))
            if None in numbers or (sign in ("%", "modulo", "down", "up") and not numbers[1]):
                return UNSET
            return const(result) if abs(result := SUMS[sign](*numbers)) < _LARGEST else None
    return None


def number_of(value: Plain) -> int | None:
    """As JavaScript converts it."""
    try:
        return None if value is None else int(value or 0)
    except ValueError:
        return None
