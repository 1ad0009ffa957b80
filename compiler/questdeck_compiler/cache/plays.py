"""Stores plays compactly: each as the moves in which it differs from a neighbour."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from questdeck_compiler.analysis.play.scripts import Move, Script
from questdeck_compiler.cache.results import Codec


class Plays(NamedTuple):
    """What `--coverage` last found. Parts go by names, and scripts by their places in the list."""

    scripts: Sequence[Script] = ()
    shown: Mapping[str, int] = {}
    faulty: frozenset[int] = frozenset()  # the scripts that show a fault
    given_up: frozenset[str] = frozenset()  # the parts that have no script
    rules: str = ""  # a digest of all but the bodies of chapters
    chapters: Mapping[str, str] = {}  # a digest of each, by id


# Its place, how many moves it shares with the one before, and a script of the rest.
_Packed = list[tuple[int, int, Script]]


def _pack(kept: Plays) -> tuple[Plays, _Packed]:
    packed: _Packed = []
    last: tuple[object, ...] = ()
    for place, script in sorted(enumerate(kept.scripts), key=lambda each: each[1].moves):
        shared = 0
        while shared < min(len(last), len(script.moves)) and last[shared] == script.moves[shared]:
            shared += 1
        packed.append((place, shared, script._replace(moves=script.moves[shared:])))
        last = script.moves
    return kept._replace(scripts=()), packed


def _unpack(stored: tuple[Plays, _Packed]) -> Plays:
    scripts: dict[int, Script] = {}
    moves: tuple[Move, ...] = ()
    for place, shared, rest in stored[1]:
        moves = moves[:shared] + rest.moves
        scripts[place] = rest._replace(moves=moves)
    return stored[0]._replace(scripts=[scripts[place] for place in range(len(scripts))])


PLAYS = Codec(tuple[Plays, _Packed], _pack, _unpack)
