"""A play as plain data: the table that it starts at, its luck, and its moves."""

from __future__ import annotations

from typing import NamedTuple

from questdeck_dsl.diagnostics import Witness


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


class Script(NamedTuple):
    """The first move is the setup."""

    table: Table
    seed: int
    draws: tuple[int, ...]
    moves: tuple[Move, ...]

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
