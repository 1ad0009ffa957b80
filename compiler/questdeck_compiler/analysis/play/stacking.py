"""Lets directed play choose the order of a deck, by changing an earlier shuffle after the fact.

Two cards trade places in its result. The play is then repeated with that shuffle changed, and its
luck is written down as `--draws`. If the repeat goes another way it shows less, but nothing false.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from random import Random
from typing import Any

from questdeck_compiler.analysis.play.archive import Cell
from questdeck_compiler.analysis.play.policy import pick
from questdeck_compiler.analysis.play.replay import Recorder, play_once
from questdeck_compiler.analysis.play.scripts import Script, Swap
from questdeck_compiler.analysis.play.tables import Dealer
from questdeck_compiler.analysis.play.watcher import Watcher
from questdeck_runtime.vm.chance import Chance
from questdeck_runtime.vm.position import Position
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing
from questdeck_runtime.vm.visibility import seen_by


def stacked(cell: Cell, wanted: Iterable[Thing], random: Random) -> Cell:
    """With each of these cards that is still unseen as near the top of some pile as it can be."""
    state, swaps, placed = cell.state.copy(), cell.trail.start.swaps, set[Thing]()
    zones = state.machine.world.zones.values()
    for card in wanted:
        shuffle = _last_shuffle(cell, state, card)
        if shuffle is not None:
            piles = ([c for c in state.v[zone.slot] if c not in placed] for zone in zones)
            firsts = (next(filter(partial(_is_from, cell, state, shuffle), p), None) for p in piles)
            if (other := pick(random, [each for each in firsts if each] or [card])) is not card:
                _trade(state, card, other)
                swaps += (Swap(shuffle, card.key, other.key),)
        placed.add(card)
    start = cell.trail.start._replace(swaps=swaps)
    return cell._replace(state=state, trail=cell.trail._replace(start=start))


def recast(cell: Cell, wanted: Iterable[Thing], random: Random) -> Script | None:
    """The play that led here, with each card dealt in place of another of its kind.

    That is the last one used, or one that a player still holds.
    """
    swaps, state = cell.trail.start.swaps, cell.state
    own = [zone for zone in state.machine.world.zones.values() if zone.actor]
    for card in wanted:
        held = [each for zone in own for each in state.v[zone.slot] if each.kind == card.kind]
        is_held = held and random.random() < 0.5
        other = pick(random, held) if is_held else cell.latest.get(card.kind, card)
        both = (n for n, pile in enumerate(cell.shuffles) if card in pile and other in pile)
        if other.copies is not card.copies and (shuffle := max(both, default=None)) is not None:
            swaps += (Swap(shuffle, card.key, other.key),)
    return cell.trail.script()._replace(swaps=swaps) if swaps != cell.trail.start.swaps else None


def _last_shuffle(cell: Cell, state: State, card: Thing) -> int | None:
    """Counting from 0; None if the card has come to light."""
    if seen_by(state, card) or state.v[card.at].in_play:
        return None
    return next((n for n in reversed(range(len(cell.shuffles))) if card in cell.shuffles[n]), None)


def _is_from(cell: Cell, state: State, shuffle: int, card: Thing) -> bool:
    return card in cell.shuffles[shuffle] and _last_shuffle(cell, state, card) == shuffle


def _trade(state: State, one: Thing, other: Thing) -> None:
    v, traded = state.v, {one: other, other: one}
    for zone in {v[one.at], v[other.at]}:
        v[zone.slot] = tuple([traded.get(card, card) for card in v[zone.slot]])
    v[one.at], v[other.at] = v[other.at], v[one.at]
    v[one.seen], v[other.seen] = v[other.seen], v[one.seen]


class _Swapping(Recorder):
    def __init__(self, swaps: Sequence[Swap]) -> None:
        super().__init__()
        self._swaps, self._count = swaps, 0

    def shuffle(self, s: Position, pile: list[Any]) -> None:
        before = pile.copy()
        Chance.shuffle(self, s, pile)
        for swap in self._swaps:
            if swap.shuffle == self._count:
                swap.apply(pile)
        self._count += 1
        self.write_down(before, pile)


def with_draws(dealer: Dealer, watcher: Watcher, script: Script) -> Script:
    """The same play, in a form that `questdeck play` can repeat."""
    if not script.swaps:
        return script
    _, trail = play_once(dealer, watcher, script, chance := _Swapping(script.swaps))
    return trail.script()._replace(draws=tuple(chance.numbers), swaps=())
