"""A whole game at one terminal: people take their turns at it, and bots play in between."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from questdeck_compiler.load import real_paths
from questdeck_runtime.errors import PlayError, RuleError
from questdeck_runtime.text import counted
from questdeck_runtime.vm.narration import Entry
from questdeck_runtime.vm.seats import table_paragraphs
from questdeck_workbench.passing import Passers, pass_option
from questdeck_workbench.picking import Plan, several
from questdeck_workbench.presentation import seat_name, verdict
from questdeck_workbench.terminal.board import show_map
from questdeck_workbench.terminal.game import TerminalGame
from questdeck_workbench.terminal.log import LogPrinter
from questdeck_workbench.terminal.lookup import at_a_glance
from questdeck_workbench.terminal.loop import StoryLoop

# Home, erase the screen, erase the scrollback.
CLEAR = "\x1b[H\x1b[2J\x1b[3J"


class HotSeatLoop(StoryLoop):
    def __init__(self, game: TerminalGame) -> None:
        super().__init__(game)
        people = self._session.people
        self._hides_cards = len(people) > 1 and self._session.has_secrets
        self._viewer = people[0] if people else 0
        self._log_printer = LogPrinter(self._screen)
        # How much of the log has been shown: to each person, or to the room (None).
        self._shown: dict[int | None, int] = dict.fromkeys([*people, None], 0)
        self._has_screen = False  # whether the screen belongs to the viewer yet
        self._leaving = False
        self._map_shown_for: tuple[int, int] | None = None  # the turn and seat last shown the map
        self._description: list[str] = []
        self._passers = Passers()
        self._plan: Plan | None = None  # the cards still to take, of several
        self._hinted: set[str] = set()

    def run(self) -> None:
        try:
            super().run()
        except KeyboardInterrupt:
            if self._hides_cards:
                self._clear()
            raise

    def _introduce(self) -> None:
        game, screen = self._game, self._screen
        if game.options.load is not None:
            screen.say(f"Going on from {game.options.load}.", "strong")
            self._recap()
        else:
            screen.paragraph(game.title, "strong")
        if game.fresh_seed is not None:
            screen.say(f"To get the same game again, add --seed {game.fresh_seed}", "faint")
        if self._session.people:
            hint = "Type an option's letter, or map, table, card NAME, rule ID, undo, save or quit."
            screen.paragraph(hint, "faint")
        screen.line()

    def _recap(self) -> None:
        """Have each reader's log start again from their last choice."""
        state = self._session.state
        log = state.read_log()
        choices = [(at, entry.seat) for at, entry in enumerate(log) if entry.kind == "choice"]
        for reader in self._shown:
            seats = self._session.people if reader is None else (reader,)
            self._shown[reader] = max((at for at, seat in choices if seat in seats), default=0)
        if self._hides_cards and len(choices) < state.decisions:
            # The log begins with the save's recap, which only one seat may read.
            recap = choices[0][0] if choices else len(log)
            self._shown = {reader: max(at, recap) for reader, at in self._shown.items()}

    def _show_position(self) -> None:
        with self._surviving_rule_errors():
            self._catch_up()
            try:
                plan, self._plan = self._plan, None
                if plan is not None:
                    self._plan = plan if plan.play(self._session) else None
                    self._catch_up()
                session, policy = self._session, self._game.policy
                while session.play_bot(policy) or self._passers.play(session):
                    self._catch_up()
            finally:
                self._game.autosave()
            if self._session.status != "waiting":
                self._show_ending()
            elif self._hand_over(self._next_seat()):
                self._catch_up()
                self._show_decision()

    def _next_seat(self) -> int:
        """Where several are asked at once, whoever has the screen answers first."""
        game = self._session
        return (
            self._viewer
            if self._has_screen and self._viewer in game.waiting_for
            else game.state.seat
        )

    def _catch_up(self) -> None:
        people = self._session.people
        reader = self._viewer if self._hides_cards and self._has_screen else None
        seat = people[0] if len(people) == 1 else reader
        self._shown[reader] += self._log_printer.show(self._session, seat, self._shown[reader])

    def _show_decision(self) -> None:
        state, screen = self._state, self._screen
        self._log_printer.pause()
        is_new = self._map_shown_for != (state.turn, state.seat)
        # Print no map or description between prose and the options that answer it.
        if state.chapter is None and (state.prompt or is_new):
            if is_new:
                self._map_shown_for, self._description = (state.turn, state.seat), []
                if state.turn and state.machine.edition.board_kind:
                    show_map(screen, state, state.seat)
                    screen.line()
            told = self._account(state.seat)
            news = [paragraph for paragraph in told if paragraph.text not in self._description]
            self._description = [paragraph.text for paragraph in told]
            for paragraph in news:
                screen.paragraph(paragraph.runs or paragraph.text, label="| ")
            if news:
                screen.line()
        if len(self._session.people) > 1:
            screen.say(f"{seat_name(state, state.seat)} decides.", "accent")
        self._transcript.show_decision(state)
        if pass_option(state) is not None:
            self._hint("Type pass to pass until something concerns you, or pass always.")
        if self._plan is None and several(state):
            self._hint("To take several cards at once, type all their letters, with spaces.")

    def _hint(self, hint: str) -> None:
        if hint not in self._hinted:
            self._hinted.add(hint)
            self._screen.paragraph(hint, "faint")

    def _account(self, seat: int) -> list[Entry]:
        state = self._session.state
        return table_paragraphs(state, seat) or [
            Entry("prose", x) for x in at_a_glance(state, seat)
        ]

    def _show_ending(self) -> None:
        state, screen = self._session.state, self._screen
        self._log_printer.pause()
        if self._session.status == "stalled":
            played = f"{counted(state.turn - 1, 'turn')} and {counted(state.decisions, 'decision')}"
            screen.paragraph(f"The game was stopped, unfinished, after {played}.", "warning")
        elif state.status == "finished" and state.story is None:
            if not self._hides_cards and self._session.people:
                for paragraph in self._account(self._viewer):
                    screen.paragraph(paragraph.runs or paragraph.text, label="| ")
            screen.paragraph(f"The game is over after {counted(state.turn, 'turn')}.", "strong")
            screen.paragraph(verdict(state), "good")
        else:
            self._transcript.show_ending(state)
        if self._wants_answer():
            screen.say("Type undo to try another way, or press Enter to leave.", "faint")

    def _hand_over(self, seat: int) -> bool:
        """Give the screen to this seat. False if the players leave instead."""
        if self._hides_cards and not (self._has_screen and seat == self._viewer):
            name = seat_name(self._session.state, seat)
            self._log_printer.pause()
            if self._has_screen:
                stays = self._wait(f"{name} is next. Press Enter to hide your screen.")
                self._clear()
                if stays is None:
                    return False
            game = self._session
            others = [str(x + 1) for x in game.waiting_for if x != seat and x in game.people]
            call = f"Pass to {name}, who presses Enter when nobody else is looking."
            if others:
                call += f" Or another player who is asked types their number: {', '.join(others)}."
            if (answer := self._wait(call)) is None:
                return False
            seat = int(answer) - 1 if answer in others else seat
            self._map_shown_for = None
        self._viewer, self._has_screen = seat, True
        return True

    def _wait(self, message: str) -> str | None:
        """What was typed, or None if the players leave."""
        self._screen.paragraph(message, "accent")
        while (answer := self._ask()) is not None and answer.lower().split()[:1] == ["save"]:
            self._handle(answer)
        self._leaving = answer is None or answer.lower() in ("quit", "exit", "q")
        return None if self._leaving else answer

    def _clear(self) -> None:
        if not (self._at_terminal or sys.stdout.isatty()):
            self._screen.say("-" * self._screen.width, "faint")
        else:
            self._screen.line("\n" * 200 if os.environ.get("TERM") == "dumb" else CLEAR, end="")
        self._has_screen = False

    def _wants_answer(self) -> bool:
        waiting = self._session.status == "waiting" and bool(self._session.people)
        return not self._leaving and (waiting or (self._at_terminal and self._has_chosen))

    def _letters(self) -> list[str]:
        mine = self._session.status == "waiting" and self._state.seat == self._viewer
        return super()._letters() if mine and self._has_screen else []

    def _handle(self, answer: str) -> bool:
        with self._surviving_rule_errors():
            if not (self._take_shortcut(answer) or super()._handle(answer)):
                if self._hides_cards:
                    self._clear()
                    self._say_last_save()
                return False
        return True

    def _take_shortcut(self, answer: str) -> bool:
        """False if the answer is neither `pass` nor several letters."""
        words, letters = answer.replace(",", " ").upper().split(), self._letters()
        try:
            if words == ["PASS", "OFF"]:
                self._passers.stop(self._viewer)
                self._screen.say("You will be asked every time.")
                return True
            if words in (["PASS"], ["PASS", "ALWAYS"]):
                self._passers.begin(self._session, self._viewer, always=len(words) > 1)
            elif len(words) > 1 and set(words) <= set(letters):
                picks = [(letters.index(word), None) for word in words]
                self._plan = Plan(self._state, picks)
                self._passers.chose(self._viewer)
            else:
                return False
        except RuleError:
            raise
        except PlayError as error:
            self._screen.paragraph(str(error))
            return True
        self._go_on()
        return True

    def _choose(self, letter: str) -> None:
        self._passers.chose(self._viewer)
        super()._choose(letter)

    def _say_last_save(self) -> None:
        """Repeat the command that resumes the game, since the screen has been cleared."""
        if self._saved and self._game.options.save is None:
            self._say_saved(self._saved)

    def _undo(self) -> None:
        self._passers, self._plan = Passers(), None
        if not self._session.undo(self._viewer):
            self._screen.say("You have no choice to take back.")
            return
        state = self._session.state
        log = state.read_log()
        # Inside a chapter, show its prose again above the options.
        starts = [at for at, entry in enumerate(log) if entry.kind == "chapter" and state.chapter]
        again = starts[-1] if starts else len(log)
        self._shown = {reader: min(at, again) for reader, at in self._shown.items()}
        self._description = []
        self._screen.say("Back to your previous decision.", "faint")
        self._screen.line()
        self._show_position()

    @contextmanager
    def _surviving_rule_errors(self) -> Iterator[None]:
        """At a terminal, show a rule's error and go on, so that people can undo or save."""
        try:
            with real_paths(self._game.files):
                yield
        except RuleError as error:
            if not (self._at_terminal and self._has_screen):
                raise
            self._screen.paragraph(str(error), "error")
            self._screen.say("The game is as it was before. You can undo, save or quit.", "faint")
