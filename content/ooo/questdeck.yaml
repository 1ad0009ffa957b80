version: 2
name: ooo
title: Adventures in the Land of Ooo
description: >-
  An unofficial edition. The rules follow the rulebook; the board, the card values and most of the
  cards are original.
exclude:
  - starter
# What the rules keep for their own sums, or what lasts only a moment.
off-table: [
  acted, battleground, extra-steps, left-out, location-falls, nest, rooted-next-turn, spared,
  standing-firm, steps-taken, turn-number, undealt,
]
