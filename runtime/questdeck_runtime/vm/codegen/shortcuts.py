"""Quicker Python for the commonest built-in phrases, where their arguments allow it."""

from __future__ import annotations

import re

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.codegen.writer import Writer

# Code that can be run twice, being cheap and changing nothing.
_PLAIN = re.compile(r"\w+|[fv]\[\d+\]|\(-?\w+\)")
_ZONE = re.compile(r"v\[(\d+|(\w+|f\[\d+\])\.\w+\.slot)\]")
_READ = rf"{_PLAIN.pattern}|v\[(\w+|f\[\d+\])\.\w+\]"
_PAIR = re.compile(rf"\((?P<one>{_READ}), (?P<other>{_READ}), \)")
_ON_PLAIN_VALUES = {
    "is-a": "({0} is not None and {1} in {0}.kinds)",
    "just": "(() if {0} is None else ({0},))",
    "first": "({0}[0] if {0} else None)",
    "in-play": "(v[{0}.at] is not None and v[{0}.at].in_play)",
    "holder": "({0} and (v[{0}.at] and v[{0}.at].actor or holder(v, {0})))",
}
_LISTED = "tuple(["


def is_plain(code: str) -> bool:
    return _PLAIN.fullmatch(code) is not None


def is_zone(code: str) -> bool:
    return _ZONE.fullmatch(code) is not None


def by_identity(w: Writer, node: g.Binary) -> bool:
    """Whether `is` can stand for `==`."""
    if isinstance(node.left, g.Member | g.Variable) and node.right == g.Constant(None):
        return True
    return _is_thing(w, node.left) or _is_thing(w, node.right)


def _is_thing(w: Writer, node: g.Expression) -> bool:
    world = w.program.world
    match node:
        case g.Named() | g.Local(g.YOU):
            return True
        case g.Variable(name):
            return world.variables[name].type.name == "thing"
        case g.Member(_, name):
            return {field.type.name for field in world.members.get(name, ())} == {"thing"}
    return False


def worth_visiting(w: Writer, loop: g.ForEach, items: str) -> str:
    """A loop that only announces a moment to each card can pass over those deaf to it."""
    item, body = (g.Local(loop.name),), loop.body
    match body:
        case (g.If(_, (g.Branch(_, test, inner) as branch,)),):
            is_unseen = id(branch) not in w.program.watched
            body = inner if test == g.Builtin("in-play", item) and is_unseen else body
    match body:
        case (g.Announce(_, moment, details, to),) if to == g.Builtin("just", item) and all(
            isinstance(each, (g.Local, g.Constant)) for each in details
        ):
            hearers = {None, *(each.thing for each in w.program.world.listeners.get(moment, ()))}
            return f"tuple(filter({w.program.constant(hearers.__contains__)}, {items}))"
    return items


def shortcut(w: Writer, node: g.Builtin, codes: list[str]) -> str | None:
    subject = node.arguments[0] if node.arguments else None
    # Python warns of `is` beside a number, which is written in brackets.
    if node.name in _ON_PLAIN_VALUES and all(is_plain(c) and c[0] != "(" for c in codes):
        return _ON_PLAIN_VALUES[node.name].format(*codes)
    if node.name == "contents" and isinstance(subject, g.Variable):
        zone = w.program.world.zones.get(subject.id)
        return f"v[{zone.slot}]" if zone else None
    if node.name in ("highest", "lowest") and isinstance(subject, g.Items):
        function = "max" if node.name == "highest" else "min"
        if pair := _PAIR.fullmatch(codes[0]):  # A comparison is several times quicker than a call.
            one, other = pair["one"], pair["other"]
            return f"({other} if {other} {'>' if function == 'max' else '<'} {one} else {one})"
        return f"{function}{codes[0]}" if len(subject.items) > 1 else None
    if node.name in ("sum", "count", "any") and codes[0].startswith(_LISTED):
        function = {"sum": "sum", "count": "len", "any": "bool"}[node.name]
        return function + codes[0].removeprefix("tuple") if isinstance(subject, g.Each) else None
    return None
