"""Faults in the user's terms. `questdeck` exports these classes, so later releases keep them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Literal

from msgspec import Struct, convert

from questdeck_runtime.errors import QuestdeckError

if TYPE_CHECKING:
    from questdeck_dsl.diagnostics import Diagnostic as Fault
    from questdeck_dsl.source import SourceFile


class Witness(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A play that shows a fault. Start `story` with `rolls`, then make the `choices` in order.

    In a story that uses a ruleset, `assumes` lists what the rest of the game must have brought
    about for that play to go wrong, and `mission` is the one that the story belongs to, if any.
    With no `story`, start the whole game for so many `players`, with `seed`. `settings` has each
    name and value to set, and `draws` fixes random picks and shuffles where no seed would do.
    `file` is the one to play, if that is not the fault's own: an ink file that includes it.
    """

    story: str
    choices: tuple[str, ...]
    rolls: tuple[int, ...]
    assumes: tuple[str, ...] = ()
    mission: str = ""
    players: int | None = None
    seed: int | None = None
    settings: tuple[tuple[str, str], ...] = ()
    draws: tuple[int, ...] = ()
    file: str = ""


class Diagnostic(Struct, frozen=True, kw_only=True):
    """One fault. `questdeck explain CODE` describes each `code`.

    `file` is the path as it was given, or else relative to the current folder. Lines and columns
    count characters from 1, and `end_column` is the one after the last. `suggestion` may be empty.
    """

    code: str
    severity: Literal["error", "warning"]
    file: str
    line: int
    column: int
    end_column: int
    message: str
    suggestion: str = ""
    source_line: str = ""
    witness: Witness | None = None

    def __str__(self) -> str:
        return (
            f"{self.file}:{self.line}:{self.column}: {self.severity}[{self.code}]: {self.message}"
        )


class ContentError(QuestdeckError):
    """The content has errors of syntax, name or type. `diagnostics` holds them all."""

    def __init__(self, summary: str, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(summary, diagnostics)
        self.summary = summary
        self.diagnostics = tuple(diagnostics)

    def __str__(self) -> str:
        return "\n".join([self.summary, *map(str, self.diagnostics)])


def locate(faults: Iterable[Fault], sources: Mapping[str, SourceFile]) -> Iterator[Diagnostic]:
    """Give each fault the path that the user knows its file by, and its line of text."""

    @cache
    def lines_of(name: str) -> list[str]:
        return sources[name].text.split("\n") if name in sources else []

    for fault in faults:
        name, line, column, end = fault.span
        lines, play = lines_of(name), fault.witness
        place = sources[name].place(line, column) if name in sources else ""
        yield Diagnostic(
            code=fault.code,
            severity=fault.severity,
            file=sources[name].path if name in sources else name,
            line=line,
            column=column,
            end_column=max(end, column),
            message=f"{place}: {fault.message}" if place else fault.message,
            suggestion=fault.suggestion,
            source_line=lines[line - 1] if 0 < line <= len(lines) else "",
            witness=convert(play, Witness, from_attributes=True) if play else None,
        )
