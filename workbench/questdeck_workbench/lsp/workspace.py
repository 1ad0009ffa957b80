"""Puts the editor's open files together with the rest of their projects."""

from __future__ import annotations

import os
from collections.abc import Collection
from pathlib import Path
from typing import Literal, NamedTuple

from lsprotocol import types as lsp
from msgspec import Struct
from msgspec.structs import replace
from pygls import uris

from questdeck_compiler.cache.store import Cache
from questdeck_compiler.project import folders
from questdeck_compiler.project.discovery import Project, find_projects
from questdeck_dsl.diagnostics import Span
from questdeck_dsl.source import SourceFile
from questdeck_runtime.errors import QuestdeckError
from questdeck_workbench.lsp.documents import Document
from questdeck_workbench.lsp.symbols.index import Index

# What a request about a file has to know, from the quickest to the slowest.
Needs = Literal["its words", "the graph", "every word"]


class Unit:
    """The files that are checked together: a project, or one file that belongs to none."""

    def __init__(self, workspace: Workspace, root: Path | None, alone: str | None) -> None:
        self.alone = alone  # the path of that one file
        self.load_error = ""  # why the project cannot be read, or nothing
        self._workspace, self._root = workspace, root
        self._cache = Cache()
        self._saved: Project | None = None
        self._stamps: dict[str, tuple[int, int] | None] = {}
        self._index: Index | None = None

    @property
    def documents(self) -> dict[str, Document]:
        """Those that are open, by path."""
        return {
            key: each.document for key, each in self._workspace.open.items() if each.unit is self
        }

    def forget_disk(self) -> None:
        self._stamps = {}

    def saved(self) -> Project | None:
        """The project as it is on disk. Polled, because not every editor reports changes."""
        if self._root is None:
            return None
        if not self._stamps or any(_stamp(path) != old for path, old in self._stamps.items()):
            self._stamps = {}
            try:
                found = find_projects([self.alone or self._root])
            except QuestdeckError as error:
                self.load_error, self._saved = str(error), None
                return None
            self.load_error = ""
            self._saved = next((each for each in found if each.root == self._root), None)
            self._stamps = {path: _stamp(path) for path in _watched(self._root, self._saved)}
        return self._saved

    def project(self) -> Project:
        saved, documents = self.saved(), self.documents
        files = {each.path: each for each in saved.files} if saved else {}
        for path, document in documents.items():
            name = files[path].name if path in files else self._name(path)
            files[path] = SourceFile(name, path, "" if document.is_too_large else document.text)
        sources = tuple(sorted(files.values(), key=lambda each: each.name))
        selected = frozenset(each.name for each in sources if self.alone in (None, each.path))
        if saved:
            return replace(saved, files=sources, selected=selected)
        # A file in no project has no folder to find pictures in until it is saved.
        first = Path(next(iter(documents), "untitled"))
        root = first.parent if first.is_absolute() else Path(os.devnull)
        return Project(first.stem, self._root or root, sources, selected=selected)

    def index(self, paths: Collection[str] | None, *, whole: bool) -> Index:
        """Of the text as it is now, with the meaning of the words in these files, or in all."""
        project, old = self.project(), self._index
        names = {each.name for each in project.files if paths is None or each.path in paths}
        if old and old.project == project and names <= old.files and old.is_whole >= whole:
            return old
        self._index = Index(project, self._cache, names, None if whole else old)
        return self._index

    def _name(self, path: str) -> str:
        return Path(path).relative_to(self._root).as_posix() if self._root else Path(path).name


class Opened(NamedTuple):
    document: Document
    unit: Unit


class View(Struct, frozen=True):
    """One open file, as a feature needs it."""

    document: Document
    index: Index
    file: str  # its name in spans


class Workspace:
    def __init__(self) -> None:
        self.encoding = "utf-16"
        self.open: dict[str, Opened] = {}  # by real path, or by URI if there is no such file
        self._paths: dict[str, str] = {}  # by URI
        self._editor_paths: dict[Path, Path] = {}  # the editor's path for each project's folder

    @property
    def units(self) -> list[Unit]:
        return list(dict.fromkeys(each.unit for each in self.open.values()))

    def put(self, uri: str, text: str, version: int) -> str:
        """Returns the file's path."""
        if uri not in self._paths:
            self._paths[uri] = self._real(uri)
        path = self._paths[uri]
        unit = self.open[path].unit if path in self.open else self._unit_for(path)
        self.open[path] = Opened(Document(uri, text, self.encoding, version), unit)
        return path

    def path_of(self, uri: str) -> str | None:
        """None unless the file is open."""
        path = self._paths.get(uri)
        return path if path in self.open else None

    def close(self, uri: str) -> None:
        self.open.pop(self._paths.pop(uri, ""), None)

    def regroup(self) -> None:
        """After a change on disk, which may have made or unmade a project."""
        for unit in self.units:
            unit.forget_disk()
        for path, (document, _) in list(self.open.items()):
            self.open[path] = Opened(document, self._unit_for(path))

    def view(self, uri: str, needs: Needs) -> View | None:
        path = self.path_of(uri)
        if path is None:
            return None
        document, unit = self.open[path]
        index = unit.index(None if needs == "every word" else [path], whole=needs != "its words")
        return View(document, index, next(f.name for f in index.project.files if f.path == path))

    def document(self, source: SourceFile) -> Document:
        if source.path in self.open:
            return self.open[source.path].document
        return Document(self.uri(source.path), source.text, self.encoding)

    def uri(self, path: str) -> str:
        if path in self.open:
            return self.open[path].document.uri
        for real, as_given in self._editor_paths.items():
            if Path(path).is_relative_to(real):
                return (as_given / Path(path).relative_to(real)).as_uri()
        return Path(path).absolute().as_uri()

    def locations(self, index: Index, spans: Collection[Span]) -> list[lsp.Location]:
        sources = index.lowering.sources
        documents = {file: self.document(sources[file]) for file in {span.file for span in spans}}
        return [lsp.Location(documents[s.file].uri, documents[s.file].range(s)) for s in spans]

    def _real(self, uri: str) -> str:
        given = uris.to_fs_path(uri) if uri.startswith("file:") else None
        if not given or "\0" in given:
            return uri
        if root := folders.nearest_project(Path(given)):
            self._editor_paths[folders.real_path(root)] = root
        return str(folders.real_path(Path(given)))

    def _unit_for(self, path: str) -> Unit:
        root = folders.nearest_project(Path(path)) if Path(path).is_absolute() else None
        if root is None:
            return self._unit(None, path)
        unit = self._unit(root, None)
        saved = unit.saved()
        if saved and Path(path).is_file() and all(each.path != path for each in saved.files):
            # The project leaves it out. As with `check FILE`, it may still use the project's names.
            return self._unit(root, path)
        return unit

    def _unit(self, root: Path | None, alone: str | None) -> Unit:
        known = (unit for unit in self.units if (unit._root, unit.alone) == (root, alone))
        return next(known, None) or Unit(self, root, alone)


def _watched(root: Path, project: Project | None) -> set[str]:
    """Each file, and the folders round them, whose times change when a file comes or goes."""
    sources = [*project.files, project.manifest_source] if project else []
    sources += [table.source for table in project.tables] if project else []
    files = [Path(source.path) for source in sources if source]
    around = {folder for file in files for folder in file.parents if folder.is_relative_to(root)}
    watched = {str(path) for path in (root, *files, *around)}
    if project and project.base and project.base.folder:
        watched |= _watched(project.base.folder, project.base.project)
    return watched


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116 - half the time of `Path`, at every keystroke
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
