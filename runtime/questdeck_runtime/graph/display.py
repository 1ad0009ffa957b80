"""The ids of the phrases that tools ask a game for. An older graph lacks some of the prelude's."""

import re

from questdeck_runtime.graph import nodes as g

SCORE = "score of <player>"
DESCRIPTION = "describe the table to <player>"
STANDING = "describe <player> at a glance"
MOMENT = "describe the moment to <player>"
NOTES = "describe <thing> in brief"
CAPTION = "the caption of <thing>"
COVERED = "<thing> keeps its outcomes covered"
DISPLAY_PHRASES = (STANDING, MOMENT, NOTES, CAPTION, COVERED)
# Tools ask for these, and no rule of a game depends on them.
TOOL_PHRASES = (
    *DISPLAY_PHRASES, DESCRIPTION, SCORE, "try <story> alone",
    "whoever may read <story>", "whoever may rehearse <story>", "the top level",
    "what a rehearsal assumes", "rehearse <story> with <thing> at level <number>",
)  # fmt: skip
_MEASURE = re.compile(r"the measure of ([^<>]+?)(?: for <player>)?")


def measure_name(procedure: g.Procedure) -> str:
    """Empty unless it is a definition that `simulate` follows through each game."""
    found = _MEASURE.fullmatch(procedure.id)
    is_number = (
        procedure.pure and procedure.result is not None and procedure.result.name == "number"
    )
    return found[1] if found and is_number else ""
