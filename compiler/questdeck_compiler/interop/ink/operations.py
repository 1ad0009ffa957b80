"""ink's operators, on values whose sorts are known. ink converts freely, and a story does not."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from questdeck_compiler.interop.ink import steps as s
from questdeck_compiler.interop.ink.book import NO_LISTS
from questdeck_compiler.interop.ink.draft import Draft
from questdeck_compiler.interop.ink.refusal import Refusal
from questdeck_dsl.diagnostics import Span

LARGEST = 1_000_000_000
_SPELLINGS = {"&&": "and", "||": "or", "mod": "%", "has": "?", "hasnt": "!?"}
_WORKINGS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv,
    "%": operator.mod, "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le,
    ">": operator.gt, ">=": operator.ge, "min": min, "max": max,
}  # fmt: skip
_BLANKS = {"flag": "false", "number": "0"}
SORT_NAMES = {"flag": "true or false", "number": "a number", "text": "text", "word": "a divert"}


class Operations:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._sort = draft, draft.sort_of

    def truth(self, at: Span, value: s.Value) -> s.Value:
        sort = self._sort(value)
        if isinstance(value, s.Const):
            return s.Const(bool(value.value))
        if sort == "word":
            raise Refusal(at, "A divert is neither true nor false.", "Compare it with `==`.")
        if sort == "flag":
            return value
        if sort == "number":
            return s.Op("!=", (value, s.ZERO))
        blanks = ("", *(_BLANKS[each] for each in self._other_sorts(value)))
        return s.both(*(s.Op("!=", (value, s.Const(each))) for each in blanks)) or s.TRUE

    def _other_sorts(self, value: s.Value) -> list[str]:
        """A text variable may start as `false` or 0. It then holds that as text."""
        known = self._draft.facts.of("sort", value.key) if isinstance(value, s.Var) else []
        return [each for each in known if each in _BLANKS and "text" in known]

    def number(self, at: Span, value: s.Value) -> s.Value:
        sort = self._sort(value)
        if sort in ("text", "word"):
            message = f"This is {SORT_NAMES[sort]}, where a number is needed."
            raise Refusal(at, message, "Keep each variable to one type of value.")
        if isinstance(value, s.Const):
            return s.Const(int(value.value))
        return s.Op("either", (value, s.ONE, s.ZERO)) if sort == "flag" else value

    def stored(self, at: Span, key: str, value: s.Value) -> s.Value:
        """The value, as that variable holds it."""
        self._draft.holds(key, value)
        wanted, given = self._sort(s.Var(key)), self._sort(value)
        if wanted == given or not self._draft.is_settled(value):
            return value
        if wanted == "number":
            return self.number(at, value)
        if wanted == "text" and isinstance(value, s.Const) and not value.value:
            return s.Const(_BLANKS[given])
        name = self._draft.variables[key].name
        message = f"`{name}` holds {SORT_NAMES[given]} here, and {SORT_NAMES[wanted]} elsewhere."
        raise Refusal(at, message, "Keep each variable to one type of value.")

    def either(self, at: Span, test: s.Value, one: s.Value, other: s.Value) -> s.Value:
        if isinstance(test, s.Const):
            return one if test.value else other
        if (one, other) in ((s.TRUE, s.FALSE), (s.FALSE, s.TRUE)) and self._sort(one) == "flag":
            return test if one == s.TRUE else s.negated(test)
        if self._sort(one) != self._sort(other):
            one, other = self.number(at, one), self.number(at, other)
        return s.Op("either", (test, one, other))

    def words(self, at: Span, value: s.Value) -> tuple[s.Part, ...]:
        """The value, as it is shown."""
        if isinstance(value, s.Const):
            return (
                str(value.value).lower() if isinstance(value.value, bool) else str(value.value),
            )
        if isinstance(value, s.Built):
            return value.parts
        if self._sort(value) == "word":
            raise Refusal(at, "A divert cannot be shown as text.", "Show a word in its place.")
        if isinstance(value, s.Var) and set(self._draft.facts.of("sort", value.key)) == set(
            _BLANKS
        ):
            message = (
                "This shows a variable that is sometimes a number, and sometimes true or false."
            )
            raise Refusal(at, message, "Keep each variable to one type of value.")
        if isinstance(value, s.Op) and value.sign == "either" and self._sort(value) == "text":
            test, *forms = value.operands
            return (s.Forms(at, "if", tuple(self.words(at, form) for form in forms), test),)
        return (value,)

    def text(self, parts: tuple[s.Part, ...]) -> s.Value:
        plain = [part for part in parts if isinstance(part, str)]
        return s.Const("".join(plain)) if len(plain) == len(parts) else s.Built(parts)

    def binary(self, at: Span, sign: str, left: s.Value, right: s.Value) -> s.Value:
        sign, sorts = _SPELLINGS.get(sign, sign), {self._sort(left), self._sort(right)}
        if sign in ("and", "or"):
            left, right = self.truth(at, left), self.truth(at, right)
            for one, other in ((left, right), (right, left)):
                if isinstance(one, s.Const):
                    return one if one.value == (sign == "or") else other
            return s.Op(sign, (left, right))
        unsure = [each for each in (left, right) if self._other_sorts(each)]
        if sign == "+" and unsure and (unsure[1:] or sorts != {"text"}):
            message = "This adds to a variable that is sometimes text, and sometimes not."
            raise Refusal(at, message, "Keep each variable to one type of value.")
        if sign in ("==", "!=") and unsure and sorts != {"text"}:
            other = right if unsure[0] is left else left
            if isinstance(other, s.Const) and not other.value:
                blanks = (s.Const(_BLANKS[each]) for each in self._other_sorts(unsure[0]))
                is_set = s.both(*(s.Op("!=", (unsure[0], each)) for each in blanks)) or s.TRUE
                return is_set if sign == "!=" else s.negated(is_set)
        if sign == "+" and "text" in sorts:
            return self.text(self.words(at, left) + self.words(at, right))
        if sign in ("?", "!?", "^"):
            return self._search(at, sign, left, right)
        if sign in ("==", "!=") and "text" in sorts:
            left, right = (
                each if self._sort(each) == "text" else self.text(self.words(at, each))
                for each in (left, right)
            )
        elif sign in ("==", "!=") and sorts == {"flag"} and isinstance(right, s.Const):
            return left if right.value == (sign == "==") else s.negated(left)
        elif not (sign in ("==", "!=") and len(sorts) == 1):
            if sign == "+" and not self._draft.is_settled(left, right):
                return left if not self._draft.is_settled(left) else right  # It may yet be text.
            left, right = self.number(at, left), self.number(at, right)
        if isinstance(left, s.Address) and isinstance(right, s.Address):
            return s.Const((left == right) == (sign == "=="))
        if isinstance(left, s.Const) and isinstance(right, s.Const):
            is_safe = sign not in ("/", "%") or (int(left.value) >= 0 and int(right.value) > 0)
            if is_safe:
                return whole(at, _WORKINGS[sign](left.value, right.value))
        return s.Op(sign, (left, right))

    def _search(self, at: Span, sign: str, left: s.Value, right: s.Value) -> s.Value:
        match left, right:
            case s.Const(str(text)), s.Const(str(part)) if sign != "^":
                return s.Const((part in text) == (sign == "?"))
        if self._sort(left) == "text":
            message = "A search inside a text cannot be carried over."
            raise Refusal(at, message, "Compare the whole text with `==`, or keep a variable.")
        raise Refusal(at, f"`{sign}` is for lists, which cannot be carried over.", NO_LISTS)


def whole(at: Span, number: int) -> s.Const:
    if abs(number) > LARGEST:
        message = f"A number may be {LARGEST:,} either side of 0 at most."
        raise Refusal(at, message, "Use a smaller one.", "limit")
    return s.Const(number)
