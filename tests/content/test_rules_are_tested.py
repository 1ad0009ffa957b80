"""Each rule of a bundled game has a test, and no rule has gone missing."""

from functools import cache

import pytest

from questdeck_compiler.lower.compilation import compile_project
from questdeck_compiler.project.discovery import bundled, bundled_names
from questdeck_runtime.errors import PlayError
from questdeck_runtime.vm.machine import Machine


@cache
def graph_of(name):
    return compile_project(bundled(name)).graph


def rule_ids(name):
    return {rule.id for layer in graph_of(name).content for rule in layer.rules}


@pytest.mark.parametrize("name", bundled_names())
def test_every_rule_is_covered_by_a_test(name):
    tests = [test for layer in graph_of(name).layers for test in layer.tests]
    assert rule_ids(name) - {rule for test in tests for rule in test.covers} == set()


def test_neverland_has_exactly_its_94_rules():
    assert rule_ids("neverland") == {f"NEV-{number:02}" for number in range(1, 95)}


@pytest.mark.parametrize(("prefix", "count"), [("OOO", 41), ("DUN", 55), ("WIZ", 43)])
def test_ooo_has_exactly_the_rules_of_its_base_game_and_two_missions(prefix, count):
    found = {rule for rule in rule_ids("ooo") if rule.startswith(f"{prefix}-")}
    assert found == {f"{prefix}-{number:02}" for number in range(1, count + 1)}


# A `test` block cannot expect a refusal, so these limits of NEV-01 and NEV-07 are tried here.
@pytest.mark.parametrize(("players", "mission"), [(7, None), (1, "cooperative")])
def test_neverland_refuses_a_table_of_the_wrong_size(players, mission):
    with pytest.raises(PlayError, match="players"):
        Machine(graph_of("neverland"), players=players, mission=mission)


# The limits of OOO-01.
@pytest.mark.parametrize("players", [1, 6])
def test_ooo_refuses_a_table_of_the_wrong_size(players):
    with pytest.raises(PlayError, match="players"):
        Machine(graph_of("ooo"), players=players)
