"""One project's cached results, by key."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import msgspec

# Extra results kept beyond those that the last check used, because edits are often undone.
_SPARE = 200


class Codec(NamedTuple):
    """How one sort of result is stored: as JSON of the type `stored`."""

    stored: Any
    pack: Callable[[Any], Any] = lambda value: value
    unpack: Callable[[Any], Any] = lambda value: value


class _Live(NamedTuple):
    value: Any
    codec: Codec


class Results:
    """Results are decoded when first asked for, and encoded only to be written."""

    def __init__(self, stored: dict[str, bytes] | None = None) -> None:
        self.changed = False
        self._stored = stored or {}
        self._live: dict[str, _Live] = {}
        self._keys = dict.fromkeys(self._stored)  # the most recently used first
        self._used: dict[str, None] = {}

    def __len__(self) -> int:
        return len(self._keys)

    def get(self, key: str, codec: Codec) -> Any:
        """None if there is no such result."""
        if key not in self._live:
            if key not in self._stored:
                return None
            try:
                value = codec.unpack(_decoder(codec.stored).decode(self._stored[key]))
            except (ValueError, TypeError, LookupError, RecursionError):
                return None
            self._live[key] = _Live(value, codec)
        self._used[key] = None
        return self._live[key].value

    def keep(self, key: str) -> None:
        """Count a result as used, if there is one."""
        if key in self._stored or key in self._live:
            self._used[key] = None

    def put(self, key: str, codec: Codec, value: Any) -> None:
        self._stored.pop(key, None)
        self._live[key] = _Live(value, codec)
        self._used[key] = None
        self.changed = True

    def evict_unused(self) -> None:
        """Keep what was used since the last call, and about as much again."""
        kept = list(self._used | self._keys)[: 2 * len(self._used) + _SPARE]
        self._keys, self._used = dict.fromkeys(kept), {}
        self._stored = {key: self._stored[key] for key in kept if key in self._stored}
        self._live = {key: self._live[key] for key in kept if key in self._live}

    def encoded(self, most_bytes: int) -> dict[str, bytes]:
        """As many results as fit."""
        fitting = {}
        for key in self._keys:
            if key not in self._stored:
                value, codec = self._live[key]
                # Such as a message that quotes a path which is not valid Unicode.
                with suppress(ValueError, RecursionError):
                    self._stored[key] = msgspec.json.encode(codec.pack(value))
            data = self._stored.get(key)
            if data and len(key) + len(data) <= most_bytes:
                fitting[key] = data
                most_bytes -= len(key) + len(data)
        return fitting


@cache
def _decoder(stored: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(stored)
