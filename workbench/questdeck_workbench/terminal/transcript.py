"""Prints a story's log, options and ending as paragraphs."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from questdeck_runtime.vm.narration import Entry
from questdeck_runtime.vm.state import State
from questdeck_workbench.console.screen import Screen
from questdeck_workbench.presentation import WHY_STUCK, ending


class Transcript:
    """Remembers how much of the log has been shown. Each block ends with an empty line."""

    def __init__(self, screen: Screen, files: Mapping[str, str]) -> None:
        self._screen = screen
        self._files = files
        self._shown = 0

    def catch_up(self, state: State) -> None:
        entries = state.read_log(start=self._shown)
        self._shown += len(entries)
        for entry in entries:
            self._show_entry(entry, state.machine.world.edition.speech.fixed)

    def rewind(self, state: State, *, before: int = 0) -> None:
        """Have `catch_up` set the scene from the top of the chapter, as it was some choices ago."""
        log = state.read_log()
        choices = [at for at, entry in enumerate(log) if entry.kind == "choice"]
        if 0 < before <= len(choices):
            log = log[: choices[-before]]
        starts = [at for at, entry in enumerate(log) if entry.kind == "chapter"]
        self._shown = starts[-1] if starts else 0

    def show_decision(self, state: State) -> None:
        if state.prompt:
            self._screen.paragraph(state.prompt_runs or state.prompt, "strong")
        offers = state.choices()
        width = max(len(offer.letter) for offer in offers)
        for offer in offers:
            self._screen.paragraph(offer.runs or offer.text, label=f"  {offer.letter:>{width}}) ")
        self._screen.line()

    def show_ending(self, state: State) -> None:
        if state.stuck:
            where = f" in chapter {state.chapter.label}" if state.chapter else ""
            if state.stuck_at:
                name, line = state.stuck_at[:2]
                where += f" ({self._files.get(name, name)}, line {line})"
            self._screen.paragraph(f"Play is stuck{where}: {WHY_STUCK[state.stuck]}.", "error")
            self.show_variables(state)
        else:
            self._screen.say(ending(state), "strong")

    def show_variables(self, state: State) -> None:
        for name, value in state.variables.items():
            shown = ("set" if value else "clear") if isinstance(value, bool) else value
            self._screen.say(f"  {name}: {shown}")

    def _show_entry(self, entry: Entry, _: Callable[[str], str]) -> None:
        screen = self._screen
        if entry.kind == "chapter":
            screen.paragraph(entry.text, "accent")
            screen.say("-" * min(screen.width_of(entry.text), screen.width), "faint")
        elif entry.kind == "choice":
            screen.paragraph(entry.runs or entry.text, "strong", label=_("You chose:") + " ")
        elif entry.kind == "roll":
            screen.paragraph(_("[Rolled {dice}]").replace("{dice}", entry.text), "warning")
        else:
            screen.paragraph(entry.runs or entry.text)
        screen.line()
