"""Shows a game's log: who chose what, and which rule or card did each thing."""

from __future__ import annotations

from collections.abc import Iterable

from questdeck_runtime.vm.narration import Entry
from questdeck_runtime.vm.state import State
from questdeck_workbench.console.screen import Screen, Style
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
                self._line(f"{seat_name(state, entry.seat or 0)} chose: {entry.text}", "", "strong")
            elif entry.kind == "roll":
                self._line(f"Rolled {entry.text}", "", "warning", "  ")
            else:
                self._line(entry.text, entry.cause, "plain", "  ")

    def pause(self) -> None:
        """End the run of lines with an empty one."""
        if not self._spaced:
            self._screen.line()
        self._spaced, self._cause = True, ""

    def _line(self, text: str, cause: str, style: Style, indent: str = "") -> None:
        from wcwidth import wrap

        screen = self._screen
        width = max(screen.width - len(indent), 10)
        lines = wrap(screen.paint(text.replace("\n", " ")), width) or [""]
        credit = f" [{cause}]" if cause not in ("", self._cause) else ""
        if credit and screen.width_of(lines[-1] + credit) > width:
            lines.append("")
            credit = credit.lstrip()
        for line in lines[:-1]:
            screen.line(indent, screen.paint(line, style))
        screen.line(
            indent, screen.paint(lines[-1], style), credit and screen.paint(credit, "faint")
        )
        self._cause, self._spaced = cause, False
