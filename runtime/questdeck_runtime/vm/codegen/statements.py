"""Python for statements: ordinary `if` and `for` where nothing waits, and blocks elsewhere."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.texts import ends_run_on
from questdeck_runtime.vm.codegen.decisions import write_choice, write_gathering, write_pick
from questdeck_runtime.vm.codegen.expressions import (
    as_tuple,
    checked_as_a_whole,
    expression,
    in_order,
    kept_number,
    stored,
    text_parts,
)
from questdeck_runtime.vm.codegen.fields import Place
from questdeck_runtime.vm.codegen.shortcuts import is_plain, worth_visiting
from questdeck_runtime.vm.codegen.writer import Writer
from questdeck_runtime.vm.hidden_rolls import is_hidden_roll, visibility_of
from questdeck_runtime.vm.things import IN_PLAY, InPlay
from questdeck_runtime.vm.visibility import audience

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


class Statements:
    def __init__(self, writer: Writer) -> None:
        self.w = writer
        self._phases = 0
        # For each loop around here: its exit block (or "" in a Python loop), and the phases open.
        self._loops: list[tuple[str, int]] = []

    def block(self, body: g.Block) -> None:
        for statement in body:
            self.w.origin = statement.origin
            if self.w.routine.chapter is not None:
                self.w.report("chapter_statement", statement, self.w.you)
            self.w.report_reaching(statement)
            self._statement(statement)

    def finish(self, value: str = "None") -> None:
        """Return from the routine."""
        w = self.w
        if not w.routine.suspends:
            w.line(f"return {value}")
            return
        w.line(f"s.result = {value}")
        self._close_phases(0)
        w.line("s.frames.pop()")
        w.line("return s.frames[-1][0]")

    def _waits(self, node: object) -> bool:
        return self.w.routine.suspends and self.w.program.suspension.within(node)

    def _close_phases(self, keep: int) -> None:
        if self._phases > keep:
            self.w.line(f"s.phases = s.phases[:-{self._phases - keep}]")

    def _statement(self, node: g.Statement) -> None:
        w, constant = self.w, self.w.program.constant
        match node:
            case g.Prose():
                say = "say_more(" if node.joins else "say('prose', "
                w.line(f"if s.logging: s.{say}{text_parts(w, node.text)}, {w.cause})")
                if ends_run_on(node):
                    w.line("s.run_on = None")
                if node.run_on is not None:
                    w.line(f"if s.logging: s.run_on = s.run_on or {constant(node.run_on)}")
            case g.Assign():
                self._assign(node)
            case g.Do():
                self._do(node.action)
            case g.If():
                self._branches([(each.condition, each) for each in node.branches])
            case g.Check():
                success = node.success or g.Branch(node.origin, None, ())
                failure = [(None, node.failure)] if node.failure else []
                self._branches([(node.condition, success), *failure])
            case g.Choice():
                write_choice(w, node, self.block)
            case g.Pick():
                write_pick(w, node)
            case g.Goto():
                self._goto(node)
            case g.End():
                self._end(node)
            case g.Return():
                self.finish(expression(w, node.value) if node.value else "None")
            case g.Repeat() | g.ForEach():
                self._loop(node)
            case g.Break():
                after, phases = self._loops[-1]
                self._close_phases(phases)
                w.jump(after) if after else w.line("break")
            case g.As():
                who = w.temporary("acting", node)
                w.line(f"{who} = {expression(w, node.who)}")
                with w.aliased(g.YOU, who):
                    self.block(node.body)
            case g.Cite():
                w.line(f"{w.cause} = {constant(node.rule)}")
                w.report("rule_cited", constant(node.rule))
            case g.Phase():
                self._phase(node)
            case g.Leave():
                w.line(f"return s.leave({constant(node.name)})")
            case g.Announce():
                self._announce(node)
            case g.Expect():
                self._expect(node)
            case _:
                assert_never(node)

    def _goto(self, node: g.Goto) -> None:
        w = self.w
        if node.gate is not None:
            self._do(node.gate)
            self.finish()
            return
        assert w.routine.story is not None
        self._close_phases(0)
        w.line(f"return {w.program.chapter(w.routine.story, node.chapter).name}")

    def _end(self, node: g.End) -> None:
        w, constant = self.w, self.w.program.constant
        story, chapter = w.routine.story, w.routine.chapter
        if chapter is not None:
            w.report("ending_reached", node, chapter)
        if node.gate is None:
            w.line(f"s.status = {constant(node.ending)}")
            w.line("return None")
            return
        if story is not None and chapter is not None:
            # The first ending is the story's own, whatever its epilogue says.
            how = f"s.ended[0] if s.ended else {constant(node.ending)}"
            w.line(f"if s.story is {constant(story)}: s.ended = {how}, {constant(chapter.label)}")
        self._do(node.gate)
        self.finish()

    def _do(self, action: g.Expression) -> None:
        code = expression(self.w, action)
        if code not in ("s.result", "None"):  # A call that waits has been written already.
            self.w.line(code)

    def _assign(self, node: g.Assign) -> None:
        w, target = self.w, node.target
        is_veiled = is_hidden_roll(w.program.world, node, w.routine.body)
        if is_veiled:
            w.line(f"s.veils += ({self._audience(target)},)")
        has_multiples = checked_as_a_whole(w, node.value)
        value = expression(w, node.value)
        adds_to_local = isinstance(target, g.Local) and node.operator != "="
        if not adds_to_local:
            value = kept_number(w, value) if has_multiples else stored(w, node.value, value)
        if is_veiled:
            w.line(f"value = {value}")
            w.line("s.veils = s.veils[:-1]")
            value = "value"
        if isinstance(target, g.Local):
            local = w.local(target.name)
            w.line(f"{local} {node.operator} {value}")
            if adds_to_local and not isinstance(node.value, g.Constant):
                w.line(kept_number(w, local))
            return
        if node.operator == "=" and isinstance(node.value, g.Constant):
            place, low, high = self._place(target)
            if high and (low == "None" or int(low) <= int(node.value.value or 0) <= int(high)):
                w.line(f"{place} = {value}")
                return
            w.line(f"value = {value}")
        else:
            w.line(f"value = {value}")  # It comes first: working it out may change the field.
            place, low, high = self._place(target)
        if node.operator != "=":
            total = f"{place} {node.operator[0]} value"
            w.line(f"value = {total if low != 'None' and high else kept_number(w, total)}")
        w.line(f"{place} = {w.fields.clamped('value', low, high)}")

    def _place(self, target: g.Variable | g.Member) -> Place:
        w = self.w
        if isinstance(target, g.Variable):
            return w.fields.variable_place(target.id)
        if not is_plain(owner := expression(w, target.owner)) or owner[0] == "(":
            w.line(f"thing = {owner}")
            owner = "thing"
        return w.fields.member_place(owner, target.field)

    def _audience(self, target: g.Expression) -> str:
        """The seats that see the dice for a variable. Its owner is worked out ahead of them."""
        world = self.w.program.world
        if not isinstance(target, g.Member) or visibility_of(world, target) != "private":
            return "0"
        return (
            f"{self.w.program.constant(audience)}(s, 'private', {expression(self.w, target.owner)})"
        )

    def _branches(self, branches: Sequence[tuple[g.Expression | None, g.Branch]]) -> None:
        w = self.w
        after = w.block() if self._waits(tuple(branch.body for _, branch in branches)) else ""
        for index, (condition, branch) in enumerate(branches):
            w.origin = branch.origin if index else w.origin
            keyword = "elif" if index else "if"
            with w.indented(f"{keyword} {expression(w, condition)}:" if condition else "else:"):
                w.report_reaching(branch)
                self.block(branch.body)
                if after:
                    w.jump(after)
        if after:
            w.continue_at(after)

    def _loop(self, node: g.Repeat | g.ForEach) -> None:
        w = self.w
        left, item, condition = "", "", None
        if isinstance(node, g.ForEach):
            left, item = (
                worth_visiting(w, node, expression(w, node.source)),
                w.local(node.name),
            )
        elif node.times is not None:
            left = expression(w, node.times)
        else:
            condition = node.condition
        if not self._waits(node.body):
            if left:
                header = f"for {item} in {left}:" if item else f"for _ in range({left}):"
            else:
                header = f"while {expression(w, condition) if condition else True}:"
            with w.indented(header):
                w.spend()
                self._loop_body(node.body, "")
            return
        top, after = w.block(), w.block()
        remaining = w.temporary("loop", node)
        w.line(f"{remaining} = {left or None}")
        if isinstance(node, g.ForEach) and node.at_once:
            write_gathering(w, node)
        w.loops.add(top)
        w.continue_at(top)
        if item:
            w.jump(after, f"not {remaining}")
            w.line(f"{item}, {remaining} = {remaining}[0], {remaining}[1:]")
        elif left:
            w.jump(after, f"{remaining} <= 0")
            w.line(f"{remaining} -= 1")
        elif condition:
            w.jump(after, f"not {expression(w, condition)}")
        w.spend(f"1 + (len({remaining}) >> 8)" if item else "1")  # The rest was just copied.
        self._loop_body(node.body, after)
        w.jump(top)
        w.begin(after)

    def _loop_body(self, body: g.Block, after: str) -> None:
        self._loops.append((after, self._phases))
        self.block(body)
        self._loops.pop()

    def _phase(self, node: g.Phase) -> None:
        w = self.w
        after = w.block(w.numbered(f"after phase {node.name}"))
        w.line(f"s.phases += (({w.program.constant(node.name)}, len(s.frames), {after}),)")
        self._phases += 1
        self.block(node.body)
        self._phases -= 1
        w.line("s.phases = s.phases[:-1]")
        w.continue_at(after)

    def _announce(self, node: g.Announce) -> None:
        w, program = self.w, self.w.program
        listeners = program.world.listeners.get(node.moment, ())
        queue, details = w.temporary("waiting"), w.temporary("details", node)
        w.line(f"{details} = {as_tuple(in_order(w, node.arguments))}")
        if node.to is not None:
            heard_by = "addressee"
            moment = program.constant(node.moment)
            w.line(f"{queue} = {self._addressed(node.to, moment)}")
        else:
            heard_by = "you" if program.world.edition.moments[node.moment].personal else "all"
            table = InPlay((each.thing, each) for each in listeners)
            playing = f"v[{IN_PLAY}] & {program.constant(table.bits)}"
            w.line(f"{queue} = {program.constant(table)}[{playing}]")
        find = f"heard, {queue}, who = next_listener(s, {queue}, '{heard_by}', {w.you}, {details})"
        frame = ["who", "heard.cause", "heard.thing", f"*{details}"]
        if not program.suspension.of_moment(node.moment):
            with w.indented(f"while {queue}:"):
                w.line(find)
                w.line(f"if heard: names[heard.run](s, v, {', '.join(frame)})")
            return
        top, after = w.block(), w.block()
        w.kept_apart.add(top)
        w.jump(top, queue)
        w.jump(after)
        w.begin(top)
        w.line(find)
        w.jump(after, "not heard")
        w.call("names[heard.run]", frame, node.moment, node)
        w.jump(top, queue)
        w.continue_at(after)

    def _addressed(self, cards: g.Expression, moment: str) -> str:
        if isinstance(cards, g.Builtin) and cards.name == "just":
            self.w.line(f"thing = {expression(self.w, cards.arguments[0])}")
            return f"() if thing is None else thing.listeners.get({moment}, ())"
        return f"addressed({expression(self.w, cards)}, {moment})"

    def _expect(self, node: g.Expect) -> None:
        w, condition = self.w, node.condition
        found = "()"
        if isinstance(condition, g.Binary) and condition.operator in _COMPARISONS:
            found = as_tuple(in_order(w, (condition.left, condition.right)))
        test = expression(w, condition)
        w.report("expectation_reached", node)
        w.line(f"if not {test}: s.disappoint({w.program.constant(node)}, {found})")
