"""Lowers the decision that opens a loop which is all at once."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec.structs import replace

from questdeck_compiler.lower.context import Context
from questdeck_dsl import syntax
from questdeck_runtime.graph import nodes as g


def asked_of_each(loop: syntax.ForEach) -> list[syntax.Line]:
    """The loop's block, in which each item decides unless `by` names another."""
    each = loop.binding.name
    match loop.body:
        case [syntax.Option() as first, *_]:
            return [syntax.Choose(first.span, None, each, None, text=first.text), *loop.body]
        case [syntax.Choose() | syntax.Pick() as head, *rest]:
            return [replace(head, by=head.by or each), *rest]
    return loop.body


def opening_id(context: Context, lines: Sequence[syntax.Line], block: g.Block) -> str:
    """`block` is what `lines` were lowered to."""
    if not lines or isinstance(lines[0], syntax.Broken):
        return ""
    message = "A loop that is `all at once` must start with what each of them chooses."
    fix = "Put a `choose`, `option` or `pick` first, and this line after it or above the loop."
    if isinstance(lines[0], syntax.Choose | syntax.Pick):
        match block[:1]:
            case (g.Choice() | g.Pick() as first,):
                return first.id
            case (g.If(branches=(_, g.Branch(body=(g.Choice() as beside,)))),):
                return beside.id
        message = "Everyone is asked this at once, so its words cannot take turns or fill a scene."
        fix = "Write the options out here, in words that are the same each time."
    context.fault("syntax", lines[0].span, message, fix)
    return ""
