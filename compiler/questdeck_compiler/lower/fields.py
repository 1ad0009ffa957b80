"""Declarations of fields, flags, counters and zones, and the types they are written with."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from questdeck_compiler import types
from questdeck_compiler.lower import properties
from questdeck_compiler.lower.context import Typed
from questdeck_compiler.lower.scope import Scope
from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_runtime.graph import nodes as g

# A billion either way: ample for money or points, and exact in every JSON reader.
WIDEST_BOUND = 1_000_000_000
FIELD_LINES = (
    syntax.PrintedField,
    syntax.Flags,
    syntax.Counter,
    syntax.Variable,
    syntax.ValueField,
    syntax.Zone,
)
_LIKE_A_NUMBER = re.compile(r"\d|d[0-9]+(-|$)")


def type_of(scope: Scope, node: syntax.Node) -> g.Type:
    match node:
        case syntax.FlagType():
            return types.FLAG
        case syntax.WordType():
            return word_type(scope, node.words)
        case syntax.MarkedType():
            message = "Only a card's own `number` field can have marks after `or`."
            scope.report.error(
                "type", node.span, message, 'Write it like `cost: number or X, "-"`.'
            )
            return types.UNKNOWN
        case syntax.WrappedType():
            inner = type_of(scope, node.inner)
            if node.sign == "optional":
                return inner
            return g.Type("list" if node.sign == "list of" else "zone", item=inner)
    assert isinstance(node, syntax.NamedType)
    name = node.name.text
    plain = {"number": types.NUMBER, "text": types.TEXT}
    known = {"thing": types.THING, "condition": types.CONDITION} if scope.has_rules else {}
    known |= scope.word_sets | {kind: types.thing(key) for kind, key in scope.kinds.items()} | plain
    if name not in known:
        fix = "A type is `number`, `text`, `yes or no`, `one of a, b`, or a kind's name."
        scope.report.unknown(node.span, name, f"No kind or type is called `{name}`.", known, fix)
    return known.get(name, types.UNKNOWN)


def story_type(scope: Scope, node: syntax.Node, stands_alone: bool) -> g.Type:
    """For a story's variable or a scene's value. Its words stay the story's own."""
    if isinstance(node, syntax.WordType):
        return word_type(scope, node.words, is_shared=False)
    is_plain = isinstance(node, syntax.NamedType) and node.name.text in ("number", "text")
    if stands_alone and not (is_plain or isinstance(node, syntax.FlagType)):
        message = "A story that stands alone has no values of this type."
        fix = "Its types are `number`, `text`, `yes or no` and `one of a, b`."
        scope.report.error("type", node.span, message, fix)
        return types.UNKNOWN
    return type_of(scope, node)


def word_type(scope: Scope, words: tuple[syntax.Label, ...], is_shared: bool = True) -> g.Type:
    seen: dict[str, syntax.Label] = {}
    for word in words:
        if seen.setdefault(word.text, word) is not word:
            scope.report.duplicate(word.span, f"The word `{word.text}`", seen[word.text].span)
    for text in seen if is_shared else ():
        scope.words[text] = tuple(dict.fromkeys((*scope.words.get(text, ()), *seen)))
    return g.Type("word", words=tuple(seen))


def declared(
    scope: Scope, line: syntax.Line, constants: Mapping[str, Typed] | None = None
) -> Iterator[g.Field]:
    """Each with its name as its id. A `value` gets its formula later, once all names are known."""
    match line:
        case syntax.Flags():
            for flag in line.names:
                check_variable_name(scope, flag)
                yield _field(flag, "state", types.FLAG, g.Constant(False))
        case syntax.Counter():
            yield _counter(scope, line, constants or {})
        case syntax.PrintedField() | syntax.Variable():
            yield _typed(scope, line)
        case syntax.ValueField():
            is_flag = isinstance(line.value, syntax.Name) and line.value.text in ("yes", "no")
            guess = types.FLAG if is_flag or isinstance(line.value, syntax.Truth) else types.NUMBER
            low, high = bounds(scope, line.bounds) if line.bounds else (None, None)
            stated = type_of(scope, line.type) if line.type else guess
            yield _field(line.name, "value", stated, None, low=low, high=high)
        case syntax.Zone():
            item = type_of(scope, syntax.NamedType(line.kind.span, line.kind))
            if not scope.fits(item, types.THING):
                scope.report.error("type", line.kind.span, "A zone holds cards.", "Name a kind.")
            zone, seen = g.Type("zone", item=item), line.secrecy or "public"
            yield _field(line.name, "zone", zone, None, visibility=seen, in_play=bool(line.in_play))


def _field(
    name: syntax.Label, role: Any, of: g.Type, initial: g.Expression | None, **more: Any
) -> g.Field:
    return g.Field(name.span, name.text, name.text, role, of, initial, **more)


def check_variable_name(scope: Scope, name: syntax.Label) -> None:
    if _LIKE_A_NUMBER.match(name.text):
        message = f"`{name.text}` starts like a number or a die, so it cannot name a variable."
        scope.report.error("syntax", name.span, message, "Start the name with a word.")
        scope.report.doubtful.add(name.text)


def amount(scope: Scope, node: syntax.Amount, constants: Mapping[str, Typed], instead: int) -> int:
    """A number, or a constant's. After a fault it is `instead`."""
    if not isinstance(node, syntax.Name):
        return properties.whole(node)
    numbers = {
        name: each.value.value
        for name, each in constants.items()
        if isinstance(each.value, g.Constant) and type(each.value.value) is int
    }
    if node.text not in numbers:
        fix = f"Write a number, or put `constant {node.text} = 5` under the `story` line."
        message = f"No constant number is called `{node.text}`."
        scope.report.unknown(node.span, node.text, message, numbers, fix)
    return numbers.get(node.text, instead)


def bounds(
    scope: Scope, node: syntax.Bounds | syntax.Counter, constants: Mapping[str, Typed] | None = None
) -> tuple[int, int]:
    low = amount(scope, node.low, constants or {}, -WIDEST_BOUND)
    high = amount(scope, node.high, constants or {}, WIDEST_BOUND)
    if max(abs(low), abs(high)) > WIDEST_BOUND:
        message = f"A counter's bounds may be {WIDEST_BOUND:,} either side of 0 at most."
        scope.report.error("limit", node.span, message, "Use a narrower range.")
    elif low > high:
        message = f"No number lies from {low} up to {high}."
        fix = f"Put the lower bound first: `from {high} to {low}`."
        scope.report.error("type", node.low.span, message, fix)
    return min(low, high), max(low, high)


def _counter(scope: Scope, line: syntax.Counter, constants: Mapping[str, Typed]) -> g.Field:
    check_variable_name(scope, line.name)
    low, high = bounds(scope, line, constants)
    stated = amount(scope, line.start, constants, low) if line.start else low
    start = min(max(stated, low), high)
    if line.start and start != stated:
        message = f"{stated} is outside {low} to {high}, so `{line.name.text}` starts at {start}."
        fix = "Widen the bounds, or start within them."
        scope.report.diagnostics.append(
            Diagnostic.warning("clamped-start", line.start.span, message, fix)
        )
    return _field(line.name, "state", types.NUMBER, g.Constant(start), low=low, high=high)


def _marked(line: syntax.PrintedField | syntax.Variable) -> g.Type | None:
    node = line.type
    if isinstance(node, syntax.WrappedType) and node.sign == "optional":
        node = node.inner
    if isinstance(line, syntax.PrintedField) and isinstance(node, syntax.MarkedType):
        marks = tuple(dict.fromkeys(mark.text for mark in node.marks))
        return g.Type("number", words=marks) if node.name.text == "number" else None
    return None


def _typed(scope: Scope, line: syntax.PrintedField | syntax.Variable) -> g.Field:
    of = _marked(line) or type_of(scope, line.type)
    default = line.default and properties.value(scope, line.default, of, line.name.text)
    if isinstance(line, syntax.Variable):
        blank = {"number": g.Constant(0), "flag": g.Constant(False)}.get(of.name)
        role = "setting" if line.sign == "setting" else "state"
        return _field(line.name, role, of, default or blank, visibility=line.secrecy or "public")
    if line.name.text == "copies" and of not in (types.NUMBER, types.UNKNOWN):
        message = "`copies` says how many of a card there are, so it must be a plain number."
        fix = "Write `copies: number`, or give this field another name."
        scope.report.error("type", line.type.span, message, fix)
        of, default = types.UNKNOWN, g.Constant(1)
    elif line.name.text == "copies" and default:
        properties.check_copies(scope, [g.Property(line.span, "copies", default)])
    optional = isinstance(line.type, syntax.WrappedType)
    return _field(line.name, "printed", of, default or None, required=not (default or optional))


def story_variable(scope: Scope, line: syntax.Variable, stands_alone: bool) -> g.Field:
    """It starts at its `=` value; or else as `no`, an empty text, or the first of its words."""
    name = line.name.text
    check_variable_name(scope, line.name)
    of = story_type(scope, line.type, stands_alone)
    if line.secrecy or line.sign != "variable":
        message = f"A story cannot have a `{line.secrecy or line.sign}` of its own."
        scope.report.error("syntax", line.span, message, "Start the line with `variable`.")
    elif of.name not in ("word", "text", "flag", "any"):
        message = "A story's variable holds `text`, `yes or no`, or `one of` some words."
        fix = f"For a number, write `counter {name} from 0 to 9`."
        scope.report.error("type", line.type.span, message, fix)
        of = types.UNKNOWN
    blank = g.Constant(False if of == types.FLAG else next(iter(of.words), ""))
    start = properties.value(scope, line.default, of, name) if line.default else blank
    return _field(line.name, "state", of, start)
