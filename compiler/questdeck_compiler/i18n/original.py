"""Lists a project's texts in its original language, and applies a translation to its graph."""

from __future__ import annotations

from collections.abc import Iterable
from typing import cast, get_args

from msgspec.structs import replace

from questdeck_compiler.i18n.files import PoFile
from questdeck_compiler.i18n.generated import TermCollector
from questdeck_compiler.i18n.matching import is_outdated, matched
from questdeck_compiler.i18n.messages import Message, holes, placeholder_fault
from questdeck_compiler.i18n.texts import TextVisitor
from questdeck_dsl.braces import BadBraces
from questdeck_runtime.graph import nodes as g

_NOTES = {
    "name": "The name of a kind, field or variable.",
    "value": "A value in generated rules text.",
    "fixed": "Connecting words of generated rules text.",
}


class Original:
    def __init__(self, graph: g.Graph, title: str = "", description: str = "") -> None:
        self.graph = graph
        self._collector = collector = TermCollector(graph)
        self._about = (
            Message("project/title", title, "The title of the project."),
            Message("project/description", description, "The description of the project."),
        )
        found = [message for message in self._about if message.source]
        walk = TextVisitor(found.append, collector.phrases)
        walk.graph(graph)
        found += walk.values.values()
        for sort, source in sorted(collector.terms):
            if any(map(str.isalpha, source)):
                found.append(Message(sort, source, _NOTES[sort], has_holes=sort == "fixed"))
        self.messages = _distinct(found)

    def with_interface(self, po: PoFile | None, more: Iterable[Message] = ()) -> list[Message]:
        """Adds the words of the site and of `play`: those in `more`, and those that `po` lists."""
        own = (e for e in (po.entries if po else ()) if e.id == "fixed" and not e.retired)
        in_file = (interface_message(entry.source) for entry in own)
        return _distinct([*self.messages, *more, *in_file])

    def translated(self, po: PoFile, language: str) -> tuple[g.Graph, str, str]:
        """The graph, the title and the description."""
        usable = {
            message.key: entry.text
            for message, entry in matched(self.with_interface(po), po.entries).items()
            if entry.text
            and not is_outdated(message, entry)
            and not placeholder_fault(message, entry.text, po.plurals.forms)
        }
        walk = TextVisitor(
            lambda each: usable.get(each.key), self._collector.phrases, po.plurals.picks
        )
        reworded = walk.graph(self.graph)
        usable = {("value", key): text for key, text in walk.plain_values.items()} | usable
        terms = tuple(
            g.Term(cast("g.TermSort", sort), source, text)
            for (sort, source), text in sorted(usable.items())
            if sort in get_args(g.TermSort)
        )
        title, description = (usable.get(each.key, each.source) for each in self._about)
        graph = replace(
            reworded,
            translation=g.Translation(language, terms),
            title=title,
            description=description,
        )
        return graph, title, description


def interface_message(source: str, note: str = "") -> Message:
    try:
        holes(source)
    except BadBraces:
        return Message("fixed", source, note)
    return Message("fixed", source, note, has_holes=True)


def _distinct(messages: Iterable[Message]) -> list[Message]:
    first: dict[tuple[str, str], Message] = {}
    for message in messages:
        first.setdefault(message.key, message)
    return list(first.values())
