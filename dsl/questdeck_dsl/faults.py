"""The exception that ends the parsing of one line. The parser records its diagnostic."""

from __future__ import annotations

from questdeck_dsl.diagnostics import Diagnostic, Span


class Fault(Exception):
    def __init__(
        self, span: Span, message: str, suggestion: str = "", code: str = "syntax"
    ) -> None:
        super().__init__(message)
        self.diagnostic = Diagnostic.error(code, span, message, suggestion)
