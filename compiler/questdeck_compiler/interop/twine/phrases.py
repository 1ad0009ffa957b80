"""What the story formats' own functions, methods and macros give. Any other gives `UNKNOWN`."""

from __future__ import annotations

import re

from questdeck_compiler.interop.twine import values as v
from questdeck_compiler.interop.twine.values import UNKNOWN, Const, Op, Value, Var, const, op

STYLE = re.compile(
    r"(text)?(colou?r|style|size|rotate.?|indent)|font|align|css|bg|background|b[4o]r(der)?.*"
    r"|t8n.*|transition.*|box|floatbox|opacity|hoverstyle|(char|line|link)style|collapse"
    r"|cornerradius|button|verbatim"
)
_HISTORY, _CHANCE, _SAVES = Op("history"), Op("chance"), Op("global", (const("Save"),))
_CASINGS = {
    "toUpperCase": "upper",
    "toLowerCase": "lower",
    "toUpperFirst": "capital",
    "trim": "trim",
    "uppercase": "upper",
    "lowercase": "lower",
    "upperfirst": "capital",
}
_CHANGES = {
    **dict.fromkeys(("push", "unshift"), "with"),
    **dict.fromkeys(("pushUnique", "unshiftUnique", "add"), "once"),
    **dict.fromkeys(("delete", "deleteAll"), "without"),
}
_LOOKUPS: dict[str, Value] = {
    "State.passage": v.HERE,
    "passage.name": v.HERE,
    "passage.from": v.PREVIOUS,
    "passage.visits": Op("visits", (v.HERE,)),
    "random.coinFlip": Op("either", (v.TRUE, v.FALSE)),
}


def _global(value: Value) -> str:
    return v.text_of((v.items_of(value, "global") or [UNKNOWN])[0]) or ""


def _visited(name: Value) -> Value:
    return op(">", Op("visits", (name,)), v.ZERO)


def _now(name: Value) -> Value:
    """The visit that is under way, which Harlowe's history does not have yet."""
    return op("if", op("==", name, v.HERE), v.ONE, v.ZERO)


def attribute(value: Value, name: str) -> Value:
    if owner := _global(value):
        path = f"{owner}.{name}"
        if owner in ("State.variables", "State.temporary"):
            return Var(("$" if owner == "State.variables" else "_") + name)
        if die := re.fullmatch(r"random\.d(4|5|6|8|10|12|20|25|50|100|1000)", path):
            return Op("random", (v.ONE, const(int(die[1]))))
        return value if value == _SAVES else _LOOKUPS.get(path, Op("global", (const(path),)))
    if passage := v.items_of(value, "passage"):
        return passage[0] if name == "name" else Op(name.replace("text", "source"), passage)
    return op("length", value) if name == "length" else op("get", value, const(name))


def method(value: Value, name: str, arguments: list[Value]) -> Value:
    if value == _SAVES:
        return v.FALSE  # as in a first play
    match _global(value), name, arguments:
        case "Math", "random", []:
            return _CHANCE
        case "Math", _, _:
            return _sum(name, arguments)
        case "Story", "get", [passage]:
            return Op("passage", (passage,))
        case ("trail", "includes", [passage]) | ("State", "hasPlayed", [passage]):
            return _visited(passage)
        case _, "processText", [] if passage_of := v.items_of(value, "passage"):
            return Op("source", passage_of)
        case "", "includes" | "contains" | "has", [item] if value == _HISTORY:
            return op(">", Op("visits", (item,)), _now(item))
        case "", "last", [] if value == _HISTORY:
            return v.PREVIOUS
        case "", "includes" | "contains" | "has", [item]:
            return op("has", value, item)
        case "", "includesAny" | "includesAll", _:
            items = [x for each in arguments for x in v.items_of(each) or [each]][:40]
            joined = v.any_of if name == "includesAny" else v.all_of
            return joined(op("has", value, each) for each in items)
        case "", "concat", [Var() | Op("list") as more]:
            return op("+", value, more)
        case "", "count" | "join" | "indexOf", [argument]:
            return Op(name, (value, argument))
        case "", "random", []:
            return op("pick", value)
        case "", "replace", [Op("everywhere", [old]), new]:
            return op("replace", value, old, new)
        case "", _, [] if name in _CASINGS:
            return op(_CASINGS[name], value)
        case "", _, _ if name in _CHANGES:
            return Op(_CHANGES[name], (value, op("list", *arguments)))
    return UNKNOWN


def call(name: str, arguments: list[Value]) -> Value:
    match name, arguments:
        case "random", [high]:
            return Op("random", (v.ZERO, high))
        case "random", [_, _]:
            return Op("random", tuple(arguments))
        case "either", [Var() as items]:
            return op("pick", items)
        case "either", [_, *_]:
            return op("either", *arguments)
        case "visited" | "tags", [] | [_]:
            return Op("visits" if name == "visited" else name, tuple(arguments) or (v.HERE,))
        case "hasVisited", [_, *_]:
            return v.all_of(map(_visited, arguments[:40]))
        case "visited", _:
            return _sum("min", [Op("visits", (each,)) for each in arguments])
        case "passage" | "previous", []:
            return v.HERE if name == "passage" else v.PREVIOUS
        case "prompt", [_, *rest]:
            return Op("typed", (rest[0] if rest else v.EMPTY,))
        case "String", [value]:
            return op("+", v.EMPTY, value)
        case "clone", [Const() | Op() as value]:
            return value
    return UNKNOWN


def harlowe_macro(name: str, arguments: list[Value]) -> Value:
    match name, arguments:
        case "a" | "array" | "ds" | "dataset", _:
            return op("list", *arguments)
        case "dm" | "datamap", _:
            return Op("map", tuple(arguments))
        case "savedgames", []:
            return Op("map")  # as in a first play
        case "either", [Op("spread", [items])]:
            return op("pick", items)
        case "either" | "random" | "prompt", _:
            return call(name, arguments)
        case "history", []:
            return _HISTORY
        case "passage", [] | [_]:
            return Op("passage", tuple(arguments) or (v.HERE,))
        case "visited", [passage]:
            return _visited(passage)
        case "str" | "string" | "text", _:
            return v.joined("+", v.EMPTY, arguments[:40])
        case "cond", [test, one, *rest] if 0 < len(rest) < 40:
            return op("if", test, one, harlowe_macro(name, rest) if rest[1:] else rest[0])
        case "count", [items, item]:
            if items == _HISTORY:
                return op("-", Op("visits", (item,)), _now(item))
            return Op("count", (items, item))
        case "range", [Const(int(low)), Const(int(high))] if 0 <= high - low < 100:
            return Op("list", tuple(map(const, range(low, high + 1))))
        case _, [value] if name in _CASINGS:
            return op(_CASINGS[name], value)
    return v.TRUE if STYLE.fullmatch(name) else _sum(name, arguments)


def _sum(name: str, arguments: list[Value]) -> Value:
    match name, arguments:
        case "floor" | "trunc", [Op("*", [Op("chance"), sides] | [sides, Op("chance")])]:
            return Op("random", (v.ZERO, op("-", sides, v.ONE)))
        case "floor" | "ceil", [Op("/", [top, bottom])]:
            return op("down" if name == "floor" else "up", top, bottom)
        case "round", [Op("/", [top, Const(int(bottom))])] if bottom > 0:
            return op("down", op("+", op("*", top, const(2)), const(bottom)), const(2 * bottom))
        case "floor" | "ceil" | "round" | "trunc", [value]:
            return value
        case "abs", [value] if not v.holds(value, "random", "either"):
            return op("max", value, op("-", v.ZERO, value))
        case "min" | "max", [_, *_] if len(arguments) < 5:
            return v.joined(name, arguments[0], arguments[1:])
        case ("clamp", [_, _, _]) | ("modulo", [_, _]):
            return op(name, *arguments)
    return UNKNOWN
