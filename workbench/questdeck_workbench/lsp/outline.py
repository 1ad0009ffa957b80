"""The declarations of a file, one inside another."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lsprotocol import types as lsp

from questdeck_dsl import syntax as s
from questdeck_dsl.diagnostics import Span
from questdeck_workbench.lsp.documents import Document
from questdeck_workbench.lsp.symbols.model import last_line

_K = lsp.SymbolKind
_KINDS: dict[type, lsp.SymbolKind] = {
    s.Header: _K.Package,
    s.Story: _K.Module,
    s.Chapter: _K.Function,
    s.Scene: _K.Method,
    s.Constant: _K.Constant,
    s.Rule: _K.Namespace,
    s.Test: _K.Method,
    s.WordSet: _K.Enum,
    s.Board: _K.Struct,
    **dict.fromkeys((s.Kind, s.KindExtension), _K.Class),
    **dict.fromkeys((s.Card, s.CardExtension), _K.Object),
    **dict.fromkeys((s.Action, s.Definition), _K.Function),
    **dict.fromkeys((s.Moment, s.When), _K.Event),
    **dict.fromkeys((s.Flags, s.Counter, s.Variable), _K.Variable),
    **dict.fromkeys((s.PrintedField, s.ValueField, s.Zone), _K.Field),
}


def outline(lines: Sequence[s.Line], document: Document) -> list[lsp.DocumentSymbol]:
    found = []
    for line in lines:
        inside = outline(line.body, document)
        if type(line) not in _KINDS:
            found += inside  # The chapters under a broken `story` line are still worth having.
            continue
        end = document.range(last_line(line).span).end
        whole = lsp.Range(document.range(line.span).start, end)
        for name, span in _names(line, document):
            title = getattr(line, "title", None)
            detail = title.text if title and title.text != name else None
            kind, selected = _KINDS[type(line)], document.range(span)
            found.append(lsp.DocumentSymbol(name, kind, whole, selected, detail, children=inside))
    return found


def _names(line: s.Line, document: Document) -> Iterator[tuple[str, Span]]:
    if isinstance(line, s.Flags):
        yield from ((name.text, name.span) for name in line.names)
    elif isinstance(line, s.Action | s.Definition | s.Moment):
        span = line.signature[0].span._replace(end=line.signature[-1].span.end)
        yield document.line(span.line)[span.column - 1 : span.end - 1], span
    elif isinstance(line, s.Test) and line.title.text.strip():
        yield line.title.text, line.title.span
    elif name := getattr(line, "name", None):
        yield name.text, name.span
    else:
        yield line.text, line.span
