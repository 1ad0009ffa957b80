"""Twine's tests, in terms of flags, counters and texts. What cannot be followed is `UNKNOWN`."""

from __future__ import annotations

from collections.abc import Collection
from math import prod

from questdeck_compiler.interop.twine import values as v
from questdeck_compiler.interop.twine.values import UNKNOWN, Const, Op, Value, Var, op
from questdeck_compiler.interop.twine.variables import MOST_CASES, Variables, typed_test

GIVEN = " given"  # after a name, the flag that says whether the variable has been set
LONGEST = 120  # parts of one expression
_DEEPEST = 14


def size(value: Value) -> int:
    return sum(1 for _ in v.parts(value))


def _nesting(value: Value) -> int:
    """At least as many as the brackets that it needs."""
    if not isinstance(value, Op):
        return 0
    inner = ((x, n or getattr(x, "sign", "") != value.sign) for n, x in enumerate(value.operands))
    return max((_nesting(x) + bool(is_apart) for x, is_apart in inner), default=0)


def _fits(value: Value) -> bool:
    return size(value) <= LONGEST and _nesting(value) <= _DEEPEST


def negated(test: Value) -> Value:
    inner = v.items_of(test, "not")
    return inner[0] if inner else op("not", test)


class Conditions:
    """`unset` has the variables that may be read before they are set, when they hold `nothing`."""

    def __init__(self, variables: Variables, unset: Collection[str], nothing: Const) -> None:
        self._variables, self.unset, self.nothing = variables, unset, nothing
        self.asked: set[str] = set()  # the variables that need a flag to say that they are set
        self._known: dict[Value, Value] = {}

    def __call__(self, value: Value) -> Value:
        if value not in self._known:
            test = self._test(value)
            self._known[value] = test if _fits(test) else UNKNOWN
        return self._known[value]

    def domain(self, name: str) -> list[Const]:
        own = self._variables.domains[name] or []
        return list(dict.fromkeys([*own, *[self.nothing] * (name in self.unset)]))

    def cover(self, tests: Collection[Value]) -> bool:
        """Whether they ask for each value that one variable may hold."""
        names = {name for test in tests for name in v.names_in(test)}
        if len(names) != 1 or self._variables.sorts.get(name := names.pop()) != "choice":
            return False
        return all(Op("==", (Var(name), case)) in tests for case in self.domain(name))

    def given(self, value: Value) -> Value:
        """Whether all its variables are set. In JavaScript, a sum is otherwise no number."""
        names = [name for name in v.names_in(value) if name in self.unset]
        sorts = self._variables.sorts
        names = [x for x in names if sorts.get(x) == "number" and self.nothing == v.UNSET]
        return v.all_of(map(self._flag, names))

    def _flag(self, name: str) -> Value:
        self.asked.add(name)
        return Var(name + GIVEN)

    def number(self, value: Value) -> Value | None:
        match value:
            case Const():
                return value if value.sort is int else None
            case Var(name):
                return value if self._variables.sorts.get(name) == "number" else None
            case Op("roll", _) | Op("visits", [Const(str())]):
                return value
            case Op(sign, operands) if sign in v.SUMS or sign == "if":
                first = [self(operands[0])] if sign == "if" else []
                parts = [x for each in operands[len(first) :] if (x := self.number(each))]
                if len(first + parts) == len(operands) and UNKNOWN not in v.parts(
                    made := op(sign, *first, *parts)
                ):
                    return made if _fits(made) else None
        return None

    def _test(self, value: Value) -> Value:
        match value:
            case Const(plain):
                return v.const(bool(plain))
            case Op("not", [inner]):
                return negated(self(inner))
            case Op("and" | "or" as sign, operands):
                return op(sign, *map(self, operands))
            case Op("if", [test, one, other]):
                return self(op("or", op("and", test, one), op("and", op("not", test), other)))
            case Op("defined", [Var(name)]) if self._variables.sorts.get(name) in (
                "number",
                "text",
            ):
                return self._flag(name) if name in self.unset else v.TRUE
        return self._of_numbers(value) or self._of_flags(value) or self._by_cases(value)

    def _of_numbers(self, value: Value) -> Value | None:
        if self.number(value):
            return self(op("and", op("~=", value, value), op("not", op("==", value, v.ZERO))))
        if not (isinstance(value, Op) and value.sign in ("==", "~=", *v.ORDERS)):
            return None
        sides = [self.number(each) for each in value.operands]
        if sides[0] and sides[1]:
            if value.operands[0] == value.operands[1] and value.sign == "~=":
                return self.given(value)
            test = op(value.sign.replace("~", "="), sides[0], sides[1])
            return op("and", self.given(value), test)
        for side, number, other in zip(value.operands, sides, value.operands[::-1], strict=True):
            if number and isinstance(other, Const):
                if other.value is None and value.sign in ("==", "~="):
                    is_same = other == v.UNSET or value.sign == "~="
                    return negated(self.given(side)) if is_same else v.FALSE
                if value.sign == "==" or (converted := v.number_of(other.value)) is None:
                    return v.FALSE
                return self(
                    Op(
                        value.sign,
                        tuple(x if x is side else v.const(converted) for x in value.operands),
                    )
                )
        return None

    def _of_flags(self, value: Value) -> Value | None:
        """Tests that are compared with one another."""
        sides = v.items_of(value, "==") or v.items_of(value, "~=") or ()
        if any(isinstance(each, Op) for each in sides) and all(
            self._variables.kinds(each) == {"flag"} and getattr(each, "name", "") not in self.unset
            for each in sides
        ):
            one, other = map(self, sides)
            return op("or", op("and", one, other), op("and", negated(one), negated(other)))
        return None

    def _by_cases(self, value: Value) -> Value:
        """Tries each value of one variable, and gathers those that leave the same test."""
        variables, names = self._variables, v.names_in(value)
        sorts = [variables.sorts.get(name) for name in names]
        is_typed = variables.typed.keys() & names and not (
            typed_test(value) or isinstance(value, Var) or v.items_of(value, "defined")
        )
        listed = [x for x, sort in zip(names, sorts, strict=True) if sort in ("flag", "choice")]
        listed = listed or [x for x in names if variables.domains.get(x) is not None]
        if not listed or is_typed or None in sorts or "text" in sorts:
            return UNKNOWN
        if prod(len(self.domain(name)) for name in listed) > MOST_CASES:
            return UNKNOWN
        groups: dict[Value, list[Const]] = {}
        for case in self.domain(name := listed[0]):
            groups.setdefault(self(v.given(value, name, case)), []).append(case)
        if sum(map(size, groups)) > LONGEST:
            return UNKNOWN
        return v.any_of(
            op("and", self._is_among(name, cases), rest)
            for rest, cases in groups.items()
            if rest != v.FALSE
        )

    def _is_among(self, name: str, cases: list[Const]) -> Value:
        own, others = Var(name), [x for x in self.domain(name) if x not in cases]
        if self._variables.sorts[name] == "flag":
            if v.TRUE in cases:
                return negated(self._is_among(name, others))
            if not cases or others == [v.TRUE]:
                return op("not", own) if cases else v.FALSE
            is_set = self._flag(name)
            return op("and", is_set, op("not", own)) if v.FALSE in cases else op("not", is_set)
        if len(others) < len(cases) > 1 and others:
            return negated(self._is_among(name, others))
        if len(cases) > LONGEST // 4:
            return UNKNOWN if others else v.TRUE
        is_number = self._variables.sorts[name] == "number"
        return v.any_of((self if is_number else lambda x: x)(Op("==", (own, x))) for x in cases)
