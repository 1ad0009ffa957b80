"""Which fields and zones a piece of a game's code can read and write, under any mission."""

from __future__ import annotations

from collections import defaultdict
from typing import assert_never

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.builtins import BUILTINS
from questdeck_runtime.graph.walk import is_code, walk

# Things that can be read or written: "variable:ID", "field:ID", "local:NAME", and these.
ZONES = "zones"
EVERYTHING = "everything"
LEAVES = "leaves"  # not a value: the code may abandon a phase, and the chapter with it
GOALS = "goals"  # not a value either: the code may ask whether a goal holds
Keys = frozenset[str]

_ABOUT_ZONES = {"contents", "zone", "owner", "holder", "in-play", "face-up", "knows"}
_ABOUT_EVERYTHING = {"during", "chapter"}


def key_of(place: g.Variable | g.Member | g.Local) -> str:
    if isinstance(place, g.Member):
        return f"field:{place.field}"
    return f"variable:{place.id}" if isinstance(place, g.Variable) else f"local:{place.name}"


def disturbs(writes: Keys, reads: Keys) -> bool:
    if EVERYTHING in writes:
        return any(not key.startswith("local:") for key in reads)
    return EVERYTHING in reads or not writes.isdisjoint(reads)


class Surroundings:
    def __init__(self, graph: g.Graph) -> None:
        self.graph = graph
        self.procedures: dict[str, list[g.Procedure]] = defaultdict(list)
        self.fields: dict[str, list[g.Field]] = defaultdict(list)
        self.cards: dict[str, list[g.Card]] = defaultdict(list)
        self.modifiers: dict[str, list[g.Modifier]] = defaultdict(list)
        self.changes: dict[g.Expression, list[g.Change]] = defaultdict(list)
        self._triggers: dict[str, list[g.Trigger]] = defaultdict(list)
        self._summaries: dict[tuple[str, str], tuple[set[str], set[str]]] = {}
        self._closures: dict[tuple[str, Keys], Keys] = {}
        for layer in graph.content:
            self._add(layer)

    def _add(self, layer: g.Layer) -> None:
        for field in (*layer.fields, *[f for story in layer.stories for f in story.variables]):
            self.fields[f"variable:{field.id}"].append(field)
        for field in (field for kind in layer.kinds for field in kind.fields):
            self.fields[f"field:{field.id}"].append(field)
        for change in layer.changes:
            self.changes[change.subject].append(change)
        for card in layer.cards:
            self.cards[card.id].append(card)
        for procedure in layer.procedures:
            self.procedures[procedure.id].append(procedure)
        for owners in (layer.kinds, layer.cards, layer.stories, layer.rules):
            for owner in owners:
                for trigger in owner.behaviour.triggers:
                    self._triggers[trigger.moment].append(trigger)
                for modifier in owner.behaviour.modifiers:
                    self.modifiers[key_of(modifier.target)].append(modifier)

    def has_copies(self, card: str) -> bool:
        versions = self.cards.get(card, ())
        stated = [[p.value for p in each.properties if p.name == "copies"] for each in versions]
        counts = [count for each in stated for count in each]
        if not all(stated):
            counts += [field.initial for field in self.fields["field:copies"] if field.initial]
        return any(count != g.Constant(1) for count in counts)

    def printed(self, owner: str, field: str) -> g.Expression | None:
        """What a named card says in a field, if nothing can ever change that."""
        declared, cards = self.fields[f"field:{field}"], self.cards.get(owner, [])
        if not cards or self.modifiers[f"field:{field}"]:
            return None
        if any(each.role != "printed" for each in declared):
            return None
        stated = [[p.value for p in card.properties if p.name == field] for card in cards]
        if any(stated[1:]):
            return None
        if stated[0]:
            return stated[0][0]
        return declared[0].initial if len(declared) == 1 else None

    def is_repeatable(self, expression: g.Expression) -> bool:
        """Whether it neither rolls nor acts, so that asking twice gives one answer."""
        return not any(
            isinstance(node, g.Dice)
            or (isinstance(node, g.Builtin) and BUILTINS[node.name].effect != "pure")
            or (isinstance(node, g.Call) and not self.procedures[node.procedure][-1].pure)
            for node in walk(expression)
        )

    def always_leaves(self, action: g.Expression, depth: int = 0) -> bool:
        if not isinstance(action, g.Call) or depth > 8:
            return False
        return all(self._block_leaves(p.body, depth) for p in self.procedures[action.procedure])

    def _block_leaves(self, body: g.Block, depth: int) -> bool:
        for statement in body:
            if isinstance(statement, g.Leave):
                return True
            if isinstance(statement, g.Do) and self.always_leaves(statement.action, depth + 1):
                return True
            if any(isinstance(node, g.Return) for node in walk(statement)):
                break
        return False

    def writes(self, root: object, *, triggers: bool = True) -> Keys:
        return self._closure("writes" if triggers else "writes itself", root)

    def reads(self, expression: g.Expression) -> Keys:
        names = {key_of(node) for node in walk(expression) if isinstance(node, g.Local)}
        names = {name for name in names if not name.startswith("local:#each")}
        if names - {"local:you"} and not isinstance(expression, g.Local):
            names.add(ZONES)  # a local may name a zone
        return self._closure("reads", expression) | names

    def _closure(self, sense: str, root: object) -> Keys:
        own, onward = _summary(sense, root)
        start = (sense, frozenset(onward))
        if start not in self._closures:
            found: set[str] = set()
            pending = list(onward)
            while pending:
                name = pending.pop()
                if (sense, name) not in self._summaries:
                    self._summaries[sense, name] = self._summary_of(sense, name)
                keys, further = self._summaries[sense, name]
                found |= keys
                pending += further - onward
                onward |= further
            self._closures[start] = frozenset(found)
        return self._closures[start] | own

    def _summary_of(self, sense: str, name: str) -> tuple[set[str], set[str]]:
        sort, _, rest = name.partition(":")
        if sort == "action":
            return _summary(sense, tuple(each.body for each in self.procedures[rest]))
        if sort == "moment":
            return _summary(sense, tuple(each.body for each in self._triggers[rest]))
        fields, modifiers = self.fields[name], self.modifiers[name]
        formulas = [field.initial for field in fields if field.role == "value"]
        keys, onward = _summary(sense, (*formulas, *modifiers))
        if formulas or modifiers or any("zone" in (f.role, f.type.name) for f in fields):
            keys.add(ZONES)
        return keys | {name}, onward


def _summary(sense: str, root: object) -> tuple[set[str], set[str]]:
    """What the code itself touches, and the names of the other code that it brings in."""
    keys: set[str] = set()
    onward: set[str] = set()
    reading = sense == "reads"
    for node in filter(is_code, walk(root)):
        match node:
            case g.Local() | g.Constant() | g.Binary() | g.Unary() | g.Named() | g.Dice():
                pass
            case g.Call():
                onward.add(f"action:{node.procedure}")
            case g.Variable() | g.Member():
                if reading:
                    onward.add(key_of(node))
            case g.Builtin():
                keys |= _builtin_reads(node.name) if reading else _builtin_writes(node.name)
            case g.Assign():
                if not reading and not isinstance(node.target, g.Local):
                    keys.add(key_of(node.target))
            case g.Responds():
                if reading:
                    keys.add(EVERYTHING)
            case g.Leave():
                if not reading:
                    keys.add(LEAVES)
            case g.Announce():
                if sense == "writes":
                    onward.add(f"moment:{node.moment}")
            case g.Text() | g.Items() | g.Each() | g.OfKind() | g.Deferred():
                pass  # These expressions touch nothing themselves; `walk` visits their parts.
            case (
                g.Prose()
                | g.Do()
                | g.If()
                | g.Check()
                | g.Choice()
                | g.Pick()
                | g.Goto()
                | g.End()
                | g.Return()
                | g.Repeat()
                | g.ForEach()
                | g.Break()
                | g.As()
                | g.Phase()
                | g.Cite()
                | g.Expect()
            ):
                pass  # The same holds for these statements.
            case _:
                assert_never(node)
    return keys, onward


def _builtin_reads(name: str) -> set[str]:
    if name == "holds":
        return {EVERYTHING, GOALS}
    return {ZONES} if name in _ABOUT_ZONES else {EVERYTHING} if name in _ABOUT_EVERYTHING else set()


def _builtin_writes(name: str) -> set[str]:
    if BUILTINS[name].effect != "action":
        return set()
    return {EVERYTHING, LEAVES} if name == "read" else {ZONES}
