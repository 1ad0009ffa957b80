"""From Twine's files to `.quest` text, with a warning for each thing that was not imported."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from questdeck_compiler.interop.conversion import Conversion, Origin
from questdeck_compiler.interop.infix import Names
from questdeck_compiler.interop.quest_text import name_from, plain, quoted
from questdeck_compiler.interop.twee_folders import twee_files
from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine.archives import Archive, read_folder, read_html, read_twee
from questdeck_compiler.interop.twine.book import Book
from questdeck_compiler.interop.twine.drafts import GUESS, Draft
from questdeck_compiler.interop.twine.lines import Line, Spans
from questdeck_compiler.interop.twine.retelling import Retelling
from questdeck_compiler.interop.twine.stories import story
from questdeck_compiler.project.folders import check_loose_link
from questdeck_compiler.project.text_files import read_file
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_dsl.source import MAX_SOURCE_BYTES, SourceFile
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.text import counted

_MOST_FILES = 2000


def convert_twine(file: Path) -> Conversion:
    if not file.is_dir():
        return convert(read_file(file, file.name, str(file)))
    sources, room = [], MAX_SOURCE_BYTES
    for path in twee_files(file, with_scripts=True):
        check_loose_link(path)
        sources.append(read_file(path, path.relative_to(file).as_posix(), str(path)))
        room -= len(sources[-1].text)
        if room < 0 or len(sources) > _MOST_FILES:
            raise QuestdeckError(
                f"{file} holds more than {_MOST_FILES:,} files or {MAX_SOURCE_BYTES:,} characters. "
                "Give the folder of just one story."
            )
    return _converted(read_folder(sources), sources, str(file), file.resolve().name)


def convert(source: SourceFile) -> Conversion:
    file = Path(source.name)
    read = read_html if file.suffix.lower() in (".html", ".htm") else read_twee
    return _converted(read(source), [source], source.path, file.stem)


def _converted(
    archives: list[Archive], sources: list[SourceFile], path: str, stem: str
) -> Conversion:
    spans, retelling = Spans(sources), Retelling()
    ids, written, origins = Names("-"), list[str](), list[Origin]()
    for archive in archives:
        book, title = Book(archive), archive.title or stem
        if book.start not in book.pages:
            raise QuestdeckError(
                f"{path}: The story has no passage called `{plain(book.start) or 'Start'}` "
                "to start at. Add it, or name another as `start` in StoryData."
            )
        draft = Draft(book)
        header = f"story {ids.fresh(name_from(title, 'story'))} {quoted(title)}"
        own = [*story(draft, header), ""]
        written += own
        origins += _origins(own, draft, spans)
        retelling.variables |= {name: key for key, name in draft.names.items()}
        retelling.passages |= draft.titles
        for at, message, advice in draft.all_remarks():
            fault = Diagnostic.warning("not-imported", spans(at), message, advice.on_import)
            retelling.advice[fault] = advice.on_check
    text = "\n".join(map(str.rstrip, written))
    if len(text.encode()) > MAX_SOURCE_BYTES:
        raise QuestdeckError(
            f"{path} would make a file past the limit of {MAX_SOURCE_BYTES:,} bytes. "
            "Split the story, or take pictures and long scripts out of it."
        )
    return Conversion(
        text,
        _summary(len(archives), written),
        sources[0],
        tuple(sorted(retelling.advice, key=lambda each: each.span)),
        tuple(sources[1:]),
        origins=tuple(origins),
        retold=retelling,
    )


def _summary(stories: int, written: list[str]) -> str:
    chapters = sum(line.startswith("  chapter ") for line in written)
    options = [line for line in written if line.lstrip().startswith("option ")]
    summary = (
        f"{'a story' if stories == 1 else f'{stories} stories'} of {counted(chapters, 'chapter')}"
    )
    if guesses := sum(line.endswith(GUESS) for line in options):
        summary += f" ({guesses:,} of {counted(len(options), 'option')} guessed)"
    return summary


def _origins(written: list[str], draft: Draft, spans: Spans) -> Iterator[Origin]:
    """A line with no place of its own is put at the start of its passage's text."""
    passage = draft.book.library.passages[draft.book.start]
    for line in written:
        if not isinstance(line, Line):
            yield Origin(spans(p.Place.whole(passage)), is_added=True)
            continue
        if line.startswith(("  chapter ", "  scene ")):
            passage = line.at.passage if isinstance(line.at, p.Place) else line.at
        yield Origin(spans(line.at), not line.is_own or line.at in draft.folded)
