"""Lines of `.quest` text that know where in the Twine story they come from."""

from __future__ import annotations

import html
from collections.abc import Iterable, Mapping

from questdeck_compiler.interop.twine.archives import Passage
from questdeck_compiler.interop.twine.pieces import Place
from questdeck_dsl.diagnostics import Span
from questdeck_dsl.source import SourceFile


class Line(str):
    """It `is_own` if it stands for a passage, link, condition or variable of the writer's."""

    at: Place | Passage
    is_own: bool


def placed(text: str, at: Place | Passage, is_own: bool = True) -> Line:
    line = Line(text)
    line.at, line.is_own = at, is_own
    return line


def like(line: str, text: str) -> str:
    """Other text, from the same place."""
    return placed(text, line.at, line.is_own) if isinstance(line, Line) else text


def indented(lines: Iterable[str]) -> list[str]:
    return [like(line, f"  {line}") for line in lines]


class Spans:
    def __init__(self, sources: Iterable[SourceFile]) -> None:
        self._files: Mapping[str, list[str]] = {x.name: x.text.split("\n") for x in sources}
        self._known: dict[Place | Passage, Span] = {}

    def __call__(self, at: Place | Passage) -> Span:
        """Of a whole passage, it is the name in its header."""
        if at not in self._known:
            self._known[at] = self._of_text(at) if isinstance(at, Place) else self._of_name(at)
        return self._known[at]

    def _of_name(self, passage: Passage) -> Span:
        return self._find(passage.file, *passage.header, passage.name)

    def _of_text(self, at: Place) -> Span:
        passage, start = at.passage, at.start + len(at.source) - len(at.source.lstrip())
        below = passage.text.count("\n", 0, start)
        column = start - passage.text.rfind("\n", 0, start) - 1
        if not below and passage.line == passage.header[0]:
            column += passage.header[1]
        quote = at.source.strip().partition("\n")[0]
        return self._find(passage.file, passage.line + below, column, quote)

    def _find(self, file: str, number: int, column: int, quote: str) -> Span:
        lines = self._files[file]
        number = min(number, len(lines))
        # In HTML the text is escaped, and may share its line with other passages.
        for written in (quote, html.escape(quote).replace("&#x27;", "&#39;"), quote[:1]):
            if (index := lines[number - 1].find(written, column)) >= 0:
                return Span(file, number, index + 1, index + 1 + max(len(written), 1))
        return Span(file, number, 1, 2)
