"""`unreachable-chapter`: no play enters a chapter."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_compiler.analysis.exploration import Exploration
from questdeck_compiler.analysis.messages import (
    chapter_name,
)
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk


def unreachable_chapters(seen: Exploration) -> Iterator[Diagnostic]:
    flow = seen.flow
    if len(seen.entered) == len(flow.story.chapters):
        return
    jumps = [node for node in walk(flow.story.chapters) if isinstance(node, g.Goto | g.End)]
    mentioned = {node.chapter for node in jumps if isinstance(node, g.Goto)}
    epilogues = {node.epilogue for node in jumps if isinstance(node, g.End)}
    waited_for = {node.chapter for node in jumps if isinstance(node, g.Goto) and node.gate}
    for index, chapter in enumerate(flow.story.chapters):
        # A search cut short still proves it of a chapter that no chain of jumps leads to.
        if index in seen.entered or (index in flow.depth and not seen.complete):
            continue
        jump = f"`goto {chapter.label}`"
        if chapter.label in mentioned:
            reason = f"every {jump} is itself out of reach"
            if chapter.label in waited_for:
                reason += ", or waits for something that cannot happen"
            suggestion = f"Look at the conditions on the way to {jump}, or remove the chapter."
        elif chapter.label in epilogues:
            reason = "every ending with this epilogue is out of reach, or waits for it in vain"
            suggestion = "Look at the conditions on the way to that ending, or remove the chapter."
        else:
            reason = "no `goto` leads to it"
            suggestion = f"Add {jump} where the story should lead here, or remove the chapter."
        yield Diagnostic.warning(
            "unreachable-chapter",
            Span(*chapter.origin),
            f"No player ever reaches chapter {chapter_name(chapter)}: {reason}.",
            suggestion,
        )
