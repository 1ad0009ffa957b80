"""Faults as a SARIF 2.1.0 log, for code scanning services."""

from __future__ import annotations

import os
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

import msgspec

from questdeck.output.check.advice import sentences
from questdeck.output.check.places import in_repository
from questdeck_compiler.check.codes import explained_codes, explanation, summary
from questdeck_compiler.check.report import Report
from questdeck_compiler.diagnostics import Diagnostic
from questdeck_workbench.console.screen import print_json

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
MOST_RESULTS = 25_000  # GitHub refuses a log that has more.


def show(report: Report) -> None:
    shown = report.diagnostics
    if len(shown) > MOST_RESULTS:
        shown = sorted(shown, key=lambda each: each.severity != "error")[:MOST_RESULTS]
    codes = sorted({diagnostic.code for diagnostic in shown})
    driver = {
        "name": "questdeck",
        "version": version("questdeck"),
        "rules": [_rule(code) for code in codes],
    }
    run: dict[str, object] = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": [_result(each, codes.index(each.code)) for each in shown],
    }
    if len(shown) < len(report.diagnostics):
        said = f"Of {len(report.diagnostics):,} faults, {len(shown):,} are listed, errors first."
        notices = [{"message": {"text": said}}]
        run["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": notices}]
    print_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(code: str) -> dict[str, object]:
    """GitHub requires all three descriptions."""
    is_explained = code in explained_codes()
    sentence = _plain(summary(code)) if is_explained else code
    page = _plain(explanation(code)) if is_explained else code
    return {
        "id": code,
        "shortDescription": {"text": sentence},
        "fullDescription": {"text": sentence},
        "help": {"text": sentence, "markdown": page},
    }


def _result(diagnostic: Diagnostic, rule_index: int) -> dict[str, object]:
    region = {
        "startLine": diagnostic.line,
        "startColumn": diagnostic.column,
        "endLine": diagnostic.line,
        "endColumn": diagnostic.end_column,
    }
    place = {"artifactLocation": {"uri": _uri(in_repository(diagnostic.file))}, "region": region}
    result: dict[str, object] = {
        "ruleId": diagnostic.code,
        "ruleIndex": rule_index,
        "level": diagnostic.severity,
        "message": {"text": _plain("\n".join(sentences(diagnostic)))},
        "locations": [{"physicalLocation": place}],
    }
    if diagnostic.witness:
        result["properties"] = {"witness": msgspec.to_builtins(diagnostic.witness)}
    return result


def _uri(path: Path) -> str:
    return path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))


def _plain(text: str) -> str:
    """In a SARIF message, `{0}` is a placeholder and `[words](target)` is a link."""
    return text.replace("{", "{{").replace("}", "}}").replace("](", "] (")
