"""All that a game needs on a real table besides its cards: story decks, board, tokens and rules.

- Each part is drawn once, as SVG, for both the PDF and Tabletop Simulator. The rules are data.
- No side of a story card shows the result of a choice that it asks for, and no text is cut.
- Nothing here knows a game. What its rules leave open comes from `preferences` or from trial games.
"""
