"""Lowers a choice: its options, those that scenes add, and the way on when none is left."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce

from questdeck_compiler import types
from questdeck_compiler.lower import (
    counts,
    expressions,
    phrase_advice,
    rule_statements,
    scenes,
    texts,
)
from questdeck_compiler.lower.context import Context
from questdeck_compiler.lower.templates import takes_turns
from questdeck_dsl import syntax
from questdeck_runtime.graph import nodes as g

LowerBlock = Callable[[Context, Sequence[syntax.Line], str], g.Block]


class ChoiceReader:
    def __init__(self, context: Context, block: LowerBlock) -> None:
        self._context, self._block = context, block
        self._before: list[g.Statement] = []

    def statements(self, run: Sequence[syntax.Line]) -> list[g.Statement]:
        context = self._context
        head = run[0] if isinstance(run[0], syntax.Choose) else None
        choice_id = context.numbered(f"{context.owner}/choice")
        if head is not None and (head.by or head.secret) and context.core_only:
            phrase_advice.report_line_outside_core(context, head)
        prompt = self._text(head.words, choice_id, head) if head and head.words else None
        by = rule_statements.decider(context, head.by if head else None, run[0])
        options = self._options(run)
        if not options:
            if head and all(isinstance(line, syntax.Otherwise) for line in run[1:]):
                fix = "Put its `option` lines straight after it, lined up with it."
                context.fault("syntax", head.span, "No option follows this `choose`.", fix)
            return []
        first = next(x for x in run if isinstance(x, syntax.Option | syntax.Command)).span
        secret = head is not None and head.secret is not None
        choice = g.Choice(first, choice_id, options, head is not None, prompt, by, secret)
        if not isinstance(run[-1], syntax.Otherwise):
            return [*self._before, choice]
        way_on = self._block(context, run[-1].body, f"{choice_id}/otherwise")
        branches = (
            g.Branch(run[-1].span, g.Unary("not", _any_on_offer(options)), way_on, "otherwise"),
            g.Branch(first, None, (choice,), "options"),
        )
        return [*self._before, g.If(first, branches)]

    def _options(self, lines: Sequence[syntax.Line]) -> tuple[g.Option, ...]:
        context = self._context
        options: list[g.Option] = []
        for line in lines:
            if isinstance(line, syntax.Option):
                options.append(self._option(line))
            elif isinstance(line, syntax.Broken):
                context.report.faults += 1
                if context.core_only:
                    self._block(context, line.body, context.owner)
            elif call := scenes.call_of(context, line):
                start = len(self._before)
                if copy := scenes.copied(context, call, self._offered):
                    self._before[start:start] = copy[0]
                    options += copy[1]
        return tuple(options)

    def _offered(self, scene: syntax.Scene) -> tuple[g.Option, ...]:
        context = self._context
        for line in scene.body:
            if not (isinstance(line, syntax.Option | syntax.Broken) or is_offer(context, line)):
                message = f"The scene `{scene.name.text}` is offered, so it may hold only options."
                fix = "Move this line under one of them, or use the scene with `play`."
                context.fault("syntax", line.span, message, fix)
                return ()
        options = self._options(scene.body)
        if context.stops:
            message = "A scene that is offered cannot `stop`: each option simply runs to its end."
            context.fault("syntax", scene.span, message, "Use `if` and `else` in its place.")
        return options

    def _option(self, line: syntax.Option) -> g.Option:
        context = self._context
        option_id, name, source = texts.option_id(context, line), "", None
        outer = context.locals
        if line.binding is not None and context.core_only:
            phrase_advice.report_line_outside_core(context, line)
        elif line.binding is not None:
            items = expressions.each(context, line.binding, None)
            name, source = rule_statements.new_local(context, line.binding.name), items.value
            context.locals = outer | {name: types.item_of(items.type)}
        words = self._text(line.words, option_id, line)
        condition = expressions.condition_of(context, line.condition)
        body = self._block(context, line.body, option_id)
        context.locals = outer
        option = g.Option(line.span, option_id, words, condition, body, name, source)
        return counts.counted(context, line, option) if line.once or line.name else option

    def _text(self, words: syntax.Template, key: str, line: syntax.Line) -> g.Text:
        showings = None
        if takes_turns(self._context, words):
            showings, counting = counts.showings(self._context, key, line.span)
            self._before += counting
        return expressions.text(self._context, words, showings=showings)


def is_offer(context: Context, line: syntax.Line) -> bool:
    call = scenes.call_of(context, line)
    return call is not None and call.verb == "offer"


def _any_on_offer(options: Sequence[g.Option]) -> g.Expression:
    tests: list[g.Expression] = []
    for option in options:
        if option.source is not None:
            items = g.Each(option.name, option.source, option.condition, g.Local(option.name))
            tests.append(g.Builtin("any", (items,)))
        elif option.condition is None:
            return g.Constant(True)
        else:
            tests.append(option.condition)
    while len(tests) > 8:  # Paired off, since every consumer recurses over an expression.
        tests = [_either(tests[at : at + 2]) for at in range(0, len(tests), 2)]
    return _either(tests)


def _either(tests: Sequence[g.Expression]) -> g.Expression:
    return reduce(lambda one, other: g.Binary("or", one, other), tests)
