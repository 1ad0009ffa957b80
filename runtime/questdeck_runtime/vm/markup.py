"""Emphasis, icons and line breaks: as they lie among a text's words, and as a reader gets them."""

from __future__ import annotations

from typing import Literal, NamedTuple


class Mark(NamedTuple):
    """Opens or closes a style, or stands for an icon or a line break. `text` is its plain form."""

    sort: Literal["open", "close", "icon", "break"]
    name: str = ""
    text: str = ""


class Run(NamedTuple):
    """A stretch of marked-up text. A line break is a run of its own, and so is an icon."""

    text: str
    styles: tuple[str, ...] = ()  # of `italic`, `bold` and `speaker`
    icon: str = ""
