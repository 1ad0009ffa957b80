version: 2
name: neverland
title: Adventures in Neverland
description: >-
  An unofficial edition. The rules follow the rulebook; the map, the card values and the stories
  are original.
# What `questdeck new --ruleset neverland` copies.
exclude: [starter]
colour-by: colour
slots:
  items: [body, feet, hand, hand, special]
  special-locations: ["1", "2", "3", "4"]
# What the rules keep for their own sums, or what lasts only a moment.
off-table: [
  chapters-read, cleverness-boost, falls, finds, gone, just-used, known-max-health, lurking,
  max-health, most-points, movement, resolving, revealed, roll-bonus, search-boost, speed-boost,
  strength-boost, turn-number, turn-over, turn-under-way, verdict-given,
]
