"""What the rest of a game can read and write, under any of its missions."""

from __future__ import annotations

from collections import defaultdict
from typing import assert_never

from msgspec import Struct

from questdeck_compiler.analysis.ruled.ranges import FAR
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.builtins import BUILTINS
from questdeck_runtime.graph.walk import is_code, walk

# Things that can be read or written: "variable:ID", "field:ID", "local:NAME", and these.
ZONES = "zones"
EVERYTHING = "everything"
LEAVES = "leaves"  # not a value: the code may abandon a phase, and the chapter with it
Keys = frozenset[str]

_ABOUT_ZONES = {"contents", "zone", "owner", "holder", "in-play", "face-up", "knows"}
_ABOUT_EVERYTHING = {"holds", "during", "chapter"}
_NOTHING = g.Constant(None)


class Writer(Struct, frozen=True):
    """An assignment outside any chapter, and the action or trigger that holds it."""

    assignment: g.Assign
    within: g.Procedure | g.Trigger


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
        self.writers: dict[str, list[Writer]] = defaultdict(list)
        self.changes: dict[g.Expression, list[g.Change]] = defaultdict(list)
        self.assignments: dict[str, list[g.Assign]] = defaultdict(list)  # in chapters too
        self.stated: dict[str, list[g.Expression]] = defaultdict(list)  # by the name of a field
        # By `id`, the locals in assignments that stand for a hole: its action, and its position.
        self.holes: dict[int, tuple[str, int]] = {}
        self._bearers: dict[int, g.Kind | g.Card | g.Story | g.Rule] = {}  # by a modifier's `id`
        self.named_chapters: set[str] = set()  # by anything but the jump that leads to them
        self.lists_chapters = False
        # All that is ever put in a field or variable, or in any local of one name.
        self._sources: dict[str, list[g.Expression]] = defaultdict(list)
        self._calls: list[g.Call | g.Announce] = []
        self._triggers: dict[str, list[g.Trigger]] = defaultdict(list)
        self._summaries: dict[tuple[str, str], tuple[set[str], set[str]]] = {}
        self._closures: dict[tuple[str, Keys], Keys] = {}
        for layer in graph.content:
            self._add(layer)
        moments = {each.id: each for layer in graph.content for each in layer.moments}
        for call in self._calls:
            callee = (
                self.procedures[call.procedure][-1]
                if isinstance(call, g.Call)
                else moments[call.moment]
            )
            for hole, value in zip(callee.signature.parameters, call.arguments, strict=True):
                if hole.type.words:
                    self._sources[f"local:{hole.name}"].append(value)

    def _add(self, layer: g.Layer) -> None:
        for field in (*layer.fields, *[f for story in layer.stories for f in story.variables]):
            self.fields[f"variable:{field.id}"].append(field)
        for field in (field for kind in layer.kinds for field in kind.fields):
            self.fields[f"field:{field.id}"].append(field)
        for change in layer.changes:
            self.changes[change.subject].append(change)
        for card in layer.cards:
            self.cards[card.id].append(card)
            self._scan(card.properties, None)
            for stated in card.properties:
                self._sources[f"field:{stated.name}"].append(stated.value)
        chapters = [chapter for story in layer.stories for chapter in story.chapters]
        for bearers in (layer.cards, layer.stories, chapters):
            for stated in (each for bearer in bearers for each in bearer.properties):
                self.stated[stated.name].append(stated.value)
        for procedure in layer.procedures:
            self.procedures[procedure.id].append(procedure)
            self._scan(procedure.body, procedure)
        for owners in (layer.kinds, layer.cards, layer.stories, layer.rules):
            for owner in owners:
                for trigger in owner.behaviour.triggers:
                    self._triggers[trigger.moment].append(trigger)
                    self._scan(trigger.body, trigger)
                for modifier in owner.behaviour.modifiers:
                    self.modifiers[key_of(modifier.target)].append(modifier)
                    self._bearers[id(modifier)] = owner
        for story in layer.stories:
            if not story.stands_alone:
                self._scan((story.properties, story.chapters), None)

    def _scan(self, root: object, within: g.Procedure | g.Trigger | None) -> None:
        jumps: set[int] = set()
        values: list[g.Local] = []
        rebound: set[str] = set()
        for node in walk(root):
            if isinstance(node, g.ForEach | g.Pick | g.Option):
                rebound.add(node.name)
            if isinstance(node, g.Assign):
                self.assignments[key_of(node.target)].append(node)
                if isinstance(node.target, g.Local):
                    rebound.add(node.target.name)
                elif isinstance(node.value, g.Local):
                    values.append(node.value)
                if within is not None:
                    self.writers[key_of(node.target)].append(Writer(node, within))
                self._sources[key_of(node.target)].append(node.value)
            elif isinstance(node, g.Pick) and not isinstance(node.source, g.Items):
                self._sources[f"local:{node.name}"].append(_NOTHING)
            elif isinstance(node, g.Call | g.Announce):
                self._calls.append(node)
            elif isinstance(node, g.Goto | g.End) and node.gate and within is None:
                handed = node.gate.arguments[: 1 if isinstance(node, g.Goto) else None]
                jumps.update(map(id, handed))
            elif isinstance(node, g.Named):
                if node.id.startswith("chapter:") and id(node) not in jumps:
                    self.named_chapters.add(node.id.removeprefix("chapter:"))
            elif isinstance(node, g.OfKind) and node.kind == "chapter":
                self.lists_chapters = True
        if isinstance(within, g.Procedure):
            for position, hole in enumerate(within.signature.parameters):
                uses = (v for v in values if v.name == hole.name and v.name not in rebound)
                self.holes |= {id(use): (within.id, position) for use in uses}

    def given(self, procedure: str, position: int) -> list[g.Expression]:
        """All that any caller puts in one hole of an action."""
        calls = (c for c in self._calls if isinstance(c, g.Call) and c.procedure == procedure)
        return [call.arguments[position] for call in calls]

    def most_copies(self, modifier: g.Modifier) -> int:
        """How many times over the modifier can apply at once."""
        bearer = self._bearers[id(modifier)]
        if isinstance(bearer, g.Kind):
            return FAR
        if not isinstance(bearer, g.Card):
            return 1
        versions = self.cards[bearer.id]
        stated = [p.value for card in versions for p in card.properties if p.name == "copies"]
        stated += [f.initial for f in self.fields["field:copies"] if f.initial]
        counts = [each.value for each in stated if isinstance(each, g.Constant)]
        return max([1, *[count for count in counts if isinstance(count, int)]])

    def has_copies(self, card: str) -> bool:
        stated = [
            p.value for c in self.cards.get(card, ()) for p in c.properties if p.name == "copies"
        ]
        stated = stated or [f.initial for f in self.fields["field:copies"] if f.initial]
        return card in self.cards and any(value != g.Constant(1) for value in stated)

    def always_has(self, kind: str) -> bool:
        shared = (layer for layer in self.graph.content if layer.role != "mission")
        cards = (card for layer in shared for card in layer.cards if card.kind == kind)
        return any(not self.has_copies(card.id) for card in cards)

    def may_be_nothing(self, key: str) -> bool:
        """Whether a field or variable that holds a word can be without one."""
        keys = [key]
        for each in keys:  # grows as it goes
            values = [*self._sources[each], *[m.value for m in self.modifiers[each]]]
            values += [f.initial or _NOTHING for f in self.fields[each] if not f.required]
            for value in values:  # and so does this
                if isinstance(value, g.Builtin) and value.name == "either":
                    values += value.arguments[1:]
                elif isinstance(value, g.Variable | g.Member | g.Local):
                    if key_of(value) not in keys:
                        keys.append(key_of(value))
                elif not isinstance(value, g.Constant) or value.value is None:
                    return True
        return False

    def answers(self, procedure: str) -> list[g.Expression | None]:
        nodes = walk(tuple(each.body for each in self.procedures[procedure]))
        return [node.value for node in nodes if isinstance(node, g.Return)]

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
    return {ZONES} if name in _ABOUT_ZONES else {EVERYTHING} if name in _ABOUT_EVERYTHING else set()


def _builtin_writes(name: str) -> set[str]:
    if BUILTINS[name].effect != "action":
        return set()
    return {EVERYTHING, LEAVES} if name == "read" else {ZONES}
