"""The formats of `questdeck import`. To add one, write a function and give it rows in READERS."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from questdeck_compiler.interop.request import Request
from questdeck_compiler.interop.twee_folders import is_twee_folder

if TYPE_CHECKING:
    from questdeck_compiler.interop.conversion import Conversion


class Reader(NamedTuple):
    read: Callable[[Request], Conversion]  # may raise `QuestdeckError` or `UnreadableSource`
    options: tuple[str, ...] = ()  # the optional parts of a request that it uses


def _cards(request: Request) -> Conversion:
    from questdeck_compiler.interop.cards import convert_cards

    return convert_cards(request)


def _twine(request: Request) -> Conversion:
    from questdeck_compiler.interop.twine.reader import convert_twine

    return convert_twine(request.file)


def _ink(request: Request) -> Conversion:
    from questdeck_compiler.interop.ink.reader import convert_ink

    return convert_ink(request.file)


CARDS = Reader(
    _cards, ("kind", "use", "id", "title", "kind_column", "rules", "flavour", "off_face")
)
TWINE = Reader(_twine)
READERS: dict[str, Reader] = {
    **dict.fromkeys((".csv", ".tsv", ".yaml", ".yml", ".json"), CARDS),
    ".xlsx": Reader(_cards, (*CARDS.options, "sheet")),
    **dict.fromkeys((".twee", ".tw", ".html", ".htm"), TWINE),
    ".ink": Reader(_ink),
}


def story_reader(path: str) -> Reader | None:
    """For a file, or a folder of Twee, that holds a story in another tool's format."""
    if is_twee_folder(Path(path)):
        return TWINE
    reader = READERS.get(Path(path).suffix.lower())
    return reader if reader and not reader.options and Path(path).is_file() else None
