"""Chooses among the phrases that match a line's terms, and lowers the one whose types fit.

A hole takes a run of terms, which may be a phrase itself. Types settle where each run ends, so
`move top of deck to your hand` needs no brackets.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from itertools import islice

from questdeck_compiler import types
from questdeck_compiler.lower import fields, names, phrase_advice
from questdeck_compiler.lower.context import FAULTY, Context, Typed
from questdeck_compiler.lower.conversions import converted, equality, fitted
from questdeck_compiler.lower.lone_values import may_be_zero
from questdeck_compiler.lower.matching import as_node, has_wording, matches, span_of
from questdeck_compiler.lower.vocabulary import Hole, Match, Use
from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Span
from questdeck_dsl.syntax import Terms
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.builtins import BUILTINS

# The ways to cut a phrase grow fast with its length. A longer one needs brackets to be readable.
LONGEST_PHRASE = 30
_MOST_MATCHES = 60
# In a `when` line, a hole that just names its detail accepts any value.
ANY_VALUE = g.Local("#any")
_WHERE_ACTIONS_GO = "Put it in a `check`, or keep its result first: `let result = …`."

Infer = Callable[[Context, syntax.Expression, g.Type | None, bool], Typed]


class PhraseResolver:
    """`infer` is `expressions.infer`, which types what is in the holes."""

    def __init__(self, context: Context, infer: Infer) -> None:
        self._context, self._infer = context, infer

    def value(self, terms: Terms, want: g.Type | None, chance: bool) -> Typed:
        for index, term in enumerate(terms):
            if index and isinstance(term, syntax.Name) and term.text == "not":
                rest = as_node(terms[:index] + terms[index + 1 :])
                return Typed(g.Unary("not", self._condition(rest)), types.FLAG)
        found = self.resolve("value", terms, want, chance)
        return found[1] if found else FAULTY

    def resolve(
        self, use: Use, terms: Terms, want: g.Type | None, chance: bool
    ) -> tuple[Match, Typed] | None:
        """The first match without faults; or None, after reporting the faults of the closest."""
        context, report = self._context, self._context.report
        if len(terms) > LONGEST_PHRASE:
            message = f"A phrase may have {LONGEST_PHRASE} words at most."
            fix = "Story text needs `>` at the start of its line."
            report.error("limit", span_of(terms), message, fix)
            return None
        context.effort -= 1
        candidates = list(
            islice(matches(context, use, terms), _MOST_MATCHES if context.effort > 0 else 0)
        )
        nearest, fewest = None, (0, 0, 0)
        if len(candidates) == 1:
            nearest, candidates = candidates[0], []
        for match in candidates:
            with report.trial() as faults:
                found = self._meaning(match, use, terms, chance)
            if not faults[0] and (want is None or converted(context, found, want, True)):
                return match, found
            miss = (min(faults[0], 1), -len(match.pattern.words), faults[0])
            if nearest is None or miss < fewest:
                nearest, fewest = match, miss
        if nearest is None:
            phrase_advice.report_unknown(context, use, terms)
            return None
        before, told = report.faults, len(report.diagnostics)
        found = self._meaning(nearest, use, terms, chance)
        if report.faults == before:
            return nearest, found
        if len(report.diagnostics) > told and phrase_advice.rewording(context, use, terms):
            # `end turn` fits the wording `end <how>`, but what was meant is `end the turn`.
            del report.diagnostics[told:]
            phrase_advice.report_unknown(context, use, terms)
        return None

    def _meaning(self, match: Match, use: Use, terms: Terms, chance: bool) -> Typed:
        """For a moment, the value is the `Items` of its details."""
        context = self._context
        pattern, span = match.pattern, span_of(terms)
        if context.report.listener:
            context.report.listener.phrase(match, terms, context.in_ending)
        if pattern.sort == "special":
            return self._special(match, span, chance)
        single = use != "value"
        for hole, run in match.holes if use == "moment" else ():
            if _misnames_detail(context, hole, run):
                message = f"This moment calls that `{hole.name}`: it reads `{pattern}`."
                fix = f"Write `{hole.name}` to accept any, or a card's name"
                fix += " to wait for just that one."
                if test := phrase_advice.narrowing(
                    context, hole.name, context.report.quote(run[-1].span)
                ):
                    fix = f"Write `{hole.name}` here, and finish the line with `if {test}`."
                return context.fault("unknown-name", span_of(run), message, fix)
        found = [
            Typed(ANY_VALUE, hole.type)
            if use == "moment" and _names_detail(hole, run)
            else self._argument(hole, run, chance, single)
            for hole, run in match.holes
        ]
        values = tuple(each.value for each in found)
        if pattern.sort == "moment":
            return Typed(g.Items(values), types.UNKNOWN)
        if pattern.sort == "responds":
            return Typed(g.Responds(values[0], pattern.id, values[1:]), types.FLAG)
        if pattern.sort == "builtin":
            return self._builtin(match, found, span, chance)
        procedure = context.scope.procedures[pattern.id]
        if not procedure.pure and not chance:
            message = f"`{pattern}` is an action, and nothing may happen just here."
            return context.fault("type", span, message, _WHERE_ACTIONS_GO)
        return Typed(g.Call(pattern.id, values), procedure.result or types.UNKNOWN)

    def _argument(self, hole: Hole, run: Terms, chance: bool, single: bool) -> Typed:
        context = self._context
        node = as_node(run)
        if hole.takes:
            return _named(context, hole, node)
        is_label = isinstance(node, (syntax.Name, syntax.Number)) and hole.type.kind == "chapter"
        if is_label and context.in_ending and context.story is not None:
            label = context.chapter_label(node)  # type: ignore[arg-type]
            return Typed(g.Named(f"chapter:{context.story.id}/{label}"), hole.type)
        if hole.type == types.CONDITION and context.in_chapter:
            return self._deferred(node)
        want = None if hole.type == types.UNKNOWN else hole.type
        found = self._infer(context, node, want, chance)
        return fitted(context, found, hole.type, node.span, single)

    def _deferred(self, node: syntax.Expression) -> Typed:
        context = self._context
        # The ruleset tests it after the chapter, when the chapter's locals are gone.
        outer, given = context.locals, context.given
        context.locals = {name: outer[name] for name in (g.YOU, g.THIS)}
        context.given = {k: v for k, v in given.items() if not isinstance(v.value, g.Local)}
        condition = self._condition(node)
        context.locals, context.given = outer, given
        wording = context.report.wording(node.inner if isinstance(node, syntax.Group) else node)
        return Typed(g.Deferred(f"{context.owner}/{wording}", condition, wording), types.CONDITION)

    def _builtin(self, match: Match, found: list[Typed], span: Span, chance: bool) -> Typed:
        context = self._context
        name = match.pattern.id
        builtin = BUILTINS[name]
        if builtin.effect == "chance" and not chance:
            message = f"`{match.pattern}` depends on chance, like dice, so it cannot stand here."
            return context.fault("type", span, message, _WHERE_ACTIONS_GO)
        if builtin.effect == "test" and not context.in_test:
            fix = "To share it between tests, put the action in a file that says `for tests only`."
            return context.fault("syntax", span, f"`{match.pattern}` belongs in a `test`.", fix)
        if context.core_only and found[1] is not FAULTY and may_be_zero(context, found[1].value):
            divisor = context.report.quote(where := span_of(match.runs[1]))
            fix = (
                f"Give it bounds that leave 0 out, or write `({divisor} if {divisor} != 0 else 1)`."
            )
            return context.fault("type", where, "This may be 0, and nothing divides by 0.", fix)
        by_name = {
            hole.name: (each, run) for (hole, run), each in zip(match.holes, found, strict=True)
        }
        holder = by_name.get("list") or by_name.get("zone")
        item = types.item_of(holder[0].type) if holder else types.UNKNOWN
        for contents, wanted in (("item", item), ("things", types.list_of(item))):
            if holder and contents in by_name:
                each, run = by_name[contents]
                if contents == "item" and not context.scope.fits(each.type, wanted):
                    each = self._infer(context, as_node(run), wanted, chance)
                found[0] = fitted(context, each, wanted, span_of(run))
        results = {"item": item, "list": types.list_of(item)}
        if builtin.result == "same things":
            results["same things"] = types.list_of(found[0].type)
        result = results.get(builtin.result) or context.vocabulary.builtin_type(builtin.result)
        return Typed(g.Builtin(name, tuple(each.value for each in found)), result)

    def _special(self, match: Match, span: Span, chance: bool) -> Typed:
        context = self._context
        name, nodes = match.pattern.id, [as_node(run) for run in match.runs]
        if name == "usual":
            return _usual(context, span)
        if name == "is":
            return self._is(nodes[0], nodes[1], chance)
        if name == "is-flag":
            owner = self._infer(context, nodes[0], types.THING, chance)
            if not isinstance(nodes[1], syntax.Name) or owner.type.name not in ("thing", "any"):
                return self._is(nodes[0], nodes[1], chance)
            field = names.member(context, owner, nodes[1])
            return fitted(context, field, types.FLAG, nodes[1].span)
        if name == "empty-list" and isinstance(nodes[0], syntax.Name):
            item = fields.type_of(context.scope, syntax.NamedType(span, nodes[0]))
            return Typed(g.Items(()), types.list_of(item))
        found = [self._argument(hole, run, chance, False) for hole, run in match.holes]
        first = found[0]
        if name == "is-a":
            return Typed(g.Builtin("is-a", (first.value, found[1].value)), types.FLAG)
        items: g.Expression = g.Items(())
        if name == "every-word":
            items = g.Items(tuple(g.Constant(word) for word in first.type.words))
        elif name == "every":
            items = g.OfKind(first.type.kind)
        elif name == "every-in":
            source = fitted(context, found[1], types.list_of(first.type), nodes[1].span)
            items = g.OfKind(first.type.kind, source.value)
        return Typed(items, types.list_of(first.type))

    def _condition(self, node: syntax.Expression) -> g.Expression:
        found = self._infer(self._context, node, types.FLAG, False)
        return fitted(self._context, found, types.FLAG, node.span).value

    def _is(self, left: syntax.Expression, right: syntax.Expression, chance: bool) -> Typed:
        one = self._infer(self._context, left, None, chance)
        other = self._infer(self._context, right, one.type, chance)
        return equality(self._context, one, "==", other, right.span)


def _names_detail(hole: Hole, run: Terms) -> bool:
    words = [term.text if isinstance(term, syntax.Name) else "" for term in run]
    return words[-1] == hole.name and words[:-1] in ([], ["a"], ["an"], ["the"])


def _misnames_detail(context: Context, hole: Hole, run: Terms) -> bool:
    match run:
        case (syntax.Name(text="a" | "an" | "the"), syntax.Name() as name):
            return name.text != hole.name and not has_wording(context, "value", run)
    return False


def _named(context: Context, hole: Hole, node: syntax.Expression) -> Typed:
    scope = context.scope
    tables: dict[str, Collection[str]] = {"kind": scope.kinds, "words": scope.word_sets}
    known = tables.get(hole.takes, scope.phases)
    name = node.text if isinstance(node, syntax.Name) else context.report.quote(node.span)
    if name not in known:
        what = "set of words" if hole.takes == "words" else hole.takes
        fix = f"There are: {', '.join(sorted(known))}."
        if hole.takes == "kind" and name in scope.cards:
            known, fix = (), f"That is one card. Test for it with `is {name}`, or list its copies"
            fix += f" with `copies of {name}`."
        elif hole.takes == "kind" and (test := phrase_advice.narrowing(context, "…", name)):
            known, fix = (), f"That is a word in a field. Write `{test}`."
        context.report.unknown(node.span, name, f"No {what} is called `{name}`.", known, fix)
        return FAULTY
    if hole.takes == "kind":
        return Typed(g.Constant(scope.kinds[name]), types.thing(scope.kinds[name]))
    return Typed(g.Constant(name), scope.word_sets.get(name, types.TEXT))


def _usual(context: Context, span: Span) -> Typed:
    procedure = context.procedure
    if procedure is None or not context.replaces:
        message = "Only something that replaces a rule has a usual way to fall back on."
        return context.fault("syntax", span, message, "Start it with `replace`, or remove this.")
    arguments = tuple(g.Local(each.name) for each in procedure.signature.parameters)
    return Typed(g.Call(procedure.id, arguments, usual=True), procedure.result or types.UNKNOWN)
