"""Reads a player's commands, from a terminal or a pipe, and carries them out."""

from __future__ import annotations

import os
import sys
from itertools import count
from pathlib import Path

from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.vm.state import State
from questdeck_workbench.console.screen import Screen
from questdeck_workbench.terminal.board import show_map
from questdeck_workbench.terminal.game import TerminalGame
from questdeck_workbench.terminal.lookup import show_card, show_rule, show_table
from questdeck_workbench.terminal.transcript import Transcript

_HELP = {
    "A, B, ...": "take that option",
    "A C D": "take several cards at once, where they are asked for one by one",
    "pass": "pass until something concerns you; add `always` for every round, or `off`",
    "undo": "take back the last choice",
    "variables": "show the story's flags and counters",
    "map": "show the board, and who and what is where",
    "table": "show how the game stands",
    "card NAME": "show what a card says",
    "rule ID": "show a rule; the log names them in brackets",
    "save [FILE]": "save the game, to go on with later",
    "help": "show this list",
    "quit": "stop playing",
}
_ALIASES = {"?": "help", "exit": "quit", "q": "quit", "u": "undo", "vars": "variables"}
_NEED_RULES = ("map", "table", "card", "rule", "pass", "A")


class StoryLoop:
    """One person reads one story."""

    def __init__(self, game: TerminalGame) -> None:
        self._game = game
        self._session = game.session
        self._ = game.session.state.machine.world.edition.speech.fixed
        self._screen = Screen(sys.stdout)
        self._transcript = Transcript(self._screen, game.files)
        self._viewer = 0  # the seat of whoever is looking at the screen
        self._at_terminal = sys.stdin is not None and sys.stdin.isatty()
        self._has_chosen = False
        self._saved: Path | None = None
        self._save_path = game.options.save or game.options.load

    @property
    def _state(self) -> State:
        """With the viewer's question on offer, if several seats are asked at once."""
        return self._session.question(self._viewer) or self._session.state

    def run(self) -> None:
        self._introduce()
        self._show_position()
        while self._wants_answer():
            answer = self._ask()
            if answer is None or not self._handle(answer):
                break
        if self._game.options.save is not None:
            self._say_saved(self._game.options.save)

    def _introduce(self) -> None:
        game, screen = self._game, self._screen
        if game.options.load is not None:
            screen.say(f"Going on from {game.options.load}.", "strong")
            self._transcript.rewind(self._session.state, before=len(game.options.choices))
        else:
            screen.paragraph(game.title, "strong")
        if game.fresh_seed is not None:
            hint = self._("To get the same dice again, add {option}")
            screen.say(hint.replace("{option}", f"--seed {game.fresh_seed}"), "faint")
        if self._session.state.status == "waiting":
            hint = self._("Type an option's letter, or undo, variables, save, help or quit.")
            screen.say(hint, "faint")
        screen.line()

    def _show_position(self) -> None:
        state = self._session.state
        self._transcript.catch_up(state)
        if state.status == "waiting":
            self._transcript.show_decision(state)
            return
        self._transcript.show_ending(state)
        if self._wants_answer():
            hint = self._("Type undo to try another way, or press Enter to leave.")
            self._screen.say(hint, "faint")

    def _wants_answer(self) -> bool:
        """After the ending, only a person who has been playing is offered another try."""
        return self._session.state.status == "waiting" or (self._at_terminal and self._has_chosen)

    def _ask(self) -> str | None:
        """The next line that the player gives, or None when there are no more."""
        screen = self._screen
        screen.line(screen.paint("> ", "accent"), end="")
        screen.flush()
        try:
            line = sys.stdin.readline() if sys.stdin else ""
        except KeyboardInterrupt:
            screen.line()
            raise
        if not (self._at_terminal and line):
            screen.say(line.strip())  # What a terminal would have echoed.
        return line.strip() if line else None

    def _handle(self, answer: str) -> bool:
        """Act on one answer. False when the player is leaving."""
        letters, state = self._letters(), self._state
        if answer.upper() in letters:
            self._choose(answer.upper())
            return True
        word, _, rest = answer.partition(" ")
        command = _ALIASES.get(word.lower(), word.lower())
        match command if self._offers(command) else None:
            case "quit":
                return False
            case "":
                return bool(letters)
            case "undo":
                self._undo()
            case "variables":
                self._show_variables()
            case "save":
                self._save(rest.strip())
            case "map":
                show_map(self._screen, state, self._viewer)
            case "table":
                show_table(self._screen, state, self._viewer)
            case "card":
                show_card(self._screen, state, self._viewer, rest.strip())
            case "rule":
                show_rule(self._screen, state.machine.edition, rest.strip())
            case "help":
                for usage, meaning in _HELP.items():
                    if self._offers(usage.split()[0]):
                        self._screen.paragraph(meaning, label=f"  {usage:<13}")
            case _:
                allowed = ", ".join(letters) or "undo, quit"
                self._screen.paragraph(f"`{answer}` is not on offer. Type {allowed} or help.")
        return True

    def _letters(self) -> list[str]:
        return [offer.letter for offer in self._state.choices()]

    def _offers(self, command: str) -> bool:
        story = self._session.state.story
        if command == "variables":
            return story is not None
        return command not in _NEED_RULES or story is None or not story.stands_alone

    def _choose(self, letter: str) -> None:
        self._session.choose(letter, self._state.seat)
        self._go_on()

    def _go_on(self) -> None:
        self._has_chosen = True
        self._screen.line()
        self._show_position()
        self._game.autosave()

    def _undo(self) -> None:
        if not self._session.undo():
            self._screen.say("There is nothing to undo.")
            return
        self._screen.line()
        self._transcript.rewind(self._session.state)
        self._show_position()
        self._game.autosave()

    def _show_variables(self) -> None:
        if not self._session.state.variables:
            self._screen.say("This story has no flags or counters.")
        self._transcript.show_variables(self._session.state)

    def _save(self, name: str) -> None:
        try:
            path = _typed_path(name) if name else self._save_path or _unused_save_path()
            self._game.save(path)
        except QuestdeckError as error:  # Go on playing, so that another name can be tried.
            self._screen.say(str(error), "error")
            return
        self._save_path = self._saved = path
        self._say_saved(path)

    def _say_saved(self, path: Path) -> None:
        self._screen.say(f"Saved. To go on later: {self._game.resume_command(path)}")


def _typed_path(name: str) -> Path:
    if not name.isprintable():
        raise QuestdeckError("That name has a character that cannot be part of a file's name.")
    return Path(os.path.expanduser(name.strip("\"'")))  # noqa: PTH111 (Path's fails on ~nobody)


def _unused_save_path() -> Path:
    names = (f"game-{number}.save.json" for number in count(1))
    return next(path for path in map(Path, names) if not path.exists())
