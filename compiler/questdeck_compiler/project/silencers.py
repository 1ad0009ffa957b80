"""`allow:` comments and settings, which keep findings that a designer intends out of a report."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from msgspec import Struct

from questdeck_compiler.project.patterns import matches
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_dsl.source import SourceFile
from questdeck_dsl.syntax import Comment

_COMMENT = re.compile(r"#\s*allow\s*:\s*([\w-]+(?:\s*,\s*[\w-]+)*)?", re.IGNORECASE)
_SETTING = re.compile(r"(\S*)(?:\s+in\s+(.+))?")


class Silencer(Struct, frozen=True):
    """A comment covers one `line` of its file. A setting covers the files that match `files`."""

    span: Span
    code: str
    line: int | None = None
    files: str = ""

    def covers_file(self, name: str) -> bool:
        if self.line is not None:
            return name == self.span.file
        path = PurePosixPath(name)
        return not self.files or any(
            matches(each.parts, self.files) for each in (path, *path.parents[:-1])
        )

    def covers(self, finding: Diagnostic) -> bool:
        return (
            finding.code == self.code
            and self.line in (None, finding.span.line)
            and self.covers_file(finding.span.file)
        )


def in_comments(comments: Iterable[Comment], source: SourceFile) -> Iterator[Silencer]:
    """A comment alone on its line covers the next line, since prose can carry no comment."""
    lines: list[str] = []
    for comment in comments:
        if not (found := _COMMENT.match(comment.text)):
            continue
        lines = lines or source.text.split("\n")
        span, line = comment.span, comment.span.line
        while line < len(lines) and lines[line - 1].lstrip()[:1] in ("", "#"):
            line += 1
        if not found[1]:
            yield Silencer(span, "", line)
            continue
        for code in re.finditer(r"[\w-]+", found[1]):
            start = span.column + found.start(1) + code.start()
            place = span._replace(column=start, end=start + len(code[0]))
            yield Silencer(place, code[0].lower(), line)


def in_setting(entry: str, span: Span) -> Silencer:
    """`CODE`, or `CODE in PATTERN`."""
    found = _SETTING.fullmatch(entry.strip())
    code, files = (found[1], found[2] or "") if found else (entry, "")
    return Silencer(span, code.lower(), files=files.strip("\"'"))
