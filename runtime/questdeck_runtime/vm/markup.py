"""Emphasis, icons and line breaks: as they lie among a text's words, and as a reader gets them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.texts import icon_words


class Mark(NamedTuple):
    """Opens or closes a style, or stands for an icon, a line break or a chapter's picture.

    `text` is its plain form.
    """

    sort: Literal["open", "close", "icon", "break", "picture"]
    name: str = ""
    text: str = ""


class Run(NamedTuple):
    """A stretch of marked-up text. A line break is a run of its own, and so is an icon."""

    text: str
    styles: tuple[g.Style, ...] = ()
    icon: str = ""


class Spliced(NamedTuple):
    """A text with values in it, used as a value in another."""

    parts: tuple[Any, ...]


LINE_BREAK = Mark("break", text="\n")


def icon_mark(name: str) -> Mark:
    return Mark("icon", name, icon_words(name))


def style_marks(style: g.Style) -> tuple[Mark, Mark]:
    return Mark("open", style), Mark("close", style, ":" * (style == "speaker"))


def marks_of(runs: Iterable[Run]) -> Iterator[str | Mark]:
    """The words that are read as these runs."""
    for run in runs:
        styles = dict.fromkeys(run.styles)
        yield from (Mark("open", style) for style in styles)
        yield icon_mark(run.icon) if run.icon else LINE_BREAK if run.text == "\n" else run.text
        yield from (Mark("close", style) for style in reversed(styles))


def without_markup(text: g.Text) -> str:
    return "".join(part if isinstance(part, str) else part.text for part in unplayed(text))


def unplayed(text: g.Text) -> Iterator[str | Mark]:
    """A text with nothing worked out: all its alternatives in brackets, and `…` for a value."""
    for part in text.parts:
        match part:
            case str():
                yield part
            case g.Constant(str(words)):
                yield words
            case g.Styled(style, inner):
                opening, closing = style_marks(style)
                yield from (opening, *unplayed(inner), closing)
            case g.Icon(name):
                yield icon_mark(name)
            case g.LineBreak():
                yield LINE_BREAK
            case g.Alternatives():
                for at, form in enumerate(part.forms):
                    yield from (" / " if at else "[", *unplayed(form))
                yield "]"
            case _:
                yield part.forms[-1] if isinstance(part, g.Plural) else "…"
