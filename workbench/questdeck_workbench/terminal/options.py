"""What the player asked for on the command line."""

from __future__ import annotations

from pathlib import Path

from msgspec import Struct


class PlayOptions(Struct, frozen=True, kw_only=True):
    paths: tuple[str, ...]
    story: str | None
    choices: tuple[str, ...]
    rolls: tuple[int, ...]
    draws: tuple[int, ...]
    seed: int | None
    output_format: str
    save: Path | None
    load: Path | None
    players: int | None
    bots: int | None
    bot: str | None
    mission: str | None
    settings: dict[str, str]
    character: str | None
    max_turns: int
    language: str | None = None

    @property
    def at_table(self) -> bool:
        """Whether anything was said about how a game is to be set up."""
        said = (self.players, self.bots, self.bot, self.mission, self.character)
        return bool(self.settings) or any(each is not None for each in said)
