"""In every bundled game, a seat's view stays the same when cards hidden from it trade places."""

import random
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from questdeck_compiler.lower.compilation import compile_project
from questdeck_compiler.project.discovery import bundled, bundled_names
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.seat_view import hidden_from, view
from questdeck_runtime.vm.seats import table_description
from questdeck_runtime.vm.state import start_game


@cache
def graph_of(name):
    return compile_project(bundled(name), tests=False).graph


@cache
def machine_of(name, mission):
    return Machine(graph_of(name), mission=mission, players=3)


MISSIONS = [(name, each.id) for name in bundled_names() for each in graph_of(name).missions]


def with_two_cards_swapped(state, one, other):
    """Written apart from `resample`, so that it cannot share a fault with it."""
    swap = {one: other, other: one}

    def swapped(value):
        return tuple(map(swapped, value)) if type(value) is tuple else swap.get(value, value)

    twin = state.copy()
    twin.v = [swapped(value) for value in state.v]
    twin.frames = [[swapped(value) for value in frame] for frame in state.frames]
    twin.offered = [(option, swapped(item)) for option, item in state.offered]
    for old, new in swap.items():
        twin.v[new.at], twin.v[new.seen] = state.v[old.at], state.v[old.seen]
    state.machine.world.note_what_is_in_play(twin.v)
    return twin


def all_that_is_shown(state, seat):
    prompt = state.prompt if state.seat == seat else ""
    return view(state, seat), table_description(state, seat), prompt


@pytest.mark.parametrize(("name", "mission"), MISSIONS)
@settings(derandomize=True, max_examples=30, deadline=None, database=None)
@given(seed=st.integers(0, 10**6), decisions=st.integers(10, 200), seat=st.integers(0, 2))
def test_swapping_hidden_cards_changes_nothing_that_a_seat_is_shown(
    name, mission, seed, decisions, seat
):
    state, picker = start_game(machine_of(name, mission), seed=seed, log=False), random.Random(seed)
    while state.status == "waiting" and state.decisions < decisions:
        state.apply(picker.randrange(len(state.offered)))
    shown, hidden = all_that_is_shown(state, seat), hidden_from(state, seat)
    assert hidden
    # Cards outside the decks are few, and are the ones that a leak would betray.
    hidden.sort(key=lambda card: len(state.v[state.v[card.at].slot]))
    for one in hidden[:12]:
        other = picker.choice([card for card in hidden if card.back == one.back])
        assert all_that_is_shown(with_two_cards_swapped(state, one, other), seat) == shown


@pytest.mark.parametrize(("name", "mission"), MISSIONS)
def test_swapping_a_card_that_the_seat_can_see_does_show(name, mission):
    state = start_game(machine_of(name, mission), seed=1, log=False)
    while state.turn < 2:
        state.apply(len(state.offered) - 1)
    hidden = hidden_from(state, 0)
    lying = (card for zone in state.machine.world.zones.values() for card in state.v[zone.slot])
    backs = {card.back: card for card in hidden}
    seen = next(card for card in lying if card not in hidden and card.back in backs)
    assert view(with_two_cards_swapped(state, seen, backs[seen.back]), 0) != view(state, 0)
