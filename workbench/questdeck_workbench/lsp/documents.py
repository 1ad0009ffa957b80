"""A file as the editor has it, and the editor's way of counting columns."""

from __future__ import annotations

import re

from lsprotocol import types as lsp

from questdeck_dsl.diagnostics import Span
from questdeck_dsl.source import MAX_SOURCE_BYTES

_LINE_END = re.compile(r"\r\n|\r|\n")
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")
_MARK = "\ufeff"
# Python's codec for each way of counting, and the bytes in one of its units.
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Document:
    """`text` and `lines` are what the compiler reads: no byte-order marks, and plain line ends."""

    def __init__(self, uri: str, raw: str, encoding: str, version: int | None = None) -> None:
        self.uri, self.raw, self.version = uri, raw, version
        self._codec, self._width = _UNITS[encoding]
        self._written = _LINE_END.split(_HALF_A_PAIR.sub("\ufffd", raw))
        self.lines = [line.lstrip(_MARK) for line in self._written]
        self.text = "\n".join(self.lines)
        self.is_too_large = len(self.text.encode()) > MAX_SOURCE_BYTES
        self.line_end = found[0] if (found := _LINE_END.search(raw)) else "\n"

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def position(self, line: int, column: int) -> lsp.Position:
        index = min(max(line, 1), len(self.lines)) - 1
        written = self._written[index]
        before = written[: len(written) - len(self.lines[index]) + max(column, 1) - 1]
        return lsp.Position(index, len(before.encode(self._codec)) // self._width)

    def range(self, span: Span) -> lsp.Range:
        end = max(span.end, span.column)
        return lsp.Range(self.position(span.line, span.column), self.position(span.line, end))

    def place(self, position: lsp.Position) -> tuple[int, int]:
        """The line and column, from 1. A position past an end means that end."""
        if position.line >= len(self.lines):
            return len(self.lines), len(self.lines[-1]) + 1
        written = self._written[position.line]
        units = written.encode(self._codec)[: position.character * self._width]
        marks = len(written) - len(self.lines[position.line])
        return position.line + 1, max(len(units.decode(self._codec, "ignore")) - marks, 0) + 1

    def whole(self) -> lsp.Range:
        return lsp.Range(lsp.Position(0, 0), self._end_of(len(self.lines)))

    def lines_after(self, number: int, *lines: str) -> lsp.TextEdit:
        end = self._end_of(number)
        return lsp.TextEdit(lsp.Range(end, end), "".join(self.line_end + each for each in lines))

    def _end_of(self, number: int) -> lsp.Position:
        return self.position(number, len(self.line(number)) + 1)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
