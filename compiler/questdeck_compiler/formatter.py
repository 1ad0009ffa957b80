"""Works out what `fmt` would write, and checks that the project's graph would stay the same."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from questdeck_compiler.diagnostics import Diagnostic, locate
from questdeck_compiler.lower.compilation import Compilation, compile_project
from questdeck_compiler.project import folders
from questdeck_compiler.project.discovery import Project, find_projects
from questdeck_dsl.formatting import format_file
from questdeck_dsl.parser import declared_kinds
from questdeck_dsl.source import SourceFile, decode, encode_like
from questdeck_runtime.atomic import write_atomically
from questdeck_runtime.errors import QuestdeckError

# The fields of the graph that hold a place in a file.
_POSITIONS = ("origin", "within")


class Rewrite(Struct, frozen=True):
    source: SourceFile
    text: str
    old: bytes
    new: bytes

    def write(self) -> None:
        # Write to a link's target, so that it stays a link. Links out of the project were refused.
        file = folders.real_path(Path(self.source.path))
        if file.read_bytes() != self.old:
            raise _changed_on_disk(self.source)
        write_atomically(file, self.new)


class Plan(Struct):
    files: int = 0
    rewrites: list[Rewrite] = []
    faults: list[Diagnostic] = []  # of the files that are left alone


def plan_formatting(paths: Iterable[str]) -> Plan:
    """Writes nothing. Raises `QuestdeckError` if any file cannot be formatted safely."""
    plan = Plan()
    for project in find_projects(paths):
        _add_project(plan, project)
    return plan


def _add_project(plan: Plan, project: Project) -> None:
    kinds = {kind for source in project.files for kind in declared_kinds(source)}
    rewrites: dict[str, Rewrite] = {}
    for source in project.files:
        if source.name not in project.selected:
            continue
        plan.files += 1
        result = format_file(source, kinds)
        if not result.safe:
            raise _unsafe([source])
        plan.faults += locate(result.faults, {source.name: source})
        if not result.faults and (rewrite := _rewrite(source, result.text)):
            rewrites[source.name] = rewrite
    if not rewrites:
        return
    before = compile_project(project)
    # Compiling finds more syntax faults, such as an `else` under the wrong line. Leave those files
    # alone, because their indentation shows the writer what went wrong.
    late = [f for f in before.diagnostics if f.code == "syntax" and f.span.file in rewrites]
    plan.faults += locate(late, before.sources)
    for fault in late:
        rewrites.pop(fault.span.file, None)
    files = (
        structs.replace(each, text=rewrites[each.name].text) if each.name in rewrites else each
        for each in project.files
    )
    after = compile_project(structs.replace(project, files=tuple(files)))
    if meaning(after) != meaning(before):
        raise _unsafe(each.source for each in rewrites.values())
    plan.rewrites += rewrites.values()


def _rewrite(source: SourceFile, text: str) -> Rewrite | None:
    old = Path(source.path).read_bytes()
    if decode(old, source.name, source.path).text != source.text:
        raise _changed_on_disk(source)
    new = encode_like(text, old, source.path)
    # Windows-1252 has no mark, so the new bytes could happen to be valid UTF-8.
    if decode(new, source.name, source.path).text != text:
        raise QuestdeckError(f"{source.path} would lose its encoding. Save it as UTF-8 first.")
    return Rewrite(source, text, old, new) if new != old else None


def meaning(compilation: Compilation) -> object:
    """The graph without its positions, and how many faults of each code each file has."""
    faults = Counter((fault.span.file, fault.code) for fault in compilation.diagnostics)
    return _without_positions(msgspec.to_builtins(compilation.graph)), faults


def _without_positions(part: object) -> object:
    if isinstance(part, dict):
        return {k: _without_positions(v) for k, v in part.items() if k not in _POSITIONS}
    if isinstance(part, list | tuple):
        return [_without_positions(item) for item in part]
    return part


def _unsafe(sources: Iterable[SourceFile]) -> QuestdeckError:
    return QuestdeckError(
        f"Formatting {', '.join(source.path for source in sources)} would change the game, so "
        "nothing was written. Fix what `questdeck check` finds; if that is nothing, please "
        "report this."
    )


def _changed_on_disk(source: SourceFile) -> QuestdeckError:
    return QuestdeckError(f"{source.path} changed while it was being formatted. Try again.")
