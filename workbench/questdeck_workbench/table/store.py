"""What a table keeps, in one SQLite file: its secret, its game, notes, and games put aside."""

from __future__ import annotations

import secrets
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from questdeck_runtime.errors import QuestdeckError, describe_os_error
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.steps import Step
from questdeck_runtime.text import digest
from questdeck_workbench.table import messages as m

FILE_NAME = "table.sqlite"
VERSION = 1
T = TypeVar("T")
Shelf = Literal["note", "game"]
_SCHEMA = f"""
    CREATE TABLE kept (name TEXT PRIMARY KEY, value BLOB NOT NULL);
    CREATE TABLE steps (position INTEGER PRIMARY KEY, step BLOB NOT NULL);
    CREATE TABLE shelved (
        number INTEGER PRIMARY KEY AUTOINCREMENT, shelf TEXT, label BLOB, save BLOB
    );
    PRAGMA user_version = {VERSION};
"""


class Progress(msgspec.Struct, frozen=True):
    """How the table stands, apart from its game's steps."""

    first_setup: m.Setup  # that `serve` was started with
    position: int
    game: int
    epoch: int
    paused: bool
    on_saved_copy: bool


def usual_folder(paths: Sequence[str]) -> Path:
    """One for each project, outside it: its secret must not end up in a repository."""
    from platformdirs import user_state_path

    named = [str(Path(each).resolve()) if Path(each).exists() else each for each in paths or (".",)]
    return user_state_path("questdeck") / "tables" / digest(ascii(sorted(named)), 16)


def shared_length(one: Sequence[Step], other: Sequence[Step]) -> int:
    """How many steps two games begin with alike."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a is not b and a != b), min(len(one), len(other)))


class Store:
    """Without a `folder` it lasts as long as the object. Use it from one thread at a time."""

    def __init__(self, folder: Path | None = None) -> None:
        self._file = folder and folder / FILE_NAME
        self._game: Session | None = None  # whose save is stored
        self._steps: list[Step] = []
        self._progress: Progress | None = None
        with self._explained():
            if self._file:
                self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._file.touch(mode=0o600)
            self._db = sqlite3.connect(self._file or ":memory:", 0, check_same_thread=False)
            # The lock is held until the end, so a second server cannot write over this one.
            self._db.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;")
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise QuestdeckError(f"{self._file} was made by a newer questdeck. Upgrade.")
            self._db.executescript(f"BEGIN EXCLUSIVE; {'' if version else _SCHEMA} COMMIT;")

    def close(self) -> None:
        self._db.close()

    def secret(self, *, fresh: bool = False) -> bytes:
        """A `fresh` one voids every link that was made from the last."""
        with self._explained(), self._db:
            secret = None if fresh else self._get("secret")
            if secret is None:
                self._put("secret", secret := secrets.token_bytes(32))
            return secret

    # The game in progress: a save of it as it came to the table, and its steps since

    def keep(self, game: Session, progress: Progress) -> None:
        """Writes only what has changed, and returns once that is on the disk."""
        steps, is_new = game.steps, game is not self._game
        if self._file is None or (
            not is_new and (progress, steps) == (self._progress, self._steps)
        ):
            return
        shared = 0 if is_new else shared_length(steps, self._steps)
        with self._explained(), self._db:
            if is_new:
                self._put("save", _packed(game))
            self._db.execute("DELETE FROM steps WHERE position >= ?", (shared,))
            rows = enumerate(map(msgspec.json.encode, steps[shared:]), shared)
            self._db.executemany("INSERT INTO steps VALUES (?, ?)", rows)
            self._put("progress", msgspec.json.encode(progress))
        self._game, self._steps, self._progress = game, list(steps), progress

    def kept(self) -> tuple[Session, Progress] | None:
        """The game is on the content that it was last played on."""
        with self._explained():
            save, stored = self._get("save"), self._get("progress")
            if save is None or stored is None:
                return None
            rows = self._db.execute("SELECT step FROM steps ORDER BY position")
            steps = [msgspec.json.decode(step, type=Step) for (step,) in rows]
            progress = msgspec.json.decode(stored, type=Progress)
            game = Session.loads(zlib.decompress(save), f"The game in {self._file}")
        game.go_to(max(game.earliest, shared_length(game.steps, steps)))
        game.replay(steps, progress.position)
        return game, progress

    # Notes and games put aside: each is a label and a save

    def shelve(self, shelf: Shelf, label: msgspec.Struct, game: Session) -> None:
        row = shelf, msgspec.json.encode(label), _packed(game)
        with self._explained(), self._db:
            self._db.execute("INSERT INTO shelved VALUES (NULL, ?, ?, ?)", row)

    def labels(self, shelf: Shelf, shape: type[T]) -> dict[int, T]:
        """By number, the oldest first."""
        query = "SELECT number, label FROM shelved WHERE shelf = ? ORDER BY number"
        with self._explained():
            rows = self._db.execute(query, (shelf,))
            return {number: msgspec.json.decode(label, type=shape) for number, label in rows}

    def save_of(self, number: int) -> bytes:
        with self._explained():
            query = "SELECT save FROM shelved WHERE number = ?"
            for (save,) in self._db.execute(query, (number,)):
                return zlib.decompress(save)
        raise QuestdeckError("That is no longer in the list.")

    def discard(self, number: int) -> None:
        with self._explained(), self._db:
            self._db.execute("DELETE FROM shelved WHERE number = ?", (number,))

    def _get(self, name: str) -> bytes | None:
        row = self._db.execute("SELECT value FROM kept WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def _put(self, name: str, value: bytes) -> None:
        self._db.execute("REPLACE INTO kept VALUES (?, ?)", (name, value))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        start = f"Cannot keep the table in {self._file}"
        try:
            yield
        except OSError as error:
            raise QuestdeckError(f"{start}: {describe_os_error(error)}") from None
        except (sqlite3.Error, zlib.error, msgspec.DecodeError, UnicodeError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                fix = "Stop that server, or name another folder with --keep."
                raise QuestdeckError(f"{start}: it is being served already. {fix}") from None
            fix = "If it is damaged, delete it. Or name another folder with --keep."
            raise QuestdeckError(f"{start}: {error}. {fix}") from None


def _packed(game: Session) -> bytes:
    return zlib.compress(game.dump(), 1)
