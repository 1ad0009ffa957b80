"""Whatever happens in real games between bots lies within `reach`."""

from functools import cache

import pytest

from questdeck_compiler.analysis.reach.whole_game import reach
from questdeck_compiler.lower.compilation import compile_project
from questdeck_compiler.project.discovery import bundled
from questdeck_runtime.bots.autoplay import play_unattended
from questdeck_runtime.bots.random_bot import choose_at_random
from questdeck_runtime.testing.touches import Touches
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.things import Thing


@cache
def graph_of(game):
    return compile_project(bundled(game), tests=False).graph


def assert_within_reach(graph, mission, seeds):
    possible, observer, held = reach(graph, mission), Touches(), set()
    assert possible.complete
    players = possible.edition.players[1]
    machine = Machine(graph, mission=mission, players=players, observer=observer)
    world = machine.world

    def watch(state):
        if state.decisions % 5 == 0:
            held.update((slot, state.v[slot]) for slot in world.slot_fields)

    for seed in seeds:
        play_unattended(machine, choose_at_random, seed, max_decisions=1500, watch=watch)
    for slot, value in held:
        field = world.slot_fields[slot]
        items = value if isinstance(value, tuple) else (value,)
        if field.role == "zone":
            assert all(possible.may_lie_in(each.key, field.id) for each in items), field.id
        elif (allowed := possible.possible_values(field.id)) is not None:
            keys = {each.key if isinstance(each, Thing) else each for each in items}
            assert {key for key in keys if isinstance(key, str)} <= allowed, field.id
    edition = possible.edition
    routines = {f"trigger:{t.id}": t for each in possible.atoms.triggers.values() for t, _ in each}
    routines |= {f"chapter:{c.id}": c for s in edition.stories.values() for c in s.chapters}
    ran = observer.touched & routines.keys()
    assert ran
    assert [name for name in ran if not possible.runs(routines[name])] == []


@pytest.mark.parametrize("game", ["neverland", "ooo"])
def test_bot_games_stay_within_reach(game):
    graph = graph_of(game)
    for mission in graph.missions:
        assert_within_reach(graph, mission.id, range(3))
