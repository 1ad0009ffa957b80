"""Turns the page's form for a new game into a session's setup, and back."""

from __future__ import annotations

import secrets

from questdeck_runtime.bots import BOT_NAMES
from questdeck_runtime.errors import PlayError
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.session.setup import Premise, Setup, fresh_seed
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.content import Content


def session_setup(
    content: Content, form: m.Setup, premises: tuple[Premise, ...] = (), *, invited: bool = False
) -> Setup:
    """By default a person has the first seat, and bots fill up the fewest seats allowed.

    Where friends are `invited`, people have two seats or more.
    """
    story = content.story_to_play(form.story, at_table=len(form.seats) > 1 or bool(form.mission))
    home, mission = story and content.mission_of(story), form.mission
    if home and home not in content.graph.lineage(mission):
        mission = home
    if mission is None:
        mission = content.graph.default_mission or ""
    fewest, most = Edition(content.graph, mission or None).players
    seats = form.seats or (m.PERSON, *["greedy"] * (fewest - 1))
    if invited and not form.seats and story is None:
        seats = (m.PERSON,) * min(max(fewest, 2), most)
    # A player could try every short seed against their own hand, and so learn all the others.
    seed = secrets.randbits(53) if invited else fresh_seed()
    for who in seats:
        if who != m.PERSON and who not in BOT_NAMES:
            known = ", ".join([m.PERSON, *BOT_NAMES])
            raise PlayError(f"`{who}` cannot take a seat. Use {known}.")
    return Setup(
        story=story.id if story else None,
        mission=mission,
        players=len(seats),
        bots={seat: who for seat, who in enumerate(seats) if who != m.PERSON},
        settings=form.settings,
        seed=seed if form.seed is None else form.seed,
        rolls=form.rolls,
        draws=form.draws,
        premises=premises,
    )


def setup_form(setup: Setup) -> m.Setup:
    seats = tuple(setup.bots.get(seat, m.PERSON) for seat in range(setup.players or 1))
    luck = setup.rolls, setup.draws
    return m.Setup(setup.story or "", setup.mission, seats, setup.seed, setup.settings, *luck)
