"""Keys for the positions of a game. Two positions with one key have the same futures."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from math import lcm
from typing import Any

from questdeck_compiler.analysis.play.order import Order, declarations
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import is_count
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.texts import values_in
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.markup import Spliced
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, Values
from questdeck_runtime.vm.world import World

# Read by the interpreter itself: who won, and whose secrets a character's are.
_ALWAYS_READ = ("winners", "player")
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
# A count with a bound this high, such as the number of the turn, is taken never to reach it.
_ENDLESS = 100_000
_MOST_REMEMBERED = 500


class Reads:
    """What the rules can learn of each field. Words that only show a value learn nothing."""

    def __init__(self, edition: Edition) -> None:
        self.whole = set(_ALWAYS_READ)
        self.compared_with: dict[str, set[int]] = defaultdict(set)
        self.divided_by: dict[str, set[int]] = defaultdict(set)
        self.may_fall: set[str] = set()
        self.sees_faces = False
        accounted: set[int] = set()
        for node in walk(declarations(edition)):
            if id(node) not in accounted:
                accounted.update(map(id, self._note(node)))

    def includes(self, name: str) -> bool:
        return name in self.whole or name in self.compared_with or name in self.divided_by

    def _note(self, node: g.Node) -> Iterator[object]:
        """Yields the reads inside the node that it has accounted for."""
        match node:
            case g.Variable(name) | g.Member(_, name):
                self.whole.add(name)
            case g.Assign(_, (g.Variable(name) | g.Member(_, name)) as target, operator, value):
                amount = value.value if isinstance(value, g.Constant) else None
                if not (operator == "+=" and type(amount) is int and amount >= 0):
                    self.may_fall.add(name)
                yield target
            case g.Prose(text=text) | g.Option(text=text):
                for value in values_in(text):
                    yield from _only_shown(value)
            case g.Choice(prompt=g.Text() as text):
                for value in values_in(text):
                    yield from _only_shown(value)
            case g.Binary(
                operator, (g.Variable(name) | g.Member(_, name)) as left, g.Constant(int() as n)
            ) if operator in _COMPARISONS:
                self.compared_with[name].add(n)
                yield left
            case g.Builtin(
                "remainder",
                ((g.Variable(name) | g.Member(_, name)) as left, g.Constant(int() as n)),
            ) if n > 0:
                self.divided_by[name].add(n)
                yield left
            case g.Builtin("face-up" | "knows"):
                self.sees_faces = True


def _only_shown(value: g.Expression) -> Iterator[g.Node]:
    """The nodes of a value in a text, if working it out cannot fail whatever its fields hold."""
    if isinstance(value, g.Variable | g.Member):
        yield value
    elif all(map(_is_safe, nodes := list(walk(value)))):
        yield from nodes


def _is_safe(node: g.Node) -> bool:
    if isinstance(node, g.Variable):
        return is_count(node)
    return (
        isinstance(node, g.Constant | g.Unary | g.Binary) and getattr(node, "operator", "") != "*"
    )


class Positions:
    """Leaves out what no rule reads, any order that does not matter, and which copy is which."""

    def __init__(self, world: World, order: Order, reads: Reads) -> None:
        self._alike = order.alike(world)
        self._ranks = {thing: rank for rank, thing in enumerate(world.things.values())}
        self._labels = {t: self._ranks[t.copies[0] if t in self._alike else t] for t in self._ranks}
        self._faces = list(self._ranks) if reads.sees_faces else []
        self._seen_slots = [thing.seen for thing in self._faces]
        self._known: dict[Hashable, dict[Hashable, Hashable]] = {}
        self._zones = [(zone.slot, order.matters_in(zone.field)) for zone in world.zones.values()]
        self._plain: list[int] = []
        self._holders: list[int] = []  # those that may hold a card
        self._counts: list[tuple[int, int, int]] = []  # slot, highest value told apart, period
        for slot, field in world.slot_fields.items():
            name = field.id
            if field.role != "state" or not reads.includes(name):
                continue
            is_endless = field.high is None or field.high >= _ENDLESS
            if field.type.name not in ("number", "flag", "word"):
                self._holders.append(slot)
            elif (
                name in reads.whole | reads.may_fall
                or type(world.initial[slot]) is not int
                or (name in reads.divided_by and not is_endless)
            ):
                self._plain.append(slot)
            else:
                top = max(reads.compared_with.get(name, {0}))
                self._counts.append((slot, top, lcm(*reads.divided_by.get(name, ()))))

    def key(self, state: State, unsettled: frozenset[Thing] = frozenset()) -> Hashable:
        """`unsettled` has the cards that lie in their zones in an order not yet decided."""
        v, alike = state.v, self._alike
        singled_out: dict[Thing, int] = {}  # copies that something refers to, as they are met

        def named(value: Any) -> Any:
            if type(value) is tuple or type(value) is Spliced:
                return tuple(map(named, value))
            if value in alike:
                return self._labels[value], singled_out.setdefault(value, len(singled_out) + 1)
            return value

        result = state.result if state.paused_at else None
        held = (tuple(map(tuple, state.frames)), tuple([v[slot] for slot in self._holders]), result)
        held = named(held) if alike else held
        return (
            held,
            self._piles(state, unsettled, singled_out),
            tuple([v[t.seen] for t in self._faces if v[t.at] is None]),
            tuple([v[slot] for slot in self._plain]),
            tuple([(min(v[slot], top + 1), v[slot] % every) for slot, top, every in self._counts]),
            state.paused_at,
            state.phases,
            state.ended,
        )

    def _piles(
        self, state: State, unsettled: frozenset[Thing], singled_out: dict[Thing, int]
    ) -> Hashable:
        v = state.v
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        # Most piles are the same from one position to the next.
        faces = tuple(map(v.__getitem__, self._seen_slots))
        known = self._known.setdefault((unsettled, faces, *singled_out), {})
        piles: list[Hashable] = []
        for slot, is_ordered in self._zones:
            if things := v[slot]:
                if (pile := known.get((things, is_ordered))) is None:
                    if len(known) > _MOST_REMEMBERED:
                        known.clear()
                    pile = self._pile(v, things, is_ordered, unsettled, singled_out)
                    known[things, is_ordered] = pile
                piles += slot, pile
        return tuple(piles)

    def _pile(
        self,
        v: Values,
        things: tuple[Thing, ...],
        is_ordered: bool,
        unsettled: frozenset[Thing],
        singled_out: dict[Thing, int],
    ) -> Hashable:
        cards: list[Any] = [self._labels[thing] for thing in things]
        if singled_out or self._faces:
            seen = [v[t.seen] if self._faces and v[t.seen] is not None else -2 for t in things]
            cards = list(zip(cards, [singled_out.get(t, 0) for t in things], seen, strict=True))
        if not is_ordered:
            return tuple(sorted(cards))
        marked = list(zip(cards, map(unsettled.__contains__, things), strict=True))
        loose = sorted([card for card, is_loose in marked if is_loose])
        return *[None if is_loose else card for card, is_loose in marked], *loose, len(loose)
