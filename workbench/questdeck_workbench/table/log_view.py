"""The end of a game's log, as one viewer may read it."""

from __future__ import annotations

from questdeck_runtime.session.session import Session
from questdeck_runtime.vm.narration import picture_in
from questdeck_runtime.vm.state import Log
from questdeck_workbench.presentation import answered, question
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.content import Content
from questdeck_workbench.table.seat_view import SeatView, Viewer


class LogView:
    """For one game. It words each line once, since every window asks again after every step."""

    def __init__(self, content: Content, viewer: Viewer) -> None:
        self.content, self.viewer = content, viewer
        self._stories = {story.title or story.id for story in content.graph.stories}
        self._worded: dict[int, tuple[Log, m.Line]] = {}  # by the `id` of an entry, which it holds

    def lines(self, game: Session, seen: SeatView, most: int) -> tuple[list[m.Line], int]:
        """The last `most`, and how many come before them."""
        lines: list[m.Line] = []
        log, step, records = game.state.log, game.position, game.records
        total = (log[1] if log else 0) + sum(1 for each in records if each.description)
        before, self._worded = self._worded, {}
        while len(lines) < min(most, total):
            if log is not None and (step == 0 or log[1] > records[step - 1].log_length):
                worded = before.get(id(log)) or (log, self._line(game, seen, step, log))
                self._worded[id(log)] = worded
                lines.append(worded[1])
                log = log[0]
            else:
                if said := records[step - 1].description:
                    lines.append(m.Line(step, "designer", seen.read(said)))
                step -= 1
        return lines[::-1], total - len(lines)

    def _line(self, game: Session, seen: SeatView, step: int, log: Log) -> m.Line:
        assert log is not None
        _, _, kind, words, cause, seat = log
        line = m.Line(step, kind, seen.read(words), seen.read(cause), seat)
        line.runs = self.content.runs(seen.read_runs(words))
        line.picture = self.content.picture(picture_in(words), line.cause)
        line.is_story = line.cause in self._stories
        if kind == "choice" and (record := answered(game, step, seat)):
            line.question = question(game.state, record, is_own=seen.sees_all or seat == seen.seat)
        return line
