"""Finds the cards in a tree of YAML or JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from msgspec.structs import replace

from questdeck_compiler.project.sheets.tables import (
    CODE_HEADINGS,
    MOST_CELLS,
    MOST_CHARACTERS,
    MOST_ROWS,
    TITLE_HEADINGS,
    Cell,
    Reading,
    Row,
    Table,
    Unreadable,
    tidy,
    too_large,
)
from questdeck_compiler.project.sheets.trees import DEEPEST, Node
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_dsl.source import SourceFile
from questdeck_runtime.text import slug

_EXPORT_FORMAT, _EXPORT_VERSION = "questdeck-cards", "1"
_DERIVED_IN_AN_EXPORT = ("key", "kinds", "piece")
_SIDES = {"faces", "card-faces", "sides", "back", "backs"}
_SHAPE = "Write a list of cards, each with a `name` and its other fields."
_PLAIN = re.compile(r"(?!(?i:true|false|null)$)[^\W\d](?:[\w .-]*\w)?")


def tables_of(source: SourceFile, documents: list[Node], reading: Reading) -> list[Table]:
    reader = _Reader(source, reading)
    return [table for document in documents for table in reader.tables(document)]


class _Reader:
    """Counts all that it reads, because aliases can make a small file stand for a vast one."""

    def __init__(self, source: SourceFile, reading: Reading) -> None:
        self._source, self._reading = source, reading
        self._rows = self._values = self._characters = 0

    def tables(self, root: Node) -> list[Table]:
        if root.sort == "list":
            return [self._table(root)]
        if root.sort != "map":
            if root.text:
                raise Unreadable("This is not a list of cards.", _SHAPE, root.span.line)
            return []
        pairs = self._pairs(root)
        top = {key.text: value for key, value in pairs}
        if "cards" in top and top.get("format", root).text == _EXPORT_FORMAT:
            if top.get("version", root).text != _EXPORT_VERSION:
                raise Unreadable("Another version of questdeck wrote it.", "Upgrade questdeck.")
            return [self._table(top["cards"], is_export=True)]
        groups = [(key, value) for key, value in pairs if _holds_cards(key, value)]
        is_named = any(slug(key) in TITLE_HEADINGS and value.text for key, value in top.items())
        if is_named and self._reading.is_revised and self._is_one_card(top, groups):
            groups = []
        if groups:
            tables = [self._table(value, key.text) for key, value in groups]
            tables[0].notes = [f"{key.text}: {value.text}" for key, value in pairs if value.text]
            if self._reading.is_revised:
                rest = (pair for pair in pairs if pair[1].parts and not _holds_cards(*pair))
                tables[0].notes += [f"{key.text}: {self._flow(value)}" for key, value in rest]
            return tables
        if is_named:
            return [self._table(Node("list", root.span, parts=[root]))]
        return [self._table(root)]

    def _is_one_card(self, top: dict[str, Node], groups: list[tuple[Node, Node]]) -> bool:
        """Whether a named map is a card with nested values, as against a named set of cards."""
        keys = {slug(key.text) for key, _ in groups}
        if "cards" in keys:
            return False
        if keys <= _SIDES or any(slug(key) in ("text", "cost") for key in top):
            return True
        maps = (part for _, value in groups for part in value.parts if part.sort == "map")
        names = {slug(name.text) for part in maps for name, _ in self._pairs(part)}
        chosen = map(slug, self._reading.columns.values())
        return names.isdisjoint({*TITLE_HEADINGS, *CODE_HEADINGS, "id", *chosen})

    def _table(self, cards: Node, name: str = "", is_export: bool = False) -> Table:
        table = Table(self._source, name=name, is_export=is_export, reading=self._reading)
        keyed = self._pairs(cards) if cards.sort == "map" else [(c, c) for c in cards.parts]
        for key, card in keyed:
            self._rows += 1
            if self._rows > MOST_ROWS:
                raise too_large(MOST_ROWS, "cards")
            if card.sort != "map":
                if card.text or card.parts or key is not card:
                    fault = Diagnostic.error("sheet", key.span, "This is not a card.", _SHAPE)
                    table.faults.append(fault)
                continue
            cells = list(self._exported(card) if is_export else self._cells(card, "", 0))
            if key is not card:
                has_title = any(slug(heading.text) in TITLE_HEADINGS for heading, _ in cells)
                cells.insert(0, (Cell("id" if has_title else "name", key.span), self._cell(key)))
            if cells:
                table.rows.append(Row(key.span, cells))
        return table

    def _exported(self, card: Node) -> Iterator[tuple[Cell, Cell]]:
        """With the headings that the same card has in an exported CSV file."""
        for heading, cell in self._cells(card, "", 0):
            if heading.text.startswith("values "):
                yield replace(heading, text=f"{heading.text[7:]} (field)"), cell
            elif heading.text not in _DERIVED_IN_AN_EXPORT:
                yield heading, cell

    def _cells(self, card: Node, prefix: str, depth: int) -> Iterator[tuple[Cell, Cell]]:
        for key, value in self._pairs(card, depth):
            heading = Cell(prefix + self._cell(key).text, key.span)
            if value.sort == "map":
                yield from self._cells(value, f"{heading.text} ", depth + 1)
            elif value.sort != "list":
                yield from [(heading, cell) for cell in [self._cell(value)] if cell.text]
            elif items := tuple(c for c in map(self._cell, value.parts) if c.text or c.fault):
                text = "\n".join(item.text for item in items)
                fault = max(item.fault for item in items)
                yield heading, Cell(text, value.span, items=items, fault=fault)

    def _cell(self, node: Node) -> Cell:
        if node.parts and self._reading.is_revised:
            return Cell(tidy(self._flow(node)), node.span, is_quoted=True, is_nested=True)
        self._count(1, len(node.text))
        fault = "A list may hold only plain values." if node.parts else ""
        is_number = node.sort == "bare" and bool(re.fullmatch(r"-?[0-9]+\.[0-9]+", node.text))
        return Cell(tidy(node.text), node.span, node.sort == "quoted", is_number, fault=fault)

    def _flow(self, node: Node, depth: int = 0) -> str:
        """A nested value on one line, in YAML's flow style: `{group: tools, max: 5}`."""
        self._count(1, len(node.text))
        if depth > DEEPEST:
            raise too_large(DEEPEST, "levels of nesting")
        if node.sort == "list":
            return f"[{', '.join(self._flow(part, depth + 1) for part in node.parts)}]"
        if node.sort == "map":
            pairs = (
                ": ".join(self._flow(p, depth + 1) for p in pair) for pair in self._pairs(node)
            )
            return f"{{{', '.join(pairs)}}}"
        if node.sort == "bare" and re.fullmatch(r"[\w.+-]*", node.text):
            return node.text or "null"
        return (
            node.text if _PLAIN.fullmatch(node.text) else json.dumps(node.text, ensure_ascii=False)
        )

    def _pairs(self, node: Node, depth: int = 0) -> list[tuple[Node, Node]]:
        """A map's own keys, after those that it merges in with `<<`."""
        self._count(len(node.parts) // 2 + 1, 0)
        if depth > DEEPEST:
            raise too_large(DEEPEST, "levels of nesting")
        pairs = list(zip(node.parts[::2], node.parts[1::2], strict=False))
        own = [pair for pair in pairs if pair[0].text != "<<"]
        taken = {key.text for key, _ in own}
        for merged in (value for key, value in pairs if key.text == "<<"):
            for base in merged.parts if merged.sort == "list" else [merged]:
                inherited = [p for p in self._pairs(base, depth + 1) if p[0].text not in taken]
                taken.update(key.text for key, _ in inherited)
                own += inherited
        return own

    def _count(self, values: int, characters: int) -> None:
        self._values += values
        self._characters += characters
        if self._values > 3 * MOST_CELLS:  # Each is met as a pair, a key and a value.
            raise too_large(MOST_CELLS, "values")
        if self._characters > MOST_CHARACTERS:
            raise too_large(MOST_CHARACTERS, "characters")


def _holds_cards(key: Node, value: Node) -> bool:
    if value.sort == "map":
        return slug(key.text) == "cards"
    return any(part.sort == "map" for part in value.parts)
