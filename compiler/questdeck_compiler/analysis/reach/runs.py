"""How many times a statement can run in one play, and what that bounds."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from functools import cached_property, partial

from questdeck_compiler.analysis import ranges as r
from questdeck_compiler.analysis.reach.atoms import NOTHING, YES, FieldKey, field_key, union
from questdeck_compiler.analysis.reach.facts import Pile
from questdeck_compiler.analysis.reach.notes import Write
from questdeck_compiler.analysis.reach.one_offs import (
    Draw,
    Latch,
    OneOffs,
    conjuncts,
    local_in,
    zone_behind,
)
from questdeck_compiler.analysis.reach.phrases import MOVES
from questdeck_compiler.analysis.reach.sites import Holder
from questdeck_compiler.analysis.reach.statements import Statements, amount_of
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

_ALL = -1
_TURN = "start the next turn"
_TURN_NUMBER = g.Variable("turn-number")


class Runs:
    """Upper bounds for the plays that begin with the action `root`. `FAR` is no bound.

    Given those for the `whole` play, they are for as long as the number of the turn stays the same.
    """

    def __init__(
        self, flow: Statements, one_offs: OneOffs, root: str, whole: Runs | None = None
    ) -> None:
        self._flow, self._atoms, self._notes = flow, flow.atoms, flow.notes
        self._one_offs, self._sites = one_offs, one_offs.sites
        self._edition = edition = flow.atoms.edition
        self._known: dict[Hashable, int] = {}
        self._root = edition.procedures[root][-1]
        self._in_a_turn = None
        self._whole = whole or self
        if whole:
            self._known[id(edition.procedures[_TURN][0])] = 1
        elif self._are_turns_counted():
            self._in_a_turn = Runs(flow, one_offs, root, self)

    def readings(self, story: g.Story) -> int:
        """How many times it may be begun. A ruleset with waits is trusted to keep its place."""
        return self._remembered(id(story), partial(self._readings, story))

    @cached_property
    def _loose(self) -> int:
        return self._flow.loose_chapters()

    def _remembered(self, key: Hashable, work: Callable[[], int]) -> int:
        if key not in self._known:
            self._known[key] = r.FAR  # for one that depends on itself
            self._known[key] = min(work(), r.FAR)
        return self._known[key]

    def _of(
        self, statement: g.Statement | None, per: str = "", card: str = "", among: int = _ALL
    ) -> int:
        """With `per`, for each value of that local; with `card`, while it is `among` these."""
        site = self._sites.get(id(statement))
        if site is None:
            return r.FAR if statement is None else 0
        times = self._entries(site.holder)
        if times == 0:
            return 0
        bearers = self._in_play_only(site.holder)
        for each, used in self._one_offs.along(site, in_play=bool(bearers)):
            guard = each.guard
            if isinstance(guard, g.Repeat | g.ForEach) and not self._is_once_each(guard, per):
                times *= self._notes.rounds[id(guard)]
            for thing in used if times > 1 else ():
                times = min(times, self._whole._supply(thing, bearers, card, among))
            if times > 1 and self._in_a_turn and _is_for_one_turn(guard or each.holder):
                times = min(times, self._in_a_turn._of(each.statement, per))
        return min(times, r.FAR)

    def _is_once_each(self, loop: g.Repeat | g.ForEach, name: str) -> bool:
        if (
            not isinstance(loop, g.ForEach)
            or loop.name != name
            or id(loop) in self._notes.repeating
        ):
            return False
        return not any(isinstance(n, g.Assign) and n.target == g.Local(name) for n in walk(loop))

    def _are_turns_counted(self) -> bool:
        callers = self._notes.calls.get(id(self._edition.procedures[_TURN][0]), {}).values()
        sites = [self._sites.get(id(each)) for each in callers]
        return (
            len(self._notes.writes[field_key(_TURN_NUMBER)]) == 1
            and all(site is not None and site.holder is self._root for site in sites)
            and bool(sites)
        )

    def _entries(self, holder: Holder) -> int:
        def count() -> int:
            if isinstance(holder, g.Trigger):
                return _total(self._firings(holder))
            if isinstance(holder, g.Chapter):
                story = self._edition.stories[holder.id.partition("/")[0]]
                times = self._whole.readings(story)
                return r.FAR if times > 1 or holder.id in self._one_offs.looping else times
            calls = self._notes.calls[id(holder)].values()
            return r.FAR if holder.pure else _total(map(self._of, calls))

        return self._remembered(id(holder), lambda: (holder is self._root) + count())

    def _bearers(self, trigger: g.Trigger) -> int:
        return union(on for each, on in self._atoms.triggers[trigger.moment] if each is trigger)

    def _firings(self, trigger: g.Trigger) -> Iterator[int]:
        bearers = self._bearers(trigger)
        for announce in self._notes.announcements[trigger.moment].values():
            if id(announce) in self._notes.repeating:
                yield r.FAR
            elif name := local_in(announce.to):
                yield self._of(announce, card=name, among=bearers)
            else:
                yield self._of(announce) * (self._atoms.count(bearers) or 1)

    def _in_play_only(self, holder: Holder) -> int:
        """The cards that bear a trigger, if they hear its moment only while they are in play."""
        if not isinstance(holder, g.Trigger):
            return 0
        announcements = self._notes.announcements[holder.moment].values()
        return 0 if any(each.to for each in announcements) else self._bearers(holder)

    def _supply(self, used: Latch | Draw, bearers: int, card: str, among: int) -> int:
        """How many times over a play can use this up."""
        if isinstance(used, Latch):
            writes = self._notes.writes[field_key(used.flag)].values()
            if any(write.values != YES for write in writes):
                return r.FAR
            is_member = isinstance(used.flag, g.Member)
            return self._atoms.count(union(write.owners for write in writes)) if is_member else 1
        is_card = bool(card) and used.name == card
        cards = (among if is_card else _ALL) & (bearers if used.source is None else _ALL)
        everywhere = list(self._flow.piles.values())
        in_play = [pile for pile in everywhere if pile.field.in_play]
        sources = self._piles(used.source) if used.source else in_play
        targets = (self._piles(used.target) or everywhere) if used.target else []
        if not (sources and (used.is_sure or is_card)) or set(sources) & set(targets):
            return r.FAR
        return _total(self._arrivals(pile, cards) for pile in sources)

    def _piles(self, zone: g.Expression | None) -> list[Pile]:
        """Empty unless the expression is the very name of a zone."""
        fields: list[g.Field] = []
        if isinstance(zone, g.Variable):
            fields = [self._atoms.variables[zone.id]]
        elif isinstance(zone, g.Member):
            fields = [field for field, _ in self._atoms.members.get(zone.field, ())]
        are_zones = all(field.role == "zone" for field in fields)
        return [self._flow.piles[id(field)] for field in fields] if are_zones else []

    def _arrivals(self, pile: Pile, among: int) -> int:
        """How many times one of these cards may be put in any zone of this name."""

        def each_move() -> Iterator[int]:
            for statement, cards, most in self._notes.moves[pile].values():
                assert isinstance(statement.action, g.Builtin)
                things = statement.action.arguments[0]
                if most := min(most, self._atoms.count(cards & among)):
                    times = self._of(statement, card=local_in(things), among=among) * most
                    sources = self._piles(zone_behind(things))
                    supply = _total(self._arrivals(source, among) for source in sources)
                    yield min(times, supply) if sources else times

        return self._remembered((pile, among), lambda: _total(each_move()))

    def capacity(self, pile: Pile) -> int:
        """The most cards that one zone of this name may hold."""

        def each_move() -> Iterator[int]:
            for statement, _, most in self._notes.moves[pile].values():
                assert isinstance(statement.action, g.Builtin)
                zone = statement.action.arguments[MOVES[statement.action.name]]
                yield self._of(statement, per=_owner_of(zone) if self._piles(zone) else "") * most

        return min(_total(each_move()), self._arrivals(pile, _ALL))

    def cap(self, key: FieldKey) -> r.Range:
        """All that a field may be, if it is a number that is added to."""
        numbers, writes = self._atoms.numbers, self._notes.writes[key].values()
        if not any(write.adds and numbers.range(write.values) for write in writes):
            return r.ANYTHING
        # A value that is stored out of bounds counts as the bound.
        stored = self._atoms.first_values(key) | union(
            each.values for each in writes if not each.adds
        )
        fields = self._atoms.fields_called(key)
        values = numbers.range(union(numbers.clamped(stored, field) for field in fields))
        if not values:
            return r.ANYTHING
        bounds = r.union(r.between(field.low, field.high) for field in fields)
        low, high = r.ends(values)
        for write in writes:
            least, most = r.ends(numbers.range(write.values) or r.ZERO) if write.adds else (0, 0)
            if (least < 0 and low > bounds[0][0]) or (most > 0 and high < bounds[-1][1]):
                low, high = r.ends(r.added(r.between(low, high), self._added_by(write)))
        return r.between(low, high)

    def _added_by(self, write: Write) -> r.Range:
        numbers, statement = self._atoms.numbers, write.statement
        amounts, per = numbers.range(write.values) or r.ZERO, _owner_of(statement.target)
        rough = r.repeated(amounts, self._of(statement, per))
        match amount_of(statement):
            case g.Member(g.Local(name), field) if self._flow.is_printed(field):
                exact = r.ZERO
                for value, cards in self._flow.fields.get(field, {}).items():
                    times = self._of(statement, per, name, cards)
                    exact = r.added(exact, r.repeated(numbers.range(value) or r.ZERO, times))
                return r.common(rough, exact)
        return rough

    def _readings(self, story: g.Story) -> int:
        things = self._atoms.things
        chapters = union(things[f"chapter:{chapter.id}"] for chapter in story.chapters)
        if chapters & self._loose or not self._are_places_cleared(chapters):
            return r.FAR
        has_waits = any(name.startswith("goto <") for name in self._edition.procedures)
        total = 0
        for statement, opening, stories in self._notes.openings.values():
            if stories & things[f"story:{story.id}"]:
                times = self._of(statement, per=_owner_of(opening))
                if not (isinstance(statement, g.Do) and _reads(statement, opening)):
                    trusted = 1 if has_waits and self._brings_in(statement) else r.FAR
                    times = min(times, trusted) if has_waits else times * r.FAR
                total += times
        return total

    def _are_places_cleared(self, chapters: int) -> bool:
        """A chapter that is kept in a field, and never taken out, may be read again."""
        stored = (union(w.values for w in each.values()) for each in self._notes.writes.values())
        return all(values & NOTHING for values in stored if values & chapters)

    def _brings_in(self, statement: g.Statement | None) -> bool:
        """Whether its action puts a story in play for good, in a game that asks which are."""
        site, stories = self._sites.get(id(statement)), self._atoms.kinds["story"]
        moves = [
            (pile, self._sites.get(id(move.statement)))
            for pile, each in self._notes.moves.items()
            for move in each.values()
            if move.cards & stories
        ]
        return (
            site is not None
            and bool(self._notes.asked_in_play & stories)
            and not union(self._notes.removals.values()) & stories
            and all(pile.field.in_play for pile, _ in moves)
            and any(other is not None and other.holder is site.holder for _, other in moves)
        )


def _total(counts: Iterator[int]) -> int:
    total = 0
    for count in counts:
        if (total := total + count) >= r.FAR:
            return r.FAR
    return total


def _owner_of(place: g.Expression) -> str:
    return (
        place.owner.name if isinstance(place, g.Member) and isinstance(place.owner, g.Local) else ""
    )


def _reads(statement: g.Do, chapter: g.Expression) -> bool:
    return statement.action == g.Builtin("read", (chapter,))


def _is_for_one_turn(owner: object) -> bool:
    condition = getattr(owner, "condition", None)
    return not isinstance(owner, g.Repeat) and any(
        holds
        and test == g.Binary("==", _TURN_NUMBER, test.right)
        and type(test.right) is g.Constant
        for test, holds in (conjuncts(condition, True) if condition else ())
        if isinstance(test, g.Binary)
    )
