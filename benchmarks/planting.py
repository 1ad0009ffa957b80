"""What a planted fault is, and the edits that the planters share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from questdeck_compiler.project.discovery import Project, bundled

Place = tuple[str, int, int]  # a file, and its first and last line


class Fault(NamedTuple):
    """It is found if `check` gives one of `codes`, at one of `places`, mentioning `word`."""

    game: str
    mission: str | None
    what: str
    edits: dict[str, str]  # the new text of each changed file
    codes: str
    places: list[Place]
    word: str = ""


Planter = Callable[[], Iterator[Fault]]


@cache
def project(game: str) -> Project:
    found = bundled(game)
    assert found is not None
    return found


@cache
def texts(game: str) -> dict[str, str]:
    """The game's files, without its tests."""
    files = project(game).files
    return {f.name: f.text for f in files if not re.search(r"(^|/)tests[/.]", f.name)}


def mission_of(file: str) -> str | None:
    return found[1] if (found := re.match(r"(?:missions|modes)/([\w-]+)/", file)) else None


def mutant(fault: Fault) -> Project:
    """The game with the fault in it, and without the missions that it does not concern."""
    edited = texts(fault.game) | fault.edits
    if fault.game == "ooo" and fault.mission:
        # Wizard Battle deals no common enemy, so alone it would leave them all unused.
        kept = (None, fault.mission, "syrup-flood" if fault.mission == "wizard-battle" else None)
        edited = {n: t for n, t in edited.items() if mission_of(n) in kept}
        default = f"default-mission: {fault.mission}"
        edited["ruleset.quest"] = re.sub("default-mission: .*", default, edited["ruleset.quest"])
    whole = project(fault.game)
    files = tuple(replace(f, text=edited[f.name]) for f in whole.files if f.name in edited)
    return replace(whole, files=files)


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def swapped(text: str, old: str, new: str) -> str:
    assert old in text, f"The content no longer says `{old}`."
    return text.replace(old, new, 1)


def spliced(text: str, start: int, end: int, new: str) -> str:
    return text[:start] + new + text[end:]


def blocks(text: str, heading: str) -> Iterator[re.Match[str]]:
    """Each line that starts with the pattern, with all that is indented under it."""
    return re.finditer(rf"^(?P<indent> *){heading}.*\n(?:\n*(?P=indent) .*\n)*", text, re.M)


def place_of(file: str, found: re.Match[str]) -> Place:
    return file, line_at(found.string, found.start()), line_at(found.string, found.end() - 1)


def find(files: dict[str, str], heading: str) -> list[Place]:
    return [place_of(name, each) for name, text in files.items() for each in blocks(text, heading)]


def cards(game: str, kinds: str) -> Iterator[tuple[str, re.Match[str]]]:
    for name, text in texts(game).items():
        for found in blocks(text, rf'(?:{kinds}) (?P<id>[\w-]+) "'):
            if not found["indent"]:
                yield name, found
