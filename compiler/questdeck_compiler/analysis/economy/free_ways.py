"""The ways through a block that cost the player nothing, whatever the dice show."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import NamedTuple, assert_never

from questdeck_compiler.analysis.economy.ledger import (
    LUCK,
    MOVES,
    Ledger,
    Locals,
    field_of,
    local_key,
    locals_of,
    may_lower,
    number,
    raises,
)
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

# Ways multiply at each choice in a row, so only so many are kept, those that pay first.
_MOST_WAYS = 24
# Blocks and actions inside one another are followed this deep, to keep within Python's stack.
_DEEPEST = 24
_YOU = g.Local(g.YOU)
# A choice that someone else makes is no way that the player can count on.
_YOURS = (None, _YOU, g.Member(_YOU, "player"))
# How a way may finish, besides with the label of a chapter. No label has a space.
ONWARD, _RETURNS, AGAIN = "goes on", "goes back", "starts again"


class Gain(NamedTuple):
    field: str
    origin: g.Origin


class Way(NamedTuple):
    exit: str = ONWARD
    gain: Gain | None = None
    chosen: bool = False  # whether a player decides anything on it
    writes: frozenset[str] = frozenset()
    guards: frozenset[str] = frozenset()  # the fields that decide whether play goes this way
    doubtful: bool = False  # Two tests on it read the same field, so may rule each other out.

    def then(self, other: Way) -> Way:
        return Way(
            other.exit,
            self.gain or other.gain,
            self.chosen or other.chosen,
            self.writes | other.writes,
            self.guards | other.guards,
            self.doubtful or other.doubtful or not self.guards.isdisjoint(other.guards),
        )

    @property
    def repeats(self) -> bool:
        """Whether taking it once leaves it as open as before."""
        return not self.doubtful and self.guards.isdisjoint(self.writes | {LUCK})


class _Place(NamedTuple):
    names: Locals
    actions: tuple[g.Procedure, ...] = ()  # those under way, the innermost last
    depth: int = 0


class FreeWays:
    def __init__(
        self, ledger: Ledger, prizes: Collection[str], story: g.Story | None = None
    ) -> None:
        self._ledger, self._prizes, self._story = ledger, prizes, story
        self._own = {each.id: each for each in story.variables} if story else {}
        self._known: dict[tuple[int, int], list[Way]] = {}

    def through(self, block: g.Block, names: Locals) -> list[Way]:
        return self._block(block, _Place(names))

    def through_action(self, action: g.Procedure) -> list[Way]:
        return self._action(action, _Place({}))

    def _action(self, action: g.Procedure, caller: _Place) -> list[Way]:
        key = id(action), caller.depth
        if key not in self._known:
            names = locals_of(self._ledger.contents(action.id))
            ways = self._block(action.body, _Place(names, (*caller.actions, action), caller.depth))
            # An action that stops early with nothing done is guarding against an odd case.
            self._known[key] = [
                way._replace(exit=ONWARD) if way.exit == _RETURNS else way
                for way in ways
                if way.exit != _RETURNS or way.gain or way.chosen
            ]
        return self._known[key]

    def _block(self, block: g.Block, place: _Place) -> list[Way]:
        if place.depth >= _DEEPEST:
            return []
        place = place._replace(depth=place.depth + 1)
        ways = [Way()]
        for line in block:
            if type(line) is g.Prose:
                continue
            going = [way for way in ways if way.exit == ONWARD]
            if not going:
                break
            steps = self._line(line, place)
            ways = [way for way in ways if way.exit != ONWARD]
            for way in going:
                is_sequel = way.gain and not way.chosen and self._follows(line, way.gain, place)
                ways += [way] if is_sequel else map(way.then, steps)
            ways = _best(ways)
        return ways

    def _follows(self, line: g.Statement, gain: Gain, place: _Place) -> bool:
        """Whether an action's line only acts on what the action has just paid, as levels do."""
        if not place.actions or not isinstance(line, g.If | g.ForEach | g.Assign):
            return False
        head = line.branches[0].condition if isinstance(line, g.If) else None
        head = line.source if isinstance(line, g.ForEach) else head
        head = line.value if isinstance(line, g.Assign) else head
        return (
            gain.field in self._ledger.reads(head, place.names)
            and gain.field not in self._ledger.lowered(line)
            and not any(type(n) is g.Leave and n.name != "game" for n in self._ledger.within(line))
        )

    def _line(self, line: g.Statement, place: _Place) -> list[Way]:
        match line:
            case g.Assign():
                return self._assignment(line, place)
            case g.Goto():
                # A ruleset's gate makes the player wait, which costs time.
                return [] if line.gate else [Way(line.chapter)]
            case g.Choice():
                return _best(self._choice(line, place)) if line.by in _YOURS else []
            case g.If():
                return self._branches(line, place)
            case g.Check():
                return self._check(line, place)
            case g.Do(_, g.Call() as call):
                return self._call(call, line.origin, place)
            case g.Announce():
                return [Way()] if self._is_harmless(line) else []
            case g.Return():
                return [Way(_RETURNS)] if place.actions else []
            case g.Prose() | g.Cite() | g.Expect() | g.Pick():
                return [Way()]
            case g.Phase():
                return self._block(line.body, place)
            case g.End() | g.Do() | g.Repeat() | g.ForEach() | g.As() | g.Break() | g.Leave():
                return []
            case _:
                assert_never(line)

    def _assignment(self, line: g.Assign, place: _Place) -> list[Way]:
        key, read = field_of(line.target), self._ledger.reads(line.value, place.names)
        if not self._is_safe(line.value):
            return []
        if type(line.target) is g.Local:
            return [Way(writes=frozenset({local_key(line.target.name)}))]
        way = Way(writes=frozenset({key}))
        grows = raises(line, key in read)
        is_yours = type(line.target) is not g.Member or line.target.owner == _YOU
        if key in self._prizes:
            pays = way._replace(gain=Gain(key, line.origin), guards=read - {key, LUCK})
            return [pays] if grows and is_yours else []
        if line.operator == "=" and type(line.value) is g.Constant and not may_lower(line):
            return [way]
        # In a game, a story's own tally stops at its bound, while the payments go on.
        is_tally = grows and key in self._own and self._story and not self._story.stands_alone
        return [way] if is_tally else []

    def _choice(self, line: g.Choice, place: _Place) -> Iterator[Way]:
        for option in line.options:
            if ways := self._block(option.body, place):
                guards = self._ledger.reads((option.condition, option.source), place.names)
                yield from map(Way(chosen=True, guards=guards).then, ways)

    def _branches(self, line: g.If, place: _Place) -> list[Way]:
        """A branch that costs spoils them all, unless it leaves: that one is a bar, not a toll."""
        bodies = [branch.body for branch in line.branches]
        bodies += [()] if line.branches[-1].condition else []
        each = [self._block(body, place) for body in bodies]
        if any(not ways and not _leaves(body) for body, ways in zip(bodies, each, strict=True)):
            return []
        tested = tuple(branch.condition for branch in line.branches)
        guard = Way(guards=self._ledger.reads(tested, place.names))
        return _best([*_whichever(each), *(guard.then(way) for ways in each for way in ways)])

    def _check(self, line: g.Check, place: _Place) -> list[Way]:
        if not self._is_safe(line.condition):
            return []
        bodies = [branch.body if branch else () for branch in (line.success, line.failure)]
        return _whichever([self._block(body, place) for body in bodies], by_luck=True)

    def _call(self, call: g.Call, origin: g.Origin, place: _Place) -> list[Way]:
        versions = self._ledger.edition.procedures[call.procedure]
        action = versions[-1]
        if call.usual and place.actions:
            older = [each for each in versions if all(each is not a for a in place.actions)]
            action = older[-1] if older else action
        if place.actions and action is place.actions[-1]:
            return [Way(AGAIN)]
        if not self._is_safe(call.arguments):
            return []
        amounts = [number(each) for each in call.arguments]
        if any(each is not None and each <= 0 for each in amounts):
            return []
        if None not in amounts and (zone := self._drawn_into(action)):
            return [Way(gain=Gain(zone, origin), writes=frozenset({zone}))]
        given = self._ledger.reads(call.arguments, place.names)
        ways = []
        for way in self._action(action, place):
            if way.exit == ONWARD:
                gain = way.gain and (way.gain if way.chosen else Gain(way.gain.field, origin))
                ways.append(way._replace(gain=gain, guards=way.guards | (given - {LUCK})))
        return ways

    def _drawn_into(self, action: g.Procedure) -> str:
        """The zone, if this is a phrase for cards that only draws from a face-down pile."""
        if not action.says or any(
            isinstance(node, g.Choice | g.Check | g.Leave | g.Announce | g.As)
            or (type(node) is g.Assign and type(node.target) is not g.Local)
            for node in walk(action.body)
        ):
            return ""
        near = list(self._ledger.within(action.body, depth=2))
        piles = (self._ledger.edition.fields.get(field_of(node)) for node in near)
        if not any(pile and pile.role == "zone" and pile.visibility == "hidden" for pile in piles):
            return ""
        if any(type(n) is g.Leave or (type(n) is g.Announce and n.to) for n in near):
            return ""
        if self._ledger.lowered(action.body, depth=1):
            return ""
        zones = (n.arguments[-1] for n in near if type(n) is g.Builtin and n.name in MOVES)
        yours = (each for each in zones if type(each) is g.Member and each.owner == _YOU)
        return next((each.field for each in yours if each.field in self._prizes), "")

    def _is_safe(self, values: object) -> bool:
        """Whether the actions that answer in these take nothing, except by the player's choice."""
        calls = tuple(node for node in walk(values) if type(node) is g.Call)
        procedures = self._ledger.edition.procedures
        pending = [each.procedure for each in calls if not procedures[each.procedure][-1].pure]
        for name in pending:  # grows as it goes
            nodes = self._ledger.contents(name)
            optional = {id(n) for node in nodes if type(node) is g.Option for n in walk(node.body)}
            for node in nodes:
                if id(node) in optional:
                    continue
                if type(node) is g.Call and node.procedure not in pending:
                    pending.append(node.procedure)
                elif self._takes(node):
                    return False
        return True

    def _takes(self, node: g.Node) -> bool:
        if type(node) is g.Assign and type(node.target) is not g.Local:
            return node.operator != "=" or field_of(node.target) in self._prizes
        if type(node) is g.Announce:
            return not self._is_harmless(node)
        return type(node) is g.Leave or (type(node) is g.Do and type(node.action) is g.Builtin)

    def _is_harmless(self, line: g.Announce) -> bool:
        """Cards are left out: a player need not hold one."""
        edition = self._ledger.edition
        owners: list[g.Rule | g.Kind | g.Story] = [*edition.rules.values(), *edition.kinds.values()]
        owners += [self._story] if self._story else []
        heard = (each.moment for owner in owners for each in owner.behaviour.triggers)
        return line.to is None and line.moment not in heard


def _leaves(body: g.Block) -> bool:
    return bool(body) and isinstance(body[-1], g.Goto | g.End | g.Break | g.Leave)


def _whichever(branches: list[list[Way]], by_luck: bool = False) -> list[Way]:
    """The ways that stay free, and finish alike, whichever branch runs."""
    ways = branches[0]
    for others in branches[1:]:
        ways = _best(
            one.then(other)
            for one in ways
            for other in others
            if one.exit == other.exit and (by_luck or bool(one.gain) == bool(other.gain))
        )
    return ways


def _best(ways: Iterable[Way]) -> list[Way]:
    usable = dict.fromkeys(way for way in ways if not way.doubtful)
    return list(islice(sorted(usable, key=lambda way: way.gain is None), _MOST_WAYS))
