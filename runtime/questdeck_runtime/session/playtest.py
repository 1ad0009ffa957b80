"""Reads a playtest: what the table of release 0.1.0 saved, a setup and steps with no content."""

from __future__ import annotations

from contextlib import suppress
from typing import Annotated, Literal

from msgspec import Meta, Struct

from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.formats import Format
from questdeck_runtime.graph.nodes import Graph
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Premise, Setup
from questdeck_runtime.session.snapshot import capture, same_position
from questdeck_runtime.session.steps import Step

FORMAT = Format("playtest", 1, {}, "Use another copy, or start a new game.")

_ON_OLD_RULES = (
    "This game goes on with the bundled content of questdeck 0.1.0, which it was played with, "
    "because it does not come out the same on the content as it is now."
)


class _TableSetup(Struct, frozen=True, forbid_unknown_fields=True):
    story: str | None = None
    mission: str | None = None
    seats: tuple[str, ...] = ()  # for each, "person" or the name of a bot
    seed: int = 0
    settings: dict[str, bool | int | str] = {}
    rolls: tuple[int, ...] = ()


class Playtest(Struct, frozen=True, forbid_unknown_fields=True):
    format: Literal["questdeck-playtest"]
    version: int
    setup: _TableSetup
    steps: Annotated[tuple[Step, ...], Meta(max_length=100_000)]
    premises: tuple[Premise, ...] = ()


def resume_playtest(playtest: Playtest, today: Graph, original: Graph | None) -> Session:
    """`original` is the project on the bundled rules that the playtest was made with, if known.

    A playtest does not say where its steps led. On changed rules they may all be on offer and
    still lead somewhere else, so `original` decides the position. The game moves on to `today`
    only if the steps lead to that same position there.
    """
    if original is None or original == today:
        return _replayed(playtest, today)
    try:
        old = _replayed(playtest, original)
    except QuestdeckError:
        return _replayed(playtest, today)
    with suppress(QuestdeckError):
        new = _replayed(playtest, today)
        # The project itself may have been edited since, so that only today's rules get further.
        if new.position > old.position:
            return new
        if same_position(capture(old.moved_to(today).state), capture(new.state)):
            return new
    old.notice = f"{_ON_OLD_RULES} {old.notice}".strip()
    return old


def _replayed(playtest: Playtest, graph: Graph) -> Session:
    table = playtest.setup
    if graph.has_errors and not table.story:
        raise QuestdeckError("The game cannot be played yet: `questdeck check` lists its errors.")
    setup = Setup(
        story=table.story or None,
        mission=table.mission,
        players=len(table.seats) or None,
        bots={seat: who for seat, who in enumerate(table.seats) if who != "person"},
        settings=table.settings,
        seed=table.seed,
        rolls=table.rolls,
        premises=playtest.premises,
    )
    session = Session(graph, setup)
    session.replay(playtest.steps, len(playtest.steps))
    session.notice = session.why_stopped()
    return session
