"""Holds findings against the interpreter: witnesses must replay, and what is dead must stay so."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from inspect import currentframe
from typing import Any

from msgspec.structs import replace

from questdeck_dsl.diagnostics import Diagnostic
from questdeck_runtime.bots.autoplay import play_unattended
from questdeck_runtime.bots.random_bot import choose_at_random
from questdeck_runtime.errors import PlayError, RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import State, start_game

MOST_DECISIONS = 400
# What each code says never happens, by the sort of thing that it points at.
_ACCUSES: dict[str, type[g.Node]] = {
    "unreachable-chapter": g.Chapter,
    "dead-option": g.Option,
    "dead-branch": g.Branch,
    "dead-trigger": g.Trigger,
    "unused-card": g.Card,
    "locked-key": g.Do,
    "unset-flag": g.Field,
}


def replays(graph: g.Graph, finding: Diagnostic) -> bool:
    play = finding.witness
    assert play is not None
    touched: set[str] = set()
    machine = Machine(graph, mission=play.mission or None, players=play.players, touched=touched)
    shortages = _watch_shortages(machine)
    try:
        state = start_game(machine, story=play.story or None, seed=play.seed or 0, rolls=play.rolls)
        for letter in play.choices:
            state.apply([offer.letter for offer in state.choices()].index(letter))
    except RuleError:
        return finding.code in ("setup-fails", "trigger-loop") or _is_short(finding, shortages)
    except (ValueError, PlayError):
        return False
    if finding.code == "short-deck":
        return _is_short(finding, shortages)
    if finding.code in ("dead-end", "no-option"):
        return state.stuck == finding.code
    # A story played alone skips its waits, so a witness can only lead up to an endless one.
    for chapter in (each for story in graph.stories for each in story.chapters):
        if chapter.origin[:2] == finding.span[:2] and "waiting for ever" in finding.message:
            return f"chapter:{chapter.id}" in touched
    # A trap, or a setup that asks for ever: no play from here may get out.
    with suppress(RuleError):
        for _ in range(100):
            if state.status == "waiting":
                state.apply(choose_at_random(state, 0))
    return state.status in ("waiting", "stuck") and state.ended is None and state.turn == 0


def _is_short(finding: Diagnostic, shortages: set[g.Origin]) -> bool:
    return finding.code == "short-deck" and finding.span in shortages


def _watch_shortages(machine: Machine) -> set[g.Origin]:
    lines: set[g.Origin] = set()

    def firsts(count: int, items: tuple[Any, ...]) -> tuple[Any, ...]:
        if len(items) < count:
            lines.update(machine.program.running(currentframe()))
        return items[: max(count, 0)]

    machine.program.names.update(firsts=firsts, first=lambda items: (*firsts(1, items), None)[0])
    return lines


class Watch:
    """Plays random games, and notes each finding that one of them contradicts."""

    def __init__(self, graph: g.Graph, mission: str | None, findings: list[Diagnostic]) -> None:
        self.mission = mission or graph.default_mission
        at = {(_ACCUSES[f.code], *f.span[:2]): f for f in findings if f.code in _ACCUSES}
        self.accused: list[tuple[Any, Diagnostic]] = [
            (node, at[key])
            for node in walk(graph.content)
            if (key := (type(node), *getattr(node, "origin", ())[:2])) in at
            # One line may declare several flags.
            and (not isinstance(node, g.Field) or node.origin[2] == at[key].span[2])
        ]
        # A locked key is reported at the line that would hand it over.
        self.accused += [
            (card, finding)
            for line, finding in self.accused
            if isinstance(line, g.Do)
            for card in graph.cards
            if g.Named(card.id) in walk(line)
        ]
        others = tuple(f"`{each.id}`" for each in graph.missions if each.id != self.mission)
        self.unwinnable = [
            each
            for each in findings
            if each.code == "no-victory" and not any(name in each.message for name in others)
        ]
        self.graph = _marked(graph, {n.origin for n, _ in self.accused if isinstance(n, g.Branch)})
        self.touched: set[str] = set()
        self.refuted: set[Diagnostic] = set()
        self.crashes = 0

    def play(self, seeds: range) -> None:
        fewest, most = Machine(self.graph, mission=self.mission).edition.players
        machines: dict[int, Machine] = {}
        for seed in seeds:
            players = fewest + seed % (most - fewest + 1)
            if players not in machines:
                machines[players] = Machine(
                    self.graph, mission=self.mission, players=players, touched=self.touched
                )
            try:
                result = play_unattended(
                    machines[players],
                    choose_at_random,
                    seed,
                    max_decisions=MOST_DECISIONS,
                    watch=self._look if self.accused else None,
                )
                self.refuted.update(self.unwinnable if result.winners else ())
            except RuleError:
                self.crashes += 1
        for node, finding in self.accused:
            if not self.touched.isdisjoint(_marks(node)):
                self.refuted.add(finding)

    def _look(self, state: State) -> None:
        world = state.machine.world
        for node, finding in self.accused:
            seen = False
            if isinstance(node, g.Option):
                seen = any(option.id == node.id for option, _ in state.offered)
            elif isinstance(node, g.Field) and node.id in world.slots:
                seen = bool(state.v[world.slots[node.id]])
            elif isinstance(node, g.Card) and node.id in world.things:
                # In play, held by someone or lying on the board; a supply does not count.
                zones = (state.v[copy.at] for copy in world.things[node.id].copies)
                seen = any(zone and (zone.in_play or zone.owner) for zone in zones)
            if seen:
                self.refuted.add(finding)


def _marks(node: g.Node) -> Iterator[str]:
    if isinstance(node, g.Chapter):
        yield f"chapter:{node.id}"
    elif isinstance(node, g.Trigger):
        yield f"trigger:{node.id}"
    elif isinstance(node, g.Branch):
        yield f"action:{node.origin}"


def _marked(graph: g.Graph, branches: set[g.Origin]) -> g.Graph:
    """A branch leaves no mark when it runs, so each of these first calls an empty action."""

    def rebuilt(node: Any) -> Any:
        if type(node) is tuple:
            return tuple(map(rebuilt, node))
        if not isinstance(node, g.Node):
            return node
        node = replace(node, **{f: rebuilt(getattr(node, f)) for f in node.__struct_fields__})
        if isinstance(node, g.Branch) and node.origin in branches:
            return replace(node, body=(g.Do(node.origin, g.Call(str(node.origin), ())), *node.body))
        return node

    if not branches:
        return graph
    first, *rest = (replace(layer, stories=rebuilt(layer.stories)) for layer in graph.layers)
    marks = tuple(g.Procedure(at, str(at), g.Signature(("mark",)), ()) for at in sorted(branches))
    return replace(graph, layers=(replace(first, procedures=first.procedures + marks), *rest))
