"""What the tests, and some games played by bots, leave untried."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import cycle, islice

from msgspec import Struct

from questdeck_compiler.testing.suite import Problem, Suite
from questdeck_runtime.bots.random_bot import choose_at_random
from questdeck_runtime.errors import PlayError, RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.testing.runner import MOST_DECISIONS, STUCK, failure_of
from questdeck_runtime.testing.touches import behaviour_marks, watch_table
from questdeck_runtime.vm.machine import MAIN
from questdeck_runtime.vm.state import State


class Item(Struct, frozen=True):
    id: str
    title: str
    file: str
    line: int


class Tally(Struct, frozen=True):
    total: int
    missing: tuple[Item, ...]


class BrokenGame(Struct, frozen=True):
    mission: str | None
    players: int
    seed: int
    failure: Problem


class Coverage(Struct, frozen=True):
    project: str
    games: int
    unfinished_games: int
    broken_games: tuple[BrokenGame, ...]  # the first for each fault
    rules_covered: Tally
    rules_touched: Tally
    cards_touched: Tally
    chapters_touched: Tally


def measure(suite: Suite, games: int) -> Coverage:
    """Play the games, and add what they touch to what the suite's tests have touched so far."""
    graph, touched = suite.compilation.graph, suite.runner.touched
    tables = list(islice(cycle(_tables(graph)), games))
    broken: dict[object, BrokenGame] = {}
    unfinished = 0
    for seed, (mission, players) in enumerate(tables):
        state = State(suite.runner.machine(mission, players), seed, (), True)
        main = state.machine.program.actions[MAIN]
        try:
            _play(state.begin(main, ()), seed, touched)
            unfinished += state.status == "waiting"
        except (RuleError, PlayError) as error:
            failure = failure_of(state, error, main.origin)
            game = BrokenGame(mission, players, seed, suite.problem(failure))
            broken.setdefault(failure.origin, game)

    def tally(found: list[tuple[g.Rule | g.Card | g.Chapter, bool]]) -> Tally:
        missing = sorted((each for each, met in found if not met), key=lambda each: each.origin)
        places = ((each, suite.place(each.origin)) for each in missing)
        items = (Item(each.id, each.title, place.file, place.line) for each, place in places)
        return Tally(len(found), tuple(items))

    own = [layer for layer in suite.compilation.own_layers if layer.role != "tests"]
    rules = [rule for layer in own for rule in layer.rules]
    covered = {rule for case in suite.cases for rule in case.test.covers}
    runnable = {node.rule for node in walk(tuple(own)) if isinstance(node, (g.Procedure, g.Cite))}
    # A rule that only declares things has nothing that could run.
    running = [rule for rule in rules if rule.id in runnable or behaviour_marks(rule.behaviour)]
    cards = [card for layer in own for card in layer.cards]
    used = {card.id for card in cards if _is_touched("card", card, touched)}
    stories = [story for layer in own for story in layer.stories if not story.stands_alone]
    chapters = [chapter for story in stories for chapter in story.chapters]
    return Coverage(
        graph.name,
        len(tables),
        unfinished,
        tuple(broken.values()),
        tally([(rule, rule.id in covered) for rule in rules]),
        tally([(rule, _is_touched("rule", rule, touched)) for rule in running]),
        tally([(card, card.id in used) for card in cards if card.title]),  # not `extend card`
        tally([(chapter, f"chapter:{chapter.id}" in touched) for chapter in chapters]),
    )


def _is_touched(sort: str, subject: g.Rule | g.Card, touched: set[str]) -> bool:
    return not touched.isdisjoint({f"{sort}:{subject.id}", *behaviour_marks(subject.behaviour)})


def _tables(graph: g.Graph) -> Iterator[tuple[str | None, int]]:
    """Each mission in turn, so that even a few games reach them all."""
    missions = [None, *(layer.id for layer in graph.missions)] if graph.has_rules else []
    ranges = {mission: Edition(graph, mission).players for mission in missions}
    for fewer in range(max((most - fewest + 1 for fewest, most in ranges.values()), default=0)):
        for mission, (fewest, most) in ranges.items():
            if most - fewer >= fewest:
                yield mission, most - fewer


def _play(state: State, seed: int, touched: set[str]) -> None:
    """At random: a bot that looks ahead would touch things in plays that it only imagines."""
    while state.status == "waiting" and state.decisions < MOST_DECISIONS:
        watch_table(state, touched)
        state.apply(choose_at_random(state, seed))
    watch_table(state, touched)
    if state.stuck is not None:
        raise PlayError(STUCK[state.stuck])
