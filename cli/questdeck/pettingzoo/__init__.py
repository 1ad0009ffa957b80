"""Any game as a PettingZoo environment. It needs the `pettingzoo` extra.

Invariant: an observation is made from the seat's view, so it gives no hidden card away.
"""

from __future__ import annotations

from collections.abc import Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from questdeck.api.content import Content, load
from questdeck.api.paths import Paths
from questdeck_runtime.bots.autoplay import MOST_DECISIONS, MOST_TURNS
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.vm.machine import Machine

if TYPE_CHECKING:
    from pettingzoo import AECEnv

__all__ = ["env"]


def env(
    game: Content | Paths,
    *,
    story: str | None = None,
    players: int | None = None,
    mission: str | None = None,
    settings: Mapping[str, bool | int | str] | None = None,
    max_turns: int = MOST_TURNS,
    max_decisions: int = MOST_DECISIONS,
    max_options: int = 128,
    render_mode: str | None = None,
) -> AECEnv[str, Any, Any]:
    """An environment in which agents take turns. The game is chosen as in `Content.start`.

    Action `n` takes the option at index `n` of those on offer, of which there may be up to
    `max_options`. A game that passes `max_turns` or reaches `max_decisions` is truncated.
    """
    if find_spec("pettingzoo") is None:
        raise QuestdeckError("This needs PettingZoo: pip install 'questdeck[pettingzoo]'.")
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper

    from questdeck.pettingzoo.environment import Environment

    opened = (game if isinstance(game, Content) else load(game))._opened
    at_table = players is not None or mission is not None or bool(settings)
    alone = opened.story_to_play(story, at_table=at_table)
    mission = mission or opened.graph.default_mission
    return OrderEnforcingWrapper(
        Environment(
            Machine(opened.graph, mission=mission, players=players, settings=settings),
            alone.id if alone else None,
            opened.files,
            limits=(max_turns, max_decisions),
            max_options=max_options,
            render_mode=render_mode,
        )
    )
