"""`dead-end`: play can reach the end of a chapter without `goto` or `end`."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_compiler.analysis.exploration import Exploration
from questdeck_compiler.analysis.flow import FallOff
from questdeck_compiler.analysis.messages import (
    chapter_name,
    missing_witness,
    when,
)
from questdeck_compiler.analysis.witnesses import Witnesses
from questdeck_dsl.diagnostics import Diagnostic, Span


def dead_ends(seen: Exploration, replayer: Witnesses) -> Iterator[Diagnostic]:
    for fault in seen.dead_ends:
        step = seen.flow.steps[fault.step]
        assert isinstance(step, FallOff)
        evidence = replayer.evidence(fault)
        circumstances = when(seen.flow, evidence.tested, evidence.tested)
        yield Diagnostic.error(
            "dead-end",
            Span(*step.chapter.origin),
            f"A player can reach the end of chapter {chapter_name(step.chapter)} with nowhere to"
            f" go{circumstances}.{missing_witness(evidence)}",
            "Finish every way through the chapter with `goto` and a chapter, or with"
            " `end completed`, `end ended` or `end failed`.",
            evidence.witness,
        )
