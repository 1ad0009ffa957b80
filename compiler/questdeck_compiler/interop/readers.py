"""The formats of `questdeck import`. To add one, write a function and give it rows in READERS."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from questdeck_compiler.interop.conversion import Conversion


class Request(NamedTuple):
    file: Path
    out: Path | None  # none for standard output
    kind: str | None = None
    sheet: str | None = None
    use: str | None = None


class Reader(NamedTuple):
    read: Callable[[Request], Conversion]  # may raise `QuestdeckError` or `UnreadableSource`
    options: tuple[str, ...] = ()  # the optional parts of a request that it uses


def _cards(request: Request) -> Conversion:
    from questdeck_compiler.interop.cards import convert_cards

    return convert_cards(request.file, request.out, request.kind, request.sheet, request.use)


def _twine(request: Request) -> Conversion:
    from questdeck_compiler.interop.twine.reader import convert_twine

    return convert_twine(request.file)


READERS: dict[str, Reader] = {
    **dict.fromkeys((".csv", ".tsv", ".yaml", ".yml", ".json"), Reader(_cards, ("kind", "use"))),
    ".xlsx": Reader(_cards, ("kind", "use", "sheet")),
    **dict.fromkeys((".twee", ".tw", ".html", ".htm"), Reader(_twine)),
}
