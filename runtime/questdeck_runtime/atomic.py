"""Writing a file so that a crash or a full disk leaves the old one whole."""

from __future__ import annotations

import os
import re
import stat
import sys
from contextlib import suppress
from pathlib import Path

from questdeck_runtime.errors import QuestdeckError, describe_os_error

# Windows keeps these names for devices, in any case and with any ending.
_DEVICE = r"(?i)con|prn|aux|nul|(com|lpt)[0-9¹²³]"


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace the file in one step, keeping its permissions, or raise `QuestdeckError`.

    A link is replaced, not followed: one planted in a project must not redirect the output.
    """
    target = Path(path)
    refuse_device_name(target)
    # Beside the target, because a rename is only atomic within one file system.
    draft = target.parent / f".questdeck-{os.urandom(6).hex()}.tmp"
    try:
        mode = _existing_mode(target)
        with draft.open("xb") as stream:
            if mode is not None:
                draft.chmod(mode)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except FileNotFoundError:
        raise QuestdeckError(f"Cannot write {path}: there is no folder {target.parent}.") from None
    except OSError as error:
        raise QuestdeckError(f"Cannot write {path}: {describe_os_error(error)}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_output(path: str | os.PathLike[str], data: bytes) -> None:
    """Write a command's result, making its folder if need be."""
    folder = Path(path).parent
    refuse_device_name(folder)
    refuse_linked_folder(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise QuestdeckError(
            f"Cannot make the folder {folder}: {describe_os_error(error)}"
        ) from None
    write_atomically(path, data)


def portable_stem(stem: str) -> str:
    """For a file that we name after content: `prn` becomes `prn~`, which Windows allows."""
    return f"{stem}~" if re.fullmatch(_DEVICE, stem) else stem


def refuse_device_name(path: Path) -> None:
    """For a name that the user chose."""
    for part in path.parts if sys.platform == "win32" else ():
        if re.fullmatch(_DEVICE, stem := part.partition(".")[0].rstrip()):
            raise QuestdeckError(
                f"Cannot write {path}: Windows keeps the name `{stem}` for a device. "
                "Choose another name."
            )


def names_a_folder(out: str) -> bool:
    """Whether an `--out` is a folder that exists, or is written as one."""
    return out.endswith(("/", os.sep)) or Path(out).is_dir()


def refuse_linked_folder(folder: Path) -> None:
    """A project can bring a link called `build`. A full path is the user's own choice."""
    for each in () if folder.is_absolute() else (folder, *folder.parents):
        if each.is_symlink():
            raise QuestdeckError(
                f"Cannot write in {each}: it is a link. Remove it, or give the folder's full path."
            )


def _existing_mode(target: Path) -> int | None:
    try:
        mode = target.stat().st_mode
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode):
        what = "a folder" if stat.S_ISDIR(mode) else "not an ordinary file"
        raise QuestdeckError(f"Cannot write {target}: it is {what}. Give the name of a file.")
    if not mode & 0o222:
        raise QuestdeckError(f"Cannot write {target}: it is read-only.")
    return stat.S_IMODE(mode)


def refuse_to_replace_content(target: Path, ending: str = ".json") -> None:
    """Keep a slip on the command line from destroying a designer's work."""
    if target.suffix.lower() == ".quest" or target.name.lower() == "questdeck.yaml":
        raise QuestdeckError(
            f"{target} is a name for your own content, so nothing was written there. "
            f"Choose a name that ends in {ending}."
        )
