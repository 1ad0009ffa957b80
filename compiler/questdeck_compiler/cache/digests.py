"""The keys of the cache: a digest of each input that a kept result depends on."""

from __future__ import annotations

import marshal
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

import msgspec

import questdeck_compiler
import questdeck_dsl
import questdeck_runtime
from questdeck_runtime.text import digest

if TYPE_CHECKING:
    from questdeck_compiler.lower.compilation import Compilation
    from questdeck_compiler.lower.scope import Scope

# Inside a JSON string every quote is escaped, so no text of a designer's can match these.
_STRING = rb'"[^"\\]*(?:\\.[^"\\]*)*"'
_ORIGIN = rb'"origin":\[%b,\d+,\d+,\d+\]' % _STRING
_WORDS = rb'"node":"Text","source":%b,"parts":\[%b\]' % (_STRING, _STRING)
_PLAIN_PROSE = rb'"node":"Prose",,"id":%b,"text":\{%b\}' % (_STRING, _WORDS)
_CLAIM_LINE = rb',"within":\d+'

# Attributes that `of_scope` leaves out. `cards` and `stories` are tracked name by name,
# `vocabulary` is derived from the rest, and the others only give out ids and report faults.
_NOT_IN_A_SCOPE = {"cards", "stories", "vocabulary", "report", "files", "taken", "_own"}
_NOT_IN_A_SCOPE |= {"_parent", "beneath"}  # Their names are copied into it.


def of_parts(*parts: str | bytes) -> str:
    # Version 2 of `marshal` records each part's length, and nothing about objects' identity.
    return digest(marshal.dumps(parts, 2), 32)


def of_scope(scope: Scope) -> str:
    """Covers what a layer's names mean, but not where they are declared."""
    meanings = [
        sorted(value) if isinstance(value, set) else value
        for name, value in vars(scope).items()
        if name not in _NOT_IN_A_SCOPE
    ]
    return of_parts(_without_origins(meanings))


def of_play(compilation: Compilation) -> str:
    """The game without its tests, its places in files, and the words of prose with no values."""
    own = [layer.id for layer in compilation.own_layers]
    return without_prose((compilation.graph.content, own, compilation.failed))


def without_prose(nodes: object) -> str:
    """Like `of_code`, and without the words of prose that has no values."""
    game = _without_origins(nodes)
    return of_parts(re.sub(_CLAIM_LINE, b"", re.sub(_PLAIN_PROSE, b"", game)))


def of_code(nodes: object) -> str:
    """Parts of a graph, without their places in files."""
    return of_parts(_without_origins(nodes))


def of_sources(compilation: Compilation) -> str:
    """The graph counts too: a sheet's text shows neither its empty cells nor the kind given it."""
    return of_parts(_encoded(compilation.graph), *map(repr, compilation.sources.values()))


def _without_origins(value: object) -> bytes:
    return re.sub(_ORIGIN, b"", _encoded(value))


def _encoded(value: object) -> bytes:
    try:
        return msgspec.json.encode(value)
    except (ValueError, RecursionError):  # such as a project's name that is not valid Unicode
        return os.urandom(16)  # matches no other key, so nothing is reused


@cache
def of_program() -> str:
    """Questdeck's own code, the versions of the installed libraries, and Python's."""
    packages = (questdeck_dsl, questdeck_runtime, questdeck_compiler)
    code = (part for package in packages for part in code_in(package.__path__[0]))
    return of_parts(sys.version, *_libraries(), *code)


def code_in(folder: str) -> Iterator[str | bytes]:
    with os.scandir(folder) as entries:
        listed = sorted(entries, key=lambda entry: entry.name)
    for entry in listed:
        if entry.is_file():
            with open(entry, "rb", buffering=0) as file:  # noqa: PTH123 - half the time of `Path`
                yield from (entry.name, file.read())
        elif entry.is_dir() and entry.name not in ("__pycache__", "data"):  # Content is a source.
            yield from code_in(entry.path)


def _libraries() -> list[str]:
    """The `*-info` folders, whose names hold versions. `importlib.metadata` is far slower."""
    names: list[str] = []
    for folder in sys.path:
        with suppress(OSError), os.scandir(folder) as entries:
            names += [each.name for each in entries if each.name.endswith("-info")]
    return sorted(names)
