"""Stores plays compactly: each as the moves in which it differs from the one before."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from questdeck_compiler.analysis.play.scripts import Script
from questdeck_compiler.cache.results import Codec


class Plays(NamedTuple):
    """What `--coverage` last found, and the names of the parts that it found no play for."""

    scripts: Sequence[Script] = ()
    given_up: frozenset[str] = frozenset()


_Packed = list[tuple[int, Script]]  # how many moves it shares, and a script of the rest


def _pack(kept: Plays) -> tuple[list[str], _Packed]:
    packed: _Packed = []
    last: tuple[object, ...] = ()
    for script in sorted(kept.scripts, key=lambda each: each.moves):
        shared = 0
        while shared < min(len(last), len(script.moves)) and last[shared] == script.moves[shared]:
            shared += 1
        packed.append((shared, script._replace(moves=script.moves[shared:])))
        last = script.moves
    return sorted(kept.given_up), packed


def _unpack(stored: tuple[list[str], _Packed]) -> Plays:
    scripts: list[Script] = []
    for shared, rest in stored[1]:
        scripts.append(
            rest._replace(moves=scripts[-1].moves[:shared] + rest.moves) if shared else rest
        )
    return Plays(scripts, frozenset(stored[0]))


PLAYS = Codec(tuple[list[str], _Packed], _pack, _unpack)
