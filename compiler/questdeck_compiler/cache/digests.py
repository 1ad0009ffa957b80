"""Short names for inputs: two inputs with one digest are the same."""

from __future__ import annotations

import hashlib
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

if TYPE_CHECKING:
    from questdeck_compiler.lower.compilation import Compilation
    from questdeck_compiler.lower.scope import Scope

# Inside a JSON string every quote is escaped, so no text of a designer's can match these.
_STRING = rb'"[^"\\]*(?:\\.[^"\\]*)*"'
_ORIGIN = rb'"origin":\[%b,\d+,\d+,\d+\]' % _STRING
_WORDS = rb'"node":"Text","source":%b,"parts":\[%b\]' % (_STRING, _STRING)
_PLAIN_PROSE = rb'"node":"Prose",,"id":%b,"text":\{%b\}' % (_STRING, _WORDS)
_CLAIM_LINE = rb',"within":\d+'

# The first two are followed name by name, `vocabulary` is made from the rest, and the others
# serve only to give out ids and to report faults.
_NOT_IN_A_SCOPE = {"cards", "stories", "vocabulary", "report", "files", "taken", "_own"}


def digest(*parts: str | bytes) -> str:
    total = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        total.update(b"%d:" % len(data))
        total.update(data)
    return total.hexdigest()[:32]


def of_scope(scope: Scope) -> str:
    """What a layer's names mean, wherever they are declared."""
    meanings = [
        sorted(value) if isinstance(value, set) else value
        for name, value in vars(scope).items()
        if name not in _NOT_IN_A_SCOPE
    ]
    return digest(_placeless(meanings))


def of_play(compilation: Compilation) -> str:
    """The game without its tests, its places in files, and the words of prose with no values."""
    own = [layer.id for layer in compilation.own_layers]
    game = _placeless((compilation.graph.content, own, compilation.failed))
    return digest(re.sub(_CLAIM_LINE, b"", re.sub(_PLAIN_PROSE, b"", game)))


def of_sources(compilation: Compilation) -> str:
    sources = compilation.sources.values()
    parts = (part for source in sources for part in (source.name, source.path, source.text))
    return digest(compilation.graph.name, *parts)


def _placeless(value: object) -> bytes:
    try:
        return re.sub(_ORIGIN, b"", msgspec.json.encode(value))
    except (ValueError, RecursionError):  # such as a project's name that is not valid Unicode
        return os.urandom(16)  # It is then like nothing else.


@cache
def of_program() -> str:
    """Questdeck's own code, the versions of the installed libraries, and Python's."""
    packages = (questdeck_dsl, questdeck_runtime, questdeck_compiler)
    code = (part for package in packages for part in code_in(package.__path__[0]))
    return digest(sys.version, *_libraries(), *code)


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
    """These folders' names hold the versions, and listing them is far quicker than asking."""
    names: list[str] = []
    for folder in sys.path:
        with suppress(OSError), os.scandir(folder) as entries:
            names += [each.name for each in entries if each.name.endswith("-info")]
    return sorted(names)
