"""From the bytes of a save or a playtest to a game in progress."""

from __future__ import annotations

import os

from questdeck_compiler.load import Opened
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.formats import read_stored
from questdeck_runtime.session.playtest import FORMAT, Playtest, resume_playtest
from questdeck_runtime.session.session import Session


def resume_file(path: str | os.PathLike[str], opened: Opened | None) -> Session:
    return resume(read_stored(path), str(path), opened)


def resume(data: bytes, name: str, opened: Opened | None) -> Session:
    """The session's `graph` is `opened.graph` itself if the game could move on to that."""
    try:
        return Session.loads(data, name, opened.graph if opened else None)
    except QuestdeckError:
        if b'"questdeck-playtest"' not in data.replace(b"\0", b""):  # in UTF-16 too
            raise
    playtest = FORMAT.decode(data, name, Playtest)
    if opened is None:
        raise QuestdeckError(
            f"{name} was saved by the table of questdeck 0.1.0, and holds no content. Name its "
            "project too: `questdeck play PROJECT --load FILE`, or `Content.resume` in Python."
        )
    from questdeck_compiler.saves.packed_rules import original_graph

    original = original_graph(opened.project) if opened.project else None
    return resume_playtest(playtest, opened.graph, original)
