"""What to simulate, as plain data that can be sent to a worker."""

from __future__ import annotations

from msgspec import Struct

from questdeck_runtime.bots.learned import Policy
from questdeck_runtime.graph.nodes import Graph
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.observer import Observer
from questdeck_runtime.vm.position import mixed


class Plan(Struct, frozen=True, kw_only=True):
    """`graphs` is the version to report on, and then the older one or those of a sweep."""

    graphs: tuple[Graph, ...]
    mission: str | None
    story: str | None
    players: int
    settings: dict[str, str]
    bots: tuple[str, ...]  # one for each seat
    seed: int
    max_turns: int
    max_replays: int  # of each fault
    policy: Policy | None = None  # of the learned bot
    other_bot: str | None = None  # that has every seat in the second version
    is_sweep: bool = False

    def machine(self, graph: Graph, observer: Observer | None = None) -> Machine:
        return Machine(
            graph,
            mission=self.mission,
            players=self.players,
            settings=self.settings,
            observer=observer,
        )

    def seed_of(self, game: int) -> int:
        """Runs with neighbouring seeds share no games. 52 bits fit any JSON reader's numbers."""
        return mixed(mixed(self.seed) + game) >> 12

    def bots_of(self, game: int, version: int = 0) -> tuple[str, ...]:
        """The bots move on one seat with each game, so that each plays every seat equally."""
        if version and self.other_bot:
            return (self.other_bot,) * len(self.bots)
        step = -game % len(self.bots)
        return self.bots[step:] + self.bots[:step]
