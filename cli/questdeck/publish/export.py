"""The formats of `questdeck export`. To add one, write a function and give it a row in FORMATS."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from questdeck.publish.catalogue import chosen_cards, open_catalogue, show_problems
from questdeck_runtime.atomic import (
    names_a_folder,
    portable_stem,
    refuse_to_replace_content,
    write_output,
)
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.text import counted
from questdeck_workbench.console.progress import progress
from questdeck_workbench.console.screen import Screen, print_file

if TYPE_CHECKING:
    from questdeck_site.catalogue import Catalogue, Entry


class Request(NamedTuple):
    paths: tuple[str, ...]
    out: str
    only: str | None = None
    mission: str | None = None
    language: str | None = None
    size: str | None = None
    url: str | None = None
    story: str | None = None


class Format(NamedTuple):
    write: Callable[[Request], None]
    default_out: str  # its ending, if it has one, stands for the format in `--out`
    options: tuple[str, ...]  # the optional parts of a request that it heeds


def write_file(request: Request, data: bytes, what: str, ending: str, stem: str = "cards") -> None:
    """Send text to where `--out` says. `what` is its content in words, such as `3 cards`."""
    screen = Screen(sys.stdout)
    if request.out == "-":
        print_file(data)
        return
    target = Path(request.out)
    if names_a_folder(request.out):
        target /= f"{portable_stem(stem)}{ending}"
    refuse_to_replace_content(target, ending)
    if any(target.resolve() == Path(path).resolve() for path in request.paths):
        raise QuestdeckError(f"{target} is the file being read. Give --out another name.")
    write_output(target, data)
    screen.say(f"Wrote {what} to {target}.")


def _opened(request: Request) -> Catalogue:
    catalogue = open_catalogue(request.paths, request.language)
    if request.mission:
        catalogue.edition(request.mission)  # It refuses one that does not exist.
    return catalogue


def _cards(request: Request, opened: Catalogue | None = None) -> tuple[Catalogue, list[Entry]]:
    catalogue = opened or _opened(request)
    if not (entries := chosen_cards(catalogue, request.mission, request.only)):
        raise QuestdeckError(f"{catalogue.title} has no cards, so there is nothing to export.")
    return catalogue, entries


def _folder(request: Request) -> Path:
    folder = Path(request.out)
    if request.out == "-" or (folder.suffix.lower() in (".png", ".json") and not folder.is_dir()):
        raise QuestdeckError("This format is many files. Give --out the name of a folder.")
    return folder


def _json(request: Request) -> None:
    from questdeck_site.exports import cards_json

    catalogue, entries = _cards(request)
    write_file(request, cards_json(catalogue, entries), counted(len(entries), "card"), ".json")


def _csv(request: Request) -> None:
    from questdeck_site.exports.table import cards_csv

    _, entries = _cards(request)
    write_file(request, cards_csv(entries), counted(len(entries), "card"), ".csv")


def _png(request: Request) -> None:
    from questdeck_site.exports.drawing import Drawings
    from questdeck_site.exports.images import write_images
    from questdeck_site.output import replaced_folder

    folder = _folder(request)
    catalogue, entries = _cards(request)
    drawings = Drawings(catalogue, request.size or "poker")
    with replaced_folder(folder, "card images") as draft, progress("Drawing cards") as report:
        backs = write_images(drawings, entries, draft, report)
    show_problems(request.paths, catalogue, drawings.problems)
    drawn = f"{counted(len(entries), 'card')} and {counted(backs, 'back')}"
    Screen(sys.stdout).say(f"Drew {drawn} in {folder}.")


def _tts(request: Request) -> None:
    from questdeck_site.exports.drawing import Drawings
    from questdeck_site.exports.tabletop import local_address, write_saved_object
    from questdeck_site.exports.tabletop_box import box_objects
    from questdeck_site.output import replaced_folder

    folder = _folder(request)
    if request.url is not None and not re.fullmatch(r"https?://[^\s/?#][^\s?#]*", request.url):
        raise QuestdeckError(
            "--url takes the web address of a folder, such as https://example.org/my-game."
        )
    catalogue, size = _opened(request), request.size or "poker"
    more = box_objects(catalogue, request.mission, size) if request.only is None else None
    entries = (
        chosen_cards(catalogue, request.mission, None) if more else _cards(request, catalogue)[1]
    )
    drawings = Drawings(catalogue, size)
    with (
        replaced_folder(folder, "Tabletop Simulator decks") as draft,
        progress("Drawing cards") as report,
    ):
        saved = write_saved_object(
            drawings,
            entries,
            draft,
            report,
            address=request.url or local_address(folder),
            missions_apart=not request.mission,
            more=more,
        )
    show_problems(request.paths, catalogue, drawings.problems + (more.problems if more else []))
    screen = Screen(sys.stdout)
    screen.say(
        f"Wrote {folder / saved.file}: {counted(saved.cards, 'card')} in "
        f"{counted(saved.piles, 'pile')}, on {counted(saved.sheets, 'sheet')}."
    )
    if more:
        screen.say(f"It also has {more.summary}.")
    screen.say("Copy it to Tabletop Simulator's Saves/Saved Objects folder.")
    if request.url:
        screen.say(f"Put the .jpg files at {request.url}.")
    else:
        screen.say("Only this machine can see the images. To play online, give --url.")


def _po(request: Request) -> None:
    from questdeck.publish.po import export_po
    from questdeck_compiler.load import open_paths

    out = None if request.out == FORMATS["po"].default_out else Path(request.out)
    Screen(sys.stdout).say(export_po(open_paths(request.paths), request.language, out))


def _story(ending: str, request: Request) -> None:
    from questdeck_compiler.interop.ink_writer import InkSource
    from questdeck_compiler.interop.twee_writer import TweeSource
    from questdeck_compiler.load import open_paths

    story = open_paths(request.paths).story(request.story)
    if not story.stands_alone:
        raise QuestdeckError(
            f"The story `{story.id}` uses a ruleset, whose cards and rules a {ending} file cannot "
            "hold. Only a story without `use` can be exported."
        )
    text = (InkSource if ending == ".ink" else TweeSource)(story).text()
    if request.out == FORMATS[ending[1:]].default_out:
        request = request._replace(out=f"{Path(request.out).parent}/")
    write_file(request, text.encode(), f"the story `{story.id}`", ending, story.id)


_CHOOSING = ("only", "mission", "language")
FORMATS = {
    "tts": Format(_tts, "build/export/tts", (*_CHOOSING, "size", "url")),
    "png": Format(_png, "build/export/png", (*_CHOOSING, "size")),
    "csv": Format(_csv, "build/export/cards.csv", _CHOOSING),
    "json": Format(_json, "build/export/cards.json", _CHOOSING),
    "po": Format(_po, "translations/LANGUAGE.po", ("language",)),
    "ink": Format(partial(_story, ".ink"), "build/export/STORY.ink", ("story",)),
    "twee": Format(partial(_story, ".twee"), "build/export/STORY.twee", ("story",)),
}
