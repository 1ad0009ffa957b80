"""Lowers a ruleset's one-line statements: `let`, `pick`, `announce` and phrases."""

from __future__ import annotations

from questdeck_compiler import types
from questdeck_compiler.lower import expressions, names
from questdeck_compiler.lower.context import Context
from questdeck_compiler.lower.conversions import fitted
from questdeck_compiler.lower.matching import span_of
from questdeck_dsl import syntax
from questdeck_runtime.graph import nodes as g


def let(context: Context, line: syntax.Let) -> g.Assign:
    found = expressions.infer(context, line.value, None, not context.pure)
    name = new_local(context, line.name)
    context.locals = context.locals | {name: _widened(context, found.type)}
    return g.Assign(line.span, g.Local(name), "=", found.value)


def pick(context: Context, line: syntax.Pick) -> g.Pick:
    source = expressions.each(context, line.binding, None)
    prompt = expressions.text(context, line.words) if line.words else None
    by = decider(context, line.by, line)
    name = new_local(context, line.binding.name)
    context.locals = context.locals | {name: types.item_of(source.type)}
    pick_id = context.numbered(f"{context.owner}/pick:{name}")
    return g.Pick(line.span, pick_id, name, source.value, prompt, by, line.secret is not None)


def decider(
    context: Context, who: syntax.Expression | None, line: syntax.Line
) -> g.Expression | None:
    """The player who decides: the one named, or the one who plays whoever is named, or `you`."""
    if context.core_only:
        return None
    found = expressions.checked(context, who or syntax.Name(line.span, g.YOU), types.THING)
    if found.type.kind != "player":
        found = names.member(context, found, syntax.Name((who or line).span, "player"))
    return fitted(context, found, types.thing("player"), (who or line).span).value


def rule_id(context: Context, name: syntax.Label) -> str | None:
    rules = context.scope.rules
    if name.text not in rules:
        fix = f'Declare it: `rule {name.text} "Its title"`.'
        context.report.unknown(
            name.span, name.text, f"No rule is called `{name.text}`.", rules, fix
        )
    return rules.get(name.text)


def new_local(context: Context, name: syntax.Name) -> str:
    if name.text in context.locals or name.text in context.given or name.text in (g.YOU, g.THIS):
        message = f"`{name.text}` already names a value here."
        fix = f"Choose another name, or change that one with `{name.text} = …`."
        context.fault("duplicate", name.span, message, fix)
    return name.text


def _widened(context: Context, found: g.Type) -> g.Type:
    """A local that starts as one word, or as nothing, may later hold others like it."""
    if found.name == "word" and len(found.words) == 1:
        return g.Type("word", words=context.scope.words.get(found.words[0], found.words))
    return types.THING if found == types.NOTHING else found


def command(context: Context, line: syntax.Command) -> g.Do | None:
    terms = line.terms
    if line.more:
        items = (terms[-1], *line.more)
        terms = (*terms[:-1], syntax.ListOf(span_of(items), items))
    found = expressions.resolve_phrase(context, "statement", terms)
    if found is None or not isinstance(action := found[1].value, (g.Call, g.Builtin)):
        return None
    return g.Do(line.span, action)


def announce(context: Context, line: syntax.Announce) -> g.Announce | None:
    found = expressions.resolve_phrase(context, "announcement", line.terms)
    if found is None or not isinstance(details := found[1].value, g.Items):
        return None
    moment = context.scope.moments[found[0].pattern.id]
    count = len(moment.signature.parameters)
    to = details.items[count] if len(details.items) > count else None
    return g.Announce(line.span, moment.id, details.items[:count], to)
