"""What is known of the quantities at one point of play, and how each sort of step changes it."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_compiler.analysis import ranges as r
from questdeck_compiler.analysis.flow import Ask, Enter
from questdeck_compiler.analysis.limits import Budget
from questdeck_compiler.analysis.ranges import Range
from questdeck_compiler.analysis.ruled.effects import EVERYTHING, Keys, disturbs
from questdeck_compiler.analysis.ruled.outside import Drift, Place
from questdeck_compiler.analysis.ruled.steps import Act, Lowered, Store, Wait
from questdeck_compiler.analysis.ruled.terms import All, Formula, Not, Sum, Test
from questdeck_compiler.analysis.ruled.too_early import asked_too_early

# The values that each quantity may have. One that is missing may have any within its bounds.
Facts = dict[int, Range]

# A number without bounds that is changed from itself is followed exactly only this far.
_COUNTED = 32
_TEST_COST = 20  # in the units of `Limits.work`


class Knowledge:
    """`own` has the fields that only the story and their drift can change, whoever reads on."""

    def __init__(self, lowered: Lowered, budget: Budget) -> None:
        self._lowered, self._budget = lowered, budget
        terms, outside = lowered.terms, lowered.outside
        self.quantities = terms.quantities
        self.own: dict[int, Drift] = {}
        self._start: Facts = {}
        for index, quantity in enumerate(self.quantities):
            place = quantity.expression
            if isinstance(place, Place) and outside.is_one_field(place):
                self.own[index] = outside.drift(place, lowered.stores.get(index, ()))
                self._start[index] = outside.first_values(place)
        self.early = list(asked_too_early(lowered))
        self._forgotten: dict[int, frozenset[int]] = {}

    def at_start(self) -> Facts:
        return self._start

    def range_of(self, index: int, facts: Facts) -> Range:
        return facts.get(index) or self.quantities[index].bounds

    def forgotten(self, at: int) -> frozenset[int]:
        """The quantities of which nothing that was known before the step is known after it."""
        if at not in self._forgotten:
            step = self._lowered.steps[at]
            lost: set[int] = set()
            everyone = range(len(self.quantities))
            if isinstance(step, Wait):
                lost.update(everyone)
            elif isinstance(step, Act | Store | Enter):
                writes: Keys = frozenset() if isinstance(step, Enter) else step.writes
                lost.update(i for i in everyone if disturbs(writes, self.quantities[i].reads))
            if not isinstance(step, Store) and not self._lowered.shared:
                lost.difference_update(self.own)
            self._forgotten[at] = frozenset(lost)
        return self._forgotten[at]

    def moves(self, at: int, facts: Facts) -> Iterator[tuple[int, Facts]]:
        """Each exit that may be taken, by position, with what is then known."""
        step, formulas = self._lowered.steps[at], self._lowered.formulas.get(at, ())
        facts = facts if isinstance(step, Wait) else self._so_early(at, facts)
        if isinstance(step, Ask):
            for position, formula in enumerate(formulas):
                yield from ((position, each) for each in self.split(formula, facts)[0])
            return
        if formulas:
            rest = [facts]
            for position, formula in enumerate(formulas):
                holding, rest = self._split_all(formula, rest)
                yield from ((position, each) for each in holding)
            yield from ((len(formulas), each) for each in rest)
            return
        lost = self.forgotten(at)
        after = {index: values for index, values in facts.items() if index not in lost}
        if isinstance(step, Store):
            after[step.target] = self._stored(step, facts)
        elif isinstance(step, Act):
            self._drift(after, step.writes)
        elif isinstance(step, Wait):
            self._drift(after, frozenset([EVERYTHING]))
            for index, quantity in enumerate(self.quantities):
                if quantity.usual != quantity.bounds:
                    after[index] = (
                        r.common(self.range_of(index, after), quantity.usual) or quantity.usual
                    )
            yield from ((0, each) for each in self.split(step.goal, self._so_early(at, after))[0])
            return
        yield from ((position, after) for position in range(len(step.exits)))

    def without_options(self, at: int, facts: Facts) -> list[Facts]:
        none = All(tuple(map(Not, self._lowered.formulas[at])))
        return self.split(none, self._so_early(at, facts))[0]

    def with_fewest_options(self, at: int, position: int, facts: Facts) -> Facts:
        """One case of the facts in which this option is on offer, and few others are."""
        for other, formula in enumerate(self._lowered.formulas[at]):
            if other != position:
                facts = next(iter(self.split(formula, facts)[1]), facts)
        return facts

    def _so_early(self, at: int, facts: Facts) -> Facts:
        for each in self.early:
            if each.step == at:
                known = r.common(self.range_of(each.quantity, facts), each.values)
                facts = {**facts, each.quantity: known or each.values}
        return facts

    def split(self, formula: Formula, facts: Facts) -> tuple[list[Facts], list[Facts]]:
        """The cases in which it may hold, and those in which it may not."""
        if isinstance(formula, Test):
            self._budget.spend(_TEST_COST + len(facts))
            return (
                self._narrowed(formula, formula.wanted, facts),
                self._narrowed(formula, r.opposite(formula.wanted), facts),
            )
        if isinstance(formula, Not):
            holding, failing = self.split(formula.operand, facts)
            return failing, holding
        holding, failing = [facts], []
        for operand in formula.operands:
            holding, failed = self._split_all(operand, holding)
            failing += failed
        return holding, failing

    def _split_all(self, formula: Formula, cases: list[Facts]) -> tuple[list[Facts], list[Facts]]:
        splits = [self.split(formula, facts) for facts in cases]
        return [f for yes, _ in splits for f in yes], [f for _, no in splits for f in no]

    def _total(self, value: Sum, facts: Facts) -> Range:
        total = value.rest
        for index, times in value.terms:
            total = r.added(total, self.range_of(index, facts), times)
        return total

    def _narrowed(self, test: Test, wanted: Range, facts: Facts) -> list[Facts]:
        if not r.common(self._total(test.value, facts), wanted):
            return []
        terms, rest = test.value.terms, test.value.rest
        open_terms = [term for term in terms if r.single(self.range_of(term[0], facts)) is None]
        narrowing = []
        if len(open_terms) == 1:
            settled = Sum(tuple([term for term in terms if term != open_terms[0]]), rest)
            narrowing.append((*open_terms[0], self._total(settled, facts)))
        if test.whole is not None and open_terms:
            narrowing.append((test.whole, 1, rest))
        for index, times, others in narrowing:
            allowed = r.solved(r.added(wanted, others, -1), 0, times)
            values = r.common(self.range_of(index, facts), allowed)
            if not values:
                return []
            facts = {**facts, index: values}
        return [facts]

    def _stored(self, step: Store, facts: Facts) -> Range:
        values, quantity = self._total(step.value, facts), self.quantities[step.target]
        fields = self._lowered.around.fields[next(iter(step.writes))]
        limits = r.union(r.between(field.low, field.high) for field in fields) or r.ANYTHING
        if limits == r.ANYTHING and step.target in dict(step.value.terms):
            low, high = r.ends(values)
            values = r.between(
                None if low < -_COUNTED else min(low, _COUNTED),
                None if high > _COUNTED else max(high, -_COUNTED),
            )
        values = r.clamped(values, limits)
        return r.common(values, quantity.bounds) or values

    def _drift(self, facts: Facts, writes: Keys) -> None:
        """Let each field of the story's own change in the ways that other code may change it."""
        for index, drift in self.own.items():
            quantity = self.quantities[index]
            if index in facts and any(drift) and disturbs(writes, quantity.reads):
                facts[index] = r.common(drift.after(facts[index]), quantity.bounds) or facts[index]
