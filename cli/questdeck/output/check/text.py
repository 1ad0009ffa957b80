"""The text output of `check`: each fault with its source line and its fix, then a summary."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from questdeck.output.check.advice import assumptions, replay_command
from questdeck_compiler.diagnostics import Diagnostic
from questdeck_runtime.text import counted
from questdeck_workbench.console.screen import Screen

if TYPE_CHECKING:
    from questdeck_compiler.check.report import Covered, Report

# A source line may be a whole paragraph. Show this many characters before and after the column.
_KEPT_BEFORE = 60
_KEPT_AFTER = 100
_KINDS = ("chapter", "option", "branch", "ending", "card", "trigger", "victory")
_VERDICTS = ("shown", "impossible", "undecided")
_HEADINGS = {
    "impossible": "No play can reach:",
    "undecided": "Undecided, as no play was found for:",
}


def show(report: Report) -> None:
    screen = Screen(sys.stdout)
    show_diagnostics(screen, report.diagnostics)
    _show_coverage(screen, report.coverage)
    show_summary(screen, report)


def _show_coverage(screen: Screen, rows: Sequence[Covered]) -> None:
    """The parts that no play shows, and then the count of each verdict."""
    for verdict, heading in _HEADINGS.items():
        if chosen := [row for row in rows if row.verdict == verdict]:
            screen.say(heading, "strong")
            for row in chosen:
                screen.line(
                    screen.paint(
                        f"  {row.file}:{row.line}: {row.source_line.strip()[:_KEPT_AFTER]}"
                    )
                )
            screen.line()
    counts = Counter((row.kind, str(row.verdict)) for row in rows)
    kinds = [kind for kind in _KINDS if any(row.kind == kind for row in rows)]
    if kinds:
        screen.line(screen.paint(" " * 8 + "".join(f"{each:>12}" for each in _VERDICTS), "strong"))
        for kind in kinds:
            screen.line(f"{kind:<8}", *(f"{counts[kind, each]:>12,}" for each in _VERDICTS))
        screen.line()


def show_diagnostics(screen: Screen, diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        screen.line(
            screen.paint(f"{diagnostic.severity}[{diagnostic.code}]", diagnostic.severity),
            screen.paint(f": {diagnostic.message}", "strong"),
        )
        _show_source(screen, diagnostic)
        if diagnostic.suggestion:
            screen.say(diagnostic.suggestion)
        if command := replay_command(diagnostic):
            screen.line("To see it happen: ", screen.paint(command, "accent"))
        if assumed := assumptions(diagnostic):
            screen.say(assumed)
        screen.line()


def show_summary(screen: Screen, report: Report) -> None:
    errors, warnings = report.count("error"), report.count("warning")
    checked = f"Checked {counted(report.files, 'file')}"
    silenced = f" ({report.silenced:,} silenced)" if report.silenced else ""
    if report.diagnostics:
        counts = ((errors, "error"), (warnings, "warning"))
        found = " and ".join(counted(count, noun) for count, noun in counts if count)
        screen.say(f"{checked}: {found}{silenced}.", "error" if errors else "warning")
        screen.say(f"To learn more: questdeck explain {report.diagnostics[0].code}", "faint")
    elif report.guesses:
        screen.say(f"{checked}: nothing found{silenced}.", "warning")
    else:
        screen.say(f"{checked}: no faults{silenced}.", "good")
    if report.guesses:
        guesses = "1 guess" if report.guesses == 1 else f"{report.guesses:,} guesses"
        screen.say(f"That rests on {guesses}, which `import` marks with `# a guess`.", "warning")
    if report.has_coverage or report.decided < report.parts:
        share = 1000 * report.decided // report.parts / 10 if report.parts else 100
        screen.say(
            f"Decided {report.decided:,} of {counted(report.parts, 'part')} ({share:g}%)."
            + ("" if report.has_coverage else " `--coverage` plays for longer.")
        )
    if report.elsewhere:
        screen.say(
            f"The project's other files have {counted(report.elsewhere, 'fault')} not shown here. "
            "Check its folder to see everything."
        )
    if report.windows_1252:
        screen.say(
            f"Read as Windows-1252, not UTF-8: {', '.join(report.windows_1252)}. "
            "If any letters look wrong, save as UTF-8."
        )


def _show_source(screen: Screen, diagnostic: Diagnostic) -> None:
    before, cause, after = _excerpt(diagnostic)
    number = f" {diagnostic.line} "
    margin = " " * len(number)
    bar = screen.paint("|", "accent")
    place = f" {diagnostic.file}:{diagnostic.line}:{diagnostic.column}"
    carets = "^" * max(screen.width_of(cause), 1)
    screen.line(margin[1:], screen.paint("-->", "accent"), screen.paint(place))
    screen.line(margin, bar)
    screen.line(
        screen.paint(number, "accent"), bar, screen.paint(f" {before}{cause}{after}").rstrip()
    )
    screen.line(
        margin, bar, " " * (screen.width_of(before) + 1), screen.paint(carets, diagnostic.severity)
    )


def _excerpt(diagnostic: Diagnostic) -> tuple[str, str, str]:
    """The line in three parts: before the cause, the cause, and after it."""
    line, start = diagnostic.source_line, diagnostic.column - 1
    first, last = max(start - _KEPT_BEFORE, 0), start + _KEPT_AFTER
    end = min(diagnostic.end_column - 1, last)
    before = ("..." if first else "") + line[first:start]
    after = line[end:last] + ("..." if len(line) > last else "")
    return before, line[start:end], after
