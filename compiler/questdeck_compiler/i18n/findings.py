"""What `check` says about a project's translations."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from questdeck_compiler.cache.reuse import NO_CACHE, CheckReuse
from questdeck_compiler.i18n import files
from questdeck_compiler.i18n.matching import is_outdated, matched
from questdeck_compiler.i18n.messages import Message, placeholder_fault
from questdeck_compiler.i18n.original import Original
from questdeck_compiler.lower.compilation import Compilation
from questdeck_compiler.project.discovery import Project
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_dsl.source import SourceFile

# A translation that is just begun must not bury the other findings.
_MOST_MISSING = 10


def translation_findings(
    project: Project, compilation: Compilation, reuse: CheckReuse = NO_CACHE
) -> Iterator[Diagnostic]:
    """Adds the files that it reads to the compilation's sources."""
    if project.manifest_source is None or compilation.failed:
        return
    folder = Path(project.manifest_source.path).parent
    original = cache(lambda: Original(compilation.graph, project.title, project.description))

    def findings(source: SourceFile, language: str) -> Iterator[Diagnostic]:
        try:
            po = files.parse(source, language)
        except files.BrokenFile as broken:
            yield broken.diagnostic
        else:
            yield from file_findings(original(), po, language)

    for language, file in files.translation_files(project.root).items():
        source = files.read_in_project(file, project.root, str(folder / files.FOLDER / file.name))
        compilation.sources[source.name] = source
        yield from reuse.of_sources(compilation, source.name, partial(findings, source, language))


def file_findings(original: Original, po: files.PoFile, language: str) -> Iterator[Diagnostic]:
    lines = po.source.text.split("\n")
    messages, needed = original.with_interface(po), set(original.messages)
    pairs = matched(messages, po.entries)
    update = f"`questdeck export --to po --language {language}`"
    empty: list[tuple[Message, files.Entry]] = []
    absent: list[Message] = []
    for message in messages:
        entry = pairs.get(message)
        if entry is None:
            absent.append(message)
            continue
        span = files.whole_line(po.source.name, lines, entry.line)
        if not entry.text:
            empty += [(message, entry)] if message in needed else []
        elif is_outdated(message, entry):
            said = f"This translation is marked `fuzzy`, so {_quoted(message)} is shown instead."
            fix = "Bring it up to date, and remove the `fuzzy` mark."
            if entry.source != message.source:
                said = f"The original has changed, and is now {_quoted(message)}."
                fix = f"Run {update}, revise this entry, and remove its `fuzzy` mark."
            yield Diagnostic.warning("outdated-translation", span, said, fix)
        elif fault := placeholder_fault(message, entry.text, po.plurals.forms):
            yield Diagnostic.error("translation-placeholder", span, *fault)
    for count, (message, entry) in enumerate(empty[:_MOST_MISSING], 1):
        others = len(empty) - count if count == _MOST_MISSING else 0
        span = files.whole_line(po.source.name, lines, entry.line)
        said = f"There is no translation of {_quoted(message, others)}."
        yield Diagnostic.warning("missing-translation", span, said, "Fill in `msgstr`.")
    if absent:
        span = files.whole_line(po.source.name, lines, 1)
        said = f"This file has no entry for {_quoted(absent[0], len(absent) - 1)}."
        yield Diagnostic.warning("missing-translation", span, said, f"Run {update}.")


def _quoted(message: Message, others: int = 0) -> str:
    text = message.source if len(message.source) <= 60 else f"{message.source[:59]}…"
    return f'"{text}"' + (f", or {others} more" if others else "")
