"""Writes the file that a translator works on, keeping all the work that is already done."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import polib

from questdeck_compiler.i18n.files import Entry, PoFile
from questdeck_compiler.i18n.matching import is_outdated, matched
from questdeck_compiler.i18n.messages import Message, holes
from questdeck_compiler.i18n.plurals import Plurals, usual_plurals

FORMAT_VERSION = 1


class Written(NamedTuple):
    text: str
    total: int
    missing: int
    outdated: int


def write_po(
    project: str, messages: Sequence[Message], language: str | None, old: PoFile | None
) -> Written:
    """With no language it is a template, which translation tools start a language from."""
    plurals = old.plurals if old else usual_plurals(language) if language else None
    file = polib.POFile(wrapwidth=100)
    file.header = old.comment if old else ""
    file.metadata = {
        "Project-Id-Version": " ".join(project.split()),
        **(old.headers if old else {}),
        **({"Language": language.replace("-", "_")} if language else {}),
        **({"Plural-Forms": plurals.header} if plurals else {}),
        "MIME-Version": "1.0",
        "Content-Type": "text/plain; charset=UTF-8",
        "Content-Transfer-Encoding": "8bit",
        "X-Questdeck-Format": str(FORMAT_VERSION),
    }
    entries = old.entries if old else ()
    pairs = matched(messages, entries)
    file.extend(_entry(message, pairs.get(message), plurals) for message in messages)
    missing, outdated = sum(not each.msgstr for each in file), len(file.fuzzy_entries())
    used = set(pairs.values())
    for each in entries:
        if each.text and each not in used:
            retired = _entry(Message(each.id, each.source), each, None)
            retired.obsolete = True
            file.append(retired)
    return Written(str(file), len(messages), missing, outdated)


def _entry(message: Message, old: Entry | None, plurals: Plurals | None) -> polib.POEntry:
    notes = [" ".join(message.note.split())]
    if plurals and message.has_holes and any(hole.forms for hole in holes(message.source)):
        notes.append(f"Plural forms: {plurals.advice}.")
    # No line number, which would change the file at every edit above it.
    place = [("_".join(message.origin[0].split()), "")] if message.origin else []
    entry = polib.POEntry(
        msgctxt=message.id or None,
        msgid=message.source,
        comment="\n".join(notes),
        occurrences=place,
    )
    if old is not None:
        entry.msgstr, entry.tcomment = old.text, old.comment
        if is_outdated(message, old):
            entry.flags = ["fuzzy"]
            earlier = (old.earlier if old.fuzzy else "") or old.source
            entry.previous_msgid = earlier if earlier != message.source else None
    return entry
