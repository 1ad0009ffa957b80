"""Statements in words, as a tree of steps that a card, a book or a diff then lays out."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, assert_never

from msgspec import Struct
from msgspec.structs import replace

from questdeck_compiler.english.expressions import Phrasing, Value
from questdeck_compiler.english.idioms import CardPhrasing, positive
from questdeck_compiler.english.pieces import (
    Words,
    exposing,
    joined,
    plain,
    sentence,
    spaced,
    without_full_stop,
    words,
)
from questdeck_compiler.english.pieces import gettext_noop as _
from questdeck_compiler.english.styles import Style
from questdeck_compiler.english.subject import THIS
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import is_roll, written, written_condition
from questdeck_runtime.graph.builtins import BUILTINS
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.letters import letter

Sort = Literal[
    "prose", "effect", "goto", "end", "choice", "option", "check", "outcome", "case", "group"
]


class Step(Struct, frozen=True):
    """A paragraph, an instruction, or the heading of the `steps` under it.

    A `choice` holds `option`s, and may have no words. A `check` holds `outcome`s. A `case` is a
    branch of an `if`, a loop or the like. A `group` is a block with no heading.
    """

    sort: Sort
    words: Words
    note: Words = ()  # an option's condition, or what a ruleset adds to a `goto`
    mark: str = ""  # an option's letter, `success` or `failure`, or the ending
    chapter: str = ""  # the label of the chapter that it leads to
    steps: tuple[Step, ...] = ()

    @property
    def text(self) -> str:
        return plain(self.words)

    @property
    def note_text(self) -> str:
        return plain(self.note)


def block_steps(body: g.Block, phrasing: Phrasing, style: Style) -> tuple[Step, ...]:
    steps: list[Step] = []
    body = written(body)
    while body:
        statement, body = body[0], body[1:]
        if style.inlines_aliases and (alias := _alias(statement, body)):
            phrasing = phrasing.with_names({alias[0]: phrasing.value(alias[1])})
        elif (
            isinstance(statement, g.Pick)
            and isinstance(phrasing, CardPhrasing)
            and phrasing.is_english
        ):
            step, body, phrasing = _pick(statement, body, phrasing, style)
            steps.append(step)
        else:
            steps += _StepBuilder(phrasing, style).steps(statement)
    return tuple(steps)


def case_steps(heading: Words, body: g.Block, phrasing: Phrasing, style: Style) -> Iterator[Step]:
    """A block under a heading; or nothing, if it is empty and the style omits such blocks."""
    return _StepBuilder(phrasing, style).case(heading, body)


def action_words(statement: g.Do, phrasing: Phrasing) -> Words:
    """Empty for a phrase that only tests can use."""
    action = statement.action
    is_for_tests = isinstance(action, g.Builtin) and BUILTINS[action.name].effect == "test"
    return () if is_for_tests else phrasing.of(action)


def _pick(
    pick: g.Pick, rest: g.Block, phrasing: CardPhrasing, style: Style
) -> tuple[Step, g.Block, CardPhrasing]:
    """Also what follows, and its phrasing. A test that something was picked is "if you can"."""
    who, what = _StepBuilder(phrasing, style).chooser(pick.by), phrasing.one_of(pick.source)
    said = words(who, " chooses ", what) if who else words("choose ", what)
    said = words(said, " in secret") if pick.secret else said
    picked = g.Binary("!=", g.Local(pick.name), g.Constant(None))
    match rest:
        case (g.If(branches=(only,)),) if only.condition and positive(only.condition) == picked:
            said, rest = words(said, ", if possible" if who else ", if you can"), only.body
    noun = spaced(phrasing.item_noun(pick.source))
    name = words(f"that {noun if noun and noun in plain(what) else 'one'}")
    again = any(isinstance(each, g.Pick) for each in walk(rest))
    if again or any(each.words == name for each in phrasing.names.values()):
        name = phrasing.the(pick.name)
        said = words(said, " (", name, ")")
    return Step("effect", sentence(said)), rest, phrasing.with_names({pick.name: Value(name)})


def _alias(statement: g.Statement, rest: g.Block) -> tuple[str, g.Expression] | None:
    """The name and value of a `let` that only renames `you`, a card or a constant."""
    if (
        isinstance(statement, g.Assign)
        and isinstance(statement.target, g.Local)
        and isinstance(statement.value, (g.Local, g.Named, g.Constant))
        and not any(isinstance(n, g.Assign) and n.target == statement.target for n in walk(rest))
    ):
        return statement.target.name, statement.value
    return None


def _counting(change: g.Assign, phrasing: CardPhrasing) -> Words:
    if (change.operator, change.value) == ("=", g.Constant(0)):
        return phrasing.say("remove all counters from this")
    templates = {
        "+=": "put {0} counters on this",
        "-=": "remove {0} counters from this",
        "=": "leave exactly {0} counters on this",
    }
    return phrasing.counters(templates[change.operator], change.value)


class _StepBuilder:
    def __init__(self, phrasing: Phrasing, style: Style) -> None:
        self._phrasing, self._style = phrasing, style

    def steps(self, statement: g.Statement) -> Iterator[Step]:
        phrasing, style = self._phrasing, self._style
        say, of = phrasing.say, phrasing.of
        match statement:
            case g.Prose():
                for said in style.prose(statement.text, phrasing):
                    said = words(style.joins, said) if statement.joins else said
                    ending = "" if statement.run_on is None else style.runs_on
                    yield Step("prose", words(said, ending) if ending else said)
            case g.Assign():
                yield self._assignment(statement)
            case g.If(branches=(g.Branch(form="otherwise") as way_on, beside)):
                yield from self._block(beside.body)
                yield from self.case(say(style.otherwise), way_on.body)
            case g.If(branches=(g.Branch(form="scene") as scene,)):
                yield from self._block(scene.body)
            case g.If(branches=ways) if ways[0].weight:
                yield from self._by_weight(ways)
            case g.If():
                yield from self._branches(statement.branches)
            case g.Check():
                outcomes = (
                    *self._outcome("success", style.success, statement.success),
                    *self._outcome("failure", style.failure, statement.failure),
                )
                yield Step("check", style.check(statement.condition, phrasing), steps=outcomes)
            case g.Choice():
                heading = style.choice(statement.prompt, self.chooser(statement.by), phrasing)
                options = tuple(self._option(*each) for each in enumerate(statement.options))
                yield self._marked(statement, Step("choice", heading, steps=options))
            case g.Goto():
                yield self._goto(statement)
            case g.End():
                yield from self._end(statement)
            case g.Do():
                if said := action_words(statement, phrasing):
                    yield Step("effect", sentence(said))
            case g.Pick():
                what = phrasing.the(statement.name), of(statement.source)
                if who := self.chooser(statement.by):
                    step = self._effect("{0} chooses {1} from {2}", who, *what)
                else:
                    step = self._effect("choose {0} from {1}", *what)
                yield self._marked(statement, step)
            case g.Repeat():
                yield from self.case(self._loop_heading(statement), statement.body)
            case g.ForEach():
                name, among = style.local(statement.name, phrasing), of(statement.source)
                heading = say(style.for_each, name, among)
                heading = say(style.at_once, heading) if statement.at_once else heading
                yield from self.case(heading, statement.body)
            case g.As():
                yield from self.case(say(style.as_, of(statement.who)), statement.body)
            case g.Phase():
                if style.phase:
                    yield from self.case(say(style.phase, statement.name), statement.body)
                elif inner := self._block(statement.body):
                    yield Step("group", (), steps=inner)
            case g.Return(value=value) if value is not None and style.answer:
                yield self._effect(style.answer, of(value))
            case g.Return() | g.Break():
                yield self._effect("Stop")
            case g.Leave():
                yield self._effect("The {0} ends", phrasing.speech.name(statement.name))
            case g.Announce():
                if style.announce:
                    yield self._effect(style.announce, statement.moment)
            case g.Cite() | g.Expect():
                pass
            case _:
                assert_never(statement)

    def case(self, heading: Words, body: g.Block) -> Iterator[Step]:
        steps = self._block(body)
        if steps or not self._style.omits_empty_blocks:
            yield Step("case", heading, steps=steps or self._filler(self._style.empty_block))

    def _marked(self, decision: g.Choice | g.Pick, step: Step) -> Step:
        if not decision.secret:
            return step
        mark = self._phrasing.say(self._style.in_secret)
        return replace(step, words=words(mark, " ", step.words) if step.words else mark)

    def _block(self, body: g.Block) -> tuple[Step, ...]:
        return block_steps(body, self._phrasing, self._style)

    def _sentence(self, template: str, *values: str | Words) -> Words:
        """A template with its own full stop is left as it is: a translation may end differently."""
        said = self._phrasing.say(template, *values)
        return said if template.endswith(".") else sentence(said)

    def _effect(self, template: str, *values: str | Words) -> Step:
        return Step("effect", self._sentence(template, *values))

    def _filler(self, template: str) -> tuple[Step, ...]:
        return (self._effect(template),) if template else ()

    def _assignment(self, statement: g.Assign) -> Step:
        phrasing, target, value = self._phrasing, statement.target, statement.value
        of = phrasing.of
        if isinstance(value, g.Dice) and is_roll(target):
            return self._effect(_("Roll {0}."), of(value))
        if isinstance(phrasing, CardPhrasing) and phrasing.is_counter(target):
            return Step("effect", sentence(_counting(statement, phrasing)))
        if isinstance(value, g.Constant) and isinstance(value.value, bool):
            if phrasing.is_note(target):
                return self._effect(_("Tick {0}.") if value.value else _("Untick {0}."), of(target))
            return self._effect("now {0}", phrasing.condition(target, not value.value))
        if phrasing.is_tick_box(target):
            told = _("Tick {0} if {1}, or else untick it.")
            return self._effect(told, of(target), phrasing.condition(value))
        if isinstance(target, g.Member) and phrasing.holds_a_place(target.field):
            if target.owner == g.Local(g.YOU) and not phrasing.speech.is_translated:
                return self._effect("move to {0}", without_full_stop(of(value)))
            return self._effect("put {0} on {1}", of(target.owner), without_full_stop(of(value)))
        if statement.operator == "+=":
            return self._effect("add {0} to {1}", of(value), of(target))
        if statement.operator == "-=":
            return self._effect("take {0} from {1}", of(value), of(target))
        name = of(target)
        if isinstance(target, g.Local):
            name = exposing(name, "local", target.name)
        elif isinstance(target, g.Member) and target.owner == THIS:
            name = exposing(name, "state", target.field)
        return self._effect("{0} becomes {1}", name, without_full_stop(of(value)))

    def _branches(self, branches: tuple[g.Branch, ...]) -> Iterator[Step]:
        phrasing, style = self._phrasing, self._style
        bodies = [self._block(branch.body) for branch in branches]
        for index, (branch, steps) in enumerate(zip(branches, bodies, strict=True)):
            if branch.condition is None:
                heading = phrasing.say(style.else_)
            else:
                template = style.else_if if index else style.if_
                heading = phrasing.say(template, phrasing.condition(branch.condition))
            # An empty branch must stay if a later "otherwise" refers to its condition.
            if any(bodies[index:]) or not style.omits_empty_blocks:
                yield Step("case", heading, steps=steps or self._filler(style.empty_block))

    def _by_weight(self, ways: tuple[g.Branch, ...]) -> Iterator[Step]:
        say, first = self._phrasing.say, 1
        for way in ways:
            last = first + way.weight - 1
            template = _("On {0} to {1}") if last > first else _("On {0}")
            yield from self.case(say(template, str(first), str(last)), way.body)
            first = last + 1

    def _outcome(self, mark: str, template: str, branch: g.Branch | None) -> Iterator[Step]:
        style = self._style
        if branch or style.lists_missing_outcomes:
            heading, steps = (
                self._phrasing.say(template),
                self._block(branch.body if branch else ()),
            )
            if steps or not style.omits_empty_blocks:
                steps = steps or self._filler(style.empty_option)
                yield Step("outcome", heading, mark=mark, steps=steps)

    def _option(self, index: int, option: g.Option) -> Step:
        phrasing, style = self._phrasing, self._style
        notes = []
        if option.source is not None:
            notes.append(style.option_source(option.name, phrasing.of(option.source), phrasing))
        if option.once:
            notes.append(phrasing.say(style.once))
        if condition := written_condition(option):
            notes.append(phrasing.say(style.option_condition, phrasing.condition(condition)))
        heading, note = style.option(option.text, phrasing), joined(notes, style.between_notes)
        steps = self._block(option.body) or self._filler(style.empty_option)
        return Step("option", heading, note, letter(index), steps=steps)

    def chooser(self, by: g.Expression | None) -> Words:
        """Empty if it is you."""
        who = by.owner if isinstance(by, g.Member) and by.field == "player" else by
        if who is None or self._phrasing.value(who).known == g.Local(g.YOU):
            return ()
        return self._phrasing.of(who)

    def _loop_heading(self, repeat: g.Repeat) -> Words:
        phrasing, style = self._phrasing, self._style
        if repeat.times:
            return phrasing.say(style.repeat_times, phrasing.of(repeat.times))
        if repeat.condition:
            return phrasing.say(style.repeat_while, phrasing.condition(repeat.condition))
        return phrasing.say(style.repeat)

    def _goto(self, goto: g.Goto) -> Step:
        phrasing, style = self._phrasing, self._style
        template = style.gated_goto if goto.gate else style.goto
        said, note = phrasing.say(template, style.chapter(goto.chapter)), words()
        if not style.gate_is_note:
            said = sentence(words(said, " ", phrasing.of(goto.gate)) if goto.gate else said)
        elif goto.gate:
            note = sentence(phrasing.of(goto.gate))
        return Step("goto", said, note, chapter=goto.chapter)

    def _end(self, end: g.End) -> Iterator[Step]:
        style = self._style
        usual = {"completed": style.completed, "ended": style.ended, "failed": style.failed}
        gate = end.gate and sentence(self._phrasing.of(end.gate))
        if end.gate and len(end.gate.arguments) == 1 and style.gate_is_note:
            # Without a `says`, it would read "End completed."
            gate = gate if self._phrasing.edition.procedures[end.gate.procedure][-1].says else None
        yield Step("end", gate or self._sentence(usual[end.ending]), mark=end.ending)
        if end.epilogue is not None and style.epilogue:
            said = self._sentence(style.epilogue, style.chapter(end.epilogue))
            yield Step("goto", said, chapter=end.epilogue)
