"""Visits each title and text of a graph. Listing and replacing are one walk, so they agree.

The walk reads each node's fields by reflection, so a new statement's `Text`s are found unaided.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection
from typing import Any

from msgspec.structs import replace

from questdeck_compiler.i18n.messages import Message, reworded
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import in_every_copy, sort_of
from questdeck_runtime.graph.texts import following
from questdeck_runtime.graph.walk import rebuilt
from questdeck_runtime.vm.markup import without_markup

# Fields of nodes that are never shown to a player.
_NOT_SHOWN = frozenset(
    {"origin", "type", "signature", "tests", "claims", "requirements", "changes"}
)
_OWNERS = (g.Layer, g.Kind, g.Card, g.Story, g.Chapter, g.Rule, g.Procedure, g.Moment, g.Field)


class TextVisitor:
    """`translate` is asked about every message, and answers None to leave it as it is.

    `printed` has the ids of the phrases that appear on cards, which need words even with no `says`.
    """

    def __init__(
        self,
        translate: Callable[[Message], str | None],
        printed: Collection[str],
        picks: tuple[int, ...] = (),
    ) -> None:
        self._translate = translate
        self._printed = printed
        self._picks = picks
        self._counts: Counter[str] = Counter()
        self._layer = self._owner = self._place = ""
        self._origin: g.Origin | None = None
        self.values: dict[str, Message] = {}  # words and text values, which stay in the graph
        self.plain_values: dict[str, str] = {}  # translated `formatted` texts, as play has them

    def graph(self, graph: g.Graph) -> g.Graph:
        layers = (each if each.role == "tests" else self._visit(each) for each in graph.layers)
        return replace(graph, layers=tuple(layers))

    def _visit(self, node: Any) -> Any:
        if type(node) is tuple:
            return tuple(map(self._visit, node))
        if not isinstance(node, g.Node):
            return node
        outer = self._owner, self._place, self._origin
        self._origin = getattr(node, "origin", self._origin)
        if isinstance(node, _OWNERS):
            self._enter(node)
        made = self._reworded(node)
        self._owner, self._place, self._origin = outer
        return made

    def _enter(self, node: Any) -> None:
        sort = node.role if isinstance(node, g.Layer) else type(node).__name__.lower()
        sort = "phrase" if isinstance(node, g.Procedure) else sort
        named = f"“{node.title}”" if getattr(node, "title", "") else f"`{node.id}`"
        place = f"the {node.kind if isinstance(node, g.Card) else sort} {named}"
        self._place = f"{place} of {self._place}" if isinstance(node, g.Chapter) else place
        self._layer = node.id if isinstance(node, g.Layer) else self._layer
        self._owner = node.id if isinstance(node, g.Chapter) else f"{sort}:{node.id}"
        if self._counts[self._owner]:
            self._owner += f"@{self._layer}"
        self._counts[self._owner] += 1

    def _reworded(self, node: g.Node) -> g.Node:
        match node:
            case g.Prose():
                part = _in_a_scene(node.id) or self._next("text")
                text = self._text(node.text, part, "Prose of")
                return replace(node, text=following(text) if node.joins else text)
            case g.Alternatives() | g.Styled():  # Their words are part of the text around them.
                return rebuilt(node, self._in_a_text)
            case g.Field(id=key) if sort_of(key):
                return node
            case g.Text():
                return self._text(node, self._next("words"), "Words in")
            case g.Constant(value=str() as value):
                self._note_value(value)
            case g.Property(formatted=(_, *_)):
                texts = (self._formatted(each, node.name) for each in node.formatted)
                return replace(node, formatted=tuple(texts))
            case g.Property(name="ruling", value=g.Items(items)):
                return replace(node, value=g.Items(tuple(map(self._ruling, items))))
            case g.Property(name="ruling"):
                return replace(node, value=self._ruling(node.value))
            case g.Property(name="art" | "number") | g.Builtin(name="is-a" | "during"):
                return node
            case g.Field():
                for word in (node.type.item or node.type).words:
                    self._note_value(word)
        changes = {
            name: self._part(node, name, getattr(node, name))
            for name in node.__struct_fields__
            if name not in _NOT_SHOWN
        }
        return replace(node, **changes)

    def _part(self, node: g.Node, name: str, value: Any) -> Any:
        if name == "title" and isinstance(node, g.Lesson):
            return self._plain(value, self._next("lesson"), "A heading of how to play, in")
        if name == "title" and value:
            return self._plain(value, "title", "The title of")
        if name == "wording" and isinstance(node, g.Deferred):
            return self._plain(value, self._next("goal"), "A goal in")
        if name == "text" and isinstance(node, g.Option):
            part = _in_a_scene(node.id) or node.id[node.id.find("option:") :]
            return self._text(value, part, "An option in")
        if name == "prompt" and value:
            scene = _in_a_scene(getattr(node, "id", ""))
            return self._text(value, scene or self._next("prompt"), "A question in")
        if name == "says" and value:
            part = self._next("says") if isinstance(node, g.Trigger) else "says"
            return self._text(value, part, "What cards print for")
        if name == "says" and isinstance(node, (g.Procedure, g.Moment)):
            return self._own_wording(node) if node.id in self._printed else None
        return self._visit(value)

    def _in_a_text(self, node: g.Node) -> g.Node | None:
        if isinstance(node, g.Alternatives | g.Styled | g.Text):
            return None
        made: g.Node = self._visit(node)
        return made

    def _own_wording(self, phrase: g.Procedure | g.Moment) -> g.Text | None:
        parts = (*(("when",) if isinstance(phrase, g.Moment) else ()), *phrase.signature.parts)
        source = " ".join(p if isinstance(p, str) else f"{{{p.name}}}" for p in parts)
        own = g.Text(source, tuple(g.Local(each.name) for each in phrase.signature.parameters))
        said = self._text(own, "says", "What cards print for")
        return None if said == own else said

    def _ruling(self, item: g.Expression) -> g.Expression:
        if isinstance(item, g.Constant) and isinstance(item.value, str):
            return g.Constant(self._plain(item.value, self._next("ruling"), "A ruling on"))
        return item

    def _formatted(self, text: g.Text, field: str) -> g.Text:
        made = self._text(text, self._next(f"field:{field}"), f"The `{field}` of")
        if made != text:
            self.plain_values[_as_term(without_markup(text))] = without_markup(made)
        return made

    def _text(self, text: g.Text, part: str, what: str) -> g.Text:
        has_words = any(
            isinstance(each, g.Plural | g.Alternatives | g.Styled)
            or (isinstance(each, str) and _has_letters(each))
            for each in text.parts
        )
        found = self._ask(text.source, part, what, True) if has_words or part == "says" else None
        text = replace(text, parts=self._visit(text.parts))
        return text if found is None else reworded(text, found, self._picks)

    def _plain(self, source: str, part: str, what: str) -> str:
        return self._ask(source, part, what, False) or source

    def _ask(self, source: str, part: str, what: str, has_holes: bool) -> str | None:
        if not source:
            return None
        note, owner = f"{what} {self._place}.", self._owner
        if part.startswith("scene:"):  # Every copy of a scene shares its messages.
            note = f"{what} the scene `{part[6:].partition('/')[0]}`."
            owner = owner.partition("/")[0]
        message = Message(f"{owner}/{part}", source, note, self._origin, has_holes)
        return self._translate(message)

    def _next(self, part: str) -> str:
        self._counts[f"{self._owner}/{part}"] += 1
        return f"{part}-{self._counts[f'{self._owner}/{part}']}"

    def _note_value(self, value: str) -> None:
        source = _as_term(value)
        if _has_letters(source) and source not in self.values:
            note = f"A value, first used in {self._place}."
            self.values[source] = Message("value", source, note, self._origin)


def _as_term(value: str) -> str:
    return value if " " in value else value.replace("-", " ")


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _in_a_scene(key: str) -> str:
    """An id from the name of its scene on, or nothing."""
    at = key.rfind("/scene:")
    return in_every_copy(key[at:])[1:] if at >= 0 else ""
