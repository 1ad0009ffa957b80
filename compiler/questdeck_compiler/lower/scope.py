"""The names that one layer can see: its own, over those of the layers it builds on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypeVar

from questdeck_compiler import types
from questdeck_compiler.lower.report import Report
from questdeck_compiler.lower.vocabulary import Vocabulary
from questdeck_dsl.diagnostics import Span
from questdeck_runtime.graph import nodes as g

LONGEST_LINEAGE = 40  # a kind, and those that it descends from
T = TypeVar("T")


class Scope:
    def __init__(self, layer: str, report: Report, parent: Scope | None = None) -> None:
        self.layer = layer
        self.report = report
        self._parent = parent
        # The layers whose names it sees, in order.
        self.beneath: tuple[Scope, ...] = parent._layers if parent else ()
        self.files: set[str] = set()  # of this layer only
        self.for_tests = False
        self.depth: int = parent.depth + 1 if parent else 0
        self.has_rules: bool = parent.has_rules if parent else False
        self.you: str = parent.you if parent else "player"
        self.board: str = parent.board if parent else ""
        self.vocabulary: Vocabulary | None = parent.vocabulary if parent else None
        # By name as written. A name that shadows an earlier layer's gets the id `name~layer`.
        self.kinds: dict[str, str] = dict(parent.kinds) if parent else {}
        self.cards: dict[str, tuple[str, str]] = dict(parent.cards) if parent else {}  # id, kind
        self.stories: dict[str, str] = dict(parent.stories) if parent else {}
        self.rules: dict[str, str] = dict(parent.rules) if parent else {}
        self.fields: dict[str, g.Field] = dict(parent.fields) if parent else {}
        self.word_sets: dict[str, g.Type] = dict(parent.word_sets) if parent else {}
        self.words: dict[str, tuple[str, ...]] = dict(parent.words) if parent else {}
        self.phases: set[str] = set(parent.phases) if parent else set()
        # By id.
        self.parents: dict[str, str] = dict(parent.parents) if parent else {}
        self.members: dict[str, dict[str, g.Field]] = {
            kind: dict(fields) for kind, fields in (parent.members.items() if parent else ())
        }
        self.procedures: dict[str, g.Procedure] = dict(parent.procedures) if parent else {}
        self.moments: dict[str, g.Moment] = dict(parent.moments) if parent else {}
        self.depths: dict[str, int] = dict(parent.depths) if parent else {}  # of each phrase
        self.absent: dict[str, str] = dict(parent.absent) if parent else {}  # cards, and why
        self.taken: set[tuple[str, str]] = set(parent.taken) if parent else set()
        self._own: dict[tuple[str, str], Span] = {}

    @staticmethod
    def merged(layers: Sequence[Scope]) -> Scope:
        """The names of layers that are played together, though some were lowered side by side."""
        whole = Scope("", layers[0].report, layers[0])
        whole._parent, whole.beneath, whole.depth = None, tuple(layers), layers[0].depth
        for layer in layers[1:]:
            whole._add(layer)
        return whole

    @property
    def _layers(self) -> tuple[Scope, ...]:
        is_merged = self._parent is None and bool(self.beneath)
        return self.beneath if is_merged else (*self.beneath, self)

    def _add(self, layer: Scope) -> None:
        """Takes what the layer itself declares, and nothing that it only inherits."""
        old = layer._parent
        assert old is not None
        self.depth += 1
        self.you = layer.you if layer.you != old.you else self.you
        self.board = layer.board if layer.board != old.board else self.board
        for name, names in vars(layer).items():
            if isinstance(names, set) and name != "files":
                getattr(self, name).update(names)
            elif isinstance(names, dict) and name not in ("members", "depths", "_own"):
                getattr(self, name).update(_new(names, getattr(old, name)))
        for kind, fields in layer.members.items():
            self.members.setdefault(kind, {}).update(_new(fields, old.members.get(kind, {})))
        self.depths |= dict.fromkeys(_new(layer.depths, old.depths), self.depth + 1)

    def declares(self, what: str, name: str) -> bool:
        return (what, name) in self._own

    def declare(self, what: str, name: str, span: Span, replacing: bool = False) -> str | None:
        """The id for a new name, or None after reporting that this layer has it already."""
        key = (what, name)
        if key in self._own:
            self.report.duplicate(span, f"The {what} `{name}`", self._own[key])
            return None
        self._own[key] = span
        shadows = key in self.taken and not replacing
        self.taken.add(key)
        return f"{name}~{self.layer}" if shadows else name

    def lineage(self, kind: str) -> list[str]:
        """The kind, then its parent, and so on."""
        line: list[str] = []
        while kind and kind not in line and len(line) <= LONGEST_LINEAGE:
            line.append(kind)
            kind = self.parents.get(kind, "")
        return line

    def fields_of(self, kind: str) -> dict[str, g.Field]:
        found: dict[str, g.Field] = {}
        for each in reversed(self.lineage(kind)):
            found |= self.members.get(each, {})
        return found

    def possible_members(self, kind: str, name: str) -> list[g.Field]:
        """The kind's own field of that name, or else those of the kinds that descend from it."""
        for each in self.lineage(kind):
            if name in self.members.get(each, ()):
                return [self.members[each][name]]
        return [
            fields[name]
            for other, fields in self.members.items()
            if name in fields and self.related(kind, other)
        ]

    def related(self, one: str, other: str) -> bool:
        return not (one and other) or one in self.lineage(other) or other in self.lineage(one)

    def fits(self, have: g.Type, want: g.Type) -> bool:
        """A kind also fits those that descend from it; such a downcast is checked in play."""
        if have is want or have.name == "any" or want.name == "any":
            return True
        if have == types.NOTHING:
            return want.name in ("thing", "word", "text", "zone", "condition")
        if have.name != want.name:
            return False
        if have.name == "thing":
            return want == types.NOTHING or self.related(have.kind, want.kind)
        if have.name == "word":
            return set(have.words) <= set(want.words) or (
                len(have.words) > 1 and set(want.words) <= set(have.words)
            )
        return have.item is None or self.fits(have.item, types.item_of(want))

    def common(self, one: g.Type, other: g.Type) -> g.Type | None:
        """A type that holds the values of both."""
        if one in (types.UNKNOWN, types.NOTHING) or other in (types.UNKNOWN, types.NOTHING):
            return other if one in (types.UNKNOWN, types.NOTHING) else one
        if one.name != other.name:
            return None
        if one.name == "thing":
            shared = (kind for kind in self.lineage(one.kind) if kind in self.lineage(other.kind))
            return types.thing(next(shared, ""))
        if one.name == "word":
            return g.Type("word", words=tuple(dict.fromkeys(one.words + other.words)))
        if one.item is None or other.item is None:
            return one
        item = self.common(one.item, other.item)
        return item and g.Type(one.name, item=item)


def _new(names: Mapping[str, T], old: Mapping[str, T]) -> dict[str, T]:
    return {name: each for name, each in names.items() if old.get(name) is not each}
