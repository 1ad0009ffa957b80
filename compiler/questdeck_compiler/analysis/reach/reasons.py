"""Why a line never runs, a card never enters play or a trigger never fires, in plain words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from questdeck_compiler.analysis.blocks import BlockOwner, block_owners
from questdeck_compiler.analysis.reach.atoms import YES, items_of
from questdeck_compiler.analysis.reach.comparisons import parts_of, why_settled
from questdeck_compiler.analysis.reach.facts import Locals
from questdeck_compiler.analysis.reach.questions import Questions
from questdeck_compiler.analysis.reach.sites import Holder, Site
from questdeck_compiler.analysis.reach.statements import Statements
from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.pieces import plain, spaced
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

# What a line may mention: ("card", id), ("flag", id), ("action", id), ("moment", id) and so on.
Topic = tuple[str, str]
_Tests = tuple[g.Expression | None, ...]
_MOST_STEPS = 6


class Step(NamedTuple):
    sentence: str
    origin: g.Origin | None = None  # of the line that stands in the way


def told(steps: list[Step]) -> str:
    return " ".join(step.sentence for step in steps[:_MOST_STEPS])


def line(origin: g.Origin) -> str:
    return f"line {origin[1]} of {origin[0]}"


def wording(phrase: g.Procedure | g.Moment) -> str:
    parts = phrase.signature.parts
    return "`" + " ".join(p if isinstance(p, str) else f"<{p.name}>" for p in parts) + "`"


def _topics(statement: g.Statement) -> Iterator[Topic]:
    match statement:
        case g.Assign(target=g.Variable(name) | g.Member(_, name)):
            if statement.value not in (g.Constant(False), g.Items(())):
                yield "field", name
        case g.Announce():
            yield "moment", statement.moment
        case g.Leave():
            yield "phase", statement.name
    own = statement.condition if isinstance(statement, g.Check) else statement
    if own is not statement or not block_owners(statement):
        for node in walk(own):
            if isinstance(node, g.Call):
                yield "action", node.procedure
            elif isinstance(node, g.Named) and (
                isinstance(statement, g.Do) or node.id.startswith("chapter:")
            ):
                yield "card", node.id


class Reasons:
    def __init__(
        self,
        flow: Statements,
        sites: dict[int, Site],
        questions: Questions,
        enters_play: Callable[[str], bool],
    ) -> None:
        self.flow, self.edition, self._enters_play = flow, flow.atoms.edition, enters_play
        self._site_of, self._notes, self._questions = sites, flow.notes, questions
        self._bearers = {id(t): b for each in flow.atoms.triggers.values() for t, b in each}

    @cached_property
    def sites(self) -> dict[Topic, list[Site]]:
        found: dict[Topic, list[Site]] = defaultdict(list)
        for key, site in self._site_of.items():
            statement = site.statement
            for topic in dict.fromkeys(_topics(statement)) if key == id(statement) else ():
                found[topic].append(site)
            if isinstance(statement, g.Goto) and statement.gate is None:
                story = site.holder.id.partition("/")[0]
                found["card", f"chapter:{story}/{statement.chapter}"].append(site)
        return found

    def never_run(self, topic: Topic) -> list[Site]:
        return [site for site in self.sites[topic] if id(site.statement) not in self._notes.reached]

    def of_card(self, card_id: str) -> str:
        return told(self._card(card_id, set()))

    def of_site(self, site: Site) -> list[Step]:
        return self._site(site, set())

    def of_block(self, owner: g.Branch | g.Option) -> list[Step]:
        site = self._site_of[id(owner)]
        if id(site.statement) in self._notes.reached:
            return self._guard(owner, site.statement, set())
        return self.of_site(site)

    def of_chapter(self, chapter: g.Chapter) -> list[Step]:
        return self._holder(chapter, set())

    def of_trigger(self, trigger: g.Trigger) -> list[Step]:
        return self._trigger(trigger, set())

    def _title(self, key: str) -> str:
        return plain(Phrasing(self.edition).of(g.Named(key)))

    def _card(self, key: str, seen: set[object]) -> list[Step]:
        title, bit = self._title(key), self.flow.atoms.things.get(key, 0)
        if sites := self.never_run(("card", key)):
            named = f"{title} is named on {line(sites[0].statement.origin)}, which never runs."
            return [Step(named), *self._site(sites[0], seen | {key})]
        for pile in self.flow.piles.values():
            if pile.cards & bit:
                return [Step(f"{title} is put in `{pile.field.name}`, and nothing takes it out.")]
        return [Step(f"Nothing deals, draws, places or gives {title}, so it stays in the box.")]

    def _site(self, site: Site, seen: set[object]) -> list[Step]:
        if id(site.statement) in seen or len(seen) > 4 * _MOST_STEPS:
            return []
        seen = seen | {id(site.statement)}
        if id(site.holder) not in self._notes.started:
            return self._holder(site.holder, seen)
        while site.outer and id(site.outer.statement) not in self._notes.reached:
            site = site.outer
        before = site.before
        if before is not None and id(before) not in self._notes.reached:
            body = site.holder.body if site.guard is None else site.guard.body
            before = next((s for s in reversed(body) if id(s) in self._notes.reached), None)
        if before is not None:
            tests = tuple(getattr(guard, "condition", None) for guard in block_owners(before))
            stop = Step(f"Play never gets past {line(before.origin)}.", before.origin)
            return [stop, *self._needs(tests, self._notes.reached[id(before)], seen)]
        if site.guard is None or site.outer is None:
            return []
        return self._guard(site.guard, site.outer.statement, seen)

    def _guard(self, guard: BlockOwner, statement: g.Statement, seen: set[object]) -> list[Step]:
        condition, source = getattr(guard, "condition", None), getattr(guard, "source", None)
        where, say = line(guard.origin), Phrasing(self.edition)
        if condition is not None:
            sentence = f"It is never so that {plain(say.condition(condition))} ({where})."
        elif source is not None:
            sentence = f"There is never anything among {plain(say.of(source))} ({where})."
        else:
            sentence = f"The block on {where} is never entered."
            if isinstance(statement, g.Check):
                outcome = "succeed" if guard is statement.success else "fail"
                sentence = f"The check on {line(statement.origin)} cannot {outcome}."
            elif isinstance(statement, g.If):
                sentence = f"A condition above {where} always holds."
            condition = tuple(getattr(each, "condition", None) for each in block_owners(statement))
            source = getattr(statement, "condition", None)
        names = self._notes.reached.get(id(statement), {})
        if isinstance(guard, g.Option) and source is not None:
            names = {**names, guard.name: items_of(self._questions.answer(source, names))}
        tests = (*condition, source) if isinstance(condition, tuple) else (condition, source)
        return [Step(sentence, guard.origin), *self._needs(tests, names, seen)]

    def _holder(self, holder: Holder, seen: set[object]) -> list[Step]:
        if isinstance(holder, g.Trigger):
            never = Step(f"The trigger on {line(holder.origin)} never fires.", holder.origin)
            return [never, *self._trigger(holder, seen)]
        if isinstance(holder, g.Chapter):
            never = Step(f"Chapter `{holder.id}` is never read.", holder.origin)
            return [never, *self._first(("card", f"chapter:{holder.id}"), seen)]
        callers = self.sites["action", holder.id]
        latest = self.edition.procedures[holder.id][-1]
        if id(latest) in self._notes.started:
            return [Step(f"{wording(holder)} is replaced on {line(latest.origin)}.", latest.origin)]
        if not callers:
            return [Step(f"Nothing uses {wording(holder)}.", holder.origin)]
        never = Step(f"No line that uses {wording(holder)} ever runs.", holder.origin)
        return [never, *self._first(("action", holder.id), seen)]

    def _first(self, topic: Topic, seen: set[object]) -> list[Step]:
        """A line that was replaced on purpose explains least, so it comes last."""
        sites = sorted(self.never_run(topic), key=self.is_replaced)
        return self._site(sites[0], seen) if sites else []

    def is_replaced(self, site: Site) -> bool:
        holder = site.holder
        if not isinstance(holder, g.Procedure) or id(holder) in self._notes.started:
            return False
        return self.edition.procedures[holder.id][-1] is not holder

    def _trigger(self, trigger: g.Trigger, seen: set[object]) -> list[Step]:
        moment, say = wording(self.edition.moments[trigger.moment]), Phrasing(self.edition)
        if id(trigger) in self._notes.heard:
            wanted = " and ".join(plain(say.of(each)) for each in trigger.filters if each)
            sentence = f"{moment} never happens"
            sentence += f" with {wanted}" if wanted else ""
            if trigger.condition is not None:
                sentence += f" while {plain(say.condition(trigger.condition))}"
            names = self.flow.routines[id(trigger)].given
            needs = self._needs((*trigger.filters, trigger.condition), names, seen)
            return [Step(f"{sentence}.", trigger.origin), *needs]
        if not self.sites["moment", trigger.moment]:
            return [Step(f"Nothing announces {moment}.")]
        if not self._notes.announcements[trigger.moment]:
            never = Step(f"No line that announces {moment} ever runs.")
            return [never, *self._first(("moment", trigger.moment), seen)]
        bearers = list(self.flow.atoms.meanings(self._bearers[id(trigger)]))
        if not bearers:
            return [Step(f"{moment} is only announced to particular cards, never to the rules.")]
        key = bearers[0]
        if len(bearers) == 1 and key in self.edition.cards and not self._enters_play(key):
            lacks = Step(f"It is on {self._title(key)}, which never enters play.")
            return [lacks, *([] if key in seen else self._card(key, seen))]
        title = self._title(key) if len(bearers) == 1 else "a card of this kind"
        if (trigger.moment, True) in self.flow.routines:
            return [Step(f"{moment} reaches only what is in play, and {title} never is.")]
        return [Step(f"{moment} is announced to particular cards, and never to {title}.")]

    def _needs(self, tests: _Tests, names: Locals, seen: set[object]) -> list[Step]:
        """The first thing that the conditions ask about and nothing provides, or too little of."""
        for node in self._mentioned(tests):
            if isinstance(node, g.Named) and node.id in self.edition.cards:
                if not self._enters_play(node.id):
                    lacks = Step(f"That needs {self._title(node.id)}, which never enters play.")
                    return [lacks, *([] if node.id in seen else self._card(node.id, seen))]
            elif isinstance(node, (g.Variable, g.Member)):
                name = node.id if isinstance(node, g.Variable) else node.field
                if steps := self._lacking(name, seen):
                    return steps
        pending, opened = [(test, names) for test in tests if test], set()
        for test, there in pending:  # grows as it goes
            for part in parts_of(test):
                if sentence := why_settled(self._questions, part, there):
                    return [Step(sentence)]
                if isinstance(part, g.Call) and part.procedure not in opened:
                    opened.add(part.procedure)
                    pending += self._tests_in(self.edition.procedures[part.procedure][-1])
        return []

    def _tests_in(self, procedure: g.Procedure) -> Iterator[tuple[g.Expression, Locals]]:
        for node in walk(procedure.body):
            if isinstance(node, g.If | g.Return) and id(node) in self._notes.reached:
                tests = [b.condition for b in node.branches] if type(node) is g.If else [node.value]
                yield from ((test, self._notes.reached[id(node)]) for test in tests if test)

    def _lacking(self, name: str, seen: set[object]) -> list[Step]:
        atoms, short = self.flow.atoms, name.rpartition("/")[2]
        fields = [*atoms.fields_called((True, name)), *atoms.fields_called((False, name))]
        if fields and all(f.role == "zone" and not self.flow.piles[id(f)].cards for f in fields):
            return [Step(f"That needs a card in `{short}`, and nothing ever puts one there.")]
        if not fields or any(field.role != "state" for field in fields):
            return []
        if fields[0].type.name == "flag":
            if (self.flow.held((False, name)) | self.flow.held((True, name))) & YES:
                return []
            lacks = Step(f"That needs the flag `{short}`, which is never set.")
        elif len(self.never_run(("field", name))) == len(self.sites["field", name]):
            lacks = Step(f"That needs the {spaced(short)} to change, and nothing changes it.")
        else:
            return []
        return [lacks, *self._first(("field", name), seen)]

    def _mentioned(self, root: object) -> Iterator[g.Node]:
        pending, opened = [root], set()
        for each in pending:
            for node in walk(each):
                yield node
                if isinstance(node, g.Call) and node.procedure not in opened:
                    opened.add(node.procedure)
                    pending.append(self.edition.procedures[node.procedure][-1].body)
