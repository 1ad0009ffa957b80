"""Turns the page's form for a new game into a session's setup, and back."""

from __future__ import annotations

from questdeck_runtime.bots import BOTS
from questdeck_runtime.errors import PlayError
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.session.setup import Premise, Setup, fresh_seed
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.content import Content


def session_setup(content: Content, form: m.Setup, premises: tuple[Premise, ...] = ()) -> Setup:
    """By default a person has the first seat, and bots fill up the fewest seats allowed."""
    story = content.story_to_play(form.story, at_table=len(form.seats) > 1 or bool(form.mission))
    home, mission = story and content.mission_of(story), form.mission
    if home and home not in content.graph.lineage(mission):
        mission = home
    if mission is None:
        mission = content.graph.default_mission or ""
    fewest, _ = Edition(content.graph, mission or None).players
    seats = form.seats or (m.PERSON, *["greedy"] * (fewest - 1))
    for who in seats:
        if who != m.PERSON and who not in BOTS:
            raise PlayError(f"`{who}` cannot take a seat. Use {', '.join([m.PERSON, *BOTS])}.")
    return Setup(
        story=story.id if story else None,
        mission=mission,
        players=len(seats),
        bots={seat: who for seat, who in enumerate(seats) if who != m.PERSON},
        settings=form.settings,
        seed=fresh_seed() if form.seed is None else form.seed,
        rolls=form.rolls,
        draws=form.draws,
        premises=premises,
    )


def setup_form(setup: Setup) -> m.Setup:
    seats = tuple(setup.bots.get(seat, m.PERSON) for seat in range(setup.players or 1))
    luck = setup.rolls, setup.draws
    return m.Setup(setup.story or "", setup.mission, seats, setup.seed, setup.settings, *luck)
