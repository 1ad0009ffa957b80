"""Replaces a folder of output. A failure keeps the old output, and users' files are kept."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from questdeck_runtime.atomic import refuse_device_name, refuse_linked_folder, write_atomically
from questdeck_runtime.errors import QuestdeckError, describe_os_error

MARKER = ".questdeck-output.json"
MARKER_VERSION = 1
_WORK_PREFIX = ".questdeck-draft-"
# A folder that holds only these looks empty to its owner.
_UNSEEN = frozenset({".DS_Store", ".gitkeep", "Thumbs.db", "desktop.ini"})

_Move = tuple[Path, Path]


class _Marker(msgspec.Struct, frozen=True):
    version: int
    holds: str
    files: tuple[str, ...]


@contextmanager
def replaced_folder(target: str | os.PathLike[str], holds: str = "site") -> Iterator[Path]:
    """Yield an empty draft, whose files replace those last written to `target` if all goes well.

    `holds` names the sort of output, so that one sort never replaces another. Files that
    somebody else put in the folder are neither moved nor deleted.
    """
    folder = Path(target)
    old = _written_before(folder, holds)
    missing = [each for each in (folder, *folder.parents) if not each.exists()]
    # Inside the folder, which may be a file system of its own or the current folder.
    work = folder.absolute() / f"{_WORK_PREFIX}{os.urandom(6).hex()}"
    try:
        try:
            (work / "new").mkdir(parents=True)
        except OSError as error:
            raise QuestdeckError(f"Cannot write in {folder}: {describe_os_error(error)}") from None
        yield work / "new"
        _swap(folder, work, old, holds)
        for abandoned in folder.glob(f"{_WORK_PREFIX}*"):
            shutil.rmtree(abandoned, ignore_errors=True)
    finally:
        shutil.rmtree(work, ignore_errors=True)
        for made in missing:
            with suppress(OSError):
                made.rmdir()  # It is empty only after a failure.


def _written_before(folder: Path, holds: str) -> frozenset[str]:
    advice = "Choose a new or empty folder."
    if folder.is_symlink():
        raise QuestdeckError(f"Cannot write in {folder}: it is a link. Name the folder itself.")
    refuse_linked_folder(folder)
    refuse_device_name(folder)
    if not folder.exists():
        return frozenset()
    if not folder.is_dir():
        raise QuestdeckError(f"Cannot write in {folder}: it is not a folder. {advice}")
    if not (folder / MARKER).is_file():
        names = {each.name for each in folder.iterdir()} - _UNSEEN
        if all(name.startswith(_WORK_PREFIX) for name in names):
            return frozenset()
        raise QuestdeckError(
            f"{folder} has files in it and questdeck did not make it, so it was left alone. "
            + advice
        )
    try:
        marker = msgspec.json.decode((folder / MARKER).read_bytes(), type=_Marker)
    except (ValueError, msgspec.DecodeError, RecursionError):
        marker = None
    if marker is None or marker.version != MARKER_VERSION:
        raise QuestdeckError(
            f"{folder / MARKER} is damaged or comes from a newer questdeck, so the folder was "
            f"left alone. {advice}"
        )
    if marker.holds != holds:
        raise QuestdeckError(
            f"{folder} holds other output ({marker.holds}), so it was left alone. {advice}"
        )
    return frozenset(marker.files)


def _swap(folder: Path, work: Path, old: frozenset[str], holds: str) -> None:
    draft, discarded = work / "new", work / "old"
    discarded.mkdir()
    new = frozenset(_files(draft))
    leaving = list(_own_paths(folder, "", old))
    marker = folder / MARKER
    before = marker.read_bytes() if marker.is_file() else None
    done: list[_Move] = []

    def move(source: Path, destination: Path) -> None:
        done.append((source, destination))
        try:
            source.rename(destination)
        except PermissionError as error:
            # The user knows the path in the folder, not the one in our draft.
            error.filename = destination if source.is_relative_to(work) else source
            raise

    try:
        # If the power fails halfway, the next run still knows every file of either build.
        _write_marker(folder, holds, old | new)
        for number, path in enumerate(leaving):
            move(path, discarded / str(number))
        for source, destination in _moves_in(draft, folder):
            move(source, destination)
        _write_marker(folder, holds, new)
    except BaseException:
        for source, destination in reversed(done):
            if not os.path.lexists(source):
                destination.rename(source)
        if before is None:
            marker.unlink(missing_ok=True)
        else:
            write_atomically(marker, before)
        raise


def _write_marker(folder: Path, holds: str, files: frozenset[str]) -> None:
    marker = _Marker(MARKER_VERSION, holds, tuple(sorted(files)))
    write_atomically(folder / MARKER, msgspec.json.encode(marker) + b"\n")


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _files(folder: Path, prefix: str = "") -> Iterator[str]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                yield from _files(Path(entry), f"{prefix}{entry.name}/")
            else:
                yield prefix + entry.name


def _own_paths(folder: Path, prefix: str, written: frozenset[str]) -> Iterator[Path]:
    """The files that questdeck wrote. A folder with no other files is given whole."""
    for path in sorted(folder.iterdir()):
        name = prefix + path.name
        if not _is_folder(path):
            if name in written and not path.is_symlink():
                yield path
        elif below := frozenset(each for each in written if each.startswith(f"{name}/")):
            is_whole = _holds_only(path, f"{name}/", below)
            yield from [path] if is_whole else _own_paths(path, f"{name}/", below)


def _holds_only(folder: str | Path, prefix: str, written: frozenset[str]) -> bool:
    with os.scandir(folder) as entries:
        for entry in entries:
            name = prefix + entry.name
            if not entry.is_dir(follow_symlinks=False):
                if name not in written or entry.is_symlink():
                    return False
            elif not any(each.startswith(f"{name}/") for each in written) or not _holds_only(
                entry.path, f"{name}/", written
            ):
                return False
    return True


def _moves_in(draft: Path, folder: Path) -> Iterator[_Move]:
    for source in sorted(draft.iterdir()):
        destination = folder / source.name
        if not os.path.lexists(destination):
            yield source, destination
        elif _is_folder(source) and _is_folder(destination):
            yield from _moves_in(source, destination)
        else:
            raise QuestdeckError(
                f"{destination} is in the way and questdeck did not make it, so nothing was "
                "changed. Move it or rename it."
            )
