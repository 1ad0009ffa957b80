"""The interpreter behind PettingZoo's interface for agents that take turns."""

from __future__ import annotations

import operator
import secrets
from collections.abc import Mapping
from typing import Any

import click
import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from questdeck.pettingzoo.observations import LARGEST, ObservationEncoder
from questdeck_compiler.load import real_paths
from questdeck_runtime.bots.autoplay import is_stalled
from questdeck_runtime.errors import PlayError, QuestdeckError
from questdeck_runtime.text import printable
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.position import mixed
from questdeck_runtime.vm.seats import table_description, winners
from questdeck_runtime.vm.state import State, start_game

_RENDER_MODES = ("ansi", "human")
_STORY_REWARDS = {"completed": 1.0, "failed": -1.0}


class Environment(AECEnv[str, Any, Any]):  # type: ignore[misc]
    """`limits` are the most turns and decisions. `files` are the paths that errors should name."""

    def __init__(
        self,
        machine: Machine,
        story: str | None,
        files: Mapping[str, str],
        *,
        limits: tuple[int, int],
        max_options: int,
        render_mode: str | None,
    ) -> None:
        super().__init__()
        if render_mode not in (None, *_RENDER_MODES):
            raise QuestdeckError(f"`render_mode` may be ansi, human or None; not `{render_mode}`.")
        if min(*limits, max_options) < 1:
            raise QuestdeckError("`max_turns`, `max_decisions` and `max_options` start at 1.")
        self.metadata = {
            "name": "questdeck_v0",
            "render_modes": list(_RENDER_MODES),
            "is_parallelizable": False,
        }
        self.render_mode = render_mode
        self._machine, self._story, self._files = machine, story, files
        self._limits, self._max_options = limits, max_options
        self._encoder = ObservationEncoder(machine, max_options)
        self.features, self.symbols = self._encoder.features, self._encoder.symbols
        self._seats = {f"player_{seat}": seat for seat in range(machine.players)}
        self.possible_agents = list(self._seats)
        # Each agent has spaces of its own, as each is seeded by itself.
        self.action_spaces = {agent: spaces.Discrete(max_options) for agent in self._seats}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-LARGEST, LARGEST, (len(self.features),), np.int32),
                action_mask=spaces.Box(0, 1, (max_options,), np.int8),
            )
            for agent in self._seats
        }
        self.infos: dict[str, dict[str, Any]] = {}
        self._next_seed = secrets.randbits(63)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """A seed gives the game that `play` gives. Later games without one follow from it."""
        seed = self._next_seed if seed is None else operator.index(seed)
        self._next_seed = mixed(seed) >> 1
        with real_paths(self._files):
            state = start_game(
                self._machine, story=self._story, seed=seed, log=bool(self.render_mode)
            )
            self.agents = list(self.possible_agents)
            self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
            self._skip_agent_selection = None
            self._set_state(state, 0)

    def step(self, action: Any) -> None:
        """An action that the mask rules out raises `PlayError`, and the game is unchanged."""
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        state = self._state.copy()
        try:
            index = operator.index(action)
        except TypeError:
            index = -1
        if not 0 <= index < len(state.offered):
            last = len(state.offered) - 1
            raise PlayError(f"Action {action} is not on offer. The action mask allows 0 to {last}.")
        with real_paths(self._files):
            state.apply(index)
            self._set_state(state, self._state.log[1] if self._state.log else 0)

    def _set_state(self, state: State, already_logged: int) -> None:
        if len(state.offered) > self._max_options:
            raise PlayError(
                f"{len(state.offered)} options are on offer, and there are only "
                f"{self._max_options} actions. Make the environment with a larger `max_options`."
            )
        self._state, self._already_logged = state, already_logged
        status = "stalled" if is_stalled(state, *self._limits) else state.status
        self._waiting = status == "waiting"
        cut_off = status in ("stalled", "stuck")
        self.agent_selection = self.agents[state.seat]
        self.truncations = dict.fromkeys(self.agents, cut_off)
        self.terminations = dict.fromkeys(self.agents, not (cut_off or self._waiting))
        self.rewards = dict.fromkeys(self.agents, _STORY_REWARDS.get(status, 0.0))
        if status == "finished":
            won = winners(state)
            self.rewards = {a: 1.0 if seat in won else -1.0 for a, seat in self._seats.items()}
        self._accumulate_rewards()
        self.infos = {a: {"status": status, "prompt": "", "options": []} for a in self.agents}
        if self._waiting:
            texts = [offer.text for offer in state.choices()]
            self.infos[self.agent_selection].update(prompt=state.prompt, options=texts)
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Any]:
        state, seat = self._state, self._seats[agent]
        mask = np.zeros(self._max_options, np.int8)
        if self._waiting and state.seat == seat:
            mask[: len(state.offered)] = 1
        return {"observation": self._encoder.observe(state, seat), "action_mask": mask}

    def render(self) -> str | None:
        """What the last action did, the table and the options, as the deciding seat sees them."""
        if self.render_mode is None:
            return None
        state = self._state
        lines = [entry.text for entry in state.read_log(state.seat, self._already_logged)]
        if self._waiting:
            with real_paths(self._files):
                lines += table_description(state, state.seat)
            lines.append(f"{self.agent_selection}: {state.prompt}".rstrip())
            lines += (f"  {index}. {offer.text}" for index, offer in enumerate(state.choices()))
        text = "\n".join(map(printable, lines))
        if self.render_mode == "ansi":
            return text
        click.echo(text)
        return None

    def close(self) -> None:
        """There is nothing to release."""
