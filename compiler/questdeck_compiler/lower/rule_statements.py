"""Lowers the statements that exist only inside a ruleset."""

from __future__ import annotations

from questdeck_compiler import types
from questdeck_compiler.lower import expressions, phrases, statements
from questdeck_compiler.lower.context import Context
from questdeck_dsl import syntax
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

# Python allows the generated code twenty, and that code has some loops of its own.
DEEPEST_LOOPS = 16


def lower(context: Context, line: syntax.Line, owner: str) -> g.Statement | None:
    span, scope = line.span, context.scope
    match line:
        case syntax.Command():
            return _command(context, line)
        case syntax.Let():
            found = expressions.infer(context, line.value, None, not context.pure)
            name = new_local(context, line.name)
            context.locals = context.locals | {name: _widened(context, found.type)}
            return g.Assign(span, g.Local(name), "=", found.value)
        case syntax.Pick():
            source = expressions.each(context, line.binding, None)
            prompt = expressions.text(context, line.words) if line.words else None
            by = statements.decider(context, line.by, line)
            name = new_local(context, line.binding.name)
            context.locals = context.locals | {name: types.item_of(source.type)}
            pick_id = context.numbered(f"{context.owner}/pick:{name}")
            return g.Pick(span, pick_id, name, source.value, prompt, by)
        case syntax.Repeat() | syntax.ForEach():
            return _loop(context, line, owner)
        case syntax.Stop() | syntax.Answer():
            return _stop(context, line)
        case syntax.As():
            who = expressions.lower(context, line.who, types.thing(scope.you))
            return g.As(span, who, statements.block(context, line.body, owner))
        case syntax.Cite():
            rule = rule_id(context, line.rule)
            return g.Cite(span, rule) if rule else None
        case syntax.Phase():
            return g.Phase(span, line.name.text, statements.block(context, line.body, owner))
        case syntax.Leave():
            if line.name.text not in scope.phases:
                message = f"No phase is called `{line.name.text}`."
                fix = f"There are: {', '.join(sorted(scope.phases))}."
                context.report.unknown(line.name.span, line.name.text, message, scope.phases, fix)
            return g.Leave(span, line.name.text)
        case syntax.Announce():
            return _announce(context, line)
        case syntax.Expect():
            condition = expressions.lower(context, line.condition, types.FLAG)
            return g.Expect(span, condition, context.report.wording(line.condition))
    return None


def rule_id(context: Context, name: syntax.Label) -> str | None:
    rules = context.scope.rules
    if name.text not in rules:
        fix = f'Declare it: `rule {name.text} "Its title"`.'
        context.report.unknown(
            name.span, name.text, f"No rule is called `{name.text}`.", rules, fix
        )
    return rules.get(name.text)


def new_local(context: Context, name: syntax.Name) -> str:
    if name.text in context.locals or name.text in (g.YOU, g.THIS):
        message = f"`{name.text}` already names a value here."
        fix = f"Choose another name, or change that one with `{name.text} = …`."
        context.fault("duplicate", name.span, message, fix)
    return name.text


def _widened(context: Context, found: g.Type) -> g.Type:
    """A local that starts as one word, or as nothing, may later hold others like it."""
    if found.name == "word" and len(found.words) == 1:
        return g.Type("word", words=context.scope.words.get(found.words[0], found.words))
    return types.THING if found == types.NOTHING else found


def _command(context: Context, line: syntax.Command) -> g.Do | None:
    terms = line.terms
    if line.more:
        items = (terms[-1], *line.more)
        terms = (*terms[:-1], syntax.ListOf(phrases.span_of(items), items))
    found = phrases.resolve(context, "statement", terms)
    if found is None or not isinstance(action := found[1].value, (g.Call, g.Builtin)):
        return None
    return g.Do(line.span, action)


def _loop(context: Context, line: syntax.Repeat | syntax.ForEach, owner: str) -> g.Statement:
    def body(**names: g.Type) -> g.Block:
        context.loops += 1
        with context.nested(**names):
            made = statements.block(context, line.body, owner)
        context.loops -= 1
        return made

    if context.loops == DEEPEST_LOOPS:
        message = f"Loops may be nested {DEEPEST_LOOPS} deep at most."
        context.fault("limit", line.span, message, "Move the inner ones into an action.")
    if isinstance(line, syntax.ForEach):
        source = expressions.each(context, line.binding, None, not context.pure)
        name = new_local(context, line.binding.name)
        return g.ForEach(line.span, name, source.value, body(**{name: types.item_of(source.type)}))
    times = condition = None
    if isinstance(line.repetition, syntax.LoopCount):
        times = expressions.lower(context, line.repetition.times, types.NUMBER, not context.pure)
    elif line.repetition is not None:
        condition = expressions.lower(context, line.repetition.condition, types.FLAG)
        condition = g.Unary("not", condition) if line.repetition.sign == "until" else condition
    return g.Repeat(line.span, times, condition, body())


def _stop(context: Context, line: syntax.Stop | syntax.Answer) -> g.Statement | None:
    result = context.procedure.result if context.procedure else None
    if isinstance(line, syntax.Answer):
        if result is not None:
            found = expressions.checked(context, line.value, result, not context.pure, True)
            return g.Return(line.span, found.value)
        message = "Nothing here is waiting for an answer."
        fix = "Give the action a type after a colon, as in `action roll: number`."
    elif line.repeating:
        if context.loops:
            return g.Break(line.span)
        message, fix = "Nothing is being repeated here.", "Put it inside `repeat` or `for each`."
    elif context.in_chapter:
        message, fix = "A chapter cannot just stop.", "Finish it with `goto` or `end`."
    elif result is not None:
        message, fix = f"This must answer with {types.described(result)}.", "Write `answer …`."
    else:
        return g.Return(line.span)
    context.fault("syntax", line.span, message, fix)
    return None


def _announce(context: Context, line: syntax.Announce) -> g.Announce | None:
    found = phrases.resolve(context, "announcement", line.terms)
    if found is None or not isinstance(details := found[1].value, g.Items):
        return None
    moment = context.scope.moments[found[0].pattern.id]
    count = len(moment.signature.parameters)
    to = details.items[count] if len(details.items) > count else None
    return g.Announce(line.span, moment.id, details.items[:count], to)


def always_answers(body: g.Block) -> bool:
    match body[-1] if body else None:
        case g.Return() | g.Leave():
            return True
        case g.If(branches=branches) if branches and branches[-1].condition is None:
            return all(always_answers(branch.body) for branch in branches)
        case g.Check(success=g.Branch() as success, failure=g.Branch() as failure):
            return always_answers(success.body) and always_answers(failure.body)
        case g.Choice(options=options):
            return all(always_answers(option.body) for option in options)
        case g.As(body=inner):
            return always_answers(inner)
        case g.Repeat(times=None, condition=None, body=inner):
            return not any(isinstance(node, g.Break) for node in walk(inner))
    return False
