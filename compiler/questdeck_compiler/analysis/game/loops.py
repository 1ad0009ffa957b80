"""Triggers that fire each other for ever: no decision, guard or move lies between them."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_compiler.analysis.components import components
from questdeck_compiler.analysis.reach.whole_game import Reach
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

_DEEPEST = 20
_MOVES = frozenset({"move", "move-top", "move-at", "remove", "shuffle-into", "read"})


def trigger_loops(possible: Reach) -> Iterator[tuple[list[g.Trigger], bool]]:
    """Each ring, and whether it is sure. One that takes several cards needs them together."""
    loops = _Loops(possible)
    fired = {n: loops.fired_by(n) for n in range(len(loops.triggers))}
    for members in map(sorted, components(fired, fired.__getitem__)):
        if len(members) > 1 or members[0] in fired[members[0]]:
            ring = [loops.triggers[index] for index in members]
            if loops.is_unbroken(ring):
                triggers = sorted((trigger for trigger, _ in ring), key=lambda each: each.origin)
                yield triggers, loops.is_sure(ring)


class _Loops:
    def __init__(self, possible: Reach) -> None:
        self.possible, self.edition = possible, possible.edition
        self.triggers = [
            (trigger, bearers)
            for each in possible.atoms.triggers.values()
            for trigger, bearers in each
            if possible.runs(trigger) and trigger.condition is None
        ]
        self._sure: dict[int, list[tuple[g.Announce, list[g.Statement]]]] = {}

    def fired_by(self, index: int) -> list[int]:
        return [other for other, _ in self._firings(*self.triggers[index])]

    def is_sure(self, ring: list[tuple[g.Trigger, int]]) -> bool:
        """Whether any card that the ring needs in play is the one that has just heard a moment."""
        announced = self.possible.flow.notes.announcements
        cards = {bearers for _, bearers in ring if bearers}
        ways = {
            each.to is None
            for trigger, bearers in ring
            for each in (announced[trigger.moment].values() if bearers else ())
        }
        return True not in ways or (len(cards) == 1 and len(ways) == 1)

    def is_unbroken(self, ring: list[tuple[g.Trigger, int]]) -> bool:
        """Nothing on the way round may stop to ask, leave a phase or move a card."""
        inside = {id(trigger) for trigger, _ in ring}
        present = 0
        for _, bearers in ring:
            present |= bearers
        pending: list[object] = []
        for trigger, bearers in ring:
            ways = self._firings(trigger, bearers)
            pending += next(way for other, way in ways if id(self.triggers[other][0]) in inside)
        opened: set[int] = set(inside)
        for root in pending:
            for node in walk(root):
                if isinstance(node, (g.Choice, g.Pick, g.Leave)):
                    return False
                onward: list[g.Procedure | g.Trigger] = []
                if isinstance(node, g.Builtin) and node.name in _MOVES:
                    if present or node.name == "read":
                        return False
                elif isinstance(node, g.Call):
                    onward += self.edition.procedures[node.procedure]
                elif isinstance(node, g.Announce):
                    # Other cards need not be in play.
                    hearers = self.possible.atoms.triggers.get(node.moment, ())
                    onward += [each for each, on in hearers if not on or on & present or node.to]
                pending += [each.body for each in onward if id(each) not in opened]
                opened |= set(map(id, onward))
        return True

    def _firings(self, source: g.Trigger, own: int) -> Iterator[tuple[int, list[g.Statement]]]:
        """The triggers that this one surely fires, each with the lines that run on the way."""
        for announce, way in self._announced(source.body, 0):
            for index, (trigger, bearers) in enumerate(self.triggers):
                if (
                    trigger.moment == announce.moment
                    and self._reaches(announce, own, bearers)
                    and all(map(_passes, trigger.filters, announce.arguments))
                ):
                    yield index, way

    def _reaches(self, announce: g.Announce, own: int, bearers: int) -> bool:
        if announce.to is None:
            return not bearers or bool(bearers & self.possible.flow.in_play)
        to = announce.to
        to = to.arguments[0] if isinstance(to, g.Builtin) and to.name == "just" else to
        if isinstance(to, g.Named):
            return bool(bearers & self.possible.atoms.things.get(to.id, 0))
        return to == g.Local(g.THIS) and own != 0 and not own & ~bearers

    def _announced(self, body: g.Block, depth: int) -> list[tuple[g.Announce, list[g.Statement]]]:
        if id(body) in self._sure or depth > _DEEPEST:
            return self._sure.get(id(body), [])
        self._sure[id(body)] = []
        found: list[tuple[g.Announce, list[g.Statement]]] = []
        for place, statement in enumerate(body):
            if isinstance(statement, g.Announce):
                found.append((statement, list(body[: place + 1])))
            elif isinstance(statement, g.Do):
                if isinstance(call := statement.action, g.Call) and not call.usual:
                    inner = self.edition.procedures[call.procedure][-1].body
                    deeper = self._announced(inner, depth + 1)[:_DEEPEST]
                    found += [(each, [*body[:place], *way]) for each, way in deeper]
            elif _may_stop(statement):
                break
        self._sure[id(body)] = found
        return found


def _passes(wanted: g.Expression | None, given: g.Expression) -> bool:
    return wanted is None or (isinstance(wanted, (g.Constant, g.Named)) and wanted == given)


def _may_stop(statement: g.Statement) -> bool:
    if isinstance(statement, (g.Assign, g.Prose)):
        return False
    return any(isinstance(node, g.Return) for node in walk(statement))
