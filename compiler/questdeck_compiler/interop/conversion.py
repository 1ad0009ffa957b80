"""What every reader of another tool's file gives back."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct

from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_dsl.source import SourceFile


class Origin(NamedTuple):
    """Where a line of the new text comes from."""

    at: Span
    is_added: bool = False  # It stands for nothing that the writer could change.


class Conversion(Struct, frozen=True):
    """With an error among the `diagnostics`, the `text` is not worth writing."""

    text: str  # of a `.quest` file
    summary: str  # what it holds, such as `4 cards`
    source: SourceFile  # the file that was read, as the diagnostics quote it
    diagnostics: tuple[Diagnostic, ...] = ()
    more_sources: tuple[
        SourceFile, ...
    ] = ()  # the other sheets of a workbook, or files of a folder
    files: dict[str, str] = {}  # to write in place of `text`, if a folder was asked for
    origins: tuple[Origin, ...] = ()  # of a story, one for each line of its `text`
    # A finding about that text, in the other tool's words; or none, if it means nothing there.
    retold: Callable[[Diagnostic], Diagnostic | None] = lambda fault: fault
