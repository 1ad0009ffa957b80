"""Finds and reads a project's `translations/LANGUAGE.po` files."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from questdeck_compiler.i18n.languages import LANGUAGE_CODE, same_language
from questdeck_compiler.i18n.plurals import Plurals, read_plurals, usual_plurals
from questdeck_compiler.project import folders
from questdeck_compiler.project.text_files import read_file
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_dsl.source import SourceFile, UnreadableSource
from questdeck_runtime.errors import QuestdeckError

if TYPE_CHECKING:
    import polib

FOLDER = "translations"
MAX_BYTES = 20_000_000
_KEYWORD = re.compile(r'(msgctxt|msgid|msgstr)\s*(?=")')
_QUOTED = re.compile(r'"(?:[^"\\]|\\["\\ntrvbf])*"')
_FOLLOWS = {"": ("msgctxt", "msgid"), "msgctxt": ("msgid",), "msgid": ("msgstr",)}
_PARTS = "An entry is a `msgctxt`, a `msgid` and a `msgstr` line, in that order."


class Entry(NamedTuple):
    id: str
    source: str
    text: str
    line: int  # of its `msgstr`
    fuzzy: bool = False
    retired: bool = False  # behind `#~`
    comment: str = ""  # the translator's own
    earlier: str = ""  # the source that a fuzzy one was made for


class PoFile(NamedTuple):
    source: SourceFile
    entries: tuple[Entry, ...]
    headers: dict[str, str]
    plurals: Plurals
    comment: str = ""


class BrokenFile(Exception):
    def __init__(self, source: SourceFile, line: int, message: str, fix: str) -> None:
        super().__init__(f"{source.path}:{line}: {message} {fix}")
        span = whole_line(source.name, source.text.split("\n"), line)
        self.diagnostic = Diagnostic.error("broken-translation", span, message, fix)


def whole_line(name: str, lines: list[str], line: int) -> Span:
    return Span(name, line, 1, len("".join(lines[line - 1 : line])) + 1)


def translation_files(root: Path) -> dict[str, Path]:
    """By language, as the file spells it."""
    files = sorted((root / FOLDER).glob("*.[pP][oO]"))
    return {file.stem: file for file in files if LANGUAGE_CODE.fullmatch(file.stem)}


def file_for(root: Path, language: str) -> Path | None:
    files = {same_language(code): file for code, file in translation_files(root).items()}
    return files.get(same_language(language))


def is_inside(file: Path, root: Path) -> bool:
    return folders.real_path(file).is_relative_to(folders.real_path(root))


def read_in_project(file: Path, root: Path, shown: str) -> SourceFile:
    if not is_inside(file, root):
        raise folders.outside_link_error(shown)
    if folders.real_path(file).suffix.lower() != ".po":  # Messages quote its lines.
        raise QuestdeckError(f"{shown} is a link, but not to a .po file. Remove the link.")
    return read_source(file, shown)


def read_source(file: Path, shown: str = "") -> SourceFile:
    shown = shown or os.fspath(file)
    try:
        return read_file(file, f"{FOLDER}/{file.name}", shown, MAX_BYTES)
    except UnreadableSource as error:
        raise QuestdeckError(str(error)) from None


def parse(source: SourceFile, language: str) -> PoFile:
    """Raises `BrokenFile`."""
    import polib

    lines, text_lines = _validated_lines(source)
    try:
        # polib takes a text that names a file for that file; none ends in a line break.
        read = polib.pofile("\n".join(lines) + "\n", encoding="utf-8")
    except (OSError, ValueError, IndexError) as error:
        line = re.search(r"line (\d+)", str(error))
        fault = "This line does not belong here."
        raise BrokenFile(source, int(line[1]) if line else 1, fault, _PARTS) from None
    live = [each for each in read if not each.obsolete and each.msgid]
    entries = [_entry(each, line) for each, line in zip(live, text_lines, strict=False)]
    seen: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        if (first := seen.setdefault(entry[:2], entry)) is not entry:
            fault = f"This text is also translated on line {first.line}."
            raise BrokenFile(source, entry.line, fault, "Remove one of the two entries.")
    entries += (_entry(each, 1) for each in read.obsolete_entries())
    plurals = _plurals(source, read.metadata.get("Plural-Forms", ""), language)
    return PoFile(source, tuple(entries), dict(read.metadata), plurals, read.header)


def _entry(read: polib.POEntry, line: int) -> Entry:
    return Entry(
        read.msgctxt or "",
        read.msgid,
        read.msgstr if read.msgstr.strip() else "",
        line,
        "fuzzy" in read.flags,
        bool(read.obsolete),
        read.tcomment or "",
        read.previous_msgid or "",
    )


def _plurals(source: SourceFile, header: str, language: str) -> Plurals:
    if not header or "INTEGER" in header:  # as a template leaves it
        return usual_plurals(language)
    if plurals := read_plurals(header):
        return plurals
    line = source.text[: source.text.find("Plural-Forms")].count("\n") + 1
    fix = f"The usual one for `{language}` is `{usual_plurals(language).header}`"
    raise BrokenFile(source, line, "This rule for plural forms cannot be worked out.", fix)


def _validated_lines(source: SourceFile) -> tuple[list[str], list[int]]:
    """Normalised lines, and the line of each `msgstr`. polib ignores most syntax faults."""
    lines, text_lines = [], []
    last, last_line, has_source = "", 1, False
    for number, written in enumerate(source.text.split("\n"), 1):
        # polib would end a line at these.
        line = re.sub("[\x0b\x0c\x1c-\x1e\x85\u2028\u2029]", " ", written).strip()
        if line.startswith("#"):
            line = line if re.match(r"#[.:,|~]?(\s|$)|#~\|", line) else _spaced_comment(line)
        elif line:
            found = _KEYWORD.match(line)
            keyword, quoted = (found[1], line[found.end() :]) if found else ("", line)
            if not _QUOTED.fullmatch(quoted):
                raise BrokenFile(source, number, *_syntax_fault(quoted))
            if keyword and keyword not in _FOLLOWS.get(last, _FOLLOWS[""]):
                raise BrokenFile(source, number, f"`{keyword}` does not belong here.", _PARTS)
            if keyword:
                last, last_line, line = keyword, number, f"{keyword} {quoted}"
            if last == "msgid":
                has_source = quoted != '""' or (has_source and not keyword)
            if keyword == "msgstr" and has_source:
                text_lines.append(number)
        lines.append(line)
    if last in ("msgctxt", "msgid"):
        raise BrokenFile(source, last_line, "The file ends in the middle of an entry.", _PARTS)
    return lines, text_lines


def _spaced_comment(line: str) -> str:
    mark = 2 if line[1] in ".:,|~" else 1
    return f"{line[:mark]} {line[mark:]}"


def _syntax_fault(line: str) -> tuple[str, str]:
    if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        return "A merge left a conflict here.", "Keep one side, and remove the marks."
    if line.startswith(("msgid_plural", "msgstr[")):
        fix = "Write them inside the text, like `{n: coin|coins}`."
        return "Plural forms do not have lines of their own.", fix
    if line.startswith(('"', "msgctxt", "msgid", "msgstr")):
        fix = 'Put it between straight quotes. Inside, write `\\"` for a quote and `\\\\` for `\\`.'
        return "This text is not quoted properly.", fix
    return "This line is neither a comment nor part of an entry.", _PARTS
