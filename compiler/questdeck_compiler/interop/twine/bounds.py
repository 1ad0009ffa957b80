"""Twine's numbers have no bounds, and a counter needs them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine import values as v
from questdeck_compiler.interop.twine.variables import Variables, sides_of
from questdeck_compiler.lower.fields import WIDEST_BOUND

Range = tuple[int, int]
_ROUNDS, _MOST_VISITS, _LARGEST = 12, 1_000_000, 10**14


def range_of(value: v.Value, ranges: Mapping[str, Range]) -> Range:
    match value:
        case v.Const(int(number)):
            return number, number
        case v.Var(name) if name in ranges:
            return ranges[name]
        case v.Op("roll"):
            return 1, sides_of(value)
        case v.Op("visits"):
            return 0, _MOST_VISITS
        case v.Op("clamp", [_, low, high]):
            return range_of(low, ranges)[0], range_of(high, ranges)[1]
        case v.Op(sign, [*_, one, other]) if sign in v.SUMS or sign == "if":
            (a, b), (c, d) = range_of(one, ranges), range_of(other, ranges)
            ends = [a, b, c, d]
            if sign in ("%", "modulo"):
                most = max(abs(c), abs(d), 1) - 1
                return -most * ((a if sign == "%" else c) < 0), most
            if sign != "if":
                tops = [
                    x for x in (c, d, -1, 1) if c <= x <= d and (x or sign not in ("up", "down"))
                ]
                ends = [v.SUMS[sign](x, y) for x in (a, b) for y in tops or [1]]
            return max(min(ends), -_LARGEST), min(max(ends), _LARGEST)
    return 0, 0


class Bounds:
    """`capped` has the numbers that could grow without end. For those of them that are `unsure`,
    play may differ once the bound is met."""

    def __init__(
        self, variables: Variables, pieces: Sequence[p.Piece], starts: Mapping[str, int]
    ) -> None:
        names = [name for name, sort in variables.sorts.items() if sort == "number"]
        self.ranges = {name: (starts.get(name, 0),) * 2 for name in names}
        sets = [x for x in pieces if isinstance(x, p.Set) and x.name in self.ranges]
        arms = {each.value for x in pieces if isinstance(x, p.If) for each in x.arms}
        tests = [x for each in arms for x in v.parts(each) if isinstance(x, v.Op)]
        unsure = {name for name in names if self._is_unsure(name, sets, tests)}
        caps = self._caps(sets, tests)
        caps |= {name: min(caps[name] * 10 + 9, WIDEST_BOUND) for name in unsure}
        self.capped: dict[str, p.Place] = {}
        changes = {
            (each.name, each.value): each.at for each in reversed(sets) if each.value != v.UNSET
        }
        rounds, is_moving = 0, True
        while is_moving:
            rounds, is_moving = rounds + 1, False
            for (name, value), at in reversed(changes.items()):
                (least, most), (low, high) = range_of(value, self.ranges), self.ranges[name]
                if (least < low or most > high) and (
                    rounds > _ROUNDS or max(-least, most) > WIDEST_BOUND
                ):
                    self.capped.setdefault(name, at)
                    cap = WIDEST_BOUND if v.holds(value, "*") or rounds <= _ROUNDS else caps[name]
                    least, most = -cap if least < low else low, cap if most > high else high
                wider = min(low, least), max(high, most)
                is_moving |= wider != (low, high)
                self.ranges[name] = wider
        self.unsure = unsure & self.capped.keys()

    def _caps(self, sets: Sequence[p.Set], tests: Sequence[v.Value]) -> dict[str, int]:
        """A bound such as 99 or 999, above all increases and the largest tested value."""
        added, asked = dict.fromkeys(self.ranges, 10), dict.fromkeys(self.ranges, 0)
        for _, name, value in {(each.at, each.name, each.value) for each in sets}:
            added[name] += _size(value)
        for test in filter(_is_comparison, tests):
            for name in asked.keys() & v.names_in(test):
                asked[name] = max(asked[name], _size(test))
        return {n: min(10 ** len(str(added[n] + asked[n] + 1)) - 1, WIDEST_BOUND) for n in added}

    def _is_unsure(self, name: str, sets: Sequence[p.Set], tests: Sequence[v.Value]) -> bool:
        """A bound changes nothing for a number that moves one way, and is only set beside others
        that are fixed."""
        ways = set()
        for each in sets:
            match each.value:
                case v.Op("+" | "-" as sign, [v.Var(own), v.Const(int(step))]) if (
                    own == name == each.name
                ):
                    ways.add((step > 0) == (sign == "+"))
                case value if name in v.names_in(value) or (
                    each.name == name and not isinstance(value, v.Const)
                ):
                    return True
        uses = [x for x in tests if isinstance(x, v.Op) and v.Var(name) in x.operands]
        return bool(uses) and (
            len(ways) > 1
            or any(x.sign in v.SUMS or (_is_comparison(x) and len(v.names_in(x)) > 1) for x in uses)
        )


def _is_comparison(value: v.Value) -> bool:
    return isinstance(value, v.Op) and value.sign in ("==", "~=", *v.ORDERS)


def _size(value: v.Value) -> int:
    return sum(
        abs(x.value) for x in v.parts(value) if isinstance(x, v.Const) and type(x.value) is int
    )
