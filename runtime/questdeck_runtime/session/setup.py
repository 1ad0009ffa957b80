"""How a game begins: its story or mission, its seats, and its luck."""

from __future__ import annotations

import random

from msgspec import Struct

from questdeck_runtime.errors import PlayError

_FRESH_SEEDS = 1_000_000  # Few enough digits to read out and type again.
_MOST_BOTS = 1000  # Far more than any game seats; a damaged save may ask for billions.


class Premise(Struct, frozen=True):
    """What a witness assumes: values to set, by key, as the game's nth chapter opens.

    A tuple of keys fills a zone. `text` says the same in words, for the log.
    """

    opening: int
    text: str
    values: tuple[tuple[str, bool | int | str | tuple[str, ...] | None], ...]


class Setup(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How a game begins."""

    story: str | None = None  # to play alone; None is the whole game, or the only story
    mission: str | None = None  # None is the default mission, and "" is no mission
    players: int | None = None  # None is the fewest that the game allows
    bots: dict[int, str] = {}  # the name of a bot, by seat; people have the other seats
    settings: dict[str, bool | int | str] = {}
    seed: int = 0
    rolls: tuple[int, ...] = ()  # what the first dice show
    draws: tuple[int, ...] = ()  # what the first random picks and shuffles take
    premises: tuple[Premise, ...] = ()


def fresh_seed() -> int:
    return random.randrange(_FRESH_SEEDS)


def bots_in_last_seats(players: int, bots: int, bot: str) -> dict[int, str]:
    if not 0 <= bots <= min(players, _MOST_BOTS):
        raise PlayError(f"{bots} bots cannot sit at a table for {players}.")
    return dict.fromkeys(range(players - bots, players), bot)
