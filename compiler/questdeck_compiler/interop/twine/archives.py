"""The passages of a Twee 3 file, or of a story that Twine 2 published as HTML."""

from __future__ import annotations

import json
import re
from html.parser import HTMLParser

from msgspec import Struct, field

from questdeck_dsl.source import SourceFile
from questdeck_runtime.errors import QuestdeckError

_HEADER = re.compile(r"::((?:\\.|[^\\\[{])*+)(?:\[((?:\\.|[^\\\]])*+)\])?\s*(\{.*)?")


class Passage(Struct, eq=False):
    name: str
    tags: tuple[str, ...]
    line: int  # of the file, on which its text begins
    text: str = ""
    file: str = ""
    header: tuple[int, int] = (1, 0)  # the line and the column at which it is named


class Archive(Struct):
    """One story. `strays` is text that belongs to no passage."""

    title: str = ""
    format: str = ""
    start: str = ""
    passages: list[Passage] = field(default_factory=list)
    strays: list[Passage] = field(default_factory=list)


def read_twee(source: SourceFile) -> list[Archive]:
    archive, (before, *rest) = Archive(), re.split(r"^(::.*)\n?", source.text, flags=re.M)
    if not rest:
        raise QuestdeckError(
            f"{source.path}:1: There is no passage here. In Twee, each starts with `:: Its name`."
        )
    if before.strip():
        archive.strays.append(Passage("", (), 1, before, source.name))
    line = before.count("\n") + 1
    for header, text in zip(rest[::2], rest[1::2], strict=True):
        found = _HEADER.fullmatch(header)
        if not found or not found[1].strip():
            raise QuestdeckError(
                f"{source.path}:{line}: This passage's header cannot be read. Write it as "
                "`:: Name [tags]`, with `\\` before any bracket or brace in the name."
            )
        name, tags = (_unescaped(each or "") for each in found.group(1, 2))
        passage = Passage(name, tuple(tags.split()), line + 1, text.rstrip(), source.name)
        passage.header = line, 0
        passage.text = re.sub(r"^\\::", "::", passage.text, flags=re.M)
        if name == "StoryTitle":
            archive.title = passage.text.strip()
        elif name == "StoryData":
            _read_data(archive, passage, source)
        else:
            archive.passages.append(passage)
        line += text.count("\n") + 1
    return [archive]


def _unescaped(written: str) -> str:
    """A space at either end counts only if it is escaped, as Twine does it."""
    return re.sub(r"\\(.)|^\s+|\s+$", lambda found: found[1] or "", written)


def read_folder(sources: list[SourceFile]) -> list[Archive]:
    """As in Tweego, a script is a passage, and a passage replaces an earlier one of its name."""
    whole, named = Archive(), dict[str, Passage]()
    for source in sources:
        if source.name.lower().endswith(".js"):
            named[source.name] = Passage(source.name, ("script",), 1, source.text, source.name)
        elif source.text.strip():
            (part,) = read_twee(source)
            whole.title, whole.format = part.title or whole.title, part.format or whole.format
            whole.start = part.start or whole.start
            whole.strays += part.strays
            for passage in part.passages:
                whole.strays += [named[passage.name]] if passage.name in named else []
                named[passage.name] = passage
    whole.passages = list(named.values())
    return [whole]


def _read_data(archive: Archive, passage: Passage, source: SourceFile) -> None:
    try:
        data = json.loads(passage.text or "{}")
        archive.format, archive.start = (str(data.get(key) or "") for key in ("format", "start"))
    except (ValueError, AttributeError, RecursionError) as error:
        line = passage.line + getattr(error, "lineno", 1) - 1
        raise QuestdeckError(
            f"{source.path}:{line}: StoryData, which says where the story starts, is not valid "
            'JSON. Write it like {"format": "Harlowe", "start": "Hall"}.'
        ) from None


class _HtmlReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.archives: list[Archive] = []
        self.is_inside = False
        self._start: str | None = None
        self._passage: Passage | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {key: value or "" for key, value in attrs}
        name = given.get("name", "")
        line = self.getpos()[0] + (self.get_starttag_text() or "").count("\n")
        if tag == "tw-storydata":
            self.archives.append(Archive(name.strip(), given.get("format", "")))
            self.is_inside, self._start = True, given.get("startnode")
        elif self._passage:
            self._passage.text += self.get_starttag_text() or ""
        elif self.is_inside and tag in ("tw-passagedata", "script", "style"):
            self._passage = Passage(name, tuple(given.get("tags", "").split()), line)
            if tag == "script":
                self._passage = Passage("Story JavaScript", ("script",), line)
            elif tag == "style":
                self._passage = Passage("Story Stylesheet", ("stylesheet",), line)
            elif given.get("pid", "") == self._start:
                self.archives[-1].start = name
            self._passage.header = self.getpos()
            self.archives[-1].passages.append(self._passage)

    def handle_endtag(self, tag: str) -> None:
        if tag in ("tw-storydata", "tw-passagedata") or (
            self._passage and self._passage.name in ("Story JavaScript", "Story Stylesheet")
        ):
            self._passage = None
        elif self._passage:
            self._passage.text += f"</{tag}>"
        self.is_inside &= tag != "tw-storydata"

    def handle_data(self, data: str) -> None:
        if self._passage:
            self._passage.text += data


def read_html(source: SourceFile) -> list[Archive]:
    """A Twine archive holds several stories."""
    page = _HtmlReader()
    try:
        page.feed(source.text)
    except AssertionError:  # How the parser refuses a malformed `<![`.
        raise QuestdeckError(
            f"{source.path}:{page.getpos()[0]}: This is not valid HTML. Publish the story again."
        ) from None
    if page.is_inside:
        raise QuestdeckError(f"{source.path} stops in the middle of its story. Publish it again.")
    if not page.archives:
        raise QuestdeckError(
            f"{source.path} holds no Twine 2 story. In Twine, choose Build, then Publish to File. "
            "From Twine 1, export the story as Twee source code."
        )
    for archive in page.archives:
        for passage in archive.passages:
            passage.file = source.name
    return page.archives
