"""Finds the lists and zones whose order no rule can notice, and the copies it cannot tell apart.

Both let a listing merge positions, and leave a shuffled deck unsettled. Whatever is not recognised
here is taken to depend on order.
"""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import children, walk
from questdeck_runtime.vm.things import Thing
from questdeck_runtime.vm.world import World

# Whether order matters where a value is used; or the name of a place that it is kept in, so that
# its order matters if the order of what is kept there does.
Use = bool | str
_ANY_ZONE = "zone:"

# For each built-in phrase, the holes that treat their list as a set, and those that pass it on.
_AS_SETS = {
    **dict.fromkeys(("count", "empty", "any", "sum", "highest", "lowest", "random"), (0,)),
    **dict.fromkeys(("shuffled", "shuffle-into", "remove", "turn-up", "turn-down", "show"), (0,)),
    **dict.fromkeys(("contains", "without"), (1,)),
}
_PASSED_ON = {"joined": (0, 1), "without": (0,), "reverse": (0,), "either": (1, 2)}


def declarations(edition: Edition) -> tuple[g.Node, ...]:
    """All that holds code which a game can run."""
    return (
        *(version for versions in edition.procedures.values() for version in versions),
        *edition.kinds.values(),
        *edition.cards.values(),
        *edition.rules.values(),
        *edition.fields.values(),
        *(story for story in edition.stories.values() if not story.stands_alone),
    )


class Order:
    """With `shown`, an order also matters wherever a player might see it, or choose by it."""

    def __init__(self, edition: Edition, *, shown: bool = False) -> None:
        self._edition, self._shown = edition, shown
        self._uses: dict[str, set[Use]] = defaultdict(set)  # of each place
        self._reads: dict[int, Use] = {}  # of each `cards in <zone>`
        self._listed: list[tuple[str, Use]] = []  # each `every KIND`; "" for `copies of`
        self._named: set[str] = set()  # cards whose first copy is singled out
        self._broadcast: set[str] = set()  # moments that cards hear in order of name
        self._answer: Use = True
        fields = (*edition.fields.values(), *(f for k in edition.kinds.values() for f in k.fields))
        self._not_zones = {field.id for field in fields if field.role != "zone"}
        for declared in declarations(edition):
            self._answer = f"answer:{declared.id}" if isinstance(declared, g.Procedure) else True
            self._visit(declared, True)
        self._ordered: set[Use] = {True, _ANY_ZONE} if shown else {True}
        while more := {p for p, uses in self._uses.items() if uses & self._ordered} - self._ordered:
            self._ordered |= more

    def matters_to(self, read: g.Builtin) -> bool:
        return self._reads.get(id(read), True) in self._ordered

    def matters_in(self, field: g.Field) -> bool:
        return not self._ordered.isdisjoint((f"field:{field.id}", _ANY_ZONE))

    def alike(self, world: World) -> set[Thing]:
        """The copies that could change places with each other, and nobody be the wiser."""
        in_order = {kind for kind, use in self._listed if use in self._ordered}
        return {
            thing
            for thing in (() if "" in in_order else world.things.values())
            if len(thing.copies) > 1
            and thing.copies[0].key not in self._named
            and in_order.isdisjoint(thing.kinds)
            and self._broadcast.isdisjoint(thing.listeners)
            and not any(m.operator == "=" for b in thing.behaviours for m in b.modifiers)
            and all(
                field.role in ("printed", "value")
                for field in self._edition.fields_of(thing.kind).values()
            )
        }

    def _visit(self, node: g.Node, use: Use) -> None:
        inner = self._inner_uses(node, use)
        if isinstance(node, g.Builtin) and node.name in ("contains", "same-card", "copies"):
            any_copy = node.arguments[: 2 if node.name == "same-card" else 1]
        elif isinstance(node, g.Binary) and node.operator in ("==", "!="):
            any_copy = (node.left, node.right)
        else:
            any_copy = ()
        for child in children(node):
            if id(child) in inner and inner[id(child)] is None:
                continue
            if not (isinstance(child, g.Named) and any(child is each for each in any_copy)):
                self._visit(child, inner.get(id(child), True) or False)

    def _inner_uses(self, node: g.Node, use: Use) -> dict[int, Use | None]:
        """How a node uses those of its children that are not plainly in order; None to skip one."""
        if body := getattr(node, "body", ()):
            return dict.fromkeys(_shuffled_at_once(body), False) | self._uses_in_line(node, use)
        return self._uses_in_line(node, use)

    def _uses_in_line(self, node: g.Node, use: Use) -> dict[int, Use | None]:
        match node:
            case g.Local(name):
                self._uses[f"local:{name}"].add(use)
            case g.Variable(name) | g.Member(_, name):
                self._uses[f"field:{name}"].add(use)
            case g.Named(key):
                self._named.add(key)
            case g.OfKind(kind, None):
                self._listed.append((kind, use))
            case g.OfKind(_, source) | g.Each(_, source) | g.Do(_, source):
                return {id(source): use}
            case g.Builtin():
                return self._uses_in_phrase(node, use)
            case g.Call(procedure, arguments):
                self._uses[f"answer:{procedure}"].add(use)
                versions = self._edition.procedures[procedure]
                for holes in zip(*(each.signature.parameters for each in versions), strict=True):
                    self._uses[f"local:{holes[0].name}"] |= {f"local:{h.name}" for h in holes}
                holes = versions[0].signature.parameters
                return {id(a): f"local:{h.name}" for a, h in zip(arguments, holes, strict=True)}
            case g.Return(_, value):
                return {id(value): self._answer}
            case g.Assign(_, g.Local(name) as target, _, value):
                return {id(target): None, id(value): f"local:{name}"}
            case g.Assign(_, (g.Variable(name) | g.Member(_, name)) as target, _, value):
                return {id(target): False, id(value): self._shown or f"field:{name}"}
            case g.Prose(text=text):
                return {id(text): self._shown}
            case g.Text(_, parts):
                return dict.fromkeys(map(id, parts), use)
            case g.Pick() | g.Option():
                return {id(node.source): self._shown}
            case g.Announce(_, moment, _, None):
                self._broadcast.add(moment)
        return {}

    def _uses_in_phrase(self, node: g.Builtin, use: Use) -> dict[int, Use | None]:
        holes = node.arguments
        if node.name == "contents":
            self._reads[id(node)] = use
            self._uses[self._place_of(holes[0])].add(use)
        elif node.name == "copies":
            self._listed.append(("", use))
        uses: dict[int, Use | None] = {id(holes[i]): False for i in _AS_SETS.get(node.name, ())}
        uses |= {id(holes[index]): use for index in _PASSED_ON.get(node.name, ())}
        if node.name in ("move", "move-top", "move-at"):
            place = self._place_of(holes[-1])
            self._uses[place].add(_ANY_ZONE)
            uses[id(holes[0])] = use and (True if place == _ANY_ZONE else place)
        if node.name in ("contents", "move", "move-top", "move-at", "shuffle", "shuffle-into"):
            uses[id(holes[-1])] = False  # Naming a zone does not read it.
        return uses

    def _place_of(self, zone: g.Expression) -> str:
        match zone:
            case g.Variable(name) | g.Member(_, name) if name not in self._not_zones:
                return f"field:{name}"
        return _ANY_ZONE


def _shuffled_at_once(body: g.Block) -> list[int]:
    """The lines that move cards to a zone which the next line shuffles."""
    return [
        id(one)
        for one, other in pairwise(body)
        if isinstance(one, g.Do)
        and isinstance(one.action, g.Builtin)
        and one.action.name == "move"
        and isinstance(other, g.Do)
        and other.action == g.Builtin("shuffle", one.action.arguments[1:])
        and not any(isinstance(node, g.Call | g.Builtin) for node in walk(other.action.arguments))
    ]
