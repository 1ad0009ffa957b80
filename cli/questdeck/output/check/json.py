"""Faults for a program."""

from __future__ import annotations

import msgspec

from questdeck_compiler.check.report import Report
from questdeck_workbench.console.screen import print_json


def show(report: Report) -> None:
    print_json({"diagnostics": msgspec.to_builtins(report.diagnostics)})
