"""Translates expressions. Whatever they do on the way becomes steps, which go before their use."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from questdeck_compiler.interop.ink import steps as s
from questdeck_compiler.interop.ink.book import NO_LISTS, Place
from questdeck_compiler.interop.ink.draft import Draft
from questdeck_compiler.interop.ink.operations import Operations, whole
from questdeck_compiler.interop.ink.refusal import Refusal
from questdeck_compiler.interop.ink.syntax import Node
from questdeck_compiler.lower.expressions import MOST_SIDES
from questdeck_dsl.diagnostics import Span
from questdeck_dsl.spelling import did_you_mean

TURNS = "(turns)"
Out = list[s.Step]
_ARITIES = {"MIN": 2, "MAX": 2, "POW": 2, "RANDOM": 2, "TURNS": 0, "CHOICE_COUNT": 0}
_ARITIES |= dict.fromkeys(("INT", "FLOOR", "CEILING", "READ_COUNT", "TURNS_SINCE"), 1)
_WHOLE_NUMBERS = "Numbers are whole here. Count in tenths or hundredths."
_HIGHEST_POWER = 8


def count_key(path: str) -> str:
    return f"(visits {path})"


def since_key(path: str) -> str:
    return f"(since {path})"


class ValueReader(ABC):
    """`given` has the values of those parameters that are not variables of their own."""

    def __init__(self, draft: Draft, flow: Place, given: dict[str, s.Value], owner: str) -> None:
        self.draft, self.flow, self.given, self.owner = draft, flow, given, owner
        self.facts, self.ops = draft.facts, Operations(draft)

    @abstractmethod
    def quoted(self, words: Node, out: Out) -> tuple[s.Part, ...]: ...

    @abstractmethod
    def called(self, node: Node, function: Place, out: Out) -> s.Value | None: ...

    def variable(self, name: str) -> s.Value | None:
        if name in self.given:
            return self.given[name]
        if name in self.flow.temporaries:
            return self.temporary(self.flow, name, self.owner)
        if name in self.draft.book.globals:
            return s.Var(name)
        knot = self.flow.parent  # Older ink lets a stitch see its knot's.
        if knot and knot.kind == "knot" and name in knot.temporaries and not self.flow.find([name]):
            return self.temporary(knot, name, knot.path)
        return None

    def temporary(self, flow: Place, name: str, owner: str) -> s.Var:
        key = f"{owner}:{name}"
        self.draft.variables.setdefault(key, s.Variable(flow.at, name, "temporary", flow=owner))
        return s.Var(key)

    def place(self, path: Node) -> Place:
        if found := self.flow.find(path.items):
            return found
        names = [name for each in self.flow.outwards() for name in each.children]
        hint = did_you_mean(path.items[-1], [*names, *self.draft.book.globals])
        message = f"Nothing here is called `{'.'.join(path.items)}`."
        raise Refusal(path.at, message, hint or "Check its spelling.", "unknown-name")

    def test(self, node: Node, out: Out) -> s.Value:
        return self.ops.truth(node.at, self.value(node, out, is_test=True))

    def value(self, node: Node, out: Out, is_test: bool = False) -> s.Value:
        at, items = node.at, node.items
        self.draft.spend(at)
        match node.kind:
            case "number":
                return whole(at, int(items[0].lstrip("0")[:12] or 0))
            case "boolean":
                return s.Const(items[0] == "true")
            case "string":
                return self.ops.text(self.quoted(items[0], out))
            case "path":
                found = self.variable(items[0]) if len(items) == 1 else None
                return found or self.visits(self.place(node), is_test)
            case "address":
                if len(items[1].items) == 1 and (found := self.variable(items[1].items[0])):
                    return found
                target = self.place(items[1])
                self.facts.add("addressed", "", target.path)
                return s.Address(target.path)
            case "unary" if items[0] == "-":
                value = self.ops.number(at, self.value(items[1], out))
                is_known = isinstance(value, s.Const)
                return (
                    self.ops.binary(at, "-", s.ZERO, value)
                    if is_known
                    else s.Op("negative", (value,))
                )
            case "unary":
                return s.negated(self.test(items[1], out))
            case "binary":
                is_logic = items[1] in ("and", "or", "&&", "||")
                return self.ops.binary(at, items[1], *self.values(items[::2], out, is_logic))
            case "call":
                if found := self.call(node, out):
                    return found
                message = f"`{items[0]}` does not always give a value, and one is needed here."
                raise Refusal(at, message, "End every way through it with `~ return` and a value.")
            case "fraction":
                raise Refusal(at, "A fraction cannot be carried over.", _WHOLE_NUMBERS)
        raise Refusal(at, "A list cannot be carried over.", NO_LISTS)

    def values(self, nodes: Sequence[Node], out: Out, is_test: bool = False) -> list[s.Value]:
        """From left to right: one is put aside if working out a later one would change it."""
        found: list[s.Value] = []
        for node in nodes:
            steps: Out = []
            value = self.value(node, steps, is_test)
            if steps and found:
                written = self.draft.writes(steps)
                found = [self.held(node.at, x, out) if s.reads([x]) & written else x for x in found]
            out += steps
            found.append(value)
        return found

    def held(self, at: Span, value: s.Value, out: Out, name: str = "held") -> s.Var:
        kept = self.draft.added(at, name, key=f"({name} {self.owner} {at} {value})")
        out.append(s.Set(at, kept.key, self.ops.stored(at, kept.key, value)))
        return kept

    def visits(self, place: Place, is_test: bool = False) -> s.Var:
        key = count_key(place.path)
        self.facts.add("counted", place.path, "at all" if is_test else "exactly")
        self.draft.variables.setdefault(key, s.Variable(place.at, place.path, "count", s.ZERO))
        self.facts.add("sort", key, "number")
        return s.Var(key)

    def turns_since(self, place: Place) -> s.Var:
        self.facts.add("since", "", place.path)
        name = f"turns-since-{place.name}"
        return self.draft.added(place.at, name, s.Const(-1), since_key(place.path))

    def arrival(self, at: Span, place: Place) -> Out:
        """What is kept of a visit."""
        steps: Out = []
        if self.facts.of("counted", place.path):
            steps.append(s.Count(at, self.visits(place, is_test=True).key))
        if place.path in self.facts.of("since", ""):
            steps.append(s.Set(at, self.turns_since(place).key, s.ZERO))
        return steps

    def addresses(self, at: Span, value: s.Value) -> list[tuple[s.Value | None, Place]]:
        """Each place that it may name, with a test for that. The last needs none."""
        paths = self.draft.targets(value)
        if not paths:
            raise Refusal(at, "This never holds a divert.", "Give it one, as in `-> knot`.")
        tests = [*(s.Op("==", (value, s.Address(path))) for path in paths[:-1]), None]
        places = (self.draft.book.top.find(path.split(".")) for path in paths)
        return [(test, place) for test, place in zip(tests, places, strict=True) if place]

    def call(self, node: Node, out: Out) -> s.Value | None:
        at, (name, arguments), book = node.at, node.items, self.draft.book
        function = self.flow.find([name])
        if function and function.kind == "function":
            if name in book.externals:
                message = f"The game cannot supply `{name}`, so the ink function is always used."
                self.draft.warn(book.externals[name].at, message, "Edit it to suit.")
            return self.called(node, function, out)
        if name in _ARITIES:
            self.require_arguments(at, name, _ARITIES[name], arguments.items)
            return self._built_in(at, name, self.values(arguments.items, out), out)
        if name in book.externals:
            message = f"`{name}` is a function of the game, and a story cannot call one."
            raise Refusal(at, message, f"Add `=== function {name}` to stand in for it.")
        if name == "SEED_RANDOM":
            fix = "Remove it, and give `--seed` when you play."
            raise Refusal(at, "A story cannot set its own seed.", fix)
        if name == "FLOAT":
            raise Refusal(at, "A fraction cannot be carried over.", _WHOLE_NUMBERS)
        if name.startswith("LIST_"):
            raise Refusal(at, f"`{name}` is for lists, which cannot be carried over.", NO_LISTS)
        if self.variable(name):
            message = "A function that is held in a variable cannot be carried over."
            raise Refusal(at, message, "Call it by its name.")
        fix = did_you_mean(name, book.top.children) or f"Add `=== function {name}`."
        raise Refusal(at, f"No function is called `{name}`.", fix, "unknown-name")

    def require_arguments(self, at: Span, name: str, wanted: int, given: list[Node]) -> None:
        if len(given) != wanted:
            message = f"`{name}` takes {wanted} in its brackets, and is given {len(given)}."
            raise Refusal(at, message, "Give one value for each parameter.", "type")

    def _built_in(self, at: Span, name: str, values: list[s.Value], out: Out) -> s.Value:
        if name == "CHOICE_COUNT":
            return s.Op("offered")
        if name == "TURNS":
            self.facts.add("turns", "")
            return self.draft.added(at, "turns", s.ZERO, TURNS)
        if name in ("READ_COUNT", "TURNS_SINCE"):
            of = self.visits if name == "READ_COUNT" else self.turns_since
            *others, (_, last) = self.addresses(at, values[0])
            found: s.Value = of(last)
            for test, place in others:
                found = s.Op("either", (test or s.TRUE, of(place), found))
            return found
        numbers = [self.ops.number(at, each) for each in values]
        if name == "RANDOM":
            return self._roll(at, numbers[0], numbers[1], out)
        if name == "POW":
            base, power = numbers
            if not (isinstance(power, s.Const) and 1 <= int(power.value) <= _HIGHEST_POWER):
                message = (
                    f"`POW` is carried over only for a fixed power from 1 to {_HIGHEST_POWER}."
                )
                raise Refusal(at, message, "Multiply in a loop instead.")
            found = base
            for _ in range(int(power.value) - 1):
                found = self.ops.binary(at, "*", found, base)
            return found
        return self.ops.binary(at, name.lower(), *numbers) if numbers[1:] else numbers[0]

    def known(self, value: s.Value) -> s.Value:
        """A `CONST`'s own value."""
        variable = self.draft.variables.get(value.key) if isinstance(value, s.Var) else None
        return variable.start or value if variable and variable.role == "constant" else value

    def _roll(self, at: Span, low: s.Value, high: s.Value, out: Out) -> s.Value:
        match self.known(low), self.known(high):
            case s.Const(int(first)), s.Const(int(last)) if 0 <= last - first < MOST_SIDES:
                roll: s.Value = s.Op("roll", (s.Const(last - first + 1),))
                if first != 1:
                    roll = s.Op("+" if first > 1 else "-", (roll, s.Const(abs(first - 1))))
                return self.held(at, roll, out, "roll")
        # The writer picks a die for each number of sides that there may be.
        sides = high if low == s.ONE else self.ops.binary(at, "+", s.Op("-", (high, low)), s.ONE)
        rolled = self.held(at, s.Op("roll", (sides,)), out, "roll")
        return rolled if low == s.ONE else s.Op("-", (s.Op("+", (rolled, low)), s.ONE))
