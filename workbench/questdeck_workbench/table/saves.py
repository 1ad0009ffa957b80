"""A table's game as a file. It holds no content, and is replayed on the project as it is now."""

from __future__ import annotations

from typing import Annotated, Literal

import msgspec

from questdeck_dsl.diagnostics import Premise
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.formats import Format
from questdeck_runtime.session import saves
from questdeck_workbench.table.messages import PERSON, Setup
from questdeck_workbench.table.playthrough import MOST_STEPS, Playthrough
from questdeck_workbench.table.steps import Chose, Forced, Step

FORMAT = Format("playtest", 1, {}, "Use another copy, or start a new game.")
_NAME = "That file"
_MOST_SEATS = 1000


class Playtest(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A game saved from the playtest table."""

    format: Literal["questdeck-playtest"]
    version: int
    setup: Setup
    steps: Annotated[tuple[Step, ...], msgspec.Meta(max_length=MOST_STEPS)]
    premises: tuple[Premise, ...] = ()  # of a game that began as a witness


def dump(game: Playthrough) -> bytes:
    steps = tuple(game.steps[: game.position])
    saved = Playtest("questdeck-playtest", FORMAT.version, game.setup, steps, game.premises)
    return msgspec.json.format(msgspec.json.encode(saved, order="deterministic")) + b"\n"


def load(data: bytes) -> Playtest:
    """Also reads what `questdeck play` saves."""
    try:
        return FORMAT.decode(data, _NAME, Playtest)
    except QuestdeckError:
        if b'"questdeck-save"' not in data.replace(b"\0", b""):  # in UTF-16 too
            raise
        return _from_terminal(saves.FORMAT.decode(data, _NAME, saves.SaveFile))


def _from_terminal(save: saves.SaveFile) -> Playtest:
    old, players = save.setup, save.setup.players or 1
    if not 0 <= old.bots <= players <= _MOST_SEATS:
        raise saves.FORMAT.damaged(_NAME, "its numbers of players and bots make no table")
    seats = (PERSON,) * (players - old.bots) + (old.bot,) * old.bots
    steps: list[Step] = []
    for decision in save.history:
        steps += [] if decision.rolls is None else [Forced(decision.rolls)]
        steps.append(Chose(decision.key))
    setup = Setup(old.story or "", old.mission or "", seats, old.seed, old.settings, old.rolls)
    return Playtest("questdeck-playtest", FORMAT.version, setup, tuple(steps))
