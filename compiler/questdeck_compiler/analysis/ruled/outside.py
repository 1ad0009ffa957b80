"""What the rest of the game may give a story to work with, under any of its missions."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from questdeck_compiler.analysis import ranges as r
from questdeck_compiler.analysis.ranges import NOTHING, Range
from questdeck_compiler.analysis.reach import atoms as a
from questdeck_compiler.analysis.reach.facts import Locals
from questdeck_compiler.analysis.reach.notes import Write
from questdeck_compiler.analysis.reach.whole_game import Reach, reaches
from questdeck_compiler.analysis.ruled.cast import missions_of, readers
from questdeck_runtime.graph import nodes as g

Place = g.Variable | g.Member
_YOU = g.Local(g.YOU)


class Drift(NamedTuple):
    """How other code may change a field: what it stores, and whether it adds or takes away."""

    stored: Range
    rises: bool
    falls: bool

    def after(self, values: Range) -> Range:
        values = r.union([values, self.stored])
        if not (self.rises or self.falls):
            return values
        return r.between(
            None if self.falls else values[0][0], None if self.rises else values[-1][1]
        )


class Outside:
    """Words, cards and `nothing` have codes, far from any number that a game uses.

    `readers` are the cards that the ruleset says can be `you`; none if it does not say.
    """

    def __init__(self, graph: g.Graph, story: g.Story) -> None:
        self.story, self.readers = story, readers(graph, story)
        self.games = reaches(graph, missions_of(graph, story))
        self.is_known = all(game.runs_story(story) for game in self.games)
        self.is_read_once = self.is_known and not any(story.id in n.read_again for n in self.games)
        self._codes: dict[g.Expression, int] = {g.Constant(None): NOTHING}
        self._you = [self._readers_in(game) for game in self.games] if self.is_known else []

    def code(self, value: g.Constant | g.Named) -> int:
        if isinstance(value, g.Constant) and isinstance(value.value, int):
            return int(value.value)
        return self._codes.setdefault(value, NOTHING + len(self._codes))

    def each_game(self) -> Iterator[tuple[Reach, Locals]]:
        """With the locals of a chapter there."""
        for game, you in zip(self.games, self._you, strict=False):
            yield game, {g.YOU: you, g.THIS: game.atoms.things[f"story:{self.story.id}"]}

    def values(self, node: g.Expression) -> Range:
        """All that it may come to in a chapter."""
        found = [self._range(game, game.answer(node, names)) for game, names in self.each_game()]
        return r.union(found) or r.ANYTHING

    def values_before(self, node: g.Expression, statements: frozenset[int]) -> Range:
        """The same, for as long as none of the statements, given by identity, has run."""
        earlier = [(game.before(statements), names) for game, names in self.each_game()]
        return r.union(self._range(game, game.answer(node, names)) for game, names in earlier)

    def may_run(self, node: g.Node) -> bool:
        return not self._is_whole or any(game.runs(node) for game in self.games)

    def may_run_out(self, chapter: g.Chapter) -> bool:
        return not self._is_whole or any(game.returns(chapter) for game in self.games)

    def tests(self, goal: g.Deferred) -> bool:
        """Whether the rules ever ask if it holds."""
        tested = (id(goal.condition) in game.flow.notes.tested for game in self.games)
        return not self._is_whole or any(tested)

    def is_only_read_alone(self) -> bool:
        return all(self.story.id in game.unread for game in self.games)

    def is_loose(self, chapter: g.Chapter) -> bool:
        """Whether the rules may open it without being handed it."""
        return not self.is_known or any(
            game.loose_chapters & game.atoms.things[f"chapter:{chapter.id}"] for game in self.games
        )

    def is_one_field(self, place: Place) -> bool:
        """Whether it is the same field of the same thing throughout, and changes only by `=`."""
        key = a.field_key(place)
        for game, names in self.each_game():
            fields, owner = game.atoms.fields_called(key), self._owners(game, place, names)
            if {field.role for field in fields} != {"state"} or key in game.atoms.modifiers:
                return False
            if any(field.type.name in ("list", "zone", "condition") for field in fields):
                return False
            if isinstance(place, g.Member) and (
                not (isinstance(place.owner, g.Named) or place.owner == _YOU)
                or game.atoms.count(owner) != 1
                or owner & ~game.atoms.all_things
            ):
                return False
        owners = {
            tuple(game.atoms.meanings(you))
            for game, you in zip(self.games, self._you, strict=False)
        }
        is_yours = isinstance(place, g.Member) and place.owner == _YOU
        is_private = any(place == g.Variable(field.id) for field in self.story.variables)
        return (
            self.is_known if is_private else self._is_whole and (len(owners) == 1 or not is_yours)
        )

    def first_values(self, place: Place) -> Range:
        """What a field holds before anything has run."""
        found = []
        for game, names in self.each_game():
            owners = self._owners(game, place, names)
            found.append(self._range(game, game.atoms.first_values(a.field_key(place), owners)))
        return r.union(found)

    def writes(self, place: Place, but: Collection[int]) -> Iterator[tuple[Reach, Write]]:
        """The assignments that may change it, leaving out some by identity."""
        for game, names in self.each_game():
            owners = self._owners(game, place, names)
            for key, write in game.flow.notes.writes[a.field_key(place)].items():
                if key not in but and write.owners & owners and write.values:
                    yield game, write

    def drift(self, place: Place, but: Collection[int]) -> Drift:
        if not self.is_known:
            return Drift(r.ANYTHING, False, False)
        stored, rises, falls = [], False, False
        for game, write in self.writes(place, but):
            numbers = game.atoms.numbers
            if not write.adds:
                fields = game.atoms.fields_called(a.field_key(place))
                stored += [self._range(game, numbers.clamped(write.values, f)) for f in fields]
            elif write.values & ~numbers.all:
                stored.append(r.ANYTHING)
            else:
                low, high = r.ends(numbers.range(write.values))
                rises, falls = rises or high > 0, falls or low < 0
        return Drift(r.union(stored), rises, falls)

    @property
    def _is_whole(self) -> bool:
        return self.is_known and not self.games[0].graph.has_errors

    def _owners(self, game: Reach, place: Place, names: Locals) -> int:
        return (game.answer(place.owner, names) or -1) if isinstance(place, g.Member) else -1

    def _readers_in(self, game: Reach) -> int:
        declared = a.union(game.atoms.thing(card) for card in self.readers)
        found = game.readers(self.story) if not game.graph.has_errors else game.atoms.actors
        return found & declared or declared or found

    def _range(self, game: Reach, mask: int) -> Range:
        atoms = game.atoms
        if not mask or mask & a.LIST:
            return r.ANYTHING
        exact = mask & atoms.all_things & ~atoms.vague
        codes = [code for bit, code in ((a.NO, 0), (a.YES, 1), (a.NOTHING, NOTHING)) if mask & bit]
        codes += [self.code(g.Constant(word)) for word in atoms.meanings(mask & atoms.words)]
        codes += [
            self.code(g.Named(f"{key}1" if key == a.PLAYER else key))
            for key in atoms.meanings(exact)
        ]
        others = mask & ~(exact | atoms.words | atoms.numbers.all | a.EITHER | a.NOTHING)
        rest = r.between(NOTHING + 1, None) if others else ()
        return r.union([atoms.numbers.range(mask), rest, *map(r.only, codes)])
