"""The ids of the prelude's phrases that say how a game is shown. An older graph lacks them."""

STANDING = "describe <player> at a glance"
MOMENT = "describe the moment to <player>"
CAPTION = "the caption of <thing>"
COVERED = "<thing> keeps its outcomes covered"
DISPLAY_PHRASES = (STANDING, MOMENT, CAPTION, COVERED)
