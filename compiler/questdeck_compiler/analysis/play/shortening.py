"""Shortens a play that directed play stumbled on, so that a designer can follow it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from questdeck_compiler.analysis.play.replay import Replayer
from questdeck_compiler.analysis.play.scripts import Script
from questdeck_compiler.analysis.play.watcher import Mishap

_MOST_MOVES = 1_500  # replayed for one play
_SETUP_COST = 10


def shortened(
    replayer: Replayer, key: Hashable, mishap: Mishap, script: Script, fewest_players: int
) -> tuple[Mishap, Script]:
    """A play with fewer players or moves that has a mishap of the same key; or else this one."""
    left, has_shrunk = _MOST_MOVES, mishap.kind != "endless"  # Each replay of that takes a second.
    while has_shrunk:
        has_shrunk = False
        for candidate in _smaller(script, fewest_players):
            left -= _SETUP_COST + len(candidate.moves)
            if left < 0:
                break
            if found := replayer.evidence([candidate]).mishaps.get(key):
                mishap, script, has_shrunk = found[0], found[1].script(), True
                break
    return mishap, script


def _smaller(script: Script, fewest_players: int) -> Iterator[Script]:
    table, moves = script.table, script.moves
    if table.players > fewest_players:
        # Other seats' first choices are no longer asked for.
        for skipped in range(min(table.players - fewest_players + 1, len(moves))):
            smallest = table._replace(players=fewest_players)
            yield script._replace(table=smallest, moves=moves[:1] + moves[1 + skipped :])
    size = len(moves) // 2
    while size:
        for start in range(len(moves) - size, 0, -size):
            yield script._replace(moves=moves[:start] + moves[start + size :])
        size //= 2
