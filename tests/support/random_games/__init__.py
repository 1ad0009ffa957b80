"""Small random games, an oracle that lists their plays, and a comparison with `check` and `odds`.

Only `comparison` imports the analysis. The oracle knows a game through the interpreter alone.
"""
