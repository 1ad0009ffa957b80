"""The findings and extent of a story that stands alone, which load faster than the story."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from msgspec import Struct
from msgspec.structs import replace

from questdeck_compiler.analysis.blocks import blocks_of
from questdeck_compiler.analysis.checks.unset_flag import unset_flags
from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.cache.results import Codec
from questdeck_compiler.project.icons import WRITTEN_ICON
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk


class Summary(Struct, frozen=True, array_like=True):
    id: str
    title: str
    first: g.Origin
    last: g.Origin  # for finding the story that a silencer is in
    findings: tuple[Diagnostic, ...]


SUMMARY = Codec(Summary)
CheckStory = Callable[[g.Story, Limits], Iterable[Diagnostic]]


def is_enough_for(story: g.Story, source: str) -> bool:
    """False if `check` needs the story again at its end: for claims, unset flags or pictures."""
    if any(each.picture for each in story.chapters) or WRITTEN_ICON.search(source):
        return False
    unset = unset_flags(story, blocks_of(story), g.Graph(story.id, ()), ())
    return not story.claims and not any(unset)


def summarise(story: g.Story, findings: Iterable[Diagnostic]) -> Summary:
    ending = walk(replace(story, chapters=story.chapters[-1:]))
    last = max(getattr(node, "origin", story.origin) for node in ending)
    return Summary(story.id, story.title, story.origin, last, tuple(findings))


def empty_story(summary: Summary) -> g.Story:
    """It spans the same lines as the real story."""
    end = g.Chapter(summary.last, summary.id, "", "", ())
    return g.Story(summary.first, summary.id, summary.title, (), (end,))
