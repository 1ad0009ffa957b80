"""A bot's own luck, which is apart from the game's dice."""

from __future__ import annotations

from functools import lru_cache

from questdeck_runtime.vm.position import mixed
from questdeck_runtime.vm.state import State


@lru_cache(maxsize=16)
def _luck(seed: int) -> int:
    return mixed(~seed)


def whim(state: State, seed: int) -> int:
    """64 random bits for this decision."""
    return mixed(_luck(seed) + state.decisions)


def choose_at_random(state: State, seed: int) -> int:
    options = len(state.offered)
    return whim(state, seed) * options >> 64 if options > 1 else 0
