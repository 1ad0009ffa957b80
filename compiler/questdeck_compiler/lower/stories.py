"""Lowers a story: its variables, its chapters, and what it says about itself."""

from __future__ import annotations

from msgspec.structs import replace

from questdeck_compiler.lower import behaviours, claims, fields, properties, statements, texts
from questdeck_compiler.lower.context import Context, StoryNames
from questdeck_compiler.lower.scope import Scope
from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Span
from questdeck_runtime.graph import nodes as g


def lower_story(scope: Scope, line: syntax.Story, story_id: str, stands_alone: bool) -> g.Story:
    report = scope.report
    faults = report.faults
    names = StoryNames(story_id, line.title.text if line.title else line.name.text, {}, {})
    _declare(scope, line, names)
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
    return g.Story(
        line.span,
        story_id,
        names.title,
        tuple(names.variables.values()),
        tuple(chapters),
        stated(line, "story"),
        tuple(texts.paragraphs(whole, line.body, whole.owner)),
        stands_alone,
        behaviours.behaviour(whole, line.body),
        faulty=report.faults > faults or _has_syntax_fault(scope, line),
        claims=tuple(claimed),
    )


def _declare(scope: Scope, line: syntax.Story, names: StoryNames) -> None:
    for each in line.body:
        if isinstance(each, syntax.Chapter):
            label = each.name.text
            if names.chapters.setdefault(label, each.span) is not each.span:
                scope.report.duplicate(each.name.span, f"Chapter `{label}`", names.chapters[label])
            continue
        for field in fields.declared(scope, each):
            if field.name in names.variables:
                first = names.variables[field.name].origin
                scope.report.duplicate(Span(*field.origin), f"The variable `{field.name}`", first)
            else:
                names.variables[field.name] = replace(field, id=f"{names.id}/{field.name}")


def _has_syntax_fault(scope: Scope, line: syntax.Line) -> bool:
    last = line
    while last.body:
        last = last.body[-1]
    faulty = scope.report.broken_lines.get(line.span.file, ())
    return any(line.span.line <= number <= last.span.line for number in faulty)
