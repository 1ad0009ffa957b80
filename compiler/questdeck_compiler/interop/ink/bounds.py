"""ink's numbers have no bounds, and a counter needs them. This finds some that play keeps in."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from questdeck_compiler.interop.infix import COMPARISONS
from questdeck_compiler.interop.ink import steps as s
from questdeck_compiler.interop.ink.draft import TOP, Draft
from questdeck_compiler.interop.ink.operations import LARGEST
from questdeck_compiler.interop.ink.tunnels import in_order
from questdeck_compiler.interop.ink.values import Out

GUESS = 1_000_000  # for a number that can go on rising, or falling, by steps
_ENDLESS = 10**30
_ROUNDS = 8
Range = tuple[int, int]


class _Change(NamedTuple):
    step: s.Step
    value: s.Value
    times: int  # how often it can be added; 0 if it replaces the old value


class Bounds:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._changes: defaultdict[str, list[_Change]] = defaultdict(list)
        self._ranges: dict[str, Range] = {}
        self.guessed: set[str] = set()
        self._guarded: dict[s.Step, int] = {}
        runs = _runs(draft.pieces)
        for key, piece in draft.pieces.items():
            self._note_guards(piece.body, [])
            for step, is_once in _steps(piece.body):
                self._note(step, 1 if is_once else max(runs[key], 1))
        self._solve()

    def _note_guards(self, block: Out, tests: list[s.Value]) -> None:
        """After `coins > 0`, taking 1 leaves at least 0, however often it is done."""
        for step in block:
            for test in tests if isinstance(step, s.Set) else ():
                if (limit := self._limit(step, test)) is not None:
                    self._guarded[step] = limit
            ways: list[s.Step] = [*getattr(step, "branches", ()), *getattr(step, "options", ())]
            for way in ways:
                if isinstance(way, s.Branch | s.Option):
                    self._note_guards(way.body, [*tests, *_conjuncts(way.test)])
            if tests:
                written = self._draft.writes([step])
                tests = [test for test in tests if not s.reads([test]) & written]

    def _fixed(self, value: s.Value) -> int | None:
        is_fixed = all(self._draft.variables[key].role == "constant" for key in s.reads([value]))
        low, high = self.of(value) if is_fixed else (0, 1)
        return low if low == high else None

    def _limit(self, step: s.Step, test: s.Value) -> int | None:
        match step, test:
            case s.Set(_, key, s.Op("+" | "-" as sign, (own, more))), s.Op(how, (tested, edge)):
                amount, limit = self._fixed(more), self._fixed(edge)
                if own == tested == s.Var(key) and amount is not None and limit is not None:
                    amount *= 1 if sign == "+" else -1
                    offsets = {">": 1, ">=": 0} if amount < 0 else {"<": -1, "<=": 0}
                    return limit + offsets[how] + amount if how in offsets else None
        return None

    def _note(self, step: s.Step, times: int) -> None:
        if isinstance(step, s.Count):
            self._changes[step.key].append(_Change(step, s.ONE, times))
        elif isinstance(step, s.Set) and step in self._guarded and times == _ENDLESS:
            self._changes[step.key].append(_Change(step, s.Const(self._guarded[step]), 0))
        elif isinstance(step, s.Set):
            change = _Change(step, step.value, 0)
            match step.value:
                case s.Op("+" | "-" as sign, (s.Var(step.key), more)):
                    change = _Change(
                        step, more if sign == "+" else s.Op("negative", (more,)), times
                    )
            self._changes[step.key].append(change)
        elif isinstance(step, s.Play):
            for hole, value in zip(self._draft.pieces[step.piece].holes, step.values, strict=True):
                self._changes[hole].append(_Change(step, value, 0))

    def of(self, value: s.Value) -> Range:
        match value:
            case s.Const(int(number)):
                return number, number
            case s.Var(key):
                start = self._draft.variables[key].start or s.ZERO
                return self._ranges[key] if key in self._ranges else self.of(start)
            case s.Op(sign, operands) if self._draft.sort_of(value) == "number":
                low, high = _worked_out(sign, [self.of(each) for each in operands])
                return max(low, -_ENDLESS), min(high, _ENDLESS)
        return 0, 1

    def _round(self, key: str) -> Range:
        variable, changes = self._draft.variables[key], self._changes[key]
        values = [self.of(each.value) for each in changes if not each.times]
        values += [self.of(variable.start or s.ZERO)] if variable.role != "hole" else []
        low, high = min(x for x, _ in values), max(x for _, x in values)
        for change in changes:
            least, most = self.of(change.value)
            low, high = low + change.times * min(least, 0), high + change.times * max(most, 0)
        return max(low, -_ENDLESS), min(high, _ENDLESS)

    def _solve(self) -> None:
        keys = [key for key in self._changes if self._draft.sort_of(s.Var(key)) == "number"]
        rounds, is_moving = 0, True
        while is_moving:
            rounds, is_moving = rounds + 1, False
            for key in keys:
                old, (low, high) = self._ranges.get(key), self._round(key)
                if old and rounds > _ROUNDS:
                    low, high = (
                        old[0] if low >= old[0] else -_ENDLESS,
                        old[1] if high <= old[1] else _ENDLESS,
                    )
                is_moving |= old != (low, high)
                self._ranges[key] = low, high
        for key in keys * 2:  # `MIN` and `MAX` bring some back.
            self._ranges[key] = self._round(key)
        limits = self._limits_of_comparisons()
        for key in keys:
            low, high = self._ranges[key]
            if max(-low, high) > LARGEST:
                self._ranges[key] = self._capped(key, limits)

    def _capped(self, key: str, limits: dict[str, int | None]) -> Range:
        (low, high), changes = self._ranges[key], self._changes[key]
        given = [self.of(each.value) for each in changes if not each.times]
        given.append(self.of(self._draft.variables[key].start or s.ZERO))
        largest = max(max(-least, most) for least, most in given)
        limit = limits.get(key, 0)
        only_rises = all(self.of(each.value)[0] >= 0 for each in changes if each.times)
        if limit is not None and only_rises and max(limit, largest) < LARGEST:
            return low, max(limit + 1, largest)  # No test can tell the higher numbers apart.
        if self._draft.variables[key].role not in ("count", "hole"):
            self.guessed.add(key)
        steps = [abs(end) for each in changes if each.times for end in self.of(each.value)]
        cap = min(max(GUESS, 1000 * max([largest, *steps])), LARGEST)
        return low if low >= -LARGEST else -cap, high if high <= LARGEST else cap

    def _limits_of_comparisons(self) -> dict[str, int | None]:
        """The largest number that each variable is compared with, or none if it has another use."""
        limits: dict[str, int | None] = {}

        def look(value: s.Value) -> s.Value | None:
            if isinstance(value, s.Op) and value.sign in COMPARISONS:
                for one, other in (value.operands, value.operands[::-1]):
                    low, high = self.of(other)
                    if isinstance(one, s.Var) and low == high:
                        known = limits.get(one.key, 0)
                        limits[one.key] = None if known is None else max(known, high)
                        return value
            if isinstance(value, s.Var):
                limits[value.key] = None
            return None

        rises = {x.step: x.value for each in self._changes.values() for x in each if x.times}
        for piece in self._draft.pieces.values():
            for step in s.every_step(piece.body):
                s.changed_parts([rises[step]] if step in rises else s.parts_of(step), look)
        return limits


def _conjuncts(test: s.Value | None) -> list[s.Value]:
    if isinstance(test, s.Op) and test.sign == "and":
        return [each for side in test.operands for each in _conjuncts(side)]
    return [test] if test else []


def _worked_out(sign: str, ranges: list[Range]) -> Range:
    (a, b), (c, d) = ranges[-2:][0], ranges[-1]
    most = max(abs(a), abs(b))
    if sign == "*":
        return min(a * c, a * d, b * c, b * d), max(a * c, a * d, b * c, b * d)
    if sign == "/":
        return (a // d, b // c) if a >= 0 and c > 0 else (-most, most)
    largest = max(abs(c), abs(d), 1) - 1
    return {
        "+": (a + c, b + d),
        "-": (a - d, b - c),
        "%": (-largest * (a < 0), largest),
        "min": (min(a, c), min(b, d)),
        "max": (max(a, c), max(b, d)),
        "either": (min(a, c), max(b, d)),
        "negative": (-b, -a),
        "roll": (1, max(b, 1)),
    }[sign]


def _steps(block: Out, is_once: bool = False) -> Iterator[tuple[s.Step, bool]]:
    """Each with whether it is under an option that is offered once."""
    for step in block:
        yield step, is_once
        if isinstance(step, s.Choice):
            yield from _steps([*step.options, *filter(None, [step.otherwise])], is_once)
        elif isinstance(step, s.If):
            yield from _steps([*step.branches], is_once)
        elif isinstance(step, s.Option | s.Branch):
            yield from _steps(step.body, is_once or (isinstance(step, s.Option) and step.once))


def _runs(pieces: dict[str, s.Piece]) -> dict[str, int]:
    """How often each piece can be entered in one play."""
    sources: defaultdict[str, list[str]] = defaultdict(list)
    runs = dict.fromkeys(pieces, 0) | {TOP: 1}
    for key, piece in pieces.items():
        for step, is_once in _steps(piece.body):
            if isinstance(step, s.Goto | s.Play | s.Offer):
                runs[step.piece] += is_once
                sources[step.piece] += [] if is_once else [key]
    named = {key: list(s.pieces_named(piece.body)) for key, piece in pieces.items()}
    rings = in_order(pieces, named.__getitem__)
    single = {key for key, *others in rings if not others and key not in named[key]}
    for group in in_order(pieces, sources.__getitem__):
        for key in group:
            if group[1:] or key in sources[key]:
                runs[key] = _ENDLESS
            elif key in single and pieces[key].sort in ("knot", "part"):
                runs[key] = 1
            else:
                runs[key] = min(runs[key] + sum(runs[each] for each in sources[key]), _ENDLESS)
    return runs
