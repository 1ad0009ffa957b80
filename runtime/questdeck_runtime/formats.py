"""Reads a stored JSON file: checks its format and version, migrates it, and reports damage."""

from __future__ import annotations

import json
import os
import re
import stat
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from questdeck_runtime.errors import QuestdeckError, describe_os_error

# The graph of a story of 10,000 chapters takes about a fifth of this.
MAX_STORED_BYTES = 100_000_000
_FORMATS = [f"questdeck-{noun}" for noun in ("graph", "save", "playtest", "simulation")]

Migration = Callable[[dict[str, Any]], dict[str, Any]]
_Document = TypeVar("_Document")


class _Header(msgspec.Struct):
    format: Any = None
    version: Any = None


class Format(msgspec.Struct, frozen=True):
    """A kind of stored file. `migrations[n]` rewrites a document of version n as version n + 1."""

    noun: str
    version: int
    migrations: Mapping[int, Migration]
    remedy: str  # what to do about a damaged one

    def decode(self, data: bytes, name: str, shape: type[_Document]) -> _Document:
        """Read the file called `name`, or raise a `QuestdeckError` that says what is wrong."""
        _refuse_oversize(len(data), name)
        try:
            data = _as_utf8(data)
            if not data.lstrip().startswith(b"{"):
                what = "it is not a JSON object" if data.strip() else "it is empty"
                raise QuestdeckError(f"{name} is not a questdeck {self.noun}: {what}.")
            version = self._version(msgspec.json.decode(data, type=_Header), name)
            if version < self.version:
                data = self._migrate(data, version, name)
            return self._convert(data, name, shape)
        except msgspec.DecodeError as error:
            raise self.damaged(name, _describe(error, data)) from None
        except UnicodeError:
            raise self.damaged(name, "it holds bytes that are not UTF-8 text") from None
        except RecursionError:
            raise self.damaged(name, "it is nested too deeply") from None

    def damaged(self, name: str, reason: str) -> QuestdeckError:
        return QuestdeckError(f"{name} is damaged: {reason.rstrip('.')}. {self.remedy}")

    def _convert(self, data: bytes, name: str, shape: type[_Document]) -> _Document:
        try:
            return msgspec.json.decode(data, type=shape)
        except msgspec.ValidationError as refusal:
            from questdeck_runtime.schemas import explain  # A sound file needs no jsonschema.

            raise self.damaged(name, explain(data, shape, refusal)) from None

    def _version(self, header: _Header, name: str) -> int:
        if header.format != f"questdeck-{self.noun}":
            if header.format in _FORMATS:
                other = header.format.replace("-", " ")
                raise QuestdeckError(f"{name} is a {other}, not a {self.noun}.")
            raise QuestdeckError(
                f"{name} is not a questdeck {self.noun}: "
                f'its "format" is not "questdeck-{self.noun}".'
            )
        version = header.version
        if type(version) is not int or version < 1:
            raise self.damaged(name, 'its "version" is not a whole number from 1 up')
        if version > self.version:
            raise QuestdeckError(
                f"{name} is from a newer questdeck: it is a {self.noun} of version {version}, and "
                f"this questdeck reads up to version {self.version}. Upgrade questdeck."
            )
        return version

    def _migrate(self, data: bytes, version: int, name: str) -> bytes:
        document = msgspec.json.decode(data)
        for old in range(version, self.version):
            migration = self.migrations[old]
            try:
                document = migration(document) | {"version": old + 1}
            except (LookupError, TypeError, AttributeError):
                raise self.damaged(name, f"it is not shaped as version {old} should be") from None
        return msgspec.json.encode(document)


def read_stored(path: str | os.PathLike[str]) -> bytes:
    """The bytes of a graph or a save, or a `QuestdeckError`."""
    file = Path(path)
    try:
        status = file.stat()
        if not stat.S_ISREG(status.st_mode):
            what = "a folder" if stat.S_ISDIR(status.st_mode) else "not an ordinary file"
            raise QuestdeckError(f"Cannot read {path}: it is {what}.")
        _refuse_oversize(status.st_size, str(path))
        return file.read_bytes()
    except OSError as error:
        raise QuestdeckError(f"Cannot read {path}: {describe_os_error(error)}") from None


def _refuse_oversize(size: int, name: str) -> None:
    if size > MAX_STORED_BYTES:
        raise QuestdeckError(f"{name} is larger than the limit of {MAX_STORED_BYTES:,} bytes.")


def _as_utf8(data: bytes) -> bytes:
    """Notepad adds a byte-order mark, and PowerShell's `>` writes UTF-16."""
    return data.decode(json.detect_encoding(data)).encode()


def _describe(error: msgspec.DecodeError, data: bytes) -> str:
    if "truncated" in str(error):
        return "it is cut short"
    if found := re.fullmatch(r"JSON is malformed: (.*) \(byte (\d+)\)", str(error)):
        line = data.count(b"\n", 0, int(found[2])) + 1
        return f"line {line} is not valid JSON ({found[1]})"
    return str(error)
