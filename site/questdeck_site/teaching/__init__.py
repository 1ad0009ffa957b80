"""What players are taught: a `guide` to each mission, and a `glossary`. Nothing here is markup.

Invariants: the order of steps comes from the rules' own actions, and every figure from running
their setup. The names that only the rules use are shown to no player.
"""
