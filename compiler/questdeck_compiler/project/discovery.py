"""From the paths on a command line to projects: sets of files that share their names."""

from __future__ import annotations

import os
import stat
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from questdeck_compiler.project import bases, folders
from questdeck_compiler.project.manifest import (
    MANIFEST_NAME,
    MAX_MANIFEST_BYTES,
    ParsedManifest,
    read_manifest,
    unknown_story,
)
from questdeck_compiler.project.resources import content_folder
from questdeck_compiler.project.silencers import Silencer
from questdeck_compiler.project.text_files import read_file
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_dsl.source import MAX_SOURCE_BYTES, SourceFile, UnreadableSource
from questdeck_runtime.errors import QuestdeckError, describe_os_error
from questdeck_runtime.text import slug

if TYPE_CHECKING:
    from questdeck_compiler.project.sheets.tables import Table

MOST_FILES = 20_000
MAX_PROJECT_BYTES = 50_000_000  # of .quest files


class Base(Struct, frozen=True):
    """What the `ruleset` setting names: a project that has its ruleset's name, or a fault."""

    span: Span
    folder: Path | None
    project: Project | None = None
    fault: Diagnostic | None = None


class Project(Struct, frozen=True):
    """A folder with a `questdeck.yaml`, or else all the loose files that were given together."""

    name: str
    root: Path
    files: tuple[SourceFile, ...]  # sorted by name
    diagnostics: tuple[Diagnostic, ...] = ()  # the faults of the project file
    manifest_source: SourceFile | None = None
    selected: frozenset[str] = frozenset()  # the names of the files that were asked for
    title: str = ""
    description: str = ""
    story: str | None = None  # that `play` starts by default
    story_span: Span | None = None
    silencers: tuple[Silencer, ...] = ()  # those of the project file
    effort: int = 1  # what the limits of the analysis are multiplied by
    tables: tuple[Table, ...] = ()  # the cards in its `sources`
    base: Base | None = None

    @property
    def bases(self) -> tuple[Project, ...]:
        """The projects in other folders that it builds on, the nearest first."""
        base = self.base.project if self.base else None
        return (base, *base.bases) if base else ()

    @property
    def base_fault(self) -> Diagnostic | None:
        last = (self, *self.bases)[-1].base
        return last.fault if last else None

    def check_default_story(self, stories: Iterable[str]) -> tuple[Diagnostic, ...]:
        """Report a `story` setting that is not among the ids of the project's `stories`."""
        known = list(stories)
        if self.story is None or self.story_span is None or self.story in known:
            return ()
        return (unknown_story(self.story, self.story_span, known),)


def find_projects(paths: Iterable[str | os.PathLike[str]]) -> list[Project]:
    """Load what the paths name, sorted by folder, with any loose files last.

    Raises `QuestdeckError`, with one line, if a path has no content or cannot be read.
    """
    finder = _Finder()
    for path in paths:
        finder.add(os.fspath(path))
    return finder.projects()


def project_at(root: Path) -> Project:
    """The project whose real folder is `root`, even if it has no content yet."""
    return _Finder().read_project(root)


def project_settings(root: Path) -> tuple[SourceFile, ParsedManifest]:
    """The project file in the real folder `root`. No other file is read."""
    return _Finder().settings(root)


def off_face_fields(root: Path) -> frozenset[str]:
    """The fields that the project in `root`, if there is one, leaves off its cards' faces."""
    listed = project_settings(root)[1].manifest.off_face if folders.is_project(root) else None
    return frozenset(map(slug, (listed,) if isinstance(listed, str) else listed or ()))


def base_folders(root: Path) -> list[Path]:
    """Those that the `ruleset` settings lead to, nearest first, even if the last is unusable."""
    found = [root]
    with suppress(QuestdeckError):
        while len(found) <= bases.LONGEST_CHAIN and folders.is_project(found[-1]):
            written = project_settings(found[-1])[1].manifest.ruleset
            folder = bases.base_folder(found[-1], written) if written else None
            if folder is None or folder in found:
                break
            found.append(folder)
    return found[1:]


def bundled_names() -> list[str]:
    """The projects that ship with questdeck."""
    return sorted(file.parent.name for file in content_folder().glob(f"*/{MANIFEST_NAME}"))


def bundled(name: str) -> Project | None:
    if name not in bundled_names():
        return None
    root = folders.real_path(content_folder() / name)
    return next(project for project in find_projects([root]) if project.root == root)


class _Draft(Struct):
    """A project whose files are known, by their real paths, but not yet read."""

    source: SourceFile
    parsed: ParsedManifest
    found: folders.Found
    selected: set[Path]


class _Finder:
    def __init__(self) -> None:
        self._drafts: dict[Path, _Draft] = {}
        self._loose: set[Path] = set()
        self._as_typed: dict[Path, str] = {}  # each real path that was given, as it was typed

    def add(self, given: str) -> None:
        given, is_folder = _locate(given)
        path = Path(given)
        real = folders.real_path(path)
        self._as_typed.setdefault(real, given)
        root = _owner(path, real)
        if not is_folder and not folders.nearest_project(path.absolute()):
            folders.check_loose_link(path)
        if is_folder:
            self._add_folder(real, root)
        elif root and any(real == root / each.file for each, _ in self._draft(root).parsed.sources):
            self._add_folder(root, root)
        elif real.suffix.lower() in (".csv", ".tsv", ".xlsx") and not path.is_symlink():
            raise QuestdeckError(
                f"{given} is a sheet. List it under `sources` in a {MANIFEST_NAME}, "
                "or convert it with `questdeck import`."
            )
        elif root is None:
            self._loose.add(real)
        elif real == root / MANIFEST_NAME:
            self._add_folder(root, root)
        else:
            if path.is_symlink():
                folders.require_quest_target(real, given)
            self._draft(root).selected.add(real)

    def projects(self) -> list[Project]:
        if not self._drafts and not self._loose:
            raise QuestdeckError("Give at least one .quest file or folder.")
        projects = [self.read_project(root) for root in sorted(self._drafts)]
        return [*projects, self._read_loose()] if self._loose else projects

    def _add_folder(self, folder: Path, root: Path | None) -> None:
        pending = [(folder, root)]
        visited = {folder}
        while pending:
            folder, root = pending.pop()
            found = self._search(folder, root)
            has_sources = folder == root and "sources" in self._draft(folder).parsed.spans
            if not found.files and not found.projects and not has_sources:
                raise QuestdeckError(
                    f"{self._show(folder)} holds no .quest files. Hidden files, build output and "
                    f"what {MANIFEST_NAME} excludes are not searched."
                )
            (self._draft(root).selected if root else self._loose).update(found.files)
            pending += [(inner, inner) for inner in sorted(found.projects - visited)]
            visited |= found.projects

    def _search(self, folder: Path, root: Path | None) -> folders.Found:
        if root is None:
            return folders.search(folder, folder, (), self._show)
        draft = self._draft(root)
        if folder == root:
            return draft.found
        return folders.search(folder, root, draft.parsed.manifest.patterns, self._show)

    def settings(self, root: Path) -> tuple[SourceFile, ParsedManifest]:
        file = root / MANIFEST_NAME
        target = folders.real_path(file)
        if not target.is_relative_to(root):
            raise folders.outside_link_error(self._show(file))
        if target != file:
            raise QuestdeckError(f"{self._show(file)} is a link. Put the file itself there.")
        source = self._read(file, root, MAX_MANIFEST_BYTES)
        return source, read_manifest(source)

    def _draft(self, root: Path) -> _Draft:
        if root not in self._drafts:
            source, parsed = self.settings(root)
            found = folders.search(root, root, parsed.manifest.patterns, self._show)
            if written := parsed.manifest.ruleset:  # A copy kept inside is no second project.
                found.projects.difference_update({bases.base_folder(root, written)})
            self._drafts[root] = _Draft(source, parsed, found, set())
        return self._drafts[root]

    def read_project(self, root: Path, users: tuple[Path, ...] = ()) -> Project:
        """`users` are the projects that build on this one. It then takes its ruleset's name."""
        draft = self._draft(root)
        manifest = draft.parsed.manifest
        files = self._read_all(draft.found.files | draft.selected, root)
        name, prefix = manifest.name or _portable(root.name), ""
        if users:
            name = bases.ruleset_name(files)
            prefix = f"{name}:"  # The compiler gives the same one to its files.
            source = replace(draft.source, name=prefix + draft.source.name)
            draft = replace(draft, source=source, parsed=read_manifest(source))
        tables: tuple[Table, ...] = ()
        unread: tuple[Diagnostic, ...] = ()
        if draft.parsed.sources:
            from questdeck_compiler.project.sheets.sources import read_sources

            version = manifest.version or 1
            tables, unread = read_sources(root, draft.parsed.sources, self._show, version, prefix)
        return Project(
            name=name,
            root=root,
            files=files,
            diagnostics=draft.parsed.diagnostics + unread,
            manifest_source=draft.source,
            selected=frozenset(_name(file, root) for file in draft.selected),
            title=manifest.title or "",
            description=manifest.description or "",
            story=manifest.story and unicodedata.normalize("NFC", manifest.story),
            silencers=draft.parsed.silencers,
            story_span=draft.parsed.spans.get("story"),
            effort=manifest.effort or 1,
            tables=tables,
            base=self._read_base(draft.parsed, (*users, root)),
        )

    def _read_base(self, parsed: ParsedManifest, users: tuple[Path, ...]) -> Base | None:
        written = parsed.manifest.ruleset
        if written is None:
            return None
        span, folder = parsed.spans["ruleset"], bases.base_folder(users[-1], written)
        # A finder of its own, so that it is read whole whatever paths were given.
        finder = _Finder()
        finder._as_typed = self._as_typed
        try:
            root = bases.require_project(folder, users, written in bundled_names())
            return Base(span, folder, finder.read_project(root, users))
        except bases.Unusable as error:
            message, fix = f"`{written}` {error.reason}.", error.fix
        except QuestdeckError as error:
            message, fix = f"`{written}` cannot be read.", str(error)
        return Base(span, folder, fault=Diagnostic.error("project", span, message, fix))

    def _read_loose(self) -> Project:
        try:
            root = Path(os.path.commonpath([file.parent for file in self._loose]))
        except ValueError:
            raise QuestdeckError("Files given together must be on the same drive.") from None
        files = self._read_all(self._loose, root)
        name = Path(files[0].name).stem if len(files) == 1 else _portable(root.name)
        return Project(name, root, files, selected=frozenset(file.name for file in files))

    def _read_all(self, files: set[Path], root: Path) -> tuple[SourceFile, ...]:
        if len(files) > MOST_FILES or sum(map(_size, files)) > MAX_PROJECT_BYTES:
            raise QuestdeckError(
                f"{self._show(root)} is past the limit of {MOST_FILES:,} .quest files or "
                f"{MAX_PROJECT_BYTES:,} bytes of them. Split it into several projects."
            )
        in_order = sorted(files, key=lambda file: _name(file, root))
        return tuple(self._read(file, root, MAX_SOURCE_BYTES) for file in in_order)

    def _read(self, file: Path, root: Path, limit: int) -> SourceFile:
        shown = self._show(file)
        try:
            return read_file(file, _name(file, root), shown, limit)
        except UnreadableSource as error:
            raise QuestdeckError(str(error)) from None

    def _show(self, path: Path) -> str:
        """A path for a message: relative to one that the user typed, or to the current folder."""
        if path in self._as_typed:
            return self._as_typed[path]
        for folder in path.parents:
            if folder in self._as_typed:
                return str(self._as_typed[folder] / path.relative_to(folder))
        if all(Path(given).is_absolute() for given in self._as_typed.values()):
            return str(path)
        return os.path.relpath(path)


def _locate(given: str) -> tuple[str, bool]:
    """The path that an argument means, and whether it is a folder."""
    try:
        return given, stat.S_ISDIR(os.stat(given).st_mode)  # noqa: PTH116 - Path("") is "."
    except (FileNotFoundError, NotADirectoryError, ValueError):
        name, shipped = given.partition("/")[0], content_folder() / given
        is_bundled = name in bundled_names() and ".." not in Path(given).parts
        if is_bundled and not Path(name).exists() and os.path.lexists(shipped):
            return str(shipped), shipped.is_dir()
        raise QuestdeckError(_missing(given)) from None
    except OSError as error:
        raise QuestdeckError(f"Cannot read {given}: {describe_os_error(error)}") from None


def _size(file: Path) -> int:
    """A file that is unreadable, or too large by itself, gets a message of its own later."""
    try:
        return min(file.stat().st_size, MAX_SOURCE_BYTES)
    except OSError:
        return 0


def _missing(given: str) -> str:
    # Windows hides extensions, so a file is often called more than its owner thinks.
    for ending in (".quest", ".txt"):
        if os.path.lexists(given + ending):
            return f"There is no file or folder called {given}. Did you mean {given}{ending}?"
    return f"There is no file or folder called {given or repr(given)}."


def _owner(path: Path, real: Path) -> Path | None:
    """The real root of the project that a named path belongs to."""
    # The path as typed counts too: a shell's `*.quest` names the links in a project as well.
    around = folders.nearest_project(Path(os.path.normpath(path.absolute())))
    if around is not None and not real.is_relative_to(folders.real_path(around)):
        raise folders.outside_link_error(str(path))
    return folders.nearest_project(real)


def _name(file: Path, root: Path) -> str:
    # Quicker than `relative_to`, which shows when a large project is checked again.
    return _portable("/".join(file.parts[len(root.parts) :]))


def _portable(name: str) -> str:
    """Names go into graphs, so they must be valid Unicode, and the same in every locale."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")
