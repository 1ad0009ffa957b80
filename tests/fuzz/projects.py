"""What is read beside a sound project: its project file, a translation, and a search."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path

from babel.messages.pofile import unescape
from tests.fuzz.judging import Reader, chance_of, command, compiled, files, require
from tests.fuzz.sheets import read_yaml

from questdeck_compiler.i18n.files import parse, read_source
from questdeck_dsl.source import WINDOWS_1252
from questdeck_site.catalogue import Catalogue
from questdeck_site.query import QueryError, select

_STORY = """\
kind tool
  size: one of big, small

tool oar "Oar"
  size: big
  > Wet.

story ferry "Ferry"
  counter coins from 0 to 9 = 2
  chapter 1 "Quay"
    > You have {coins} {coins: coin|coins}.
    option "Pay {coins}"
      end completed
    option "Swim"
      end failed
"""
_SEARCHES = (
    b"kind:gear price>=1 -waterproof:yes (name:rope or any:lamp)",
    b'!"The Quay" or not has:wants and temper=kind',
    b"price<weight ground!=mud leads-to:flats copies:3 floods:5",
)


def _write_project(folder: Path, name: str, data: bytes) -> None:
    (folder / "translations").mkdir(exist_ok=True)
    (folder / "ferry.quest").write_text(_STORY, encoding="utf-8")
    (folder / "more.csv").write_text("name,size\nMast,big\n", encoding="utf-8")
    (folder / "questdeck.yaml").write_bytes(b"")
    (folder / name).write_bytes(data)


def _refusal(folder: Path) -> str:
    result = command("check", folder, "--no-cache")
    return result.output.replace(str(folder), "") if result.exit_code else ""


def _judge_project_file(data: bytes, folder: Path) -> str:
    _write_project(folder, "questdeck.yaml", data)
    if said := _refusal(folder):
        return said
    graph = json.loads(command("build", folder, "--out", "-").stdout)["graph"]
    try:
        title = read_yaml(data)["title"]
    except Exception:  # It has no title, or a slip that questdeck forgives.
        return ""
    if isinstance(title, str) and title.isascii():
        require(graph.get("title", "") == title, "The title is what YAML says", title)
    return ""


def _judge_translation(data: bytes, folder: Path) -> str:
    _write_project(folder, "translations/pl.po", data)
    if said := _refusal(folder):
        command("play", folder, "--language", "pl", "--seed", 1)
        return said
    file = folder / "translations/pl.po"
    before = parse(source := read_source(file), "pl").entries
    if source.encoding == WINDOWS_1252:
        said = command("check", folder).output
        require("Read as Windows-1252" in said, "A guess at the encoding is owned up to", said)
    for text in _one_line_texts(data, source.encoding):
        require(any(text == each.text for each in before), "Each text is read as written", text)
    played = command("play", folder, "--language", "pl", "--choices", "A", "--seed", 1)
    require(played.exit_code == 0, "A translation that passes check can be played", played.output)
    exported = command("export", folder, "--language", "pl", "--to", "json", "--out", "-")
    require(exported.exit_code == 0, "Its cards can be exported", exported.output)
    if chance_of(data).random() < 0.1:  # Updating reads all of questdeck's own words.
        updated = command("export", folder, "--to", "po", "--language", "pl")
        after = {each.text for each in parse(read_source(file), "pl").entries}
        lost = {each.text for each in before if each.text and not each.retired} - after
        require(updated.exit_code or not lost, "Updating a translation keeps its texts", lost)
    return ""


def _one_line_texts(data: bytes, encoding: str) -> list[str]:
    lines = [line for line in data.decode(encoding, "replace").split("\n") if line.strip()]
    return [
        unescape(line.removeprefix("msgstr "))
        for source, line, after in zip(lines, lines[1:], lines[2:], strict=False)
        if source.startswith('msgid "') and source[7:8].isalpha() and after[:3] in ("#: ", "msg")
        if line.startswith('msgstr "') and line[8:9].isalpha() and line.endswith('"')
        if line.isprintable() and "\ufffd" not in line
    ]


@cache
def _cards() -> Catalogue:
    return Catalogue(compiled(files("content/examples/cards.quest")[0].decode()).graph)


def _found(query: str) -> set[str]:
    return {entry.id for entry in select(_cards(), query)}


def _judge_search(data: bytes, folder: Path) -> str:
    query = data.decode(errors="surrogateescape")  # as an argument arrives
    try:
        found = _found(query)
    except QueryError as error:
        return error.problem
    try:
        rest = _found(f"not ( {query} )")
    except QueryError:  # It is empty, ends in a dash, or stands at a limit.
        return ""
    require(rest == _found("") - found, "A search and its opposite share the cards out", query)
    return ""


READERS = {
    "project": Reader(lambda: files("tests/fuzz/seeds/*.yaml"), _judge_project_file),
    "po": Reader(lambda: files("tests/fuzz/seeds/*.po"), _judge_translation),
    "search": Reader(lambda: list(_SEARCHES), _judge_search),
}
