"""Makes a value fit the type that its place needs, or reports why it does not."""

from __future__ import annotations

from typing import Any

from questdeck_compiler import types
from questdeck_compiler.lower.context import Context, Typed
from questdeck_dsl.diagnostics import Span
from questdeck_runtime.graph import nodes as g


def converted(context: Context, found: Typed, want: g.Type, single: bool) -> Typed | None:
    """None if it does not fit. With `single`, one item becomes a list where a list is wanted."""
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
    """Like `converted`, but a mismatch is reported."""
    result = found if found.type is want else converted(context, found, want, single)
    if result is not None:
        return result
    text, fix = context.report.quote(span), ""
    if (found.type, want) == (types.NUMBER, types.FLAG):
        fix = f"Compare it with something, as in `{text} > 0`."
    elif (found.type, want) == (types.FLAG, types.NUMBER):
        fix = f"Flags and numbers do not mix. Test it: `if {text}`, or `{{if {text}: …}}` in prose."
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


def equality(context: Context, one: Typed, sign: Any, other: Typed, span: Span) -> Typed:
    """`==` or `!=`. A mismatch is reported at `span`, which is that of `other`."""
    optional = other.type == types.NOTHING and one.type.name != "list"
    if not optional and not context.scope.fits(one.type, other.type):
        other = fitted(context, other, one.type, span)
    return Typed(g.Binary(sign, one.value, other.value), types.FLAG)
