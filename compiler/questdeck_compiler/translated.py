"""A project that has been opened, put into one of its translations."""

from __future__ import annotations

from msgspec.structs import replace

from questdeck_compiler.i18n.files import PoFile
from questdeck_compiler.i18n.original import Original
from questdeck_compiler.load import Opened


def translated(opened: Opened, original: Original, po: PoFile, language: str) -> Opened:
    graph, title, description = original.translated(po, language)
    by_id = {story.id: story for story in graph.stories}
    stories = tuple(by_id[story.id] for story in opened.stories)
    return replace(opened, graph=graph, stories=stories, title=title, description=description)
