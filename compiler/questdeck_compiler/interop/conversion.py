"""What every reader of another tool's file gives back."""

from __future__ import annotations

from msgspec import Struct

from questdeck_dsl.diagnostics import Diagnostic
from questdeck_dsl.source import SourceFile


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
