"""Finds the line that ended a game, and words for it."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.routines import Routine
from questdeck_runtime.vm.state import State

Cause = tuple[str, int, str]  # a file, a line, and its words


def cause_of_end(state: State) -> Cause:
    """Call it as the game is left. An action that always ends it, such as a win, is passed over."""
    edition = state.machine.edition
    prelude = {procedure.origin[0] for procedure in edition.layers[0].procedures}
    found: Cause = ("", 0, "")
    for frame in reversed(state.frames[:-1]):
        routine: Routine | None = getattr(frame[0], "routine", None)
        if routine is None or routine.origin[0] in prelude:
            continue
        call = routine.rests.get(frame[0].point)
        for block in _blocks(routine.body):
            for place, line in enumerate(block):
                if call is line or (isinstance(line, g.Do) and line.action is call):
                    rule = edition.rules.get(routine.rule)
                    said = [each.text.source for each in block[:place] if type(each) is g.Prose]
                    words = said[-1] if said else rule.title if rule else ""
                    found = line.origin[0], line.origin[1], words or found[2]
                    if block is not routine.body or routine.trigger or routine.chapter:
                        return found
    return found


def _blocks(body: g.Block) -> Iterator[g.Block]:
    yield body
    yield from (node.body for node in walk(body) if hasattr(node, "body"))
