"""Faults as GitHub Actions workflow commands, which annotate the lines of a pull request."""

from __future__ import annotations

import sys

from questdeck.output.check.advice import sentences
from questdeck.output.check.places import in_repository
from questdeck.output.check.text import show_summary
from questdeck_compiler.check.report import Report
from questdeck_compiler.diagnostics import Diagnostic
from questdeck_workbench.console.screen import Screen

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def show(report: Report) -> None:
    screen = Screen(sys.stdout)
    for diagnostic in report.diagnostics:
        screen.line(_annotation(screen, diagnostic))
    show_summary(screen, report)


def _annotation(screen: Screen, diagnostic: Diagnostic) -> str:
    properties = {
        "file": in_repository(diagnostic.file).as_posix(),
        "line": diagnostic.line,
        "endLine": diagnostic.line,
        "col": diagnostic.column,
        "endColumn": diagnostic.end_column,
        "title": diagnostic.code,
    }
    listed = ",".join(
        f"{name}={screen.paint(str(value).translate(_IN_PROPERTY))}"
        for name, value in properties.items()
    )
    message = screen.paint("\n".join(sentences(diagnostic)).translate(_IN_MESSAGE))
    return f"::{diagnostic.severity} {listed}::{message}"
