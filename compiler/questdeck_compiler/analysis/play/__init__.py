"""The side from below: plays the real interpreter, choosing options and luck.

A small game is listed whole (`listing`), which decides everything about it. A large one gets a
fixed amount of directed play (`search`), which can show that something happens, and no more.

Invariants: every play starts from the real setup and assumes nothing. A play is a `Script`, and is
played again by `replay`, as `questdeck play` would play it, before it is reported.
"""
