"""From a Twine file to `.quest` text, with a warning for each thing that was not imported."""

from __future__ import annotations

import html
from collections.abc import Iterator
from pathlib import Path

from questdeck_compiler.interop.conversion import Conversion, Origin
from questdeck_compiler.interop.infix import Names
from questdeck_compiler.interop.quest_text import name_from, plain, quoted
from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine.archives import read_html, read_twee
from questdeck_compiler.interop.twine.drafts import Draft
from questdeck_compiler.interop.twine.pages import TwineStory
from questdeck_compiler.interop.twine.stories import story
from questdeck_compiler.project.text_files import read_file
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_dsl.source import MAX_SOURCE_BYTES, SourceFile
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.text import counted, truncated

_LONGEST_QUOTE = 60


def convert_twine(file: Path) -> Conversion:
    return convert(read_file(file, file.name, str(file)))


def convert(source: SourceFile) -> Conversion:
    file, lines = Path(source.name), source.text.split("\n")
    read = read_html if file.suffix.lower() in (".html", ".htm") else read_twee
    ids, texts, chapters = Names("-"), [], 0
    found: list[Diagnostic] = []
    origins: list[Origin] = []
    for archive in read(source):
        book = TwineStory(archive)
        if book.start not in book.pages:
            raise QuestdeckError(
                f"{source.path}: The story has no passage called `{plain(book.start) or 'Start'}` "
                "to start at. Add it, or name another as `start` in StoryData."
            )
        title = archive.title or file.stem
        written, draft = story(
            book, f"story {ids.fresh(name_from(title, 'story'))} {quoted(title)}"
        )
        texts.append("\n".join(written) + "\n")
        origins += _origins([*written, ""], draft, source.name, lines)
        chapters += sum(line.startswith("  chapter ") for line in written)
        for at, message, advice in _remarks(draft):
            span = _span(at, source.name, lines)
            found.append(Diagnostic.warning("not-imported", span, message, advice))
    text = "\n".join(texts)
    if len(text.encode()) > MAX_SOURCE_BYTES:
        raise QuestdeckError(
            f"{source.path} would make a file past the limit of {MAX_SOURCE_BYTES:,} bytes. "
            "Split the story, or take pictures and long scripts out of it."
        )
    stories = "a story" if len(texts) == 1 else f"{len(texts)} stories"
    summary = f"{stories} of {counted(chapters, 'chapter')}"
    found.sort(key=lambda each: each.span)
    return Conversion(text, summary, source, tuple(found), origins=tuple(origins))


def _origins(written: list[str], draft: Draft, file: str, lines: list[str]) -> Iterator[Origin]:
    """A line comes from its passage, and an option from the link that has its words."""
    passages = {draft.labels[name]: page.passage for name, page in draft.book.pages.items()}
    passage = None
    for line in written:
        if line.startswith("  chapter "):
            passage = passages.get(line.split()[1])
        if passage is None:
            yield Origin(Span(file, 1, 1, 2), is_added=True)
            continue
        words = line.split('"')[1] if line.lstrip().startswith('option "') else ""
        start = passage.text.find(words) if words else -1
        at = p.Place(
            passage, max(start, 0), start + len(words) if start >= 0 else len(passage.text)
        )
        yield Origin(_span(at, file, lines))


def _remarks(draft: Draft) -> Iterator[tuple[p.Place, str, str]]:
    for at, advice in draft.remarks.items():
        quote, name = plain(at.source), plain(at.passage.name)
        quote = truncated(quote, _LONGEST_QUOTE)
        where = f'in "{name}"' if name else "above the first passage"
        yield at, f"`{quote}` {where} is not understood.", advice
    for target, at in draft.missing.items():
        advice = "An empty chapter that ends the story stands in for it."
        yield at, f'There is no passage called "{plain(target)}".', advice
    told = set(draft.remarks)
    capped = set(draft.variables.capped)
    for piece in draft.book.pieces() if capped else ():
        if isinstance(piece, p.Set) and piece.name in capped and piece.at not in told:
            capped.remove(piece.name)
            low, high = draft.variables.bounds[piece.name]
            message = f"`${piece.name}` has no bounds in Twine, and a counter needs them."
            yield piece.at, message, f"It is kept from {low} to {high}. Change that to suit."


def _span(at: p.Place, file: str, lines: list[str]) -> Span:
    start = at.start + len(at.source) - len(at.source.lstrip())
    text, quote = at.passage.text, at.source.strip().partition("\n")[0]
    number = min(at.passage.line + text.count("\n", 0, start), len(lines))
    column = start - text.rfind("\n", 0, start) - 1
    # In HTML the text is escaped, and may share its line with other passages.
    for written in (quote, html.escape(quote).replace("&#x27;", "&#39;"), quote[:1]):
        if (index := lines[number - 1].find(written, column)) >= 0:
            return Span(file, number, index + 1, index + 1 + len(written))
    return Span(file, number, 1, 2)
