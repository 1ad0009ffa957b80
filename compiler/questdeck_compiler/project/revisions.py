"""A project as it was at a git ref, copied into a temporary folder."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from questdeck_compiler.project import bases, folders
from questdeck_compiler.project.discovery import project_at, project_settings
from questdeck_compiler.project.manifest import MANIFEST_NAME
from questdeck_runtime.errors import QuestdeckError

MAX_REVISION_BYTES = 1 << 30
_LINK_MODE = b"120000"


class _Blob(Struct, frozen=True):
    path: Path  # from the project's folder
    id: bytes
    size: int
    is_link: bool


@contextmanager
def paths_at(ref: str, paths: Sequence[str], root: Path | None) -> Iterator[list[str]]:
    """Paths that stand for `paths` as they were at `ref`: none if the project did not exist yet.

    `root` is the folder that `paths` were found to have. The repository is only read.
    """
    if root is None:
        raise QuestdeckError("A built graph has no history. Name the project's folder instead.")
    commit = _commit(root, ref)
    with TemporaryDirectory(prefix="questdeck-") as folder:
        copy = _copy(root, commit, ref, Path(folder).resolve(), {})
        if (root / MANIFEST_NAME).is_file():
            then = [copy]
        else:
            then = [copy / Path(path).resolve().relative_to(root) for path in paths]
        yield [str(path) for path in then if _has_content(path)]


def _copy(root: Path, commit: str, ref: str, into: Path, copies: dict[Path, Path]) -> Path:
    """With the ruleset that it names: as that was if the repository holds it, or else as it is."""
    blobs = _blobs(root, commit)
    if sum(blob.size for blob in blobs) > MAX_REVISION_BYTES:
        raise QuestdeckError(
            f"At `{ref}`, {root} holds more than {MAX_REVISION_BYTES >> 20:,} MB. "
            "Keep the project in a folder of its own."
        )
    # The folder's name is the project's default name.
    copy = copies[root] = into / str(len(copies)) / (root.name or "project")
    copy.mkdir(parents=True)
    _write(root, blobs, copy)
    if not folders.is_project(copy):
        return copy
    source, parsed = project_settings(copy)
    written = parsed.manifest.ruleset
    if written and (base := bases.base_folder(root, written)):
        if base not in copies and len(copies) < bases.LONGEST_CHAIN and _holds(root, base, commit):
            _copy(base, commit, ref, into, copies)
        target = copies.get(base, base)
        if base.is_relative_to(root) and folders.is_project(copy / base.relative_to(root)):
            target = copy / base.relative_to(root)
        _, line, column, end = parsed.spans["ruleset"]
        lines = source.text.split("\n")
        setting = lines[line - 1]
        lines[line - 1] = (
            setting[: column - 1] + json.dumps(str(target), ensure_ascii=False) + setting[end - 1 :]
        )
        (copy / MANIFEST_NAME).write_text("\n".join(lines), encoding="utf-8")
    return copy


def _holds(root: Path, base: Path, commit: str) -> bool:
    """Whether the repository round `root` had a project in `base` at that commit."""
    top = Path(os.fsdecode(_output(root, "rev-parse", "--show-toplevel").rstrip(b"\r\n")))
    if not (base.is_dir() and base.is_relative_to(top)):
        return False
    file = (base / MANIFEST_NAME).relative_to(top).as_posix()
    return _git(root, "cat-file", "-e", f"{commit}:{file}").returncode == 0


def _has_content(path: Path) -> bool:
    if path.is_file() or any(path.rglob("*.quest")):
        return True
    return (path / MANIFEST_NAME).is_file() and bool(project_at(path).tables)


def _git(root: Path, *words: str, feed: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    # A git hook sets these for its own folder, and they would hide where `root` is in the tree.
    environment = {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        return subprocess.run(
            ["git", *words], cwd=root, input=feed, capture_output=True, env=environment
        )
    except FileNotFoundError:
        raise QuestdeckError("Reading an earlier version needs git. Install it first.") from None


def _output(root: Path, *words: str, feed: bytes = b"") -> bytes:
    done = _git(root, *words, feed=feed)
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise QuestdeckError(
            f"The history of {root} cannot be read. Git says: {reason.removeprefix('fatal: ')}"
        )
    return done.stdout


def _commit(root: Path, ref: str) -> str:
    _output(root, "rev-parse", "--git-dir")
    if ref and not ref.startswith("-") and "\0" not in ref:  # Git would read `-…` as an option.
        found = _git(root, "rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")
        if found.returncode == 0 and found.stdout.strip().isalnum():
            return found.stdout.decode().strip()
    raise QuestdeckError(
        f"Git knows no commit called `{ref}`. "
        "Give a tag, a branch or a commit, such as HEAD or HEAD~1."
    )


def _blobs(root: Path, commit: str) -> list[_Blob]:
    blobs = []
    for row in _output(root, "ls-tree", "-r", "-l", "-z", commit).split(b"\0")[:-1]:
        details, _, name = row.partition(b"\t")
        mode, sort, object_id, size = details.split()
        path = Path(os.fsdecode(name))
        stays_inside = not path.anchor and not {"..", ".git"} & set(path.parts)
        if sort == b"blob" and stays_inside:
            if not size.isdigit():
                raise QuestdeckError(f"This clone lacks the earlier {path}. Fetch it with git.")
            blobs.append(_Blob(path, object_id, int(size), mode == _LINK_MODE))
    return blobs


def _write(root: Path, blobs: list[_Blob], copy: Path) -> None:
    # Not `git archive`, which leaves out and rewrites files as .gitattributes says.
    stream = _output(root, "cat-file", "--batch", feed=b"".join(b.id + b"\n" for b in blobs))
    links = {}
    end = -1
    for blob in blobs:
        start = stream.index(b"\n", end + 1) + 1
        end = start + blob.size
        file = copy / blob.path
        file.parent.mkdir(parents=True, exist_ok=True)
        if blob.is_link:
            links[file] = os.fsdecode(stream[start:end])
        else:
            file.write_bytes(stream[start:end])
    for file, target in links.items():  # Last, so that nothing is written through one.
        with suppress(OSError, ValueError):
            file.symlink_to(target)
