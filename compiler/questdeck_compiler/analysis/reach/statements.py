"""Follows every statement that may run."""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import partial
from typing import assert_never

from questdeck_compiler.analysis import ranges as r
from questdeck_compiler.analysis.reach.atoms import (
    NOTHING,
    REPEATS,
    Atoms,
    field_key,
    items_of,
    union,
)
from questdeck_compiler.analysis.reach.conditions import Conditions, joined
from questdeck_compiler.analysis.reach.facts import Locals
from questdeck_compiler.analysis.reach.notes import Caps, Write
from questdeck_compiler.analysis.reach.values import CHAPTERS_READ
from questdeck_runtime.graph import nodes as g

_ANSWER, _ADDRESSEES, _VERSION, _BREAK = "#answer", "#addressees", "#version", "#break"
_OUTSIDE = g.Cite(("", 0, 0, 0), "")  # stands for whatever begins play
_MOST_CONTEXTS = 300  # for one procedure; further uses of it are taken together


class _Stretch:
    """What a routine, or a loop or phase in it, has done to locals.

    `amounts` has what each assignment added to one, with the locals there. None is another change.
    """

    def __init__(self) -> None:
        self.assigned: Locals = {}
        self.amounts: list[tuple[str, g.Expression | None, Locals]] = []


class Statements(Conditions):
    """Each statement gives the locals after it, or None if play never carries on from there."""

    def __init__(self, atoms: Atoms, work: int, caps: Caps) -> None:
        super().__init__(atoms, work, caps)
        self.variables[CHAPTERS_READ] = NOTHING
        self.withheld: set[int] = set()  # statements at which play is not followed on
        self.opens_gates = False  # whether a chapter handed to the ruleset is taken to be read
        self._first_values = union(self.variables.values())
        self._stretch = _Stretch()
        self._chapters = {
            f"chapter:{chapter.id}": (story, chapter)
            for story in atoms.edition.stories.values()
            for chapter in story.chapters
        }

    def forget_routines(self) -> None:
        super().forget_routines()
        self._contexts: Counter[int] = Counter()

    def loose_chapters(self) -> int:
        """Those that the rules can get hold of without being handed them."""
        printed = (
            union(groups) for name, groups in self.atoms.initial.items() if name != "opening"
        )
        found = self.notes.named_chapters | self._first_values | union(printed)
        return found & self.atoms.kinds["chapter"]

    def run(self, code: g.Expression, names: Locals) -> int:
        """Follow it, and all that it leads to, and give its value."""
        key = object()
        self._contexts.clear()
        self.enter(key, self._first, code, names)
        self.settle()
        return self.routines[key].result

    def _first(self, code: g.Expression, names: Locals) -> int:
        self.statement = _OUTSIDE
        return self.value(code, names)

    def also_run(self, statement: g.Statement, names: Locals) -> None:
        """Suppose that this statement runs, whatever stands in its way."""
        self.enter((id(statement), "supposed"), self._body, (statement,), dict(names))

    def call(self, node: g.Call, names: Locals) -> int:
        versions = self.atoms.edition.procedures[node.procedure]
        version = names[_VERSION] - 1 if node.usual else len(versions) - 1
        procedure = versions[version]
        if procedure.result is None and self.final:
            return NOTHING
        values = [self.value(each, names) for each in node.arguments]
        if procedure.result is None and 0 in values:
            return NOTHING  # Stopping at a line that fails would bury that fault under others.
        if 0 in values:
            return 0
        self.notes.calls[id(procedure)][id(node)] = self.statement
        given = dict(zip(self.holes(procedure), values, strict=True))
        given[g.YOU], given[_VERSION] = names[g.YOU], version
        key: object = id(procedure)
        if procedure.result is not None:
            particular = (key, self.final and names[g.YOU], *map(self.context, values))
            self._contexts[id(procedure)] += particular not in self.routines
            if particular in self.routines or self._contexts[id(procedure)] <= _MOST_CONTEXTS:
                key = particular
        return self.enter(key, self._routine, procedure, given, True)

    def read(self, chapter: str, you: int) -> None:
        if not self.final:
            story, part = self._chapters[chapter]
            things = self.atoms.things
            self.set_variable(CHAPTERS_READ, things[chapter])
            given = {g.YOU: you, g.THIS: things[f"story:{story.id}"]}
            self.enter(id(part), self._routine, part, given)

    def _routine(self, routine: g.Procedure | g.Chapter | g.Trigger, names: Locals) -> int:
        self.notes.started.add(id(routine))
        return self._body(routine.body, names)

    def _body(self, body: g.Block, names: Locals) -> int:
        outer, self._stretch = self._stretch, _Stretch()
        falls_off = self._block(body, names) is not None
        answer, self._stretch = self._stretch.assigned.get(_ANSWER, 0), outer
        return answer | NOTHING if falls_off else answer

    def _block(self, body: g.Block, names: Locals | None) -> Locals | None:
        self.work -= len(body)
        reached = self.notes.reached
        for statement in body:
            if names is None or id(statement) in self.withheld:
                return None
            reached[id(statement)], self.statement = names, statement
            if type(statement) is not g.Prose or "{" in statement.text.source:
                names = self._statement(statement, names)
        return names

    def _inside(self, owner: g.Branch | g.Option | None, names: Locals | None) -> Locals | None:
        if owner is None or names is None:
            return names
        self.notes.started.add(id(owner))
        return self._block(owner.body, names)

    def _statement(self, node: g.Statement, names: Locals) -> Locals | None:
        match node:
            case g.Prose():
                self.say(node.text, names)
                return names
            case g.Do():
                returns = self.value(node.action, names)
                return names if returns or isinstance(node.action, g.Builtin) else None
            case g.If():
                return self._if(node, names)
            case g.Assign():
                return self._assign(node, names)
            case g.Return():
                self._let(_ANSWER, self.value(node.value, names) if node.value else NOTHING, {})
                return None
            case g.Choice():
                return self._choice(node, names)
            case g.Goto() | g.End():
                self._leave_chapter(node, names)
                return None
            case g.Check():
                passed, failed = self.judge(node.condition, names)
                passed = self._inside(node.success, passed)
                return joined(passed, self._inside(node.failure, failed))
            case g.ForEach() | g.Repeat():
                return self._loop(node, names)
            case g.Announce():
                return self._announce(node, names)
            case g.Pick():
                return self._pick(node, names)
            case g.As():
                who = self.value(node.who, names)
                after = self._block(node.body, {**names, g.YOU: who}) if who else names
                return after and {**after, g.YOU: names[g.YOU]}
            case g.Phase():
                return self._phase(node, names)
            case g.Leave():
                self.leave(node.name)
                return None
            case g.Break():
                self._let(_BREAK, NOTHING, {})
                return None
            case g.Cite() | g.Expect():
                return names
            case _:
                assert_never(node)

    def _let(
        self, name: str, value: int, names: Locals, amount: g.Expression | None = None
    ) -> Locals:
        stretch = self._stretch
        stretch.assigned[name] = stretch.assigned.get(name, 0) | value
        stretch.amounts.append((name, amount, names))
        return {**names, name: value}

    def _assign(self, node: g.Assign, names: Locals) -> Locals:
        atoms, target, amount = self.atoms, node.target, amount_of(node)
        value = self.value(amount or node.value, names)
        if isinstance(target, g.Local):
            value = self.combined("+", self.value(target, names), value) if amount else value
            return self._let(target.name, value, names, amount)
        self.handled |= value
        key = field_key(target)
        owners = self.value(target.owner, names) if isinstance(target, g.Member) else -1
        old = self.notes.writes[key].get(id(node), Write(node, 0, 0, False))
        write = Write(node, old.owners | owners, old.values | value, amount is not None)
        self.notes.writes[key][id(node)] = write
        if amount is not None:
            value = self._after_adding(target, owners, value)
        elif not isinstance(node.value, g.Constant):
            value = self.hastened(key, value)
        if isinstance(target, g.Variable):
            self.set_variable(target.id, atoms.numbers.clamped(value, atoms.variables[target.id]))
            return names
        for field, things in atoms.members.get(target.field, ()):
            if field.role == "state" and things & owners:
                self.set_member(field.id, things & owners, atoms.numbers.clamped(value, field))
                if value & atoms.all_things:
                    self.handled |= things & owners
        return names

    def _after_adding(self, target: g.Variable | g.Member, owners: int, amounts: int) -> int:
        """What a field may hold after the amounts are added any number of times."""
        key, numbers = field_key(target), self.atoms.numbers
        held = self.watched(key[1], owners) if key[0] else self.value(target, {})
        once = self.combined("+", held, amounts)
        if not once & numbers.all:
            return once
        often = r.added(numbers.range(held), r.repeated(numbers.range(amounts), r.FAR))
        return once & ~numbers.all | numbers.of(r.common(often, self.caps.fields.get(key, often)))

    def _if(self, node: g.If, names: Locals) -> Locals | None:
        after: Locals | None = None
        rest: Locals | None = names
        for branch in node.branches:
            if rest is None:
                break
            inside, rest = self.judge(branch.condition, rest) if branch.condition else (rest, None)
            after = joined(after, self._inside(branch, inside))
        return joined(after, rest)

    def _ask(self, node: g.Choice | g.Pick, names: Locals) -> None:
        self.say(node.prompt, names)
        if node.by:
            self.value(node.by, names)

    def _choice(self, node: g.Choice, names: Locals) -> Locals | None:
        self._ask(node, names)
        is_sure = any(option.condition is None is option.source for option in node.options)
        is_skipped = self.current is not None and isinstance(self.current.subject, g.Trigger)
        after = names if is_skipped and not is_sure else None
        for option in node.options:
            inside: Locals | None = names
            if option.source is not None:
                self.statement = node
                items = items_of(self.value(option.source, names))
                inside = self._let(option.name, items, names) if items else None
            if inside and option.condition:
                inside = self.judge(option.condition, inside)[0]
            if inside:
                self.say(option.text, inside)
                self.handled |= inside[option.name] if option.source else 0
            after = joined(after, self._inside(option, inside))
        return after

    def _pick(self, node: g.Pick, names: Locals) -> Locals:
        self._ask(node, names)
        items = items_of(self.value(node.source, names))
        self.handled |= items
        items |= 0 if self.shortest(node.source, names) else NOTHING
        return self._let(node.name, items, names)

    def _leave_chapter(self, node: g.Goto | g.End, names: Locals) -> None:
        if node.gate is not None:
            handed = node.gate.arguments[: 1 if isinstance(node, g.Goto) else None]
            self.handed.update(map(id, handed))
            self.call(node.gate, names)
        label = node.chapter if isinstance(node, g.Goto) else node.epilogue
        if label and (node.gate is None or self.opens_gates):
            for story in self.atoms.meanings(names[g.THIS]):
                self.read(f"chapter:{story.removeprefix('story:')}/{label}", names[g.YOU])

    def _phase(self, node: g.Phase, names: Locals) -> Locals | None:
        """It may be left at any point, and then a local holds whatever it ever held."""
        self.begin(node.name)
        outer, self._stretch = self._stretch, _Stretch()
        after, left = self._block(node.body, names), dict(names)
        self.widen(left, self._stretch.assigned, False)
        self._close(outer)
        return joined(after, left if self.is_left(node.name) else None)

    def _close(self, outer: _Stretch) -> None:
        inner, self._stretch = self._stretch, outer
        for name, value in inner.assigned.items():
            self._let(name, value, {})

    def _loop(self, node: g.Repeat | g.ForEach, before: Locals) -> Locals | None:
        """The body may be left at any point, so afterwards a local holds whatever it ever held."""
        test, items, rounds = None, 0, r.FAR
        if isinstance(node, g.ForEach):
            source = self.value(node.source, before)
            measured, self.notes.measured = self.notes.measured, set()
            items, rounds = items_of(source), self.longest(node.source, before)
            self.notes.measured = measured
            self.visited |= items
            if source & REPEATS:
                self.notes.repeating.add(id(node))
        elif node.times is not None:
            rounds = self.highest(node.times, before)
        else:
            test = node.condition
        if rounds <= 0:
            return before
        outer, self._stretch = self._stretch, _Stretch()
        names, boldly = before, False
        while True:
            self._stretch.amounts = []
            inside, done = self.judge(test, names) if test else (names, None)
            if isinstance(node, g.ForEach):
                inside = {**names, node.name: items}
            goes_on, names = self._block(node.body, inside) is not None, dict(names)
            if not self.widen(names, self._stretch.assigned, boldly) or not goes_on:
                break
            boldly = True
        self.notes.rounds[id(node)] = max(self.notes.rounds[id(node)], rounds if goes_on else 1)
        broken = self._stretch.assigned.pop(_BREAK, 0)
        if rounds < r.FAR and names != before:
            names |= self._totals(node, rounds, before)
        self._close(outer)
        is_endless = isinstance(node, g.Repeat) and node.times is None and done is None
        return None if is_endless and not broken else names

    def _totals(self, node: g.Repeat | g.ForEach, rounds: int, before: Locals) -> Locals:
        """The numbers that a loop only adds to, after so many rounds at most."""
        numbers, changes = self.atoms.numbers, self._stretch.amounts
        others = {name for name, amount, _ in changes if amount is None}
        self.statement, calls = None, self.notes.calls
        self.notes.calls = defaultdict(dict)  # These were noted as the loop ran.
        totals: dict[str, r.Range] = {}
        for name, amount, there in changes:
            if name in others or amount is None or before.get(name, NOTHING) & ~numbers.all:
                continue
            if isinstance(node, g.ForEach) and all(node.name != each[0] for each in changes):
                gain = self.total(node.source, before, partial(self._for, amount, node.name, there))
            else:
                gain = r.repeated(numbers.range(self.value(amount, there)) or r.ZERO, rounds)
            totals[name] = r.added(totals.get(name, numbers.range(before[name])), gain)
        self.notes.calls = calls
        return {name: numbers.of(values) for name, values in totals.items()}

    def _for(self, amount: g.Expression, name: str, names: Locals, items: int) -> int:
        items &= names[name]
        return items and self.value(amount, {**names, name: items})

    def _announce(self, node: g.Announce, names: Locals) -> Locals:
        values = [self.value(each, names) for each in node.arguments]
        given = dict(zip(self.holes(self.atoms.edition.moments[node.moment]), values, strict=True))
        given[g.YOU] = names[g.YOU]
        if node.to is not None:
            given[_ADDRESSEES] = self.value(node.to, names)
            self.handled |= given[_ADDRESSEES]
            if given[_ADDRESSEES] & REPEATS:
                self.notes.repeating.add(id(node))
        self.notes.announcements[node.moment][id(node)] = node
        if 0 not in values and not self.final:
            self.enter((node.moment, node.to is None), self._moment, node.moment, given)
        return names

    def _moment(self, moment: str, names: Locals) -> int:
        addressees = names.pop(_ADDRESSEES, None)
        audience = self.playing() if addressees is None else addressees
        is_yours = addressees is not None or self.atoms.edition.moments[moment].personal
        for trigger, bearers in self.atoms.triggers.get(moment, ()):
            this = bearers & audience if bearers else NOTHING if addressees is None else 0
            if this:
                given = {**names, g.THIS: this}
                if bearers and not is_yours:
                    given[g.YOU] |= self.holders(this) & ~NOTHING
                self.enter(id(trigger), self._trigger, trigger, given)
        return 0

    def _trigger(self, trigger: g.Trigger, names: Locals) -> int:
        self.notes.heard.add(id(trigger))
        if inside := self.passes(trigger, names):
            self._routine(trigger, inside)
        return 0


def amount_of(node: g.Assign) -> g.Expression | None:
    """What an assignment adds to its target, however that is written."""
    value, operator = node.value, node.operator[0]
    if operator == "=" and isinstance(value, g.Binary) and value.left == node.target:
        operator, value = value.operator, value.right
    return value if operator == "+" else g.Unary("-", value) if operator == "-" else None
