"""All that can ever happen in a game with rules, found by running them on sets of values.

`whole_game` is the way in. `atoms` gives each value a bit, `facts` holds what is possible so far,
`values`, `conditions` and `statements` follow the rules, and `reasons` says why a line never runs.

Invariant: it covers every real play and perhaps more, so only what it leaves out is proved.
"""
