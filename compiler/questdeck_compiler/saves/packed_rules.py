"""Compiles a project on the prelude and the bundled content of release 0.1.0.

The archive must never change. It was made, and can be made again, with:

    git archive 99e5194 -- 'content/*.quest' 'content/*questdeck.yaml' '*/prelude.quest' \\
        ':!*/starter/*' | xz -9 -T1
"""

from __future__ import annotations

import tarfile
from pathlib import Path, PurePosixPath

from questdeck_compiler.lower.compilation import assemble, lower_project
from questdeck_compiler.lower.library import Library
from questdeck_compiler.project.discovery import Project
from questdeck_compiler.project.folders import real_path
from questdeck_compiler.project.manifest import MANIFEST_NAME, read_manifest
from questdeck_compiler.project.resources import content_folder
from questdeck_dsl.source import SourceFile
from questdeck_runtime.graph.nodes import Graph

ARCHIVE = Path(__file__).with_name("rules-0.1.0.tar.xz")
_CONTENT = PurePosixPath("content")


def original_graph(project: Project) -> Graph:
    """A bundled project is taken whole from the archive; any other keeps its own files."""
    library, bundled = _PackedLibrary(), real_path(content_folder())
    if project.root.is_relative_to(bundled):
        project = library.project(project.root.relative_to(bundled).as_posix()) or project
    return assemble(project, lower_project(project, tests=False, library=library)).graph


class _PackedLibrary(Library):
    def __init__(self) -> None:
        with tarfile.open(ARCHIVE) as archive:
            self._texts = {
                PurePosixPath(member.name): file.read().decode()
                for member in archive
                if (file := archive.extractfile(member))
            }

    def prelude(self) -> SourceFile:
        (path,) = (path for path in self._texts if not path.is_relative_to(_CONTENT))
        return self._source(path, path.parent)

    def project(self, name: str) -> Project | None:
        root = _CONTENT / name
        if root / MANIFEST_NAME not in self._texts:
            return None
        manifest = read_manifest(self._source(root / MANIFEST_NAME, root)).manifest
        own = (path for path in self._texts if path.suffix == ".quest" and self._root(path) == root)
        return Project(
            manifest.name or root.name,
            Path(root),
            tuple(self._source(path, root) for path in sorted(own, key=str)),
            title=manifest.title or "",
            description=manifest.description or "",
            story=manifest.story,
        )

    def _root(self, path: PurePosixPath) -> PurePosixPath | None:
        """The innermost project around a file, since one project may lie inside another."""
        return next((each for each in path.parents if each / MANIFEST_NAME in self._texts), None)

    def _source(self, path: PurePosixPath, root: PurePosixPath) -> SourceFile:
        return SourceFile(str(path.relative_to(root)), str(path), self._texts[path])
