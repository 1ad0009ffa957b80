"""Puts behaviour back into words, so that a card's printed text cannot disagree with its rule.

`phrasing` words an expression, `steps` a statement and `cards` a whole card. All of them give
`pieces`, which remember the rule or card that each word comes from.
"""

from questdeck_compiler.english.cards import card_lines, card_text

__all__ = ["card_lines", "card_text"]
