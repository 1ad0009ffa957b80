"""Shows a game's log: who chose what, and which rule or card did each thing."""

from __future__ import annotations

from collections.abc import Iterable

from questdeck_runtime.vm.markup import Run
from questdeck_runtime.vm.narration import Entry
from questdeck_runtime.vm.state import State
from questdeck_workbench.console.screen import Screen, Style, Text
from questdeck_workbench.presentation import seat_name


class LogPrinter:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._cause = ""  # of the previous line; consecutive lines name their cause only once
        self._spaced = True

    def show(self, state: State, entries: Iterable[Entry]) -> None:
        for entry in entries:
            if entry.kind == "chapter":
                self.pause()
                self._line(entry.text, entry.cause, "accent")
            elif entry.kind == "choice":
                who = f"{seat_name(state, entry.seat or 0)} chose: "
                self._line(
                    (Run(who), *entry.runs) if entry.runs else who + entry.text, "", "strong"
                )
            elif entry.kind == "roll":
                self._line(f"Rolled {entry.text}", "", "warning", "  ")
            else:
                self._line(entry.runs or entry.text, entry.cause, "plain", "  ")

    def pause(self) -> None:
        """End the run of lines with an empty one."""
        if not self._spaced:
            self._screen.line()
        self._spaced, self._cause = True, ""

    def _line(self, text: Text, cause: str, style: Style, indent: str = "") -> None:
        screen = self._screen
        width = max(screen.width - len(indent), 10)
        lines = list(screen.wrapped(text, style, width))
        credit = f" [{cause}]" if cause not in ("", self._cause) else ""
        if credit and screen.width_of(lines[-1][0] + credit) > width:
            lines.append(("", ""))
            credit = credit.lstrip()
        for _, painted in lines[:-1]:
            screen.line(indent, painted)
        screen.line(indent, lines[-1][1], credit and screen.paint(credit, "faint"))
        self._cause, self._spaced = cause, False
