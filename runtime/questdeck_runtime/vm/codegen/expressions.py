"""Python for an expression. One that can wait for a player is cut into blocks around the wait."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.builtins import BUILTINS
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.codegen.lists import each
from questdeck_runtime.vm.codegen.printed import printed_answers
from questdeck_runtime.vm.codegen.shortcuts import by_identity, extreme, is_plain, once, shortcut
from questdeck_runtime.vm.codegen.texts import TextWriter
from questdeck_runtime.vm.codegen.writer import ENTER, LEAVE, Writer
from questdeck_runtime.vm.routines import Routine
from questdeck_runtime.vm.size_limits import SCANNED_PER_STEP

_CHAINS = ({"or"}, {"and"}, {"+", "-"}, {"*"})
_IDENTITY = {"==": "is", "!=": "is not"}
_DEEPEST_INLINING = 2
_SMALL = 10**9
_SHORT_ZONE = 200  # cards
# For each built-in phrase that takes longer on a longer list, the holes that those lists fill.
_SCANS = {
    **dict.fromkeys(("sum", "highest", "lowest", "distinct", "reverse"), (0,)),
    **dict.fromkeys(("contains", "position", "firsts"), (1,)),
    **dict.fromkeys(("joined", "without"), (0, 1)),
}
_CARD_EVENTS = {
    **dict.fromkeys(("move", "move-top", "move-at", "shuffle-into"), "cards_moving"),
    "remove": "cards_leaving",
    "turn-up": "cards_turning_up",
}
# The phrases that take from a list, as they are written when the observer hears of shortages.
_TAKING = {
    "first": "first(s.take(1, {0}))",
    "last": "first(s.take(1, {0}[-1:]))",
    "firsts": "s.take({0}, {1})",
}


def expression(w: Writer, node: g.Expression) -> str:
    code = _plain_expression(w, node)
    # The shortcuts take these three apart, so their code must keep its form.
    if id(node) in w.program.watched and not isinstance(node, g.Constant | g.Items | g.Each):
        return f"s.watched({w.program.constant(node)}, {code})"
    return code


def _plain_expression(w: Writer, node: g.Expression) -> str:
    program = w.program
    match node:
        case g.Constant(value):
            return program.constant(value) if isinstance(value, str) else f"({value!r})"
        case g.Local(name):
            return w.local(name)
        case g.Variable(name):
            return w.fields.variable(name)
        case g.Member(owner, field):
            code = expression(w, owner)
            if w.fields.may_be_fixed(field):
                return w.fields.fixed_member(*once(w, code), field)
            return w.fields.member(code, field)
        case g.Named(key):
            return program.constant(program.world.named(key))
        case g.Dice(count, sides):
            return f"s.roll({count:d}, {sides:d})"
        case g.Unary(operator, operand):
            return f"({operator} {expression(w, operand)})"
        case g.Binary("*") if id(node) not in w.checked_later:
            return kept_number(w, _binary(w, node))
        case g.Binary():
            return _binary(w, node)
        case g.Items(items):
            return as_tuple(in_order(w, items))
        case g.Each():
            return each(w, node, expression)
        case g.OfKind(kind, source):
            if source is None:
                return program.constant(program.world.of_kind(kind))
            things = expression(w, source)
            return f"of_kind({program.constant(kind)}, {things})"
        case g.Builtin():
            return _builtin(w, node)
        case g.Call():
            return _call(w, node)
        case g.Responds(card, moment, arguments):
            thing, *rest = in_order(w, (card, *arguments))
            name = program.constant(moment)
            asked = f"responds(s, {thing}, {name}, {w.you}, {as_tuple(rest)})"
            is_cheap = thing[0] != "(" and all(map(is_plain, (thing, *rest)))
            return f"({name} in {thing}.listeners and {asked})" if is_cheap else asked
        case g.Deferred():
            return program.constant(program.world.handles[f"goal:{node.id}"])
        case g.Text():
            return f"spliced(s, {TextWriter(w, expression).inner_parts(node)})"
    assert_never(node)


def stored(w: Writer, node: g.Expression, code: str) -> str:
    """The code for a value that is about to be named, checked if it may have outgrown the limit."""
    if not any(map(_can_double, walk(node))):
        return code
    return kept_number(w, code) if _is_sum(node) else f"kept({code})"


def kept_number(w: Writer, code: str) -> str:
    """Nearly every number is small, and a comparison is quicker than a call."""
    number, again = once(w, code)
    return f"({again} if -{_SMALL} < {number} < {_SMALL} else kept({again}))"


def _is_sum(node: g.Expression) -> bool:
    return isinstance(node, g.Binary) and node.operator in ("+", "-")


def checked_as_a_whole(w: Writer, node: g.Expression) -> bool:
    """Spares the checks of the multiples in a sum. If it has any, the caller must check the sum."""
    match node:
        case g.Binary("*", g.Constant(), other) | g.Binary("*", other, g.Constant()):
            w.checked_later.add(id(node))
            checked_as_a_whole(w, other)
            return True
        case g.Binary("+" | "-", one, other) | g.Builtin("either", (_, one, other)):
            return checked_as_a_whole(w, one) | checked_as_a_whole(w, other)
    return False


def _can_double(node: g.Node) -> bool:
    if isinstance(node, g.Binary) and node.operator in ("+", "-"):
        return not (isinstance(node.left, g.Constant) or isinstance(node.right, g.Constant))
    return isinstance(node, g.Builtin) and node.name in ("joined", "sum")


def as_tuple(codes: Sequence[str]) -> str:
    return "(" + "".join(f"{code}, " for code in codes) + ")"


def text_parts(w: Writer, text: g.Text) -> str:
    return TextWriter(w, expression).parts(text)


def in_order(w: Writer, nodes: Sequence[g.Expression]) -> list[str]:
    """Left to right: a value worked out before a wait is kept in the frame meanwhile."""
    waits = [w.routine.suspends and w.program.suspension.within(node) for node in nodes[1:]]
    codes = []
    for index, node in enumerate(nodes):
        code = expression(w, node)
        codes.append(_held(w, node, code) if any(waits[index:]) else code)
    return codes


def _held(w: Writer, node: g.Expression, code: str) -> str:
    held = w.temporary("held", node)
    w.line(f"{held} = {code}")
    return held


def _has_copies(w: Writer, node: g.Expression) -> bool:
    return isinstance(node, g.Named) and len(w.program.world.named(node.id).copies) > 1


def _binary(w: Writer, node: g.Binary) -> str:
    operator = node.operator
    if operator in ("and", "or") and w.routine.suspends and w.program.suspension.within(node.right):
        result, after = _held(w, node.left, expression(w, node.left)), w.block()
        w.jump(after, f"not {result}" if operator == "and" else result)
        w.line(f"{result} = {expression(w, node.right)}")
        w.continue_at(after)
        return result
    if operator == "*" and isinstance(node.left, g.Binary) and node.left.operator == "*":
        w.checked_later.add(id(node.left))
    left, right = in_order(w, (node.left, node.right))
    if operator in ("==", "!=") and (_has_copies(w, node.left) or _has_copies(w, node.right)):
        return f"({'not ' if operator == '!=' else ''}same_card({left}, {right}))"
    if operator in _IDENTITY and by_identity(w, node, left):
        return f"({left} {_IDENTITY[operator]} {right})"
    # Python refuses brackets nested 200 deep, which a long `a or b or c` would reach.
    if (
        isinstance(node.left, g.Binary)
        and left.startswith("(")
        and any({operator, node.left.operator} <= chain for chain in _CHAINS)
    ):
        left = left[1:-1]
    return f"({left} {operator} {right})"


def _builtin(w: Writer, node: g.Builtin) -> str:
    if "zone_read" in w.program.events and (reported := _reported_read(w, node)):
        return reported
    if (
        node.name == "either"
        and w.routine.suspends
        and w.program.suspension.within(node.arguments[1:])
    ):
        return _either_waiting(w, *node.arguments)
    match node:
        case g.Builtin("sum", (g.Each() as numbers,)):
            return each(w, numbers, expression, summed=True)
        case g.Builtin("highest" | "lowest", (g.Items(items),)) if len(items) > 1:
            return extreme(w, node.name, in_order(w, items))
    arguments = in_order(w, node.arguments)
    if node.name == "read":
        w.line(f"entry, story = s.machine.program.opening({arguments[0]})")
        w.call("entry", [w.you, "story", "story"], "reading", node)
        return "None"
    for hole in () if id(node) in w.checked_later else _SCANS.get(node.name, ()):
        if not (_is_paid_for(node.arguments[hole]) or _is_short_zone(w, node.arguments[hole])):
            listed, again = once(w, arguments[hole])
            is_short = f"len({listed}) < {SCANNED_PER_STEP}"
            arguments[hole] = f"({again} if {is_short} else scanned(s, {again}))"
    if node.name == "contains" and _has_copies(w, node.arguments[0]):
        return f"has_copy({', '.join(arguments)})"
    if node.name in _TAKING and "ran_short" in w.program.events:
        return _TAKING[node.name].format(*arguments)
    _report_cards(w, node, arguments)
    return shortcut(w, node, arguments) or BUILTINS[node.name].code.format(*arguments, you=w.you)


def _either_waiting(w: Writer, test: g.Expression, one: g.Expression, other: g.Expression) -> str:
    """Only the value that is chosen may ask anything."""
    result, otherwise, after = w.temporary("held"), w.block(), w.block()
    w.jump(otherwise, f"not {expression(w, test)}")
    w.line(f"{result} = {expression(w, one)}")
    w.jump(after)
    w.continue_at(otherwise)
    w.line(f"{result} = {expression(w, other)}")
    w.continue_at(after)
    return result


def _reported_read(w: Writer, node: g.Builtin) -> str:
    match node:
        case g.Builtin("contents", (zone,)):
            return f"s.contents({expression(w, zone)}, {w.program.constant(node)})"
        case g.Builtin("first", (g.Builtin("contents", (zone,)),)):
            return f"first(s.top(1, {expression(w, zone)}))"
        case g.Builtin("firsts", (count, g.Builtin("contents", (zone,)))):
            return f"s.top({', '.join(in_order(w, (count, zone)))})"
    return ""


def _report_cards(w: Writer, node: g.Builtin, arguments: list[str]) -> None:
    """These phrases are whole statements, so their arguments can be worked out a line ahead."""
    event = _CARD_EVENTS.get(node.name)
    if event is not None and event in w.program.events:
        for index, code in enumerate(arguments):
            arguments[index] = w.scratch()
            w.line(f"{arguments[index]} = {code}")
        if node.name == "move-at":
            w.report("zone_read", arguments[2], node)
        w.report(event, arguments[0], *arguments[1:][-1:])  # the cards, and any zone


def _is_paid_for(items: g.Expression) -> bool:
    """Whether a list is as short as it is written, or was charged for as it was made."""
    if isinstance(items, g.Builtin):
        return items.name in ("just", "joined", "without", "range")
    return isinstance(items, g.Items | g.Each)


def _is_short_zone(w: Writer, items: g.Expression) -> bool:
    """Whether the game has too few cards of its kind to make looking through it slow."""
    world = w.program.world
    match items:
        case g.Builtin("contents", (g.Variable(name),)):
            fields = [world.variables[name]]
        case g.Builtin("contents", (g.Member(_, name),)):
            fields = world.members.get(name, [])
        case _:
            return False
    kinds = [field.type.item.kind if field.type.item else "" for field in fields]
    return all(len(world.of_kind(kind) if kind else world.things) <= _SHORT_ZONE for kind in kinds)


def _call(w: Writer, node: g.Call) -> str:
    callee = w.routine.replaces if node.usual else w.program.actions[node.procedure]
    assert callee is not None
    arguments = [
        stored(w, node, code)
        for node, code in zip(node.arguments, in_order(w, node.arguments), strict=True)
    ]
    frame = [w.you, w.cause, *arguments]
    if callee.memorable:
        afresh = f"{callee.name}(s, v, {w.you}, None)"
        return f"({afresh} if s.memory is None else recall(s, {callee.name}, {w.you}))"
    if answers := printed_answers(w, callee):
        table, (card, again) = w.program.constant(answers), once(w, arguments[0])
        afresh = f"{callee.name}(s, v, {w.you}, {w.cause}, {again})"
        return f"({table}[{again}] if {card} in {table} else {afresh})"
    if callee.formula and w.inlining < _DEEPEST_INLINING:
        return _in_place(w, callee, callee.formula, arguments)
    if not callee.suspends:
        return f"{callee.name}(s, v, {', '.join(frame)})"
    w.call(callee.name, frame, node.procedure, node)
    return "s.result"


def _in_place(w: Writer, callee: Routine, formula: g.Expression, arguments: list[str]) -> str:
    outside, origin, uses = w.aliases, w.origin, [once(w, code) for code in arguments]
    names = dict(zip(callee.parameters, (again for _, again in uses), strict=True))
    w.aliases, w.origin = {g.YOU: w.you, **names}, callee.body[0].origin
    w.inlining += 1
    code = expression(w, formula)
    w.inlining -= 1
    w.aliases, w.origin = outside, origin
    w.inlined.append(callee.body[0].origin)
    # Each test is true, and is there to work an argument out.
    named = "".join(f"{first} is {again} and " for first, again in uses if first != again)
    return f"({named}({ENTER}{len(w.inlined) - 1}\n{code}{LEAVE}\n))"
