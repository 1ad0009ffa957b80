"""Twee, published HTML and ink: what is imported compiles, is tidy, plays, and keeps its prose."""

from __future__ import annotations

import html
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random

from tests.fuzz import mutating
from tests.fuzz.judging import Reader, chance_of, command, compiled, files, play_on, require

from questdeck_dsl.formatting import format_source
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Setup

# Added as the last passage, so that losing it shows that some damage spread past its own.
_LAST = "The very last words"


def _twee() -> list[bytes]:
    return files("tests/fuzz/seeds/*.twee")


def _published(twee: bytes) -> bytes:
    text = twee.decode(errors="replace")
    passages = re.findall(r"(?ms)^:: *([^\[{\n]*)(?:\[(.*?)\])?[^\n]*\n(.*?)(?=^::|\Z)", text)
    stored = "".join(
        f'<tw-passagedata pid="{pid}" name="{html.escape(name.strip())}" '
        f'tags="{html.escape(tags)}">{html.escape(body)}</tw-passagedata>\n'
        for pid, (name, tags, body) in enumerate(passages[2:], 1)
    )
    dialect = next((x for x in ("SugarCube", "Chapbook") if x in text), "Harlowe")
    return (
        f'<!DOCTYPE html>\n<tw-storydata name="A" startnode="1" format="{dialect}">\n'
        f"<style>b {{}}</style>\n<script>go()</script>\n{stored}</tw-storydata>\n"
    ).encode()


def _mutate_html(rng: Random, data: bytes, donors: Sequence[bytes]) -> bytes:
    if rng.random() < 0.3:
        return _published(mutating.of_text(rng, rng.choice(_twee()), _twee()))
    return mutating.of_text(rng, data, donors)


def _judge(ending: str, data: bytes, folder: Path) -> str:
    file = folder / f"story.{ending}"
    has_last = ending == "twee" and data.startswith(b":: ") and b"\0" not in data
    file.write_bytes(data + f"\n:: Coda\n{_LAST}\n".encode() * has_last)
    result = command("import", file, "--out", "-")
    if result.exit_code:
        return result.stderr.replace(str(folder), "")
    text = result.stdout_bytes.decode()
    compilation = compiled(text)
    for fault in compilation.diagnostics:
        require(fault.severity != "error", f"What is imported has no `{fault.code}` fault", fault)
    require(not has_last or _LAST in text, "Each passage is kept")
    require(format_source(text) == text, "What is imported is tidy")
    for story in compilation.graph.stories:
        play_on(Session(compilation.graph, Setup(story=story.id)), chance_of(data))
    return ""


READERS = {
    "ink": Reader(lambda: files("tests/fuzz/seeds/*.ink"), partial(_judge, "ink")),
    "twee": Reader(_twee, partial(_judge, "twee")),
    "html": Reader(lambda: list(map(_published, _twee())), partial(_judge, "html"), _mutate_html),
}
