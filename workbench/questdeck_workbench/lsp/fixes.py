"""Quick fixes: the edits that carry out a finding's suggestion."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lsprotocol import types as lsp

from questdeck_compiler.check.silencing import STOP_A_BUILD
from questdeck_compiler.diagnostics import Diagnostic
from questdeck_dsl import syntax as s
from questdeck_dsl.diagnostics import Span
from questdeck_runtime.graph.nodes import ENDINGS
from questdeck_workbench.lsp import findings
from questdeck_workbench.lsp.documents import indent_of
from questdeck_workbench.lsp.symbols.model import last_line, nodes_in
from questdeck_workbench.lsp.workspace import View

Fix = tuple[str, lsp.TextEdit]

_NAME = r"[^\s`\"<>=:#,()]+"
_GUESS = re.compile(rf"Did you mean (?:chapter )?`({_NAME})`(\? It is written)?")
# Advice that quotes what should stand in the place of the fault.
_REWRITE = re.compile(
    r"(?:Say whose it is, as in|To subtract, put spaces round the sign:|Put it in double quotes:"
    r"|Text goes in double quotes:|Write numbers in figures:|A field is written"
    r"|Compare it with something, as in|For how many it holds, write|To compare two values, write"
    r"|For all its cards, write|A sum inside a phrase needs brackets:) `([^`]+)`\.$"
)


def quick_fixes(view: View, finding: Diagnostic) -> Iterator[lsp.CodeAction]:
    document = view.document
    shown = [findings.for_editor(finding, document)]
    fixer = _QuickFixes(view, finding)
    sure = list(fixer.rewrites())
    for title, edit in (*sure, *fixer.additions(), *fixer.silencers()):
        yield lsp.CodeAction(
            title,
            kind=lsp.CodeActionKind.QuickFix,
            diagnostics=shown,
            is_preferred=(title, edit) in sure,
            edit=lsp.WorkspaceEdit(changes={document.uri: [edit]}),
        )


class _QuickFixes:
    def __init__(self, view: View, finding: Diagnostic) -> None:
        self._document, self._finding = view.document, finding
        self._span = Span(view.file, finding.line, finding.column, finding.end_column)
        self._line = view.document.line(finding.line)
        self._written = self._line[finding.column - 1 : finding.end_column - 1]
        self._around = view.index.lines_around(self._span)

    def rewrites(self) -> Iterator[Fix]:
        advice, span = self._finding.suggestion, self._span
        first_word = re.match(rf"\s*({_NAME})", self._line)
        if guess := _GUESS.match(advice):
            if guess[2] and first_word:  # The keyword is misspelt, wherever the fault points.
                span = span._replace(column=first_word.start(1) + 1, end=first_word.end(1) + 1)
            if guess[2] or re.fullmatch(_NAME, self._written):
                yield self._replacing(span, guess[1])
        elif rewrite := _REWRITE.match(advice):
            yield self._replacing(span, rewrite[1])
        elif advice.startswith("Leave the colon out"):
            yield "Remove the colon", lsp.TextEdit(self._document.range(span), "")
        elif advice == "Leave the quotes out.":
            yield self._replacing(span, self._written[1:-1])
        elif advice == "Write `elif`.":
            yield self._replacing(span._replace(column=len(indent_of(self._line)) + 1), "elif")
        elif self._finding.code == "missing-replace":
            start = self._document.range(span._replace(end=span.column))
            yield "Start the line with `replace`", lsp.TextEdit(start, "replace ")

    def additions(self) -> Iterator[Fix]:
        code, name, around = self._finding.code, self._written, self._around
        story = around[0] if around and isinstance(around[0], s.Story) else None
        chapter = next((line for line in around if isinstance(line, s.Chapter)), None)
        if code == "unknown-chapter" and story and chapter:
            step = self._inside(chapter).removeprefix(self._inside(story))
            edit = self._at_end(story, "", f"chapter {name}", f"{step}end ended")
            yield f"Add chapter `{name}`", edit
        elif code == "unknown-name" and story and self._could_be_a_variable(around[-1]):
            lines = [f"flag {name}", f"counter {name} from 0 to 5"]
            declared = [each for each in story.body if isinstance(each, s.Flags | s.Counter)]
            after = (declared[-1] if declared else story).span.line
            for line in lines[:1] if isinstance(around[-1], s.Switch) else lines:
                yield f"Add `{line}`", self._document.lines_after(after, self._inside(story) + line)
        elif code == "dead-end" and chapter:
            for ending in ENDINGS:
                yield f"Finish with `end {ending}`", self._at_end(chapter, f"end {ending}")
        elif code == "missing-field" and (key := re.search("`(.+): …`", self._finding.suggestion)):
            line = f"{self._inside(around[-1])}{key[1]}: "
            yield f"Add the field `{key[1]}`", self._document.lines_after(self._span.line, line)

    def silencers(self) -> Iterator[Fix]:
        code = self._finding.code
        if code not in STOP_A_BUILD and code != "unused-silencer":
            start = self._document.range(self._span._replace(column=1, end=1))
            comment = f"{indent_of(self._line)}# allow: {code}{self._document.line_end}"
            yield f"Allow `{code}` on this line", lsp.TextEdit(start, comment)

    def _could_be_a_variable(self, line: s.Line) -> bool:
        is_word = any(type(n) is s.Name and n.span == self._span for n in nodes_in(line))
        return is_word and self._finding.message.startswith(("No flag", "Nothing is called"))

    def _replacing(self, span: Span, text: str) -> Fix:
        return f"Change to `{text}`", lsp.TextEdit(self._document.range(span), text)

    def _inside(self, line: s.Line) -> str:
        """The indentation of a line's block."""
        own = indent_of(self._document.line(line.span.line))
        if line.body:
            return indent_of(self._document.line(line.body[0].span.line))
        return own + ("\t" if "\t" in own else "  ")

    def _at_end(self, line: s.Line, *lines: str) -> lsp.TextEdit:
        indented = (each and self._inside(line) + each for each in lines)
        return self._document.lines_after(last_line(line).span.line, *indented)
