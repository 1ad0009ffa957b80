"""What the readers' judges share."""

from __future__ import annotations

import io
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from click.testing import CliRunner, Result
from tests.fuzz import mutating

from questdeck.main import cli
from questdeck.output.check.text import show_diagnostics
from questdeck_compiler.diagnostics import locate
from questdeck_compiler.lower.compilation import Compilation, compile_project
from questdeck_compiler.project.discovery import Project
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_dsl.source import SourceFile
from questdeck_runtime.session.session import Session
from questdeck_workbench.console.screen import Screen

ROOT = Path(__file__).parents[2]
_DECISIONS = 25
_ENVIRONMENT = {"QUESTDECK_DEBUG": "1", "QUESTDECK_NO_CACHE": "1", "NO_COLOR": "1"}


class Reader(NamedTuple):
    """`judge` gets an input and a folder to write in. It returns what was said of the input."""

    seeds: Callable[[], list[bytes]]
    judge: Callable[[bytes, Path], str]
    mutate: Callable[[Random, bytes, Sequence[bytes]], bytes] = mutating.of_text


class Misread(Exception):
    """Nothing crashed, but the result is wrong."""


def require(holds: object, promise: str, detail: object = "") -> None:
    if not holds:
        raise Misread(f"{promise}: {detail!r:.400}")


def files(*patterns: str) -> list[bytes]:
    found = [sorted(ROOT.glob(pattern)) for pattern in patterns]
    assert all(found), f"One of {patterns} names no seed."
    return [file.read_bytes() for group in found for file in group]


def chance_of(data: bytes) -> Random:
    return Random(zlib.crc32(data))


def command(*arguments: object) -> Result:
    result = CliRunner().invoke(
        cli, [str(each) for each in arguments], env=_ENVIRONMENT, catch_exceptions=False
    )
    require("not enough memory" not in result.stderr, "It fits in memory")
    require(result.exit_code == 0 or result.output.strip(), "A refusal says why")
    require(not result.stderr.startswith("Usage:"), "The judge's command is valid", result.stderr)
    return result


def compiled(text: str) -> Compilation:
    source = SourceFile("a.quest", "a.quest", text)
    return compile_project(Project("fuzzed", Path("/nonexistent"), (source,)))


def shown(found: Sequence[Diagnostic], sources: dict[str, SourceFile]) -> str:
    """The first message, once each has been printed as a user would see it."""
    for each in found:
        source = sources.get(each.span.file)
        last = source.text.count("\n") + 1 if source else 0
        require(1 <= each.span.line <= last, "A fault points into its file", each)
    show_diagnostics(Screen(io.StringIO()), locate(found, sources))
    return found[0].message if found else ""


def play_on(game: Session, rng: Random) -> None:
    for _ in range(_DECISIONS):
        game.state.read_log(game.state.seat)
        if not (offers := game.state.choices()):
            return
        game.choose(rng.choice(offers).letter)
