"""Puts rules into English, so that a printed text cannot disagree with what the rule does.

- `expressions` words an expression, and `statements` turns a block into a tree of steps.
- `grammar` fits a value into the words around it, and `idioms` words expressions for a card.
- `triggers` words a trigger's heading. `usage` and `rule_notes` find what the rules do to a card.
- `styles` holds the wording of statements, and how that of a book or a diff differs from a card's.
- `cards` lays steps out as a card's text. Books and diffs have their own layouts, in the site.
- `markup` words emphasis, icons and alternatives; `descriptions` the prose that is only printed.
- `notation` writes types, signatures and conditions as a designer would type them.

Text is made of `pieces`, which record the rule or card that each word comes from.
"""

from questdeck_compiler.english.cards import card_lines, card_text, printed_lines

__all__ = ["card_lines", "card_text", "printed_lines"]
