"""Learns from play how each kind of card travels between zones, to tell how far one has to go."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from questdeck_compiler.analysis.parts import Game
from questdeck_compiler.analysis.play.watcher import SELDOM, Watcher
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, Zone

_OUT_OF_REACH = 5.0


class CardRoutes(Watcher):
    """Zones go by their fields, so that all hands are one. The box is ""."""

    def __init__(self, game: Game, nodes: Iterable[int]) -> None:
        super().__init__(game, nodes, SELDOM)
        self._sources: dict[tuple[str, str], set[str]] = defaultdict(set)  # by kind and zone
        self._firing: dict[tuple[str, str], set[str]] = defaultdict(set)  # by kind and moment
        self.handled: list[Thing] = []  # moved or turned up, since the list was last cleared
        self._hops: dict[tuple[str, str], dict[str, int]] = {}

    def cards_moving(self, s: State, things: tuple[Thing, ...], zone: Zone) -> None:
        super().cards_moving(s, things, zone)
        self.handled += things if s.turn else ()
        for thing in things if s.turn else ():
            self._learn(self._sources[thing.kind, zone.field.id], s.v[thing.at])

    def cards_turning_up(self, s: State, things: tuple[Thing, ...]) -> None:
        super().cards_turning_up(s, things)
        self.handled += things

    def trigger_fired(self, s: State, trigger: g.Trigger, card: Thing | None, you: Any) -> None:
        if card is not None:
            self._learn(self._firing[card.kind, trigger.moment], s.v[card.at])

    def _learn(self, known: set[str], zone: Zone | None) -> None:
        if (name := zone.field.id if zone else "") not in known:
            known.add(name)
            self._hops.clear()

    def place(self, state: State, card: Thing, moment: str) -> tuple[str, float]:
        """The zone of the nearest copy, and how far it is from where it would hear the moment."""
        hops = self._hops_to(card.kind, moment)
        places = []
        for copy in card.copies:
            zone = state.v[copy.at]
            name = zone.field.id if zone else ""
            if hops:
                far = 0.4 * hops[name] if name in hops else _OUT_OF_REACH
            else:
                far = 3 if not zone else 0 if zone.in_play or zone.owner else 1
            if zone and not zone.in_play and not (zone.actor and zone.field.visibility != "hidden"):
                far += 0.45 * state.v[zone.slot].index(copy).bit_length()
            places.append((name, far))
        return min(places, key=lambda each: each[1])

    def _hops_to(self, kind: str, moment: str) -> dict[str, int]:
        if (kind, moment) not in self._hops:
            hops = self._hops[kind, moment] = dict.fromkeys(self._firing.get((kind, moment), ()), 0)
            queue = list(hops)
            for zone in queue:  # grows as it goes
                for source in self._sources.get((kind, zone), set()) - hops.keys():
                    hops[source] = hops[zone] + 1
                    queue.append(source)
        return self._hops[kind, moment]
