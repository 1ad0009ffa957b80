"""Parses YAML and JSON into trees of text with positions, which `json` does not give."""

from __future__ import annotations

import json
import re
from typing import Literal

from msgspec import Struct

from questdeck_compiler.project.sheets.tables import MOST_CELLS, Places, Unreadable, too_large
from questdeck_dsl.diagnostics import Span
from questdeck_dsl.source import SourceFile

MOST_YAML_CHARACTERS = 1_000_000  # The library reads about a tenth of this in a second.
DEEPEST = 10
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{}]|[^\s,:\[\]{}"]+')
_NULLS = ("", "~", "null", "Null", "NULL")


class Node(Struct):
    """The `parts` of a map are its keys and values by turns. An alias shares its anchor's node."""

    sort: Literal["bare", "quoted", "list", "map"]
    span: Span
    text: str = ""
    parts: list[Node] = []


class _Builder:
    def __init__(self, source: SourceFile) -> None:
        self.places = Places(source)
        self.documents: list[Node] = []
        self._open = [self.documents]
        self._count = 0

    def add(self, node: Node, *, opens: bool = False) -> None:
        self._open[-1].append(node)
        self._open += [node.parts] * opens
        self._count += 1
        if len(self._open) > DEEPEST:
            raise too_large(DEEPEST, "levels of nesting")
        if self._count > 2 * MOST_CELLS:
            raise too_large(MOST_CELLS, "values")

    def close(self) -> None:
        self._open.pop()


def json_documents(source: SourceFile) -> list[Node]:
    try:
        json.loads(source.text, strict=False, parse_int=str)
    except json.JSONDecodeError as error:
        fix = "Check its commas, quotes and brackets. JSON has no comments."
        raise Unreadable("This line is not valid JSON.", fix, error.lineno) from None
    except RecursionError:
        raise too_large(DEEPEST, "levels of nesting") from None
    tree = _Builder(source)
    for found in _JSON_TOKEN.finditer(source.text):
        token, span = found[0], tree.places.span(*found.span())
        if token in ("[", "{"):
            tree.add(Node("list" if token == "[" else "map", span), opens=True)
        elif token in ("]", "}"):
            tree.close()
        elif token[0] == '"':
            tree.add(Node("quoted", span, json.loads(token, strict=False)))
        else:
            tree.add(Node("bare", span, "" if token == "null" else token))
    return tree.documents


def yaml_documents(source: SourceFile) -> list[Node]:
    from ruamel.yaml.error import YAMLError

    if len(source.text) > MOST_YAML_CHARACTERS:
        raise too_large(MOST_YAML_CHARACTERS, "characters of YAML")
    try:
        return _yaml_tree(source)
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line if mark else source.text.count("\n", 0, getattr(error, "position", 0))
        fix = "Indent with spaces, and put quotes round a text that has a colon or starts oddly."
        raise Unreadable("This line is not valid YAML.", fix, line + 1) from None


def _yaml_tree(source: SourceFile) -> list[Node]:
    from ruamel.yaml import YAML, events

    tree = _Builder(source)
    anchors: dict[str, Node] = {}
    # Text pasted from a web page is indented with no-break spaces.
    text = re.sub(r"(?m)^[ \xa0-]+|:\xa0", lambda gap: gap[0].replace("\xa0", " "), source.text)
    for event in YAML(typ="safe", pure=True).parse(text):
        span = tree.places.span(event.start_mark.index, event.end_mark.index)
        if isinstance(event, events.CollectionEndEvent):
            tree.close()
        elif isinstance(event, events.AliasEvent):
            if event.anchor not in anchors:
                fix = "Put quotes round a text that starts with `*`."
                raise Unreadable(f"No anchor is called `&{event.anchor}`.", fix, span.line)
            tree.add(anchors[event.anchor])
        elif isinstance(event, events.NodeEvent):
            if not isinstance(event, events.ScalarEvent):
                node = Node("map" if isinstance(event, events.MappingStartEvent) else "list", span)
            elif event.style or str(event.tag).endswith(":str"):
                node = Node("quoted", span, event.value)
            else:
                node = Node("bare", span, "" if event.value in _NULLS else event.value)
            tree.add(node, opens=node.sort in ("map", "list"))
            if event.anchor:
                anchors[event.anchor] = node
    return tree.documents
