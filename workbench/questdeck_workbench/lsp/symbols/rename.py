"""Gives something another name, or says why that would not be safe."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

from questdeck_compiler.project.folders import real_path
from questdeck_compiler.project.manifest import MANIFEST_NAME
from questdeck_compiler.project.resources import content_folder
from questdeck_dsl.diagnostics import Span
from questdeck_dsl.faults import Fault
from questdeck_dsl.tokens import tokenize
from questdeck_runtime.errors import QuestdeckError
from questdeck_workbench.lsp.symbols.index import Index
from questdeck_workbench.lsp.symbols.model import Mention

_RESERVED = ("and", "or", "not", "if", "true", "false")
_NOT_NAMES = re.compile(r'"(?:[^"\\]|\\.)*"|[>#].*')


def require_own(index: Index, mention: Mention) -> None:
    """Raises `QuestdeckError` unless all that the word stands for is the project's to change."""
    own = {each.name for each in index.project.files}
    for _, _, span in mention.symbols:
        source = index.lowering.sources[span.file] if span else None
        if source is None or source.name.startswith("prelude:"):
            raise QuestdeckError(f"`{mention.text}` is part of the language, and keeps its name.")
        if Path(source.path).is_relative_to(real_path(content_folder())):
            raise QuestdeckError(
                f"`{mention.text}` belongs to a game that comes with Questdeck, and keeps its name."
            )
        if source.name not in own or not source.name.lower().endswith(".quest"):
            raise QuestdeckError(f"`{mention.text}` comes from {source.name}. Rename it there.")


def places_to_rename(index: Index, mention: Mention, name: str) -> list[Span]:
    """`index` must be of all the project's files. Raises `QuestdeckError` if it is not safe."""
    _require_name(name)
    chosen = _linked(index, mention)
    for each in chosen:
        require_own(index, each)
    if mention.symbol.sort in ("kind", "card", "story", "field", "word"):
        _require_in_no_sheet(index, mention.text)
    if mention.symbol.sort == "word" and sum(each.declares for each in chosen) > 1:
        raise QuestdeckError(f"`{mention.text}` is in several lists of words. Change it by hand.")
    if index.compilation.failed:
        _require_clear(index, mention)
    places = [each.span for each in chosen]
    _require_same_meaning(index, places, name)
    return places


def _require_name(name: str) -> None:
    try:
        tokens = tokenize(name, Span("", 1, 1, 1), names=1)
    except Fault:
        tokens = []
    if name in _RESERVED:
        raise QuestdeckError(f"`{name}` is a word of the language. Choose another name.")
    if [(each.kind in ("WORD", "NUMBER"), each.text) for each in tokens] != [
        (True, unicodedata.normalize("NFC", name))
    ]:
        raise QuestdeckError("A name is letters, digits and `_`, with hyphens in place of spaces.")


def _linked(index: Index, mention: Mention) -> list[Mention]:
    """Fields of several kinds that one word stands for can only be renamed together."""
    symbols = set(mention.symbols)
    while True:
        found = index.mentions_of(symbols)
        reached = {symbol for each in found for symbol in each.symbols}
        if reached <= symbols:
            return [each for each in found if each.part == mention.part]
        symbols |= reached


def _require_in_no_sheet(index: Index, name: str) -> None:
    for sheet, text in index.lowering.converted.items():
        if name in re.split(r"[\s,:]+", _NOT_NAMES.sub(" ", text)):
            raise QuestdeckError(f"`{name}` is also used in {sheet}. Change both by hand.")


def _require_clear(index: Index, mention: Mention) -> None:
    """A line that the compiler could not read may use the name, and the rename would miss it."""
    symbol, files = mention.symbol, sorted(index.files & index.modules.keys())
    if symbol.span and symbol.sort in ("chapter", "variable", "scene", "option"):
        files = [symbol.span.file]
    faulty = {each.span.file for each in index.compilation.errors}
    for word in (
        word for file in files if file in faulty for word in index.file_mentions(file).unclear
    ):
        if word.text == mention.text:
            raise QuestdeckError(
                f"Line {word.span.line} of {word.span.file} may use `{word.text}`, but it cannot "
                "be read. Mend that file's errors first."
            )


def _require_same_meaning(index: Index, places: list[Span], name: str) -> None:
    by_file: dict[str, list[Span]] = defaultdict(list)
    for place in places:
        by_file[place.file].append(place)
    sources = index.lowering.sources
    texts = {file: _edited(sources[file].text, spans, name) for file, spans in by_file.items()}
    after = index.with_texts(texts, whole=True)
    known = _errors(index)
    for (file, line, code), count in _errors(after).items():
        if count > known[file, line, code] and not (file == MANIFEST_NAME and file in texts):
            faults = after.compilation.diagnostics
            said = next(f.message for f in faults if (*f.span[:2], f.code) == (file, line, code))
            raise QuestdeckError(f"`{name}` would not do, on line {line} of {file}: {said}")
    old, new = _meanings(index), _meanings(after)
    for (file, line), meaning in old.items():
        if new.get((file, line)) != meaning:
            raise QuestdeckError(f"`{name}` already means something else on line {line} of {file}.")


def _edited(text: str, spans: list[Span], name: str) -> str:
    lines = text.split("\n")
    for _, number, start, end in sorted(spans, reverse=True):
        line = lines[number - 1]
        lines[number - 1] = line[: start - 1] + name + line[end - 1 :]
    return "\n".join(lines)


def _errors(index: Index) -> Counter[tuple[str, int, str]]:
    found = index.compilation.diagnostics
    return Counter((f.span.file, f.span.line, f.code) for f in found if f.severity == "error")


def _meanings(index: Index) -> dict[tuple[str, int], list[object]]:
    """The symbols that each line mentions, each identified by its first mention, not its name."""
    numbers: dict[object, tuple[str, int, int]] = {}
    lines: dict[tuple[str, int], list[object]] = defaultdict(list)
    for mention in index.mentions():
        file, line = mention.span[:2]
        if file != MANIFEST_NAME:
            first = (file, line, len(lines[file, line]))
            lines[file, line].append({numbers.setdefault(each, first) for each in mention.symbols})
    return lines
