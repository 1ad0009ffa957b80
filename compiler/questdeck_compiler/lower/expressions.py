"""Types an expression and lowers it.

`chance` says whether dice, and actions that roll or ask, may stand here.
"""

from __future__ import annotations

from typing import Any

from questdeck_compiler import types
from questdeck_compiler.lower import names, phrases
from questdeck_compiler.lower.context import FAULTY, Context, Resolved, Typed
from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Span
from questdeck_dsl.templates import template_of
from questdeck_runtime.graph import nodes as g

# No table has dice for more, and the analysis must add up every total.
MOST_DICE = 100
MOST_SIDES = 1000

_CORE = (syntax.Name, syntax.Number, syntax.Truth, syntax.Dice, syntax.Group, syntax.String)
_CORE_NODES = frozenset({*_CORE, syntax.Unary, syntax.Binary})


def lower(context: Context, node: syntax.Node, want: g.Type, chance: bool = False) -> g.Expression:
    return fitted(context, infer(context, node, want, chance), want, node.span).value


def condition_of(context: Context, node: syntax.Node | None) -> g.Expression | None:
    return None if node is None else lower(context, node, types.FLAG)


def checked(
    context: Context, node: syntax.Node, want: g.Type, chance: bool = False, single: bool = False
) -> Typed:
    """With `single`, one item will do where a list is wanted."""
    return fitted(context, infer(context, node, want, chance), want, node.span, single)


def converted(context: Context, found: Typed, want: g.Type, single: bool) -> Typed | None:
    fits = context.scope.fits
    if want.name == "list" and found.type.name == "zone":
        found = Typed(
            g.Builtin("contents", (found.value,)), types.list_of(types.item_of(found.type))
        )
    elif want.name == "list" and single and found.type.name not in ("list", "any"):
        item = types.UNKNOWN if found.type == types.NOTHING else found.type
        found = Typed(g.Builtin("just", (found.value,)), types.list_of(item))
    return found if fits(found.type, want) else None


def fitted(context: Context, found: Typed, want: g.Type, span: Span, single: bool = False) -> Typed:
    result = found if found.type is want else converted(context, found, want, single)
    if result is not None:
        return result
    text, fix = context.report.quote(span), ""
    if (found.type, want) == (types.NUMBER, types.FLAG):
        fix = f"Compare it with something, as in `{text} > 0`."
    elif (found.type, want) == (types.FLAG, types.NUMBER):
        fix = f"Flags and numbers do not mix. Test it on a line of its own: `if {text}`."
    elif want == types.FLAG and found.type.name in ("list", "zone"):
        fix = f"Ask something about it, as in `{text} is not empty`."
    elif want == types.FLAG and found.type.name == "thing":
        fix = f"Ask something about it, as in `{text} is not nothing`."
    elif want == types.NUMBER and found.type.name in ("list", "zone"):
        fix = f"For how many it holds, write `count of {text}`."
    elif want.name == "zone" and found.type.name == "thing":
        fields = context.scope.fields_of(found.type.kind).values()
        whose = "your" if text == g.YOU else f"{text}'s"
        zones = [f"`{whose} {field.name}`" for field in fields if field.role == "zone"]
        fix = f"Say which zone: {', '.join(zones)}." if zones else ""
    elif want == types.ANY_LIST and found.type in (types.FLAG, types.NUMBER) and " " in text:
        fix = "`where` takes all that stands before it. Add brackets: `any (… where …)`."
    have, needed = types.described(found.type), types.described(want)
    message = f"`{text}` is {have}, but {needed} is needed here."
    return context.fault("type", span, message, fix or f"Put {needed} in its place.")


def infer(
    context: Context, node: syntax.Node, want: g.Type | None = None, chance: bool = False
) -> Typed:
    """`want` only helps to choose among the meanings of a word or phrase."""
    if context.core_only and type(node) not in _CORE_NODES:
        return phrases.report_outside_core(context, node)
    if type(node) is syntax.Name:  # The commonest two go first, since `match` is slow.
        found = _name(context, node, want, chance)
        if context.report.listener:
            context.report.listener.name(context, node, found)
        return found
    if type(node) is syntax.Binary:
        return _binary(context, node, chance)
    match node:
        case syntax.Number():
            if want is not None and node.text in want.words:
                return Typed(g.Constant(node.text), want)
            return Typed(g.Constant(int(node.text)), types.NUMBER)
        case syntax.Negative():
            return Typed(g.Constant(-int(node.number.text)), types.NUMBER)
        case syntax.Truth():
            return Typed(g.Constant(node.sign == "true"), types.FLAG)
        case syntax.Dice():
            return _dice(context, node, chance)
        case Resolved():
            return node.typed
        case syntax.Group():
            return infer(context, node.inner, want, chance)
        case syntax.Unary():
            needed = types.FLAG if node.sign == "not" else types.NUMBER
            operand = lower(context, node.operand, needed, chance)
            return Typed(g.Unary("not" if node.sign == "not" else "-", operand), needed)
        case syntax.String():
            return _string(context, node)
        case syntax.Member():
            return names.member(context, infer(context, node.owner, types.THING, chance), node.name)
        case syntax.PronounMember() if phrases.is_phrase(context, node):
            return phrases.value_of(context, (node,), want, chance)
        case syntax.PronounMember():
            owner = syntax.Name(node.span, g.YOU if node.sign == "your" else "it")
            return names.member(context, infer(context, owner), node.name)
        case syntax.Phrase():
            return phrases.value_of(context, node.terms, want, chance)
        case syntax.ListOf():
            items = _alike(context, node.items, want.item if want else None, chance)
            return Typed(g.Items(tuple(items[0])), types.list_of(items[1]))
        case syntax.Conditional():
            condition = lower(context, node.condition, types.FLAG)
            values, shared = _alike(context, (node.then, node.otherwise), want, False)
            return Typed(g.Builtin("either", (condition, *values)), shared)
        case syntax.Filter():
            binding = syntax.Binding(
                node.span, syntax.Name(node.span, "it"), node.source, node.condition
            )
            return each(context, binding, None, chance)
        case syntax.Mapping():
            return each(context, node.binding, node.value, chance)
    raise AssertionError(node)


def _name(context: Context, node: syntax.Name, want: g.Type | None, chance: bool) -> Typed:
    if context.core_only and (variable := names.story_variable(context, node.text)):
        return variable  # There is no other meaning to weigh it against.
    first = None
    for meaning in names.meanings(context, node.text):
        if want is None or converted(context, meaning, want, True):
            return meaning
        first = first or meaning
    if not context.core_only and phrases.is_phrase(context, node):
        return phrases.value_of(context, (node,), want, chance)
    return first or names.report_unknown(context, node, want)


def _dice(context: Context, node: syntax.Dice, chance: bool) -> Typed:
    if not chance:
        fix = "Roll it in a `check`, or first put it in a counter: `luck = d6`."
        if context.pure:
            fix = "A definition never rolls. Make it an `action`."
        elif not context.core_only:
            fix = "Roll it in a `check`, or on a line before: `let roll = d6`."
        return context.fault("type", node.span, "Dice cannot be rolled here.", fix)
    if node.count < 1 or node.sides < 1:
        message = "A roll needs at least one die, and a die at least one side."
        return context.fault("type", node.span, message, "Write something like `d6` or `2d4`.")
    if node.count > MOST_DICE or node.sides > MOST_SIDES:
        message = f"A roll may have {MOST_DICE} dice of {MOST_SIDES:,} sides at most."
        return context.fault("limit", node.span, message, "Roll fewer or smaller dice.")
    return Typed(g.Dice(node.count, node.sides), types.NUMBER)


def _string(context: Context, node: syntax.String) -> Typed:
    if context.core_only:
        message = "A story's values are flags and numbers, and this is text."
        return context.fault("type", node.span, message, "A name is written without quotes.")
    if "{" not in node.text:
        return Typed(g.Constant(node.text), types.TEXT)
    return Typed(text(context, template_of(node)), types.TEXT)


def _binary(context: Context, node: syntax.Binary, chance: bool) -> Typed:
    sign: Any = node.sign
    if sign in ("==", "!="):
        return equality(context, node.left, sign, node.right, chance)
    operand = types.FLAG if sign in ("and", "or") else types.NUMBER
    left = infer(context, node.left, operand, chance)
    if sign in ("+", "-") and left.type.name in ("list", "zone"):
        return combined(context, fitted(context, left, types.ANY_LIST, node.span), sign, node.right)
    if type(node.left) is syntax.Phrase and left.type == types.FLAG and sign in ("+", "-", "*"):
        last = node.left.terms[-1].span._replace(end=node.span.end)
        fix = f"A sum inside a phrase needs brackets: `({context.report.quote(last)})`."
        return context.fault("type", last, f"The phrase stops before this `{sign}`.", fix)
    first = fitted(context, left, operand, node.left.span).value
    if not context.scope.fits(left.type, operand):  # One slip, even if both sides share it.
        infer(context, node.right, operand, chance)
        return FAULTY
    result = types.NUMBER if sign in ("+", "-", "*") else types.FLAG
    return Typed(g.Binary(sign, first, lower(context, node.right, operand, chance)), result)


def combined(context: Context, left: Typed, sign: str, right: syntax.Node) -> Typed:
    """A list with more items, or without some."""
    found = infer(context, right, left.type)
    other = fitted(context, found, types.ANY_LIST, right.span, single=True)
    shared = context.scope.common(left.type, other.type)
    if shared is None:
        return fitted(context, other, left.type, right.span)
    name = "joined" if sign == "+" else "without"
    return Typed(g.Builtin(name, (left.value, other.value)), shared if sign == "+" else left.type)


def equality(
    context: Context, left: syntax.Node, sign: Any, right: syntax.Node, chance: bool
) -> Typed:
    one = infer(context, left, None, chance)
    other = infer(context, right, one.type, chance)
    optional = other.type == types.NOTHING and one.type.name != "list"
    if not optional and not context.scope.fits(one.type, other.type):
        other = fitted(context, other, one.type, right.span)
    return Typed(g.Binary(sign, one.value, other.value), types.FLAG)


def _alike(
    context: Context, nodes: tuple[syntax.Node, ...], want: g.Type | None, chance: bool
) -> tuple[list[g.Expression], g.Type]:
    values, shared = [], types.UNKNOWN
    for node in nodes:
        found = infer(context, node, want, chance)
        if want is not None and want.name == "list":
            found = converted(context, found, want, False) or found
        wider = context.scope.common(shared, found.type)
        values.append(found.value if wider else fitted(context, found, shared, node.span).value)
        shared = wider or shared
    return values, shared


def each(
    context: Context, binding: syntax.Binding, value: syntax.Node | None, chance: bool = False
) -> Typed:
    """The items of a list that meet the binding's condition, or a value for each of them."""
    source, name = checked(context, binding.source, types.ANY_LIST, chance), binding.name.text
    if binding.condition is None and value is None:
        return source
    with context.nested(**{name: types.item_of(source.type)}):
        test = condition_of(context, binding.condition)
        result = infer(context, value or binding.name)
    if source is FAULTY:
        return FAULTY
    return Typed(g.Each(name, source.value, test, result.value), types.list_of(result.type))


def text(context: Context, *lines: syntax.Template) -> g.Text:
    """Several lines make one paragraph."""
    if len(lines) == 1 and len(lines[0].parts) == 1 and isinstance(only := lines[0].parts[0], str):
        return g.Text(lines[0].source, (only,))
    parts: list[str | g.Plural | g.Expression] = []
    for index, line in enumerate(lines):
        for part in (" ", *line.parts) if index else line.parts:
            if not isinstance(part, str):
                parts.append(_shown(context, part))
            elif parts and isinstance(parts[-1], str):
                parts[-1] += part
            else:
                parts.append(part)
    return g.Text(" ".join([line.source for line in lines]), tuple(parts))


def _shown(context: Context, node: syntax.Node) -> g.Plural | g.Expression:
    if isinstance(node, syntax.Plural):
        return g.Plural(lower(context, node.count, types.NUMBER), node.forms)
    found = infer(context, node)
    if found.type.name == "zone":
        return g.Builtin("contents", (found.value,))
    if "word" in (found.type.name, types.item_of(found.type).name):
        return g.Builtin("in-words", (found.value,))
    return found.value
