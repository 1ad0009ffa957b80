"""Stepping through a game."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from questdeck.api.paths import StrPath
from questdeck_compiler.load import real_paths
from questdeck_compiler.saves.resume import resume_file
from questdeck_runtime.errors import PlayError
from questdeck_runtime.session.session import Session
from questdeck_runtime.vm import markup
from questdeck_runtime.vm.seat_view import view
from questdeck_runtime.vm.seats import winners
from questdeck_runtime.vm.state import State


class Run(Struct, frozen=True, kw_only=True):
    """A stretch of marked-up text. The `text` of a list of runs, joined, is the plain text.

    `styles` holds any of `bold`, `italic` and `speaker`. An icon is a run of its own, with its name
    in `icon`, and so is a line break.
    """

    text: str
    styles: tuple[str, ...] = ()
    icon: str = ""


def _runs(runs: tuple[markup.Run, ...]) -> tuple[Run, ...]:
    return tuple(Run(text=run.text, styles=run.styles, icon=run.icon) for run in runs)


class Option(Struct, frozen=True, kw_only=True):
    """Something on offer. `letter` is its position as written; `id` survives edits around it.

    `runs` is the text again if it has any markup, and otherwise empty.
    """

    letter: str
    id: str
    text: str
    runs: tuple[Run, ...] = ()


def _options(state: State) -> tuple[Option, ...]:
    offers = state.choices()
    return tuple(Option(letter=o.letter, id=o.key, text=o.text, runs=_runs(o.runs)) for o in offers)


class Question(Struct, frozen=True, kw_only=True):
    """One seat's decision. The fields are as in `Game`."""

    prompt: str
    options: tuple[Option, ...]
    prompt_runs: tuple[Run, ...] = ()


class LogEntry(Struct, frozen=True, kw_only=True):
    """Something that happened. `kind` is `chapter`, `prose`, `roll` or `choice`; more may come.

    `cause` is the id of the rule, or the title of the card, that did it. `seat` made the choice.
    `runs` is as in `Option`. `picture` is a chapter's, as its `art` names it.
    """

    kind: str
    text: str
    cause: str = ""
    seat: int | None = None
    runs: tuple[Run, ...] = ()
    picture: str = ""


class Game:
    """One play-through, from `Content.start`, `Content.resume` or `Game.load`.

    Between calls it is always waiting for a decision, or over.
    """

    def __init__(self, session: Session, files: Mapping[str, str] | None = None, /) -> None:
        self._session = session
        self._files = files or {}

    @classmethod
    def load(cls, path: StrPath) -> Game:
        """Continue a saved game on the content that it was made with, which the save holds."""
        return cls(resume_file(Path(path), None))

    @property
    def status(self) -> str:
        """`waiting` for a decision, or how play stopped: `completed`, `ended`, `failed`, `stuck`.

        A whole game is `finished`. Later releases may add ways to stop, so test for `waiting`.
        """
        return self._session.state.status

    @property
    def seat(self) -> int | None:
        """Whose decision it is, counting from 0, or `None` once the game is over."""
        return self._session.state.seat if self.status == "waiting" else None

    @property
    def waiting_for(self) -> tuple[int, ...]:
        """The seats that can decide now. There are several where they choose all at once."""
        return self._session.waiting_for

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats that won a `finished` game. There may be none."""
        return tuple(winners(self._session.state)) if self.status == "finished" else ()

    @property
    def prompt(self) -> str:
        """The question that the options answer, if the content words one."""
        return self._session.state.prompt

    @property
    def prompt_runs(self) -> tuple[Run, ...]:
        """The prompt again if it has any markup, and otherwise empty."""
        return _runs(self._session.state.prompt_runs)

    @property
    def chapter(self) -> str | None:
        """The label of the chapter that play is in, or stopped in."""
        chapter = self._session.state.chapter
        return chapter.label if chapter else None

    @property
    def variables(self) -> dict[str, bool | int | str]:
        """A copy of the story's flags and counters."""
        return dict(self._session.state.variables)

    @property
    def options(self) -> tuple[Option, ...]:
        """What is on offer, in the order written. Empty once the game is over."""
        return _options(self._session.state)

    def question(self, seat: int) -> Question | None:
        """What this seat is asked, or `None` if it is not one of `waiting_for`."""
        with real_paths(self._files):
            state = self._session.question(self._seat(seat))
            if state is None:
                return None
            runs = _runs(state.prompt_runs)
            return Question(prompt=state.prompt, options=_options(state), prompt_runs=runs)

    @property
    def notice(self) -> str:
        """Why a resumed game stayed on its old content. Otherwise empty."""
        return self._session.notice

    def log(self, *, start: int = 0, seat: int | None = None) -> list[LogEntry]:
        """What has happened after the first `start` entries, as `seat` or an onlooker knows it."""
        entries = self._session.state.read_log(seat if seat is None else self._seat(seat), start)
        return [
            LogEntry(
                kind=e.kind,
                text=e.text,
                cause=e.cause,
                seat=e.seat,
                runs=_runs(e.runs),
                picture=e.picture,
            )
            for e in entries
        ]

    def view(self, seat: int) -> dict[str, Any]:
        """Every variable and zone that the seat may see, by name, as plain data.

        A card is its id, or `{"back": KIND}` where the seat cannot see its face.
        """
        fields: dict[str, Any] = view(self._session.state, self._seat(seat))["fields"]
        return fields

    def _seat(self, seat: int) -> int:
        players = self._session.state.machine.players
        if not 0 <= seat < players:
            raise PlayError(f"There is no seat {seat}: the seats are 0 to {players - 1}.")
        return seat

    def choose(self, option: Option | str, *, seat: int | None = None) -> None:
        """Take an option, or the one with this letter or id, and run to the next decision.

        `seat` may be any of `waiting_for`. Raises `PlayError`, and leaves the game as it was, if
        the option is not on offer.
        """
        wanted = option.id if isinstance(option, Option) else option
        with real_paths(self._files):
            self._session.choose(wanted, seat if seat is None else self._seat(seat))

    def undo(self) -> bool:
        """Take back the last choice, or designer's step at the table. False if there is none."""
        return self._session.undo()

    def save(self, path: StrPath) -> None:
        """Write the game, with its content, to a file that `play` and `serve` also load."""
        self._session.save(Path(path))

    def __repr__(self) -> str:
        where = f" in chapter {self.chapter}" if self.chapter else ""
        return f"<Game {self.status}{where}>"
