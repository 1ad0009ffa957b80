"""The `# a guess` marks that an import leaves, and the verdicts that may rest on them."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterable

from msgspec.structs import replace

from questdeck_dsl.diagnostics import Diagnostic
from questdeck_dsl.source import SourceFile

_MARK = re.compile(r'\s*(?:option ".*\s|[^#>]*\s)?# a guess(?::[^"]*)?\s*')
_VERDICTS = frozenset({
    "dead-end", "no-option", "trap", "unreachable-chapter", "dead-option", "dead-branch",
    "false-claim", "unset-flag",
})  # fmt: skip


class Guesses:
    def __init__(self, sources: Iterable[SourceFile]) -> None:
        self._marks: dict[str, list[int]] = {}
        self._stories: dict[str, list[int]] = {}
        for source in (each for each in sources if "# a guess" in each.text):
            lines = list(enumerate(source.text.split("\n"), 1))
            marked = ((number, line) for number, line in lines if "# a guess" in line)
            self._marks[source.name] = [number for number, line in marked if _MARK.fullmatch(line)]
            self._stories[source.name] = [n for n, line in lines if line.startswith("story ")]

    def count(self) -> int:
        return sum(map(len, self._marks.values()))

    def in_file(self, file: str) -> list[int]:
        return self._marks.get(file, [])

    def in_story(self, file: str, line: int) -> list[int]:
        """The lines of the marks in the story that has this line."""
        starts = self._stories.get(file, [])
        return [x for x in self.in_file(file) if bisect(starts, x) == bisect(starts, line)]

    def noted(self, fault: Diagnostic) -> Diagnostic:
        """Any guess of a story may bear on any verdict about it, so the nearest is named."""
        file, line = fault.span[:2]
        if fault.code not in _VERDICTS or not (marks := self.in_story(file, line)):
            return fault
        nearest = min(marks, key=lambda mark: abs(mark - line))
        note = f"This may rest on a guess, such as the one on line {nearest}."
        return replace(fault, message=f"{fault.message} {note}")
