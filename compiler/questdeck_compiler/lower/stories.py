"""Lowers a story: its variables, its chapters, and what it says about itself."""

from __future__ import annotations

from msgspec.structs import replace

from questdeck_compiler import types
from questdeck_compiler.lower import (
    behaviours,
    claims,
    counts,
    fields,
    lone_values,
    properties,
    scenes,
    statements,
    texts,
)
from questdeck_compiler.lower.context import FAULTY, Context, StoryNames, Typed
from questdeck_compiler.lower.scope import Scope
from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g


def lower_story(scope: Scope, line: syntax.Story, story_id: str, stands_alone: bool) -> g.Story:
    report = scope.report
    faults = report.faults
    names = StoryNames(story_id, line)
    _declare(scope, names, stands_alone)
    if not names.chapters and not any(isinstance(each, syntax.Broken) for each in line.body):
        fix = "Indent a line such as `chapter 1` under it."
        report.error("syntax", line.span, f'The story "{names.title}" has no chapter.', fix)

    def context(owner: str) -> Context:
        return Context(scope, owner, this="story", story=names, core_only=stands_alone)

    def stated(each: syntax.Story | syntax.Chapter, kind: str) -> tuple[g.Property, ...]:
        if not stands_alone:
            return properties.of_kind(scope, each, each.name, kind)
        return tuple(map(properties.free, properties.stated(scope, each.body).values()))

    chapters = []
    claimed: list[g.Claim | g.OddsClaim] = []
    for each in line.body:
        if isinstance(each, syntax.Chapter):
            inside = context(f"{story_id}/{each.name.text}")
            inside.in_chapter = True
            body = statements.routine_body(inside, each.body)
            title, label = each.title.text if each.title else "", each.name.text
            chapter = g.Chapter(
                each.span, inside.owner, label, title, body, stated(each, "chapter")
            )
            chapters.append(chapter)
            claimed += claims.placed(inside, each)
        elif isinstance(each, syntax.Claim):
            claimed.append(claims.condition_claim(context(story_id), each))
        elif isinstance(each, syntax.OddsClaim):
            claimed.append(claims.odds_claim(context(story_id), each))
        elif isinstance(each, syntax.Broken) and stands_alone:
            inside = context(story_id)
            inside.in_chapter = True
            statements.routine_body(inside, each.body)
    whole = context(f"story:{story_id}")
    story = g.Story(
        line.span,
        story_id,
        names.title,
        tuple(names.variables.values()),
        tuple(chapters),
        stated(line, "story"),
        tuple(texts.paragraphs(whole, line.body, whole.owner)),
        stands_alone,
        behaviours.behaviour(whole, line.body),
        claims=tuple(dict.fromkeys(claimed)),  # A scene's are met at each use.
    )
    for scene in names.scenes.values():
        if scene.name.text not in names.played:
            _report_unused(context(story_id), scene)
    if stands_alone and names.builds_texts:
        lone_values.refuse_comparing_built_texts(whole, (*story.chapters, *story.claims))
    is_faulty = report.faults > faults or _has_syntax_fault(scope, line)
    return replace(counts.with_counts(story, names), faulty=is_faulty)


def _report_unused(context: Context, scene: syntax.Scene) -> None:
    story, name = context.story, scene.name.text
    assert story is not None
    added, context.in_chapter = dict(story.added), True
    scenes.look_for_faults(context, scene, lambda: statements.block(context, scene.body))
    story.added = added
    if not _has_syntax_fault(context.scope, story.line):
        fix = f"Write `play {name}` in a chapter, or `offer {name}` among its options."
        message = f"Nothing plays or offers the scene `{name}`."
        context.report.diagnostics.append(
            Diagnostic.warning("unused-scene", scene.span, message, fix)
        )


def _declare(scope: Scope, names: StoryNames, stands_alone: bool) -> None:
    report = scope.report
    values: dict[str, Span] = {}

    def is_new(what: str, name: str, span: Span, known: dict[str, Span]) -> bool:
        if known.setdefault(name, span) is not span:
            report.duplicate(span, f"{what} `{name}`", known[name])
        return known[name] is span

    for each in names.line.body:  # These come first, because bounds may name them.
        if type(each) is syntax.Constant:
            fields.check_variable_name(scope, each.name)
            if is_new("The constant", each.name.text, each.name.span, values):
                names.constants[each.name.text] = _constant(scope, each, names)
    scene_names: dict[str, Span] = {}
    for each in names.line.body:
        if type(each) is syntax.Chapter:
            label = each.name.text
            if names.chapters.setdefault(label, each.span) is not each.span:
                report.duplicate(each.name.span, f"Chapter `{label}`", names.chapters[label])
        elif type(each) is syntax.Scene:
            if is_new("The scene", each.name.text, each.name.span, scene_names):
                names.scenes[each.name.text] = each
            holes: dict[str, Span] = {}
            for hole in each.holes or ():
                is_new("The value", hole.name.text, hole.name.span, holes)
                names.words.update(fields.story_type(scope, hole.type, stands_alone).words)
        else:
            found = fields.declared(scope, each, names.constants)
            if type(each) is syntax.Variable:
                found = iter([fields.story_variable(scope, each, stands_alone)])
            for field in found:
                if is_new("The variable", field.name, Span(*field.origin), values):
                    names.variables[field.name] = replace(field, id=f"{names.id}/{field.name}")
                    names.words.update(field.type.words)


def _constant(scope: Scope, line: syntax.Constant, names: StoryNames) -> Typed:
    match value := line.value:
        case syntax.String():
            return Typed(g.Constant(value.text), types.TEXT)
        case syntax.Truth(sign=word) | syntax.Name(text="yes" | "no" as word):
            return Typed(g.Constant(word in ("true", "yes")), types.FLAG)
        case syntax.Name(text=word):
            if word not in names.constants:
                fix = "A constant is a whole number, a text in double quotes, `true` or `false`."
                message = f"No constant above this one is called `{word}`."
                scope.report.unknown(value.span, word, message, names.constants, fix)
            return names.constants.get(word, FAULTY)
    return Typed(g.Constant(properties.whole(value)), types.NUMBER)


def _has_syntax_fault(scope: Scope, line: syntax.Line) -> bool:
    last = line
    while last.body:
        last = last.body[-1]
    faulty = scope.report.broken_lines.get(line.span.file, ())
    return any(line.span.line <= number <= last.span.line for number in faulty)
