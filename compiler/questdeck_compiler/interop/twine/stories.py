"""A whole imported story: its header, its variables and its chapters."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from questdeck_compiler.check.findings import all_findings
from questdeck_compiler.interop.quest_text import quoted
from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine.chapters import Chapter
from questdeck_compiler.interop.twine.choices import Offer, indented, options
from questdeck_compiler.interop.twine.drafts import Draft
from questdeck_compiler.interop.twine.pages import TwineStory
from questdeck_compiler.interop.twine.prose import literal
from questdeck_compiler.interop.twine.variables import Variables
from questdeck_compiler.lower.compilation import compile_project
from questdeck_compiler.project.discovery import Project
from questdeck_dsl.source import SourceFile
from questdeck_runtime.graph.nodes import ENDINGS

_ENDING_TAGS = {tag: tag if tag in ENDINGS else "ended" for tag in ("end", "ending", *ENDINGS)}
_NEVER_PLAYED = ("unreachable-chapter", "dead-option", "dead-branch", "trap")


def story(book: TwineStory, header: str) -> tuple[list[str], Draft]:
    """Twine's numbers are unbounded. If our bounds may make a part dead, they go untracked."""
    draft = Draft(book, Variables(book))
    lines, capped = _lines(draft, header), frozenset(draft.variables.capped)
    if capped and (found := _findings(lines)) and _meets_a_bound(lines, draft):
        loose = Draft(book, Variables(book, capped))
        loose_lines = _lines(loose, header)
        if found - _findings(loose_lines):
            return loose_lines, loose
    return lines, draft


def _lines(draft: Draft, header: str) -> list[str]:
    book, body = draft.book, list[str]()
    for label, title, lines in _chapters(draft):
        body += ["", f"chapter {label}" + f" {quoted(title)}" * bool(title), *indented(lines)]
    notes = []
    for note in book.notes:
        notes += draft.comment(note.at, "It is not played, and is kept as a comment.")
    for code in book.code:
        notes += draft.comment(code.at, "It is kept as a comment. What it may do is left open.")
    story = [header, *indented([*draft.declarations(), *body])]
    return [line.rstrip() for line in (*story, *([""] if notes else []), *notes)]


def _chapters(draft: Draft) -> Iterator[tuple[str, str, list[str]]]:
    book = draft.book
    if not all(map(p.is_blank, book.setup)):
        yield (
            draft.new_label("setup"),
            "",
            Chapter(draft).setup(book.setup, draft.labels[book.start]),
        )
    for name in sorted(book.pages, key=lambda each: each != book.start):
        page = book.pages[name]
        tags = page.passage.tags
        ending = next((_ENDING_TAGS[tag] for tag in tags if tag in _ENDING_TAGS), None)
        stated = [f"tags: {quoted(' '.join(tags))}"] if tags else []
        yield draft.labels[name], name, stated + Chapter(draft, name).lines(page.pieces, ending)
    for name in draft.missing:
        yield draft.labels[name], name, ["# Twine has no passage of this name.", "end ended"]
    if draft.anywhere:
        offers = [
            Offer(literal(name), None, (f"goto {draft.labels[name]}",)) for name in book.pages
        ]
        reason = "# Some code works out where to go, so every passage is offered."
        yield draft.anywhere, "", [reason, *options(offers, draft)]


def _checked(lines: list[str]) -> list[tuple[str, str]]:
    """The code of each finding, and the line that it is about."""
    source = SourceFile("story.quest", "story.quest", "\n".join(lines))
    found = all_findings(compile_project(Project("story", Path(), (source,))))
    return [(each.code, lines[each.span.line - 1].strip()) for each in found]


def _findings(lines: list[str]) -> Counter[tuple[str, str]]:
    return Counter(each for each in _checked(lines) if each[0] in _NEVER_PLAYED)


def _meets_a_bound(lines: list[str], draft: Draft) -> bool:
    variables = draft.variables
    claims = [
        f"  never {draft.names[name]} == {bound}"
        for name in sorted(variables.capped)
        for bound in variables.bounds[name]
        if abs(bound) == variables.caps[name]
    ]
    found = _checked([lines[0], *claims, *lines[1:]])
    return any(code in ("false-claim", "unknown") for code, _ in found)
