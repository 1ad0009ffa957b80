"""Which of a story's variables can be flags and counters, and conditions in terms of those.

Twine's variables have no type and no bounds. One that anything unknown may change is not tracked.
"""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from typing import Literal

from questdeck_compiler.interop.infix import COMPARISONS
from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine.expressions import CLAMP
from questdeck_compiler.interop.twine.harlowe import Harlowe
from questdeck_compiler.interop.twine.pages import TwineStory
from questdeck_compiler.lower.fields import WIDEST_BOUND
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.story_core import bounds_of
from questdeck_runtime.graph.walk import walk

Sort = Literal["flag", "number", "word"]
GIVEN = " given"  # after a name, the flag that says whether the variable has been set yet

_SETTLING_ROUNDS, _LARGEST = 12, 10**14
_TESTS = dict(
    zip(
        COMPARISONS,
        (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge),
        strict=True,
    )
)


def names_in(node: g.Expression | None) -> set[str]:
    return {each.id for each in walk(node) if isinstance(each, g.Variable)}


def unclamped(value: g.Expression) -> tuple[g.Expression, tuple[int, int] | None]:
    match value:
        case g.Builtin(name, (inner, g.Constant(int(low)), g.Constant(int(high)))) if name == CLAMP:
            return inner, (low, high)
    return value, None


class Variables:
    """`capped` has the numbers that could grow without end, with the bounds chosen for them."""

    def __init__(self, book: TwineStory, untracked: frozenset[str] = frozenset()) -> None:
        pieces = list(book.pieces())
        self._unset_is_zero = book.markup is Harlowe
        self._sets = list({id(e): e for e in pieces if isinstance(e, p.Set)}.values())
        arms = [arm for each in pieces if isinstance(each, p.If) for arm in each.arms]
        self._tests = [arm.test for arm in arms if arm.test]
        guesses = [book.guess(arm.at.source) for arm in arms if not arm.test]
        guesses += [book.guess(each.at.source) for each in pieces if isinstance(each, p.Unknown)]
        self._lost = set(untracked).union(*(guess.variables for guess in guesses))
        self._all_lost = any(guess.any_variable for guess in guesses)
        self._first = dict(_set_first([*book.setup, *book.pages[book.start].pieces]))
        self.needs_given: set[str] = set()
        self.sorts: dict[str, Sort] = {}
        self.bounds: dict[str, tuple[int, int]] = {}
        self.capped: set[str] = set()
        self.words: dict[str, list[str]] = {}
        while True:
            self._find_sorts()
            if not (untrackable := self._find_bounds()):
                break
            self._lost |= untrackable
        for test in self._tests:
            self.condition(test)

    def start(self, name: str) -> int:
        return self._first.get(name) or 0

    def sort(self, node: g.Expression) -> Sort | None:
        match node:
            case g.Constant(value):
                return (
                    "word"
                    if isinstance(value, str)
                    else "flag"
                    if isinstance(value, bool)
                    else "number"
                )
            case g.Variable(name):
                return self.sorts.get(name)
            case g.Dice():
                return "number"
            case g.Unary("-", operand) if self.sort(operand) == "number":
                return "number"
            case g.Unary("not", operand) if self.sort(operand) == "flag":
                return "flag"
            case g.Binary(sign, left, right) if (sort := self.sort(left)) == self.sort(right):
                if sign in ("+", "-", "*"):
                    return sort if sort == "number" else None
                fitting = ("flag",) if sign in ("and", "or") else ("number",)
                return (
                    "flag" if sort in fitting or (sort == "flag" and sign in ("==", "!=")) else None
                )
        return None

    def condition(self, node: g.Expression | None) -> g.Expression | None:
        """The same test on flags and counters. A part that cannot be followed is `g.Local`."""
        match node:
            case g.Unary("not", operand):
                return g.Unary("not", inner) if (inner := self.condition(operand)) else None
            case g.Binary("and" | "or" as sign, left, right):
                one, other = self.condition(left), self.condition(right)
                return (
                    g.Binary(sign, one or g.Local(""), other or g.Local(""))
                    if one or other
                    else None
                )
            case g.Binary(sign, g.Constant() as left, g.Variable() as right) if sign in (
                "==",
                "!=",
            ):
                return self.condition(g.Binary(sign, right, left))
            case g.Binary(sign) if sign in COMPARISONS:
                return self._comparison(node)
            case g.Variable(name) if self.sorts.get(name) == "number":
                return g.Binary("!=", node, g.Constant(0))
        return node if node and self.sort(node) == "flag" else None

    def _comparison(self, node: g.Binary) -> g.Expression | None:
        match node:
            case g.Binary("==" | "!=" as sign, g.Variable(name) as left, g.Constant(value)):
                sort, same = self.sorts.get(name), None
                if sort == "word" and isinstance(value, str):
                    words = self.words[name]
                    code = words.index(value) + 1 if value in words else -1
                    return g.Binary(sign, left, g.Constant(code))
                if sort == "flag" and isinstance(value, bool):
                    same = left if value else self._if_given({name}, g.Unary("not", left))
                elif sort in ("flag", "word") and self._unset_is_zero and repr(value) == "0":
                    self.needs_given.add(name)
                    same = g.Unary("not", g.Variable(name + GIVEN))
                if same:
                    return same if sign == "==" else negated(same)
        if self.sort(node) != "flag":
            return None
        if self.sort(node.left) == "flag":
            return node if names_in(node) <= self._first.keys() else None
        match node:
            case _ if self._unset_is_zero:
                return node
            case g.Binary(test, g.Variable(), g.Constant(int(value))) if _TESTS[test](0, value) == (
                test == "!="
            ):
                return node
            case g.Binary("!=", one, other) if names_in(node) - self._first.keys():
                return negated(self._if_given(names_in(node), g.Binary("==", one, other)))
        return self._if_given(names_in(node), node)

    def _if_given(self, names: set[str], test: g.Expression) -> g.Expression:
        """A variable that has not been set is not `false`; in SugarCube it is not 0 either."""
        for name in sorted(names - self._first.keys()):
            self.needs_given.add(name)
            test = g.Binary("and", g.Variable(name + GIVEN), test)
        return test

    def _find_sorts(self) -> None:
        self.sorts = {}
        if self._all_lost:
            return
        assigned = {each.name for each in self._sets}
        for node in walk(tuple(self._tests)):  # A variable that is never set is typed by its tests.
            if isinstance(node, g.Binary) and node.operator not in ("and", "or"):
                for name in names_in(node) - assigned - self._lost:
                    if {self.sort(node.left), self.sort(node.right)} == {"number", None}:
                        self.sorts[name] = "number"
        for name in sorted(set().union(*map(names_in, self._tests)) - assigned - self._lost):
            self.sorts.setdefault(name, "flag")
        for each in self._sets:
            if each.name not in self._lost and (sort := self.sort(unclamped(each.value)[0])):
                self.sorts.setdefault(each.name, sort)
        for name in sorted(assigned - self._lost):
            self.sorts.setdefault(name, "number")
        while untrackable := {
            e.name for e in self._sets if e.name in self.sorts and not self._fits(e)
        }:
            self._lost |= untrackable
            self.sorts = {
                name: sort for name, sort in self.sorts.items() if name not in untrackable
            }
        self.words = {name: [] for name, sort in self.sorts.items() if sort == "word"}
        for each in self._sets:
            match each.value:
                case g.Constant(str(word)) if word not in self.words.get(each.name, [word]):
                    self.words[each.name].append(word)

    def _fits(self, each: p.Set) -> bool:
        sort, (value, clamp) = self.sorts[each.name], unclamped(each.value)
        if sort == "flag" and isinstance(value, g.Binary | g.Variable):
            return self.sort(value) == sort and names_in(value) <= self._first.keys()
        return (
            self.sort(value) == sort
            and (sort == "number" or not clamp)
            and (sort != "word" or isinstance(value, g.Constant))
        )

    def _find_bounds(self) -> set[str]:
        """Returns the variables whose numbers do not fit a counter."""
        self.bounds = {n: (self.start(n),) * 2 for n, s in self.sorts.items() if s == "number"}
        sets = [each for each in self._sets if each.name in self.bounds]
        self.caps = caps = self._caps(sets)
        self.capped = set()
        rounds, is_moving = 0, True
        while is_moving:
            rounds, is_moving = rounds + 1, False
            for each in sets:
                (value, clamp), (low, high) = unclamped(each.value), self.bounds[each.name]
                least, most = clamp or bounds_of(value, self.bounds.__getitem__)
                if rounds > _SETTLING_ROUNDS or max(-least, most) > _LARGEST:
                    if least < low or most > high:
                        self.capped.add(each.name)
                    cap = caps[each.name]
                    least, most = -cap if least < low else low, cap if most > high else high
                wider = min(low, least), max(high, most)
                is_moving |= wider != (low, high)
                self.bounds[each.name] = wider
        for name in self.capped:
            low, high = self.bounds[name]
            self.bounds[name] = max(low, -caps[name]), min(high, caps[name])
        too_wide = {
            name for name, ends in self.bounds.items() if max(map(abs, ends)) > WIDEST_BOUND
        }
        return too_wide | {
            e.name for e in sets if unclamped(e.value)[1] not in (None, self.bounds[e.name])
        }

    def _caps(self, sets: Sequence[p.Set]) -> dict[str, int]:
        """A bound such as 99 or 999, above all increases and the largest tested value."""
        added, asked = dict.fromkeys(self.bounds, 10), dict.fromkeys(self.bounds, 0)
        for each in sets:
            added[each.name] += sum(_sizes(each.value))
        for node in walk(tuple(self._tests)):
            if isinstance(node, g.Binary) and node.operator in COMPARISONS:
                for name in names_in(node) & asked.keys():
                    asked[name] = max(asked[name], sum(_sizes(node)))
        return {n: min(10 ** len(str(added[n] + asked[n] + 1)), _LARGEST) - 1 for n in added}


def negated(test: g.Expression) -> g.Expression:
    is_not = isinstance(test, g.Unary) and test.operator == "not"
    return test.operand if isinstance(test, g.Unary) and is_not else g.Unary("not", test)


def _sizes(node: g.Expression) -> Iterator[int]:
    for each in walk(node):
        match each:
            case g.Constant(int(size)) | g.Dice(_, size):
                yield abs(size)


def _set_first(pieces: Sequence[p.Piece]) -> Iterator[tuple[str, int]]:
    """The variables that are given a constant before anything can read them."""
    met: set[str] = set()
    for piece in pieces:
        match piece:
            case p.Set(_, name, g.Constant(value)) if name not in met:
                yield name, value if isinstance(value, int) else 0
        for each in p.every([piece], into_links=False):
            if isinstance(each, p.Jump):
                return
            if isinstance(each, p.If):
                met.update(*(names_in(arm.test) for arm in each.arms))
            elif isinstance(each, p.Set | p.Show):
                met |= names_in(each.value) | ({each.name} if isinstance(each, p.Set) else set())
