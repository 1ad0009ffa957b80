"""What stops an import."""

from __future__ import annotations

from questdeck_dsl.diagnostics import Diagnostic, Span


class Refusal(Exception):
    def __init__(self, at: Span, message: str, fix: str, code: str = "not-imported") -> None:
        self.diagnostic = Diagnostic.error(code, at, message, fix)
