"""All that a check needs of a story that stands alone, which is far less than the story."""

from __future__ import annotations

from msgspec import Struct
from msgspec.structs import replace

from questdeck_compiler.analysis.blocks import blocks_of
from questdeck_compiler.analysis.checks.unset_flag import unset_flags
from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.cache.shelf import Form
from questdeck_compiler.check.findings import lone_findings
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk


class Summary(Struct, frozen=True, array_like=True):
    id: str
    title: str
    first: g.Origin
    last: g.Origin  # Silencers are judged by the story that they stand in.
    findings: tuple[Diagnostic, ...]


SUMMARY = Form(Summary)


def is_enough_for(story: g.Story) -> bool:
    """Whether an unset flag is reported depends on the other findings, and claims come last."""
    unset = unset_flags(story, blocks_of(story), g.Graph(story.id, ()), ())
    return not story.claims and not any(unset)


def summarise(story: g.Story, limits: Limits) -> Summary:
    ending = walk(replace(story, chapters=story.chapters[-1:]))
    last = max(getattr(node, "origin", story.origin) for node in ending)
    return Summary(story.id, story.title, story.origin, last, tuple(lone_findings(story, limits)))


def stand_in(summary: Summary) -> g.Story:
    """An empty story on the same lines."""
    end = g.Chapter(summary.last, summary.id, "", "", ())
    return g.Story(summary.first, summary.id, summary.title, (), (end,))
