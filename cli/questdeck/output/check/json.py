"""Faults for a program."""

from __future__ import annotations

import msgspec

from questdeck_compiler.check.report import Report
from questdeck_workbench.console.screen import print_json


def show(report: Report) -> None:
    found = {"diagnostics": msgspec.to_builtins(report.diagnostics)}
    if report.guesses:
        found["guesses"] = report.guesses
    if report.has_coverage:
        found["coverage"] = [
            {key: value for key, value in row.items() if key != "source_line"}
            for row in msgspec.to_builtins(report.coverage)
        ]
    print_json(found)
