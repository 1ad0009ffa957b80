"""A whole game at one terminal: people take their turns at it, and bots play in between."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from questdeck_compiler.load import real_paths
from questdeck_runtime.errors import RuleError
from questdeck_runtime.text import counted
from questdeck_runtime.vm.seat_view import has_secrets
from questdeck_runtime.vm.seats import table_description, winners
from questdeck_workbench.terminal.board import show_map
from questdeck_workbench.terminal.log import Chronicle, seat_name
from questdeck_workbench.terminal.loop import Loop
from questdeck_workbench.terminal.session import Sitting

# Home, erase the screen, erase the scrollback.
CLEAR = "\x1b[H\x1b[2J\x1b[3J"


class TableLoop(Loop):
    def __init__(self, sitting: Sitting) -> None:
        super().__init__(sitting)
        people = self._game.people
        self._secretive = len(people) > 1 and has_secrets(self._game.state.machine)
        self._chronicle = Chronicle(self._screen)
        # How much of the log has been shown: to each person, or to the room (None).
        self._shown: dict[int | None, int] = dict.fromkeys([*people, None], 0)
        self._seated = False  # whether the screen belongs to the viewer yet
        self._leaving = False
        self._briefed: tuple[int, int] | None = None  # the turn and seat last shown the map
        self._told: list[str] = []

    def run(self) -> None:
        try:
            super().run()
        except KeyboardInterrupt:
            if self._secretive:
                self._clear()
            raise

    def _introduce(self) -> None:
        sitting, screen = self._sitting, self._screen
        if sitting.options.load is not None:
            screen.say(f"Going on from {sitting.options.load}.", "strong")
            self._recap()
        else:
            screen.paragraph(sitting.title, "strong")
        if sitting.fresh_seed is not None:
            screen.say(f"To get the same game again, add --seed {sitting.fresh_seed}", "faint")
        if self._game.people:
            hint = "Type an option's letter, or map, table, card NAME, rule ID, undo, save or quit."
            screen.paragraph(hint, "faint")
        screen.line()

    def _recap(self) -> None:
        """Have each reader's log start again from their last choice."""
        state = self._game.state
        log = state.read_log()
        choices = [(at, entry.seat) for at, entry in enumerate(log) if entry.kind == "choice"]
        for reader in self._shown:
            seats = self._game.people if reader is None else (reader,)
            self._shown[reader] = max((at for at, seat in choices if seat in seats), default=0)
        if self._secretive and len(choices) < state.decisions:
            # The log begins with the save's recap, which was worded for one seat's eyes.
            recap = choices[0][0] if choices else len(log)
            self._shown = {reader: max(at, recap) for reader, at in self._shown.items()}

    def _show_position(self) -> None:
        with self._forgiving():
            self._catch_up()
            try:
                while self._sitting.play_bot():
                    self._catch_up()
            finally:
                self._sitting.autosave()
            if self._sitting.status != "waiting":
                self._show_ending()
            elif self._hand_over(self._game.state.seat):
                self._catch_up()
                self._show_decision()

    def _catch_up(self) -> None:
        state, people = self._game.state, self._game.people
        reader = self._viewer if self._secretive and self._seated else None
        eyes = people[0] if len(people) == 1 else reader
        entries = state.read_log(eyes, self._shown[reader])
        self._shown[reader] += len(entries)
        self._chronicle.show(state, entries)

    def _show_decision(self) -> None:
        state, screen = self._game.state, self._screen
        self._chronicle.pause()
        is_new = self._briefed != (state.turn, state.seat)
        # Options with no prompt, and those of a chapter, belong straight under their prose.
        if state.chapter is None and (state.prompt or is_new):
            if is_new:
                self._briefed, self._told = (state.turn, state.seat), []
                if state.turn and state.machine.edition.board_kind:
                    show_map(screen, state, state.seat)
                    screen.line()
            told = table_description(state, state.seat)
            news = [paragraph for paragraph in told if paragraph not in self._told]
            self._told = told
            for paragraph in news:
                screen.paragraph(paragraph, label="| ")
            if news:
                screen.line()
        if len(self._game.people) > 1:
            screen.say(f"{seat_name(state, state.seat)} decides.", "accent")
        self._transcript.show_decision(state)

    def _show_ending(self) -> None:
        state, screen = self._game.state, self._screen
        self._chronicle.pause()
        if self._sitting.status == "stalled":
            played = f"{counted(state.turn - 1, 'turn')} and {counted(state.decisions, 'decision')}"
            screen.paragraph(f"The game was stopped, unfinished, after {played}.", "warning")
        elif state.status == "finished" and state.story is None:
            if not self._secretive and self._game.people:
                for paragraph in table_description(state, self._viewer):
                    screen.paragraph(paragraph, label="| ")
            names = [seat_name(state, seat) for seat in winners(state)]
            verdict = f"{' and '.join(names) or 'Nobody'} {'win' if len(names) > 1 else 'wins'}."
            screen.paragraph(f"The game is over after {counted(state.turn, 'turn')}.", "strong")
            screen.paragraph(verdict, "good")
        else:
            self._transcript.show_ending(state)
        if self._wants_answer():
            screen.say("Type undo to try another way, or press Enter to leave.", "faint")

    def _hand_over(self, seat: int) -> bool:
        """Give the screen to this seat. False if the players leave instead."""
        if self._secretive and not (self._seated and seat == self._viewer):
            name = seat_name(self._game.state, seat)
            self._chronicle.pause()
            if self._seated:
                stays = self._wait(f"{name} is next. Press Enter to hide your screen.")
                self._clear()
                if not stays:
                    return False
            if not self._wait(f"Pass to {name}, who presses Enter when nobody else is looking."):
                return False
            self._briefed = None
        self._viewer, self._seated = seat, True
        return True

    def _wait(self, message: str) -> bool:
        self._screen.paragraph(message, "accent")
        while (answer := self._ask()) is not None and answer.lower().split()[:1] == ["save"]:
            self._obey(answer)
        self._leaving = answer is None or answer.lower() in ("quit", "exit", "q")
        return not self._leaving

    def _clear(self) -> None:
        if not (self._at_terminal or sys.stdout.isatty()):
            self._screen.say("-" * self._screen.width, "faint")
        else:
            self._screen.line("\n" * 200 if os.environ.get("TERM") == "dumb" else CLEAR, end="")
        self._seated = False

    def _wants_answer(self) -> bool:
        waiting = self._sitting.status == "waiting" and bool(self._game.people)
        return not self._leaving and (waiting or (self._at_terminal and self._has_chosen))

    def _letters(self) -> list[str]:
        state = self._game.state
        mine = self._sitting.status == "waiting" and state.seat == self._viewer
        return super()._letters() if mine and self._seated else []

    def _obey(self, answer: str) -> bool:
        with self._forgiving():
            if not super()._obey(answer):
                if self._secretive:
                    self._clear()
                    self._say_last_save()
                return False
        return True

    def _say_last_save(self) -> None:
        """Clearing the screen took away the way back into the game."""
        if self._saved and self._sitting.options.save is None:
            self._say_saved(self._saved)

    def _undo(self) -> None:
        if not self._game.undo_choice_of(self._viewer):
            self._screen.say("You have no choice to take back.")
            return
        state = self._game.state
        log = state.read_log()
        # Inside a chapter, its prose is read again; it is what the options answer.
        starts = [at for at, entry in enumerate(log) if entry.kind == "chapter" and state.chapter]
        again = starts[-1] if starts else len(log)
        self._shown = {reader: min(at, again) for reader, at in self._shown.items()}
        self._told = []
        self._screen.say("Back to your previous decision.", "faint")
        self._screen.line()
        self._show_position()

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        """A rule that goes wrong must not cost the people at a terminal their game."""
        try:
            with real_paths(self._sitting.files):
                yield
        except RuleError as error:
            if not (self._at_terminal and self._seated):
                raise
            self._screen.paragraph(str(error), "error")
            self._screen.say("The game is as it was before. You can undo, save or quit.", "faint")
