"""`unknown`: the analysis reached a limit, or could not settle a suspected fault."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_compiler.analysis.exploration import Exploration, Fault, Trap
from questdeck_compiler.analysis.flow import Ask, Enter, FallOff
from questdeck_compiler.analysis.messages import chapter_name
from questdeck_dsl.diagnostics import Diagnostic, Span


def undecided(seen: Exploration) -> Iterator[Diagnostic]:
    yield from (_doubt(seen, fault) for fault in seen.doubts)
    if seen.complete:
        return
    story = seen.flow.story
    yield Diagnostic.warning(
        "unknown",
        Span(*story.origin),
        f"The story `{story.id}` is too big to check in full, because {seen.limit}. The faults"
        " reported are real. It is undecided whether there are other dead ends, empty choices or"
        " traps, or other chapters, options or blocks that no player reaches.",
        "Narrow the range of its counters, roll smaller dice, or test fewer flags long after they"
        " are set. Or allow more time and memory: `questdeck check --effort 10`, or `effort: 10`"
        " in questdeck.yaml, makes the limits ten times the usual.",
    )


def _doubt(seen: Exploration, fault: Fault) -> Diagnostic:
    step = seen.flow.steps[fault.step]
    if isinstance(step, Ask):
        origin, what = step.choice.origin, "reach this choice with no option on offer"
        suggestion = "Add an option without an `if`."
    else:
        assert isinstance(step, Enter | FallOff)
        origin, name = step.chapter.origin, chapter_name(step.chapter)
        what = f"reach the end of chapter {name} with nowhere to go"
        suggestion = "Finish every way through the chapter with `goto` or `end`, using `else`."
        if isinstance(fault, Trap):
            what = f"be caught for ever in or after chapter {name}"
            suggestion = "Add a way out that needs no condition."
    return Diagnostic.warning(
        "unknown",
        Span(*origin),
        f"It is undecided whether a player can {what}. That depends on the rest of the game:"
        " nothing rules it out, but no play was found that shows it.",
        suggestion,
    )
