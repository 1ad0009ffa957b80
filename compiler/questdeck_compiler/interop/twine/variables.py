"""What each of a story's variables may hold. Twine's have no type, and the language's need one.

A `choice` holds one of some known values, and a `text` is only ever shown. A variable that is of no
sort is lost: something that was not understood may change it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import product
from math import prod
from typing import Literal

from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine import values as v
from questdeck_compiler.interop.twine.structures import owners
from questdeck_compiler.interop.twine.values import Const, Op, Value, Var, const
from questdeck_compiler.lower.fields import WIDEST_BOUND

Sort = Literal["flag", "number", "choice", "text"]
OTHER = const("something else")  # stands for all else that a reader may type
MOST_CASES = 3000
_MOST_VALUES, _ROUNDS = 200, 12
_KINDS = {bool: "flag", int: "number", str: "text", object: "null"}
_TESTS = ("not", "==", "~=", "defined", "has", *v.ORDERS)


def typed_test(value: Value) -> tuple[str, Const] | None:
    """The variable and the text of a test such as `$name.toLowerCase() is "ada"`."""
    if isinstance(value, Op) and value.sign in ("==", "~="):
        for one, other in (value.operands, value.operands[::-1]):
            while isinstance(one, Op) and one.sign in v.CASINGS:
                one = one.operands[0]
            if isinstance(one, Var) and isinstance(other, Const):
                return one.name, other
    return None


class Variables:
    def __init__(
        self,
        pool: list[p.Piece],
        passages: Iterable[str],
        is_lost: Callable[[str], bool],
        has_markup: Callable[[Const], bool],
    ) -> None:
        self.sets: dict[str, list[Value]] = defaultdict(list)
        for piece in pool:
            if isinstance(piece, p.Set):
                self.sets[piece.name].append(piece.value)
        self.sets = {name: list(dict.fromkeys(values)) for name, values in self.sets.items()}
        reading = [each for piece in pool for each in p.reads(piece)]
        read = [name for each in reading for name in v.names_in(each.value)]
        self.typed = {each.name: dict[Const, None]() for each in pool if isinstance(each, p.Ask)}
        self._find_answers(reading)
        self._names = list(dict.fromkeys([*self.sets, *self.typed, *read]))
        self._kinds: dict[str, set[str]] = {
            name: {"?"} if is_lost(name) else {"text"} if name in self.typed else set()
            for name in self._names
        }
        self._kinds |= {v.HERE.name: {"text"}, v.PREVIOUS.name: {"text"}}
        self._find_kinds()
        self.domains: dict[str, list[Const] | None] = {}
        self._find_domains([*map(const, passages)])
        self._values: dict[Value, list[Const] | None] = {}
        self.tested = self._closure(
            name
            for each in reading
            if not isinstance(each, p.Show | p.Set)
            for name in v.names_in(each.value)
        )
        marked = (name for name in self._names if any(map(has_markup, self.domains[name] or ())))
        self._compared = self._closure([*self.tested, *marked, *self._shown_tests(reading)])
        self.sorts = {name: sort for name in self._kinds if (sort := self._sort(name, reading))}

    def _find_answers(self, reading: list[p.Reader]) -> None:
        for each in reading if self.typed else ():
            for part in v.parts(each.value):
                name, answer = typed_test(part) or ("", v.UNSET)
                if name in self.typed and answer.value is not None:
                    self.typed[name] |= {const(v.shown(answer)): None}
            is_bare = isinstance(each, p.Arm) and not v.holds(each.value, "==", "~=", "defined")
            for name in self.typed.keys() & v.names_in(each.value) if is_bare else ():
                self.typed[name] |= {v.EMPTY: None}
        for answers in self.typed.values():
            answers |= {OTHER: None} if answers else {}

    def _shown_tests(self, reading: Iterable[p.Reader]) -> Iterable[str]:
        for each in reading:
            if v.holds(each.value, *_TESTS, *v.CASINGS, "replace", "if"):
                yield from v.names_in(each.value)

    def _closure(self, names: Iterable[str]) -> set[str]:
        found = list(dict.fromkeys(names))
        seen = set(found)
        for name in found:  # grows by the variables that these are made from
            more = {x for value in self.sets.get(name, ()) for x in v.names_in(value)} - seen
            found += more
            seen |= more
        return seen

    def kinds(self, value: Value) -> set[str]:
        """`?` is for what was not understood."""
        if isinstance(value, Const):
            if isinstance(value.value, int) and abs(value.value) > WIDEST_BOUND:
                return {"?"}
            return {_KINDS[value.sort]} if value != v.UNSET else set()
        if isinstance(value, Var):
            return self._kinds.get(value.name, {"?"})
        sign, inner = value.sign, [self.kinds(each) for each in value.operands]
        if sign in _TESTS or (sign in ("and", "or") and inner[1] <= {"flag"}):
            return {"flag"}
        if sign == "if":
            return inner[1] | inner[2]
        together = set[str]().union(*inner)
        if "text" in together and "?" not in together and sign in ("+", "replace", *v.CASINGS):
            return {"text"}
        if sign == "visits":
            return {"number" if v.text_of(value.operands[0]) or v.HERE in value.operands else "?"}
        if (sign in v.SUMS or sign == "roll") and together <= {"number"}:
            return together if sign == "+" else {"number"}
        return set() if sign in ("replace", *v.CASINGS) and not together else {"?"}

    def _find_kinds(self) -> None:
        size = -1
        while size != (size := sum(map(len, self._kinds.values()))):
            for name in self._names:
                for value in self.sets.get(name, ()):
                    self._kinds[name] |= self.kinds(value)
                if any("?" in self._kinds.get(owner, ()) for owner in owners(name)):
                    self._kinds[name].add("?")

    def _find_domains(self, passages: list[Const]) -> None:
        for name, kinds in self._kinds.items():
            self.domains[name] = None if "?" in kinds else list(self.typed.get(name, ()))
            if kinds == {"flag"}:
                self.domains[name] = [v.TRUE, v.FALSE]
        self.domains |= {v.HERE.name: passages, v.PREVIOUS.name: [*passages, v.EMPTY]}
        rounds, is_moving = 0, True
        while is_moving:
            rounds, is_moving = rounds + 1, False
            for name, sets in self.sets.items():
                if (old := self.domains[name]) is None or self._kinds[name] == {"flag"}:
                    continue
                found = [self._cases(each) for each in sets]
                new = list(
                    dict.fromkeys(x for each in (old, *found) for x in each or () if x != v.UNSET)
                )
                is_endless = len(new) > len(old) and rounds > _ROUNDS
                if None in found or is_endless or len(new) > _MOST_VALUES + len(passages):
                    self.domains[name], is_moving = None, True
                elif len(new) > len(old):
                    self.domains[name], is_moving = new, True

    def values(self, value: Value) -> list[Const] | None:
        """All that it may come to, if they are few, once its variables have been set."""
        if value not in self._values:
            self._values[value] = self._cases(value)
        return self._values[value]

    def _cases(self, value: Value) -> list[Const] | None:
        if isinstance(value, Const):
            return [value]
        if self.kinds(value) == {"flag"}:
            return [v.TRUE, v.FALSE]
        names = v.names_in(value)
        domains = [self.domains.get(name) for name in names]
        rolls = [each for each in v.parts(value) if v.items_of(each, "roll")]
        domains += [[*map(const, range(1, sides_of(each) + 1))] for each in rolls]
        known = [each for each in domains if each is not None]
        if len(known) < len(domains) or prod(map(len, known)) > MOST_CASES:
            return None
        if self.typed.keys() & names:
            return None
        made: dict[Const, None] = {}
        for case in product(*known):
            filled: dict[Value, Value] = dict(zip([*map(Var, names), *rolls], case, strict=True))
            result = v.rewritten(value, lambda each: filled.get(each, each))  # noqa: B023
            if not isinstance(result, Const):
                return None
            made[result] = None
        return list(made)

    def _sort(self, name: str, reading: list[p.Reader]) -> Sort | None:
        kinds = self._kinds[name]
        if "?" in kinds:
            return None
        if not kinds:  # One that is never set takes its sort from what it stands beside.
            beside = (
                x.operands
                for each in reading
                for x in v.parts(each.value)
                if isinstance(x, Op)
                and Var(name) in x.operands
                and x.sign not in ("and", "or", "if")
            )
            kinds |= {kind for pair in beside for x in pair for kind in self.kinds(x)} - {
                "?",
                "null",
            }
            kinds |= set() if kinds else {"flag"}
            self.domains[name] = [v.TRUE, v.FALSE] if kinds == {"flag"} else []
        if kinds in ({"flag"}, {"number"}):
            return "flag" if "flag" in kinds else "number"
        is_plain = all(isinstance(each, Const) for each in self.sets.get(name, ()))
        is_listed = self.domains[name] is not None and (is_plain or name in self._compared)
        return "choice" if is_listed else "text"


def sides_of(roll: Value) -> int:
    match roll:
        case Op("roll", [Const(int(sides))]):
            return sides
    return 0
