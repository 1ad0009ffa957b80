"""Types an expression and lowers it.

`chance` says whether dice, and actions that roll or ask, may stand here.
"""

from __future__ import annotations

from typing import Any, assert_never

from questdeck_compiler import types
from questdeck_compiler.lower import counts, matching, names, phrase_advice
from questdeck_compiler.lower.context import FAULTY, Context, Resolved, Typed
from questdeck_compiler.lower.conversions import converted, equality, fitted
from questdeck_compiler.lower.phrases import PhraseResolver
from questdeck_compiler.lower.templates import TemplateReader
from questdeck_compiler.lower.vocabulary import Match, Use
from questdeck_dsl import syntax
from questdeck_dsl.faults import Fault
from questdeck_dsl.templates import template_of
from questdeck_runtime.graph import nodes as g

# The analysis lists every total of a roll, and no real game rolls more.
MOST_DICE = 100
MOST_SIDES = 1000

# What a story that stands alone may use. Anything else is refused there.
_CORE = (syntax.Name, syntax.Number, syntax.Truth, syntax.Dice, syntax.Group, syntax.String)
_CORE_NODES = frozenset(
    {*_CORE, syntax.Unary, syntax.Binary, syntax.Negative, syntax.Conditional, syntax.Phrase}
)


def lower(
    context: Context, node: syntax.Expression, want: g.Type, chance: bool = False
) -> g.Expression:
    return fitted(context, infer(context, node, want, chance), want, node.span).value


def condition_of(context: Context, node: syntax.Expression | None) -> g.Expression | None:
    return None if node is None else lower(context, node, types.FLAG)


def checked(
    context: Context,
    node: syntax.Expression,
    want: g.Type,
    chance: bool = False,
    single: bool = False,
) -> Typed:
    """With `single`, one item will do where a list is wanted."""
    return fitted(context, infer(context, node, want, chance), want, node.span, single)


def infer(
    context: Context, node: syntax.Expression, want: g.Type | None = None, chance: bool = False
) -> Typed:
    """`want` only helps to choose among the meanings of a word or phrase."""
    if context.core_only and type(node) not in _CORE_NODES:
        return phrase_advice.report_outside_core(context, node)
    match node:  # The commonest come first, because each failed case takes time.
        case syntax.Name():
            found = _name(context, node, want, chance)
            if listener := context.report.listener:
                variables = context.story.variables if context.story else {}
                listener.name(node, found.value, found.type, context.locals, variables)
            return found
        case syntax.Binary():
            return _binary(context, node, chance)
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
        case syntax.PronounMember() if matching.is_phrase(context, node):
            return PhraseResolver(context, infer).value((node,), want, chance)
        case syntax.PronounMember():
            owner = syntax.Name(node.span, g.YOU if node.sign == "your" else "it")
            return names.member(context, infer(context, owner), node.name)
        case syntax.Phrase():
            return _phrase(context, node, want, chance)
        case syntax.ListOf():
            items = _with_common_type(context, node.items, want.item if want else None, chance)
            return Typed(g.Items(tuple(items[0])), types.list_of(items[1]))
        case syntax.Conditional():
            condition = lower(context, node.condition, types.FLAG)
            values, shared = _with_common_type(context, (node.then, node.otherwise), want, False)
            return Typed(g.Builtin("either", (condition, *values)), shared)
        case syntax.Filter():
            binding = syntax.Binding(
                node.span, syntax.Name(node.span, "it"), node.source, node.condition
            )
            return each(context, binding, None, chance)
        case syntax.Mapping():
            return each(context, node.binding, node.value, chance)
        case _:
            assert_never(node)


def resolve_phrase(
    context: Context, use: Use, terms: syntax.Terms, chance: bool = True
) -> tuple[Match, Typed] | None:
    """For a phrase that makes up a statement or a `when` line. None after reporting a fault."""
    return PhraseResolver(context, infer).resolve(use, terms, None, chance)


def _name(context: Context, node: syntax.Name, want: g.Type | None, chance: bool) -> Typed:
    is_plain = context.core_only and not context.given and (want is None or not want.words)
    if is_plain and (variable := names.story_variable(context, node.text)):
        return variable  # Without a ruleset, a word can mean nothing else.
    first = None
    for meaning in names.meanings(context, node.text):
        if want is None or converted(context, meaning, want, True):
            return meaning
        first = first or meaning
    if not context.core_only and matching.is_phrase(context, node):
        return PhraseResolver(context, infer).value((node,), want, chance)
    return first or names.report_unknown(context, node, want)


def _phrase(context: Context, node: syntax.Phrase, want: g.Type | None, chance: bool) -> Typed:
    resolver = PhraseResolver(context, infer)
    if context.story and (asked := counts.question(node)):
        # A ruleset's phrase in the same words was there first, and keeps its meaning.
        is_taken = matching.has_wording(context, "value", node.terms)
        if is_taken and counts.has_subject(context, asked):
            with context.report.trial() as faults:
                resolver.value(node.terms, want, chance)
            is_taken = not faults[0]
        if not is_taken:
            return counts.answer(context, asked)
    if context.core_only and not matching.has_wording(context, "value", node.terms):
        return phrase_advice.report_outside_core(context, node)
    return resolver.value(node.terms, want, chance)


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
    if "{" not in node.text:
        return Typed(g.Constant(node.text), types.TEXT)
    if context.story is not None:
        context.story.builds_texts = True
    try:
        template = template_of(node)
    except Fault as fault:  # The parser cannot tell that this string is a value, and not a title.
        found = fault.diagnostic
        return context.fault(found.code, found.span, found.message, found.suggestion)
    return Typed(text(context, template), types.TEXT)


def _binary(context: Context, node: syntax.Binary, chance: bool) -> Typed:
    sign: Any = node.sign
    if sign in ("==", "!="):
        one = infer(context, node.left, None, chance)
        return equality(
            context, one, sign, infer(context, node.right, one.type, chance), node.right.span
        )
    operand = types.FLAG if sign in ("and", "or") else types.NUMBER
    left = infer(context, node.left, operand, chance)
    if sign in ("+", "-") and left.type.name in ("list", "zone"):
        return combined(context, fitted(context, left, types.ANY_LIST, node.span), sign, node.right)
    if type(node.left) is syntax.Phrase and left.type == types.FLAG and sign in ("+", "-", "*"):
        last = node.left.terms[-1].span._replace(end=node.span.end)
        fix = f"A sum inside a phrase needs brackets: `({context.report.quote(last)})`."
        return context.fault("type", last, f"The phrase stops before this `{sign}`.", fix)
    first = fitted(context, left, operand, node.left.span).value
    if not context.scope.fits(left.type, operand):  # Report once, even if both sides are wrong.
        infer(context, node.right, operand, chance)
        return FAULTY
    result = types.NUMBER if sign in ("+", "-", "*") else types.FLAG
    return Typed(g.Binary(sign, first, lower(context, node.right, operand, chance)), result)


def combined(context: Context, left: Typed, sign: str, right: syntax.Expression) -> Typed:
    """A list with more items, or without some."""
    found = infer(context, right, left.type)
    other = fitted(context, found, types.ANY_LIST, right.span, single=True)
    shared = context.scope.common(left.type, other.type)
    if shared is None:
        return fitted(context, other, left.type, right.span)
    name = "joined" if sign == "+" else "without"
    return Typed(g.Builtin(name, (left.value, other.value)), shared if sign == "+" else left.type)


def _with_common_type(
    context: Context, nodes: tuple[syntax.Expression, ...], want: g.Type | None, chance: bool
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
    context: Context, binding: syntax.Binding, value: syntax.Expression | None, chance: bool = False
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


def text(context: Context, *lines: syntax.Template, showings: g.Expression | None = None) -> g.Text:
    """Several lines make one paragraph. `showings` counts how often it has come up."""
    if len(lines) == 1 and len(lines[0].parts) == 1 and isinstance(only := lines[0].parts[0], str):
        return g.Text(lines[0].source, (only,))
    return TemplateReader(context, infer, showings).text(lines)
