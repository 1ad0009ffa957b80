"""The files of cards in a folder, and the project that they become."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path, PurePosixPath

from questdeck_compiler.lower.sheets.columns import Columns, key_of
from questdeck_compiler.project.folders import is_skipped
from questdeck_compiler.project.manifest import MANIFEST_NAME, MANIFEST_VERSION, SOURCE_ENDINGS
from questdeck_compiler.project.sheets.tables import CODE_HEADINGS, REPRINT_HEADINGS, Table
from questdeck_dsl.spelling import did_you_mean
from questdeck_runtime.errors import QuestdeckError, describe_os_error
from questdeck_runtime.text import printable

KINDS_FILE = "kinds.quest"
# Fields that a database keeps about a card, and that the front of a card does not show.
_BOOKKEEPING = re.compile(
    "|".join((*CODE_HEADINGS, *REPRINT_HEADINGS))
    + r"|back-.+|(pack|set|cycle)-(code|id)|original-id|tags|stripped-.+|deck-limit|hidden"
    + r"|(.+-)?(position|date|url|uri|illustrator|artist|images?)"
)


def card_files(folder: Path) -> list[str]:
    """Their paths from `folder`. Links to folders are not followed."""

    def refuse(error: OSError) -> None:
        raise QuestdeckError(f"Cannot read the folder {error.filename}: {describe_os_error(error)}")

    found = []
    for parent, inner, names in os.walk(folder, onerror=refuse):
        inner[:] = [n for n in inner if not n.startswith(".") and not is_skipped(Path(parent, n))]
        found += [
            Path(parent, name).relative_to(folder).as_posix()
            for name in names
            if name.lower().endswith(SOURCE_ENDINGS)
            and not name.startswith((".", "~$"))
            and name != MANIFEST_NAME
        ]
    return sorted(found)


def quest_names(files: Iterable[str]) -> dict[str, str]:
    """A `.quest` file for each. No two differ only in case, which some systems ignore."""
    taken, names = {KINDS_FILE}, {}
    for file in files:
        stem = PurePosixPath(file).with_suffix("")
        tried = (f"{stem}-{n}.quest" if n > 1 else f"{stem}.quest" for n in count(1))
        names[file] = next(name for name in tried if name.casefold() not in taken)
        taken.add(names[file].casefold())
    return names


def with_kinds_apart(texts: Mapping[str, str], heading: str) -> dict[str, str]:
    """Move the kinds, which all the files share, into a file of their own."""
    kinds, files = [heading.strip()] if heading else [], {}
    for name, text in texts.items():
        blocks = text.strip().split("\n\n")
        kinds += [block for block in blocks if block.startswith("kind ")]
        files[name] = [block for block in blocks if block and not block.startswith("kind ")]
    return {n: "\n\n".join(each) + "\n" for n, each in {KINDS_FILE: kinds, **files}.items() if each}


def project_file(
    name: str, tables: Sequence[Table], fields: Collection[str], asked: Sequence[str]
) -> str:
    """Leaves the `asked` fields off the face, with bookkeeping and nested values."""
    for heading in (each for each in asked if key_of(each) not in fields):
        hint = did_you_mean(key_of(heading), fields) or f"The fields are {', '.join(fields)}."
        raise QuestdeckError(f"--off-face: no card has a field called `{heading}`. {hint}")
    left_off = {*map(key_of, asked), *filter(_BOOKKEEPING.fullmatch, fields)}
    for table in tables:
        left_off |= Columns(table).nested()
    lines = [f"version: {MANIFEST_VERSION}", f"name: {_quoted(printable(name) or 'cards')}"]
    if listed := sorted(left_off.intersection(fields)):
        lines += "# These are on a card's page and in exports, but not on its face.", "off-face:"
        lines += [f"  - {_quoted(field)}" for field in listed]
    return "\n".join(lines) + "\n"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
