"""Decides when to check, and tells the editor of what has changed."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from lsprotocol import types as lsp
from msgspec import Struct

from questdeck_compiler.diagnostics import Diagnostic
from questdeck_compiler.gc_pause import collector_paused
from questdeck_compiler.project.discovery import Project
from questdeck_dsl.source import MAX_SOURCE_BYTES
from questdeck_workbench.lsp import findings
from questdeck_workbench.lsp.check_process import CheckFailed, CheckProcess
from questdeck_workbench.lsp.documents import Document
from questdeck_workbench.lsp.symbols.index import Index
from questdeck_workbench.lsp.workspace import Unit, View, Workspace

# In seconds. The first lets a burst of edits arrive, and the second waits for a pause in typing.
COMPILE_DELAY = 0.015
CHECK_DELAY = 0.25
# A check of old text is killed after this long, which is about what a new process takes to start.
CANCEL_DELAY = 1.0


class _State(Struct):
    """One unit's findings, for the text in `project`."""

    project: Project
    read: list[Diagnostic]
    from_checks: list[Diagnostic]


class Scheduler:
    def __init__(
        self,
        workspace: Workspace,
        send: Callable[[lsp.PublishDiagnosticsParams], None],
        complain: Callable[[str], None],
    ) -> None:
        self._workspace, self._send, self._complain = workspace, send, complain
        self._process, self._lock = CheckProcess(), asyncio.Lock()
        self._tasks: dict[Unit, asyncio.Task[None]] = {}
        self._states: dict[Unit, _State] = {}
        self._sent: dict[str, lsp.PublishDiagnosticsParams] = {}  # by path

    def changed(self, unit: Unit) -> None:
        if unit in self._tasks:
            self._tasks[unit].cancel()
        self._tasks[unit] = asyncio.create_task(self._check(unit))

    def all_changed(self) -> None:
        units = self._workspace.units
        for gone in self._tasks.keys() - units:
            self._tasks.pop(gone).cancel()
            self._states.pop(gone, None)
        for unit in units:
            self.changed(unit)
        if not units:
            self._publish()

    def stop(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        self._process.stop()

    def in_file(self, view: View) -> list[Diagnostic]:
        """For its text as it is now, which may not have been published yet."""
        path = view.index.lowering.sources[view.file].path
        state = self._state(self._workspace.open[path].unit, view.index)
        return [each for each in (*state.read, *state.from_checks) if each.file == path]

    async def _check(self, unit: Unit) -> None:
        """Compiles the edited files at once. After a pause, compiles all and runs `check`."""
        try:
            await asyncio.sleep(COMPILE_DELAY)
            old = self._states[unit].project.files if unit in self._states else ()
            texts = {source.path: source.text for source in old}
            edited = [path for path, each in unit.documents.items() if texts.get(path) != each.text]
            self._read(unit, edited, whole=False)
            await asyncio.sleep(CHECK_DELAY)
            state = self._read(unit, edited, whole=True)
            if not (unit.load_error or any(each.is_too_large for each in unit.documents.values())):
                found, read = await self._run_checks(state.project), set(state.read)
                state.from_checks = [each for each in found if each not in read]
                self._publish(unit)
        except CheckFailed as error:
            self._states[unit].from_checks = []
            self._publish(unit)
            self._complain(f"The checks of play could not finish ({error}).")
        except Exception as error:
            self._complain(f"Questdeck itself went wrong ({type(error).__name__}: {error}).")

    @collector_paused()
    def _read(self, unit: Unit, edited: list[str], whole: bool) -> _State:
        state = self._states[unit] = self._state(unit, unit.index(edited, whole=whole))
        self._publish(unit)
        return state

    def _state(self, unit: Unit, index: Index) -> _State:
        project = index.project
        old = self._states.get(unit) or _State(project, [], [])
        read = findings.compiler_findings(index)
        from_checks = list(findings.carried_over(old.from_checks, old.project, project))
        if not index.is_whole:
            fresh = {source.path for source in project.files if source.name in index.files}
            others = [each for each in old.read if each.file not in fresh]
            read = [each for each in read if each.file in fresh]
            read += findings.carried_over(others, old.project, project)
        if unit.load_error:  # Without the rest of the project, most names would seem unknown.
            read, from_checks = (
                [findings.notice(p, "project", unit.load_error) for p in unit.documents],
                [],
            )
        for each, document in unit.documents.items():
            if document.is_too_large:
                message = f"This is larger than the limit of {MAX_SOURCE_BYTES:,} bytes. Split it."
                read = [other for other in read if other.file != each]
                read.append(findings.notice(each, "limit", message))
        return _State(index.project, read, from_checks)

    async def _run_checks(self, project: Project) -> list[Diagnostic]:
        await self._lock.acquire()
        job = asyncio.create_task(self._process.findings(project))
        job.add_done_callback(self._finished)
        try:
            return await asyncio.shield(job)
        except asyncio.CancelledError:
            asyncio.get_running_loop().call_later(CANCEL_DELAY, job.cancel)
            raise

    def _finished(self, job: asyncio.Task[list[Diagnostic]]) -> None:
        self._lock.release()
        if not job.cancelled():
            job.exception()  # Retrieved, so that asyncio does not log a cancelled check's error.

    def _publish(self, checked: Unit | None = None) -> None:
        """Each open file of the `checked` unit gets an answer for its version, even if empty."""
        opened = self._workspace.open
        by_path: dict[str, list[Diagnostic]] = defaultdict(list)
        for unit, state in self._states.items():
            for each in (*state.read, *state.from_checks):
                owner = opened[each.file].unit if each.file in opened else None
                if owner is unit or (
                    not owner and not unit.alone and Path(each.file).is_absolute()
                ):
                    by_path[each.file].append(each)
        for path in sorted({*by_path, *self._sent, *(checked.documents if checked else ())}):
            if path in opened and opened[path].unit is not checked:
                continue  # Its own check may be under way, for a newer text.
            document = self._document(path, by_path[path])
            found = sorted(by_path[path], key=findings.span_of)
            shown = [findings.for_editor(each, document) for each in found]
            message = lsp.PublishDiagnosticsParams(document.uri, shown, document.version)
            if message != self._sent.get(path):
                self._send(message)
            self._sent[path] = message
            if not shown and path not in opened:
                del self._sent[path]

    def _document(self, path: str, found: list[Diagnostic]) -> Document:
        """A closed file is known only by the lines that its findings quote."""
        workspace = self._workspace
        if path in workspace.open:
            return workspace.open[path].document
        quoted = {each.line: each.source_line.replace("\n", " ") for each in found}
        text = "\n".join(quoted.get(line, "") for line in range(1, max(quoted, default=0) + 1))
        uri = self._sent[path].uri if path in self._sent else workspace.uri(path)
        return Document(uri, text, workspace.encoding)
