"""Translates text, with the conditions and alternatives in its braces."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial

from questdeck_compiler.interop.ink import steps as s
from questdeck_compiler.interop.ink.diverts import DivertReader
from questdeck_compiler.interop.ink.refusal import Refusal
from questdeck_compiler.interop.ink.syntax import Node, nodes_in
from questdeck_compiler.interop.ink.values import Out
from questdeck_dsl.braces import MOST_FORMS
from questdeck_dsl.diagnostics import Span

Fill = Callable[[Out], None]
Arm = tuple[Span, Callable[[Out], s.Value] | None, Fill]
_SYMBOLS = {"!": "once", "&": "cycle", "~": "shuffle", "$": "stopping"}
_MANNERS = {"stopping": "sequence", "cycle": "cycle", "once": "once", "shuffle": "random"}
_DEEPEST_FORMS = 6


class LineReader(DivertReader):
    at: Span  # of the line that is being read
    is_quoting = False  # in a string or a choice, where no step can show anything
    takes_no_turns = False  # where the language would not count showings as ink does

    @abstractmethod
    def block(self, nodes: Sequence[Node], out: Out) -> None: ...

    def line(self, node: Node, out: Out) -> None:
        words, diverts = node.items
        self.words(words.items, out, " " if diverts.items else "")
        self.diverts(diverts, out)
        if words.items and not is_tag(words.items[0]) and not s.leaves(out):
            out.append(s.Gap(node.at, "newline"))

    def words(self, items: Sequence[Node | str], out: Out, ending: str | None = None) -> None:
        """With an `ending`, that stands in for any spaces after the last word."""
        items = list(items)
        if ending is not None and items and isinstance(last := items[-1], str):
            items[-1] = last.rstrip(" \t") + ending
        for item in items:
            if isinstance(item, str):
                self.say(self.at, (item,), out)
            elif item.kind == "glue":
                out += [] if self.is_quoting else [s.Gap(item.at, "glue")]
            elif item.kind == "tag":
                self._tag(item, out)
            elif item.kind == "value":
                self._show(item.items[0], out)
            elif item.kind in ("either", "block"):
                self._conditional(item, out)
            else:
                self._turns(item, out)

    def say(self, at: Span, parts: tuple[s.Part, ...], out: Out) -> None:
        last = out[-1] if out else None
        parts = tuple(part for part in parts if part != "")
        if isinstance(last, s.Say) and not self.facts.of("apart", last.at):
            last.parts += parts
        elif parts:
            out.append(s.Say(at, parts))

    def _tag(self, node: Node, out: Out) -> None:
        words = node.items[0].strip()
        self.draft.tags[node.at] = words
        out += s.Note(node.at, f"tag: {words}"), s.Gap(node.at, "tag")

    def _show(self, node: Node, out: Out) -> None:
        value = self.shown(node, out) if node.kind == "call" else self.value(node, out)
        if value is None:
            return
        self.say(self.at, self.ops.words(node.at, value), out)

    @abstractmethod
    def shown(self, node: Node, out: Out) -> s.Value | None: ...

    def _form(self, node: Node, out: Out) -> None:
        words, diverts = node.items
        self.words(words.items, out, " " if diverts.items else None)
        self.diverts(diverts, out)

    def _body(self, node: Node, out: Out) -> None:
        out.append(s.Gap(node.at, "newline"))
        self.block(node.items, out)

    def arms(
        self, node: Node, out: Out
    ) -> list[tuple[Span, Callable[[Out], s.Value] | None, Node]]:
        """The branches of a conditional, each with the way to work out its test."""
        subject, *rest = node.items
        test = partial(self.test, subject)
        if node.kind == "either":
            return [(x.at, None if n else test, x) for n, x in enumerate(rest) if x]
        body, *branches = rest
        owns = [
            next((x for x in each.items[:-1] if isinstance(x, Node)), None) for each in branches
        ]
        bodies = [(each.at, each.items[-1]) for each in branches]
        if subject and not any(owns):
            if body.items or (len(branches) == 1 and branches[0].items[0]):
                bodies.insert(0, (node.at, body))
            if len(bodies) <= 2:
                return [(at, None if n else test, each) for n, (at, each) in enumerate(bodies)]
        elif not body.items and all(owns[:-1]) and any(owns):
            if subject:
                value = self.value(subject, out)
                if any(each.kind == "call" for each in nodes_in(owns)):
                    value = self.held(subject.at, value, out)

                def test_of(own: Node, steps: Out) -> s.Value:
                    return self.ops.binary(own.at, "==", value, self.value(own, steps))

            tests = (own and partial(test_of if subject else self.test, own) for own in owns)
            return [
                (at, each or None, body) for each, (at, body) in zip(tests, bodies, strict=True)
            ]
        fix = "Give each branch a condition and `:`, except a last `- else:`."
        raise Refusal(node.at, "ink cannot tell these branches apart.", fix, "syntax")

    def _conditional(self, node: Node, out: Out) -> None:
        fill = self._form if node.kind == "either" else self._body
        arms = [(at, test, partial(fill, each)) for at, test, each in self.arms(node, out)]
        chain = self._chain(node.at, arms, out)
        if chain and node.kind == "either" and (forms := self._as_forms(chain.branches)):
            self.say(self.at, (s.Forms(node.at, "if", forms, chain.branches[0].test),), out)
        elif chain:
            out.append(chain)

    def _chain(self, at: Span, arms: Sequence[Arm], out: Out) -> s.If | None:
        branches: list[s.Branch] = []
        for index, (place, work_out, fill) in enumerate(arms):
            before: Out = []
            test = work_out(before) if work_out else None
            if before and branches:  # Those steps run only if the tests above have failed.
                again = place, _giving(test) if test else None, fill
                inner = self._chain(place, [again, *arms[index + 1 :]], before)
                branches.append(s.Branch(place, None, [*before, *filter(None, [inner])]))
                break
            out += before
            if isinstance(test, s.Const) and self.given:  # This copy is for fixed values.
                if not test.value:
                    continue
                test = None
            if test is None and not branches:
                fill(out)
                return None
            branches.append(s.Branch(place if index else at, test, []))
            fill(branches[-1].body)
            if test is None:
                break
        return s.If(at, branches) if branches else None

    def _as_forms(self, branches: Sequence[s.Branch]) -> tuple[tuple[s.Part, ...], ...] | None:
        """If they hold only words, which can stand in one pair of braces."""
        steps = [step for branch in branches for step in branch.body]
        says = [step for step in steps if isinstance(step, s.Say)]
        if len(says) < len(steps) or self.facts.of("apart", self.at) or len(branches) > MOST_FORMS:
            return None
        for part in s.within(part for say in says for part in say.parts):
            is_too_deep = isinstance(part, s.Forms) and _depth(part) >= _DEEPEST_FORMS
            takes_turns = isinstance(part, s.Forms) and part.manner not in ("if", "random")
            if is_too_deep or takes_turns or (isinstance(part, str) and "}" in part):
                return None
        return tuple(
            tuple(part for say in branch.body if isinstance(say, s.Say) for part in say.parts)
            for branch in branches
        )

    def _turns(self, node: Node, out: Out) -> None:
        at, (written, *forms) = node.at, node.items
        words = {_SYMBOLS.get(each, each) for each in (*written, *written[:-1].split())}
        manners = [manner for word, manner in _MANNERS.items() if word in words] or ["sequence"]
        branches = [s.Branch(form.at, None, []) for form in forms]
        outer = self.takes_no_turns
        self.takes_no_turns = outer or self.is_quoting
        for form, branch in zip(forms, branches, strict=True):
            if node.kind == "turns":
                self._form(form, branch.body)
            elif form.items[-1].items:
                self._body(form.items[-1], branch.body)
        self.takes_no_turns = outer
        if not branches or (
            manners[1:] and manners not in (["sequence", "random"], ["once", "random"])
        ):
            raise Refusal(
                at, "ink cannot read these alternatives.", "Check them in Inky.", "syntax"
            )
        if "random" in manners and len(branches) > 1:
            self._warn_of_shuffle(node)
        is_shared = self.takes_no_turns or self.facts.of("copied", at)
        is_native = not manners[1:] and (manners == ["random"] or not is_shared)
        if is_native and (inline := self._as_forms(branches)):
            self.say(self.at, (s.Forms(at, manners[0], inline),), out)
        elif manners == ["random"]:
            out += _at_random(at, branches)
        else:
            self._counted_turns(at, manners, branches, out)

    def _warn_of_shuffle(self, node: Node) -> None:
        message = "ink deals a shuffle like cards. Here it is rolled like a die, so it may repeat."
        answers = (each.items[0] for each in nodes_in(node.items) if each.kind == "return")
        if any(each and each.kind == "boolean" for each in answers):
            # The proofs would then find faults in runs of answers that ink never gives.
            raise Refusal(node.at, message, "Choose between `true` and `false` with `RANDOM`.")
        self.draft.warn(node.at, message, "If it must not repeat, use a cycle.")

    def _counted_turns(
        self, at: Span, manners: list[str], branches: list[s.Branch], out: Out
    ) -> None:
        """A counter says whose turn it is."""
        turn, count = self.draft.added(at, "turn", s.ZERO, f"(turn {at})"), len(branches)
        if manners[0] == "cycle":
            following = s.Op("+", (s.Op("%", (turn, s.Const(count))), s.ONE))
        else:
            last = s.Const(count + (manners[0] == "once"))
            following = s.Op("min", (s.Op("+", (turn, s.ONE)), last))
        out.append(s.Set(at, turn.key, following))
        if manners[1:]:
            dealt = branches[: count - (manners[0] == "sequence")]
            first = s.Branch(at, s.Op("<=", (turn, s.Const(len(dealt)))), _at_random(at, dealt))
            out.append(s.If(at, [first, *branches[len(dealt) :]]))
            return
        for number, branch in enumerate(branches, 1):
            branch.test = s.Op("==", (turn, s.Const(number)))
        if manners[0] != "once" and count > 1 and all(each.body for each in branches):
            branches[-1].test = None
        if kept := [each for each in branches if each.body]:
            out.append(s.If(at, kept))

    def quoted(self, words: Node, out: Out, takes_turns: bool = False) -> tuple[s.Part, ...]:
        outer = self.is_quoting, self.takes_no_turns
        self.is_quoting, self.takes_no_turns = True, not takes_turns or self.takes_no_turns
        steps: Out = []
        try:
            self.words(words.items, steps)
        finally:
            self.is_quoting, self.takes_no_turns = outer
        return self._captured(words.at, steps, out)

    def _captured(self, at: Span, steps: Out, out: Out) -> tuple[s.Part, ...]:
        """Parts the words of some steps from all else that they do."""
        parts: list[s.Part] = []
        for step in steps:
            done: Out = []
            if isinstance(step, s.Say):
                parts += step.parts
            elif isinstance(step, s.If):
                more = self._captured_branches(step, done)
                if s.reads(parts) & self.draft.writes(done):
                    parts = [self.held(step.at, self.ops.text(tuple(parts)), out)]
                parts += more
                out += done
            elif isinstance(step, s.Set | s.Count | s.Note | s.Play) and self.is_silent(step):
                if s.reads(parts) & self.draft.writes([step]):
                    parts = [self.held(step.at, self.ops.text(tuple(parts)), out)]
                out.append(step)
            elif not (isinstance(step, s.Gap) and step.sort != "newline"):
                message = (
                    "Several lines, or a divert, cannot stand inside a choice's text or a string."
                )
                raise Refusal(at, message, "Work the words out first, into a variable.")
        return tuple(parts)

    def _captured_branches(self, step: s.If, out: Out) -> tuple[s.Part, ...]:
        rests = [s.Branch(each.at, each.test, []) for each in step.branches]
        forms = [
            self._captured(x.at, x.body, r.body) for x, r in zip(step.branches, rests, strict=True)
        ]
        kept = s.If(step.at, rests, step.is_random)
        if step.is_random or s.reads(s.parts_of(step)) & self.draft.writes([kept]):
            words = self.draft.added(step.at, "words", s.Const(""), f"(words {step.at})")
            for rest, form in zip(rests, forms, strict=True):
                rest.body.append(s.Set(rest.at, words.key, self.ops.text(form)))
            out += s.Set(step.at, words.key, s.Const("")), kept
            return (words,)
        out += [kept] if any(each.body for each in rests) else []
        made: tuple[s.Part, ...] = ()
        for branch, form in reversed(list(zip(step.branches, forms, strict=True))):
            made = (s.Forms(step.at, "if", (form, made), branch.test),) if branch.test else form
        return made if any(forms) else ()

    def is_silent(self, step: s.Step) -> bool:
        called = self.draft.reachable([step.piece]) if isinstance(step, s.Play) else ()
        bodies = (self.draft.pieces[key].body for key in called)
        return not any(isinstance(x, s.Say) for body in bodies for x in s.every_step(body))


def is_tag(item: Node | str) -> bool:
    return isinstance(item, Node) and item.kind == "tag"


def _giving(value: s.Value) -> Callable[[Out], s.Value]:
    return lambda _: value


def _depth(part: s.Part) -> int:
    inner = (each for form in part.forms for each in form) if isinstance(part, s.Forms) else ()
    return isinstance(part, s.Forms) + max(map(_depth, inner), default=0)


def _at_random(at: Span, branches: list[s.Branch]) -> Out:
    if len(branches) < 2:
        return [step for branch in branches for step in branch.body]
    return [s.If(at, branches, is_random=True)]
