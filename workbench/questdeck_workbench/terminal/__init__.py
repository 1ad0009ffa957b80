"""The parts of `questdeck play`: its options, the start of a game, the transcript and the loop.

Invariants: the rules are the interpreter's, and this only asks and shows. Where cards are hidden,
the screen is handed over before a seat's cards are shown.
"""
