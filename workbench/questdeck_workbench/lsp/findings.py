"""What is shown as wrong with a project, before and after the slow checks have run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lsprotocol import types as lsp
from msgspec.structs import replace

from questdeck_compiler.diagnostics import Diagnostic, Witness, locate
from questdeck_compiler.project.discovery import Project
from questdeck_dsl.diagnostics import Span
from questdeck_workbench.lsp.documents import Document
from questdeck_workbench.lsp.symbols.index import Index

_FADED = ("unreachable", "unused", "dead-option", "dead-branch")  # Editors fade these out.


def compiler_findings(index: Index) -> list[Diagnostic]:
    """The faults of syntax, names and types."""
    lowering = index.lowering
    faults = (
        fault
        for fault in index.diagnostics
        if fault.severity == "error" or not any(s.covers(fault) for s in lowering.silencers)
    )
    return list(locate(faults, lowering.sources))


def carried_over(found: Sequence[Diagnostic], old: Project, new: Project) -> Iterator[Diagnostic]:
    """The findings on unedited lines, renumbered, so that they do not flicker during a check."""
    before, after = ({each.path: each.text for each in p.files} for p in (old, new))
    moves = {
        path: _moves(before[path].split("\n"), after.get(path, "").split("\n"))
        for path in {each.file for each in found}
        if path in before and before[path] != after.get(path)
    }
    for each in found:
        if each.file not in moves:
            yield each
        elif line := moves[each.file].get(each.line):
            yield replace(each, line=line)


def _moves(old: list[str], new: list[str]) -> dict[int, int]:
    """The new number of each line before the first change, and after the last."""
    most = min(len(old), len(new))
    head = next((at for at in range(most) if old[at] != new[at]), most)
    tail = next((at for at in range(most - head) if old[-1 - at] != new[-1 - at]), most - head)
    moves = {line: line for line in range(1, head + 1)}
    return moves | {len(old) - at: len(new) - at for at in range(tail)}


def notice(path: str, code: str, message: str) -> Diagnostic:
    """About a file as a whole."""
    return Diagnostic(
        code=code, severity="error", file=path, line=1, column=1, end_column=80, message=message
    )


def span_of(finding: Diagnostic) -> Span:
    return Span(finding.file, finding.line, finding.column, finding.end_column)


def for_editor(finding: Diagnostic, document: Document) -> lsp.Diagnostic:
    said = [finding.message, finding.suggestion, _play(finding.witness) if finding.witness else ""]
    is_error = finding.severity == "error"
    return lsp.Diagnostic(
        range=document.range(span_of(finding)),
        message="\n".join(filter(None, said)),
        severity=lsp.DiagnosticSeverity.Error if is_error else lsp.DiagnosticSeverity.Warning,
        code=finding.code,
        source="questdeck",
        tags=[lsp.DiagnosticTag.Unnecessary] if finding.code.startswith(_FADED) else None,
    )


def _play(witness: Witness) -> str:
    steps = [
        f"use seed {witness.seed} and {witness.players} players"
        if witness.seed is not None
        else "",
        f"choose {', '.join(witness.choices)}" if witness.choices else "",
        f"roll {', '.join(map(str, witness.rolls))}" if witness.rolls else "",
        f"draw {', '.join(map(str, witness.draws))}" if witness.draws else "",
        *(f"set {name} to {value}" for name, value in witness.settings),
        f"suppose that {' and '.join(witness.assumes)}" if witness.assumes else "",
    ]
    return f"To see it: {'; '.join(filter(None, steps))}." if any(steps) else ""
