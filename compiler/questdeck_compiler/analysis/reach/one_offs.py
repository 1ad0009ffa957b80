"""Statements that use something up as they run: a flag that is never cleared, or a card."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from questdeck_compiler.analysis.components import components
from questdeck_compiler.analysis.reach.atoms import YES
from questdeck_compiler.analysis.reach.phrases import DRAWS, MOVES
from questdeck_compiler.analysis.reach.sites import Site
from questdeck_compiler.analysis.reach.statements import Statements
from questdeck_compiler.analysis.reach.values import is_filter
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

_NOTHING = g.Constant(None)
_ACTS = frozenset({*MOVES, "remove", "read"})
Place = g.Variable | g.Member


class Latch(NamedTuple):
    """A flag that is seen to be clear, and then set."""

    flag: Place


class Draw(NamedTuple):
    """A card that leaves its zone for another, or for none. With no `source`, it was in play.

    `name` is the local that holds it. Unless it `is_sure`, there may be no card.
    """

    source: Place | None
    target: g.Expression | None
    name: str
    is_sure: bool
    place: int  # of the move, in its block


class _Known(NamedTuple):
    """Conditions, each with whether it holds; and the zone that each local's card lies in."""

    facts: frozenset[tuple[g.Expression, bool]] = frozenset()
    lies_in: dict[str, Place | None] = {}  # noqa: RUF012 - never changed in place


class OneOffs:
    def __init__(self, flow: Statements, sites: dict[int, Site]) -> None:
        self.sites, self._edition = sites, flow.atoms.edition
        self._plain: dict[str | int, bool] = {}  # actions by name, and statements by identity
        notes = flow.notes
        spending = [key for each in notes.moves.values() for key in each] + list(notes.removals)
        for writes in notes.writes.values():
            spending += writes if all(write.values == YES for write in writes.values()) else ()
        self._holders = {id(sites[key].holder) for key in spending if key in sites}

    @cached_property
    def looping(self) -> set[str]:
        """The ids of the chapters that jumps lead back to."""
        onward: dict[str, list[str]] = defaultdict(list)
        for statement, holder, *_ in self.sites.values():
            if isinstance(statement, g.Goto | g.End):
                label = statement.chapter if isinstance(statement, g.Goto) else statement.epilogue
                onward[holder.id].append(f"{holder.id.partition('/')[0]}/{label}")
        ids = list(onward)
        numbers = {name: number for number, name in enumerate(ids)}
        exits = [[numbers[name] for name in onward[each] if name in numbers] for each in ids]
        groups = components(range(len(ids)), exits.__getitem__)
        return {ids[n] for group in groups for n in group if len(group) > 1 or n in exits[n]}

    def along(self, site: Site, *, in_play: bool) -> list[tuple[Site, list[Latch | Draw]]]:
        """The site and those around it, outermost first, with what each run of them uses up."""
        chain = [site]
        while chain[0].outer is not None:
            chain.insert(0, chain[0].outer)
        if id(site.holder) not in self._holders:
            return [(each, []) for each in chain]
        known, found = _Known(lies_in={g.THIS: None} if in_play else {}), []
        for each in chain:
            owner = each.guard or each.holder
            if isinstance(owner, g.Repeat | g.ForEach | g.As):
                known = _Known()
            if each.outer is not None and isinstance(each.outer.statement, g.Check):
                known = known if self._is_plain(each.outer.statement.condition) else _Known()
            if isinstance(owner, g.Option) and owner.source is not None:
                known = _given(_bound(known, owner.name, owner.source), _missing(owner.name), False)
            if condition := getattr(owner, "condition", None):
                known = _given(known, condition, True)
            used, known = self._scan(owner.body, each.statement, known)
            found.append((each, used))
        return found

    def _scan(
        self, body: g.Block, subject: g.Statement, known: _Known
    ) -> tuple[list[Latch | Draw], _Known]:
        """What is surely used up before or after the subject, and what is known on reaching it."""
        used: list[Latch | Draw] = []
        there: _Known | None = None
        for place, statement in enumerate(body):
            there = known if statement is subject else there
            used += _uses_up(statement, place, known)
            if id(statement) not in self._plain:
                self._plain[id(statement)] = self._is_plain(statement)
            if self._plain[id(statement)]:
                known = _after(statement, known)
            elif there is not None:
                break
            else:
                test = _early_exit(statement)
                known = _given(known, test, False) if test else _Known()
        assert there is not None
        return [_anonymous(each, body, subject) for each in used], there

    def _is_plain(self, code: object, *, called: bool = False) -> bool:
        """Whether it surely runs to its end, and neither moves a card nor fires a trigger."""
        for node in walk(code):
            if isinstance(node, g.Leave | g.Announce | g.Goto | g.End):
                return False
            if isinstance(node, g.Return | g.Break) and not called:
                return False
            if isinstance(node, g.Builtin) and node.name in _ACTS:
                return False
            if isinstance(node, g.Call):
                if node.procedure not in self._plain:
                    self._plain[node.procedure] = False  # for one that calls itself
                    versions = tuple(self._edition.procedures[node.procedure])
                    self._plain[node.procedure] = self._is_plain(versions, called=True)
                if not self._plain[node.procedure]:
                    return False
        return True


def zone_behind(cards: g.Expression) -> Place | None:
    """The zone that these cards are taken from, if the expression names it."""
    match cards:
        case g.Builtin("contents", (g.Variable() | g.Member() as zone,)):
            return zone
        case g.Builtin(name, given) if name in DRAWS:
            return zone_behind(given[DRAWS[name]])
        case g.Builtin("just" | "shuffled", (inner,)) | g.Builtin("firsts", (_, inner)):
            return zone_behind(inner)
        case g.OfKind(_, inner) if inner is not None:
            return zone_behind(inner)
        case g.Each() if is_filter(cards):
            return zone_behind(cards.source)
    return None


def local_in(cards: g.Expression | None) -> str:
    """The name of the one local that makes up the list."""
    match cards:
        case g.Builtin("just", (g.Local(name),)):
            return name
    return ""


def conjuncts(test: g.Expression, holds: bool) -> Iterator[tuple[g.Expression, bool]]:
    match test:
        case g.Unary("not", operand):
            yield from conjuncts(operand, not holds)
        case g.Binary(operator, left, right) if operator == ("and" if holds else "or"):
            yield from (*conjuncts(left, holds), *conjuncts(right, holds))
        case g.Binary("!=", left, right):
            yield g.Binary("==", left, right), not holds
        case g.Builtin("empty", given):
            yield g.Builtin("any", given), not holds
        case g.Binary(">", g.Builtin("count", given), g.Constant(0)):
            yield g.Builtin("any", given), holds
        case _:
            yield test, holds


def _anonymous(used: Latch | Draw, body: g.Block, subject: g.Statement) -> Latch | Draw:
    """A draw loses its name if the local may hold another card when the subject runs."""
    if isinstance(used, Latch) or not used.name:
        return used
    last = next(place for place, statement in enumerate(body) if statement is subject)
    changes = [
        place
        for place, statement in enumerate(body)
        for node in walk(statement)
        if (isinstance(node, g.Assign) and node.target == g.Local(used.name))
        or (isinstance(node, g.Pick) and node.name == used.name)
    ]
    is_steady = len(changes) < 2 and all(place < min(last, used.place) for place in changes)
    return used if is_steady else used._replace(name="")


def _missing(name: str) -> g.Expression:
    return g.Binary("==", g.Local(name), _NOTHING)


def _given(known: _Known, test: g.Expression, holds: bool) -> _Known:
    return known._replace(facts=known.facts.union(conjuncts(test, holds)))


def _bound(known: _Known, name: str, cards: g.Expression | None) -> _Known:
    facts = frozenset(fact for fact in known.facts if g.Local(name) not in walk(fact[0]))
    lies_in = {other: zone for other, zone in known.lies_in.items() if other != name}
    if cards is not None and (zone := zone_behind(cards)) is not None:
        lies_in[name] = zone
        facts |= {(_missing(name), False)} if _is_some(cards, known) else set()
    return _Known(facts, lies_in)


def _is_some(cards: g.Expression, known: _Known) -> bool:
    match cards:
        case g.Builtin("just" | "first" | "last" | "random", (inner,)):
            return _is_some(inner, known)
        case g.Builtin("contents", (g.Variable() | g.Member(g.Local() | g.Named()),)):
            return (g.Builtin("any", (cards,)), True) in known.facts
    return False


def _after(statement: g.Statement, known: _Known) -> _Known:
    for node in walk(statement):
        if isinstance(node, g.Assign) and isinstance(node.target, g.Local):
            known = _bound(known, node.target.name, node.value if node is statement else None)
            if not (isinstance(node.value, g.Builtin) and node.value.name in DRAWS):
                known = _bound(known, node.target.name, None)
        elif isinstance(node, g.Pick):
            known = _bound(known, node.name, node.source if node is statement else None)
    return known


def _early_exit(statement: g.Statement) -> g.Expression | None:
    match statement:
        case g.If(_, (g.Branch(_, test, (*_, g.Return() | g.Break() | g.Leave())),)):
            return test
    return None


def _uses_up(statement: g.Statement, place: int, known: _Known) -> Iterator[Latch | Draw]:
    match statement:
        case g.Assign(_, g.Variable() | g.Member(g.Local() | g.Named()) as flag, "=", value):
            if value == g.Constant(True) and (flag, False) in known.facts:
                yield Latch(flag)
        case g.Do(_, g.Builtin(phrase, given)) if phrase in MOVES or phrase == "remove":
            target = given[MOVES[phrase]] if phrase in MOVES else None
            if (name := local_in(given[0])) in known.lies_in:
                is_sure = name == g.THIS or (_missing(name), False) in known.facts
                yield Draw(known.lies_in[name], target, name, is_sure, place)
            elif _is_some(given[0], known):
                yield Draw(zone_behind(given[0]), target, "", True, place)
