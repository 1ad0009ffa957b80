"""Quicker Python for the commonest built-in phrases, where their arguments allow it."""

from __future__ import annotations

import re

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.codegen.writer import Writer

# Code that can be run twice, being cheap and changing nothing.
_PLAIN = re.compile(r"\w+|[fv]\[\d+\]|\(-?\w+\)")
_ZONE = re.compile(r"v\[(\d+|(\w+|f\[\d+\])\.\w+\.slot)\]")
_VARIABLE = re.compile(r"\b[fkvxy][\d\[]")
# `{0}` works the first argument out, and is run before any `{again}`.
_IN_PLACE = {
    "is-a": "({0} is not None and {1} in {again}.kinds)",
    "just": "(() if {0} is None else ({again},))",
    "first": "({again}[0] if {0} else None)",
    "in-play": "(v[{0}.at] is not None and v[{again}.at].in_play)",
    "holder": "({0} and (v[{again}.at] and v[{again}.at].actor or holder(v, {again})))",
    "owner": "(v[{0}.at] and v[{again}.at].owner)",
    "face-up": "(v[{again}.seen] == -1 if v[{0}.seen] is not None"
    " else v[{again}.at] is None or v[{again}.at].is_public)",
}
_LONGEST_COMPARED = 4  # numbers, of which the highest or lowest is found without a call


def is_plain(code: str) -> bool:
    return _PLAIN.fullmatch(code) is not None


def once(w: Writer, code: str) -> tuple[str, str]:
    """Code that works a value out and keeps it, and code that gives it again afterwards."""
    if is_plain(code) and not code.startswith("v["):  # What is run between may change a variable.
        return code, code
    name = w.scratch()
    return f"({name} := {code})", name


def is_zone(code: str) -> bool:
    return _ZONE.fullmatch(code) is not None


def by_identity(w: Writer, node: g.Binary, left: str) -> bool:
    """Whether `is` can stand for `==`. Python warns of it beside a number or an empty list."""
    if node.right == g.Constant(None) and _VARIABLE.search(left):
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
    if node.name in _IN_PLACE and _VARIABLE.search(codes[0]):
        first, again = once(w, codes[0])
        return _IN_PLACE[node.name].format(first, *codes[1:], again=again)
    if node.name == "contents" and isinstance(subject, g.Variable):
        zone = w.program.world.zones.get(subject.id)
        return f"v[{zone.slot}]" if zone else None
    if node.name == "players":
        return w.program.constant(w.program.world.players)
    return None


def extreme(w: Writer, name: str, numbers: list[str]) -> str:
    """The `highest` or `lowest`. A comparison is several times quicker than a call."""
    if len(numbers) > _LONGEST_COMPARED:
        return f"{'max' if name == 'highest' else 'min'}({', '.join(numbers)})"
    best, *others = numbers
    for code in others:
        (one, kept), (other, rival) = once(w, best), once(w, code)
        best = f"({rival} if {one} {'<' if name == 'highest' else '>'} {other} else {kept})"
    return best
