"""Takes lists, objects and chance out of expressions, so that only plain values are left.

An object becomes a variable for each key. A list that never changes is written in where it is used.
One that is filled and emptied is a bag, with a variable for each thing that it may hold.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import partial, reduce

from msgspec.structs import replace

from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine import values as v
from questdeck_compiler.interop.twine.values import UNKNOWN, Const, Op, Value, Var, const, op

ITEM = ".?"  # between the name of a bag and of a thing in it
_MOST_KEYS, _MOST_ITEMS, _MOST_SIDES = 60, 60, 1000
_MOST_UNROLLED = 20_000


def owners(name: str) -> Iterator[str]:
    """The name, and those of the objects that it is in."""
    while name:
        yield name
        name = name.rpartition(".")[0]


def _is_fixed(value: Value) -> bool:
    return all(
        isinstance(x, Const) or getattr(x, "sign", "") in ("list", "map") for x in v.parts(value)
    )


def _chain(key: Value, entries: Sequence[tuple[Value, Value]], otherwise: Value) -> Value:
    if len(entries) > _MOST_KEYS:
        return UNKNOWN
    for name, value in reversed(entries):
        otherwise = op("if", op("~=", key, name), value, otherwise)
    return otherwise


def _members(name: str, value: Value) -> Iterator[tuple[str, Value]]:
    pairs = v.items_of(value, "map")
    if pairs is None or len(pairs) % 2 or not all(isinstance(key, Const) for key in pairs[::2]):
        yield name, value
        return
    for key, inner in zip(pairs[::2], pairs[1::2], strict=True):
        assert isinstance(key, Const)
        yield from _members(v.member(name, key), inner)


class Structures:
    """`touched` has the names, without their `$`, that unknown code may change."""

    def __init__(
        self, pool: list[p.Piece], constants: Mapping[str, Value], touched: Container[str]
    ) -> None:
        self._sets: dict[str, list[Value]] = defaultdict(list)
        self._unique: set[str] = set()
        for piece in pool:
            if isinstance(piece, p.Set):
                for name, value in _members(piece.name, piece.value):
                    self._sets[name].append(value)
                    self._unique |= (
                        {name}
                        if "(ds:" in piece.at.source or "(dataset:" in piece.at.source
                        else set()
                    )
        self._objects = {x.name for x in pool if isinstance(x, p.Set) and v.holds(x.value, "map")}
        self._objects |= {owner for name in self._sets for owner in [*owners(name)][1:]}
        changed = self._objects | self._sets.keys()
        self._constants = {
            k: x
            for k, x in constants.items()
            if _is_fixed(x) and (k not in changed or k == "setup")
        }
        nodes = [x for piece in pool for each in p.reads(piece) for x in v.parts(each.value)]
        self._bags: dict[str, dict[Const, None]] = {}
        self._find_lists(nodes, touched)
        self._counted = self._find_counted(nodes) - self._unique
        self._made: dict[p.Piece, list[p.Piece]] = {}
        self._unrolled = 0

    def _find_lists(self, nodes: list[Value], touched: Container[str]) -> None:
        for name, values in list(self._sets.items()):
            lists = [items for each in values if (items := v.items_of(each)) is not None]
            grows = any(v.holds(x, "list") and v.items_of(x) is None for x in values)
            is_alone = len(values) == 1 and name not in self._objects
            is_alone &= name[1:].partition(".")[0] not in touched
            if is_alone and lists and lists[0] and _is_fixed(values[0]):
                self._constants[name] = values[0]
            elif lists and name in self._objects and not grows:
                for index in range(min(max(map(len, lists)), _MOST_KEYS)):
                    self._sets.setdefault(f"{name}.{index}", [])
            elif lists or any(v.items_of(x, "with") for x in values):
                self._bags[name] = {}
        for name in [*self._bags] * 2:  # One bag may be filled from another.
            for each in (x for value in self._sets[name] for x in v.parts(self._fixed(value))):
                for item in v.items_of(each) or ():
                    self._bags[name] |= dict.fromkeys(self._things(item) or ())
                if isinstance(each, Var):
                    self._bags[name] |= self._bags.get(each.name, {})
        for node in nodes:
            match node:
                case Op("has" | "count", [Var(name), Const() as item]) if name in self._bags:
                    self._bags[name][item] = None

    def _things(self, item: Value) -> list[Const] | None:
        values = self._sets.get(item.name, [UNKNOWN]) if isinstance(item, Var) else [item]
        values = [x for each in values for x in v.items_of(each, "either") or [each]]
        known = [each for each in values if isinstance(each, Const)]
        return known if len(known) == len(values) else None

    def _find_counted(self, nodes: list[Value]) -> set[str]:
        """The bags of which it matters how many they hold, and not only whether any."""
        uses: dict[str, int] = defaultdict(int)
        for node in nodes:
            match node:
                case Op("length" | "count", [Var(name), *_]):
                    uses[name] += 1
                case Op(">" | "==" | "~=", [Op("length", [Var(name)]), v.ZERO]):
                    uses[name] -= 1
        return {name for name, count in uses.items() if count}

    def _fixed(self, value: Value) -> Value:
        def change(each: Value) -> Value:
            if isinstance(each, Var) and (
                each.name in self._constants or each.name not in self._sets
            ):
                for owner in owners(each.name):
                    if owner in self._constants:
                        keys = each.name[len(owner) :].split(".")[1:]
                        named = (const(int(x) if x.isascii() and x.isdigit() else x) for x in keys)
                        return reduce(partial(op, "get"), named, self._constants[owner])
            return each

        return v.rewritten(value, change)

    def _plain(self, value: Value) -> Value:
        return v.rewritten(self._fixed(value), self._read)

    def _read(self, value: Value) -> Value:
        match value:
            case Var(name) if "." in name and name not in self._sets and name not in self._objects:
                return (
                    value
                    if name.rpartition(".")[0] in self._objects - {"setup"} - self._bags.keys()
                    else UNKNOWN
                )
            case Op("has", [Var(name), item]) if name in self._bags:
                things = [item] if isinstance(item, Const) else [*self._bags[name]][:_MOST_ITEMS]
                return v.any_of(op("and", op("==", item, x), self._holds(name, x)) for x in things)
            case Op("has", [Var(name), Const() as key]) if name in self._objects:
                return op("defined", Var(v.member(name, key)))
            case Op("count", [Var(name), Const() as item]) if (
                name in self._counted & self._bags.keys()
            ):
                return self._item(name, item)
            case Op("length", [Var(name)]) if name in self._bags:
                return self._length(name)
            case Op(">" | "==" | "~=" as sign, [Op("if", [test, v.ONE, v.ZERO]), v.ZERO]):
                return test if sign == ">" else op("not", test)
            case Op("get", [Op("list", items), Op("random", [v.ZERO, Const(last)])]) if (
                last == len(items) - 1
            ):
                return Op("either", items)
            case Op("get" | "nth", [holder, key]) if v.holds(key, "random", "either"):
                return Op(
                    "lookup",
                    (
                        key,
                        *(x for entry in self._entries(holder, value.sign == "nth") for x in entry),
                    ),
                )
            case Op("get" | "nth", [holder, key]):
                return _chain(key, self._entries(holder, value.sign == "nth"), v.UNSET)
        return value

    def _entries(self, holder: Value, from_one: bool) -> list[tuple[Value, Value]]:
        match holder:
            case Op("list", items):
                return [(const(index), x) for index, x in enumerate(items, from_one)]
            case Op("map", pairs):
                return list(zip(pairs[::2], pairs[1::2], strict=False))
            case Var(name) if name in self._objects and name not in self._bags:
                own = [x.rpartition(".") for x in self._sets if x.rpartition(".")[0] == name]
                if not (from_one and any(key.isdigit() for *_, key in own)):
                    return [(const(x[2]), Var("".join(x))) for x in own]
        return [(UNKNOWN, UNKNOWN)]

    def _item(self, bag: str, item: Const) -> Var:
        return Var(bag + ITEM + v.member("", item)[1:])

    def _holds(self, bag: str, item: Const) -> Value:
        held = self._item(bag, item)
        return op(">", held, v.ZERO) if bag in self._counted else held

    def _length(self, bag: str) -> Value:
        if len(self._bags[bag]) > _MOST_ITEMS:
            return UNKNOWN
        held = [self._item(bag, each) for each in self._bags[bag]]
        if bag in self._counted:
            return v.total(held)
        if bag in self._unique:
            return v.total([op("if", x, v.ONE, v.ZERO) for x in held])
        return op("if", v.any_of(held), v.ONE, v.ZERO)

    def _amount(self, value: Value, item: Const, counts: bool) -> Value:
        """How many of the item the list has; or, unless it `counts`, whether it has any."""
        match value:
            case Var(name) if name in self._bags and (name in self._counted or not counts):
                return self._item(name, item) if counts else self._holds(name, item)
            case Op("list", items) if all(self._things(x) is not None for x in items):
                tests = [op("==", each, item) for each in items]
                ones = [op("if", x, v.ONE, v.ZERO) for x in tests if x != v.FALSE]
                return v.total(ones) if counts else v.any_of(tests)
            case Op("with" | "+", [one, other]):
                first, second = (self._amount(each, item, counts) for each in (one, other))
                return first if second == v.ZERO else op("+" if counts else "or", first, second)
            case Op("without" | "-", [one, other]):
                kept, gone = self._amount(one, item, counts), self._amount(other, item, False)
                return op("if", gone, v.ZERO, kept) if counts else op("and", kept, op("not", gone))
        return UNKNOWN

    def pieces(self, block: Sequence[p.Piece], bound: Mapping[str, Value] = {}) -> list[p.Piece]:
        """A piece that several blocks share is still shared afterwards."""
        made: list[p.Piece] = []
        for piece in block:
            if bound:
                self._unrolled += 1
                made += self._piece(piece, bound)
            else:
                made += self._made.get(piece) or self._made.setdefault(
                    piece, self._piece(piece, {})
                )
        return made

    def _piece(self, piece: p.Piece, bound: Mapping[str, Value]) -> list[p.Piece]:
        def value_of(value: Value) -> Value:
            return v.rewritten(value, lambda x: _bound(x, bound)) if bound else value

        match piece:
            case p.Set(at, name, value):
                return self._set(at, name, self._fixed(value_of(value)))
            case p.Show() | p.Jump() | p.Include():
                return self._valued(piece, self._plain(value_of(piece.value)))
            case p.If(arms):
                rolls: list[p.Piece] = []
                arms = [
                    replace(
                        x,
                        value=_rolled(self._plain(value_of(x.value)), x.at, rolls),
                        body=self._arm(x, bound),
                    )
                    for x in arms
                ]
                return [*rolls, replace(piece, arms=arms)]
            case p.Link():
                label, body = (self.pieces(each, bound) for each in (piece.label, piece.body))
                return [replace(piece, label=label, body=body)]
            case p.Each():
                return self._each(piece, self._plain(value_of(piece.value)), bound)
            case p.Region() | p.Change() | p.Quiet():
                return [replace(piece, body=self.pieces(piece.body, bound))]
        return [piece]

    def _arm(self, arm: p.Arm, bound: Mapping[str, Value]) -> list[p.Piece]:
        """Under `$step is 1`, `$step + 1` is 2. So one that also holds texts has few values."""
        match arm.value:
            case Op("==", [Var(name), Const() as known]) if self._is_mixed(name):
                body = list(arm.body)
                for index, each in enumerate(body):
                    if isinstance(each, p.Set) and each.name == name:
                        body[index] = replace(each, value=v.given(each.value, name, known))
                    if p.acts([each]) or any(isinstance(x, p.Include) for x in p.every([each])):
                        break
                return self.pieces(body, bound)
        return self.pieces(arm.body, bound)

    def _is_mixed(self, name: str) -> bool:
        sorts = {x.sort for x in self._sets.get(name, ()) if isinstance(x, Const)}
        return int in sorts and bool(sorts & {str, bool})

    def _each(self, loop: p.Each, value: Value, bound: Mapping[str, Value]) -> list[p.Piece]:
        turns: list[tuple[Value, Value]] | None = None
        if (items := v.items_of(value)) is not None:
            turns = [(v.TRUE, each) for each in items]
        elif isinstance(value, Var) and value.name in self._bags:
            turns = [(self._holds(value.name, x), x) for x in self._bags[value.name]]
            # It would run twice for a thing that is there twice.
            turns = None if p.acts(loop.body) and value.name not in self._unique else turns
        changed = {x.name for x in p.every(loop.body) if isinstance(x, p.Set)}
        if turns is None or loop.name in changed or self._unrolled + len(turns) > _MOST_UNROLLED:
            return [p.Unknown(loop.at)]
        return [
            p.If([p.Arm(loop.at, test, self.pieces(loop.body, {**bound, loop.name: each}))])
            for test, each in turns
        ]

    def _set(self, at: p.Place, name: str, value: Value) -> list[p.Piece]:
        if name in self._constants:
            return []
        if typed := v.items_of(value, "typed"):
            return [*self._set(at, name, typed[0]), p.Ask(at, name, waits=True)]
        if name in self._bags:
            return self._fill(at, name, value)
        if name in self._objects and (items := v.items_of(value)) is not None:
            value = Op("map", tuple(x for n, item in enumerate(items) for x in (const(n), item)))
        members = dict(_members(name, value))
        if name not in members or (value == v.UNSET and name in self._objects):
            rest = {key: v.UNSET for key in self._sets if key.startswith(f"{name}.")}
            return [
                x
                for key, each in (rest | members).items()
                if key != name
                for x in self._set(at, key, each)
            ]
        shared = isinstance(value, Var) and value.name in self._objects | self._bags.keys()
        lost = [p.Set(at, x, UNKNOWN) for x in (name, *v.names_in(value))] if shared else []
        return [*lost] or self._valued(p.Set(at, name, value), self._plain(value))

    def _fill(self, at: p.Place, bag: str, value: Value) -> list[p.Piece]:
        value, counts = Op("list") if value == v.UNSET else value, bag in self._counted
        is_large = len(self._bags[bag]) > _MOST_ITEMS
        if is_large or v.holds(self._amount(value, v.NULL, counts), "unknown"):
            return [p.Set(at, bag, UNKNOWN)]
        amounts = {self._item(bag, x): self._amount(value, x, counts) for x in self._bags[bag]}
        return [p.Set(at, held.name, amount) for held, amount in amounts.items() if amount != held]

    def _valued(self, piece: p.Set | p.Show | p.Jump | p.Include, value: Value) -> list[p.Piece]:
        """A choice of values becomes a choice of pieces."""
        at, rolls = piece.at, list[p.Piece]()
        match value:
            case Op("either", items) if 0 < len(items) <= 100 and not v.holds(value, "spread"):
                return [p.If([p.Arm(at, v.TRUE, self._valued(piece, x)) for x in items], True)]
            case Op("source", [name]) if isinstance(piece, p.Show):
                return self._valued(p.Include(at, name), name)
            case Var(name) | Op("join", [Var(name), _]) if name in self._bags and isinstance(
                piece, p.Show
            ):
                return self._listed(at, name, (v.items_of(value, "join") or [const(", ")])[-1])
            case Op("random", [Const(int(low)), Const(int(high))]) if isinstance(piece, p.Set):
                return [replace(piece, value=_die(low, high, lambda roll: roll))]
        value = _rolled(value, at, rolls)
        arms: list[p.Arm] = []
        while ways := v.items_of(value, "if"):
            arms.append(p.Arm(at, ways[0], self._valued(piece, ways[1])))
            value = ways[2]
        last = replace(piece, value=value)
        return [*rolls, p.If([*arms, p.Arm(at, v.TRUE, [last])]) if arms else last]

    def _listed(self, at: p.Place, bag: str, joint: Value) -> list[p.Piece]:
        things = [*self._bags[bag]][:_MOST_ITEMS]
        held = [self._holds(bag, each) for each in things]
        return [
            p.If(
                [
                    p.Arm(
                        at,
                        held[n],
                        [p.If([p.Arm(at, v.any_of(held[:n]), [p.Show(at, joint)])]), p.Show(at, x)],
                    )
                ]
            )
            for n, x in enumerate(things)
        ]


def _bound(value: Value, bound: Mapping[str, Value]) -> Value:
    if not isinstance(value, Var):
        return value
    name, *keys = value.name.split(".")
    return reduce(partial(op, "get"), map(const, keys), bound[name]) if name in bound else value


def _die(low: int, high: int, kept: Callable[[Op], Value]) -> Value:
    low, high = sorted((low, high))
    if low == high or high - low >= _MOST_SIDES:
        return const(low) if low == high else UNKNOWN
    die = kept(Op("roll", (const(high - low + 1),)))
    return die if low == 1 else op("+" if low > 1 else "-", die, const(abs(low - 1)))


def _rolled(value: Value, at: p.Place, rolls: list[p.Piece]) -> Value:
    """Each die is rolled ahead, into a variable of its own."""

    def kept(roll: Op) -> Value:
        name = f"%roll{getattr(roll.operands[0], 'value', '')}-{len(rolls) + 1}"
        rolls.append(p.Set(at, name, roll))
        return Var(name)

    def change(each: Value) -> Value:
        match each:
            case Op("random", [Const(int(low)), Const(int(high))]):
                return _die(low, high, kept)
            case Op("either", items) if 0 < len(items) <= _MOST_KEYS and not v.holds(
                each, "spread"
            ):
                entries = [(const(n), item) for n, item in enumerate(items[:-1], 1)]
                return _chain(_die(1, len(items), kept), entries, items[-1])
            case Op("lookup", [key, *pairs]):  # It waited for its key to be rolled just once.
                return _chain(key, list(zip(pairs[::2], pairs[1::2], strict=True)), v.UNSET)
        return each

    return v.rewritten(value, change) if v.holds(value, "random", "either") else value
