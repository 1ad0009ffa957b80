"""Follows every statement that may run, starting from `play the game`."""

from __future__ import annotations

from collections.abc import Callable
from typing import assert_never

from questdeck_compiler.analysis.reach.atoms import (
    ANY_NUMBER,
    ANY_TEXT,
    LIST,
    NOTHING,
    Atoms,
    is_single,
    items_of,
)
from questdeck_compiler.analysis.reach.conditions import Conditions, joined
from questdeck_compiler.analysis.reach.facts import Locals
from questdeck_compiler.analysis.reach.values import CHAPTERS_READ
from questdeck_runtime.graph import nodes as g

MAIN = g.Call("play the game", ())
_ANSWER, _ADDRESSEES, _VERSION = "#answer", "#addressees", "#version"


class Flow(Conditions):
    """Each statement gives the locals after it, or None if play never carries on from there."""

    def __init__(self, atoms: Atoms, work: int) -> None:
        super().__init__(atoms, work)
        # By identity: each statement that may run, with the locals last seen there.
        self.reached: dict[int, Locals] = {}
        self.started: set[int] = set()  # routines, branches and options, by identity
        self.heard: set[int] = set()  # triggers that their moment reaches, whatever their `if`
        self.announced: set[str] = set()
        self.ends = False
        self._assigned: Locals = {}  # all that the routine has put in each local
        self._chapters = {
            f"chapter:{chapter.id}": (story, chapter)
            for story in atoms.edition.stories.values()
            for chapter in story.chapters
        }
        self._holes = {
            name: [each.name for each in moment.signature.parameters]
            for name, moment in atoms.edition.moments.items()
        }
        self._parameters: dict[int, list[str]] = {}

    def play(self) -> None:
        self.call(MAIN, {g.YOU: NOTHING})
        self.settle()

    def also_run(self, statement: g.Statement, names: Locals) -> None:
        """Suppose that this statement runs, whatever stands in its way."""
        self.enter((id(statement), "supposed"), self._body, (statement,), dict(names))

    def call(self, node: g.Call, names: Locals) -> int:
        versions = self.atoms.edition.procedures[node.procedure]
        version = names[_VERSION] - 1 if node.usual else len(versions) - 1
        procedure = versions[version]
        holes = self._parameters.get(id(procedure))
        if holes is None:
            holes = [each.name for each in procedure.signature.parameters]
            self._parameters[id(procedure)] = holes
        values = [self.value(each, names) for each in node.arguments]
        if 0 in values:
            return 0
        given = dict(zip(holes, values, strict=True))
        given[g.YOU], given[_VERSION] = names[g.YOU], version
        if procedure.result is None:
            self.enter(id(procedure), self._procedure, procedure, given)
            return NOTHING
        # Asked about one particular card or word, it answers for that alone.
        telling = self.atoms.all_things | self.atoms.words
        key = (id(procedure), "for", *[v & telling if is_single(v) else 0 for v in values])
        return self.enter(key, self._procedure, procedure, given, True)

    def read(self, chapter: str, you: int) -> None:
        story, part = self._chapters[chapter]
        things = self.atoms.things
        self.set_variable(CHAPTERS_READ, things[chapter])
        given = {g.YOU: you, g.THIS: things[f"story:{story.id}"]}
        self.enter(id(part), self._procedure, part, given)

    def _procedure(self, routine: g.Procedure | g.Chapter, names: Locals) -> int:
        self.started.add(id(routine))
        return self._body(routine.body, names)

    def _body(self, body: g.Block, names: Locals) -> int:
        outer, self._assigned = self._assigned, {}
        falls_off = self._block(body, names) is not None
        answer, self._assigned = self._assigned.get(_ANSWER, 0), outer
        return answer | NOTHING if falls_off else answer

    def _block(self, body: g.Block, names: Locals | None) -> Locals | None:
        self.work -= len(body)
        for statement in body:
            if names is None:
                break
            self.reached[id(statement)] = names
            names = self._statement(statement, names)
        return names

    def _statement(self, node: g.Statement, names: Locals) -> Locals | None:
        match node:
            case g.Do():
                self.value(node.action, names)
                return names
            case g.If():
                return self._if(node, names)
            case g.Assign():
                return self._assign(node, names)
            case g.Return():
                self._let(_ANSWER, self.value(node.value, names) if node.value else NOTHING, {})
                return None
            case g.Prose() | g.Cite() | g.Expect():
                return names
            case g.ForEach():
                return self._for_each(node, names)
            case g.Announce():
                return self._announce(node, names)
            case g.Choice():
                return self._choice(node, names)
            case g.Check():
                return self._check(node, names)
            case g.Pick():
                return self._pick(node, names)
            case g.Goto() | g.End():
                self._leave_chapter(node, names)
                return None
            case g.Repeat():
                return self._repeat(node, names)
            case g.As():
                return self._as(node, names)
            case g.Phase():
                return self._loop(node.body, names, lambda inside: inside)
            case g.Leave():
                self.ends |= node.name == "game"
                return None
            case g.Break():
                return None
            case _:
                assert_never(node)

    def _let(self, name: str, value: int, names: Locals) -> Locals:
        self._assigned[name] = self._assigned.get(name, 0) | value
        return {**names, name: value}

    def _assign(self, node: g.Assign, names: Locals) -> Locals:
        atoms, target, value = self.atoms, node.target, self.value(node.value, names)
        if node.operator != "=" and value:
            is_text = value & (ANY_TEXT | atoms.words) and not value & LIST
            value = ANY_TEXT if is_text else value if value & LIST else ANY_NUMBER
            if isinstance(target, g.Local):
                value |= self.value(target, names)
        if isinstance(target, g.Local):
            return self._let(target.name, value, names)
        self.handled |= value
        if isinstance(target, g.Variable):
            self.set_variable(target.id, atoms.clamped(value, atoms.variables[target.id]))
            return names
        owners = self.value(target.owner, names)
        for field, things in atoms.members.get(target.field, ()):
            if field.role == "state" and things & owners:
                self.set_member(field.id, things & owners, atoms.clamped(value, field))
                if value & atoms.all_things:
                    self.handled |= things & owners
        return names

    def _if(self, node: g.If, names: Locals) -> Locals | None:
        after: Locals | None = None
        rest: Locals | None = names
        for branch in node.branches:
            if rest is None:
                break
            inside, rest = self.judge(branch.condition, rest) if branch.condition else (rest, None)
            after = joined(after, self._inside(branch, inside))
        return joined(after, rest)

    def _check(self, node: g.Check, names: Locals) -> Locals | None:
        passed, failed = self.judge(node.condition, names)
        return joined(self._inside(node.success, passed), self._inside(node.failure, failed))

    def _inside(self, owner: g.Branch | g.Option | None, names: Locals | None) -> Locals | None:
        if owner is None or names is None:
            return names
        self.started.add(id(owner))
        return self._block(owner.body, names)

    def _choice(self, node: g.Choice, names: Locals) -> Locals | None:
        is_sure = any(option.condition is None is option.source for option in node.options)
        after = None if is_sure else names
        for option in node.options:
            inside: Locals | None = names
            if option.source is not None:
                items = items_of(self.value(option.source, names))
                inside = self._let(option.name, items, names) if items else None
            if inside and option.condition:
                inside = self.judge(option.condition, inside)[0]
            if inside and option.source is not None:
                self.handled |= inside[option.name]
            after = joined(after, self._inside(option, inside))
        return after

    def _pick(self, node: g.Pick, names: Locals) -> Locals:
        items = items_of(self.value(node.source, names))
        self.handled |= items
        return self._let(
            node.name, items | (0 if self.certain(node.source, names) else NOTHING), names
        )

    def _leave_chapter(self, node: g.Goto | g.End, names: Locals) -> None:
        if node.gate is not None:
            self.call(node.gate, names)
        elif isinstance(node, g.End):
            self.ends = True
        else:
            for story in self.atoms.meanings(names[g.THIS]):
                self.read(f"chapter:{story.removeprefix('story:')}/{node.chapter}", names[g.YOU])

    def _as(self, node: g.As, names: Locals) -> Locals | None:
        who = self.value(node.who, names)
        after = self._block(node.body, {**names, g.YOU: who}) if who else names
        return after and {**after, g.YOU: names[g.YOU]}

    def _repeat(self, node: g.Repeat, names: Locals) -> Locals:
        if node.times and self.atoms.hull(self.value(node.times, names))[1] <= 0:
            return names
        test = node.condition
        return self._loop(node.body, names, lambda at: self.judge(test, at)[0] if test else at)

    def _for_each(self, node: g.ForEach, names: Locals) -> Locals:
        items = items_of(self.value(node.source, names))
        self.visited |= items
        if not items:
            return names
        return self._loop(node.body, names, lambda at: self._let(node.name, items, at))

    def _loop(
        self, body: g.Block, names: Locals, begin: Callable[[Locals], Locals | None]
    ) -> Locals:
        """The body may be left at any point, so afterwards a local holds whatever it ever held."""
        outer, self._assigned = self._assigned, {}
        while True:
            self._block(body, begin(names))
            names = dict(names)
            if not self.widen(names, self._assigned):
                break
        for name, value in self._assigned.items():
            outer[name] = outer.get(name, 0) | value
        self._assigned = outer
        return names

    def _announce(self, node: g.Announce, names: Locals) -> Locals:
        values = [self.value(each, names) for each in node.arguments]
        given = dict(zip(self._holes[node.moment], values, strict=True))
        given[g.YOU] = names[g.YOU]
        if node.to is not None:
            given[_ADDRESSEES] = self.value(node.to, names)
            self.handled |= given[_ADDRESSEES]
        self.announced.add(node.moment)
        if 0 not in values:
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
        self.heard.add(id(trigger))
        inside: Locals | None = names
        for hole, wanted in zip(self._holes[trigger.moment], trigger.filters, strict=True):
            if inside and wanted is not None:
                inside = self.equal(g.Local(hole), wanted, inside)[0]
        if inside and trigger.condition:
            inside = self.judge(trigger.condition, inside)[0]
        if inside:
            self.started.add(id(trigger))
            self._body(trigger.body, inside)
        return 0
