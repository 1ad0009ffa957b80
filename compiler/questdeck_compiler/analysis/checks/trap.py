"""`trap`: play can enter a loop that no choice or roll ever leaves."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_compiler.analysis.exploration import Exploration, Trap
from questdeck_compiler.analysis.flow import Ask, Enter, Flow, Fork
from questdeck_compiler.analysis.messages import (
    chapter_name,
    missing_witness,
    when,
)
from questdeck_compiler.analysis.witnesses import Witnesses
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.text import listed

LOOSEN_THE_GOAL = "Loosen the goal, or add a `when` block to the story that brings it about."


def traps(seen: Exploration, replayer: Witnesses) -> Iterator[Diagnostic]:
    for trap in seen.traps:
        loop = [seen.flow.steps[index] for index in sorted(trap.loop)]
        chapters = [step.chapter for step in loop if isinstance(step, Enter)]
        if len(chapters) == 1:
            place = f"chapter {chapter_name(chapters[0])}"
        else:
            place = f"chapters {listed([f'`{chapter.label}`' for chapter in chapters])}"
        evidence = replayer.evidence(trap)
        if trap.waits_for:
            yield Diagnostic.error(
                "trap",
                Span(*chapters[0].origin),
                f"A player can be left waiting for ever after {place}: by then nothing can make"
                f" `{trap.waits_for}` come true.",
                LOOSEN_THE_GOAL,
                evidence.witness,
            )
            continue
        locks = _locks(seen.flow, trap)
        yield Diagnostic.error(
            "trap",
            Span(*chapters[0].origin),
            f"A player can be caught in {place} for ever{when(seen.flow, evidence.values, locks)}:"
            f" no choice or roll leads out of the loop.{missing_witness(evidence)}",
            "Add a way out: an `end`, or a `goto` to a chapter outside the loop."
            + (" If it has one, loosen its condition." if locks else ""),
            evidence.witness,
        )


def _locks(flow: Flow, trap: Trap) -> list[str]:
    """The variables that the conditions in the loop's chapters read."""
    steps = [index for index in sorted(trap.loop) if isinstance(flow.steps[index], Enter)]
    visited: set[int] = set()
    names: dict[str, None] = {}
    for index in steps:  # grows as it goes
        step = flow.steps[index]
        if isinstance(step, Ask | Fork):
            names.update(dict.fromkeys(step.inputs.reads))
        for target in step.exits:
            if target not in visited and not isinstance(flow.steps[target], Enter):
                visited.add(target)
                steps.append(target)
    return list(names)
