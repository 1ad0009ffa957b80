"""The ids of the prelude's phrases that say how a game is shown. An older graph lacks them."""

STANDING = "describe <player> at a glance"
MOMENT = "describe the moment to <player>"
NOTES = "describe <thing> in brief"
CAPTION = "the caption of <thing>"
COVERED = "<thing> keeps its outcomes covered"
DISPLAY_PHRASES = (STANDING, MOMENT, NOTES, CAPTION, COVERED)
# Tools ask for these, and no rule of a game depends on them.
TOOL_PHRASES = (
    *DISPLAY_PHRASES, "describe the table to <player>", "score of <player>", "try <story> alone",
    "whoever may read <story>", "whoever may rehearse <story>", "the top level",
    "what a rehearsal assumes", "rehearse <story> with <thing> at level <number>",
)  # fmt: skip
