"""Trains the learned bot for a command, with a progress bar."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from questdeck_compiler.cache.policies import policy_for
from questdeck_runtime.bots.autoplay import MOST_TURNS
from questdeck_runtime.bots.learned import Policy
from questdeck_runtime.session.session import Session
from questdeck_runtime.simulation.plan import Plan
from questdeck_runtime.simulation.workers import Workers
from questdeck_workbench.console.progress import progress


def trained(
    plan: Plan,
    root: Path | None,
    workers: Workers,
    *,
    games: int | None = None,
    goes_on: bool = False,
    report: Callable[[int], object] | None = None,
) -> Policy:
    """`report` is told the percentage in place of the bar."""
    with progress("Training the learned bot, in percent", 100) as bar:
        told = report or bar
        return policy_for(
            plan, root, workers, lambda share: told(int(100 * share)), games=games, goes_on=goes_on
        )


def training_plan(game: Session) -> Plan:
    """That of `simulate` with its usual seed, so that one bot serves both, and every deal."""
    setup = game.setup
    return Plan(
        graphs=(game.graph,),
        mission=setup.mission or None,
        story=setup.story,
        players=game.state.machine.players,
        settings={name: str(value) for name, value in setup.settings.items()},
        bots=(),
        seed=0,
        max_turns=MOST_TURNS,
        max_replays=0,
    )
