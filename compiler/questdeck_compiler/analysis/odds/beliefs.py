"""What a seat can believe: the positions that fit all that it has seen, each with its chance.

The chances of a belief add up to 1, so the same belief is met again however it was come by. A pause
is not something that a seat sees, so a belief may be part of the way through what happens next.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping

from gmpy2 import mpq

from questdeck_compiler.analysis.limits import LimitReached
from questdeck_compiler.analysis.odds.chart import Stop
from questdeck_compiler.analysis.odds.equations import ONE, Row, cost, solve
from questdeck_compiler.analysis.odds.stretches import Signs, Stretches, totals

# A position, with the signs that the seat has yet to see before play gets there.
Place = tuple[Signs, int | Stop]
Belief = frozenset[tuple[Place, mpq]]

_PLACE_COST = 4  # beyond that of its fraction


def certain(position: int) -> Belief:
    return frozenset([(((), position), ONE)])


class Beliefs:
    def __init__(self, stretches: Stretches) -> None:
        self._stretches = stretches
        self._budget = stretches.budget
        self._after_pause: dict[int, dict[Place, mpq]] = {}
        self._twins: set[tuple[int, int]] = set()
        # A set has no fixed order, and the order of work decides where it is cut short.
        self._members: dict[Belief, list[tuple[Place, mpq]]] = {}

    def onward(self, belief: Belief) -> list[dict[Belief | Stop, mpq]]:
        """For each option if the seat must decide, and otherwise just once."""
        members = self._members.get(belief) or list(belief)
        positions = self._deciding(members)
        if not positions:
            return [self._sorted_by_sight(members)]
        offers = zip(*[self._stretches.of(position) for position in positions], strict=True)
        return [
            self._sorted_by_sight(
                (place, weight * chance)
                for stretch, (_, weight) in zip(option, members, strict=True)
                for place, chance in stretch.chances.items()
            )
            for option in offers
        ]

    def is_never_in_doubt(self) -> bool:
        """Whether the seat knows each decision's position, but for twins. Plays nothing new."""
        stretches = self._stretches
        if stretches.has_draws and stretches.has_blind_options:
            return False
        pending = [certain(position) for position in self._before_draws()]
        met = set(pending)
        while pending:
            for chances in self.onward(pending.pop()):
                for belief in chances:
                    if isinstance(belief, frozenset) and belief not in met:
                        deciding = self._deciding(self._members[belief])
                        if not all(self._are_twins(deciding[0], each) for each in deciding[1:]):
                            return False
                        met.add(belief)
                        pending += [] if deciding else [belief]
        return True

    def _are_twins(self, one: int, other: int) -> bool:
        """Whether all that follows looks and goes the same, as when a hidden card is never drawn.

        Each pair is taken for twins while it is compared, so a failure must end the whole search.
        """
        stretches, pending = self._stretches, [(one, other)]
        while pending:
            if (pair := pending.pop()) in self._twins or pair[0] == pair[1]:
                continue
            self._twins.add(pair)
            if len({(stretches.views.get(at), stretches.offers.get(at)) for at in pair}) > 1:
                return False
            for ours, theirs in zip(*map(stretches.of, pair), strict=True):
                self._budget.spend(len(ours.chances))
                if list(ours.chances.values()) != list(theirs.chances.values()):
                    return False
                for (signs, at), (same, to) in zip(ours.chances, theirs.chances, strict=True):
                    if signs == same and isinstance(at, int) and isinstance(to, int):
                        pending.append((at, to))
                    elif (signs, at) != (same, to):
                        return False
        return True

    def _before_draws(self) -> list[int]:
        """The decisions, or the start, from which a draw can come before the next decision."""
        known, views = self._stretches.known, self._stretches.views
        sources = defaultdict(list)
        for position, stretches in known.items():
            for stretch in stretches:
                for _, target in stretch.chances:
                    if target not in views:
                        sources[target].append(position)
        found = [p for p, stretches in known.items() if any(s.has_draws for s in stretches)]
        met = set(found)
        for position in found:  # grows as it goes
            more = [source for source in dict.fromkeys(sources[position]) if source not in met]
            met.update(more)
            found += more
        return [position for position in found if position in views or not position]

    def _deciding(self, members: list[tuple[Place, mpq]]) -> list[int]:
        """The positions, if the seat has seen everything up to one decision; or else none."""
        views = self._stretches.views
        found = [at for (signs, at), _ in members if not signs and isinstance(at, int)]
        is_one = len(found) == len(members) and len(set(map(views.get, found))) == 1
        return found if is_one and found[0] in views else []

    def _sorted_by_sight(self, places: Iterable[tuple[Place, mpq]]) -> dict[Belief | Stop, mpq]:
        """Lets the seat see as far ahead as it can before some position's pause."""
        views, found = self._stretches.views, totals(self._past_pauses(places))
        self._budget.spend(sum(map(cost, found.values())) + _PLACE_COST * len(found))
        paused = [len(signs) for signs, at in found if isinstance(at, int) and at not in views]
        ahead = min(paused, default=None)
        groups: dict[Hashable, list[tuple[Place, mpq]]] = defaultdict(list)
        stops = []
        for (signs, at), chance in found.items():
            if not isinstance(at, int):
                stops.append((at, chance))
            elif ahead is None or len(signs) < ahead:
                groups[signs, views[at]].append((((), at), chance))
            else:
                groups[signs[:ahead], None].append(((signs[ahead:], at), chance))
        return totals([*stops, *map(self._normalised, groups.values())])

    def _normalised(self, members: list[tuple[Place, mpq]]) -> tuple[Belief, mpq]:
        whole = sum([chance for _, chance in members[1:]], members[0][1])
        members = [(place, chance / whole) for place, chance in members]
        self._members.setdefault(belief := frozenset(members), members)
        return belief, whole

    def _past_pauses(self, places: Iterable[tuple[Place, mpq]]) -> Iterator[tuple[Place, mpq]]:
        for place, weight in places:
            if (pause := self._pause_at(place)) is None:
                yield place, weight
                continue
            if pause not in self._after_pause:
                self._solve_silence(pause)
            yield from ((to, weight * chance) for to, chance in self._after_pause[pause].items())

    def _pause_at(self, place: Place) -> int | None:
        signs, at = place
        is_pause = not signs and isinstance(at, int) and at not in self._stretches.views
        return at if is_pause and isinstance(at, int) else None

    def _solve_silence(self, start: int) -> None:
        """Where play gets to from a pause before the seat sees anything, perhaps round a loop."""
        rows: dict[int, Row] = {}
        exits: dict[Place, int] = {}
        pending = [start]
        while pending:
            if (position := pending.pop()) in rows:
                continue
            rows[position] = row = {}
            for place, chance in self._chances_from(position).items():
                if (pause := self._pause_at(place)) is None:
                    row[exits.setdefault(place, ~len(exits))] = chance
                else:
                    row[pause] = chance
                    pending.append(pause)
        places = list(exits)
        answer = solve(rows, [start], self._budget)[start]
        found = {places[~key]: answer[key] for key in sorted(answer, reverse=True)}
        if endless := ONE - sum(found.values()):
            found = totals([*found.items(), (((), None), endless)])
        self._after_pause[start] = found

    def _chances_from(self, pause: int) -> Mapping[Place, mpq]:
        return self._after_pause.get(pause) or self._stretches.of(pause)[0].chances


def is_open(stretches: Stretches) -> bool:
    """Whether the seat is proved to know, at each decision, all that bears on what follows."""
    try:
        return Beliefs(stretches).is_never_in_doubt()
    except LimitReached:
        return False
