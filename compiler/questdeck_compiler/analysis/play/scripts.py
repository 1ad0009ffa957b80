"""A play as plain data: the table that it starts at, its luck, and its moves."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from questdeck_dsl.diagnostics import Witness

if TYPE_CHECKING:
    from questdeck_runtime.vm.state import State

_COPY_NUMBER = re.compile(r"#\d+$")


class Table(NamedTuple):
    """How a game begins. With a `story`, that is played alone."""

    mission: str | None
    players: int
    settings: tuple[tuple[str, str], ...] = ()
    story: str = ""


class Move(NamedTuple):
    """An option, and what each die shows until the next decision. The setup has no option."""

    key: str = ""
    letter: str = ""
    rolls: tuple[int, ...] = ()
    chapters: tuple[str, ...] = ()  # the ids of those that it opened, if it was watched

    @property
    def option(self) -> str:
        return self.key.partition("=")[0]

    def place_in(self, state: State) -> int | None:
        """Among the options on offer: the one with its key, or with another copy of its card."""
        keys = [state.key(index) for index in range(len(state.offered))]
        if self.key in keys:
            return keys.index(self.key)
        cards, wanted = [_COPY_NUMBER.sub("", key) for key in keys], _COPY_NUMBER.sub("", self.key)
        return cards.index(wanted) if wanted in cards else None


class Swap(NamedTuple):
    """Two cards, by key, that trade places in the result of a game's nth shuffle."""

    shuffle: int
    one: str
    other: str

    def apply(self, pile: list[Any]) -> None:
        keys = [getattr(card, "key", "") for card in pile]
        if self.one in keys and self.other in keys:
            one, other = keys.index(self.one), keys.index(self.other)
            pile[one], pile[other] = pile[other], pile[one]


class Script(NamedTuple):
    """The first move is the setup."""

    table: Table
    seed: int
    draws: tuple[int, ...]
    moves: tuple[Move, ...]
    swaps: tuple[Swap, ...] = ()  # only inside a search, which turns them into `draws`

    def chapters(self) -> Iterator[str]:
        return (chapter for move in self.moves for chapter in move.chapters)

    def witness(self, *, stands_alone: bool = False) -> Witness:
        table, letters = self.table, tuple([move.letter for move in self.moves[1:]])
        rolls = tuple([face for move in self.moves for face in move.rolls])
        if stands_alone:
            return Witness(table.story, letters, rolls)
        return Witness(
            table.story,
            letters,
            rolls,
            mission=table.mission or "",
            players=table.players,
            seed=self.seed,
            settings=table.settings,
            draws=self.draws,
        )


class Trail(NamedTuple):
    """A script that shares its beginning with others. `start` has no moves."""

    start: Script
    before: Trail | None = None
    move: Move = Move()
    length: int = 0

    def then(self, move: Move) -> Trail:
        return Trail(self.start, self, move, self.length + 1)

    def script(self) -> Script:
        moves, trail = [], self
        while trail.before is not None:
            moves.append(trail.move)
            trail = trail.before
        return self.start._replace(moves=tuple(reversed(moves)))
