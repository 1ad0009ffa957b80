"""A story in another tool's file, opened and checked in place. Its faults are told at its lines."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from questdeck_compiler.check.report import Covered, Report, check_paths
from questdeck_compiler.diagnostics import ContentError, Diagnostic, locate
from questdeck_compiler.interop.readers import story_reader
from questdeck_compiler.interop.request import Request
from questdeck_dsl.diagnostics import Diagnostic as Fault
from questdeck_dsl.source import WINDOWS_1252, SourceFile, UnreadableSource
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.text import counted

if TYPE_CHECKING:
    from questdeck_compiler.cache.store import Cache
    from questdeck_compiler.interop.conversion import Conversion
    from questdeck_compiler.project.discovery import Project

# One line of the file may become several, and it is only dead if all of them are.
_NEVER_REACHED = ("dead-option", "dead-branch", "unreachable-chapter")
_VERDICTS = ("shown", "undecided", "impossible")


def check_files(
    paths: Sequence[str],
    *,
    all_cores: bool = False,
    effort: int | None = None,
    cache: Cache | None = None,
    coverage: Callable[[int, int], None] | None = None,
) -> Report:
    """As `check_paths`, but a path may also be a story in ink or Twine."""
    foreign = [path for path in dict.fromkeys(paths) if story_reader(path)]
    own = [path for path in paths if path not in foreign]
    total = Report()
    if own or not foreign:
        total = check_paths(own, all_cores=all_cores, effort=effort, cache=cache, coverage=coverage)
    for path in foreign:
        total.add(ForeignStory(path).report(effort or 1, coverage))
    return total


class ForeignStory:
    def __init__(self, path: str) -> None:
        from questdeck_compiler.project.folders import check_loose_link

        reader, self._path = story_reader(path), path
        assert reader is not None
        check_loose_link(Path(path))
        try:
            self._made: Conversion = reader.read(Request(Path(path), None))
        except UnreadableSource as error:
            raise QuestdeckError(str(error)) from None
        self._sources = {each.name: each for each in (self._made.source, *self._made.more_sources)}
        self._lines = self._made.text.split("\n")
        self._errors = [each for each in self._made.diagnostics if each.severity == "error"]

    def project(self) -> Project:
        from questdeck_compiler.project.discovery import Project

        if self._errors:
            errors = counted(len(self._errors), "error")
            summary = f"The story cannot be read yet: fix the {errors} above."
            raise ContentError(summary, list(locate(self._errors, self._sources)))
        file = Path(self._path)
        source = SourceFile(f"{file.stem}.quest", self._path, self._made.text)
        return Project(
            file.stem, file.parent.absolute(), (source,), selected=frozenset([source.name])
        )

    def report(self, effort: int, coverage: Callable[[int, int], None] | None) -> Report:
        from questdeck_compiler.check.guesses import Guesses
        from questdeck_compiler.check.report import check_project

        report = Report()
        if not self._errors:
            project = self.project()
            report = check_project(replace(project, effort=effort), None, coverage)
            marks = Guesses(project.files).in_file(project.files[0].name)
            report.guesses = len({self._made.origins[line - 1].at for line in marks})
        found = [*locate(self._retold(self._made.diagnostics), self._sources)]
        found += self._moved(report.diagnostics)
        report.diagnostics = sorted(dict.fromkeys(found), key=lambda x: (x.file, x.line, x.column))
        report.coverage = list(self._rows(report.coverage))
        report.parts = len(report.coverage)
        report.decided = sum(row.verdict != "undecided" for row in report.coverage)
        report.files = len(self._sources)
        report.windows_1252 = [x.path for x in self._sources.values() if x.encoding == WINDOWS_1252]
        return report

    def _retold(self, faults: Sequence[Fault]) -> Iterator[Fault]:
        return filter(None, map(self._made.retold, faults))

    def _key(self, line: int) -> tuple[object, str]:
        """The same for the copies of one line."""
        word = self._lines[line - 1].lstrip().partition(" ")[0]
        return self._made.origins[line - 1].at, "if" if word in ("elif", "else") else word

    def _line(self, file: str, number: re.Match[str]) -> str:
        origins = self._made.origins
        at = origins[min(int(number[0]), len(origins)) - 1].at
        return str(at.line) + f" of {at.file}" * (at.file != file)

    def _moved(self, found: list[Diagnostic]) -> Iterator[Diagnostic]:
        origins = self._made.origins
        copies = Counter(map(self._key, range(1, len(origins) + 1)))
        dead = Counter(self._key(each.line) for each in found if each.code in _NEVER_REACHED)
        for each in found:
            at, is_added = origins[each.line - 1]
            key = self._key(each.line)
            if is_added and each.severity == "warning" and each.code != "unknown":
                continue
            if each.code in _NEVER_REACHED and dead[key] < copies[key]:
                continue
            message = re.sub(
                r"(?<=\bon line )\d+|(?<=\(line )\d+(?=\))",
                partial(self._line, at.file),
                each.message,
            )
            fault = Fault(each.code, each.severity, at, message, each.suggestion)
            for moved in locate(self._retold([fault]), self._sources):
                start = self._path if moved.file != self._path else ""
                yield replace(moved, witness=each.witness and replace(each.witness, file=start))

    def _rows(self, rows: list[Covered]) -> Iterator[Covered]:
        best: dict[tuple[object, str], Covered] = {}
        lines = {name: source.text.split("\n") for name, source in self._sources.items()}
        for row in sorted(rows, key=lambda each: _VERDICTS.index(each.verdict)):
            at, is_added = self._made.origins[row.line - 1]
            if not is_added and (at, row.kind) not in best:
                file, text = self._sources[at.file].path, lines[at.file][at.line - 1]
                start = self._path if file != self._path else ""
                witness = row.witness and replace(row.witness, file=start)
                best[at, row.kind] = replace(
                    row, file=file, line=at.line, source_line=text, witness=witness
                )
        yield from sorted(best.values(), key=lambda row: (row.file, row.line))
