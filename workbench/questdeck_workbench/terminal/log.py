"""Shows a game's log: who chose what, and which rule or card did each thing."""

from __future__ import annotations

from bisect import bisect_right

from questdeck_runtime.session.session import Session
from questdeck_runtime.vm.markup import Run
from questdeck_workbench.console.screen import Screen, Style, Text
from questdeck_workbench.presentation import answered, is_bare, question, seat_name


class LogPrinter:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._cause = ""  # of the previous line; consecutive lines name their cause only once
        self._spaced = True

    def show(self, game: Session, reader: int | None, start: int) -> int:
        """From that line on. Returns how many lines there were."""
        state = game.state
        entries = state.read_log(reader, start)
        for at, entry in enumerate(entries, start):
            if entry.kind == "chapter":
                self.pause()
                self._line(entry.text, entry.cause, "accent")
            elif entry.kind == "choice":
                who = f"{seat_name(state, entry.seat or 0)} chose: "
                if asked := _question(game, at, entry.seat, reader):
                    self._line(asked, "", "faint")
                self._line(
                    (Run(who), *entry.runs) if entry.runs else who + entry.text, "", "strong"
                )
            elif entry.kind == "roll":
                self._line(f"Rolled {entry.text}", "", "warning", "  ")
            else:
                self._line(entry.runs or entry.text, entry.cause, "plain", "  ")
        return len(entries)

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


def _question(game: Session, line: int, seat: int | None, reader: int | None) -> str:
    """For an answer that is a mere name, unless the reader has only just been asked it."""
    step = bisect_right(game.records, line, key=lambda each: each.log_length)
    record = answered(game, step, seat)
    is_fresh = step == game.position and seat in game.people
    if record is None or record.site is None or not is_bare(record.site) or is_fresh:
        return ""
    return question(game.state, record, is_own=seat == reader)
