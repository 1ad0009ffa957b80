"""Keeps what the learned bot has learnt of each game, as plain data."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from questdeck_compiler.cache import digests
from questdeck_compiler.cache.results import Codec
from questdeck_compiler.cache.store import Cache, users_cache
from questdeck_runtime.bots.learned import Policy
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.simulation.fingerprint import fingerprint
from questdeck_runtime.simulation.plan import Plan
from questdeck_runtime.simulation.workers import Workers

_POLICY = Codec(Policy)
_LATEST = "latest"


def policy_for(
    plan: Plan,
    root: Path | None,
    workers: Workers,
    report: Callable[[float], object],
    *,
    games: int | None = None,
    goes_on: bool = False,
) -> Policy:
    """Trained now, unless it was before. `goes_on` starts from the last one for this table."""
    cache, root = users_cache("bots") or Cache(), root or Path("graph")
    plan = replace(plan, graphs=plan.graphs[:1], bots=(), policy=None)
    graph, settings = plan.graphs[0], sorted(plan.settings.items())
    table = repr((graph.name, plan.mission, plan.story, plan.players))
    key = digests.of_parts(
        fingerprint(graph, plan.mission),
        _names_of_options(plan),
        repr((settings, plan.max_turns, plan.seed, games)),
    )
    continued = f"{key} continued"
    with cache.results_in(root, table) as results:
        found: Policy | None = results.get(key, _POLICY)
        found = found or (results.get(continued, _POLICY) if goes_on else None)
        start: Policy | None = results.get(_LATEST, _POLICY) if goes_on else None
    if found is None:
        from questdeck_runtime.learning.training import train  # It imports NumPy.

        found = train(plan, workers, report, games=games, start=start)
        with cache.results_in(root, table) as results:
            results.put(continued if start else key, _POLICY, found)
            results.put(_LATEST, _POLICY, found)
    return found


def _names_of_options(plan: Plan) -> str:
    """A policy knows an option by its id, which a fingerprint leaves out."""
    nodes = walk(tuple(replace(x, tests=()) for x in Edition(plan.graphs[0], plan.mission).layers))
    return " ".join(node.id for node in nodes if isinstance(node, g.Option | g.Pick | g.Choice))
