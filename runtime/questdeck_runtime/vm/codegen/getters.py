"""Python that works a field out, with the modifiers in play taken into account."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import nullcontext
from itertools import groupby

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.codegen.expressions import expression
from questdeck_runtime.vm.codegen.fields import SUBJECT, Getter, Source
from questdeck_runtime.vm.codegen.writer import Writer
from questdeck_runtime.vm.things import IN_PLAY, InPlay, Thing, bits_of

_ARITHMETIC = (g.Constant, g.Local, g.Named, g.Unary, g.Binary)


def write_getter(w: Writer, getter: Getter) -> None:
    fields, sources = getter.fields, getter.sources
    subject = w.local(SUBJECT)
    attribute = f"{subject}.{w.program.world.attribute(fields[0].id)}"
    bounds = {(repr(field.low), repr(field.high)) for field in fields}
    low, high = bounds.pop() if len(bounds) == 1 else ("field", "")
    if len(fields) > 1:
        w.line(f"field = {attribute}_field")
    elif getter.is_member:
        w.line(f"{attribute}_field")  # It fails for a card that lacks the field.
    for field in fields:
        keyword = "if" if field is fields[0] else "elif"
        test = f"{keyword} field is {w.program.constant(field)}:"
        with w.indented(test) if len(fields) > 1 else nullcontext():
            w.origin = field.origin
            if field.role == "value" and field.initial is not None:
                _pay_for(w, field.initial)
                with w.aliased(g.THIS, subject), w.aliased(g.YOU, f"holder(v, {subject})"):
                    w.line(f"total = {expression(w, field.initial)}")
            else:
                w.line(
                    f"total = v[{attribute}]" if field.role == "state" else f"total = {attribute}"
                )
    if bits := bits_of(thing for _, bearers in sources for thing in bearers):
        w.line(f"playing = v[{IN_PLAY}] & {w.program.constant(bits)}")
    only_cards = bits and all(bearers for _, bearers in sources)
    with w.indented("if playing:") if only_cards else nullcontext():
        _write_modifiers(w, sources, subject)
    w.line(f"return {w.fields.clamped('total', low, high)}")


def _write_modifiers(w: Writer, sources: list[Source], subject: str) -> None:
    is_observed = "modifier_applied" in w.program.events
    bonuses = [] if is_observed else [each for each in sources if _is_plain_bonus(*each)]
    others = [each for each in sources if each not in bonuses]
    for is_on_cards, run in groupby(others, lambda source: bool(source[1])):
        if is_on_cards:
            _write_on_cards(w, list(run), subject)
        else:
            for modifier, _ in run:
                _write_modifier(w, modifier, subject)
    if bonuses:
        table = w.program.constant(InPlay(_amounts(bonuses)))
        with w.indented(f"for card, amount in {table}[playing]:"):
            w.line(f"if (v[card.at].actor or holder(v, card)) is {subject}: total += amount")


def _write_on_cards(w: Writer, sources: list[Source], subject: str) -> None:
    """One loop serves them all, since few of their cards are in play at once."""
    this = w.local(g.THIS)
    table = InPlay((card, (card, n)) for n, (_, cards) in enumerate(sources) for card in cards)
    with w.indented(f"for {this}, number in {w.program.constant(table)}[playing]:"):
        w.line(f"{w.you} = v[{this}.at].actor or holder(v, {this})")
        _write_one_of(w, sources, range(len(sources)), subject)


def _write_one_of(w: Writer, sources: list[Source], numbers: range, subject: str) -> None:
    if not (half := len(numbers) // 2):
        _write_modifier(w, sources[numbers[0]][0], subject)
        return
    with w.indented(f"if number < {numbers[half]}:"):
        _write_one_of(w, sources, numbers[:half], subject)
    with w.indented("else:"):
        _write_one_of(w, sources, numbers[half:], subject)


def _write_modifier(w: Writer, modifier: g.Modifier, subject: str) -> None:
    w.origin = modifier.origin
    _pay_for(w, modifier.condition, modifier.value, getattr(modifier.target, "owner", None))
    tests = []
    if isinstance(modifier.target, g.Member):
        tests.append(f"{expression(w, modifier.target.owner)} is {subject}")
    if modifier.condition is not None:
        tests.append(expression(w, modifier.condition))
    with w.indented(f"if {' and '.join(tests) or True}:"):
        w.report("modifier_applied", modifier)
        w.line(f"total {modifier.operator} {expression(w, modifier.value)}")


def _pay_for(w: Writer, *parts: g.Expression | None) -> None:
    """Sums of stored fields cannot be part of a runaway, so they cost no step."""
    for node in walk(parts):
        is_stored = isinstance(node, g.Member) and w.fields.is_stored(node.field)
        if not (is_stored or isinstance(node, _ARITHMETIC)):
            w.spend()
            return


def _is_plain_bonus(modifier: g.Modifier, bearers: list[Thing]) -> bool:
    """Such as `your speed += 1` on a card. They only add up, so their order does not matter."""
    match modifier:
        case g.Modifier(_, g.Member(g.Local(g.YOU)), "+=" | "-=", g.Constant(int()), None):
            return bool(bearers)
    return False


def _amounts(bonuses: list[Source]) -> Iterator[tuple[Thing, tuple[Thing, int]]]:
    for modifier, bearers in bonuses:
        assert isinstance(modifier.value, g.Constant)
        amount = int(modifier.value.value or 0) * (1 if modifier.operator == "+=" else -1)
        yield from ((thing, (thing, amount)) for thing in bearers)
