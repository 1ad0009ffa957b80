"""Tables as syntax trees whose spans are the cells, so that every later fault names its cell."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from questdeck_compiler.lower.declarations import Declarations, Entry
from questdeck_compiler.lower.report import Report
from questdeck_compiler.lower.scope import Scope
from questdeck_compiler.lower.sheets.quest_text import Writer, Written
from questdeck_compiler.project.sheets.tables import Table
from questdeck_dsl import syntax
from questdeck_dsl.parser import declared_kinds, parse
from questdeck_dsl.source import SourceFile

_NAMING = (syntax.Kind, syntax.KindExtension, syntax.WordSet, syntax.Card)


def compile_tables(
    tables: Sequence[Table], entries: Sequence[Entry], parent: Scope | None, report: Report
) -> dict[str, tuple[str, list[syntax.Line]]]:
    """The `.quest` text and its lines, by file. `entries` are those of the project's own files."""
    # How a cell is read depends on its field's type, so the kinds are needed ahead of time.
    ahead = Report()
    ahead.sources = report.sources
    scope = Scope("sheets", ahead, parent)
    Declarations(scope, [entry for entry in entries if isinstance(entry.line, _NAMING)])
    kinds = {
        name: {key: each for key, each in scope.fields_of(kind).items() if each.role == "printed"}
        for name, kind in scope.kinds.items()
    }
    writer = Writer(tables, kinds, scope.cards, scope.has_rules)
    report.diagnostics += writer.faults
    report.sources |= {table.source.name: table.source for table in tables}
    texts = [
        SourceFile(name, name, "\n".join(line.text for line in lines))
        for name, lines in writer.lines.items()
    ]
    names = {*kinds, *(kind for text in texts for kind in declared_kinds(text))}
    compiled = {}
    for text in texts:
        module, written = parse(text, names), writer.lines[text.name]
        report.diagnostics += [
            replace(fault, span=written[fault.span.line - 1].span) for fault in module.diagnostics
        ]
        _move_to_cells(module.lines, written)
        compiled[text.name] = text.text, module.lines
    return compiled


def _move_to_cells(part: Any, written: list[Written]) -> None:
    if isinstance(part, list | tuple):
        for each in part:
            _move_to_cells(each, written)
    elif isinstance(part, syntax.Node):
        line = written[part.span.line - 1]
        for field in part.__struct_fields__[1:]:
            _move_to_cells(getattr(part, field), written)
        part.span = line.span
        if isinstance(part, syntax.Property) and line.heading:
            part.name.span = line.heading  # A misspelt heading is then one fault, not one a row.
