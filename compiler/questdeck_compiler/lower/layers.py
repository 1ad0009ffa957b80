"""The second pass over a layer: with every name known, each declaration is lowered in full."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

from msgspec.structs import replace

from questdeck_compiler import types
from questdeck_compiler.lower import (
    behaviours,
    exits,
    expressions,
    fields,
    properties,
    rule_statements,
    statements,
    texts,
)
from questdeck_compiler.lower.context import Context
from questdeck_compiler.lower.declarations import Declarations
from questdeck_compiler.lower.lessons import lessons
from questdeck_compiler.lower.missions import EXTEND
from questdeck_compiler.lower.removed_cards import REMOVED
from questdeck_compiler.lower.reuse import Reuse
from questdeck_compiler.lower.scope import Scope
from questdeck_compiler.lower.stories import lower_story
from questdeck_dsl import syntax
from questdeck_runtime.graph import nodes as g

T = TypeVar("T")
Files = Container[str] | None


def lower_layer(found: Declarations, blank: g.Layer, reuse: Reuse, only: Files = None) -> g.Layer:
    """Fills `blank`, which has the layer's id and its place among the others.

    With `only`, the cards, stories, phrases, rules and tests of other files are left out.
    """
    scope = found.scope
    headers = found.lines(syntax.Header)
    extending = [each for each in headers if each.sign == EXTEND]
    headers = [*[each for each in headers if each.sign != EXTEND][:1], *extending]
    layer = replace(
        blank,
        kinds=_by_id(_kinds(found)),
        cards=_by_id(_cards(found, reuse, only)),
        stories=_by_id(_stories(found, reuse, only)),
        fields=_by_id(_with_formula(scope, field, line, None) for field, line in found.fields),
        procedures=_by_id(
            reuse.lowered(scope, line, each.id, g.Procedure, partial(_procedure, scope, each))
            for each, line in found.procedures
            if _is_in(line, only)
        ),
        moments=_by_id(_moment(scope, *each) for each in found.moments),
        rules=_by_id(
            reuse.lowered(scope, line, key, g.Rule, partial(_rule, scope, key))
            for key, line in found.rules
            if _is_in(line, only)
        ),
        boards=tuple(_boards(found)),
        requirements=tuple(_requirements(found)),
        changes=tuple(_changes(found)),
        tests=_by_id(_tests(found, reuse, only)),
        removals=_by_id(found.removals),
    )
    return _with_headers(scope, layer, headers) if headers else layer


def _is_in(line: syntax.Line, only: Files) -> bool:
    return only is None or line.span.file in only


def _by_id(items: Iterable[T]) -> tuple[T, ...]:
    return tuple(sorted(items, key=lambda item: item.id))  # type: ignore[attr-defined]


def _title(line: syntax.Card | syntax.Rule | syntax.Header) -> str:
    return line.title.text if line.title else line.name.text


def _prose(context: Context, line: syntax.Line) -> tuple[g.Prose, ...]:
    return tuple(texts.paragraphs(context, line.body, context.owner))


def _with_headers(scope: Scope, layer: g.Layer, headers: list[syntax.Header]) -> g.Layer:
    """Besides `players` and `you`, a heading may give new numbers to values and settings."""
    header, players, overrides = headers[0], None, []
    stated = properties.stated(scope, [line for each in headers for line in each.body])
    context = Context(scope, f"{header.sign.split()[-1]}:{scope.layer}")
    default = stated.get("default-mission") if header.sign == "ruleset" else None
    for name, line in stated.items():
        field = scope.fields.get(name)
        if name == "players":
            players = _player_range(scope, line)
        elif field is not None and field.role in ("value", "setting"):
            overrides.append(replace(field, initial=properties.of_field(scope, line, field)))
        elif name not in ("you", "default-mission"):
            known = ["players", "you", *(k for k, f in scope.fields.items() if f.role == "value")]
            message = f"The rules have no value or setting called `{name}`."
            scope.report.unknown(
                line.name.span, name, message, known, "Remove it.", "unknown-field"
            )
    return replace(
        layer,
        title="" if header.sign == EXTEND else _title(header),
        description=tuple(paragraph for each in headers for paragraph in _prose(context, each)),
        you=scope.you if "you" in stated else "",
        players=players,
        mission=default.text.partition(":")[2].strip() if default else layer.mission,
        fields=_by_id((*layer.fields, *overrides)),
    )


def _player_range(scope: Scope, line: syntax.Property) -> tuple[int, int] | None:
    found = re.fullmatch(
        r"([0-9]{1,3})(?:\s+to\s+([0-9]{1,3}))?", line.text.partition(":")[2].strip()
    )
    if found and 1 <= int(found[1]) <= int(found[2] or found[1]) <= g.MOST_PLAYERS:
        return int(found[1]), int(found[2] or found[1])
    message = f"`players` takes a range within 1 to {g.MOST_PLAYERS}."
    scope.report.error("type", line.span, message, "Write something like `players: 2 to 5`.")
    return None


def _with_formula(scope: Scope, field: g.Field, line: syntax.Line, kind: str | None) -> g.Field:
    if not isinstance(line, syntax.ValueField):
        return field
    context = Context(scope, field.id, this=kind)
    return replace(
        field, initial=expressions.checked(context, line.value, field.type, single=True).value
    )


def _kinds(found: Declarations) -> Iterator[g.Kind]:
    scope = found.scope
    contexts: dict[str, Context] = {}
    for kind, line, declared in found.kinds:
        context = contexts.setdefault(kind, Context(scope, f"kind:{kind}@{scope.layer}", this=kind))
        yield g.Kind(
            line.span,
            kind,
            tuple(_with_formula(scope, field, each, kind) for field, each in declared),
            scope.parents.get(kind, ""),
            behaviours.behaviour(context, line.body),
            any(isinstance(each, syntax.OwnBack) for each in line.body),
            _prose(context, line),
        )


def _stories(found: Declarations, reuse: Reuse, only: Files) -> Iterator[g.Story]:
    scope = found.scope
    for key, line, stands_alone in found.stories:
        if not _is_in(line, only):
            continue
        name = key or line.name.text
        work = partial(lower_story, scope, story_id=name, stands_alone=stands_alone)
        if stands_alone:
            story = reuse.lone_story(scope, line, name, work)
        else:
            story = reuse.lowered(scope, line, name, g.Story, work)
        yield from (story,) if key else ()


def _cards(found: Declarations, reuse: Reuse, only: Files) -> Iterator[g.Card]:
    scope = found.scope

    def card(key: str, kind: str, line: syntax.Card | syntax.CardExtension, title: str) -> g.Card:
        is_new = isinstance(line, syntax.Card)
        context = Context(scope, f"card:{key}" + ("" if is_new else f"@{scope.layer}"), this=kind)
        stated = properties.of_kind(scope, line, line.name, kind, complete=is_new)
        behaviour = behaviours.behaviour(context, line.body)
        return g.Card(line.span, key, kind, title, stated, _prose(context, line), behaviour)

    for key, kind, line in found.cards:
        if scope.has_rules and {"player", "story", "chapter"} & set(scope.lineage(kind)):
            message = f"The game itself makes each {line.kind.text}; none is a card."
            scope.report.error("type", line.kind.span, message, "Use a kind of your own.")
        elif kind and _is_in(line, only):
            work = partial(card, key or line.name.text, kind, title=_title(line))
            made = reuse.lowered(scope, line, key or line.name.text, g.Card, work)
            yield from (made,) if key else ()
    for change in found.lines(syntax.CardExtension):
        name = change.name
        if name.text not in scope.cards:
            message = f"No card is called `{name.text}`."
            scope.report.unknown_thing("card", name, message, scope.cards, "Declare it first.")
        elif scope.absent.get(scope.cards[name.text][0]) == REMOVED:
            message, fix = f"`{name.text}` {REMOVED}.", "Remove this change, or keep the card."
            scope.report.error("type", name.span, message, fix)
        elif scope.cards[name.text][1] and scope.declare("change to", name.text, name.span):
            yield card(*scope.cards[name.text], change, "")


def _phrase_context(scope: Scope, owner: str, signature: g.Signature) -> Context:
    context = Context(scope, owner)
    context.locals |= {each.name: each.type for each in signature.parameters}
    return context


def _procedure(
    scope: Scope, procedure: g.Procedure, line: syntax.Action | syntax.Definition
) -> g.Procedure:
    owner = f"{procedure.id}@{scope.layer}" if line.replaces else procedure.id
    context = _phrase_context(scope, owner, procedure.signature)
    context.procedure, context.replaces = procedure, bool(line.replaces)
    required = [each for each in line.body if isinstance(each, syntax.Require)]
    holes = procedure.signature
    requirements = tuple(
        _requirement(_phrase_context(scope, "require", holes), d) for d in required
    )
    taught = tuple(lessons(scope, owner, line, bool(procedure.rule)))
    procedure = replace(procedure, requirements=requirements, lessons=taught)
    faults = scope.report.faults
    lines = [each for each in line.body if not isinstance(each, syntax.Require | syntax.Teach)]
    if isinstance(line, syntax.Definition) and line.value is not None:
        lines = [*lines, syntax.Answer(line.span, line.value)]
    body = statements.routine_body(context, lines)
    if procedure.result and faults == scope.report.faults and not exits.always_answers(body):
        message = f"This can finish without answering with {types.described(procedure.result)}."
        scope.report.error("type", line.span, message, "End every way through it with `answer …`.")
    context.locals[g.THIS] = types.thing("")  # In `says` alone: the card that prints the phrase.
    return replace(procedure, body=body, says=behaviours.says(context, line.body))


def _moment(scope: Scope, moment: g.Moment, line: syntax.Moment) -> g.Moment:
    context = _phrase_context(scope, moment.id, moment.signature)
    return replace(moment, says=behaviours.says(context, line.body))


def _rule(scope: Scope, rule: str, line: syntax.Rule) -> g.Rule:
    context = Context(scope, f"rule:{rule}")
    behaviour = behaviours.behaviour(context, line.body)
    taught = tuple(lessons(scope, context.owner, line, True))
    return g.Rule(line.span, rule, _title(line), _prose(context, line), behaviour, taught)


def _boards(found: Declarations) -> Iterator[g.Board]:
    scope = found.scope
    for board in found.lines(syntax.Board):
        kind = scope.kinds.get(board.kind.text)
        if kind is None:
            continue
        borders = []
        for line in board.body:
            for end in line.ends if isinstance(line, syntax.Border) else ():
                assert isinstance(line, syntax.Border)
                pair = [
                    properties.value(scope, (each,), types.thing(kind), "board")
                    for each in (line.start, end)
                ]
                places = [place.id for place in pair if isinstance(place, g.Named)]
                between = " and ".join(sorted(places))
                if len(places) == 2 and scope.declare("border between", between, end.span):
                    crossing: Any = line.sign or "open"
                    borders.append(g.Border(end.span, places[0], places[1], crossing))
        source = properties.stated(scope, board.body).get("source")
        provenance = source.text.partition(":")[2].strip() if source else ""
        yield g.Board(board.span, kind, tuple(borders), provenance)


def _requirements(found: Declarations) -> Iterator[g.Requirement]:
    lines = [("", line) for line in found.lines(syntax.Require)]
    for kind, declaration, _ in found.kinds if found.scope.has_rules else ():
        lines += [(kind, line) for line in declaration.body if isinstance(line, syntax.Require)]
    for kind, line in lines:
        yield _requirement(Context(found.scope, "require", this=kind or None), line, kind)


def _requirement(context: Context, line: syntax.Require, kind: str = "") -> g.Requirement:
    condition = expressions.lower(context, line.condition, types.FLAG)
    plain = f"The rules require that {context.scope.report.wording(line.condition)}."
    words = behaviours.says(context, line.body) or g.Text(plain, (plain,))
    return g.Requirement(line.span, condition, words, kind)


def _changes(found: Declarations) -> Iterator[g.Change]:
    context = Context(found.scope, "between", this="story")
    for line in (each for block in found.lines(syntax.Between) for each in block.body):
        if isinstance(line, syntax.Change) and line.bounds is not None:
            subject = expressions.lower(context, line.subject, types.NUMBER)
            yield g.Change(line.span, subject, *fields.bounds(found.scope, line.bounds))
        elif isinstance(line, syntax.Change):
            yield g.Change(line.span, expressions.infer(context, line.subject).value)


def _tests(found: Declarations, reuse: Reuse, only: Files) -> Iterator[g.Test]:
    scope = found.scope
    for line in found.lines(syntax.Test):
        if scope.declare("test", line.title.text, line.title.span) and _is_in(line, only):
            yield reuse.lowered(scope, line, "", g.Test, partial(_test, scope))


def _test(scope: Scope, line: syntax.Test) -> g.Test:
    context = Context(scope, f"{scope.layer}/{line.title.text}")
    context.in_test = True
    covers = (rule_statements.rule_id(context, name) for name in line.covers or ())
    return g.Test(
        line.span,
        context.owner,
        line.title.text,
        statements.routine_body(context, line.body),
        tuple(rule for rule in covers if rule),
        tuple(map(properties.free, properties.stated(scope, line.body).values())),
    )
