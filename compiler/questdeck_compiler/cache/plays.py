"""Stores plays compactly: each as the moves in which it differs from the one before."""

from __future__ import annotations

from questdeck_compiler.analysis.play.scripts import Script
from questdeck_compiler.cache.results import Codec

_Packed = list[tuple[int, Script]]  # how many moves it shares, and a script of the rest


def _pack(kept: tuple[str, list[Script]]) -> tuple[str, _Packed]:
    packed: _Packed = []
    last: tuple[object, ...] = ()
    for script in sorted(kept[1], key=lambda each: each.moves):
        shared = 0
        while shared < min(len(last), len(script.moves)) and last[shared] == script.moves[shared]:
            shared += 1
        packed.append((shared, script._replace(moves=script.moves[shared:])))
        last = script.moves
    return kept[0], packed


def _unpack(stored: tuple[str, _Packed]) -> tuple[str, list[Script]]:
    scripts: list[Script] = []
    for shared, rest in stored[1]:
        scripts.append(
            rest._replace(moves=scripts[-1].moves[:shared] + rest.moves) if shared else rest
        )
    return stored[0], scripts


# The key of the game that they were found in, and the plays.
PLAYS = Codec(tuple[str, _Packed], _pack, _unpack)
