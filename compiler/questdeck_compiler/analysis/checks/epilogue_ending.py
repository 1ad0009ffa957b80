"""`epilogue-ending`: an epilogue that finishes with another ending than its story had."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from questdeck_compiler.analysis.blocks import block_owners
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g


def epilogue_endings(story: g.Story, blocks: Sequence[g.Block]) -> Iterator[Diagnostic]:
    chapters = {chapter.label: chapter.body for chapter in story.chapters}
    firsts: dict[tuple[str, g.Ending], g.End] = {}
    for block in blocks:
        for line in block:
            if type(line) is g.End and line.epilogue in chapters:
                firsts.setdefault((line.epilogue or "", line.ending), line)
    told: set[g.Origin] = set()
    for (label, ending), first in firsts.items():
        lasts = list(_endings(label, chapters))
        agrees = any(last.ending == ending for last, _ in lasts)
        for last, is_guarded in lasts:
            # An epilogue that serves two endings tells them apart with a condition.
            if last.ending == ending or (agrees and is_guarded) or last.origin in told:
                continue
            told.add(last.origin)
            fix = f"Write `end {ending}` here."
            if (label, last.ending) in firsts:
                fix = "Give each ending an epilogue of its own, or choose between them with `if`."
            yield Diagnostic.warning(
                "epilogue-ending",
                Span(*last.origin),
                f"This epilogue finishes with `end {last.ending}`, but its story has already"
                f" finished with `end {ending}`, on line {first.origin[1]}.",
                fix,
            )


def _endings(label: str, chapters: Mapping[str, g.Block]) -> Iterator[tuple[g.End, bool]]:
    """Each `end` that the chapter leads to, and whether a condition stands on the way."""
    seen = {label}
    pending = [(chapters[label], False)]
    for block, is_guarded in pending:  # grows as it goes
        for line in block:
            if type(line) is g.End:
                yield line, is_guarded
            elif type(line) is g.Goto and line.chapter not in seen:
                seen.add(line.chapter)
                pending.append((chapters[line.chapter], is_guarded))
            is_guarded = is_guarded or type(line) is g.If
            for owner in block_owners(line):
                has_test = type(owner) is g.Option and owner.condition is not None
                pending.append((owner.body, is_guarded or has_test))
