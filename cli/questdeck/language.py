"""`--language`: a project opened in one of its translations."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from questdeck_compiler.cache.store import Cache
from questdeck_compiler.diagnostics import ContentError, locate
from questdeck_compiler.i18n import files
from questdeck_compiler.i18n.findings import file_findings
from questdeck_compiler.i18n.languages import LANGUAGE_CODE, language_tag, same_language
from questdeck_compiler.i18n.original import Original
from questdeck_compiler.load import Opened, open_paths
from questdeck_compiler.translated import translated
from questdeck_dsl.source import SourceFile
from questdeck_runtime.errors import QuestdeckError
from questdeck_workbench.console.screen import Screen


def open_in_language(paths: Sequence[str], language: str, cache: Cache | None = None) -> Opened:
    opened = open_paths(paths, cache)
    root = translations_root(opened, language)
    file = files.file_for(root, language)
    if file is None:
        if same_language(language) == "en":
            return opened
        known = ", ".join(files.translation_files(root))
        raise QuestdeckError(
            f"There is no translation into `{language}`. "
            + (f"The project has: {known}. " if known else "")
            + f"Start one with `questdeck export --to po --language {language}`."
        )
    opened.refuse_errors("The translation cannot be used yet")
    po = parse_po(files.read_in_project(file, root, shown_path(file)), language)
    original = Original(opened.graph, opened.title, opened.description)
    if any(file_findings(original, po, language)):
        screen = Screen(sys.stderr)
        note = f"Some texts are not translated. `questdeck check` lists them for {po.source.name}."
        screen.line(screen.paint("note:", "warning"), " ", screen.paint(note))
    return translated(opened, original, po, language_tag(file.stem))


def translations_root(opened: Opened, language: str) -> Path:
    if not LANGUAGE_CODE.fullmatch(language):
        raise QuestdeckError(f"`{language}` is not a language code. Try fr, pt-BR or sr@latin.")
    if opened.root is None:
        raise QuestdeckError("A built graph has no translations. Name the project's folder.")
    return opened.root


def shown_path(file: Path) -> str:
    return os.path.relpath(file) if file.is_relative_to(Path.cwd()) else str(file)


def parse_po(source: SourceFile, language: str) -> files.PoFile:
    try:
        return files.parse(source, language)
    except files.BrokenFile as broken:
        errors = tuple(locate([broken.diagnostic], {source.name: source}))
        raise ContentError("The translation cannot be read: fix the error above.", errors) from None
