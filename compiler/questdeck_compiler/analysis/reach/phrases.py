"""All that a built-in phrase may answer or do, and how long a list may be."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable

from questdeck_compiler.analysis import ranges as r
from questdeck_compiler.analysis.reach.atoms import (
    ANY_TEXT,
    EITHER,
    LIST,
    NESTED,
    NO,
    NOTHING,
    PLAYER,
    REPEATS,
    bits,
    items_of,
    listed,
    union,
)
from questdeck_compiler.analysis.reach.facts import Locals, Pile
from questdeck_compiler.analysis.reach.notes import Move
from questdeck_compiler.analysis.reach.values import Values
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.builtins import BUILTINS
from questdeck_runtime.vm.board import NO_ROUTE

JUDGED = frozenset({"empty", "any", "contains", "same-card", "in-play", "is-a"})
DRAWS = {"first": 0, "last": 0, "random": 0, "nth": 1}  # the place of the list
MOVES = {"move": 1, "move-top": 1, "move-at": 2, "shuffle-into": 1}  # the place of the zone
_MOST_ADDED = 500  # different cards that a sum takes one by one


class Phrases(Values):
    @abstractmethod
    def read(self, chapter: str, you: int) -> None: ...

    def builtin(self, node: g.Builtin, names: Locals) -> int:
        name, numbers = node.name, self.atoms.numbers
        if name == "contents":
            return LIST | union([pile.cards for pile in self._piles(node.arguments[0], names)])
        if name in JUDGED:
            return self.verdict(node, names)
        if name == "either":
            sides = zip(node.arguments[1:], self.judge(node.arguments[0], names), strict=True)
            return union([self.value(side, inside) for side, inside in sides if inside])
        given = [self.value(each, names) for each in node.arguments]
        if name in MOVES:
            self._move(node.arguments[0], given[0], given[MOVES[name]], names)
            return NOTHING
        if name in DRAWS:
            items = items_of(given[DRAWS[name]])
            self.handled |= items
            is_sure = name != "nth" and self.shortest(node.arguments[0], names)
            return items if is_sure else items | NOTHING
        if BUILTINS[name].result in ("number", "numbers"):
            found = numbers.of(self._number(node, given, names))
            return listed(found) if name == "range" else found
        return self._other(node, given, names)

    def _other(self, node: g.Builtin, given: list[int], names: Locals) -> int:
        atoms = self.atoms
        match node.name:
            case "just":
                return listed(given[0] & ~NOTHING)
            case "joined":
                return given[0] | given[1] | (REPEATS if items_of(given[0] & given[1]) else 0)
            case "without" if not given[0] & NESTED:
                return given[0] & ~self.certain(node.arguments[1], names)
            case "without" | "reverse" | "shuffled":
                return given[0]
            case "distinct":
                return given[0] if given[0] & NESTED else given[0] & ~REPEATS
            case "firsts":
                taken = given[1] if self.highest(node.arguments[0], names) > 0 else LIST
                self.handled |= taken
                return taken
            case "copies":
                return listed(given[0] & atoms.all_things)
            case "title":
                cards = map(atoms.edition.cards.get, atoms.meanings(given[0] & atoms.all_things))
                return union(atoms.plain(card.title) if card else ANY_TEXT for card in cards)
            case "zone":
                return NOTHING | union(pile.bit for pile in self.piles_with(given[0]))
            case "owner":
                return NOTHING | union(pile.owners for pile in self.piles_with(given[0]))
            case "holder":
                return self.holders(given[0])
            case "players" | "players-from":
                return listed(atoms.things[PLAYER])
            case "player-after" | "player-before":
                return atoms.things[PLAYER]
            case "exits" | "neighbours":
                return listed(atoms.kinds.get(atoms.edition.board_kind, 0))
            case "chapter":
                self.notes.named_chapters |= (chapters := self.inspected(node, names))
                return chapters
            case "remove":
                self.notes.removals[id(self.statement)] |= given[0]
            case "turn-up":
                self.handled |= given[0]
            case "read":
                for key in atoms.meanings(given[0] & atoms.kinds["chapter"]):
                    self.read(key, names[g.YOU])
            case "holds":
                total = 0
                for goal, story in atoms.meanings(given[0] & union(self.goals.values())):
                    self.notes.tested.add(id(goal.condition))
                    inside = {g.YOU: names[g.YOU], g.THIS: story}
                    key = (id(goal), self.context(names[g.YOU]))
                    total |= self.enter(key, self.verdict, goal.condition, inside, True)
                return total
            case "during" if isinstance(phase := node.arguments[0], g.Constant):
                return EITHER if self.is_begun(str(phase.value)) else NO
            case "in-words":
                return given[0] | ANY_TEXT
        return {"": NOTHING, "flag": EITHER, "text": ANY_TEXT}[BUILTINS[node.name].result]

    def _number(self, node: g.Builtin, given: list[int], names: Locals) -> r.Range:
        source, numbers = node.arguments[0], self.atoms.numbers
        if node.name == "count":
            return r.between(self.shortest(source, names), self.longest(source, names))
        if node.name == "position":
            return r.between(0, self.longest(node.arguments[1], names))
        if node.name == "steps":
            return r.between(0, max(NO_ROUTE, len(self.atoms.things)))
        if node.name in ("sum", "highest", "lowest"):
            items = numbers.range(given[0])
            if node.name == "sum" and items:
                return self._sum(source, items, names)
            if isinstance(source, g.Items) and node.name != "sum" and items:
                each = [numbers.range(self.value(item, names)) or items for item in source.items]
                pick = max if node.name == "highest" else min
                return r.between(pick(e[0][0] for e in each), pick(e[-1][1] for e in each))
            return items if self.shortest(source, names) else r.union([items, r.ZERO])
        one, other = map(numbers.range, given)
        if not (one and other):
            return ()
        if node.name == "range":
            return r.between(one[0][0], other[-1][1])
        if node.name == "remainder":
            return r.remainders(one, other)
        return r.divided(one, other) if node.name.startswith("divide") else r.ANYTHING

    def _sum(self, source: g.Expression, items: r.Range, names: Locals) -> r.Range:
        if isinstance(source, g.Each):
            each = source
            return self.total(each.source, names, lambda item: self.for_item(each, item, names))
        return r.repeated(items, self.longest(source, names))

    def total(self, source: g.Expression, names: Locals, amount: Callable[[int], int]) -> r.Range:
        """At least every sum of an amount for some of the list's items."""
        atoms, items = self.atoms, self.value(source, names)

        def of(some: int, times: int) -> r.Range:
            return r.repeated(atoms.numbers.range(amount(some)) or r.ZERO, times)

        rough = of(items_of(items), self.longest(source, names))
        if items & ~(LIST | atoms.all_things) or items.bit_count() > _MOST_ADDED:
            return rough
        exact = r.ZERO
        for bit in bits(items & ~LIST):
            exact = r.added(exact, of(bit, atoms.count(bit)))
        return r.common(rough, exact)

    def longest(self, node: g.Expression, names: Locals) -> int:
        most = r.FAR
        match node:
            case g.Items(items):
                return len(items)
            case g.Builtin("just"):
                return 1
            case g.Each(source=inner) | g.OfKind(source=inner) if inner is not None:
                most = self.longest(inner, names)
            case g.Builtin("joined", parts):
                most = sum(self.longest(part, names) for part in parts)
            case g.Builtin("without" | "reverse" | "shuffled" | "distinct", (inner, *_)):
                most = self.longest(inner, names)
            case g.Builtin("firsts", (number, inner)):
                most = min(self.highest(number, names), self.longest(inner, names))
            case g.Builtin("range", (low, high)):
                most = self.highest(g.Binary("-", high, low), names) + 1
            case g.Builtin("contents", (zone,)):
                piles = self._piles(zone, names)
                self.notes.measured.update(piles)
                most = max([self.caps.zones.get(id(pile.field), most) for pile in piles], default=0)
        mask = self.value(node, names)
        if not items_of(mask) & ~self.atoms.all_things and not (mask & REPEATS and items_of(mask)):
            most = min(most, self.atoms.count(mask))
        return max(min(most, r.FAR), 0)

    def shortest(self, node: g.Expression, names: Locals) -> int:
        fewest, seats = self.atoms.edition.players
        match node:
            case g.Items(items):
                return len(items)
            case g.Builtin("players" | "players-from"):
                return fewest
            case g.Builtin("reverse" | "shuffled", (inner,)) | g.Each(source=inner, condition=None):
                return self.shortest(inner, names)
            case g.Builtin("joined", parts):
                return sum(self.shortest(part, names) for part in parts)
        sure = self.certain(node, names)
        return self.atoms.count(sure) - (seats - fewest if sure & self.atoms.things[PLAYER] else 0)

    def highest(self, node: g.Expression, names: Locals) -> int:
        return (self.atoms.numbers.range(self.value(node, names)) or r.ZERO)[-1][1]

    def certain(self, node: g.Expression, names: Locals) -> int:
        """The things of which a list surely holds every copy."""
        atoms = self.atoms
        if isinstance(node, g.Named):
            return atoms.things.get(node.id, 0) & ~atoms.vague
        if isinstance(node, g.OfKind) and node.source is None:
            return atoms.kinds.get(node.kind, 0)
        if isinstance(node, g.Items):
            return union(self.certain(n, names) for n in node.items if isinstance(n, g.Named))
        if isinstance(node, g.Builtin):
            if node.name in ("just", "joined"):
                return union(self.certain(each, names) for each in node.arguments)
            if node.name == "copies" and isinstance(node.arguments[0], g.Named):
                return self.value(node.arguments[0], names)
        return 0

    def _piles(self, zone: g.Expression, names: Locals) -> list[Pile]:
        """Those that may be meant, and may have been handed a card."""
        declared = self.atoms.members.get(zone.field, ()) if type(zone) is g.Member else ()
        if type(zone) is g.Member and all(field.role == "zone" for field, _ in declared):
            # Looking into someone's zone does not make them an owner of cards.
            owners = self.value(zone.owner, names)
            piles = [self.piles[id(field)] for field, things in declared if things & owners]
        else:
            owners, piles = -1, list(self.atoms.meanings(self.value(zone, names) & self.zones))
        for pile in piles:
            self.depend_on(pile)
        return [pile for pile in piles if pile.owners & owners or not pile.is_owned]

    def _move(self, things: g.Expression, cards: int, zones: int, names: Locals) -> None:
        statement = self.statement
        assert isinstance(statement, g.Do)
        measured, self.notes.measured = self.notes.measured, set()
        most, self.notes.measured = self.longest(things, names), measured
        for pile in self.atoms.meanings(zones & self.zones):
            self.put(cards, pile)
            old = self.notes.moves[pile].get(id(statement), Move(statement, 0, 0))
            move = Move(statement, old.cards | cards, max(old.most, most))
            self.notes.moves[pile][id(statement)] = move
