"""`unknown`: the analysis reached a limit, or could not settle a suspected fault."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_compiler.analysis.exploration import Exploration, Fault, Trap
from questdeck_compiler.analysis.flow import Ask, Enter, FallOff, Fork
from questdeck_compiler.analysis.messages import chapter_name
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.text import counted

_MOST_PLACES = 5
_LOOSEN = "Loosen those conditions, or make them easier to meet earlier in the story."
_MORE_EFFORT = (
    "Or allow more time and memory: `questdeck check --effort 10`, or `effort: 10` in"
    " questdeck.yaml, makes the limits ten times the usual."
)


def undecided(seen: Exploration) -> Iterator[Diagnostic]:
    story, places = seen.flow.story, [*(_fault(seen, f) for f in seen.doubts), *_exits(seen)]
    if not story.stands_alone:
        for origin, what, suggestion in places:
            yield Diagnostic.warning(
                "unknown",
                Span(*origin),
                f"It is undecided whether a player can {what}. That depends on the rest of the"
                " game: nothing rules it out, but no play was found that shows it.",
                suggestion,
            )
    if not seen.complete:
        yield Diagnostic.warning(
            "unknown",
            Span(*story.origin),
            f"The story `{story.id}` is too big to check in full, because {seen.limit}. The faults"
            " reported are real. It is undecided whether there are other dead ends, empty choices"
            " or traps, or other chapters, options or blocks that no player reaches.",
            "Narrow the range of its counters, roll smaller dice, or test fewer flags long after"
            f" they are set. {_MORE_EFFORT}",
        )
    elif story.stands_alone and places:
        # Conditions come first, since the faults that lie behind them wait for their answers.
        places.sort(key=lambda place: (place[2] != _LOOSEN, place[0]))
        named = list(dict.fromkeys(f"{what} (line {origin[1]})" for origin, what, _ in places))
        more = len(named[_MOST_PLACES:])
        yield Diagnostic.warning(
            "unknown",
            Span(*story.origin),
            f"The story `{story.id}` is too big to check in full. The faults reported are real."
            f" It is undecided whether a player can {'; or '.join(named[:_MOST_PLACES])}."
            + f" The same goes for {counted(more, 'other place')}."
            * bool(more),
            f"{places[0][2]} {_MORE_EFFORT}",
        )


def _fault(seen: Exploration, fault: Fault) -> tuple[g.Origin, str, str]:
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
    return origin, what, suggestion


def _exits(seen: Exploration) -> Iterator[tuple[g.Origin, str, str]]:
    for index, position in seen.open_exits:
        step = seen.flow.steps[index]
        if isinstance(step, Ask):
            option = step.choice.options[position]
            yield option.origin, f'be offered "{option.text.source}"', _LOOSEN
        elif isinstance(step, Fork) and (branch := step.branches[position]):
            yield branch.origin, "get into a block", _LOOSEN
        elif isinstance(step, Fork):
            yield step.statement.origin, "get past a condition without running its block", _LOOSEN
